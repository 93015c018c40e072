"""Checks the URLs that a site's sitemaps list."""

import os
from pathlib import Path
from typing import NamedTuple

from .. import _core
from .._types import Text
from ..inputs.places import is_site
from ..model.file import RobotsFile
from ..model.verdict_table import VerdictTable, blocked_first
from ..net.background import concurrently, run
from ..net.fetch import Download
from ..net.redirects import absolute
from ..render.words import listed
from ..tables.result import Note, gap
from ..tables.table import Table
from .across_sites import AcrossSites
from .client import Client
from .visit import Visit

MAX_SITEMAPS = 1_000
MAX_URLS = 1_000_000
MAX_HOSTS = 1_000
MAX_URL_BYTES = 128 << 20
# Each may be 50 MiB, and they mostly come from one server.
_AT_A_TIME = 4


class _Listing(NamedTuple):
    is_index: bool
    urls: list[str]
    problem: str | None
    is_public: bool
    size: int = 0


def check_sitemap(
    url: str | os.PathLike[str],
    user_agent: Text,
    *,
    client: Client | None = None,
    max_urls: int = MAX_URLS,
) -> Table:
    """A row for each URL in a site's sitemaps, blocked ones first, each judged by its own host.

    `url` is a site, whose `Sitemap` lines are followed, or a sitemap's URL, or a local file. The
    table's `notes` name each sitemap that could not be read and each limit that was reached.
    """
    name = _core.identify(user_agent).name
    is_local = not (isinstance(url, str) and is_site(url))
    walk = _Walk(Visit(client, None if is_local else str(url)), max_urls)
    if is_local:
        with Path(url).open("rb") as file:
            walk.take(str(url), _read(file.read(_core.SITEMAP_BYTES + 1), is_public=False))
    else:
        walk.start_at(str(url))
    walk.follow()
    table = walk.judge(user_agent)
    subject = {
        "Sitemaps of": _core.redact(os.fspath(url)),
        "Read": listed(walk.read, 4, 200) or "none",
        **table.subject,
    }
    notes = [*walk.notes, *table.notes]
    return VerdictTable(blocked_first(table.storage), f"Sitemap URLs for {name}", notes, subject)


class _Walk:
    def __init__(self, visit: Visit, max_urls: int) -> None:
        self._visit, self._max_urls = visit, max_urls
        self._urls: list[str] = []
        self._bytes_left = MAX_URL_BYTES
        self.read: list[str] = []
        self._queue: list[tuple[str, bool]] = []
        self._seen: set[str] = set()
        self._trusted_sites: set[bytes] = set()
        self.notes: dict[Note, None] = {}

    def _stop(self, limit: str) -> None:
        self.notes[gap(f"Stopped at the limit of {limit}.", "limit")] = None

    def start_at(self, url: str) -> None:
        site = _core.site(url)
        if site.path not in ("", "/", "/robots.txt"):
            return self._enqueue(absolute(url), public_only=False)
        entry = run(self._visit.client.entry(url))
        robots = entry.robots
        if not robots.sitemaps:
            outcome = robots.response.outcome if robots.response else ""
            fault = (
                "could not be read" if robots.availability == "unreachable" else "names no sitemap"
            )
            text = f"{robots.url} ({outcome}) {fault}, so /sitemap.xml was tried."
            is_gap = robots.availability == "unreachable"
            self.notes[
                gap(text, "robots-unreachable") if is_gap else Note(text, "no-sitemap-line")
            ] = None
        for sitemap in robots.sitemaps or [f"{site.origin}/sitemap.xml"]:
            self._enqueue(sitemap, entry.state.is_public)
        return None

    def _enqueue(self, url: str, public_only: bool) -> None:
        if url in self._seen:
            return
        if len(self._seen) == MAX_SITEMAPS:
            self._stop(f"{MAX_SITEMAPS:,} sitemaps")
            return
        self._seen.add(url)
        self._queue.append((url, public_only))

    def follow(self) -> None:
        while self._queue:
            batch, self._queue = self._queue[:_AT_A_TIME], self._queue[_AT_A_TIME:]
            for index, found in sorted(concurrently(self._download, batch, _AT_A_TIME)):
                if isinstance(found, Download):
                    found = _read(found.body, found.is_public)
                self.take(batch[index][0], found)

    async def _download(self, task: tuple[str, bool]) -> Download | _Listing:
        url, public_only = task
        if "://" not in url:
            return _Listing(False, [], "it is not a full URL", public_only)
        try:
            download = await self._visit.get(url, _core.SITEMAP_BYTES, public_only)
        except ValueError as error:
            return _Listing(False, [], str(error), public_only)
        if not download.response.is_success:
            return _Listing(False, [], download.response.outcome, public_only)
        return download

    def take(self, source: str, listing: _Listing) -> None:
        if listing.problem:
            text = f"Warning: {_core.redact(source)[:300]}: {listing.problem[:300]}."
            self.notes[
                gap(text, "unreadable-sitemap", "Mend that sitemap, or stop listing it.")
            ] = None
        self._bytes_left -= listing.size
        if self._bytes_left < 0:
            self._stop(f"{MAX_URL_BYTES >> 20} MiB of URLs")
            self._queue.clear()
            return
        self.read += [_core.redact(source)] * bool(listing.urls or not listing.problem)
        if listing.is_index:
            for url in listing.urls:
                self._enqueue(url, listing.is_public)
            return
        room = self._max_urls - len(self._urls)
        self._urls += listing.urls[:room]
        if not listing.is_public:
            self._trusted_sites.update(_core.sites(listing.urls))
        if len(listing.urls) > room:
            self._stop(f"{self._max_urls:,} URLs")
            self._queue.clear()

    def judge(self, user_agent: Text) -> Table:
        sites = _core.sites(self._urls)
        if len(sites) > MAX_HOSTS:
            self._stop(f"{MAX_HOSTS:,} hosts: URLs of others have no verdict")

        async def find(site: bytes) -> RobotsFile:
            return await self._visit.robots(site, public_only=site not in self._trusted_sites)

        return AcrossSites(find, self._visit.client.concurrency, MAX_HOSTS).check_many(
            self._urls, user_agent
        )


def _read(content: bytes, is_public: bool) -> _Listing:
    if content.startswith(b"\x1f\x8b"):
        try:
            content = _core.decompress(content, "gzip", _core.SITEMAP_BYTES + 1)
        except ValueError:
            return _Listing(False, [], "it cannot be decompressed", is_public)
    sitemap = _core.read_sitemap(content)
    return _Listing(sitemap.is_index, sitemap.urls, sitemap.problem, is_public, sitemap.size)
