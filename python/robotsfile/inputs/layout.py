"""Works out, from the first rows of a list, how it is laid out and which column is wanted.

One rule stands above the others: a row that holds a URL is never a title or a heading.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import NamedTuple

from .containers import Row
from .rows import data_rows, split_lines

_URL_HEADINGS = (
    *("address", "url", "urls", "uri", "full url", "page url", "page", "pages", "top pages"),
    *("landing page", "page path", "loc", "link", "links", "path"),
)
_SITE_HEADINGS = ("site", "sites", "domain", "domains", "host", "hostname", "website", "origin")
_HOST_HEADINGS = ("hostname", "host name", "host")
_NAME = r"localhost|\[[\da-f:]+\]|[\w-]{1,63}(\.[\w-]{1,63}){0,20}(\.[^\W\d][\w-]+|(\.\d+){3}|:\d+)"
_HOST = rf"([^\s:@/]{{1,99}}:[^\s@/]*@)?({_NAME})(:\d+)?"
_LINK = r'=HYPERLINK\(\s*"'

_holds_url = re.compile(rf"://|(?<![^\s\"'(<,;])(/[^\s/]|{_HOST}/)", re.I).search
_is_link_line = re.compile(rf"\s*{_LINK}[^()]*\)\s*", re.I).fullmatch
_is_number = re.compile(r"-?\d+(\.\d+)?%?").fullmatch


class Kind(NamedTuple):
    """What a list is a list of."""

    noun: str
    headings: tuple[str, ...]
    is_value: Callable[[str], object]
    holds_value: Callable[[str], object] = _holds_url


URLS = Kind("URL", _URL_HEADINGS, re.compile(rf"\s*(https?://|/|{_LINK}|{_HOST}/)", re.I).match)
SITES = Kind(
    "site",
    _SITE_HEADINGS + _URL_HEADINGS,
    re.compile(rf"\s*(https?://|{_LINK}|{_HOST}(/|\s*$))", re.I).match,
    lambda cell: _holds_url(cell) or re.match(rf"\s*{_HOST}[\s,;]", cell, re.I),
)


class NoColumnError(ValueError):
    """The rows are no list of the wanted kind, so another sheet may be."""


class Separator(NamedTuple):
    """`certain` parts the columns. If none does, those `possible` cannot be ruled out."""

    certain: str | None = None
    possible: str = ""


def _is_heading(cell: str, kind: Kind, column: str | None) -> bool:
    return cell.strip().casefold() in (*kind.headings, (column or "url").casefold())


def _most(flags: Sequence[object]) -> bool:
    return 2 * sum(map(bool, flags)) > len(flags)


def find_separator(sample: list[str], kind: Kind, column: str | None) -> Separator:
    lines = [line for line in sample if not (_is_link_line(line) or line.startswith("# "))]
    ranks, possible = {}, ""
    for separator in "\t;,|":
        rows = list(data_rows(split_lines(lines, separator), kind.is_value))
        data = [row for row in rows if any(map(kind.is_value, row))]
        others = [row for row in rows[:20] if row not in data]
        if any(len(row) == 1 and _is_heading(row[0], kind, column) for row in others[-1:]):
            continue
        is_split = _most([len(row) > 1 for row in data or rows])
        heading = max((_heading_rank(row, data, kind, column) for row in others), default=0)
        marks = (f'"{separator}', f'{separator}"')
        is_quoted = any(
            mark in line for line in lines for mark in marks if kind.is_value(line.lstrip('"'))
        )
        is_stated = separator == "\t" or column or kind is SITES or is_quoted
        # One line such as `/Smith, John.pdf` is too little to go by.
        has_columns = _most([_has_columns(row, kind) for row in data]) and not (
            len(data) == 1 and kind.is_value(data[0][0])
        )
        if is_split and (heading or is_stated or not data or has_columns):
            ranks[separator] = (bool(data), heading, separator == "\t", len(data))
        elif is_split or heading > 1:
            possible += separator
            if is_split and all(map(_has_number_columns, data)):
                raise ValueError(
                    f"every line ends in '{separator}' and a number, which may be a column or "
                    "belong to the URL: add a heading row, or pass --column 1 if there are columns"
                )
    best = [separator for separator in ranks if ranks[separator] == max(ranks.values())]
    if best[1:] and ranks[best[0]][0]:
        raise ValueError(
            f"either '{best[0]}' or '{best[1]}' could part the columns: add a first line that "
            f"says which, such as sep={best[0]}"
        )
    return Separator(best[0]) if best else Separator(None, possible)


def _heading_rank(row: Row, data: list[Row], kind: Kind, column: str | None) -> int:
    """2 if the row names a column that we know, and 1 if it is only as wide as the data."""
    # A space after each separator makes it a sentence, unless the data has those too.
    if all(cell.startswith(" ") for cell in row[1:]) and not (
        row[1:] and _most([_is_spaced(one) for one in data])
    ):
        return 0
    if any(_is_heading(cell, kind, column) for cell in row):
        return 2
    return any(len(one) == len(row) for one in data) and not any(map(_holds_url, row))


def _is_spaced(row: Row) -> bool:
    return len(row) > 1 and row[1].startswith(" ")


def _has_columns(row: Row, kind: Kind) -> bool:
    """Whether the line cannot well be one whole URL."""
    rest = row[1:]
    has_more = rest and (not row[-1] or " " in "".join(rest) or any(map(kind.is_value, rest)))
    return bool(has_more) or not kind.is_value(row[0])


def _has_number_columns(row: Row) -> bool:
    """Unlike `?ids=1,2` or `/52.5,13.4`."""
    is_mid_value = "?" in row[0] or row[0][-1:].isdecimal()
    return len(row) > 1 and all(map(_is_number, row[1:])) and not is_mid_value


class Layout:
    """`rows_above` are the titles and the heading. `heading` is None if there is no such row."""

    def __init__(self, rows: list[Row], kind: Kind, column: str | None, has_heading: bool) -> None:
        self._kind, self._choice = kind, column
        above = list(takewhile(lambda row: not any(map(kind.is_value, row)), rows))
        self._data = [row for row in rows[has_heading:] if any(map(kind.is_value, row))]
        self.rows_above = 1 if has_heading else self._count_rows_above(above)
        self.heading = rows[self.rows_above - 1] if self.rows_above else None
        self._body = rows[self.rows_above :]
        self._rows = [] if has_heading else rows
        usual = Counter(map(len, self._data)).most_common(1)[0][0] if self._data else 1
        self.width = len(self.heading) if self.heading else usual
        # Some exports end each row with a separator, but not the heading.
        has_spare_cell = all(len(row) == self.width + 1 and not row[-1] for row in self._data)
        self.widest = self.width + has_spare_cell

    def _names_column(self, row: Row) -> bool:
        """In a column of URLs, since "page" may well be a value in another."""
        return any(
            _is_heading(cell, self._kind, self._choice)
            and (not self._data or self._holds_values(index, self._data))
            for index, cell in enumerate(row)
        )

    def _count_rows_above(self, above: list[Row]) -> int:
        """All below the heading is kept, so that a bad row is reported and not skipped."""
        filled = [
            sum(bool(cell.strip()) for cell in row[: 1 if _is_spaced(row) else None])
            for row in above
        ]
        named = [index for index, row in enumerate(above) if self._names_column(row)]
        if named or max(filled, default=0) > 1:
            return 1 + max(named or range(len(above)), key=filled.__getitem__)
        if not self._data:
            return 0
        return len(
            list(
                takewhile(
                    lambda row: " " in row[0].strip() and not self._kind.holds_value(row[0]), above
                )
            )
        )

    def _refuse_urls_in_titles(self) -> None:
        rows, end = self._rows, self.rows_above
        if not self.heading:
            others = (index for index, row in enumerate(rows[:20]) if row not in self._data)
            end = next((at for at in others if rows[at][1:] and self._names_column(rows[at])), 0)
        if held := [cell for row in rows[:end] for cell in row if self._kind.holds_value(cell)]:
            raise ValueError(
                f"{held[0][:100]!r} holds a URL, but stands above the list: move it below the "
                "heading if it is to be checked, or start its line with '#'"
            )

    def _holds_values(self, index: int, rows: list[Row]) -> bool:
        cells = [row[index] for row in rows if index < len(row) and row[index].strip()]
        return 2 * sum(bool(self._kind.is_value(cell)) for cell in cells) >= max(len(cells), 1)

    def _holds_prose(self, index: int) -> bool:
        """Such as documents that start with their URL."""
        cells = [row[index] for row in self._data if index < len(row)]
        return _most([len(cell.split(None, 3)) > 3 and not _is_link_line(cell) for cell in cells])

    def position(self, choice: str) -> int:
        """Of the column that the user names or numbers."""
        heading = self.heading or [""] * self.width
        names = [name.strip().casefold() for name in heading]
        if choice.casefold() in names:
            return names.index(choice.casefold())
        if choice.isdecimal() and 1 <= int(choice) <= self.width:
            return int(choice) - 1
        present = ", ".join(repr(name) for name in heading[:20] if name) or f"1 to {self.width}"
        raise NoColumnError(f"there is no column {choice!r}, only {present}")

    def host_column(self) -> int | None:
        """Analytics exports keep the host apart from the path."""
        names = [name.strip().casefold() for name in self.heading or ()]
        return next((at for at, name in enumerate(names) if name in _HOST_HEADINGS), None)

    def column(self, is_only_sheet: bool) -> int:
        """Of several sheets, one that lists nothing is passed over whatever its titles hold."""
        if is_only_sheet:
            self._refuse_urls_in_titles()
        column = self.position(self._choice) if self._choice else self._find_column(is_only_sheet)
        self._refuse_urls_in_titles()
        return column

    def _find_column(self, is_only_sheet: bool) -> int:
        heading = self.heading or [""] * self.width
        by_name = [at for at, name in enumerate(heading) if _is_heading(name, self._kind, None)]
        by_value = [at for at in range(self.width) if self._holds_values(at, self._body)]
        found = [index for index in by_name if index in by_value] or by_value
        # One row of two with a URL is how Search Console lists its filters.
        if not (is_only_sheet or by_name or 2 * len(self._data) > len(self._body)):
            found = []
        if not by_name and self.width > 1:
            found = [index for index in found if not self._holds_prose(index)]
        if not found and is_only_sheet:
            found = by_name or [0] * (self.width == 1 and bool(self._data or not self._body))
        if not found:
            raise NoColumnError(f"no column holds {self._kind.noun}s: pick one with --column")
        if found[1:]:
            names = " and ".join(repr(heading[index] or index + 1) for index in found[:5])
            raise ValueError(
                f"the {self._kind.noun} column is ambiguous, as it could be {names}: "
                "pick one with --column"
            )
        return found[0]
