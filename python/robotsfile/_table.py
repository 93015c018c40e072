"""The one type for every tabular result."""

from collections import namedtuple
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, Self, overload

from ._core import Columns
from ._displayed import Displayed
from ._optional import require

_ROWS_AT_A_TIME = 4096
_PANDAS_DTYPES = {"flag": "boolean", "integer": "Int64", "category": "category", "text": "string"}


class Table(Displayed):
    """Columns of results. Iterating gives named rows, and `table["name"]` one column as a list.

    `title` says what the table is, and `notes` what a reader must know, such as a limit that was
    reached. Any library that speaks the Arrow stream protocol can read it without a copy.
    """

    __slots__ = ("_columns", "notes", "title")
    __module__ = "robotsfile"

    def __init__(
        self,
        columns: Columns | Sequence[tuple[str, str, Sequence[Any]]],
        title: str = "",
        notes: Iterable[str] = (),
    ) -> None:
        self._columns = columns if isinstance(columns, Columns) else Columns(columns)
        self.title = title
        self.notes = tuple(notes)

    @classmethod
    def _from_rows(
        cls,
        kinds: Mapping[str, str],
        rows: Iterable[Sequence[Any]],
        title: str,
        notes: Iterable[str] = (),
    ) -> Self:
        values = list(zip(*rows, strict=True)) or [()] * len(kinds)
        return cls(list(zip(kinds, kinds.values(), values, strict=True)), title, notes)

    @classmethod
    def concat(cls, tables: Iterable["Table"]) -> "Table":
        """The rows of tables that have the same columns, one table after another."""
        tables = list(tables)
        if len({tuple(table._columns.kinds()) for table in tables}) != 1:
            raise ValueError("concat needs at least one table, and all must have the same columns")
        columns = [
            (name, kind, [value for table in tables for value in table[name]])
            for name, kind in tables[0]._columns.kinds()
        ]
        return cls(columns, tables[0].title, [note for table in tables for note in table.notes])

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return [name for name, _ in self._columns.kinds()]

    def __len__(self) -> int:
        return len(self._columns)

    def __iter__(self) -> Iterator[Any]:
        row = _row_type(tuple(self.columns))
        for start in range(0, len(self), _ROWS_AT_A_TIME):
            columns = [values for _, _, values in self._slice(start, start + _ROWS_AT_A_TIME)]
            yield from map(row._make, zip(*columns, strict=True))

    @overload
    def __getitem__(self, key: str) -> list[Any]: ...
    @overload
    def __getitem__(self, key: slice) -> "Table": ...
    @overload
    def __getitem__(self, key: int) -> Any: ...
    def __getitem__(self, key: str | slice | int) -> Any:
        if isinstance(key, str):
            return self._columns.values(key, 0, len(self))
        if not isinstance(key, slice):
            index = range(len(self))[key]
            return next(iter(self[index : index + 1]))
        rows = range(len(self))[key]
        low, high = sorted((rows[0], rows[-1])) if rows else (0, -1)
        columns = [
            (*heading, values[:: rows.step]) for *heading, values in self._slice(low, high + 1)
        ]
        return Table(columns, self.title, self.notes)  # type: ignore[arg-type]

    def _slice(self, start: int, stop: int) -> list[tuple[str, str, list[Any]]]:
        kinds = self._columns.kinds()
        return [(name, kind, self._columns.values(name, start, stop)) for name, kind in kinds]

    def to_dicts(self) -> list[dict[str, Any]]:
        """A dict for each row."""
        names = self.columns
        return [dict(zip(names, row, strict=True)) for row in self]

    def to_pandas(self) -> Any:
        """A pandas DataFrame, with nullable booleans and integers, and categories."""
        pandas = require("pandas", "pandas")
        try:
            import pyarrow
        except ImportError:
            return pandas.DataFrame(
                {
                    name: pandas.array(values, dtype=_PANDAS_DTYPES[kind])
                    for name, kind, values in self._slice(0, len(self))
                }
            )
        dtypes = {
            pyarrow.bool_(): pandas.BooleanDtype(),
            pyarrow.int64(): pandas.Int64Dtype(),
            pyarrow.large_string(): pandas.StringDtype(),
        }
        return pyarrow.table(self).to_pandas(types_mapper=dtypes.get)

    def to_polars(self) -> Any:
        """A Polars DataFrame."""
        return require("polars", "polars").DataFrame(self._columns)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._columns.__arrow_c_stream__(requested_schema)

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self._slice(0, len(self)), self.title, self.notes)


@cache
def _row_type(names: tuple[str, ...]) -> Any:
    class Row(namedtuple("Row", names)):  # type: ignore[misc]
        __slots__ = ()

        def __getitem__(self, key: Any) -> Any:
            return super().__getitem__(names.index(key) if key in names else key)

        def __reduce__(self) -> tuple[Any, ...]:
            return _restore_row, (names, tuple(self))

    return Row


def _restore_row(names: tuple[str, ...], values: tuple[Any, ...]) -> Any:
    return _row_type(names)._make(values)
