"""The sentences and summaries that the terminal and HTML displays share."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from .. import _core
from .._catalogue import crawler_names
from .._core import Verdict
from .._diagnostics import Diagnostics
from .._diff import Cause, Diff, RecordChange, Section
from .._file import RobotsFile
from .._records import Severity
from .._stances import spelled_signals
from .._table import Table

if TYPE_CHECKING:
    from ..net.page import Page

NOT_INDEXING = (
    "Blocking stops crawling, not indexing: the URL can still be listed in search results."
)
INCOMPLETE = "The work limit was reached, so there may be more changes than these."
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")
_LONGEST = 200
_ACCESS = {
    "crawler": "text",
    "access": "category",
    "group": "category",
    "purpose": "category",
    "crawl_delay": "text",
    "content_signals": "text",
    "note": "text",
}


def safe(value: object, longest: int = _LONGEST) -> str:
    """Text from outside, with nothing in it that could drive a terminal or hide from the eye."""
    text = str(value)
    return _core.shown(text if len(text) <= longest else f"{text[:longest]}...")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def crawler_list(names: Sequence[str], most: int = 4) -> str:
    kept = names if len(names) <= most + 1 else names[:most]
    words = ["unnamed crawlers (*)" if name == "*" else safe(name, 60) for name in kept]
    if len(kept) < len(names):
        words.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def origin_of(robots: RobotsFile) -> str:
    """Where the file is from, and how the fetch went."""
    place, response = robots.url or "robots.txt", robots.response
    if not response:
        return place
    via = f" at {response.redirects[-1]}" if response.redirects else ""
    effect = {"no-robots-file": ", so all is allowed", "unreachable": ", so all is blocked"}
    return f"{place}: {response.outcome}{via}{effect.get(robots.availability, '')}"


def size_of(robots: RobotsFile) -> str:
    _, groups, rules = robots._counts()
    return ", ".join(map(counted, (groups, rules, len(robots.content)), ("group", "rule", "byte")))


def verdict_facts(verdict: Verdict) -> dict[str, str]:
    """Why the verdict is what it is, by label."""
    crawler, group = verdict.crawler, verdict.group
    grounds = {
        "own": f"{group}, which names the crawler",
        "fallback": f"{group}, the fallback for {crawler}, which has no group of its own",
        "global": "*" if crawler == "*" else f"*, as no group names {crawler}",
    }
    caveat = _core.identify(crawler)[2]
    facts = {
        "Because": verdict.grounds,
        "Group": grounds[verdict.via] if verdict.via else None,
        "Source": origin_of(verdict.robots) if verdict.robots.response else None,
        "Note": caveat and f"{crawler}: {caveat}",
    }
    return {label: safe(fact, 500) for label, fact in facts.items() if fact}


class SourceLine(NamedTuple):
    number: int
    key: str
    opens_group: bool
    text: str
    comment: str
    follows_gap: bool


def source_lines(robots: RobotsFile, wanted: set[int]) -> list[SourceLine]:
    rows = robots._lines([number for number in wanted if number > 0])
    return [
        SourceLine(*row, index > 0 and row[0] - 1 not in wanted) for index, row in enumerate(rows)
    ]


def verdict_lines(verdict: Verdict) -> list[tuple[SourceLine, str]]:
    """The deciding line among its neighbours, its group's first line, and the rules that lost."""
    if not (line := verdict.line):
        return []
    winner, *losers = verdict.matches
    roles = {rule.line: "matches, but is outranked" for rule in losers[:8]} | {
        winner.line: "decides"
    }
    opener = max(start for start in verdict.robots._group_lines() if start < line)
    lines = source_lines(verdict.robots, {opener, line - 1, line + 1, *roles})
    while not (lines[-1].text or lines[-1].comment):
        lines.pop()
    return [(source, roles.get(source.number, "")) for source in lines]


def access_table(robots: RobotsFile) -> Table:
    """What the file means for the common crawlers, and for any other."""
    rows = []
    for crawler in [*crawler_names("common"), "*"]:
        access, group, _ = robots._stance(crawler)
        _, purpose, caveat = _core.identify(crawler)
        delay = robots.crawl_delay(crawler)
        settings = (
            None if delay is None else f"{delay:g} s",
            spelled_signals(robots.content_signals(crawler)),
        )
        rows.append((crawler, access, group, purpose or "any other crawler", *settings, caveat))
    return Table._from_rows(_ACCESS, rows, "Access by crawler")


def filled_columns(table: Table) -> list[str]:
    return [name for name in table.columns if any(cell not in (None, "") for cell in table[name])]


def heading(column: str) -> str:
    words = column.replace("allowed", "verdict").replace("_", " ").capitalize()
    return words.replace("Url", "URL").replace("url", "URL")


def cell_text(column: str, value: object) -> str:
    if isinstance(value, bool):
        words = ("blocked", "allowed") if column.startswith("allowed") else ("no", "yes")
        return words[value]
    if column == "urls":
        return f"{value:,}"
    return "" if value is None else safe(value)


