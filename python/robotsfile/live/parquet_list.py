"""Adds verdicts to a Parquet file of any length, keeping its columns and their types."""

from collections import Counter
from collections.abc import Callable
from typing import IO

import pyarrow
from pyarrow.parquet import ParquetFile, ParquetWriter

from ..model.verdict_table import GRAVEST_FIRST, summed_notes, tally, unclashing, unjudged_notes
from ..render.blocks import Blocks
from ..tables.result import Note, Result, note_blocks
from ..tables.table import Table

_ROWS_AT_A_TIME = 1 << 17


class CheckedParquet(Result):
    """The counts and notes of a file that has been written. `wanted` is no finding."""

    title = "URLs against robots.txt"
    notes: tuple[Note, ...] = ()

    def __init__(self, wanted: bool) -> None:
        self._wanted = wanted
        self._counts: Counter[bool | None] = Counter()

    @property
    def has_findings(self) -> bool:
        return self._counts[not self._wanted] > 0

    def blocks(self, limit: int) -> Blocks:
        yield tally(self.title, self._counts, self.notes)
        yield from note_blocks(self.notes, limit)

    def copy(
        self,
        source: IO[bytes],
        column: int,
        judge: Callable[[pyarrow.Array], Table],
        target: IO[bytes],
        advance: Callable[[int], None],
    ) -> None:
        # Buffering ahead would keep every row group that has been read.
        file = ParquetFile(source, pre_buffer=False, buffer_size=1 << 20)
        empty = pyarrow.RecordBatch.from_pylist([], file.schema_arrow)
        with ParquetWriter(
            target, _with_verdicts(empty, column, judge(empty[column])).schema
        ) as writer:
            for batch in file.iter_batches(_ROWS_AT_A_TIME):
                table = judge(batch[column])
                self._counts.update(
                    {key: table.storage.count("allowed", key) for key in GRAVEST_FIRST}
                )
                self.notes = summed_notes([*self.notes, *table.notes])
                writer.write_table(_with_verdicts(batch, column, table))
                advance(len(batch))
        self.notes += tuple(unjudged_notes(0, self._counts.total()))


def _with_verdicts(batch: pyarrow.RecordBatch, column: int, verdicts: Table) -> pyarrow.Table:
    table, added = pyarrow.Table.from_batches([batch]), pyarrow.table(verdicts)
    field = table.field(column)
    if pyarrow.types.is_string(field.type) or pyarrow.types.is_large_string(field.type):
        # Ours have no passwords.
        table = table.set_column(column, field, added["url"].cast(field.type))
    names = verdicts.columns[1:]
    for name, fresh in zip(names, unclashing(names, table.column_names), strict=True):
        table = table.append_column(fresh, added[name])
    return table.replace_schema_metadata(None)
