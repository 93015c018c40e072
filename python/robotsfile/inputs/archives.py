"""Opens the stored files that `--archive` names."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .._extras import require
from .._types import Dialect
from ..model.site_set import RobotsSet
from ..render.words import listed

# Files whose schemas differ are cast to these types, so that they can be joined.
_PLAIN_TYPES = {
    "site": "large_string",
    "body": "large_binary",
    "status": "float64",
    "availability": "large_string",
    "error": "large_string",
}


def is_parquet(name: str) -> bool:
    with Path(name).open("rb") as file:
        return file.read(4) == b"PAR1"


def read_archives(names: Sequence[str], dialect: Dialect) -> RobotsSet:
    """Reads WARC files, or Parquet files with the columns site, body and perhaps status."""
    tables = [name for name in names if is_parquet(name)]
    if not tables:
        return RobotsSet.from_warc(names, dialect)
    parts = list(map(_stored_files, tables))
    if len(tables) < len(names):
        raise ValueError("the archives must be all WARC files or all Parquet files")
    pyarrow = require("pyarrow", "parquet")
    if any(part.schema != parts[0].schema for part in parts):
        parts = list(map(_in_plain_types, parts))
    sites = RobotsSet(pyarrow.concat_tables(parts, promote_options="permissive"), dialect)
    sites.name = listed(names, 3, 200)
    return sites


def _stored_files(name: str) -> Any:
    """Each file is checked by itself, as merging would fill a missing column with nulls."""
    from .parquet import pyarrow, read_whole_table

    hint = ""
    try:
        with Path(name).open("rb") as file:
            table = read_whole_table(file)
        if not {"site", "body"}.issubset(table.column_names):
            hint = " If it is a list of URLs: --urls takes one file a run."
        # Making a set of no rows checks the columns, and costs nothing.
        RobotsSet(table.slice(0, 0))
        return table
    except (pyarrow.ArrowException, TypeError, ValueError) as error:
        raise ValueError(f"{name}: {error}.{hint}") from None


def _in_plain_types(table: Any) -> Any:
    columns = {
        name: table[name].cast(plain_type)
        for name, plain_type in _PLAIN_TYPES.items()
        if name in table.column_names
    }
    return require("pyarrow", "parquet").table(columns)
