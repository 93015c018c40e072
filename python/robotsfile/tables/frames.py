"""Takes URLs from, and gives verdicts back to, the caller's kind of column."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any, Protocol, TypeVar, cast

from .table import Table


class _Arrow(Protocol):
    def to_pylist(self) -> list[Any]: ...


ArrowColumn = TypeVar("ArrowColumn", bound=_Arrow)


def _library(urls: object) -> str:
    return type(urls).__module__.partition(".")[0]


def readable(urls: Any) -> Iterable[object]:
    """The URLs in a form that the core can read, in place if Arrow holds them."""
    if type(urls) is list:
        return urls
    if isinstance(urls, str | bytes):
        raise TypeError("urls must hold many URLs, not be a single one: put it in a list")
    if isinstance(urls, Table) and "url" in urls.columns:
        return cast("Iterable[object]", urls.storage)
    if hasattr(urls, "columns"):
        raise TypeError("urls must be one column, not a whole table: pick it, as in frame['url']")
    if _library(urls) == "pandas":
        array = getattr(urls, "array", urls)
        in_arrow = getattr(array.dtype, "storage", None) == "pyarrow"
        urls = array.__arrow_array__() if in_arrow else urls.to_numpy(dtype=object)
    if _library(urls) == "polars" and urls.null_count() == len(urls):
        # Polars exports a column of its Null type with a buffer that Arrow's reader refuses.
        urls = urls.to_list()
    if _library(urls) == "numpy":
        if urls.ndim != 1:
            raise TypeError(f"urls must have one dimension, not {urls.ndim}")
        urls = urls.tolist()
    return list(urls) if isinstance(urls, Iterator) else urls


def is_column(urls: object) -> bool:
    return _library(urls) in ("pandas", "polars", "pyarrow")


def column_like(urls: Any, table: Table) -> Any:
    """The table's one column, as the kind of column that `urls` is."""
    library = _library(urls)
    if library == "polars":
        return table.to_polars().to_series()
    if library == "pandas":
        column = table.to_pandas().iloc[:, 0]
        return (
            column.set_axis(urls.index) if isinstance(urls, sys.modules[library].Series) else column
        )
    column = sys.modules[library].table(table).column(0)
    return column if hasattr(urls, "chunks") else column.combine_chunks()
