"""What the workbench shows of a file as it is edited: findings, verdicts and changes."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from io import BytesIO
from typing import Any

from .. import _core
from ..inputs.layout import URLS
from ..inputs.sheet import Reading, open_sheet, read_whole
from ..model.catalogue import crawler_list, crawler_names
from ..model.diagnostics import (
    TONES,
    Diagnostic,
    Diagnostics,
    gravest,
    notice_of,
    omitted_blocks,
    summary,
    unreported,
)
from ..model.diff import Diff
from ..model.file import RobotsFile
from ..model.provenance import file_notes
from ..model.verdict import verdict_blocks
from ..render.blocks import Block, Blocks, Notice, Source, more
from ..render.html import fragment
from ..render.words import counted, listed, safe
from ..tables.result import note_blocks
from ..tables.table import Table, row_blocks

_ROWS, _FINDINGS, _MARKED_URLS = 50, 100, 200


def draw(blocks: Iterable[Block]) -> str:
    return fragment(blocks, "The command line lists them all.", is_styled=False)


def refusal(error: Exception) -> Notice:
    text = str(error).rstrip(".")
    is_word = text.partition(" ")[0].isalpha()
    return Notice(f"{text[:1].upper() + text[1:] if is_word else text}.", "bad", role="lead")


def review(robots: RobotsFile, start: RobotsFile, urls: str, crawlers: str) -> dict[str, Any]:
    """A fault in the URLs or the crawlers takes away the verdicts, and nothing else."""
    listing, deciders = None, []
    try:
        names = crawler_names(crawlers.strip() or "Googlebot", [robots])
        lines = [line.strip() for line in urls.splitlines() if line.strip()] or ["/"]
        if lines[1:] or _may_be_row(robots, lines[0], names):
            listing = _read_list(urls)
            verdicts = draw(_list_blocks(robots, listing, names))
        else:
            verdicts = draw(_url_blocks(robots, lines[0], names))
        deciders = list(_deciders(robots, listing[:_MARKED_URLS] if listing else lines, names))
    except ValueError as error:
        listing, verdicts = None, draw([refusal(error)])
    return {
        **_findings(robots),
        "verdicts": verdicts,
        "deciders": deciders,
        "changes": draw(_change_blocks(start, robots, listing)),
    }


def _may_be_row(robots: RobotsFile, line: str, crawlers: list[str]) -> bool:
    """Whether the line has several URLs, or cells behind one that would change its verdict."""
    for cell in _core.odd_cells([line], True, ",;"):
        readings = [line, cell.url, *cell.other_readings]
        return any(len(set(robots.can_fetch_many(readings, name))) > 1 for name in crawlers)
    return False


def _read_list(urls: str) -> Table:
    text = BytesIO(urls.encode(errors="surrogateescape"))
    try:
        return read_whole(open_sheet(text, "the list", URLS, Reading())).table
    except ValueError as error:
        # The reader's own advice names options of the command line.
        cause = re.sub(r": (add|pick|name|move) .*", "", str(error))
        raise ValueError(f"{cause}. Put one URL on a line, or a heading above columns") from None


def _findings(robots: RobotsFile) -> dict[str, Any]:
    found = _core.diagnose(robots, None, [])
    findings = Diagnostics.from_core(robots, found)
    shown = set(map(id, gravest(findings, _FINDINGS)))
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
            "fix": finding.fix and safe(finding.fix.description),
            "isSafe": span.fix_is_safe,
            "html": _drawn_finding(finding) if id(finding) in shown else None,
        }
        for index, (finding, span) in enumerate(zip(findings, found.listed, strict=True))
    ]
    return {"summary": summary([findings]).text, "findings": entries, "unlisted": draw(rest)}


@lru_cache(4 * _FINDINGS)
def _drawn_finding(finding: Diagnostic) -> str:
    """Most are the same from one keystroke to the next."""
    return draw([notice_of(finding)])


def _url_blocks(robots: RobotsFile, url: str, crawlers: list[str]) -> Blocks:
    verdict = robots.check(url, crawlers[0])
    if crawlers[1:]:
        table = robots.compare(url, crawlers)
    else:
        # The editor itself shows the deciding lines.
        yield from (block for block in verdict_blocks(verdict) if not isinstance(block, Source))
        table = robots.compare(url)
    heading = next(table.blocks(_ROWS))
    yield from note_blocks(file_notes(robots), _ROWS)
    if crawlers[1:]:
        yield heading
        yield from row_blocks(table, 6 * _ROWS, ("reason", "group", "purpose"))
    elif others := [row.crawler for row in table if row.allowed != verdict.allowed]:
        word = "blocked" if verdict else "allowed"
        yield Notice(f"Of the common crawlers, it is {word} for {crawler_list(others, 20)}.")
    else:
        yield Notice("It is the same for all the common crawlers.")


def _list_blocks(robots: RobotsFile, urls: Table, crawlers: list[str]) -> Blocks:
    if not robots.url and len(hosts := _core.host_counts(urls.storage)) > 1:
        text = f"The list has {counted(len(hosts), 'host')}, but a robots.txt covers only one."
        yield Notice(text, "mixed", "Each URL is judged by its path alone.", role="lead")
    if crawlers[1:]:
        yield from robots.compare_many(urls, crawlers).blocks(_ROWS)
    else:
        yield from robots.check_many(urls, crawlers[0]).blocks(_ROWS)


def _deciders(
    robots: RobotsFile, urls: Iterable[object], crawlers: list[str]
) -> Iterator[dict[str, Any]]:
    """Each line that decides a verdict, and what it decides."""
    decided: dict[tuple[int, bool], tuple[dict[str, None], dict[str, None]]] = {}
    for crawler in crawlers:
        table = robots.check_many(urls, crawler)
        for url, allowed, line in zip(table["url"], table["allowed"], table["line"], strict=True):
            if line:
                which, whom = decided.setdefault((line, allowed), ({}, {}))
                which[url] = whom[_core.identify(crawler).name] = None
    for (line, allowed), (which, whom) in decided.items():
        what = f"{listed(list(which), 1, 40)} for {crawler_list(list(whom), 1)}"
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
