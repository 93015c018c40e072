"""Audits many stored robots.txt files on a Dask cluster.

Point `Client` at a real scheduler, and read the bag from storage, to go beyond one machine.
"""

from collections import Counter
from collections.abc import Iterable

import dask.bag
import robotsfile
from dask.distributed import Client


def count_blocks(files: Iterable[tuple[str, robotsfile.RobotsFile]]) -> list[Counter[str]]:
    """For one partition, how many sites shut each AI crawler out."""
    table = robotsfile.audit(dict(files), crawlers="ai")
    return [Counter(row.crawler for row in table if row.access == "none")]


if __name__ == "__main__":
    blocked = ["GPTBot", "GPTBot", "CCBot", "nobody"] * 500
    files = [
        (f"site{number}.example", robotsfile.RobotsFile(f"User-agent: {name}\nDisallow: /"))
        for number, name in enumerate(blocked)
    ]
    with Client(n_workers=2, host="127.0.0.1", dashboard_address=None):
        counts = dask.bag.from_sequence(files, npartitions=8).map_partitions(count_blocks).compute()
    print(sum(counts, Counter()).most_common())
