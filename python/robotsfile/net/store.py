"""One SQLite file with each origin's versions and state, which several processes can share."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Self
from weakref import WeakSet

from .._core import Freshness
from .headers import Caching
from .schema import APPLICATION_ID, FORMAT_VERSION, upgrade
from .state import State, Version, is_refused_copy, without_refused_copy
from .versions import (
    Versions,
    add_version,
    failures_named,
    latest_version,
    response_as_json,
    response_from,
    version_by_id,
)

_BUSY_SECONDS = 30
_WATCH_SECONDS = 600
# A claim that lasts longer than any timeout was made before the clock was set back.
_LONGEST_CLAIM_SECONDS = 100_000

_STORES: WeakSet["Store"] = WeakSet()
_lock = threading.Lock()


class Store:
    """Every failure is an OSError that names the file."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._connection: sqlite3.Connection | None = None
        if os.fspath(path) in ("", ":memory:"):
            raise ValueError("a store is a file: without one, files are kept in memory")
        self.path = Path(path).absolute()
        self._lock = threading.Lock()
        with _lock, self._failures_named():
            _STORES.add(self)
            found = self._format_version()
        if found == FORMAT_VERSION:
            return
        with self._transaction(writes=True) as database:
            upgrade(database)
        if found:
            # This gives back the space that an upgrade frees. If it cannot, SQLite reuses that.
            with self._lock, suppress(sqlite3.Error):
                database.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")

    @classmethod
    def existing(cls, path: str | os.PathLike[str]) -> Self:
        """Opens a store to read it. A mistyped name raises, and does not make an empty store."""
        if not Path(path).exists():
            raise OSError(f"there is no store {os.fspath(path)}")
        return cls(path)

    def _format_version(self) -> int:
        """It is 0 for a new file. A file that cannot be used raises."""
        # SQLite takes a file of one byte for an empty one.
        if self.path.exists() and self.path.stat().st_size == 1:
            raise sqlite3.Error("it is damaged")
        # A connection that can write would fold a log that was left behind into the file.
        has_log = Path(f"{self.path}-wal").exists() and self.path.exists()
        address = f"{self.path.as_uri()}?mode={'ro' if has_log else 'rwc'}"
        with closing(sqlite3.connect(address, timeout=_BUSY_SECONDS, uri=True)) as database:
            kind, version, tables = database.execute(
                "SELECT *, (SELECT count(*) FROM sqlite_master) "
                "FROM pragma_application_id, pragma_user_version"
            ).fetchone()
            if kind != APPLICATION_ID and (kind or version or tables):
                raise sqlite3.Error("it is another program's database")
            if version > FORMAT_VERSION:
                raise sqlite3.Error(f"it is in format {version}, so it needs a newer robotsfile")
            if database.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise sqlite3.Error("it is damaged")
            return int(version)

    def _failures_named(self) -> AbstractContextManager[None]:
        return failures_named(self.path)

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(
            self.path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        give_up_at = time.monotonic() + _BUSY_SECONDS
        while True:
            try:
                database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
                return database
            except sqlite3.OperationalError as error:
                # SQLite does not wait for this lock, which others that make the file may hold.
                if not _is_busy(error) or time.monotonic() > give_up_at:
                    database.close()
                    raise
                time.sleep(0.01)

    @contextmanager
    def _transaction(self, writes: bool = False) -> Iterator[sqlite3.Connection]:
        with self._lock, self._failures_named():
            if self._connection is None:
                self._connection = self._connect()
            database = self._connection
            with database:
                database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                yield database

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        """A transaction for a module that keeps tables of its own in the store."""
        return self._transaction(writes=True)

    def get(self, origin: str) -> State | None:
        with self._transaction() as database:
            return _state(database, origin)

    def claim(self, origin: str, now: float, seconds: float) -> tuple[State | None, bool]:
        """The origin's state, and whether the caller now has `seconds` to fetch it alone."""
        # Most calls find nothing to do, and those need not wait for the lock on writing.
        with self._transaction() as database:
            state = _state_for_client(database, origin)
            if not _is_free_to_fetch(database, origin, state, now):
                return state, False
        with self._transaction(writes=True) as database:
            state = _state_for_client(database, origin)
            if not _is_free_to_fetch(database, origin, state, now):
                return state, False
            database.execute("REPLACE INTO claims VALUES (?, ?)", (origin, time.time() + seconds))
            return state, True

    def release(self, origin: str) -> None:
        with self._transaction(writes=True) as database:
            database.execute("DELETE FROM claims WHERE origin = ?", (origin,))

    def put(self, origin: str, state: State) -> None:
        """Stores the state, and ends any claim on the origin."""
        with self._transaction(writes=True) as database:
            if state.good and not state.failure:
                add_version(database, origin, state.good)
            times = state.freshness
            row = (origin, times.tried_at, times.fetch_at, times.failures, times.outage)
            failure = response_as_json(state.failure) if state.failure else None
            database.execute(
                "REPLACE INTO origins VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (*row, failure, json.dumps(state.caching._asdict()), state.is_public),
            )
            database.execute("DELETE FROM claims WHERE origin = ?", (origin,))

    def history(self, origin: str, first_id: int = 0) -> tuple[Versions, State | None]:
        with self._transaction() as database:
            return Versions(database, self.path, origin, first_id), _state(database, origin)

    def version(self, version_id: int) -> Version:
        with self._transaction() as database:
            return version_by_id(database, version_id)

    @contextmanager
    def one_watch_at_a_time(self) -> Iterator[None]:
        """The lock is a second database, so it holds up no client and ends with its process."""
        give_up_at = time.monotonic() + _WATCH_SECONDS
        with self._failures_named():
            lock = sqlite3.connect(f"{self.path}-watch", timeout=0.5, isolation_level=None)
        with closing(lock):
            while not lock.in_transaction:
                try:
                    lock.execute("BEGIN EXCLUSIVE")
                except sqlite3.Error as error:
                    if not _is_busy(error) or time.monotonic() > give_up_at:
                        raise OSError(f"{self.path}-watch cannot be locked: {error}") from None
            yield

    def origins(self) -> list[str]:
        with self._transaction() as database:
            return [origin for (origin,) in database.execute("SELECT origin FROM origins")]

    def states(self) -> dict[str, State]:
        with self._transaction() as database:
            origins = database.execute("SELECT origin FROM origins").fetchall()
            states = {origin: _state_for_client(database, origin) for (origin,) in origins}
            return {origin: state for origin, state in states.items() if state}

    def all_versions(self) -> list[tuple[str, Version]]:
        """Each origin's versions, oldest first, less those that a client must not use."""
        query = "SELECT origin, is_public, id FROM versions JOIN origins USING (origin) ORDER BY id"
        found = []
        with self._transaction() as database:
            for origin, is_public, version_id in database.execute(query):
                version = version_by_id(database, version_id)
                if not (is_public and is_refused_copy(origin, version)):
                    found.append((origin, version))
        return found

    def close(self) -> None:
        """It opens again when it is next used."""
        with self._lock:
            self._disconnect()

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def __del__(self) -> None:
        self._disconnect()


def _is_busy(error: sqlite3.Error) -> bool:
    return error.sqlite_errorcode == sqlite3.SQLITE_BUSY


def _is_free_to_fetch(
    database: sqlite3.Connection, origin: str, state: State | None, now: float
) -> bool:
    """Whether the file is due, and no other process has claimed it."""
    if state and state.freshness.is_fresh(now):
        return False
    query = "SELECT 1 FROM claims WHERE origin = ? AND until - ? BETWEEN 0 AND ?"
    claim = database.execute(query, (origin, time.time(), _LONGEST_CLAIM_SECONDS)).fetchone()
    return claim is None


def _state(database: sqlite3.Connection, origin: str) -> State | None:
    row = database.execute("SELECT * FROM origins WHERE origin = ?", (origin,)).fetchone()
    if row is None:
        return None
    _, *times, failure, caching, is_public = row
    good = latest_version(database, origin)
    if not (good or failure):
        raise sqlite3.Error("it is damaged")
    return State(
        Freshness(*times),
        good,
        response_from(failure) if failure else None,
        Caching(**json.loads(caching)),
        bool(is_public),
    )


def _state_for_client(database: sqlite3.Connection, origin: str) -> State | None:
    return without_refused_copy(origin, _state(database, origin))


_held: list[Store] = []


def _before_fork() -> None:
    """SQLite's locks go wrong in a child that inherits a connection, even if it is not used."""
    _lock.acquire()
    for store in list(_STORES):
        store._lock.acquire()  # noqa: SLF001
        store._disconnect()  # noqa: SLF001
        _held.append(store)


def _after_fork() -> None:
    while _held:
        _held.pop()._lock.release()  # noqa: SLF001
    _lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork
    )
