"""Opens a list by its first bytes: text, gzip, a workbook, a zip of CSV files, or Parquet."""

import codecs
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BufferedReader, BytesIO, TextIOWrapper
from typing import IO, Any, NamedTuple, cast

from .._extras import require

Row = list[str]

LONGEST_LINE = 16 << 20
# A workbook is read whole.
_LARGEST_WORKBOOK = 512 << 20
_ZIP, _OLD_EXCEL, _GZIP, _PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"PAR1"


class Part(NamedTuple):
    """A whole file, a sheet of a workbook or a file of a zip. It has either lines or rows, and
    `heading` only if its format says which row that is."""

    name: str = ""
    lines: Callable[[], Iterator[str]] | None = None
    rows: Callable[[], Iterator[Row]] | None = None
    heading: Row | None = None


def parts_of(file: IO[bytes], encoding: str | None) -> list[Part]:
    if encoding:
        try:
            TextIOWrapper(BytesIO(), encoding)
        except LookupError:
            raise ValueError(f"there is no encoding called {encoding!r}") from None
    source = BufferedReader(cast("Any", file), 1 << 16)
    if source.peek(2).startswith(_GZIP):
        import gzip

        source = BufferedReader(cast("Any", gzip.open(source)), 1 << 16)  # noqa: SIM115
    with _damage_named():
        start = source.peek(4)[:4]
        if start not in (_ZIP, _OLD_EXCEL, _PARQUET):
            return [Part(lines=partial(_lines, source, encoding))]
        seekable = source if file.seekable() else BytesIO(source.read())
        if start == _PARQUET:
            return [_parquet(seekable)]
        return _workbook(seekable) if start == _OLD_EXCEL else _zip(seekable, encoding)


@contextmanager
def _damage_named() -> Iterator[None]:
    """Each library has errors of its own for a file that is cut short or damaged."""
    try:
        yield
    except UnicodeError as error:
        raise ValueError(
            f"it is not text in that encoding, so pass another --encoding: {error}"
        ) from None
    except (ValueError, ImportError, MemoryError):
        raise
    except Exception as error:
        raise ValueError(f"it is damaged or cut short: {error}") from None


def _lines(file: IO[bytes], encoding: str | None) -> Iterator[str]:
    with _damage_named():
        source = BufferedReader(cast("Any", file))
        start = source.peek(4)[:4]
        is_marked = start.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        if encoding and not is_marked:
            text = TextIOWrapper(source, encoding, newline="")
        else:
            # The json module knows the byte order marks. Other stray bytes pass through unchanged.
            text = TextIOWrapper(source, json.detect_encoding(start), "surrogateescape", newline="")
        for line in iter(partial(text.readline, LONGEST_LINE), ""):
            if len(line) == LONGEST_LINE:
                raise ValueError(f"a line is over the limit of {LONGEST_LINE >> 20} MiB")
            yield line


def _zip(file: IO[bytes], encoding: str | None) -> list[Part]:
    import zipfile

    archive = zipfile.ZipFile(file)
    names = archive.namelist()
    if "[Content_Types].xml" in names or "mimetype" in names:
        if sum(member.file_size for member in archive.infolist()) > _LARGEST_WORKBOOK:
            limit = _LARGEST_WORKBOOK >> 20
            raise ValueError(f"the workbook unpacks to more than {limit} MiB: save it as CSV")
        return _workbook(file)

    def lines(name: str) -> Iterator[str]:
        with _damage_named():
            yield from _lines(archive.open(name), encoding)

    lists = [name for name in names if name.lower().endswith((".csv", ".tsv", ".txt"))]
    return [Part(name, partial(lines, name)) for name in lists if not name.startswith("__MACOSX/")]


def _workbook(file: IO[bytes]) -> list[Part]:
    from python_calamine import CalamineWorkbook

    file.seek(0)
    workbook = CalamineWorkbook.from_filelike(file)

    def rows(name: str) -> Iterator[Row]:
        with _damage_named():
            sheet = workbook.get_sheet_by_name(name)
            # An empty sheet has no rows to ask for.
            for row in sheet.iter_rows() if sheet.start else ():
                yield list(map(_as_text, row))

    return [Part(name, rows=partial(rows, name)) for name in workbook.sheet_names]


def _parquet(file: IO[bytes]) -> Part:
    require("pyarrow", "parquet")
    from pyarrow.parquet import ParquetFile

    table = ParquetFile(file)

    def rows() -> Iterator[Row]:
        with _damage_named():
            for batch in table.iter_batches(8192):
                columns = (map(_as_text, column.to_pylist()) for column in batch.columns)
                yield from map(list, zip(*columns, strict=True))

    return Part(rows=rows, heading=table.schema_arrow.names)


def _as_text(cell: object) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="surrogateescape")
    if isinstance(cell, float):
        return "" if cell != cell else repr(cell).removesuffix(".0")
    return "" if cell is None else str(cell)
