"""Adds verdicts to a list of any length, a batch at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple

from ... import _core
from ...inputs.sheet import Batch, Sheet
from ...inputs.whole_list import NOT_A_PAGE, NOT_UTF8, no_page_notes
from ...model.catalogue import crawler_list
from ...model.doubts import AMBIGUITY_ADVICE
from ...model.losses import Losses
from ...model.redirects import redirect_column
from ...model.verdict_table import (
    GRAVEST_FIRST,
    renaming_notes,
    summed_notes,
    tally,
    unclashing,
    unjudged_notes,
    verdict_counts,
    verdict_rows,
)
from ...render.blocks import Blocks, Heading, more
from ...render.data import JsonRows, csv_line
from ...tables.result import Note, Result, gap, note_blocks, result_tone
from ...tables.table import Table, columns_from_rows, dict_rows
from .judge import Judge
from .redirects import RedirectingRows

_SHOWN = {
    "url": "text",
    "crawler": "text",
    "allowed": "flag",
    "line": "integer",
    "rule": "category",
    "reason": "category",
}
_AMBIGUOUS = gap("In some rows, it matters where the URL ends.", "ambiguous-url", AMBIGUITY_ADVICE)


class JudgedBatch(NamedTuple):
    """`tables` are the judge's, and `added` has all their verdicts as columns of the list."""

    batch: Batch
    tables: list[Table]
    added: _core.Columns


