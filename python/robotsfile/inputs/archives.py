"""Opens the stored files that `--archive` names."""

from collections.abc import Sequence
from pathlib import Path

from .._extras import require
from .._types import Dialect
from ..model.site_set import RobotsSet


def is_parquet(name: str) -> bool:
    with Path(name).open("rb") as file:
        return file.read(4) == b"PAR1"


def read_archives(names: Sequence[str], dialect: Dialect) -> RobotsSet:
    """WARC files, or Parquet files with the columns site, body and perhaps status."""
    tables = [name for name in names if is_parquet(name)]
    if not tables:
        return RobotsSet.from_warc(names, dialect)
    if len(tables) < len(names):
        raise ValueError("the archives must be all WARC files or all Parquet files")
    pyarrow = require("pyarrow", "parquet")
    from pyarrow.parquet import ParquetFile

    try:
        parts = [ParquetFile(name).read() for name in names]
        sites = RobotsSet(pyarrow.concat_tables(parts, promote_options="permissive"), dialect)
    except (pyarrow.ArrowException, TypeError, ValueError) as error:
        raise ValueError(f"{names[0]}: {error}") from None
    sites.name = ", ".join(names[:3]) + ", ..." * (len(names) > 3)
    return sites
