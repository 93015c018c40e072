"""The answers in WARC files, as rows that can be read on any worker and merged in any order."""

import os
from collections.abc import Iterable

from .. import _core
from .._types import Dialect
from ..render.words import counted, listed
from ..tables.result import Note, gap
from ..tables.table import Table

Path = str | os.PathLike[str]

DAMAGED_RECORD = "damaged-record"
DAMAGE_ADVICE = "A site's wishes may be in one of them, so download those files again if you can."


def path_names(paths: Path | Iterable[Path]) -> list[str]:
    """Takes one path or several."""
    if isinstance(paths, str | os.PathLike):
        return [os.fspath(paths)]
    return [os.fspath(path) for path in paths]


def read_captures(paths: Path | Iterable[Path], dialect: Dialect = "google") -> Table:
    """A row for each answer in WARC files: url, seen, status, location and body.

    No redirect is followed yet, so the rows of any number of calls can be put together in any
    order, and `RobotsSet` makes of them what `from_warc` makes of all the files. Keep the further
    columns too: `error` tells of a failure or of damage, and `digest` and `original_seen` lead
    from a revisit to its body. A body is kept as far as the `dialect` reads it.
    """
    names = path_names(paths)
    columns, damaged = _core.read_captures(names, dialect)
    notes = damage_notes(damaged)
    return Table(columns, "Captures", notes, {"Files": listed(names, 3, 200)})


def damage_notes(files: list[str]) -> list[Note]:
    """`files` has the file of each damaged record."""
    if not files:
        return []
    where = f", the first in {files[0]}" if files[0] else ""
    text = f"Warning: {counted(len(files), 'damaged record')} could not be read{where}."
    return [gap(text, DAMAGED_RECORD, DAMAGE_ADVICE)]
