"""One SQLite file with each origin's versions and state, which several processes can share."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self
from weakref import WeakSet

from .._core import Freshness
from .headers import Caching
from .response import Response
from .state import State, Version

_APPLICATION_ID = int.from_bytes(b"RBTS")
_BUSY_SECONDS, _WATCH_SECONDS = 30, 600
_FIRST_FORMAT = (
    "CREATE TABLE bodies (digest BLOB PRIMARY KEY, content BLOB NOT NULL)",
    """CREATE TABLE versions (
        id INTEGER PRIMARY KEY, origin TEXT NOT NULL, first_seen REAL NOT NULL,
        last_seen REAL NOT NULL, response TEXT NOT NULL, digest BLOB NOT NULL REFERENCES bodies
    )""",
    "CREATE INDEX versions_by_origin ON versions (origin, id)",
    """CREATE TABLE origins (
        origin TEXT PRIMARY KEY, tried_at REAL NOT NULL, fetch_at REAL NOT NULL,
        failures INTEGER NOT NULL, outage REAL NOT NULL, failure TEXT, caching TEXT NOT NULL,
        is_public INTEGER NOT NULL
    ) WITHOUT ROWID""",
    "CREATE TABLE claims (origin TEXT PRIMARY KEY, until REAL NOT NULL) WITHOUT ROWID",
    f"PRAGMA application_id = {_APPLICATION_ID}",
)
# The statements that lead to each format from the one before.
_MIGRATIONS = (
    _FIRST_FORMAT,
    (
        """CREATE TABLE told (
            origin TEXT PRIMARY KEY, version INTEGER NOT NULL, down_since REAL
        ) WITHOUT ROWID""",
    ),
)
FORMAT_VERSION = len(_MIGRATIONS)
_VERSIONS = """SELECT id, first_seen, last_seen, response, digest, content
    FROM versions LEFT JOIN bodies USING (digest) WHERE origin = ? AND id >= ? ORDER BY id"""

_STORES: WeakSet["Store"] = WeakSet()
_lock = threading.Lock()


class Told(NamedTuple):
    """How far `watch` has reported on an origin: its last version, and any outage."""

    version: int
    down_since: float | None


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
            if self._format_version() == FORMAT_VERSION:
                return
        with self._transaction(writes=True) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            for statement in chain.from_iterable(_MIGRATIONS[version:]):
                database.execute(statement)
            database.execute(f"PRAGMA user_version = {max(version, FORMAT_VERSION)}")

    @classmethod
    def existing(cls, path: str | os.PathLike[str]) -> Self:
        """For reading, where a slip in the name is not to make an empty store."""
        if not Path(path).exists():
            raise OSError(f"there is no store {os.fspath(path)}")
        return cls(path)

    def _format_version(self) -> int:
        """Of a file that can be used, or 0 if it is new."""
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
            if kind != _APPLICATION_ID and (kind or version or tables):
                raise sqlite3.Error("it is another program's database")
            if version > FORMAT_VERSION:
                raise sqlite3.Error(f"it is in format {version}, so it needs a newer robotsfile")
            if database.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise sqlite3.Error("it is damaged")
            return int(version)

    @contextmanager
    def _failures_named(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, ValueError, TypeError) as error:
            cause = error if isinstance(error, sqlite3.Error) else "it is damaged"
            raise OSError(f"the store {self.path} cannot be used: {cause}") from None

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
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > give_up_at:
                    database.close()
                    raise
                time.sleep(0.01)

    @contextmanager
    def _transaction(self, writes: bool = False) -> Iterator[sqlite3.Connection]:
        with self._lock, self._failures_named():
            database = self._connection = self._connection or self._connect()
            with database:
                database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                yield database

    def get(self, origin: str) -> State | None:
        with self._transaction() as database:
            return _state(database, origin)

    def claim(self, origin: str, now: float, seconds: float) -> tuple[State | None, bool]:
        """The origin's state, and whether the caller is now the one to fetch it, for so long."""
        for writes in (False, True):
            with self._transaction(writes) as database:
                state = _state(database, origin)
                held = "SELECT 1 FROM claims WHERE origin = ? AND until - ? BETWEEN 0 AND 100000"
                if (state and state.freshness.is_fresh(now)) or database.execute(
                    held, (origin, time.time())
                ).fetchone():
                    return state, False
                if writes:
                    database.execute(
                        "REPLACE INTO claims VALUES (?, ?)", (origin, time.time() + seconds)
                    )
        return state, True

    def release(self, origin: str) -> None:
        with self._transaction(writes=True) as database:
            database.execute("DELETE FROM claims WHERE origin = ?", (origin,))

    def put(self, origin: str, state: State) -> None:
        """It ends any claim on the origin."""
        with self._transaction(writes=True) as database:
            if state.good and not state.failure:
                _add_version(database, origin, state.good)
            times = state.freshness
            row = (origin, times.tried_at, times.fetch_at, times.failures, times.outage)
            failure = state.failure and json.dumps(state.failure._asdict())
            database.execute(
                "REPLACE INTO origins VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (*row, failure, json.dumps(state.caching._asdict()), state.is_public),
            )
            database.execute("DELETE FROM claims WHERE origin = ?", (origin,))

    def history(self, origin: str) -> tuple[list[Version], State | None]:
        with self._transaction() as database:
            versions = list(map(_version, database.execute(_VERSIONS, (origin, 0))))
            return versions, _state(database, origin)

    @contextmanager
    def one_watch_at_a_time(self) -> Iterator[None]:
        """The lock is a database of its own, so it stops no client and ends with its process."""
        give_up_at = time.monotonic() + _WATCH_SECONDS
        with self._failures_named():
            lock = sqlite3.connect(f"{self.path}-watch", timeout=0.5, isolation_level=None)
        with closing(lock):
            while not lock.in_transaction:
                try:
                    lock.execute("BEGIN EXCLUSIVE")
                except sqlite3.Error as error:
                    if (
                        error.sqlite_errorcode != sqlite3.SQLITE_BUSY
                        or time.monotonic() > give_up_at
                    ):
                        raise OSError(f"{self.path}-watch cannot be locked: {error}") from None
            yield

    def start_watching(self, origins: Sequence[str]) -> None:
        """For an origin that is new to `watch`, what the store has by now is no news."""
        with self._transaction(writes=True) as database:
            database.executemany(
                """INSERT OR IGNORE INTO told
                SELECT :origin, coalesce(max(id), 0), NULL FROM versions WHERE origin = :origin""",
                ({"origin": origin} for origin in origins),
            )

    def untold(self, origin: str) -> tuple[dict[int, Version], State, Told]:
        """By their ids, the last version that was told of and all that followed."""
        with self._transaction() as database:
            query = "SELECT version, down_since FROM told WHERE origin = ?"
            told = Told(*database.execute(query, (origin,)).fetchone())
            rows = database.execute(_VERSIONS, (origin, told.version))
            state = _state(database, origin)
            assert state
            return {row[0]: _version(row) for row in rows}, state, told

    def record_told(self, told: Mapping[str, Told]) -> None:
        with self._transaction(writes=True) as database:
            rows = ((origin, *one) for origin, one in told.items())
            database.executemany("REPLACE INTO told VALUES (?, ?, ?)", rows)

    def origins(self) -> list[str]:
        with self._transaction() as database:
            return [origin for (origin,) in database.execute("SELECT origin FROM origins")]

    def states(self) -> dict[str, State]:
        with self._transaction() as database:
            origins = database.execute("SELECT origin FROM origins").fetchall()
            return {origin: state for (origin,) in origins if (state := _state(database, origin))}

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


