"""How a site's robots.txt has changed, as a store has seen it."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from typing import Any, Self

from .._core import Columns, csv_rows
from .._types import Dialect
from ..model.alerts import standing_alerts, step, worst_first
from ..model.changes import SIGNALS
from ..model.file import RobotsFile
from ..net.state import Version
from ..net.store import Store
from ..net.versions import Versions
from ..render.blocks import Blocks, Heading, Notice, more
from ..render.words import counted, moment
from ..tables.result import Note, gap, note_blocks
from ..tables.row import Row
from ..tables.table import Table, json_rows_of

_KINDS = {
    "first_seen": "timestamp",
    "last_seen": "timestamp",
    "status": "integer",
    "change": "text",
    "body": "bytes",
}
_MOST_PARTS = 10
_NO_CHANGE = "no verdict changes"
_BODIES_AT_A_TIME = 16


class _Cells:
    """Works out a cell of a history when it is asked for."""

    def __init__(self, versions: Versions, origin: str, dialect: Dialect) -> None:
        self.versions = versions
        self._origin = origin
        self._dialect = dialect

    def get(self, name: str, index: int) -> object:
        if name == "body":
            return self.versions[index].body
        if name == "change":
            return self._change(index)
        if name == "status":
            return self.versions.statuses[index]
        packed = self.versions.packed[index]
        times = {"first_seen": packed.first_seen, "last_seen": packed.last_seen}
        return datetime.fromtimestamp(times[name], UTC)

    def table(self, rows: range) -> Table:
        return Table(
            [(name, kind, [self.get(name, row) for row in rows]) for name, kind in _KINDS.items()]
        )

    def _file(self, version: Version) -> RobotsFile:
        return file_of(version, self._dialect, self._origin)

    def _change(self, index: int) -> str:
        """What `watch` reports of the change, and then the changed records that it leaves out."""
        if self.versions.changes_only_comments(index):
            return _NO_CHANGE
        new = self._file(self.versions[index])
        if index == 0:
            return "; ".join(["first seen", *(one.text for one in standing_alerts(new, True))])
        changes, serving, rules, is_back = step(new, map(self._file, self.versions.before(index)))
        found = [*serving, *rules]
        if is_back:
            found += standing_alerts(new, is_first=False, told=found)
        parts = [alert.text for alert in worst_first(found)]
        is_lost = any(alert.kind in ("file-gone", "web-page") for alert in found)
        if changes is not None and not is_lost:
            others = (one for one in changes.records if one.directive not in SIGNALS)
            texts = [
                one.in_plain_words() for one in others if one.directive != "Sitemap" or one.after
            ]
            told = "\n".join(parts)
            parts += (text for text in texts if text not in told)
        if len(parts) > _MOST_PARTS:
            parts = [*parts[:_MOST_PARTS], f"and {len(parts) - _MOST_PARTS:,} more"]
        return "; ".join(parts) or _NO_CHANGE


class History(Table):
    """A row for each version, the oldest first.

    A body is unpacked, and a change worked out, only when it is asked for. So a column, a slice or
    a loop over the rows needs little memory, however long the history is.
    """

    # A history from a pickle or from `concat` has none, since it has its columns already.
    _cells: _Cells | None = None
    _rows = range(0)

    @classmethod
    def _on_demand(
        cls,
        cells: _Cells,
        rows: range,
        title: str,
        notes: tuple[Note, ...],
        subject: Mapping[str, str],
    ) -> Self:
        history = cls.__new__(cls)
        vars(history).update(_cells=cells, _rows=rows, title=title, notes=notes, subject=subject)
        return history

    @cached_property
    def storage(self) -> Columns:  # type: ignore[override]
        """All the columns, with every body."""
        return Columns.concat([part.storage for part in self._parts()])

    def _parts(self) -> Iterator[Table]:
        if self._cells is None:
            yield Table(self.storage)
            return
        for start in range(0, len(self) or 1, _BODIES_AT_A_TIME):
            yield self._cells.table(self._rows[start : start + _BODIES_AT_A_TIME])

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return list(_KINDS)

    def __len__(self) -> int:
        return len(self._rows if self._cells else self.storage)

    def __iter__(self) -> Iterator[Row]:
        for part in self._parts():
            yield from part

    def __getitem__(self, key: Any) -> Any:
        if self._cells is None:
            return super().__getitem__(key)
        if isinstance(key, str) and key in _KINDS:
            return [self._cells.get(key, row) for row in self._rows]
        if isinstance(key, slice):
            rows = self._rows[key]
            return self._on_demand(self._cells, rows, self.title, self.notes, self.subject)
        if isinstance(key, int):
            row = self._rows[key]
            return self._cells.table(range(row, row + 1))[0]
        return super().__getitem__(key)

    def json_fields(self) -> Mapping[str, object]:
        return {"rows": json_rows_of(self._parts())}

    def csv_parts(self, is_terminal: bool) -> Iterator[bytes]:
        yield from Table(self[:0].storage).csv_parts(is_terminal)
        for part in self._parts():
            yield from csv_rows(part.storage)

    def _periods(self) -> Iterator[Self]:
        """The latest first. A period is a version, and those after it that change only comments."""
        end = len(self)
        for start in reversed(range(len(self))):
            is_minor = self._cells and self._cells.versions.changes_only_comments(self._rows[start])
            if start == 0 or not is_minor or self._rows.step != 1:
                yield self[start:end]
                end = start

    def blocks(self, limit: int) -> Blocks:
        detail = counted(len(self), "version")
        if len(self) > 1:
            detail += ", the latest first"
        yield Heading(self.title, detail)
        shown = 0
        for period in islice(self._periods(), limit):
            first = period[0]
            (last_seen,) = period[-1:]["last_seen"]
            start, end = (moment(time.timestamp()) for time in (first.first_seen, last_seen))
            yield Heading(start, f"HTTP {first.status}, last seen {end}")
            for part in first.change.split("; "):
                yield Notice(f"- {part}", "plain")
            if len(period) > 1:
                later = counted(len(period) - 1, "later version")
                yield Notice(f"- only comments or spacing changed in {later}", "plain")
            shown += len(period)
        yield from more(shown, len(self), "version")
        yield from note_blocks(self.notes, limit)


def history_of(store: Store, origin: str, dialect: Dialect) -> History:
    versions, state = store.history(origin)
    notes = [] if state else [gap(f"The store has nothing for {origin}.", "unknown-site")]
    if state and state.failure:
        tries, last = counted(state.freshness.failures, "time"), moment(state.freshness.tried_at)
        cause = state.failure.outcome
        text = f"Warning: the fetch has failed {tries}, last at {last}: {cause}."
        notes.append(gap(text, "robots-unreachable"))
    title = f"History of {origin}/robots.txt"
    cells = _Cells(versions, origin, dialect)
    subject = {"Store": store.path.name}
    return History._on_demand(cells, range(len(versions)), title, tuple(notes), subject)  # noqa: SLF001


def file_of(version: Version, dialect: Dialect, origin: str | None = None) -> RobotsFile:
    url = f"{origin}/robots.txt" if origin else None
    return RobotsFile(version.body, url, dialect, version.response)
