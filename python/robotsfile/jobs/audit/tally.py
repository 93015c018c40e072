"""What an audit's rows add up to, by site and by crawler."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from ... import _core
from ...tables.table import Table


class Known(NamedTuple):
    """What the catalogue says of a crawler. `place` is its row there."""

    operator: str
    purpose: str
    is_main: bool
    place: int


@cache
def _catalogue() -> dict[str, Known]:
    main = set(_core.named_crawlers(["common"], [], False))
    return {
        row.crawler.lower(): Known(row.operator or "", row.purpose or "", row.crawler in main, at)
        for at, row in enumerate(Table(_core.catalogue()))
    }


def known(crawler: str) -> Known:
    return _catalogue().get(crawler.lower()) or Known("", "", False, len(_catalogue()))


@dataclass
class Counts:
    """How many rows have a verdict, and how many of those are bad news for the crawler.

    `stricter` counts those that let it in, but to less than Googlebot.
    """

    rows: int = 0
    checked: int = 0
    blocked: int = 0
    stricter: int = 0

    def add(self, access: str | None, versus_search: str | None) -> None:
        self.rows += 1
        if access is not None:
            self.checked += 1
        if access == "none":
            self.blocked += 1
        elif versus_search == "worse":
            self.stricter += 1

    @property
    def share(self) -> float:
        return self.blocked / self.checked if self.checked else 0


@dataclass
class SiteGroups:
    """Each site is in one group, by how many of the crawlers it blocks from every URL."""

    blocking_all: list[str] = field(default_factory=list)
    blocking_some: list[str] = field(default_factory=list)
    blocking_none: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)

    @property
    def blocking(self) -> int:
        return len(self.blocking_all) + len(self.blocking_some)

    @property
    def checked(self) -> int:
        return self.blocking + len(self.blocking_none)


class Tally:
    """If stacked audits have a site and crawler twice, the last row counts."""

    def __init__(self, audit: Table) -> None:
        self.rows: defaultdict[str, dict[str, int]] = defaultdict(dict)
        """The number of each site's row for each crawler."""
        for row, (site, crawler) in enumerate(zip(audit["site"], audit["crawler"], strict=True)):
            self.rows[site][crawler] = row
        self.by_site: defaultdict[str, Counts] = defaultdict(Counts)
        self.by_crawler: defaultdict[str, Counts] = defaultdict(Counts)
        access, versus_search = audit["access"], audit["versus_search"]
        for site, rows in self.rows.items():
            for crawler, row in rows.items():
                self.by_site[site].add(access[row], versus_search[row])
                self.by_crawler[crawler].add(access[row], versus_search[row])
        self.groups = self._groups()

    def _groups(self) -> SiteGroups:
        groups = SiteGroups()
        for site, counts in self.by_site.items():
            if counts.blocked == counts.rows:
                groups.blocking_all.append(site)
            elif counts.blocked:
                groups.blocking_some.append(site)
            elif counts.checked == counts.rows:
                groups.blocking_none.append(site)
            else:
                # With even one verdict missing, a site cannot be said to block none.
                groups.unchecked.append(site)
        return groups

    def ranked_sites(self) -> list[str]:
        """Those with any verdict, the strictest first."""
        sites = {site: counts for site, counts in self.by_site.items() if counts.checked}
        return sorted(sites, key=lambda site: (-sites[site].blocked, -sites[site].stricter))

    def ranked_crawlers(self, crawlers: Iterable[str]) -> list[str]:
        """An operator's crawlers stand together, at the rank of the one that is blocked most."""

        def rank(crawler: str) -> tuple[float, int]:
            return -self.by_crawler[crawler].share, known(crawler).place

        by_operator: defaultdict[str, list[str]] = defaultdict(list)
        for crawler in sorted(crawlers, key=rank):
            by_operator[known(crawler).operator or crawler].append(crawler)
        return [crawler for together in by_operator.values() for crawler in together]