def _response(text: str) -> Response:
    response = Response(**json.loads(text))
    return response._replace(redirects=tuple(response.redirects))


def _version(row: tuple[Any, ...]) -> Version:
    _, first_seen, last_seen, response, digest, content = row
    if sha256(content).digest() != digest:
        raise sqlite3.Error("it is damaged")
    return Version(first_seen, last_seen, _response(response), content)


def _state(database: sqlite3.Connection, origin: str) -> State | None:
    if not (
        row := database.execute("SELECT * FROM origins WHERE origin = ?", (origin,)).fetchone()
    ):
        return None
    _, *times, failure, caching, is_public = row
    good = database.execute(f"{_VERSIONS} DESC LIMIT 1", (origin, 0)).fetchone()
    if not (good or failure):
        raise sqlite3.Error("it is damaged")
    return State(
        Freshness(*times),
        good and _version(good),
        failure and _response(failure),
        Caching(**json.loads(caching)),
        bool(is_public),
    )


def _add_version(database: sqlite3.Connection, origin: str, version: Version) -> None:
    digest, response = sha256(version.body).digest(), json.dumps(version.response._asdict())
    if not database.execute(
        """UPDATE versions SET last_seen = max(last_seen, ?), response = ?
        WHERE id = (SELECT max(id) FROM versions WHERE origin = ?)
        AND digest = ? AND json_extract(response, '$.status') = ?""",
        (version.last_seen, response, origin, digest, version.response.status),
    ).rowcount:
        database.execute("INSERT OR IGNORE INTO bodies VALUES (?, ?)", (digest, version.body))
        database.execute(
            "INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?)",
            (origin, version.last_seen, version.last_seen, response, digest),
        )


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
