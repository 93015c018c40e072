"""Works out, from the first lines of a list, how it is laid out and which column is wanted."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

Row = list[str]

_URL_HEADINGS = (
    *("address", "url", "urls", "uri", "full url", "page url", "page", "pages", "top pages"),
    *("landing page", "loc", "link", "links", "path"),
)
_SITE_HEADINGS = ("site", "sites", "domain", "domains", "host", "hostname", "website", "origin")
_NAME = r"localhost|\[[\da-f:]+\]|[\w-]+(\.[\w-]+)*(\.[^\W\d][\w-]+|(\.\d+){3}|:\d+)"
_HOST = rf"([^\s:@/]+:[^\s@/]*@)?({_NAME})(:\d+)?"


class Kind(NamedTuple):
    noun: str
    headings: tuple[str, ...]
    looks_right: Callable[[str], object]


URLS = Kind("URL", _URL_HEADINGS, re.compile(rf"\s*(https?://|/|{_HOST}/)", re.I).match)
SITES = Kind(
    "site",
    _SITE_HEADINGS + _URL_HEADINGS,
    re.compile(rf"\s*(https?://|{_HOST}(/|\s*$))", re.I).match,
)


def filled_rows(lines: Iterable[str], separator: str | None) -> Iterator[Row]:
    """With no separator, each line is one value, since a URL may hold commas and semicolons."""
    rows = _csv_rows(iter(lines), separator) if separator else map(_single_cell, lines)
    return (row for row in rows if row and (row[0].strip() or "".join(row).strip()))


def _csv_rows(lines: Iterator[str], separator: str) -> Iterator[Row]:
    """A line with broken quotes is split as it stands, so that it cannot swallow those below."""
    taken: list[str] = []
    returned: list[str] = []

    def feed() -> Iterator[str]:
        while line := returned.pop() if returned else next(lines, ""):
            taken.append(line)
            yield line

    while True:
        try:
            for row in csv.reader(feed(), delimiter=separator, strict=True):
                taken.clear()
                yield row
            return
        except csv.Error:
            returned += taken[:0:-1]
            yield taken[0].rstrip("\r\n").split(separator)
            taken.clear()


def _single_cell(line: str) -> Row:
    line = line.strip()
    return next(csv.reader([line]))[:1] if line.startswith('"') else [line] * bool(line.strip(",;"))


class Layout:
    """The sample as it reads with one separator. `heading` is None if it has no such row."""

    def __init__(
        self, sample: list[str], separator: str | None, kind: Kind, column: str | None
    ) -> None:
        self.separator, self._kind, self._column = separator, kind, column
        rows = list(filled_rows(sample, separator))
        self.rows_above = self._count_rows_above(rows)
        self.heading = rows[self.rows_above - 1] if self.rows_above else None
        self._body = rows[self.rows_above :]
        self._data_widths = {len(row) for row in self._body if any(map(kind.looks_right, row))}
        self.width = len(self.heading) if self.heading else max(self._data_widths, default=1)

    @classmethod
    def find(cls, sample: list[str], kind: Kind, column: str | None) -> "Layout":
        layouts = [cls(sample, separator, kind, column) for separator in "\t;,|"]
        tables = [layout for layout in layouts if layout.is_table()]
        return max(tables, key=lambda table: table.width, default=cls(sample, None, kind, column))

    def _names_a_column(self, row: Row) -> bool:
        is_named = self._column and not self._column.isdecimal()
        wanted = (str(self._column).casefold(),) if is_named else self._kind.headings
        return any(cell.strip().casefold() in wanted for cell in row)

    def _count_rows_above(self, rows: list[Row]) -> int:
        """Down to the last row that names a column we know or, failing that, to the fullest."""
        has_data = [any(map(self._kind.looks_right, row)) for row in rows]
        above = rows[: has_data.index(True)] if any(has_data) else rows
        if named := [count for count, row in enumerate(above, 1) if self._names_a_column(row)]:
            return named[-1]
        # A title row may itself be a URL.
        for index, row in enumerate(rows[:20]):
            if len(row) > 1 and not has_data[index] and self._names_a_column(row):
                return index + 1
        if not any(has_data):
            return 0
        # All below the heading is kept, so that a bad row is reported and not taken for a title.
        filled = [sum(bool(cell.strip()) for cell in row) for row in above]
        if max(filled, default=0) > 1:
            return filled.index(max(filled)) + 1
        return len(list(takewhile(lambda row: " " in row[0].strip() or len(row) > 1, above)))

    def is_table(self) -> bool:
        if self.heading and self._names_a_column(self.heading):
            return self.width > 1
        if min(self._data_widths, default=1) == 1:
            return False
        if (
            self.separator == "\t"
            or self._column
            or self._kind is SITES
            or len(self.heading or ()) > 1
        ):
            return True
        # Only lines that could each be one whole URL leave room for doubt.
        for row in self._body:
            if len(row) > 1 and (
                not self._kind.looks_right(row[0]) or not row[-1] or " " in "".join(row)
            ):
                return True
        if len(self._data_widths) == 1:
            raise ValueError(
                f"every line has a '{self.separator}', which may part columns or belong to the "
                "URL: add a heading row, or pass --column 1 if there are columns"
            )
        return False

    def column(self) -> int:
        heading = self.heading or [""] * self.width
        names = [name.strip().casefold() for name in heading]
        if self._column and self._column.casefold() in names:
            return names.index(self._column.casefold())
        if self._column:
            if self._column.isdecimal() and 1 <= int(self._column) <= self.width:
                return int(self._column) - 1
            present = ", ".join(repr(name) for name in heading[:20] if name) or f"1 to {self.width}"
            raise ValueError(f"there is no column {self._column!r}, only {present}")

        by_name = [index for index, name in enumerate(names) if name in self._kind.headings]
        by_value = list(filter(self._holds_values, range(self.width)))
        found = [index for index in by_name if index in by_value] or by_value or by_name
        if len(found) == 1 or (self.width == 1 and (self._data_widths or not self._body)):
            return found[0] if found else 0
        trouble = f"no column holds {self._kind.noun}s"
        if found:
            rivals = " and ".join(repr(heading[index] or index + 1) for index in found[:5])
            trouble = f"the {self._kind.noun} column is ambiguous, as it could be {rivals}"
        raise ValueError(f"{trouble}: pick one with --column")

    def _holds_values(self, index: int) -> bool:
        cells = [row[index] for row in self._body if index < len(row) and row[index].strip()]
        return 2 * sum(bool(self._kind.looks_right(cell)) for cell in cells) >= max(len(cells), 1)
