"""Checks a whole site, politely."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ... import _core
from ..._types import Text, UrlObject
from ...client.client import Client
from ...client.site_check import SiteCheck
from ...model.catalogue import crawler_names
from ...model.diff import Diff
from ...model.file import RobotsFile, placed_at
from ...model.page_list import PageList, page_list
from ...net.background import concurrently, run
from ...net.fetch import Download
from ...render.progress import Advance, progress_bar
from ...render.words import moment
from ...tables.frames import readable
from ...tables.table import Table
from ...tables.weights import WeightsArgument
from ..audit.auditor import Auditor
from ..audit.result import Audit
from ..page.check import MAX_BYTES, judge_page
from ..page.result import Page
from ..sitemap.walk import SitemapWalk
from . import serving
from .checked import CRAWLER
from .result import Report
from .sample import sample

PAGES = 20
AT_A_TIME = 4
_SETS = ("search", "ai")


def report(
    site: str | UrlObject,
    robots: RobotsFile | Text | None = None,
    urls: Iterable[object] | None = None,
    *,
    weights: WeightsArgument = None,
    pages: int = PAGES,
    prepared_by: str | None = None,
    client: Client | None = None,
    progress: bool = True,
) -> Report:
    """Checks a whole site: how robots.txt is served, the file, who may crawl, sitemaps and pages.

    `robots` is a draft to try in place of the live file, with which it is also compared. With the
    site's `urls`, and `weights` such as their clicks, it says what each rule costs. At most `pages`
    pages are fetched, blocked ones too, four at a time. `prepared_by` is the name that
    the first page gives as its author.
    """
    result = Reporter(_core.plain_url(site), robots, client).run(urls, weights, pages, progress)
    result.prepared_by = prepared_by
    return result


class _Listed(NamedTuple):
    """The user's list, and the file that covers it."""

    robots: RobotsFile
    pages: PageList


class Reporter:
    def __init__(self, site: str, draft: RobotsFile | Text | None, client: Client | None) -> None:
        self._site = site
        self._site_check = SiteCheck(client or Client(concurrency=AT_A_TIME), site, draft)

    def run(
        self,
        urls: Iterable[object] | None,
        weights: WeightsArgument,
        pages: int,
        progress: bool,
        place: Callable[[RobotsFile], RobotsFile] = lambda robots: robots,
    ) -> Report:
        """`place` may make the file another site's, for the URLs."""
        if pages < 0:
            raise ValueError("pages cannot be negative")
        if urls is None and weights is not None:
            raise ValueError("weights need urls")
        with progress_bar("Checking the site", 2 + pages, progress) as advance:
            result = self._check_file()
            advance(1)
            if result.robots.availability == "unreachable":
                return result
            # The list is read several times, which an iterator does not allow.
            if isinstance(urls, Iterator):
                urls = list(urls)
            listed = None if urls is None else self._check_list(result, urls, weights, place)
            result.sitemap = self._check_sitemaps(result.site)
            advance(1)
            self._check_sample(result, listed, pages, advance)
        return result

    def _check_sample(
        self, result: Report, listed: _Listed | None, count: int, advance: Advance
    ) -> None:
        weights = None
        if listed and listed.pages.weight and count:
            weights = listed.pages.weights_by_page(listed.robots)
        pages = self._check_pages(sample(result, count, weights), advance)
        patience = self._site_check.page_patience
        result.pages = [page for page in pages if page.url not in patience.skipped]
        result.sample_notes = tuple(patience.notes())
        if weights:
            result.page_weights = {page.url: weights.of(page.url) for page in result.pages}
        if listed:
            with_redirects = listed.pages._replace(seen_redirects=result.seen_redirects())
            result.judge_list(listed.robots, with_redirects)

    def _check_file(self) -> Report:
        site_check = self._site_check
        named = run(site_check.named_entry(self._site))
        home = serving.home_of(named.robots)
        self._is_public = named.state.is_public
        live = run(site_check.live_robots(home, self._is_public))
        robots = run(site_check.robots(home, self._is_public))
        served = serving.survey(site_check, live, self._is_public)
        result = Report(home, moment(), robots, robots.diagnostics(), served)
        result.changes = Diff(live, robots) if site_check.draft else None
        if robots.availability != "unreachable":
            result.access = {name: _access(home, robots, name) for name in _SETS}
        return result

    def _check_sitemaps(self, home: str) -> Table:
        walk = SitemapWalk(self._site_check)
        # The site as it was given may have a password, which its origin lacks.
        start = self._site if home == self._site_check.home else home
        walk.start_at_site(start, lambda robots: _meant_sitemaps(robots, home))
        return walk.check(home, CRAWLER)

    def _check_list(
        self,
        result: Report,
        urls: Any,
        weights: WeightsArgument,
        place: Callable[[RobotsFile], RobotsFile],
    ) -> _Listed:
        """A list may spell the site in any of its ways, and the file of the commonest judges it."""
        origins = Counter(_core.origins(readable(urls)).values("origin"))
        twins = (
            one for one, _ in origins.most_common() if one and _core.are_twins(one, result.site)
        )
        origin = next(twins, result.site)
        robots = place(run(self._site_check.robots(origin, self._is_public)))
        if result.changes is not None:
            live = place(placed_at(result.changes.old, origin, robots.dialect))
            result.changes = Diff(live, robots, None, urls, weights)
        result.traffic = robots.check_many(urls, CRAWLER, weights)
        values = None if weights is None else result.traffic["weight"]
        result.coverage = robots.coverage(urls, CRAWLER, values)
        return _Listed(robots, page_list(urls, weights))

    def _check_pages(self, urls: Sequence[str], advance: Advance) -> list[Page]:
        async def download(url: str) -> Download:
            return await self._site_check.get(url, MAX_BYTES, self._is_public)

        pages = []
        for start in range(0, len(urls), AT_A_TIME):
            batch = urls[start : start + AT_A_TIME]
            for _, found in sorted(concurrently(download, batch, AT_A_TIME)):
                pages.append(judge_page(self._site_check, found, CRAWLER))
                advance(1)
        return pages


def _meant_sitemaps(robots: RobotsFile, home: str) -> list[str]:
    """A line that gives only a path is a task of its own, and need not leave pages unchecked."""
    if all("://" in sitemap for sitemap in robots.sitemaps):
        return robots.sitemaps
    others = [check.code for check in _core.checks() if check.code != "relative-sitemap"]
    return placed_at(robots, home, robots.dialect).fix(unsafe=True, ignore=others).sitemaps


def _access(home: str, robots: RobotsFile, crawler_set: str) -> Audit:
    auditor = Auditor(crawler_names(crawler_set))
    auditor.add_files({home: robots})
    return auditor.result()
