"""What the workbench shows of a file as it is edited: findings, verdicts and changes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from io import BytesIO
from typing import Any, NamedTuple

from .. import _core
from ..inputs.errors import ListError
from ..inputs.sheet import Reading, open_sheet
from ..inputs.whole_list import read_whole
from ..model.catalogue import crawler_list, crawler_names
from ..model.diagnostics import (
    Diagnostic,
    Diagnostics,
    notice_of,
    omitted_blocks,
    summary,
    unreported,
)
from ..model.diff import Diff
from ..model.file import RobotsFile
from ..model.harm import file_headline
from ..model.provenance import file_notes
from ..model.verdict import verdict_blocks
from ..render.blocks import TONES, Block, Blocks, Notice, Source, more
from ..render.html import fragment
from ..render.words import counted, listed, safe
from ..tables.result import note_blocks
from ..tables.table import Table, row_blocks

_ROWS = 50
_FINDINGS = 100
_MARKED_URLS = 200


def draw(blocks: Iterable[Block]) -> str:
    return fragment(blocks, "The command line lists them all.", is_styled=False)


def refusal(error: Exception) -> Notice:
    text = str(error).rstrip(".")
    first_word = text.partition(" ")[0]
    # A URL or a quoted name must keep its case.
    if first_word.isalpha():
        text = text[0].upper() + text[1:]
    return Notice(f"{text}.", "bad", role="lead")


def review(robots: RobotsFile, start: RobotsFile, urls: str, crawlers: str) -> dict[str, Any]:
    """A fault in the URLs or the crawlers takes away the verdicts, and nothing else."""
    listing = None
    deciders = []
    try:
        names = crawler_names(crawlers.strip() or "Googlebot", [robots])
        lines = [line.strip() for line in urls.splitlines() if line.strip()] or ["/"]
        if len(lines) > 1 or _may_be_row(robots, lines[0], names):
            listing = _read_list(urls)
            verdicts = draw(_list_blocks(robots, listing, names))
        else:
            verdicts = draw(_url_blocks(robots, lines[0], names))
        deciders = list(_deciders(robots, listing[:_MARKED_URLS] if listing else lines, names))
    except ValueError as error:
        listing = None
        verdicts = draw([refusal(error)])
    return {
        **_findings(robots),
        "verdicts": verdicts,
        "deciders": deciders,
        "changes": draw(_change_blocks(start, robots, listing)),
    }


def _may_be_row(robots: RobotsFile, line: str, crawlers: list[str]) -> bool:
    """Whether the line has several URLs, or cells behind one that would change its verdict."""
    readings, fault = _core.read_url_cell(line, True)
    if readings == [line]:
        return False
    readings = [line, "(no URL)"] if fault else [line, *readings]
    return any(len(set(robots.can_fetch_many(readings, name))) > 1 for name in crawlers)


def _read_list(urls: str) -> Table:
    text = BytesIO(urls.encode(errors="surrogateescape"))
    try:
        return read_whole(open_sheet(text, "the list", Reading())).table
    except ListError as error:
        # The reader's own advice names options of the command line.
        advice = "Put one URL on a line, or a heading above columns"
        raise ValueError(f"{error.problem}. {advice}") from None


def _findings(robots: RobotsFile) -> dict[str, Any]:
    found = _core.diagnose(robots, None, [])
    findings = Diagnostics.from_core(robots, found)
    shown = set(map(id, findings.worst_first()[:_FINDINGS]))
    rest = [
        *more(_FINDINGS, len(findings), "finding"),
        *omitted_blocks(findings),
        *note_blocks(unreported(findings), _ROWS),
    ]
    entries = [
        {
            "index": index,
            "line": finding.line,
            "columns": [finding.column, span.end_column],
            "tone": TONES[finding.severity],
            "message": safe(finding.message, 200),
            "fix": safe(finding.fix.description) if finding.fix else None,
            "isSafe": span.fix_is_safe,
            "html": _drawn_finding(finding) if id(finding) in shown else None,
        }
        for index, (finding, span) in enumerate(zip(findings, found.listed, strict=True))
    ]
    worst_first = sorted(range(len(entries)), key=lambda index: found.listed[index].rank)
    return {
        "headline": draw([file_headline(robots)]),
        "summary": summary([findings]).text,
        "findings": [entries[index] for index in worst_first],
        "unlisted": draw(rest),
    }


@lru_cache(4 * _FINDINGS)
def _drawn_finding(finding: Diagnostic) -> str:
    """It is cached because most findings are the same from one keystroke to the next."""
    return draw([notice_of(finding)])


def _url_blocks(robots: RobotsFile, url: str, crawlers: list[str]) -> Blocks:
    verdict = robots.check(url, crawlers[0])
    if len(crawlers) > 1:
        table = robots.compare(url, crawlers)
        heading = next(table.blocks(_ROWS))
        yield from note_blocks(file_notes(robots), _ROWS)
        yield heading
        yield from row_blocks(table, 6 * _ROWS, hidden=("reason", "group", "purpose"))
        return
    # The editor itself shows the deciding lines.
    yield from (block for block in verdict_blocks(verdict) if not isinstance(block, Source))
    yield from note_blocks(file_notes(robots), _ROWS)
    others = [row.crawler for row in robots.compare(url) if row.allowed != verdict.allowed]
    if others:
        word = "blocked" if verdict.allowed else "allowed"
        yield Notice(f"Of the common crawlers, it is {word} for {crawler_list(others, 20)}.")
    else:
        yield Notice("It is the same for all the common crawlers.")


def _list_blocks(robots: RobotsFile, urls: Table, crawlers: list[str]) -> Blocks:
    if not robots.url and len(hosts := _core.host_counts(urls.storage)) > 1:
        text = f"The list has {counted(len(hosts), 'host')}, but a robots.txt covers only one."
        yield Notice(text, "mixed", "Each URL is judged by its path alone.", role="lead")
    if len(crawlers) > 1:
        yield from robots.compare_many(urls, crawlers).blocks(_ROWS)
    else:
        yield from robots.check_many(urls, crawlers[0]).blocks(_ROWS)


class _Decided(NamedTuple):
    """The URLs and crawlers that one line decides for. Each dict serves as an ordered set."""

    urls: dict[str, None]
    crawlers: dict[str, None]


def _deciders(
    robots: RobotsFile, urls: Iterable[object], crawlers: list[str]
) -> Iterator[dict[str, Any]]:
    """Gives each line that decides a verdict, and what it decides."""
    by_line: dict[tuple[int, bool], _Decided] = defaultdict(lambda: _Decided({}, {}))
    for crawler in crawlers:
        table = robots.check_many(urls, crawler)
        name = _core.identify(crawler).name
        for url, allowed, line in zip(table["url"], table["allowed"], table["line"], strict=True):
            if line:
                decided = by_line[line, allowed]
                decided.urls[url] = None
                decided.crawlers[name] = None
    for (line, allowed), decided in by_line.items():
        what = f"{listed(list(decided.urls), 1, 40)} for {crawler_list(list(decided.crawlers), 1)}"
        yield {
            "line": line,
            "tone": "good" if allowed else "bad",
            "message": f"{'allows' if allowed else 'blocks'} {what}",
        }


def _change_blocks(start: RobotsFile, robots: RobotsFile, urls: Table | None) -> list[Block]:
    if start.content == robots.content:
        return [Notice("You have changed nothing yet.")]
    try:
        return list(Diff(start, robots, None, urls).blocks(10))
    except ValueError as error:
        return [refusal(error), *Diff(start, robots).blocks(10)]
