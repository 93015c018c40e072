"""Adds verdicts to a list of any length, a batch at a time."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .. import _core
from ..inputs.layout import Row
from ..inputs.sheet import NOT_UTF8, Sheet, has_stray_bytes
from ..model.catalogue import crawler_list
from ..model.verdict_table import GRAVEST_FIRST, tally, unjudged_notes, verdict_rows
from ..render.blocks import Blocks, more
from ..render.data import csv_cell, no_formula
from ..tables.result import Note, Result, gap, note_blocks
from ..tables.table import Table, columns_from_rows

Judge = Callable[[list[str | None], str], Table]

_ADDED = {"allowed": "flag", "line": "integer", "rule": "category", "reason": "category"}


class _Batch(NamedTuple):
    rows: list[Row]
    verdicts: list[list[tuple[Any, ...]]]
    """For each crawler, the values of `_ADDED` for each row."""


class CheckedList(Result):
    """It reads the list as it is written, so it can be written once. `counts` and `notes` are
    known after that. `wanted` is the verdict that is no finding."""

    title = "URLs against robots.txt"

    def __init__(
        self,
        sheet: Sheet,
        judge: Judge,
        crawlers: list[str],
        wanted: bool,
        advance: Callable[[int], None],
    ) -> None:
        self._sheet, self._judge, self._crawlers, self._advance = sheet, judge, crawlers, advance
        self._wanted = wanted
        self._names = [_core.identify(crawler).name for crawler in crawlers]
        self._subject = {"List": sheet.name, "Crawlers": crawler_list(self._names, 20)}
        self._notes: dict[Note, None] = {}
        self.counts: Counter[bool | None] = Counter()

    @property
    def subject(self) -> Mapping[str, str]:
        return self._subject

    @property
    def notes(self) -> tuple[Note, ...]:
        empty = [gap(f"{self._sheet.name} lists no URL.", "empty-list")] * (not self.counts.total())
        return (*self._notes, *unjudged_notes(self.counts[None] // len(self._names)), *empty)

    @property
    def has_findings(self) -> bool:
        return self.counts[not self._wanted] > 0

    def _batches(self) -> Iterator[_Batch]:
        for rows in self._sheet.batches():
            urls, faults = _urls(rows, self._sheet.column)
            if "not-utf8" in faults.values():
                self._notes[gap(NOT_UTF8, "not-utf8")] = None
            verdicts = []
            for table in (self._judge(urls, crawler) for crawler in self._crawlers):
                allowed, lines, rules, reasons = (table[name] for name in _ADDED)
                for index, fault in faults.items():
                    reasons[index] = fault
                verdicts.append(list(zip(allowed, lines, rules, reasons, strict=True)))
                self.counts.update(
                    {key: table.storage.count("allowed", key) for key in GRAVEST_FIRST}
                )
                self._notes |= {note: None for note in table.notes if note.code != "no-verdict"}
                self._subject = {**table.subject, **self._subject}
            yield _Batch(rows, verdicts)
            self._advance(len(rows))

    def _added_names(self) -> list[str]:
        prefixes = [f"{name} " for name in self._names] if self._names[1:] else [""]
        names = [prefix + name for prefix in prefixes for name in _ADDED]
        own = {name.strip().casefold() for name in self._sheet.heading}
        return (
            [f"robots_{name}" for name in names] if own & set(map(str.casefold, names)) else names
        )

    def csv_batches(self) -> Iterator[Sequence[Sequence[str]]]:
        heading, column = self._sheet.heading, self._sheet.column
        yield [heading + list(map(csv_cell, self._added_names()))]
        width = len(heading)
        for rows, by_crawler in self._batches():
            for verdicts in reversed(by_crawler):
                spelled = {verdict: list(map(csv_cell, verdict)) for verdict in set(verdicts)}
                for row, verdict in zip(rows, verdicts, strict=True):
                    row[width:width] = spelled[verdict]
                    # Whatever this is, it is no URL, and it may be a formula.
                    if verdict[0] is None:
                        row[column] = no_formula(row[column])
            yield rows

    def json_fields(self) -> Mapping[str, object]:
        added, heading = self._added_names(), self._sheet.heading
        # Of columns with one name, the first keeps it.
        names = {heading.index(name): name for name in heading if name}
        rows = (
            {names.get(index) or f"column {index + 1}": cell for index, cell in enumerate(row)}
            | dict(zip(added, sum(verdicts, ()), strict=True))
            for batch in self._batches()
            for row, *verdicts in zip(batch.rows, *batch.verdicts, strict=True)
        )
        return {"rows": rows}

    def blocks(self, limit: int) -> Blocks:
        first: dict[bool | None, list[tuple[Any, ...]]] = {key: [] for key in GRAVEST_FIRST}
        for batch in self._batches():
            for row, *verdicts in zip(batch.rows, *batch.verdicts, strict=True):
                for name, verdict in zip(self._names, verdicts, strict=True):
                    if len(kept := first[verdict[0]]) < limit:
                        kept.append(
                            (row[self._sheet.column], name if self._names[1:] else None, *verdict)
                        )
        rows = [row for kept in first.values() for row in kept][:limit]
        table = Table(columns_from_rows({"url": "text", "crawler": "text", **_ADDED}, rows))
        yield tally(self.title, self.counts, self.complete)
        yield from verdict_rows(table, limit)
        yield from more(limit, self.counts.total(), "verdict")
        yield from note_blocks(self.notes, limit)


def _urls(rows: list[Row], column: int) -> tuple[list[str | None], dict[int, str]]:
    """The URLs to judge, and why some cannot be. It also takes credentials out of the rows."""
    cells = [row[column] for row in rows]
    urls: list[str | None] = [cell.strip() or None for cell in cells]
    faults = {}
    everything = "".join(cells)
    if "@" in everything or not everything.isprintable():
        for index, cell in enumerate(cells):
            rows[index][column] = _core.redact(cell)
            if has_stray_bytes(cell):
                urls[index], faults[index] = None, "not-utf8"
            elif "\n" in cell.strip() or "\r" in cell.strip():
                urls[index], faults[index] = None, "line-break-in-url"
    return urls, faults
