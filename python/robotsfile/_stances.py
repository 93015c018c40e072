"""What one file means for each of some crawlers: the rows of an audit."""

from collections.abc import Iterable, Iterator
from typing import Any

from . import _core
from ._file import RobotsFile
from ._table import Table

AUDIT_TITLE = "Crawler access by site"
_KINDS = {
    "site": "category",
    "crawler": "category",
    "access": "category",
    "group": "category",
    "reason": "category",
    "status": "integer",
    "purpose": "category",
    "content_signals": "category",
    "note": "category",
}


def stances(
    site: str, robots: RobotsFile | ValueError, crawlers: list[str]
) -> Iterator[tuple[Any, ...]]:
    """`robots` is the error if `site` is no site."""
    if isinstance(robots, ValueError):
        for name, purpose, _ in map(_core.identify, crawlers):
            yield site, name, None, None, "invalid-site", None, purpose, None, str(robots)
        return
    response = robots.response
    status = response.status if response else None
    trouble = robots.warning or (response.error if response else None)
    for crawler in crawlers:
        name, purpose, caveat = _core.identify(crawler)
        signals = spelled_signals(robots.content_signals(crawler))
        yield site, name, *robots._stance(crawler), status, purpose, signals, trouble or caveat


def spelled_signals(signals: dict[str, bool | str]) -> str | None:
    words: dict[bool | str, str] = {True: "yes", False: "no"}
    return ", ".join(f"{name}={words.get(value, value)}" for name, value in signals.items()) or None


def audit_table(rows: Iterable[tuple[Any, ...]], notes: Iterable[str] = ()) -> Table:
    return Table._from_rows(_KINDS, rows, AUDIT_TITLE, notes)
