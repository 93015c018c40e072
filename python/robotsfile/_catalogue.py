"""The known crawlers."""

from collections.abc import Iterable
from functools import cache

from . import _core
from ._table import Table

_SETS = ("common", "search", "ai", "all")
_KINDS = {
    "crawler": "text",
    "operator": "category",
    "purpose": "category",
    "sets": "category",
    "fallbacks": "text",
    "ignores_global": "flag",
    "honours_crawl_delay": "flag",
    "ignores_robots": "category",
    "first_hand": "flag",
    "source": "text",
    "note": "text",
}


def crawlers() -> Table:
    """The catalogue: each known crawler's operator, purpose, fallbacks and source.

    `first_hand` is False where the facts were not read from the operator's own page.
    """
    rows = ([row[name] for name in _KINDS] for row in _core.catalogue())
    return Table._from_rows(_KINDS, rows, "Known crawlers")


def crawler_names(choice: str | Iterable[str]) -> list[str]:
    """The names that are given, with "common", "search", "ai" and "all" spelled out."""
    if isinstance(choice, str):
        if choice not in (*_SETS, "*") and _core.identify(choice)[1] is None:
            sets = ", ".join(map(repr, _SETS))
            raise ValueError(f"crawlers must be {sets} or a list of names, not {choice!r}")
        choice = [choice]
    names = [name for item in choice for name in (_members(item) if item in _SETS else [item])]
    if not names:
        raise ValueError("crawlers must name at least one crawler")
    return list(dict.fromkeys(names))


@cache
def _members(name: str) -> list[str]:
    return [
        row["crawler"] for row in _core.catalogue() if name in ("all", *row["sets"].split(", "))
    ]
