"""The versions of each origin's file, to and from the rows of a store."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from . import bodies
from .response import FetchFailure, Response
from .state import Version

_ROWS = """SELECT id, first_seen, last_seen, response, digest, fingerprint, content, base
    FROM versions LEFT JOIN bodies USING (digest)"""


@contextmanager
def failures_named(path: Path) -> Iterator[None]:
    """Turns whatever goes wrong in a store into an OSError that names the file."""
    try:
        yield
    except (sqlite3.Error, ValueError, TypeError, KeyError) as error:
        cause = error if isinstance(error, sqlite3.Error) else "it is damaged"
        raise OSError(f"the store {path} cannot be used: {cause}") from None


class PackedVersion(NamedTuple):
    """Two versions have the same `fingerprint` if their bodies differ only in comments."""

    id: int
    first_seen: float
    last_seen: float
    response_json: str
    digest: bytes
    fingerprint: bytes
    content: bytes
    base: bytes | None

    def unpacked(self, packed_base: bytes | None) -> Version:
        body = bodies.unpack(self.content, packed_base, self.digest)
        return Version(self.first_seen, self.last_seen, response_from(self.response_json), body)


class Versions:
    """An origin's versions, oldest first. A body is unpacked only when its version is asked for,
    and that no longer needs the store."""

    def __init__(
        self, database: sqlite3.Connection, path: Path, origin: str, first_id: int
    ) -> None:
        rows = database.execute(
            f"{_ROWS} WHERE origin = ? AND id >= ? ORDER BY id", (origin, first_id)
        )
        self.packed = [PackedVersion(*row) for row in rows]
        self.statuses = [response_from(one.response_json).status for one in self.packed]
        bases = {one.base for one in self.packed if one.base}
        self._bases = {base: bodies.packed_content(database, base) for base in bases}
        self._path = path

    def __len__(self) -> int:
        return len(self.packed)

    def __getitem__(self, index: int) -> Version:
        packed = self.packed[index]
        with failures_named(self._path):
            return packed.unpacked(self._bases[packed.base] if packed.base else None)

    def __iter__(self) -> Iterator[Version]:
        return (self[index] for index in range(len(self)))

    def before(self, index: int) -> Iterator[Version]:
        """The earlier versions, the latest first."""
        return (self[earlier] for earlier in reversed(range(index)))

    def changes_only_comments(self, index: int) -> bool:
        if index == 0 or self.statuses[index] != self.statuses[index - 1]:
            return False
        return self.packed[index].fingerprint == self.packed[index - 1].fingerprint


def version_by_id(database: sqlite3.Connection, version_id: int) -> Version:
    packed = PackedVersion(*database.execute(f"{_ROWS} WHERE id = ?", (version_id,)).fetchone())
    return packed.unpacked(bodies.packed_content(database, packed.base) if packed.base else None)


def latest_version(database: sqlite3.Connection, origin: str) -> Version | None:
    query = "SELECT max(id) FROM versions WHERE origin = ?"
    (version_id,) = database.execute(query, (origin,)).fetchone()
    return None if version_id is None else version_by_id(database, version_id)


def add_version(database: sqlite3.Connection, origin: str, version: Version) -> None:
    """If the latest version has the same body and status, that one is only seen again."""
    digest = sha256(version.body).digest()
    response = response_as_json(version.response)
    seen_again = database.execute(
        """UPDATE versions SET last_seen = max(last_seen, ?), response = ?
        WHERE id = (SELECT max(id) FROM versions WHERE origin = ?)
        AND digest = ? AND json_extract(response, '$.status') = ?""",
        (version.last_seen, response, origin, digest, version.response.status),
    )
    if seen_again.rowcount:
        return
    version_id = database.execute(
        "INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?)",
        (origin, version.last_seen, version.last_seen, response, digest),
    ).lastrowid
    assert version_id is not None
    if not database.execute("SELECT 1 FROM bodies WHERE digest = ?", (digest,)).fetchone():
        packed = bodies.pack(database, origin, version_id, version.body)
        database.execute("INSERT INTO bodies VALUES (?, ?, ?, ?, ?)", (digest, *packed))


def response_as_json(response: Response) -> str:
    fields = response._asdict()
    if failure := response.failure:
        fields["error"] = {"kind": failure.kind, "detail": failure.detail}
    return json.dumps(fields)


def response_from(text: str) -> Response:
    fields = json.loads(text)
    fields["redirects"] = tuple(fields["redirects"])
    # Before format 3, a failure was stored as its words.
    if isinstance(fields["error"], dict):
        fields["error"] = FetchFailure(**fields["error"])
    return Response(**fields)
