"""Shards of JSON lines, CSV or plain URLs. The rows that are kept stay as they were written."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain
from typing import IO, Any, cast

from ... import _core
from ..._extras import require
from ...inputs.containers import GZIP_START, ZSTD_START, Part
from ...inputs.sheet import Reading, Sheet, first_lines
from ...tables.table import Table
from .format import NESTED_URL_FIELDS, URL_COLUMNS, Fields, Rows, column_called, no_url_column
from .receipt import Receipt

_LONGEST_LINE = 256 << 20
_JSON_NAME = re.compile(r"\.(jsonl?|ndjson)(\.\w+)?$")


class TextShard:
    """`start` has the first bytes of the file, which tell how it is compressed."""

    def __init__(self, stretches: Iterator[bytes], start: bytes, name: str, fields: Fields) -> None:
        self._start = start
        first = first_lines(stretches)
        text = chain([first], stretches)
        if not first.strip() or first.lstrip().startswith(b"{") or _JSON_NAME.search(name):
            self.url_column = fields.url or "url or metadata.url"
            self._heading = b""
            self._batches = _json_batches(text, fields)
        else:
            sheet = _sheet(lambda: text, fields.url or _usual_url_column(first))
            self.url_column = sheet.reader.names[sheet.reader.url_column]
            self._heading = first[: sheet.reader.start]
            self._batches = _list_batches(sheet, fields)

    def batches(self) -> Iterator[Rows]:
        return self._batches

    def start_writing(self, target: IO[bytes], stack: ExitStack) -> Callable[[Any], object]:
        if self._start.startswith(GZIP_START):
            from gzip import GzipFile

            packed = GzipFile("", "wb", 6, cast("Any", target), mtime=0)
            target = cast("IO[bytes]", stack.enter_context(packed))
        elif self._start == ZSTD_START:
            pyarrow = require("pyarrow", "parquet")
            target = stack.enter_context(pyarrow.CompressedOutputStream(target, "zstd"))
        target.write(self._heading)
        return target.write

    def put_in_footer(self, receipt: Receipt) -> bool:
        return False


def _sheet(text: Callable[[], Iterator[bytes]], column: str | None) -> Sheet:
    return Sheet(Part(text=text), "", Reading(column, is_copied=True), is_only=True)


def _usual_url_column(first: bytes) -> str | None:
    """None for a list with no heading or with one column, which leaves nothing to choose."""
    for column in URL_COLUMNS:
        with suppress(ValueError):
            _sheet(lambda: iter([first]), column)
            return column
    reader = _sheet(lambda: iter([first]), None).reader
    if reader.start and len(reader.names) > 1:
        raise no_url_column(reader.names)
    return None


def _list_batches(sheet: Sheet, fields: Fields) -> Iterator[Rows]:
    date = fields.date and column_called(fields.date, sheet.reader.names)
    for rows, _ in sheet.batches():
        dates = rows.cells.select({date: "url"}) if date else None
        yield Rows(Table(rows.urls), dates, rows.allowed_text)


def _json_batches(text: Iterator[bytes], fields: Fields) -> Iterator[Rows]:
    url_fields = [fields.url] if fields.url else ["url", *NESTED_URL_FIELDS]
    has_rows = has_object = has_url = has_date = is_cut = False
    for lines in _whole_lines(text):
        batch = _core.JsonLines(lines, url_fields, fields.date or "")
        count = len(batch.urls)
        has_rows |= count > 0
        # Only the last batch can lack a line end, and then it is one line.
        is_cut = not lines.endswith(b"\n") and batch.urls.count(_core.PROBLEM_COLUMN, None) < count
        has_object |= batch.urls.count(_core.PROBLEM_COLUMN, None) > 0
        has_url |= batch.urls.count("url", None) < count
        has_date |= batch.dates.count("url", None) < count
        yield Rows(Table(batch.urls), batch.dates if fields.date else None, batch.allowed_text)
    if has_rows and not has_object:
        raise ValueError("no line is a JSON object: write one object on each line, not an array")
    if is_cut:
        raise ValueError("it ends in the middle of a line, as after a download that was cut short")
    if has_rows and not has_url:
        raise ValueError(
            f"no line has the field {url_fields[0]!r}: name the URL's field "
            "with --column, as in --column source.link"
        )
    if has_rows and fields.date and not has_date:
        raise ValueError(f"no line has the field {fields.date!r}")


def _whole_lines(text: Iterator[bytes]) -> Iterator[bytes]:
    unfinished: list[bytes] = []
    for stretch in text:
        lines, line_end, rest = stretch.rpartition(b"\n")
        if line_end:
            yield b"".join([*unfinished, lines, line_end])
            unfinished = []
        unfinished.append(rest)
        if sum(map(len, unfinished)) > _LONGEST_LINE:
            raise ValueError(f"a line is over the limit of {_LONGEST_LINE >> 20} MiB")
    yield b"".join(unfinished)
