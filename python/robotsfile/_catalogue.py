"""The known crawlers."""

from collections.abc import Iterable

from . import _core
from ._table import Table

_SETS = ("common", "search", "ai")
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
    """The members of "common", "search", "ai" or "all", or else the names that are given."""
    if not isinstance(choice, str):
        return list(choice)
    if choice == "all" or choice in _SETS:
        rows = _core.catalogue()
        return [row["crawler"] for row in rows if choice in ("all", *row["sets"].split(", "))]
    if choice != "*" and _core.identify(choice)[1] is None:
        sets = ", ".join(map(repr, (*_SETS, "all")))
        raise ValueError(f"crawlers must be {sets} or a list of names, not {choice!r}")
    return [choice]
