"""What each URL of a list is worth, such as its clicks."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

from .frames import index_of
from .numbers import NumberReader
from .table import Table

WeightsArgument: TypeAlias = str | Iterable[Any] | None


class Weights(NamedTuple):
    name: str
    values: list[float]


def weights_of(urls: object, weights: str | Iterable[Any], rows: int) -> Weights:
    """From a number for each URL, or from the name of a column if `urls` is a `Table`."""
    if isinstance(weights, str):
        if not isinstance(urls, Table):
            raise TypeError("weights must hold a number for each URL, as in frame['Clicks']")
        wanted = weights.strip().casefold()
        alike = [name for name in urls.columns if name.strip().casefold() == wanted]
        if not alike:
            raise ValueError(f"there is no column {weights!r}, only {', '.join(urls.columns)}")
        name = weights if weights in alike else alike[0]
        cells = urls[name]
    else:
        indexes: list[Any] = [index_of(urls), index_of(weights)]
        if all(index is not None for index in indexes) and not indexes[0].equals(indexes[1]):
            raise ValueError(
                "the URLs and the weights have different indexes: take both from one frame"
            )
        name = str(getattr(weights, "name", None) or "weight")
        cells = weights.to_pylist() if hasattr(weights, "to_pylist") else list(weights)
    if len(cells) != rows:
        raise ValueError(f"there are {rows:,} URLs but {len(cells):,} weights")
    if any(isinstance(cell, str) for cell in cells):
        return Weights(name, NumberReader(name).read([str(cell or "") for cell in cells]))
    return Weights(name, list(map(_number, cells)))


def _number(cell: Any) -> float:
    """What is missing weighs nothing."""
    is_missing = cell is None or type(cell).__name__ == "NAType" or math.isnan(cell)
    return 0.0 if is_missing else float(cell)
