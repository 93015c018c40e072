"""Results as terminal text. All that comes from outside is `Text`, so it is never markup."""

import sys
from collections import Counter
from collections.abc import Iterator
from io import StringIO
from itertools import groupby
from typing import TYPE_CHECKING, Any

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table as Grid
from rich.text import Text

from .._core import Verdict
from .._diagnostics import Diagnostics
from .._diff import Diff
from .._file import RobotsFile
from .._stances import AUDIT_TITLE
from .._table import Table
from . import wording
from .wording import counted, safe

if TYPE_CHECKING:
    from ..net.page import Page

Parts = Iterator[RenderableType]

_MOST = 50
# Off a terminal there is no edge to wrap at.
_ENDLESS = 10_000
_NEVER_WRAPPED = ("crawler", "allowed", "access", "line", "reason", "kind")
_STYLES = {
    "allowed": "green",
    "blocked": "bold red",
    "all": "green",
    "some": "yellow",
    "none": "bold red",
}


def wants_colour() -> bool:
    console = Console()
    return console.is_terminal and not console.no_color and console.color_system is not None


def emit(*parts: RenderableType) -> None:
    width = Console().width if sys.stdout.isatty() else _ENDLESS
    sys.stdout.write(_rendered(parts, width, wants_colour()))


def plain(result: object) -> str:
    return _rendered(tuple(parts_of(result, most=20)), _ENDLESS, colour=False).rstrip()


def _rendered(parts: tuple[RenderableType, ...], width: int, colour: bool) -> str:
    text = StringIO()
    console = Console(
        file=text, width=width, force_jupyter=False, color_system="standard" if colour else None
    )
    for part in parts:
        console.print(part)
    return "".join(f"{line.rstrip()}\n" for line in text.getvalue().splitlines())


def parts_of(result: Any, most: int = _MOST) -> Parts:
    match result:
        case Verdict():
            return verdict(result)
        case RobotsFile():
            return robots_file(result)
        case Diff():
            return diff(result)
        case Diagnostics():
            return iter(
                [
                    *(Text(str(finding)) for finding in result),
                    Text(wording.findings_tally([result])),
                ]
            )
        case Table():
            return table(result, most)
    return page(result)


def _indented(part: RenderableType) -> Padding:
    return Padding(part, (0, 0, 0, 2), expand=False)


def _facts(facts: dict[str, str]) -> Padding:
    grid = Grid.grid(padding=(0, 2))
    grid.add_column(style="dim")
    grid.add_column(overflow="fold")
    for label, fact in facts.items():
        grid.add_row(label, Text(fact, "bold red" if label == "Conflict" else ""))
    return _indented(grid)


def _warning(robots: RobotsFile) -> Parts:
    if robots.warning:
        yield Text(f"Warning: {robots.warning}.", "yellow")


def verdict(result: Verdict) -> Parts:
    word = "allowed" if result else "blocked"
    who = wording.crawler_list([result.crawler])
    yield Text.assemble(
        (word.capitalize(), f"bold {_STYLES[word]}"), f"  {safe(result.url or '/')}  for {who}"
    )
    yield from _warning(result.robots)
    yield _facts(wording.verdict_facts(result))
    if lines := wording.verdict_lines(result):
        grid = Grid.grid(padding=(0, 1))
        for options in (
            {},
            {"justify": "right", "style": "dim"},
            {"style": "dim"},
            {"overflow": "fold"},
            {},
        ):
            grid.add_column(**options)  # type: ignore[arg-type]
        for line, role in lines:
            style = _STYLES[word] if role == "decides" else "" if role else "dim"
            if line.follows_gap:
                grid.add_row("", "", ":")
            mark, source = ">" if role == "decides" else "", Text(line.text + line.comment, style)
            grid.add_row(
                Text(mark, style),
                str(line.number),
                "|",
                source,
                Text(role and f" <- {role}", style),
            )
        yield from ("", _indented(grid))
    if not result:
        yield from ("", Text(wording.NOT_INDEXING, "dim"))


def table(result: Table, most: int = _MOST, columns: list[str] | None = None) -> Parts:
    head = result[:most]
    tally = wording.verdict_tally(result)
    yield Text(safe(result.title), "bold").append(f": {tally}" if tally else "", "not bold")
    if len(head):
        filled = wording.filled_columns(head)
        names = [name for name in columns or filled if name in filled]
        grid = Grid(box=None, header_style="dim", pad_edge=False, padding=(0, 1))
        for name in names:
            is_number = name.startswith("line") or name in ("urls", "status")
            grid.add_column(
                wording.heading(name),
                justify="right" if is_number else "left",
                overflow="fold",
                no_wrap=name in _NEVER_WRAPPED,
            )
        for row in head:
            grid.add_row(*(_cell(name, row[name]) for name in names))
        yield _indented(grid)
    if len(result) > most or not len(result):
        yield Text(f"  ... {counted(len(result), 'row')} in all", "dim")
    yield from _notes(result)


def _notes(result: Table) -> Parts:
    for note in result.notes[:_MOST]:
        yield Text(safe(note, 700), "yellow" if note.startswith("Warning") else "")
    if len(result.notes) > _MOST:
        yield Text(f"... {counted(len(result.notes), 'note')} in all", "dim")


