"""Reads the rows that `verify` takes: a crawler, a URL, and what is expected."""

import re
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from .. import _core
from ..model.verification import EXPECTED
from ..render.words import listed
from .containers import Part, Row, parts_of
from .errors import ListError

_CRAWLER_HEADINGS = (
    "crawler",
    "crawlers",
    "agent",
    "user agent",
    "user-agent",
    "user_agent",
    "bot",
)
_URL_HEADINGS = (*_core.URL_HEADINGS, "pattern")

_has_url_or_verdict = re.compile(rf"[/*]|\b({'|'.join(EXPECTED)})$", re.I).search
_TRAILING_COMMENT = re.compile(r"(?<=[^\s#])\s+#.*", re.S)
_COMMENT_IN_LINE = re.compile(_TRAILING_COMMENT.pattern.encode())


class _Columns(NamedTuple):
    """Where in a row each of the three values stands."""

    crawler: int
    url: int
    expect: int


def read_expectations(
    file: IO[bytes], sheet: str | None, encoding: str | None
) -> list[tuple[int, Row]]:
    """Gives each row with its number. If several sheets have rows, one must be named."""
    parts = [part for part in parts_of(file, encoding, ".") if not sheet or part.is_called(sheet)]
    if not parts:
        raise ValueError(f"there is no sheet {sheet!r}")
    found = {}
    for part in parts:
        if rows := list(_expectations(*_rows(part))):
            found[part.name] = rows
    if len(found) > 1:
        raise ValueError(f"{listed(list(map(repr, found)))} each have rows: pick one with --sheet")
    return next(iter(found.values()), [])


def _rows(part: Part) -> tuple[Iterable[Row], bool]:
    """The rows, and whether their cells are set apart by more than spaces."""
    if part.table:
        return part.table.all_rows(), True
    if not part.text:
        return part.rows() if part.rows else (), True
    lines = b"".join(part.text()).splitlines()
    lines = [line if b'"' in line else _COMMENT_IN_LINE.sub(b"", line) for line in lines]
    try:
        return _core.split_expectations(b"\n".join(lines))
    except _core.LayoutError as error:
        problem, advice, _ = error.args
        raise ListError(problem, advice) from None


def _expectations(rows: Iterable[Row], has_separator: bool) -> Iterator[tuple[int, Row]]:
    columns: _Columns | None = None
    may_be_title = True
    for number, row in enumerate(rows, 1):
        cells = [cell.strip() for cell in row]
        text = " ".join(cells).strip()
        if not text:
            continue
        if text.startswith("#") and not _is_numbered(cells, columns) and not _columns_of(cells):
            continue
        if any("\udc80" <= character <= "\udcff" for character in text):
            raise ValueError(
                f"row {number} is not UTF-8: name its encoding, as in --encoding cp1252"
            )
        if heading := _columns_of(cells):
            columns = heading
        elif columns:
            yield number, [_cell_at(cells, index) for index in columns]
        # A row that might be an expectation is never passed over as a title.
        elif (
            not may_be_title or _may_be_expectation(row, has_separator) or _has_url_or_verdict(text)
        ):
            may_be_title = False
            yield number, _without_blanks_and_comment(cells)


def _cell_at(cells: Row, index: int) -> str:
    return cells[index] if index < len(cells) else ""


def _is_numbered(cells: Row, columns: _Columns | None) -> bool:
    """In a first column that we do not read, `#` may number the rows and not start a comment."""
    if columns is None or 0 in columns:
        return False
    return _cell_at(cells, columns.expect).lower() in EXPECTED


def _without_blanks_and_comment(cells: Row) -> Row:
    *others, last = (cell for cell in cells if cell)
    if last.startswith("#"):
        return others
    return [*others, _TRAILING_COMMENT.sub("", last)]


def _may_be_expectation(row: Row, has_separator: bool) -> bool:
    """It may be one if it has three values, or two that do not read as a phrase."""
    filled = [cell for cell in row if cell.strip()]
    if len(filled) != 2:
        return len(filled) == 3
    first, second = filled
    is_phrase = second.startswith(" ") or not has_separator
    is_words = second.replace(" ", "").isalnum()
    return not (is_phrase and is_words) or _is_known_crawler(first.strip())


def _is_known_crawler(cell: str) -> bool:
    if cell.lower() in _core.SETS:
        return True
    return "/" not in cell and ":" not in cell and bool(_core.identify(cell).purpose)


def _columns_of(cells: Row) -> _Columns | None:
    """Finds the three columns, if the row is their heading."""
    names = [cell.casefold() for cell in cells]
    matches = [
        [index for index, name in enumerate(names) if name in headings]
        for headings in (_CRAWLER_HEADINGS, _URL_HEADINGS, _core.VERDICT_HEADINGS)
    ]
    if not all(matches):
        return None
    if any(len(indexes) > 1 for indexes in matches):
        raise ValueError("the heading is ambiguous: it has two columns for the same thing")
    (crawler,), (url,), (expect,) = matches
    return _Columns(crawler, url, expect)
