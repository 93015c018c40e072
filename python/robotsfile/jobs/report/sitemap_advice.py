"""What to do about the sitemaps, and about the lines that name them."""

from collections.abc import Iterator

from ... import _core
from ...model.diagnostics import Diagnostic
from ...model.source import source_lines
from ...render.words import capitalised, counted
from ...tables.table import Table
from .checked import CRAWLER, Checked
from .stakes import Stakes
from .task import Advice, Stage, address, instruction

LINE_FAULTS = ("relative-sitemap", "invalid-sitemap", "sitemap-not-public")
"""The validator's findings that are told of here."""

_MOST_LINES = 3
_WHY_IT_MATTERS = "Without a sitemap, search engines find new pages more slowly."
# What a blocked sitemap costs is not known. It ranks as losing this share of the site.
_SHARE_FOR_BLOCKED_SITEMAP = 0.02


def blocked_rows(table: Table) -> Table:
    return Table(table.storage.filter("allowed", False))


def for_sitemaps(checked: Checked, stakes: Stakes) -> Iterator[Advice]:
    faulty_lines = [one for one in checked.findings if one.code in LINE_FAULTS and one.line]
    told, rest = faulty_lines[:_MOST_LINES], faulty_lines[_MOST_LINES:]
    for finding in told:
        yield _for_line(checked, finding, len(rest) if finding is told[-1] else 0)
    if checked.sitemap is None:
        return
    yield from _for_unread(checked, checked.sitemap, faulty_lines)
    if not stakes.is_shut_out:
        yield from _for_blocked(checked, stakes, checked.sitemap)
        yield from _for_routine_pages(checked, stakes)


def _for_line(checked: Checked, finding: Diagnostic, more: int) -> Advice:
    patch = _core.sitemap_line_fix(checked.robots, finding.line or 0)
    problem = f"Line {finding.line} does not give a full address that search engines can fetch."
    action = f"{capitalised(instruction(patch))}." if patch else finding.help
    title = "Correct the sitemap's address"
    return Advice(
        Stage.OTHER,
        finding.severity,
        "sitemap",
        title,
        problem,
        action,
        f"{_others(more)} {_WHY_IT_MATTERS}".lstrip(),
        patch=patch,
    )


def _for_unread(checked: Checked, table: Table, faulty_lines: list[Diagnostic]) -> Iterator[Advice]:
    lines = source_lines(checked.robots, (one.line or 0 for one in faulty_lines))
    told = tuple(f"{line.text.partition(':')[2].strip()}: " for line in lines.values())
    notes = [note for note in table.notes if not note.statement.startswith(told)]
    unread = [note for note in notes if note.code == "unreadable-sitemap"]
    skipped = len(getattr(table, "skipped_sitemaps", ()))
    left = f"We then gave up, and left {skipped:,} more unread." if skipped else ""
    flawed = [note for note in notes if note.code == "malformed-sitemap"]
    if unread and not checked.robots.sitemaps and not table:
        yield Advice(
            Stage.OTHER,
            "warning",
            "sitemap",
            "Tell search engines where your sitemap is",
            "robots.txt names no sitemap, and none could be read at /sitemap.xml.",
            "Publish a list of your pages, and give its full address on a line that starts with "
            "'Sitemap:'.",
            _WHY_IT_MATTERS,
        )
    elif unread:
        yield Advice(
            Stage.OTHER,
            "warning",
            "sitemap",
            "Fix the sitemap",
            f"A sitemap could not be read: {unread[0].statement}",
            "Fix the sitemap, or point robots.txt at one that works.",
            f"{_others(len(unread) - 1)} {left}".strip() or _WHY_IT_MATTERS,
        )
    if flawed:
        yield Advice(
            Stage.HOUSEKEEPING,
            "warning",
            "sitemap",
            "Correct a small fault in the sitemap",
            flawed[0].statement,
            "We could read it, but a search engine may refuse it.",
            _others(len(flawed) - 1),
        )


def _others(count: int) -> str:
    return f"The same goes for {counted(count, 'other')}." if count else ""


def _for_blocked(checked: Checked, stakes: Stakes, table: Table) -> Iterator[Advice]:
    """The site's own pages are told of rule by rule."""
    blocked = blocked_rows(table)
    urls: dict[str, list[str]] = {"sitemap": [], "page": [], "other": []}
    origins = _core.origins(blocked.storage).values("origin")
    own = {origin for origin in set(origins) if origin and checked.governs(origin)}
    for url, kind, origin in zip(blocked["url"], blocked["kind"], origins, strict=True):
        if kind != "page" or origin not in own:
            urls[kind if kind in urls else "other"].append(url)
    if found := urls["sitemap"]:
        yield _for_blocked_sitemaps(checked, stakes, found)
    if found := urls["page"]:
        host = _core.site(found[0]).origin
        yield Advice(
            Stage.PAGES,
            "error",
            "sitemap",
            "Check the sitemap's pages on another site",
            f"Your sitemap lists {counted(len(found), 'page')} that another site's robots.txt "
            f"keeps from Google, such as {found[0]}.",
            f"Have {host}/robots.txt put right, or take those pages out of the sitemap.",
            pages=len(found),
        )
    if found := urls["other"]:
        yield Advice(
            Stage.OTHER,
            "warning",
            "sitemap",
            "Check the blocked images, videos or translations",
            f"Your sitemap names {counted(len(found), 'blocked file')}, such as "
            f"{address(found[0], checked.site)}.",
            "If they are to be found in search, narrow the rule. If not, stop listing them.",
        )


def _for_blocked_sitemaps(checked: Checked, stakes: Stakes, urls: list[str]) -> Advice:
    paths = [_core.site(url).path for url in urls if checked.governs(url)]
    patch = _core.open_urls(checked.robots, CRAWLER, paths)
    how = instruction(patch) if patch else "narrow the rule that blocks it"
    if not paths:
        how = f"have it opened in {_core.site(urls[0]).origin}/robots.txt"
    live = checked.live
    is_new = live is not None and any(live.can_fetch(path, CRAWLER) for path in paths)
    return Advice(
        Stage.DRAFT if is_new else Stage.PAGES,
        "error",
        "sitemap",
        "Let Google read your sitemap",
        f"Google may not read your sitemap, {address(urls[0], checked.site)}.",
        f"{capitalised(how)}.",
        f"{_others(len(urls) - 1)} {_WHY_IT_MATTERS}".lstrip(),
        patch=patch,
        ranks_as=stakes.as_much_as(_SHARE_FOR_BLOCKED_SITEMAP),
        finding="sitemap-blocked",
    )


def _for_routine_pages(checked: Checked, stakes: Stakes) -> Iterator[Advice]:
    costs = [one for one in stakes.of_google if one.extent == "routine" and one.in_sitemap]
    if not costs:
        return
    example = next(page for page in costs[0].pages(costs[0].page_count) if page.is_in_sitemap)
    where = address(example.url, checked.site)
    count = counted(sum(cost.in_sitemap for cost in costs), "page")
    yield Advice(
        Stage.HOUSEKEEPING,
        "warning",
        "sitemap",
        "Take carts, logins and searches out of the sitemap",
        f"Your sitemap lists carts, logins or searches: {count}, such as {where}.",
        "They are rightly blocked. Take them out of the sitemap.",
    )