def verdict_tally(table: Table) -> str | None:
    """How many rows are blocked, if each row is a verdict."""
    if "allowed" not in table.columns or "reason" not in table.columns:
        return None
    counts = Counter(table["allowed"])
    words = {False: "blocked", True: "allowed", None: "with no verdict"}
    return ", ".join(
        f"{counts[key]:,} {word}" for key, word in words.items() if counts[key] or key is False
    )


def findings_tally(lists: Sequence[Diagnostics]) -> str:
    errors, warnings, infos = (
        sum(found.count_of(level) for found in lists) for level in SEVERITIES
    )
    parts = [counted(errors, "error"), counted(warnings, "warning"), f"{infos:,} info"]
    return ", ".join(part for part in parts if not part.startswith("0")) or "No findings"


def diff_summary(changes: Diff) -> str | None:
    if not changes:
        whom = "of these crawlers" if changes.has_crawlers else "crawler"
        return f"No verdict changes, for any URL or any {whom}."
    if changes.has_urls and not len(changes):
        return "None of the given URLs changes, but others can."
    return None


def diff_warnings(changes: Diff) -> list[str]:
    warnings = [] if changes.complete else [INCOMPLETE]
    for side, robots in (("old", changes.old), ("new", changes.new)):
        if robots.warning:
            warnings.append(f"In the {side} version, {robots.warning}.")
        elif robots.availability != "parsed":
            warnings.append(safe(f"The {side} version is {origin_of(robots)}.", 500))
    return warnings


def headline(section: Section, changes: Diff) -> tuple[str, str]:
    """What happens to whom, and who else it happens to."""
    before, after = section.access or (None, None)
    directions = {change.after.allowed for change in section.examples}
    if after == "none":
        effect = "now blocked from the whole site"
    elif before == "none":
        effect = f"no longer blocked from the whole site, and may fetch {after} of it"
    elif len(directions) == 1:
        effect = f"some URLs are now {'allowed' if True in directions else 'blocked'}"
    else:
        effect = "some URLs are now blocked, and others allowed"

    def routes(crawler: str) -> set[str | None]:
        return {Verdict(robots, "/", crawler).via for robots in (changes.old, changes.new)}

    is_follower = {
        name: "own" not in (via := routes(name)) and "fallback" in via for name in section.crawlers
    }
    named = [name for name in section.crawlers if not is_follower[name]]
    followers = [name for name in section.crawlers if is_follower[name]]
    if "*" in named and not changes.has_crawlers:
        named[:0] = [name for name in ("Googlebot", "bingbot") if routes(name) <= {"global", None}]
    others = [*named[4:], *followers] if named else followers[4:]
    also = f"The same for {crawler_list(others, 30)}." if others else ""
    if changes.has_urls and not section.causes:
        effect += " (none of the given URLs changes)"
    return f"{crawler_list((named or followers)[:4])}: {effect}", also


def decider(verdict: Verdict) -> str:
    return f"line {verdict.line}, {safe(verdict.rule, 80)}" if verdict.line else verdict.grounds


def cause_text(cause: Cause) -> str:
    direction = "allowed" if cause.example.after.allowed else "blocked"
    rule = f"line {cause.line}, {safe(cause.rule, 80)}" if cause.line else "rules"
    means = "new" if cause.added else "the loss of"
    return f"{counted(cause.urls, 'URL')} now {direction} by {means} {rule}"


def record_text(change: RecordChange) -> str:
    if not change.crawlers:
        action = "added" if change.after else "removed"
        return f"{change.directive} {action}: {safe(change.after or change.before)}"
    before, after = (safe(value or "none") for value in (change.before, change.after))
    return f"{change.directive} for {crawler_list(change.crawlers)}: was {before}, now {after}"


class Share(NamedTuple):
    crawler: str
    blocked: int
    answered: int

    @property
    def percent(self) -> int:
        return round(100 * self.blocked / self.answered) if self.answered else 0


def blocking_shares(audit: Table) -> list[Share]:
    """For each crawler, how many of the sites that answered shut it out, the most blocked first."""
    counts = Counter(zip(audit["crawler"], audit["access"], strict=True))
    shares = [
        Share(
            name,
            counts[name, "none"],
            sum(counts[name, access] for access in ("all", "some", "none")),
        )
        for name in dict.fromkeys(name for name, _ in counts)
    ]
    return sorted(shares, key=lambda share: -share.blocked)


def page_facts(page: "Page") -> dict[str, str]:
    if not page.was_read:
        return {"Page": safe(f"could not be read ({page.response.outcome})")}
    moved = f" at {page.response.redirects[-1]}" if page.response.redirects else ""
    facts = {
        "Page": safe(page.response.outcome + moved),
        "Noindex": "; ".join(map(safe, page.noindex_sources[:5])) or "none",
    }
    if page.conflict:
        facts["Conflict"] = (
            "The crawler is blocked, so it never sees the noindex, and the URL can stay in search "
            "results. Allow the page."
        )
    return facts
