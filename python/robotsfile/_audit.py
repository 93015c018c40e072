"""Which crawlers each of many sites lets in."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

from . import _core
from ._catalogue import crawler_names
from ._file import RobotsFile, as_file
from ._records import Text
from ._stances import audit_table, stances
from ._table import Table
from .display.progress import progress_bar
from .net.client import Client
from .net.pool import concurrently


class Audit:
    """An audit under way, whose finished rows outlive an interruption."""

    def __init__(self, crawlers: str | Iterable[str], client: Client | None) -> None:
        self._crawlers = crawler_names(crawlers)
        for crawler in self._crawlers:
            _core.identify(crawler)
        # Each site is asked once, so a large cache would only hold memory.
        self._client = client or Client(max_sites=256)
        self._rows: dict[int, list[tuple[Any, ...]]] = {}
        self._total = 0

    def run(self, sites: Iterable[object], progress: bool) -> None:
        sites = list(sites)
        self._total = len(sites)
        with progress_bar("Auditing sites", len(sites), progress) as advance:
            for index, rows in concurrently(self._judge, sites):
                self._rows[index] = rows
                advance(1)

    def add_files(self, files: Mapping[str, RobotsFile | Text]) -> None:
        self._total = len(files)
        for index, (name, file) in enumerate(files.items()):
            self._rows[index] = list(stances(str(name), as_file(file), self._crawlers))

    def _judge(self, site: object) -> list[tuple[Any, ...]]:
        name = site if isinstance(site, str | bytes) else str(site)
        try:
            robots: RobotsFile | ValueError = self._client.robots(name)
        except ValueError as error:
            robots = error
        return list(stances(_core.redact(name).strip(), robots, self._crawlers))

    def table(self) -> Table:
        done = len(self._rows)
        notes = [f"Interrupted after {done:,} of {self._total:,} sites."] * (done < self._total)
        return audit_table(
            chain.from_iterable(rows for _, rows in sorted(self._rows.items())), notes
        )


def audit(
    sites: Iterable[str] | Mapping[str, RobotsFile | Text],
    crawlers: str | Iterable[str] = "ai",
    *,
    client: Client | None = None,
    progress: bool = True,
) -> Table:
    """A row for each site and crawler, saying how much the crawler may fetch, and why.

    `sites` are domains or URLs, which are fetched concurrently, or a mapping from a name to a file
    in hand. `crawlers` is "ai", "search", "common", "all" or a list.

    `reason` is "blocked-by-name", "blocked-by-fallback", "blocked-by-global", "partly-restricted",
    "open", "no-robots-file", "unreachable" or "invalid-site". For the last two `access` is None,
    because a failure is no choice of the site's.
    """
    if hasattr(sites, "columns"):
        raise TypeError("sites must be one column, not a whole table: pick it, as in frame['site']")
    run = Audit(crawlers, client)
    if isinstance(sites, Mapping):
        run.add_files(sites)
    else:
        run.run([sites] if isinstance(sites, str) else sites, progress)
    return run.table()
