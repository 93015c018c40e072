"""Opens the stored files that `--archive` names."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .._extras import require
from .._types import Dialect
from ..model.site_set import RobotsSet
from ..render.words import listed


def is_parquet(name: str) -> bool:
    with Path(name).open("rb") as file:
        return file.read(4) == b"PAR1"


def read_archives(names: Sequence[str], dialect: Dialect) -> RobotsSet:
    """WARC files, or Parquet files with the columns site, body and perhaps status."""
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
    pyarrow = require("pyarrow", "parquet")
    try:
        table = require("pyarrow.parquet", "parquet").ParquetFile(name).read()
        RobotsSet(table.slice(0, 0))
        return table
    except (pyarrow.ArrowException, TypeError, ValueError) as error:
        hint = " If it is a list of URLs: --urls takes one file a run." * (
            "no column" in str(error)
        )
        raise ValueError(f"{name}: {error}.{hint}") from None


def _in_plain_types(table: Any) -> Any:
    types = {"site": "large_string", "body": "large_binary", "status": "float64"}
    types |= dict.fromkeys(("availability", "error"), "large_string")
    columns = {name: table[name].cast(types[name]) for name in types if name in table.column_names}
    return require("pyarrow", "parquet").table(columns)
