"""Reads a whole list into a table."""

import os
from typing import Literal, NamedTuple

from .. import _core
from ..render.words import counted
from ..tables.cells import in_words
from ..tables.result import Note, gap
from ..tables.table import Table
from .errors import ListError
from .sheet import Reading, Sheet, open_sheet

_EXAMPLES = 3
_NOT_UTF8_PROBLEM = "some URLs are not UTF-8, so they cannot be checked"
_NOT_UTF8_ADVICE = "name the list's encoding, as in --encoding cp1252, or save it as CSV UTF-8"
NOT_UTF8 = f"{_NOT_UTF8_PROBLEM}: {_NOT_UTF8_ADVICE}"
NOT_A_PAGE = "not-a-page"


class WholeList(NamedTuple):
    """`full_urls` keep their credentials, which `table` does not. `weight` names a column of it."""

    table: Table
    full_urls: _core.Columns
    weight: str | None

    @property
    def urls(self) -> list[str | None]:
        return self.full_urls.values("url")


def no_page_notes(count: int) -> list[Note]:
    if not count:
        return []
    text = f"Passed over: {counted(count, 'row')} with a total, or with no page, as in (not set)."
    return [Note(text, NOT_A_PAGE)]


def read_whole(sheet: Sheet) -> WholeList:
    own = _own_columns(sheet)
    weight = (
        None
        if sheet.reader.weight_column is None
        else sheet.reader.names[sheet.reader.weight_column]
    )
    parts = []
    full_urls = []
    examples: list[str] = []
    unreadable = no_pages = 0
    for rows, _ in sheet.batches():
        faults = rows.faults
        if "not-utf8" in faults:
            raise ListError(f"{sheet.name}: {_NOT_UTF8_PROBLEM}", _NOT_UTF8_ADVICE)
        skipped = set(faults.pop(NOT_A_PAGE, ()))
        no_pages += len(skipped)
        unreadable += sum(map(len, faults.values()))
        first = sorted((row, fault) for fault, some in faults.items() for row in some[:_EXAMPLES])
        examples += (f"{in_words(fault)}: {', '.join(rows.row(row))[:100]}" for row, fault in first)
        part, urls = _columns_of(rows, own, weight), rows.urls
        parts.append(part.without_rows(skipped) if skipped else part)
        full_urls.append(urls.without_rows(skipped) if skipped else urls)

    columns = _core.Columns.concat(parts)
    if columns.count(_core.PROBLEM_COLUMN, None) == len(columns):
        columns = columns.select(
            {name: name for name in columns.kinds if name != _core.PROBLEM_COLUMN}
        )
    notes = no_page_notes(no_pages)
    if unreadable:
        text = f"{counted(unreadable, 'row')} of {sheet.name} could not be read"
        notes.append(gap(f"{text} ({'; '.join(examples[:_EXAMPLES])}).", "unreadable-row"))
    table = Table(columns, "URLs", notes, {"List": sheet.name})
    return WholeList(table, _core.Columns.concat(full_urls), own.get(weight or ""))


def _own_columns(sheet: Sheet) -> dict[str, str]:
    """The name in the table of each column beside the URL's."""
    reader = sheet.reader
    return {
        name: f"{name} (2)" if name in ("url", _core.PROBLEM_COLUMN) else name
        for index, name in enumerate(reader.names)
        if index not in (reader.url_column, reader.problem_column)
    }


def _columns_of(rows: _core.ListBatch, own: dict[str, str], weight: str | None) -> _core.Columns:
    columns = rows.shown_urls
    if texts := {name: new for name, new in own.items() if name != weight}:
        columns = columns.insert(1, rows.cells.select(texts))
    if weight in own:
        place = 1 + list(own).index(weight)
        columns = columns.insert(place, rows.weights.select({"weight": own[weight]}))
    problems = rows.urls.select({_core.PROBLEM_COLUMN: _core.PROBLEM_COLUMN})
    return columns.insert(len(columns.kinds), problems)


def read_urls(
    path: str | os.PathLike[str],
    column: str | int | None = None,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    weight: str | None = None,
    decimal: Literal[".", ","] | None = None,
) -> Table:
    """Reads a list as `--urls` does: text, CSV, gzip, a workbook, a zip of CSV files, or Parquet.

    The table has the column `url`, and then the list's own as text, but for `weight` as numbers.
    It can be given wherever URLs are taken. If the URL of some row cannot be told, or is in doubt,
    a last column, `url_problem`, says why. If the list as a whole is ambiguous, ValueError does.
    """
    reading = Reading(None if column is None else str(column), sheet, encoding, weight, decimal)
    with open(path, "rb") as file:  # noqa: PTH123
        return read_whole(open_sheet(file, os.fsdecode(path), reading)).table
