"""The tables of a store, and the migration to each format from the one before."""

import json
import sqlite3

from . import bodies
from .addresses import may_be_public

APPLICATION_ID = int.from_bytes(b"RBTS")


def _create_tables(database: sqlite3.Connection) -> None:
    database.execute("CREATE TABLE bodies (digest BLOB PRIMARY KEY, content BLOB NOT NULL)")
    database.execute(
        """CREATE TABLE versions (
        id INTEGER PRIMARY KEY, origin TEXT NOT NULL, first_seen REAL NOT NULL,
        last_seen REAL NOT NULL, response TEXT NOT NULL, digest BLOB NOT NULL REFERENCES bodies
        )"""
    )
    database.execute("CREATE INDEX versions_by_origin ON versions (origin, id)")
    database.execute(
        """CREATE TABLE origins (
        origin TEXT PRIMARY KEY, tried_at REAL NOT NULL, fetch_at REAL NOT NULL,
        failures INTEGER NOT NULL, outage REAL NOT NULL, failure TEXT, caching TEXT NOT NULL,
        is_public INTEGER NOT NULL
        ) WITHOUT ROWID"""
    )
    database.execute(
        "CREATE TABLE claims (origin TEXT PRIMARY KEY, until REAL NOT NULL) WITHOUT ROWID"
    )
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")


def _add_watch_marks(database: sqlite3.Connection) -> None:
    database.execute(
        """CREATE TABLE told (
        origin TEXT PRIMARY KEY, version INTEGER NOT NULL, down_since REAL
        ) WITHOUT ROWID"""
    )


def _distrust_private_origins(database: sqlite3.Connection) -> None:
    """In format 2, Scrapy marked each origin as private, though it never saw the address."""
    marked = database.execute(
        """SELECT origin, (
            SELECT json_extract(response, '$.redirects') FROM versions
            WHERE versions.origin = origins.origin ORDER BY id DESC LIMIT 1
        ) FROM origins WHERE NOT is_public"""
    )
    for origin, redirects in marked.fetchall():
        if may_be_public([origin, *json.loads(redirects or "[]")]):
            database.execute("UPDATE origins SET is_public = 1 WHERE origin = ?", (origin,))


def _to_format_3(database: sqlite3.Connection) -> None:
    _distrust_private_origins(database)
    # In format 2, `watch` did not report a site that was already blocked when it first saw it.
    # Every site is marked as new, so that the next run reports those.
    database.execute("ALTER TABLE told ADD COLUMN is_new INTEGER NOT NULL DEFAULT 1")


def _add_turns(database: sqlite3.Connection) -> None:
    database.execute(
        """CREATE TABLE turns (
        key TEXT PRIMARY KEY, taken_at REAL NOT NULL, holder TEXT, expires_at REAL NOT NULL
        ) WITHOUT ROWID"""
    )
    database.execute("CREATE INDEX turns_by_expiry ON turns (expires_at)")
    database.execute(
        """CREATE TABLE turn_queue (
        place INTEGER PRIMARY KEY, key TEXT NOT NULL, waiter TEXT NOT NULL,
        asked_at REAL NOT NULL, expires_at REAL NOT NULL, UNIQUE (key, waiter)
        )"""
    )
    database.execute("CREATE INDEX turn_queue_by_asking ON turn_queue (asked_at)")
    database.execute("CREATE INDEX turn_queue_by_expiry ON turn_queue (expires_at)")


def _pack_bodies(database: sqlite3.Connection) -> None:
    for column in ("base BLOB", "spent INTEGER", "fingerprint BLOB"):
        database.execute(f"ALTER TABLE bodies ADD COLUMN {column}")
    versions = database.execute("SELECT id, origin, digest FROM versions ORDER BY id").fetchall()
    for version_id, origin, digest in versions:
        query = "SELECT content FROM bodies WHERE digest = ? AND fingerprint IS NULL"
        if row := database.execute(query, (digest,)).fetchone():
            database.execute(
                "UPDATE bodies SET (content, base, spent, fingerprint) = (?, ?, ?, ?) "
                "WHERE digest = ?",
                (*bodies.pack(database, origin, version_id, row[0]), digest),
            )


def _to_format_5(database: sqlite3.Connection) -> None:
    _pack_bodies(database)
    database.execute("ALTER TABLE told ADD COLUMN memory TEXT NOT NULL DEFAULT '{}'")
    database.execute(
        """CREATE TABLE outbox (
        id INTEGER PRIMARY KEY, origin TEXT NOT NULL, alert TEXT NOT NULL
        )"""
    )
    database.execute(
        """CREATE TABLE deliveries (
        alert INTEGER NOT NULL REFERENCES outbox, recipient BLOB NOT NULL,
        PRIMARY KEY (alert, recipient)
        ) WITHOUT ROWID"""
    )
    database.execute("CREATE TABLE salt AS SELECT randomblob(16) AS value")
    database.execute(
        "CREATE TABLE outputs (path BLOB PRIMARY KEY, digest BLOB NOT NULL, alerts TEXT NOT NULL)"
    )


_MIGRATIONS = (_create_tables, _add_watch_marks, _to_format_3, _add_turns, _to_format_5)
FORMAT_VERSION = len(_MIGRATIONS)


def upgrade(database: sqlite3.Connection) -> None:
    """Call it in a transaction that writes, since another process may be upgrading too."""
    (version,) = database.execute("PRAGMA user_version").fetchone()
    for migrate in _MIGRATIONS[version:]:
        migrate(database)
    database.execute(f"PRAGMA user_version = {max(version, FORMAT_VERSION)}")
