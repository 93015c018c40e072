"""What `watch` keeps in a store: how far it has got with each site, and who has had each alert."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from ...net.store import Store
from .events import Event
from .flapping import Track

# These stand beside the recipients' keys. An alert that was meant for recipients is ADDRESSED,
# and is SHOWN once the output of any run has had it.
ADDRESSED = b"addressed"
SHOWN = b"shown"


@dataclass
class Mark:
    """`version` is the id of the last one that was compared, and `down_since` an outage's start.

    `is_new` means that the site's file has yet to be looked at for the first time. `serving` tracks
    whether there is a file, and `rules` what it says. `failing` has the crawlers for which each
    expectation has been reported to fail.
    """

    version: int
    down_since: float | None
    is_new: bool
    serving: Track
    rules: Track
    failing: dict[str, list[str]]


class Ledger:
    """Use it while the store's lock for `watch` is held."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def marks(self, origins: Sequence[str]) -> dict[str, Mark]:
        """For an origin that is new to `watch`, what the store has by now is no news."""
        start = """INSERT OR IGNORE INTO told (origin, version, is_new)
            SELECT ?1, coalesce(max(id), 0), 1 FROM versions WHERE origin = ?1"""
        query = "SELECT version, down_since, is_new, memory FROM told WHERE origin = ?"
        with self._store.writing() as database:
            database.executemany(start, ((origin,) for origin in origins))
            return {one: _mark(*database.execute(query, (one,)).fetchone()) for one in origins}

    def post(self, marks: Mapping[str, Mark], events: Iterable[Event]) -> None:
        """Moves the marks and queues the alerts in one step, so that a crash loses no alert."""
        with self._store.writing() as database:
            database.executemany(
                "REPLACE INTO told VALUES (?, ?, ?, ?, ?)",
                (
                    (origin, mark.version, mark.down_since, mark.is_new, _memory(mark))
                    for origin, mark in marks.items()
                ),
            )
            rows = ((event.site, json.dumps(event)) for event in events)
            database.executemany("INSERT INTO outbox VALUES (NULL, ?, ?)", rows)

    def queued(self, origins: Iterable[str]) -> dict[int, Event]:
        """By id, the oldest first. Another list's alerts are left for that list's recipients."""
        wanted = set(origins)
        with self._store.writing() as database:
            rows = database.execute("SELECT id, origin, alert FROM outbox ORDER BY id")
            return {
                number: Event.from_json(json.loads(text))
                for number, origin, text in rows
                if origin in wanted
            }

    def salt(self) -> bytes:
        with self._store.writing() as database:
            return bytes(database.execute("SELECT value FROM salt").fetchone()[0])

    def delivered_to(self, recipient: bytes) -> set[int]:
        with self._store.writing() as database:
            query = "SELECT alert FROM deliveries WHERE recipient = ?"
            return {number for (number,) in database.execute(query, (recipient,))}

    def note_delivery(self, recipient: bytes, ids: Iterable[int]) -> None:
        with self._store.writing() as database:
            rows = ((number, recipient) for number in ids)
            database.executemany("REPLACE INTO deliveries VALUES (?, ?)", rows)

    def close_alerts(self, ids: Iterable[int]) -> None:
        rows = [(number,) for number in ids]
        with self._store.writing() as database:
            database.executemany("DELETE FROM deliveries WHERE alert = ?", rows)
            database.executemany("DELETE FROM outbox WHERE id = ?", rows)

    def alerts_in(self, path: Path, digest: bytes) -> list[Event] | None:
        """It is None unless the file is just as `watch` last wrote it."""
        query = "SELECT alerts FROM outputs WHERE path = ? AND digest = ?"
        with self._store.writing() as database:
            row = database.execute(query, (os.fsencode(path), digest)).fetchone()
            return list(map(Event.from_json, json.loads(row[0]))) if row else None

    def note_output(self, path: Path, digest: bytes, events: Sequence[Event]) -> None:
        """Files that are gone have been read, and are forgotten."""
        with self._store.writing() as database:
            names = database.execute("SELECT path FROM outputs").fetchall()
            gone = [row for row in names if not os.path.lexists(row[0])]
            database.executemany("DELETE FROM outputs WHERE path = ?", gone)
            row = (os.fsencode(path), digest, json.dumps(events))
            database.execute("REPLACE INTO outputs VALUES (?, ?, ?)", row)


def _mark(version: int, down_since: float | None, is_new: int, text: str) -> Mark:
    memory = json.loads(text)
    serving, rules = (Track.from_fields(memory.get(name, {})) for name in ("serving", "rules"))
    return Mark(version, down_since, bool(is_new), serving, rules, memory.get("failing", {}))


def _memory(mark: Mark) -> str:
    tracks = {"serving": asdict(mark.serving), "rules": asdict(mark.rules)}
    return json.dumps(tracks | {"failing": mark.failing})
