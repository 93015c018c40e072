"""Writes a checked list as Parquet. The columns of a Parquet list keep their types."""

from itertools import chain
from typing import IO, Any

import pyarrow
from pyarrow import compute
from pyarrow.parquet import ParquetWriter

from ... import _core
from ...inputs.sheet import Sheet
from .checked import CheckedList, JudgedBatch


def write_parquet(checked: CheckedList, target: IO[bytes]) -> None:
    tables = (_with_verdicts(judged, checked.sheet) for judged in checked.judged_batches)
    first = next(tables)
    with ParquetWriter(target, first.schema, write_page_checksum=True) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def _with_verdicts(judged: JudgedBatch, sheet: Sheet) -> pyarrow.Table:
    rows, source = judged.batch
    if source is not None:
        table = _without_passwords(source, sheet.reader.url_column)
    elif sheet.table:
        table = sheet.table.schema.empty_table()
    else:
        table = pyarrow.table(rows.cells)
    added = pyarrow.table(judged.added)
    for field, column in zip(added.schema, added.columns, strict=True):
        table = table.append_column(field, column)
    # Metadata such as Spark's own schema would hide the added columns. That of pandas is kept,
    # because it has the index.
    metadata = (table.schema.metadata or {}).items()
    return table.replace_schema_metadata(
        {key: value for key, value in metadata if key == b"pandas"}
    )


def _without_passwords(batch: pyarrow.RecordBatch, column: int) -> pyarrow.Table:
    table = pyarrow.Table.from_batches([batch])
    cells = batch[column].cast(pyarrow.large_binary())
    may_have = compute.match_substring_regex(cells, "@|%40").fill_null(False)
    if not may_have.true_count:
        return table
    values: list[Any] = [
        _core.redact(url).encode(errors="surrogateescape")
        for url in cells.filter(may_have).to_pylist()
    ]
    redacted = compute.replace_with_mask(cells, may_have, pyarrow.array(values, cells.type))
    field = table.field(column)
    # A dictionary column is cast by way of the type of its values.
    value_type = getattr(field.type, "value_type", field.type)
    return table.set_column(column, field, redacted.cast(value_type).cast(field.type))
