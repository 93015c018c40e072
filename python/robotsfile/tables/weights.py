"""What each URL of a list is worth, such as its clicks."""

import math
import re
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

from .. import _core
from .frames import index_of
from .table import Table

WeightsArgument: TypeAlias = str | Iterable[Any] | None
# Search Console's heading for clicks, in its most used languages.
_CLICKS = (
    r"(url |organic )?"
    r"(clicks?|klicks?|clics?|cliques|klikken|kliknięcia|klik|клики|t\u0131klamalar|クリック数)"
)


def means_clicks(heading: str) -> bool:
    return re.fullmatch(_CLICKS, heading.strip(), re.IGNORECASE) is not None


class Weights(NamedTuple):
    """`column` has one column of floats, called `weight`."""

    name: str
    column: _core.Columns


def weights_of(urls: object, weights: str | Iterable[Any], rows: int) -> Weights:
    """From a number for each URL, or from the name of a column if `urls` is a `Table`."""
    if isinstance(weights, str):
        if not isinstance(urls, Table):
            raise TypeError("weights must hold a number for each URL, as in frame['Clicks']")
        name = _column_called(weights, urls)
        if urls.storage.kinds[name] == "float" and not urls.storage.count(name, None):
            return Weights(name, urls.storage.select({name: "weight"}))
        cells = urls[name]
    else:
        _refuse_different_indexes(index_of(urls), index_of(weights))
        name = str(getattr(weights, "name", None) or "weight")
        cells = weights.to_pylist() if hasattr(weights, "to_pylist") else list(weights)
    if len(cells) != rows:
        raise ValueError(f"there are {rows:,} URLs but {len(cells):,} weights")
    kinds = set(map(type, cells))
    if any(issubclass(kind, str) for kind in kinds):
        return Weights(name, _core.numbers([str(cell or "") for cell in cells], name))
    # Whole numbers cannot be missing, which saves a call for each.
    numbers = map(float if kinds == {int} else _number, cells)
    return Weights(name, _core.Columns({"weight": "float"}, [list(numbers)]))


def _column_called(name: str, table: Table) -> str:
    """The column of exactly that name, or else the first that differs only in case and spaces."""
    if name in table.columns:
        return name
    for column in table.columns:
        if column.strip().casefold() == name.strip().casefold():
            return column
    raise ValueError(f"there is no column {name!r}, only {', '.join(table.columns)}")


def _refuse_different_indexes(of_urls: Any, of_weights: Any) -> None:
    if of_urls is not None and of_weights is not None and not of_urls.equals(of_weights):
        raise ValueError(
            "the URLs and the weights have different indexes: take both from one frame"
        )


def _number(cell: Any) -> float:
    """A missing weight counts as 0."""
    is_missing = cell is None or type(cell).__name__ == "NAType" or math.isnan(cell)
    return 0.0 if is_missing else float(cell)