class CheckedList(Result):
    """A list with its verdicts.

    It reads the list as it is written, so it can be written once, and its counts and notes are
    known after that.
    """

    title = "URLs against robots.txt"

    def __init__(self, sheet: Sheet, batches: Iterator[Batch], judge: Judge) -> None:
        self.sheet = sheet
        self._judge = judge
        self._names = judge.names
        self._subject = {"List": sheet.name, "Crawlers": crawler_list(self._names, 20)}
        if not judge.expect_allowed:
            self._subject["Expected"] = "blocked"
        self._notes: tuple[Note, ...] = ()
        self._unjudged = self._no_pages = 0
        self.unjudged_reasons: Counter[str] = Counter()
        self.counts: Counter[bool | None] = Counter()
        reader = sheet.reader
        self.losses = None
        if reader.weight_column is not None:
            self.losses = Losses(reader.names[reader.weight_column].strip(), self._names)
        self._seen_rows = _core.SeenRows()
        self._redirects = None
        column = redirect_column(reader.names)
        if judge.expect_allowed and column is not None and column != reader.url_column:
            self._redirects = RedirectingRows(reader.names[column])
        # The first batch is judged now, so that a fault of the whole list raises before any output.
        judged = self._all_judged(batches)
        first = next(judged)
        self._added_names = list(first.added.kinds)
        name = self._added_names[0]
        self._add_notes(renaming_notes(name, name.removeprefix("robots_")))
        self.judged_batches = chain([first], judged)

    @property
    def subject(self) -> Mapping[str, str]:
        return self._subject

    @property
    def notes(self) -> tuple[Note, ...]:
        unjudged = unjudged_notes(self._unjudged, self.counts.total())
        return (*self._notes, *unjudged, *no_page_notes(self._no_pages))

    @property
    def has_findings(self) -> bool:
        has_lost_redirects = any(note.code == "redirect-blocked" for note in self._notes)
        return has_lost_redirects or self.counts[not self._judge.expect_allowed] > 0

    def _add_notes(self, notes: Iterable[Note]) -> None:
        self._notes = summed_notes([*self._notes, *notes])

    def _all_judged(self, batches: Iterator[Batch]) -> Iterator[JudgedBatch]:
        yield from map(self._judged, batches)
        if self._redirects:
            self._add_notes(self._redirects.finish(self._judge, self.losses))

    def _judged(self, batch: Batch) -> JudgedBatch:
        rows = batch.rows
        faults = rows.faults
        if "not-utf8" in faults:
            self._add_notes([gap(NOT_UTF8, "not-utf8")])
        tables, ambiguous = zip(*self._judge.tables(rows.urls), strict=True)
        self._count(tables, ambiguous, len(faults.get(NOT_A_PAGE, ())))
        weights = None
        if self.losses:
            weights = rows.weights_once(self._seen_rows)
            self.losses.tally.add(rows.shown_urls, weights, [table.storage for table in tables])
        if self._redirects:
            self._redirects.add(rows, weights, tables)
        return JudgedBatch(batch, list(tables), self._added_columns(tables))

    def _count(
        self, tables: tuple[Table, ...], ambiguous: tuple[list[int], ...], no_pages: int
    ) -> None:
        first = tables[0]
        self._subject = {**first.subject, **self._subject}
        self._no_pages += no_pages
        for table in tables:
            self.counts.update(verdict_counts(table))
            self.counts[None] -= no_pages
            # Rows are counted once, not for each crawler.
            notes = (note for note in table.notes if table is first or not note.rows)
            self._add_notes(note for note in notes if note.code != "no-verdict")
        if first.storage.count("allowed", None) and "reason" in first.columns:
            self.unjudged_reasons.update(first.storage.filter("allowed", None).values("reason"))
            del self.unjudged_reasons[NOT_A_PAGE]
        if any(ambiguous):
            self._add_notes([_AMBIGUOUS])
        # Rows on unknown sites have a note of their own.
        unknown = sum(note.rows for note in first.notes if note.code == "unknown-site")
        for_all = first.storage.count("allowed", None) - len(ambiguous[0]) - unknown - no_pages
        self._unjudged += for_all + len(set().union(*ambiguous))

    def _added_columns(self, tables: tuple[Table, ...]) -> _core.Columns:
        """Each table's columns but its first, which is the URL, under names that hide no other."""
        own = tables[0].columns[1:]
        prefixes = [f"{name} " for name in self._names] if len(tables) > 1 else [""]
        wanted = [prefix + name for prefix in prefixes for name in own]
        names = iter(unclashing(wanted, self.sheet.reader.names))
        added, *others = (
            table.storage.select({name: next(names) for name in own}) for table in tables
        )
        for other in others:
            added = added.insert(len(added.kinds), other)
        return added

    def csv_parts(self, is_terminal: bool) -> Iterator[bytes]:
        heading = csv_line([*self.sheet.reader.heading, *self._added_names], not is_terminal)
        yield heading.encode(errors="surrogateescape")
        for (rows, _), _, added in self.judged_batches:
            yield from rows.csv(added, is_terminal)

    def json_fields(self) -> Mapping[str, object]:
        parts = (part for (rows, _), _, added in self.judged_batches for part in rows.json(added))
        fields: dict[str, object] = {"rows": JsonRows(parts)}
        if self.losses:
            fields["blocked_by_rule"] = _totals_when_read(self.losses)
        return fields

    def summary(self) -> Heading:
        heading = tally(self.title, self.counts, self.notes)
        detail = heading.detail
        if len(self._names) > 1 and not self._judge.is_combined:
            detail += f" for {len(self._names)} crawlers"
        if self.losses:
            detail += f"; {self.losses.share()} blocked"
        if self._judge.expect_allowed:
            return heading._replace(detail=detail)
        tone = result_tone(self.has_findings, self.complete)
        return Heading(self.title, f"{detail}, where all are to be blocked", tone)

    def _gravest_rows(self, limit: int) -> list[tuple[Any, ...]]:
        """Reads the whole list, and keeps `limit` verdicts, with the findings first."""
        order = GRAVEST_FIRST if self._judge.expect_allowed else GRAVEST_FIRST[::-1]
        kept: dict[bool | None, list[tuple[Any, ...]]] = {allowed: [] for allowed in order}
        for judged in self.judged_batches:
            for allowed, rows in kept.items():
                if len(rows) < limit:
                    rows += self._rows_with(allowed, judged, limit - len(rows))
        return list(chain.from_iterable(kept.values()))[:limit]

    def _rows_with(
        self, allowed: bool | None, judged: JudgedBatch, most: int
    ) -> Iterator[tuple[Any, ...]]:
        rows = judged.batch.rows
        no_pages = set(rows.faults.get(NOT_A_PAGE, ()))
        found = sorted(
            (row, place)
            for place, table in enumerate(judged.tables)
            for row in table.storage.rows_where("allowed", allowed, most + len(no_pages))
            if row not in no_pages
        )
        for row, place in found[:most]:
            cells = rows.row(row)
            url = ", ".join(cells) if allowed is None else cells[self.sheet.reader.url_column]
            crawler = self._names[place] if len(self._names) > 1 else ""
            _, *verdict = judged.tables[place][row]
            yield url, crawler, *verdict

    def blocks(self, limit: int) -> Blocks:
        rows = self._gravest_rows(limit)
        yield self.summary()
        if self.losses:
            yield from self.losses.blocks(limit)
            yield Heading("Every URL")
        yield from verdict_rows(Table(columns_from_rows(_SHOWN, rows)), limit)
        yield from more(limit, self.counts.total(), "verdict")
        yield from note_blocks(self.notes, limit)


def _totals_when_read(losses: Losses) -> Iterator[dict[str, Any]]:
    """This is a generator because the totals are known only once the rows are written."""
    yield from dict_rows(losses.totals())
