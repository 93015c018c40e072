"""Opens the stored files that `--archive` names."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .._extras import require
from .._types import Dialect
from ..model.site_set import RobotsSet, dated_files, set_of_versions
from ..model.stored_rows import ColumnNames, columns_of_table, has_captures
from ..render.words import listed
from .containers import PARQUET_START
from .paths import files_at

_KINDS = {PARQUET_START: "Parquet", b"SQLi": "store"}


def _kind_of(name: str) -> str:
    # A pipe can be read only once, and only a WARC file can be read from one.
    if Path(name).is_fifo():
        return "WARC"
    with Path(name).open("rb") as file:
        return _KINDS.get(file.read(4), "WARC")


def archive_files(paths: Sequence[str]) -> list[str]:
    """Each path is a file, a folder or a pattern."""
    names = dict.fromkeys(str(found.path) for path in paths for found in files_at(path))
    beside_stores = {name + ending for name in names for ending in ("-wal", "-shm", "-watch")}
    return [name for name in names if name not in beside_stores]


def read_archives(paths: Sequence[str], dialect: Dialect) -> RobotsSet:
    """Reads WARC files, stores, or Parquet files with a row for each site or capture."""
    names = archive_files(paths)
    name_by_kind = {_kind_of(name): name for name in names}
    if "Parquet" in name_by_kind:
        parts = [_stored_files(name) for name in names if _kind_of(name) == "Parquet"]
    if len(name_by_kind) > 1:
        examples = " and ".join(list(name_by_kind.values())[:2])
        raise ValueError(
            f"the archives must be all WARC, all Parquet or all stores, unlike {examples}"
        )
    if "WARC" in name_by_kind:
        return RobotsSet.from_warc(names, dialect)
    name = listed(names, 3, 200)
    sites = _of_stores(names, dialect) if "store" in name_by_kind else _of_tables(parts, dialect)
    if not len(sites):
        raise ValueError(f"there is no robots.txt in {name}")
    sites.name = name
    return sites


def _of_stores(names: Sequence[str], dialect: Dialect) -> RobotsSet:
    from ..net.store import Store

    versions = [version for name in names for version in Store.existing(name).all_versions()]
    return set_of_versions(dated_files(versions, dialect), [], dialect)


def _of_tables(parts: list[Any], dialect: Dialect) -> RobotsSet:
    pyarrow = require("pyarrow", "parquet")
    if len({has_captures(part.column_names) for part in parts}) > 1:
        raise ValueError("some of the archives have a row for each site, and some for each capture")
    if any(part.schema != parts[0].schema for part in parts):
        parts = list(map(_in_plain_types, parts))
    return RobotsSet(pyarrow.concat_tables(parts, promote_options="permissive"), dialect)


def _stored_files(name: str) -> Any:
    """Each file is checked by itself, as merging would fill a missing column with nulls."""
    from .parquet import pyarrow, read_whole_table

    hint = ""
    try:
        table = read_whole_table(name)
        if "body" not in table.column_names:
            hint = " If it is a list of URLs, it is no archive, and --urls takes one file a run."
        columns_of_table(table, ColumnNames())
        return table
    except (pyarrow.ArrowException, TypeError, ValueError) as error:
        raise ValueError(f"{name}: {error}.{hint}") from None


def _in_plain_types(table: Any) -> Any:
    """Files whose schemas differ are cast to the same types, so that they can be joined."""
    texts = ["site", "url", "location", "availability", "error", "digest", "seen", "original_seen"]
    types = dict.fromkeys(texts, "large_string") | {"body": "large_binary", "status": "float64"}
    names = [name for name in types if name in table.column_names]
    columns = {name: _in_utc(table[name]).cast(types[name]) for name in names}
    return require("pyarrow", "parquet").table(columns)


def _in_utc(column: Any) -> Any:
    """A time with no zone counts as UTC. To spell one with a zone, pyarrow would need a database
    that Windows does not have."""
    if getattr(column.type, "tz", None):
        return column.cast(require("pyarrow", "parquet").timestamp(column.type.unit))
    return column
