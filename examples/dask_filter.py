"""Keeps the URLs that may be used for AI training, on a Dask cluster.

    python dask_filter.py robots.parquet urls.parquet kept [PARTITIONS]

Files and URLs are shuffled by host, so each task holds only the files of its own URLs. Point
`Client` at a scheduler, and give paths in shared storage, to go beyond one machine.
"""

import sys

import dask
import dask.dataframe
import pandas
import robotsfile
from dask.distributed import Client


def with_host(rows: pandas.DataFrame, column: str) -> pandas.DataFrame:
    """Not the whole origin, since a bare domain's file covers both schemes."""
    hosts = (
        robotsfile.origins(rows[column]).astype("string").str.replace(r"^\w+://", "", regex=True)
    )
    return rows.assign(_host=hosts.fillna(""))


def by_host(path: str, column: str, partitions: int) -> dask.dataframe.DataFrame:
    rows = dask.dataframe.read_parquet(path).map_partitions(with_host, column)
    return rows.shuffle("_host", npartitions=partitions)


def keep(files: pandas.DataFrame, urls: pandas.DataFrame, path: str) -> pandas.Series:
    """Writes one partition's usable rows, and counts its verdicts."""
    sites = robotsfile.RobotsSet(files)
    allowed = sites.compare_many(urls["url"], "ai-training", "ai-train").to_pandas()["allowed"]
    urls[allowed.fillna(False).to_numpy(bool)].drop(columns="_host").to_parquet(path, index=False)
    counts = {"kept": allowed.sum(), "refused": (~allowed).sum(), "unknown": allowed.isna().sum()}
    return pandas.Series(counts)


def main(files_path: str, urls_path: str, output: str, partitions: int = 8) -> None:
    files = by_host(files_path, "site", partitions).to_delayed()
    urls = by_host(urls_path, "url", partitions).to_delayed()
    tasks = [
        dask.delayed(keep)(*pair, f"{output}-{number}.parquet")
        for number, pair in enumerate(zip(files, urls, strict=True))
    ]
    print(sum(dask.compute(*tasks)).to_dict())


if __name__ == "__main__":
    # Bodies are bytes, which Dask would otherwise take for text.
    dask.config.set({"dataframe.convert-string": False})
    with Client(n_workers=2, host="127.0.0.1", dashboard_address=None):
        main(*sys.argv[1:4], *map(int, sys.argv[4:]))
