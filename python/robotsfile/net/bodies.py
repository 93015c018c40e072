"""How a store keeps a body: compressed, and if that is cheaper, as its difference from a base.

A base is an earlier body that is stored whole, so any body is read in two steps at most.
"""

import sqlite3
from hashlib import sha256
from typing import NamedTuple

from .. import _core

# A site may switch between a few files and error pages, each with a base of its own.
_RECENT_BASES = """SELECT coalesce(base, digest), max(spent) FROM bodies JOIN (
        SELECT digest FROM versions WHERE origin = ? AND id < ? ORDER BY id DESC LIMIT 8
    ) USING (digest) GROUP BY 1"""


class Packed(NamedTuple):
    """`base` is a digest. `spent` is how many bytes the differences from it have taken so far."""

    content: bytes
    base: bytes | None
    spent: int
    fingerprint: bytes


def pack(database: sqlite3.Connection, origin: str, version_id: int, body: bytes) -> Packed:
    best = whole = Packed(_core.pack(body, b""), None, 0, _core.fingerprint(body))
    for base, spent in database.execute(_RECENT_BASES, (origin, version_id)).fetchall():
        content = _core.pack(body, _core.unpack(packed_content(database, base), b""))
        # As a file drifts from its base, the differences grow. Once they have cost as much as a
        # new base would, it is time for one.
        is_worth_it = spent + len(content) < len(whole.content)
        is_alike = 2 * len(content) < len(whole.content)
        if is_worth_it and is_alike and len(content) < len(best.content):
            best = Packed(content, base, spent + len(content), whole.fingerprint)
    return best


def packed_content(database: sqlite3.Connection, digest: bytes) -> bytes:
    query = "SELECT content FROM bodies WHERE digest = ?"
    content: bytes = database.execute(query, (digest,)).fetchone()[0]
    return content


def unpack(content: bytes, packed_base: bytes | None, digest: bytes) -> bytes:
    """Damage raises ValueError."""
    base = b"" if packed_base is None else _core.unpack(packed_base, b"")
    body = _core.unpack(content, base)
    if sha256(body).digest() != digest:
        raise ValueError("a body does not match its digest")
    return body
