"""The sections of a report that show what its first page rests on. No URL is listed twice."""

from collections.abc import Callable, Iterator, Sequence

from ... import _core
from ...model.diff import harm_of
from ...model.provenance import describe, why_absent
from ...model.source import source_lines
from ...net.redirects import why_unread
from ...render.blocks import (
    Block,
    Blocks,
    Cell,
    Column,
    Contents,
    EditLine,
    Facts,
    Fold,
    Heading,
    Link,
    Listing,
    Paragraph,
    Rows,
    more,
)
from ...render.words import capitalised, counted, number
from ...tables.result import Note
from ..page.result import Page
from . import first_page
from .asset_advice import blocked_files
from .page_advice import blocked_target, stand_in
from .plan import MOST_ON_FIRST_PAGE, Plan
from .serving import survey_rows
from .sitemap_advice import blocked_rows
from .stakes import harmful
from .task import address, lines_named, placed_lines

_IN_JSON = "The JSON form of this report has them all."
_PAGES_OF_A_RULE = 6
_ROWS = 12
_RULES = 10
_FIRST_LINES = 150


class Details:
    """`limit` is about how many entries a long list may have."""

    def __init__(self, plan: Plan, gaps: Sequence[Note], limit: int) -> None:
        self._plan = plan
        self._checked = plan.checked
        self._stakes = plan.stakes
        self._gaps = gaps
        self._limit = limit
        self._most = min(limit, _ROWS)
        self._listed: set[str] = set()
        self._faults = {self._address(page.url): _own_fault(page) for page in plan.checked.pages}

    def blocks(self) -> Blocks:
        makers: dict[Link, Callable[[], Blocks]] = {
            first_page.MORE_TO_DO: self._more_to_do,
            Link("What the draft changes", "the-draft"): self._draft,
            Link("The blocked pages", "blocked-pages"): self._blocked_pages,
            Link("The pages that we sampled", "sampled-pages"): self._sample,
            Link("Other blocked files", "blocked-files"): self._files,
            first_page.NOT_CHECKED: self._not_checked,
            Link("How we checked", "method"): self._method,
            first_page.HOUSEKEEPING: self._housekeeping,
            first_page.THE_FILE: self._file,
        }
        sections = {link: blocks for link, make in makers.items() if (blocks := list(make()))}
        if self._plan.that_matter and len(sections) > 3:
            yield Contents(list(sections))
        for link, blocks in sections.items():
            yield first_page.section(link)
            yield from blocks

    def _address(self, url: str) -> str:
        return address(url, self._checked.site)

    def _is_unlisted(self, url: str) -> bool:
        """The caller is to list the URL, so the answer is true only once."""
        key = self._address(url)
        is_new = key not in self._listed
        self._listed.add(key)
        return is_new

    def _more_to_do(self) -> Blocks:
        yield from self._steps(MOST_ON_FIRST_PAGE, len(self._plan.that_matter))

    def _steps(self, start: int, end: int) -> Blocks:
        most = min(self._limit, 25)
        yield from first_page.steps(self._plan, start, min(end, start + most))
        yield from more(most, end - start, "task", "Its JSON and CSV forms have them all.")

    def _draft(self) -> Blocks:
        changes = self._checked.changes
        if changes is None or self._checked.live is None:
            return
        harm = harm_of(changes)
        texts = [f"It {harm.clause(effect)}. {effect.cost}" for effect in changes.effects]
        texts += [f"{capitalised(str(record))}." for record in changes.records]
        for text in texts[: self._most] or ["It changes nothing that a crawler reads."]:
            yield Paragraph([text])
        yield from more(self._most, len(texts), "change", _IN_JSON)

    def _blocked_pages(self) -> Blocks:
        numbered = enumerate(self._plan.advice, 1)
        costs = [(at, one.cost) for at, one in numbered if one.cost and one.cost.page_count]
        for at, cost in costs[:_RULES]:
            yield from self._pages_of(at, cost)
        yield from more(_RULES, len(costs), "rule", _IN_JSON)
        yield from self._harmless_rules()

    def _pages_of(self, task_number: int, cost: _core.RuleCost) -> Blocks:
        stakes = self._stakes
        amount = counted(cost.page_count, "page")
        if stakes.has_weights and cost.is_googles:
            amount += f", {stakes.amount(cost.weight)}"
        whom = "" if cost.is_googles else " for Bing"
        yield Heading(f"Task {task_number}, {cost.rule} on {lines_named(cost.lines)}{whom}", amount)
        # Only a page of its own has room to fold more away.
        drawn = self._limit // 5 if self._limit > 100 else _PAGES_OF_A_RULE
        fetched = cost.pages(drawn)
        pages = [page for page in fetched if self._is_unlisted(page.url)]
        if len(pages) < len(fetched):
            yield Paragraph([f"Listed above already: {len(fetched) - len(pages):,}."], True)
        if pages:
            yield self._page_rows(pages[:_PAGES_OF_A_RULE])
        if rest := pages[_PAGES_OF_A_RULE:]:
            yield Fold(f"Show {len(rest):,} more", self._page_rows(rest))
        if cost.page_count > _PAGES_OF_A_RULE:
            order = "The most valuable" if stakes.has_weights else "The first"
            text = f"{order} of {cost.page_count:,} are shown."
            yield Paragraph([f"{text} {_IN_JSON}" if cost.page_count > drawn else text], True)

    def _page_rows(self, pages: Sequence[_core.BlockedPage]) -> Rows:
        stakes = self._stakes
        columns = {Column("Page", "code"): [self._address(page.url) for page in pages]}
        if any(remarks := list(map(self._remark, pages))):
            columns[Column("Note")] = remarks
        if stakes.has_weights:
            weights = [number(page.weight) for page in pages]
            columns[Column(capitalised(stakes.unit), "number")] = weights
        rows = zip(*columns.values(), strict=True)
        return Rows(list(columns), [list(map(Cell, row)) for row in rows])

    def _remark(self, page: _core.BlockedPage) -> str:
        remarks = ["in the sitemap"] if page.is_in_sitemap else []
        if page.redirect:
            remarks.append("redirects to a blocked address")
        if fault := self._faults.get(self._address(page.url)):
            remarks.append(fault)
        return ", ".join(remarks)

    def _harmless_rules(self) -> Blocks:
        stakes = self._stakes
        costs = [cost for cost in stakes.of_google if not cost.remedy]
        if not costs:
            return
        yield Heading("Blocked with no harm that we can see")
        columns = [Column("Rule", "code"), Column("What it blocks"), Column("Pages", "number")]
        if stakes.has_weights:
            columns.append(Column(capitalised(stakes.unit), "number"))
        rows = []
        for cost in costs[: self._most]:
            cells = [
                f"{cost.rule} ({lines_named(cost.lines)})",
                _HARMLESS.get(cost.extent) or f"pages with no {stakes.unit}",
                f"{cost.page_count:,}",
                number(cost.weight),
            ]
            rows.append([Cell(text) for text in cells[: len(columns)]])
        yield Rows(columns, rows)
        yield from more(self._most, len(costs), "rule", _IN_JSON)

    def _sample(self) -> Blocks:
        faults = [(page, fault) for page in self._checked.pages if (fault := _fault(page))]
        rows = [
            [Cell(self._address(page.url)), Cell(fault)]
            for page, fault in faults
            if self._is_unlisted(page.url)
        ]
        if rows:
            yield Rows([Column("Page", "code"), Column("What we found")], rows[: self._most])
            yield from more(self._most, len(rows), "page", _IN_JSON)

    def _files(self) -> Blocks:
        checked = self._checked
        found = [row for page in checked.pages if page.verdict for row in page.blocked_resources]
        if checked.sitemap and not self._stakes.is_shut_out:
            in_sitemap = blocked_rows(checked.sitemap)[: 10 * self._limit]
            found += (
                row for row in in_sitemap if row.kind != "page" or not checked.governs(row.url)
            )
        rows = []
        for row in found:
            if self._is_unlisted(row.url):
                rule = f"{row.rule} (line {row.line})" if row.line else "its robots.txt is down"
                rows.append(
                    [Cell(self._address(row.url)), Cell(row.kind.replace("-", " ")), Cell(rule)]
                )
        if rows:
            columns = [Column("File", "code"), Column("Kind"), Column("Blocked by", "code")]
            yield Rows(columns, rows[: self._most])
            yield from more(self._most, len(rows), "file", _IN_JSON)

    def _not_checked(self) -> Blocks:
        gaps = [note for note in self._gaps if note.code != "unreadable-page"]
        # A host that was given up fails in the same way many times, and one line says it.
        if any(note.code == "host-given-up" for note in gaps):
            gaps = [note for note in gaps if note.code != "unreadable-sitemap"]
        texts = [note.statement for note in gaps]
        if unread := sum(note.code == "unreadable-page" for note in self._gaps):
            texts.append(f"{counted(unread, 'sampled page')} could not be read.")
        yield from (Paragraph([text]) for text in texts[: self._most])
        yield from more(self._most, len(texts), "note", _IN_JSON)

    def _method(self) -> Blocks:
        checked, stakes = self._checked, self._stakes
        facts = {"File": describe(checked.robots)}
        if checked.changes is not None:
            draft = first_page.file_name(checked.robots.name or "a draft")
            facts = {"Draft": draft, "Live file": describe(checked.changes.old)}
        if stakes.listed_pages:
            facts["Your list"] = counted(stakes.listed_pages, "page")
            if stakes.has_weights:
                facts["Your list"] += f", with {stakes.amount(stakes.total)}"
        if checked.sitemap:
            facts["Sitemap"] = f"{counted(stakes.sitemap_pages, 'page')} of this site"
        if checked.pages:
            which = (
                "the home page, the most valuable pages" if stakes.has_weights else "the home page"
            )
            facts["Sample"] = (
                f"{counted(len(checked.pages), 'page')}, chosen from {which} and a spread of "
                "others. Other pages were not opened, so a noindex or redirect there may be unseen."
            )
        tool = f"robotsfile {_core.VERSION}, which reads the file as Google does"
        facts["Checked"] = f"{checked.checked_at}, by {tool}"
        yield Facts(facts)
        if any(one.state not in ("main", "redirects", "absent") for one in checked.served[1:]):
            yield survey_rows(checked.served)

    def _housekeeping(self) -> Blocks:
        yield from self._steps(len(self._plan.that_matter), len(self._plan.advice))
        if self._plan.advice and (idle := self._idle_lines()):
            text = (
                f"Rules that decide none of the addresses we checked: {lines_named(idle, 20)}. "
                "They may be there for others, and can stay."
            )
            yield Paragraph([text], is_quiet=True)

    def _idle_lines(self) -> list[int]:
        checked, coverage = self._checked, self._checked.coverage
        if not (coverage and self._stakes.listed_pages) or self._stakes.other_file:
            return []
        at_work = {line for cost in self._stakes.costs for line in cost.lines}
        at_work |= {row.line for page in checked.pages for row in page.resources}
        at_work |= set(checked.sitemap["line"] if checked.sitemap else ())
        at_work |= {rule.line for effect in self._stakes.harm.effects for rule in effect.rules}
        at_work |= {one.line or 0 for one in checked.findings if one.severity != "info"}
        patches = [one.patch for one in self._plan.advice if one.patch]
        at_work |= {line for patch in patches for line, _ in (*patch.removed, *patch.context)}
        return [row.line for row in coverage if not row.urls and row.line not in at_work]

    def _file(self) -> Iterator[Block]:
        plan, robots = self._plan, self._checked.robots
        if robots.availability == "no-robots-file":
            yield Paragraph([f"Crawlers find none, so nothing is blocked: {why_absent(robots)}."])
        if robots.availability != "parsed" or _core.hides_rules(robots):
            return
        patches = [one.patch for one in plan.advice if one.patch and one.is_in_edited_file]
        if patches:
            text = (
                f"This is the file with {first_page.edits_named(plan)}. Take out the lines "
                "marked -, and put in those marked +. It is proven, for every address and every "
                "crawler, that this blocks nothing new, and opens only what those rules blocked."
            )
            yield Paragraph([text, *first_page.attachment(plan)])
        named = [line for cost in harmful(self._stakes.costs)[:_RULES] for line in cost.lines]
        first = range(1, min(_FIRST_LINES, 3 * self._limit) + 1)
        lines: dict[float, list[EditLine]] = {
            at: [EditLine("", at, line.text + line.comment)]
            for at, line in source_lines(robots, [*first, *named]).items()
        }
        shown = len(lines)
        for place, line in (pair for patch in patches for pair in placed_lines(patch)):
            lines[place] = [line] if line.number else [*lines.get(place, []), line]
        if lines:
            yield Listing([line for place in sorted(lines) for line in lines[place]])
        yield from more(shown, _core.size(robots).lines, "line", "The file itself has the rest.")


_HARMLESS = {
    "routine": "carts, searches, feeds or the like",
    "page-files": "styles or scripts",
    "images": "images",
}


def _own_fault(page: Page) -> str | None:
    """What is wrong with a sampled page, apart from any block of the page itself."""
    if not page.was_read:
        return f"could not be read ({why_unread(page.response)})"
    if what := stand_in(page):
        return f"answers with {what}"
    if page.noindex:
        return "asks not to be listed (noindex)"
    return None


def _fault(page: Page) -> str | None:
    faults = [_own_fault(page)]
    if blocked_target(page):
        faults.append("leads to a blocked address")
    if files := blocked_files(page):
        faults.append(f"needs {counted(len(files), 'blocked file')}")
    return ", ".join(filter(None, faults)) or None
