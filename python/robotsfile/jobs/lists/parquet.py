"""Writes a checked list as Parquet. The columns of a Parquet list keep their types."""

from collections.abc import Callable
from itertools import chain
from typing import IO

import pyarrow
from pyarrow import compute
from pyarrow.parquet import ParquetWriter

from ... import _core
from ...inputs.sheet import Sheet
from .checked import CheckedList, JudgedBatch

_TEXT_TYPES = (pyarrow.string(), pyarrow.large_string(), pyarrow.string_view())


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


def _without_passwords(batch: pyarrow.RecordBatch, url_column: int) -> pyarrow.Table:
    table = pyarrow.Table.from_batches([batch])
    for place, field in enumerate(batch.schema):
        if place == url_column:
            table = table.set_column(place, field, _redacted(batch[place], _core.redact))
        elif _value_type(field.type) in _TEXT_TYPES:
            cells = _redacted(batch[place], _core.without_credentials)
            table = table.set_column(place, field, cells)
    return table


def _value_type(kind: pyarrow.DataType) -> pyarrow.DataType:
    return kind.value_type if pyarrow.types.is_dictionary(kind) else kind


def _redacted(column: pyarrow.Array, redact: Callable[[bytes], str]) -> pyarrow.Array:
    cells = column.cast(pyarrow.large_binary())
    may_have = compute.match_substring_regex(cells, "@|%40").fill_null(False)
    if not may_have.true_count:
        return column
    texts = cells.filter(may_have).to_pylist()
    values = [redact(text).encode(errors="surrogateescape") for text in texts]
    redacted = compute.replace_with_mask(cells, may_have, pyarrow.array(values, cells.type))
    # A dictionary column is cast by way of the type of its values.
    return redacted.cast(_value_type(column.type)).cast(column.type)
