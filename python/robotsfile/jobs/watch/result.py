"""The alerts of one run, as a table."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from ...model.quotes import quote_blocks
from ...render.blocks import TONES, Blocks, Heading, Notice, Tone, more
from ...render.words import counted, moment, safe
from ...tables.result import Note, note_blocks
from ...tables.table import Table, columns_from_rows
from .advice import what_to_do
from .events import ENDED, FAILING, Event
from .review import SHUT_OUT_NOW

_COLUMNS = {
    "site": "text",
    "severity": "category",
    "change": "text",
    "kind": "category",
    "seen": "timestamp",
    "lines": "text",
    "is_new": "flag",
}
_SECTIONS = {
    "error": "Look at these first",
    "warning": "Check that these are meant",
    "info": "For your information",
}


class SiteChanges(Table):
    """A row for each change that matters, the worst first."""

    @property
    def has_findings(self) -> bool:
        return any(self._are_new()) or self._has_note(FAILING) or self._has_note(SHUT_OUT_NOW)

    @property
    def complete(self) -> bool:
        """False if a site or an expectation was not checked, or an alert was not delivered."""
        # A `Table` would take a column of the user's list, if it is called "access", for verdicts.
        return not any(note.is_gap for note in self.notes)

    def csv_parts(self, is_terminal: bool) -> Iterator[bytes]:
        """CSV would spell out a line break as an escape, so a bar parts the quoted lines."""
        columns = [
            (name, kind, [_on_one_line(cell) for cell in cells] if name == "lines" else cells)
            for name, kind, cells in self._as_values()
        ]
        return Table(columns).csv_parts(is_terminal)

    def _has_note(self, code: str) -> bool:
        return any(note.code == code for note in self.notes)

    def _are_new(self) -> list[bool]:
        # An older pickle lacks the column.
        return self["is_new"] if "is_new" in self.columns else [True] * len(self)

    def _heading(self, rows: list[dict[str, Any]]) -> Heading:
        new = [row for row in rows if row.get("is_new", True)]
        if new:
            sites = len({row["site"] for row in new})
            detail = f"{counted(len(new), 'change')} on {counted(sites, 'site')}"
            lasting = (_tone(row) for row in new if not _is_over(row))
            return Heading(self.title, detail, next(lasting, "plain"))
        if self._has_note(SHUT_OUT_NOW):
            return Heading(self.title, "no new alert, but a site is shut to search now", "bad")
        if self.has_findings:
            return Heading(self.title, "nothing new, but an expectation is still not met", "bad")
        if rows:
            detail = f"nothing new, but this file holds {counted(len(rows), 'earlier alert')}"
            if errors := sum(_tone(row) == "bad" for row in rows):
                detail += f", with {counted(errors, 'error')}"
            if not self.complete:
                detail += ", and not everything was checked"
            return Heading(self.title, detail, "bad" if errors else "mixed")
        if not self.complete:
            return Heading(self.title, "none seen, but not all were checked", "mixed")
        if self._has_note("flapping"):
            return Heading(self.title, "nothing new since the last run", "plain")
        return Heading(self.title, "nothing that matters", "good")

    def blocks(self, limit: int) -> Blocks:
        """Each change is reported only once, so a terminal gets them all."""
        most = limit if limit < 50 else len(self)
        rows = self.to_dicts()
        yield self._heading(rows)
        for section, its_rows in groupby(rows[:most], _section):
            yield section
            yield from _alert_blocks(its_rows)
        yield from more(most, len(self), "change")
        yield from note_blocks((note for note in self.notes if note.code != "outage"), limit)


def _on_one_line(quotes: str | None) -> str:
    return (quotes or "").replace("\n", " | ")


def _is_over(row: dict[str, Any]) -> bool:
    return bool(row["change"].startswith(ENDED))


def _tone(row: dict[str, Any]) -> Tone:
    return "plain" if _is_over(row) else TONES[row["severity"]]


def _section(row: dict[str, Any]) -> Heading:
    if not row.get("is_new", True):
        return Heading("From earlier runs", "delete this file once you have read them")
    return Heading(_SECTIONS[row["severity"]])


def _alert_blocks(rows: Iterable[dict[str, Any]]) -> Blocks:
    quoted = set()
    for row in rows:
        details = {name: cell for name, cell in row.items() if name not in _COLUMNS}
        advice = context(row["seen"].timestamp(), details)
        text = f"{row['site']}: {row['change']}"
        if action := what_to_do(row["kind"], row["change"]):
            text += f". {action}"
        badge = "ended" if _is_over(row) else row["severity"]
        yield Notice(text, _tone(row), advice, badge=badge, keeps_place=True)
        # One edit often has several effects, and its lines are shown under the worst.
        quote = (row["site"], row["seen"], row.get("lines"))
        if quote not in quoted:
            quoted.add(quote)
            yield from quote_blocks(row.get("lines") or "")


def context(seen: float, details: Mapping[str, str | None]) -> str:
    """Since when, and whose site it is."""
    cells = (f"{safe(name, 60)}: {safe(cell, 200)}" for name, cell in details.items() if cell)
    return " | ".join([f"Since {moment(seen)}", *cells])


def changes_of(
    new: Sequence[Event],
    earlier: Sequence[Event],
    list_columns: Iterable[str],
    notes: Iterable[Note],
    subject: Mapping[str, str],
) -> SiteChanges:
    """`earlier` are alerts that have been written to the same file before."""
    events = [*new, *earlier]
    names = list(dict.fromkeys([*list_columns, *(name for one in events for name in one.details)]))
    kinds = dict(_COLUMNS)
    for name in names:
        heading, copy = name, 1
        while heading in kinds or (heading != name and heading in names):
            copy += 1
            heading = f"{name} ({copy})"
        kinds[heading] = "text"
    rows = []
    for index, (site, alert, seen, details, _) in enumerate(events):
        since = datetime.fromtimestamp(seen, UTC)
        own = (site, alert.severity, alert.text, alert.kind, since, alert.lines, index < len(new))
        rows.append((*own, *map(details.get, names)))
    return SiteChanges(columns_from_rows(kinds, rows), "Changes to robots.txt", notes, subject)