def _cell(column: str, value: object) -> Text:
    text = wording.cell_text(column, value)
    return Text(text, _STYLES.get(text, "") if column.startswith(("allowed", "access")) else "")


def robots_file(robots: RobotsFile) -> Parts:
    yield Text(safe(wording.origin_of(robots), 500), "bold").append(
        f"  {wording.size_of(robots)}", "not bold"
    )
    yield from _warning(robots)
    groups = robots.groups
    for group in groups[:_MOST]:
        agents = ", ".join(safe(agent, 60) for agent in group.user_agents[:20])
        more = f" and {len(group.user_agents) - 20:,} more" * (len(group.user_agents) > 20)
        yield from (
            "",
            Text.assemble((f"{group.line:>5}  ", "dim"), (f"User-agent: {agents}{more}", "bold")),
        )
        lines = [
            Text.assemble(
                (f"{rule.line:>5}  ", "dim"), (safe(rule.text), "green" if rule.allow else "")
            )
            for rule in group.rules[:_MOST]
        ]
        if len(group.rules) > _MOST or not lines:
            lines.append(Text(f"{'':5}  ({counted(len(group.rules), 'rule')} in all)", "dim"))
        yield Text("\n").join(lines)
    if len(groups) > _MOST:
        yield from ("", Text(f"... {counted(len(groups), 'group')} in all", "dim"))
    records: dict[str, list[Any]] = {
        "Sitemap": robots.sitemaps,
        "License": robots.licenses,
        "Host": [robots.preferred_host],
    }
    lines = [
        Text(f"{key}: {safe(value)}")
        for key, values in records.items()
        for value in values[:_MOST]
        if value
    ]
    if lines:
        yield from ("", Text("\n").join(lines))
    if robots.availability != "unreachable":
        yield from ("", *table(wording.access_table(robots)))


def diff(changes: Diff) -> Parts:
    for warning in wording.diff_warnings(changes):
        yield Text(f"Warning: {warning}", "yellow")
    if summary := wording.diff_summary(changes):
        yield Text(summary, "green")
    sections = changes.sections
    for index, section in enumerate(sections[:_MOST]):
        is_grave = section.access and section.access[1] == "none"
        yield from [""] * bool(index)
        headline, also = wording.headline(section, changes)
        yield Text(headline, "bold red" if is_grave else "bold")
        for cause in section.causes[:10]:
            yield Text(f"  {wording.cause_text(cause)}").append(
                f"\n    such as {safe(cause.example.url)}", "dim"
            )
        for change in [] if section.causes else section.examples[:10]:
            word = "allowed" if change.after else "blocked"
            yield Text.assemble("  ", (f"now {word}", _STYLES[word]), f"  {safe(change.url)}")
            yield Text(f"    was: {wording.decider(change.before)}", "dim")
            yield Text(f"    now: {wording.decider(change.after)}", "dim")
        if (total := len(section.causes or section.examples)) > 10:
            yield Text(f"  ... {counted(total, 'change')} in all", "dim")
        if also:
            yield _indented(Text(also, "dim"))
    if len(sections) > _MOST:
        yield Text(f"... {len(sections):,} sets of crawlers in all", "dim")
    if changes.records:
        yield from ("", Text("Other changes", "bold"))
        yield from (Text(f"  {wording.record_text(record)}") for record in changes.records[:_MOST])
        if len(changes.records) > _MOST:
            yield Text(f"  ... {len(changes.records):,} in all", "dim")


def audit(result: Table) -> Parts:
    """Every row of one site, or a line for each of many and the share that blocks each crawler."""
    if len(set(result["site"])) <= 1:
        columns = ["site", "crawler", "access", "reason", "group", "content_signals", "note"]
        yield from table(result, len(result), columns)
        return
    yield Text(AUDIT_TITLE, "bold")
    width = min(40, max(map(len, result["site"])))
    lines = []
    for site, run in groupby(result, lambda row: row.site):
        rows = list(run)
        if blocked := [row.crawler for row in rows if row.access == "none"]:
            every = len(blocked) == len(rows) > 1
            outcome = Text(
                f"blocks {'all of them' if every else wording.crawler_list(blocked, 4)}", "red"
            )
        elif rows[0].access is None:
            outcome = Text(
                safe(f"{rows[0].reason} ({rows[0].note or f'HTTP {rows[0].status}'})"), "yellow"
            )
        else:
            outcome = Text(Counter(row.reason for row in rows).most_common(1)[0][0], "green")
        lines.append(Text(f"  {safe(site):{width}}  ").append_text(outcome))
    yield from (
        Text("\n").join(lines),
        "",
        Text("Share of the sites that answered that block each crawler", "bold"),
    )
    grid = Grid.grid(padding=(0, 2))
    for share in wording.blocking_shares(result):
        bar = Text("#" * round(share.percent / 5), "red").append(
            "." * (20 - round(share.percent / 5)), "dim white"
        )
        grid.add_row(
            Text(safe(share.crawler)),
            bar,
            f"{share.percent:>3}%",
            f"{share.blocked:,} of {share.answered:,}",
        )
    yield _indented(grid)
    yield from _notes(result)


def page(result: "Page") -> Parts:
    yield from verdict(result.verdict)
    yield from ("", _facts(wording.page_facts(result)))
    if result.was_read:
        yield from (
            "",
            *table(result.resources, columns=["url", "kind", "allowed", "line", "rule"]),
        )
