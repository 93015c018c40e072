"""Checks the URLs that a site's sitemaps list."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from operator import attrgetter
from pathlib import Path

from ... import _core
from ..._types import Text, UrlObject
from ...client.across_sites import AcrossSites
from ...client.client import Client
from ...client.site_check import SiteCheck, image_crawler
from ...inputs.places import is_site
from ...model.catalogue import require_one_crawler
from ...model.file import RobotsFile
from ...model.verdict_table import blocked_first
from ...net.background import run
from ...net.fetch import Download
from ...net.redirects import absolute, why_unread
from ...net.response import FetchFailure
from ...render.progress import progress_bar
from ...render.words import listed
from ...tables.result import Note, gap
from ...tables.table import Table, columns_from_rows
from .result import SitemapUrls

MAX_SITEMAPS = 1_000
MAX_URLS = 1_000_000
MAX_HOSTS = 1_000
MAX_URL_BYTES = 128 << 20
_LISTED = {"url": "text", "kind": "category", "sitemap": "category", "lastmod": "text"}


def check_sitemap(
    url: str | UrlObject | os.PathLike[str],
    user_agent: Text,
    *,
    robots: RobotsFile | Text | None = None,
    client: Client | None = None,
    max_urls: int = MAX_URLS,
    progress: bool = True,
) -> SitemapUrls:
    """A row for each page in a site's sitemaps, blocked ones first, each judged by its own host.

    `url` is a site, whose `Sitemap` lines are followed, or a sitemap's URL, or a local file.
    `robots` is a draft to try in place of the site's own file. A sitemap, image or hreflang URL has
    a row only if it is not allowed, and `kind` says which it is. The table's `notes` name each
    sitemap that could not be read and each limit that was reached. A host that keeps failing is
    given up, and `skipped_sitemaps` has what was left.
    """
    url = _core.plain_url(url)
    is_local = not (isinstance(url, str) and is_site(url))
    require_one_crawler(user_agent)
    site_check = SiteCheck(client, None if is_local else str(url), robots)
    walk = SitemapWalk(site_check, max_urls, progress)
    if is_local:
        walk.start_with(Path(url))
    else:
        walk.start_at(str(url))
    return walk.check(os.fspath(url), user_agent)


class SitemapWalk:
    """Follows sitemaps and their indexes up to the limits, and judges the URLs that they list."""

    def __init__(
        self, site_check: SiteCheck, max_urls: int = MAX_URLS, progress: bool = False
    ) -> None:
        self._progress = progress
        self._site_check = site_check
        self._max_urls = max_urls
        self._urls_left = max_urls
        self._bytes_left = MAX_URL_BYTES
        # The pages, and the other URLs, of each sitemap that was read.
        self._pages: dict[str, _core.Columns] = {}
        self._links: dict[str, _core.Columns] = {}
        self._read: list[str] = []
        # Each sitemap that is still to fetch, and whether it must be at a public address.
        self._queue: dict[str, bool] = {}
        self._is_full = False
        self._listed_in: dict[str, str | None] = {}
        self._redirects: dict[str, tuple[str, ...]] = {}
        # Only these sites may be at a private address.
        self._trusted_sites: set[bytes] = set()
        self._notes: dict[Note, None] = {}

    def _add_note(self, note: Note) -> None:
        """The notes are the keys of a dict, which keeps each once and in order."""
        self._notes[note] = None

    def _stop(self, limit: str) -> None:
        self._add_note(gap(f"Stopped at the limit of {limit}.", "limit"))

    def start_with(self, path: Path) -> None:
        with path.open("rb") as file:
            sitemap = _core.read_sitemap(file.read(_core.SITEMAP_BYTES + 1))
        self._take(str(path), sitemap, is_public=False)
        origins = _core.origins(sitemap.sitemaps or sitemap.pages).values("origin")
        counts = Counter(origin for origin in origins if origin)
        if counts:
            self._site_check.home = max(counts, key=counts.__getitem__)

    def start_at(self, url: str) -> None:
        """The URL is a sitemap's, unless it has no path."""
        if _core.site(url).path in ("", "/", "/robots.txt"):
            self.start_at_site(url)
        else:
            self._trusted_sites.update(_core.sites([absolute(url)]))
            self._enqueue(absolute(url), None, public_only=False)

    def start_at_site(
        self, url: str, sitemaps_of: Callable[[RobotsFile], list[str]] = attrgetter("sitemaps")
    ) -> None:
        site = _core.site(url)
        with progress_bar("Fetching robots.txt", 1, self._progress):
            entry = run(self._site_check.named_entry(url))
        sitemaps = self._named_sitemaps(entry.robots, site.origin, sitemaps_of)
        if not sitemaps:
            self._add_note(_no_sitemap_note(entry.robots))
            sitemaps = [f"{site.origin}/sitemap.xml"]
        for sitemap in sitemaps:
            self._enqueue(sitemap, None, entry.state.is_public)

    def _named_sitemaps(
        self, live: RobotsFile, origin: str, sitemaps_of: Callable[[RobotsFile], list[str]]
    ) -> list[str]:
        draft = self._site_check.draft
        sitemaps = sitemaps_of(draft) if draft else []
        origins = _core.origins(sitemaps).values("origin")
        if any(other and _core.are_twins(other, origin) for other in origins):
            return sitemaps
        # A draft that names no sitemap of this site would be tried on none of its URLs.
        return [*sitemaps, *sitemaps_of(live)]

    def _enqueue(self, url: str, index: str | None, public_only: bool) -> None:
        if url in self._listed_in:
            return
        if len(self._listed_in) == MAX_SITEMAPS:
            self._stop(f"{MAX_SITEMAPS:,} sitemaps")
            return
        self._listed_in[url] = index
        if problem := _why_not_fetchable(url):
            self._unreadable(url, problem)
            return
        self._queue[url] = public_only
        if not public_only:
            self._trusted_sites.update(_core.sites([url]))

    def _follow(self) -> None:
        """Reads the sitemaps that are known, then those that they list, and so on."""
        while self._queue and not self._is_full:
            level, self._queue = self._queue, {}
            with (
                progress_bar("Reading sitemaps", len(level), self._progress) as advance,
                closing(self._site_check.get_sitemaps(level).run(advance)) as downloads,
            ):
                for url, download in downloads:
                    self._take_download(url, download)
                    if self._is_full:
                        break

    def _take_download(self, url: str, download: Download) -> None:
        response = download.response
        if not response.is_success:
            self._unreadable(url, response.failure or why_unread(response))
            return
        self._redirects[url] = response.redirects
        if not download.is_public:
            self._trusted_sites.update(_core.sites(response.redirects))
        self._take(url, _core.read_sitemap(download.body), download.is_public)

    def _unreadable(self, source: str, problem: str) -> None:
        text = f"Warning: {_core.redact(source)[:300]}: {problem[:300]}."
        if isinstance(problem, FetchFailure) and problem.is_ours:
            note = gap(text, "not-checked", "Mend the proxy or its settings, and try again.")
        else:
            note = gap(text, "unreadable-sitemap", "Mend that sitemap, or stop listing it.")
        self._add_note(note)

    def _take(self, source: str, sitemap: _core.Sitemap, is_public: bool) -> None:
        name = _core.redact(source)
        if sitemap.problem:
            self._unreadable(source, sitemap.problem)
        for flaw in sitemap.flaws:
            advice = "It was read all the same, but a search engine may refuse it."
            text = f"Warning: {name[:300]}: {flaw}."
            self._add_note(Note(text, "malformed-sitemap", "warning", advice=advice))
        self._bytes_left -= sitemap.size
        if self._bytes_left < 0:
            self._stop(f"{MAX_URL_BYTES >> 20} MiB of URLs")
            self._is_full = True
            return
        if len(sitemap.pages) or sitemap.sitemaps:
            self._read.append(source)
        for url in sitemap.sitemaps:
            self._enqueue(url, name, is_public)
        pages = sitemap.pages.slice(0, self._urls_left)
        for kept, entries in ((self._pages, pages), (self._links, sitemap.links)):
            kept[source] = entries.labelled("sitemap", name).select({key: key for key in _LISTED})
            if not is_public:
                self._trusted_sites.update(_core.sites(entries))
        self._urls_left -= len(pages)
        if len(pages) < len(sitemap.pages):
            self._stop(f"{self._max_urls:,} URLs")
            self._is_full = True

    def check(self, source: str, user_agent: Text) -> SitemapUrls:
        self._follow()
        with progress_bar("Judging their URLs", 1, self._progress):
            return self._result(source, user_agent)

    def _result(self, source: str, user_agent: Text) -> SitemapUrls:
        pages = self._judge(self._stacked(self._pages), user_agent)
        if not (pages or any(note.is_gap for note in self._notes)):
            self._unreadable(source, "its indexes lead to no page")
        notes = [*pages.notes, *self._site_check.draft_notes()]
        sitemaps = self._judge(self._fetched_sitemaps(), user_agent)
        image_links, other_links = self._images_and_other_links()
        images = self._judge(image_links, image_crawler(user_agent))
        others = self._judge(other_links, user_agent)
        notes += [*sitemaps.notes, *images.notes, *others.notes]
        parts = [
            _not_allowed(sitemaps, pages),
            pages.storage,
            _not_allowed(images, pages),
            _not_allowed(others, pages),
        ]
        columns = blocked_first(_core.Columns.concat(parts))
        subject = {
            "Sitemaps of": _core.redact(source),
            "Read": listed(list(map(_core.redact, self._as_listed(self._read))), 4, 200) or "none",
            **pages.subject,
            **self._site_check.subject,
        }
        title = f"Sitemap URLs for {_core.identify(user_agent).name}"
        patience = self._site_check.sitemap_patience
        result = SitemapUrls(columns, title, [*patience.notes(), *self._notes, *notes], subject)
        result.skipped_sitemaps = tuple(map(_core.redact, patience.skipped))
        return result

    def _as_listed(self, sources: Iterable[str]) -> list[str]:
        """The sitemaps of a failing host are read out of order. A local file comes first."""
        places = {url: place for place, url in enumerate(self._listed_in)}
        return sorted(sources, key=lambda source: places.get(source, -1))

    def _stacked(self, by_source: Mapping[str, _core.Columns]) -> _core.Columns:
        parts = [by_source[source] for source in self._as_listed(by_source)]
        return _core.Columns.concat([columns_from_rows(_LISTED, []), *parts])

    def _fetched_sitemaps(self) -> _core.Columns:
        """A row for each sitemap that was fetched, and for each URL that it redirected to."""
        fetched = [url for url in self._as_listed(self._read) if url in self._listed_in]
        rows = [
            (hop, "sitemap", self._listed_in[url], None)
            for url in fetched
            for hop in (url, *self._redirects.get(url, ()))
        ]
        return columns_from_rows(_LISTED, rows)

    def _images_and_other_links(self) -> tuple[_core.Columns, _core.Columns]:
        links = self._stacked(self._links)
        kinds = links.values("kind")
        images = [row for row, kind in enumerate(kinds) if kind == "image"]
        others = [row for row, kind in enumerate(kinds) if kind != "image"]
        return links.take(images), links.take(others)

    def _judge(self, entries: _core.Columns, user_agent: Text) -> Table:
        if len(_core.sites(entries)) > MAX_HOSTS:
            self._stop(f"{MAX_HOSTS:,} hosts: URLs of others have no verdict")

        async def find(site: bytes) -> RobotsFile:
            return await self._site_check.robots(site, public_only=site not in self._trusted_sites)

        sites = AcrossSites(find, self._site_check.client.concurrency, MAX_HOSTS)
        table = sites.check_many(Table(entries), user_agent)
        details = entries.select({key: key for key in _LISTED if key != "url"})
        columns = table.storage.insert(len(table.columns), details)
        return Table(columns, "", table.notes, table.subject)


def _why_not_fetchable(url: str) -> str | None:
    if "://" not in url:
        return "it is not a full URL"
    try:
        _core.site(url)
    except ValueError as error:
        return str(error)
    return None


def _no_sitemap_note(robots: RobotsFile) -> Note:
    outcome = robots.response.outcome if robots.response else ""
    if robots.availability == "unreachable":
        text = f"{robots.url} ({outcome}) could not be read, so /sitemap.xml was tried."
        return gap(text, "robots-unreachable")
    text = f"{robots.url} ({outcome}) names no sitemap, so /sitemap.xml was tried."
    return Note(text, "no-sitemap-line")


def _not_allowed(table: Table, pages: Table) -> _core.Columns:
    """The first row of each URL that is not allowed, unless it is also a blocked page."""
    rows = _core.Columns.concat([table.storage.filter("allowed", flag) for flag in (False, None)])
    first_rows: dict[str, int] = {}
    for row, url in enumerate(rows.values("url")):
        first_rows.setdefault(url, row)
    if first_rows:
        for url in pages.storage.filter("allowed", False).values("url"):
            first_rows.pop(url, None)
    return rows.take(list(first_rows.values()))
