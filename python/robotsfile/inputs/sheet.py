"""Reads a list of URLs or sites: plain, or as a spreadsheet or an SEO tool exports it."""

import csv
import json
import re
from collections.abc import Iterator
from functools import partial
from io import BufferedReader, TextIOWrapper
from itertools import chain, islice

from .layout import Kind, Layout, Row, filled_rows

_SAMPLE_LINES = 200
_LONGEST_LINE = 16 << 20
_ROWS_AT_A_TIME = 2048

NOT_UTF8 = "some URLs are not UTF-8, so they cannot be checked: save the list as CSV UTF-8"
has_stray_bytes = re.compile("[\udc80-\udcff]").search


class Sheet:
    """The rows below the heading, read as needed. Title rows and empty rows are skipped."""

    def __init__(self, file: BufferedReader, name: str, kind: Kind, column: str | None) -> None:
        self.name = name
        csv.field_size_limit(_LONGEST_LINE)
        try:
            lines = _lines(file)
            sample = list(islice(lines, _SAMPLE_LINES))
            # Excel's way of stating the separator.
            if stated := re.fullmatch(r'"?sep=(.)"?\s*', "".join(sample[:1]), re.I):
                layout = Layout(sample := sample[1:], stated[1], kind, column)
            else:
                layout = Layout.find(sample, kind, column)
            self.column = layout.column()
        except (ValueError, csv.Error) as error:
            raise ValueError(f"{name}: {error}") from None
        self.heading = layout.heading or [f"column {index + 1}" for index in range(layout.width)]
        if not layout.heading:
            self.heading[self.column] = kind.noun.lower()
        self._rows = islice(
            filled_rows(chain(sample, lines), layout.separator), layout.rows_above, None
        )

    def batches(self) -> Iterator[list[Row]]:
        """Each row is at least as wide as the heading."""
        width = len(self.heading)
        try:
            while batch := list(islice(self._rows, _ROWS_AT_A_TIME)):
                if min(map(len, batch)) < width:
                    batch = [row + [""] * (width - len(row)) for row in batch]
                yield batch
        except (ValueError, csv.Error) as error:
            raise ValueError(f"{self.name}: {error}") from None

    def values(self) -> list[str]:
        cells = [row[self.column].strip() for batch in self.batches() for row in batch]
        if has_stray_bytes("".join(cells)):
            raise ValueError(f"{self.name}: {NOT_UTF8}")
        return list(filter(None, cells))


def _lines(file: BufferedReader) -> Iterator[str]:
    start = file.peek(4)[:4]
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise ValueError("this is a workbook or an archive: save it as CSV")
    # The json module knows the byte order marks. Other stray bytes pass through unchanged.
    text = TextIOWrapper(file, json.detect_encoding(start), "surrogateescape", newline="")
    for line in iter(partial(text.readline, _LONGEST_LINE), ""):
        if len(line) == _LONGEST_LINE:
            raise ValueError(f"a line is over the limit of {_LONGEST_LINE >> 20} MiB")
        yield line
