"""The rows of a list whose URL can be read in more than one way, such as `/a.pdf,Manual`."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from .. import _core
from ..render.words import counted, safe
from ..tables.result import Note, gap
from ..tables.table import Table

AMBIGUITY_ADVICE = "Give the list a heading for each column, or write a space in a URL as %20."

Passes: TypeAlias = Callable[[_core.Columns, list[int]], Sequence[bool | None]]
"""Says of some URLs whether each is free of findings. It is also told which rows they are from."""


def ambiguous_rows(urls: object, passes: Passes) -> list[int]:
    """The rows that pass as they were read, but not when they are read in another way."""
    doubts = _core.doubts(urls.storage) if isinstance(urls, Table) else None
    if doubts is None:
        return []
    rows = doubts.rows
    results = zip(rows, passes(doubts.as_read, rows), passes(doubts.otherwise, rows), strict=True)
    return sorted({row for row, as_read, otherwise in results if as_read and otherwise is False})


def ambiguity_notes(urls: object, rows: list[int]) -> list[Note]:
    if not rows or not isinstance(urls, Table):
        return []
    example = safe(urls[rows[0]].url, 100)
    text = f"In {counted(len(rows), 'row')}, such as '{example}', it matters where the URL ends."
    return [gap(text, "ambiguous-url", AMBIGUITY_ADVICE)]


def without_ambiguous(urls: Table, passes: Passes) -> Table:
    """The list with no URL in its ambiguous rows, and with no column of problems."""
    if _core.PROBLEM_COLUMN not in urls.columns:
        return urls
    rows = ambiguous_rows(urls, passes)
    kept = {name: name for name in urls.columns if name != _core.PROBLEM_COLUMN}
    columns = urls.storage.select(kept).blanked("url", set(rows))
    return Table(columns, urls.title, [*urls.notes, *ambiguity_notes(urls, rows)], urls.subject)


def with_row_problems(verdicts: _core.Columns, urls: object, ambiguous: list[int]) -> _core.Columns:
    """The verdicts, with the list's own reason for each row that has none."""
    if isinstance(urls, Table):
        verdicts = _core.with_problems(verdicts, urls.storage)
    return _core.overridden(verdicts, ambiguous, False) if ambiguous else verdicts
