"""The one type for every tabular result."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, overload

from .._core import PROBLEM_COLUMN, Columns, csv_rows, json_rows
from .._extras import require
from ..render.blocks import Blocks, Heading, Notice, Rows, more
from ..render.words import listed
from .cells import cell_of, column_of
from .result import Note, Result, note_blocks
from .row import Row, row_type

if TYPE_CHECKING:
    import pandas
    import polars

_ROWS_AT_A_TIME = 4096
_ROWS_WRITTEN_AT_A_TIME = 32_768
_PANDAS_DTYPES = {
    "flag": "boolean",
    "integer": "Int64",
    "float": "Float64",
    "timestamp": "datetime64[us, UTC]",
    "category": "category",
    "text": "string",
    "bytes": "object",
}


def columns_from_rows(kinds: Mapping[str, str], rows: Iterable[Sequence[Any]]) -> Columns:
    values = list(zip(*rows, strict=True))
    if not values:
        values = [()] * len(kinds)
    return _columns(list(zip(kinds, kinds.values(), values, strict=True)))


def _columns(columns: Sequence[tuple[str, str, Sequence[Any]]]) -> Columns:
    values = [_microseconds(cells) if kind == "timestamp" else cells for _, kind, cells in columns]
    return Columns({name: kind for name, kind, _ in columns}, values)


def _microseconds(times: Sequence[Any]) -> list[int | None]:
    return [round(time.timestamp() * 1e6) if time else time for time in times]


def _times(microseconds: list[int | None]) -> list[object]:
    from datetime import UTC, datetime

    return [
        None if time is None else datetime.fromtimestamp(time / 1e6, UTC) for time in microseconds
    ]


class Table(Result):
    """Columns of results. Iterating gives named rows, and `table["name"]` one column as a list.

    A column is given as its name, kind and values. The kinds are "text", "category", "flag",
    "integer", "float", "timestamp" and "bytes". Slices and `concat` share memory with their source,
    and any library that speaks the Arrow stream protocol can read a table without a copy.
    """

    title: str = ""
    subject: Mapping[str, str] = {}
    notes: tuple[Note, ...] = ()
    pandas_index: Any = None

    def __init__(
        self,
        columns: Columns | Sequence[tuple[str, str, Sequence[Any]]],
        title: str = "",
        notes: Iterable[str] = (),
        subject: Mapping[str, str] | None = None,
    ) -> None:
        self.storage = columns if isinstance(columns, Columns) else _columns(columns)
        self.title = title
        self.subject = subject or {}
        self.notes = tuple(
            note if isinstance(note, Note) else _note_from_text(note) for note in notes
        )

    @classmethod
    def concat(cls, tables: Iterable[Any]) -> "Table":
        """The rows of tables, or of other results, that have the same columns, in turn."""
        tables = [result.to_table() for result in tables]
        if not tables:
            raise ValueError("there must be at least one table, to give the columns")
        parts = [table.storage for table in tables]
        if any(PROBLEM_COLUMN in part.kinds for part in parts):
            parts = list(map(_with_problem_column, parts))
        title = _joined(table.title for table in tables)
        classes = {type(table) for table in tables}
        table_class: type[Table] = classes.pop() if len(classes) == 1 else Table
        whole = table_class(
            Columns.concat(parts), title, _merged_notes(tables), _merged_subject(tables)
        )
        whole._take_details_of(tables)  # noqa: SLF001 (it is a table too)
        return whole

    def _take_details_of(self, parts: Sequence[Any]) -> None:
        """A kind of table that has more than its rows joins that here."""

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return list(self.storage.kinds)

    @property
    def complete(self) -> bool:
        """False if a row has no verdict, or if a note says that something was not checked."""
        verdicts = {"allowed", "access"}.intersection(self.columns)
        return super().complete and not any(self.storage.count(name, None) for name in verdicts)

    def __len__(self) -> int:
        return len(self.storage)

    def __iter__(self) -> Iterator[Row]:
        make = row_type(tuple(self.columns))._make
        for columns in _column_batches(self):
            yield from map(make, zip(*columns, strict=True))

    @overload
    def __getitem__(self, key: str) -> list[Any]: ...
    @overload
    def __getitem__(self, key: slice) -> Self: ...
    @overload
    def __getitem__(self, key: int) -> Row: ...
    def __getitem__(self, key: str | slice | int) -> Any:
        if isinstance(key, str):
            values = self.storage.values(key)
            return _times(values) if self.storage.kinds[key] == "timestamp" else values
        if isinstance(key, list | tuple):
            raise TypeError("a table takes one column's name, a row's number or a slice")
        rows = range(len(self))[key]
        if isinstance(rows, int):
            return next(iter(Table(self.storage.slice(rows, rows + 1))))
        if rows.step == 1:
            part = self._with(self.storage.slice(rows.start, rows.stop))
        else:
            part = self._with(self.storage.take(rows))
        part.pandas_index = None if self.pandas_index is None else self.pandas_index[key]
        return part

    def _with(self, columns: Columns) -> Self:
        return type(self)(columns, self.title, self.notes, self.subject)

    def _as_values(self) -> list[tuple[str, str, list[Any]]]:
        return [(name, kind, self[name]) for name, kind in self.storage.kinds.items()]

    def to_table(self) -> Self:
        """Itself, as other results give their rows."""
        return self

    def to_dicts(self) -> list[dict[str, Any]]:
        """A dict for each row."""
        return list(dict_rows(self))

    def to_pandas(self) -> "pandas.DataFrame":
        """A pandas DataFrame, with nullable booleans and numbers, and categories."""
        library = require("pandas", "pandas")
        frame: pandas.DataFrame
        try:
            import pyarrow
        except ImportError:
            frame = library.DataFrame()
            for name, kind, values in self._as_values():
                frame[name] = library.array(values, dtype=_PANDAS_DTYPES[kind])
        else:
            dtypes = {
                pyarrow.bool_(): library.BooleanDtype(),
                pyarrow.int64(): library.Int64Dtype(),
                pyarrow.float64(): library.Float64Dtype(),
                pyarrow.large_string(): library.StringDtype(),
            }
            frame = pyarrow.table(self).to_pandas(types_mapper=dtypes.get)
        return frame if self.pandas_index is None else frame.set_axis(self.pandas_index)

    def to_polars(self) -> "polars.DataFrame":
        """A Polars DataFrame."""
        library = require("polars", "polars")
        frame: polars.DataFrame = library.DataFrame(self.storage)
        # Before 1.32, Polars reads only the first part of a stream, and says nothing.
        return frame if len(frame) == len(self) else library.DataFrame(self.storage.compacted())

    def blocks(self, limit: int) -> Blocks:
        yield Heading(self.title)
        yield from row_blocks(self, limit)
        yield from note_blocks(self.notes, limit)

    def json_fields(self) -> Mapping[str, object]:
        return {"rows": json_rows_of([self])}

    def csv_parts(self, is_terminal: bool) -> Iterator[bytes]:
        from ..render.data import csv_line

        yield csv_line(self.columns).encode()
        for part in _slices(self, _ROWS_WRITTEN_AT_A_TIME):
            yield from csv_rows(part)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.storage.__arrow_c_stream__(requested_schema)

    def __reduce__(self) -> tuple[Any, ...]:
        state = {} if self.pandas_index is None else {"pandas_index": self.pandas_index}
        return type(self), (self._as_values(), self.title, self.notes, self.subject), state


def _joined(texts: Iterable[str]) -> str:
    return listed(list(dict.fromkeys(texts)), 4, 300)


def _merged_notes(tables: Sequence[Table]) -> list[Note]:
    """Each note is kept once, except those that count rows, which may have to be added up."""
    notes = [note for table in tables for note in table.notes]
    distinct = dict.fromkeys(note for note in notes if not note.rows)
    counting = [note for note in notes if note.rows]
    return [*distinct, *counting]


def _merged_subject(tables: Sequence[Table]) -> dict[str, str]:
    facts_by_label: dict[str, list[str]] = {}
    for table in tables:
        for label, fact in table.subject.items():
            facts_by_label.setdefault(label, []).append(fact)
    return {label: _joined(facts) for label, facts in facts_by_label.items()}


def _with_problem_column(columns: Columns) -> Columns:
    """A list has this column only if one of its rows has a problem."""
    if PROBLEM_COLUMN in columns.kinds:
        return columns
    blank = Columns({PROBLEM_COLUMN: "category"}, [[None] * len(columns)])
    return columns.insert(len(columns.kinds), blank)


def _slices(table: Table, rows: int) -> Iterator[Columns]:
    return (table.storage.slice(start, start + rows) for start in range(0, len(table), rows))


def _column_batches(table: Table) -> Iterator[list[list[Any]]]:
    for part in map(Table, _slices(table, _ROWS_AT_A_TIME)):
        yield [part[name] for name in table.columns]


def json_rows_of(tables: Iterable[Table]) -> object:
    """The rows of the tables in turn, as the value of a field of JSON."""
    from ..render.data import JsonRows

    parts = (part for table in tables for part in _slices(table, _ROWS_WRITTEN_AT_A_TIME))
    return JsonRows(text for part in parts for text in json_rows(part))


def dict_rows(table: Table) -> Iterator[dict[str, Any]]:
    names = table.columns
    for columns in _column_batches(table):
        for row in zip(*columns, strict=True):
            yield dict(zip(names, row, strict=True))


def row_blocks(
    table: Table, limit: int, hidden: Sequence[str] = (), headings: Mapping[str, str] | None = None
) -> Blocks:
    """The first rows, without the columns in which they have nothing."""
    head = Table(table.storage.slice(0, limit))
    kinds = {name: kind for name, kind in table.storage.kinds.items() if name not in hidden}
    cells = {name: [cell_of(name, value) for value in head[name]] for name in kinds}
    filled = [name for name in kinds if any(cell.text for cell in cells[name])]
    columns = []
    for name in filled:
        column = column_of(name, kinds[name])
        if headings and name in headings:
            column = column._replace(heading=headings[name])
        columns.append(column)
    rows = list(zip(*(cells[name] for name in filled), strict=True))
    yield Rows(columns, rows) if rows else Notice("No rows.")
    yield from more(limit, len(table), "row")


def _note_from_text(text: str) -> Note:
    """Pickles of format 1 hold their notes as bare text, which is all that tells their kind."""
    is_gap = text.startswith(("Warning", "Stopped", "Interrupted", "Only the", "URLs that are"))
    return Note(text, "note", "warning" if is_gap else "info", is_gap)


# Pickles of format 2 rebuild a row by this name.
restore_row = Row.named
