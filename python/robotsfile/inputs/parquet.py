"""Opens Parquet files, and refuses those that are damaged or would unpack to too much."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, NoReturn

from .._extras import require
from .cells import cell_text
from .errors import reporting_damage

pyarrow = require("pyarrow", "parquet")
_parquet = require("pyarrow.parquet", "parquet")

# A file may unpack to so many times its size, beyond an allowance that any file has.
_MOST_GROWTH = 1_000
_ALLOWANCE_IF_HELD = 128 << 20
_ALLOWANCE_IF_STREAMED = 1 << 30
# A larger file is allowed so much that to measure it would only cost time.
_LARGEST_MEASURED = 16 << 20
_BYTES_A_VALUE = 8
_BYTES_AT_A_TIME = 64 << 20
_ROWS_AT_A_TIME = 1 << 17
# These values may each repeat the one before, so only a few can safely be unpacked at once.
_DELTA_ROWS_AT_A_TIME = 64


class _ReadBeganError(Exception):
    pass


class _Unreadable:
    """A file that can be measured, but that stops whoever begins to read it."""

    closed = False

    def __init__(self, file: IO[bytes]) -> None:
        self.seek, self.tell = file.seek, file.tell

    def read(self, size: int) -> NoReturn:
        raise _ReadBeganError


def _open(file: IO[bytes] | _Unreadable, **options: Any) -> Any:
    # Buffering ahead would keep every row group that has been read.
    return _parquet.ParquetFile(
        file,
        pre_buffer=False,
        buffer_size=1 << 20,
        page_checksum_verification=True,
        # As nanoseconds, a time of Spark's before 1677 or after 2262 would turn into another.
        coerce_int96_timestamp_unit="us",
        **options,
    )


def _checked_metadata(file: IO[bytes]) -> Any:
    """pyarrow ends the whole process if it is asked about a column whose record is faulty. Its
    reader raises for the same fault, and does so before it reads any of the row group."""
    metadata = _open(file).metadata
    rows = sum(metadata.row_group(group).num_rows for group in range(metadata.num_row_groups))
    if rows != metadata.num_rows:
        raise ValueError(
            f"it is damaged: its footer counts both {metadata.num_rows:,} and {rows:,} rows"
        )
    reader = _open(_Unreadable(file), metadata=metadata)
    for group in range(metadata.num_row_groups):
        with suppress(_ReadBeganError):
            next(reader.iter_batches(1, [group], use_threads=False), None)
    return metadata


def _refuse_over(unpacked: int, allowance: int, size: int) -> None:
    if unpacked > allowance + _MOST_GROWTH * size:
        raise ValueError(
            f"it unpacks to more than the limit, which is {allowance >> 20:,} MiB and "
            f"{_MOST_GROWTH:,} times its own size"
        )


def _unpacked_size(file: IO[bytes], allowance: int) -> int:
    """About how much memory all the rows would take. It raises as soon as that is too much."""
    size = file.seek(0, os.SEEK_END)
    metadata = _checked_metadata(file)
    stored = values = nested_values = 0
    texts: dict[str, bool] = {}
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for index in range(group.num_columns):
            chunk, column = group.column(index), metadata.schema.column(index)
            stored += chunk.total_uncompressed_size
            width = max(_BYTES_A_VALUE, column.length or 0)
            values += chunk.num_values * width
            nested_values += max(0, chunk.num_values - group.num_rows) * width
            if chunk.physical_type == "BYTE_ARRAY":
                is_delta = any(name.startswith("DELTA") for name in chunk.encodings)
                texts[column.path] = texts.get(column.path, False) or is_delta
    # A page is unpacked whole, and so is the list in one row.
    _refuse_over(stored + nested_values, _ALLOWANCE_IF_HELD, size)
    _refuse_over(values, allowance, size)
    if size > _LARGEST_MEASURED:
        return values + stored
    for path, is_delta in texts.items():
        for length in _text_lengths(file, path, is_delta):
            values += length
            _refuse_over(values, allowance, size)
    return values


def _text_lengths(file: IO[bytes], path: str, is_delta: bool) -> Iterator[int]:
    """Read as a dictionary, a text that many rows share is unpacked only once."""
    source = _open(file, read_dictionary=None if is_delta else [path])
    rows = _DELTA_ROWS_AT_A_TIME if is_delta else _ROWS_AT_A_TIME
    for batch in source.iter_batches(rows, columns=[path]):
        yield sum(map(_text_length, batch.columns))


def _text_length(array: Any) -> int:
    types = pyarrow.types
    if types.is_dictionary(array.type):
        compute = require("pyarrow.compute", "parquet")
        lengths = compute.binary_length(array.dictionary).take(array.indices)
        return compute.sum(lengths).as_py() or 0
    if types.is_struct(array.type):
        return sum(map(_text_length, array.flatten()))
    if types.is_nested(array.type):
        return _text_length(array.values)
    return int(array.nbytes)


def _with_dates_as_text(kind: Any) -> Any:
    types = pyarrow.types
    if types.is_struct(kind):
        return pyarrow.struct(field.with_type(_with_dates_as_text(field.type)) for field in kind)
    if types.is_map(kind):
        return pyarrow.map_(*map(_with_dates_as_text, (kind.key_type, kind.item_type)))
    if types.is_nested(kind):
        return pyarrow.large_list(_with_dates_as_text(kind.value_type))
    return pyarrow.string() if types.is_temporal(kind) else kind


def read_whole_table(path: str) -> Any:
    with Path(path).open("rb") as file, reporting_damage():
        _unpacked_size(file, _ALLOWANCE_IF_HELD)
        # pyarrow's threads may let go of the file late. To let go of one of Python's needs the
        # interpreter, and aborts the process if that has begun to exit.
        with pyarrow.OSFile(os.fsencode(path)) as native:
            return _open(native).read()


def footer_of(path: os.PathLike[str]) -> dict[bytes, bytes]:
    """What its writer noted of the whole file."""
    with reporting_damage():
        return _parquet.read_metadata(path).metadata or {}


class ParquetList:
    """A file that is read a batch at a time. Numbers become text with the `decimal` mark."""

    def __init__(self, file: IO[bytes], decimal: str) -> None:
        unpacked = _unpacked_size(file, _ALLOWANCE_IF_STREAMED)
        self._file = _open(file)
        self._as_text = partial(cell_text, decimal)
        self.schema = self._file.schema_arrow
        self.metadata = self._file.metadata
        rows = self._file.metadata.num_rows * _BYTES_AT_A_TIME // max(unpacked, 1)
        self._rows_at_a_time = max(1, min(rows, _ROWS_AT_A_TIME))

    def first_rows(self, count: int) -> list[list[str]]:
        """The heading, and at most so many rows."""
        with reporting_damage():
            batch = next(self._file.iter_batches(min(count, self._rows_at_a_time)), None)
        return [self.schema.names, *([] if batch is None else self._rows_of(batch))]

    def all_rows(self) -> Iterator[list[str]]:
        yield self.schema.names
        for batch in self.batches():
            yield from self._rows_of(batch)

    def _rows_of(self, batch: Any) -> Iterator[list[str]]:
        return map(list, zip(*map(self._texts, batch.columns), strict=True))

    def _texts(self, column: Any) -> list[str]:
        with reporting_damage():
            try:
                values = column.to_pylist()
            except (OverflowError, ValueError):
                # Python's dates have no nanoseconds, and no year past 9999.
                values = column.cast(_with_dates_as_text(column.type)).to_pylist()
            return list(map(self._as_text, values))

    def batches(self) -> Iterator[Any]:
        with reporting_damage():
            yield from self._file.iter_batches(self._rows_at_a_time)

    def text_columns(self, batch: Any, only: Collection[int] | None = None) -> list[Any]:
        """Each column as text that the core can read, or None if it is not among those wanted."""
        return [
            self._text_column(column) if only is None or index in only else None
            for index, column in enumerate(batch.columns)
        ]

    def _text_column(self, column: Any) -> Any:
        kind = str(getattr(column.type, "value_type", column.type))
        if not pyarrow.types.is_nested(column.type) and kind.removeprefix("large_") in (
            "string",
            "binary",
        ):
            return column
        if pyarrow.types.is_integer(column.type):
            return column.cast(pyarrow.string())
        return self._texts(column)
