"""The fetches of one check of a site: its pages, its sitemaps, and the files that judge them."""

import time
from collections.abc import Mapping

from .. import _core
from .._types import Text
from ..model.file import RobotsFile, as_file, placed_at
from ..model.provenance import describe, name_of
from ..net.fetch import Download
from ..net.redirects import absolute
from ..net.response import FetchFailure, Response
from ..render.words import listed
from ..tables.result import Note, gap
from .across_sites import AcrossSites
from .cache import Entry
from .client import Client, JobAccess
from .downloads import Downloads
from .patience import Patience

_SKIPPED = Response(None, error=FetchFailure("other", "not asked for, as its host keeps failing"))


class SiteCheck:
    """The user's credentials go to the origin that the user named, and no document adds any.

    A `draft` stands in for the robots.txt of `home`, on either scheme and with or without `www`.
    The coroutines are for the background loop.
    """

    def __init__(
        self, client: Client | None, start: str | None, draft: RobotsFile | Text | None = None
    ) -> None:
        self.client = client or Client()
        self._access = JobAccess(self.client)
        self.draft = None if draft is None else as_file(draft, self.client.dialect)
        if self.draft and self.draft.availability == "unreachable":
            raise ValueError(f"{describe(self.draft)} is unreachable, so it cannot be tried")
        if self.draft and _core.hides_rules(self.draft):
            problem = _core.file_problem(self.draft)
            why = f": {problem.message}. {problem.advice}" if problem else ""
            raise ValueError(f"{name_of(self.draft)} is no robots.txt, so it cannot be tried{why}")
        self.home: str | None = None
        self._start = start
        self._logins: dict[str, bytes | None] = {}
        self._drafts: dict[str, RobotsFile] = {}
        self._outages: dict[tuple[str, bool], RobotsFile] = {}
        self.page_patience = Patience("page", self.is_home)
        self.sitemap_patience = Patience("sitemap", self.is_home)
        if start:
            site = _core.site(start)
            self.home = site.origin
            self._logins[site.origin] = site.credentials

    def is_home(self, url: str) -> bool:
        return bool(self.home and _core.are_twins(_core.site(url).origin, self.home))

    async def get(self, url: str, limit: int, public_only: bool) -> Download:
        """A page. If its host is given up, it fails at once, and `page_patience` has its URL."""
        origin = _core.site(url).origin
        if not self.page_patience.allows(origin, {}):
            url = absolute(url)
            self.page_patience.skipped.append(url)
            return Download(url, url, _SKIPPED, {}, b"", public_only, time.time())
        started_at = time.monotonic()
        download = await self._access.download(url, limit, public_only, self._logins)
        self.page_patience.record(origin, download.response, time.monotonic() - started_at)
        return download

    def get_sitemaps(self, public_only_by_url: Mapping[str, bool]) -> Downloads:
        async def get(url: str) -> Download:
            public_only = public_only_by_url[url]
            return await self._access.download(url, _core.SITEMAP_BYTES, public_only, self._logins)

        return Downloads(list(public_only_by_url), get, self.sitemap_patience)

    async def named_entry(self, url: str) -> Entry:
        """The live file of a site that the user named, and whether its address is public."""
        entry = await self._access.entry(url)
        for public_only in (False, True):
            self._remember_outage(entry.robots, _core.site(url).origin, public_only)
        return entry

    async def robots(self, url: Text, public_only: bool) -> RobotsFile:
        origin = _core.site(url).origin
        if self.draft and self.is_home(origin):
            if origin not in self._drafts:
                self._drafts[origin] = placed_at(self.draft, origin, self.client.dialect)
            return self._drafts[origin]
        return await self.live_robots(url, public_only)

    async def live_robots(self, url: Text, public_only: bool) -> RobotsFile:
        origin = _core.site(url).origin
        if (origin, public_only) in self._outages:
            return self._outages[origin, public_only]
        if self._start and origin in self._logins:
            robots = await self._access.find(self._start)
        else:
            robots = (await self._access.entry(absolute(url), public_only, is_named=False)).robots
        self._remember_outage(robots, origin, public_only)
        return robots

    def _remember_outage(self, robots: RobotsFile, origin: str, public_only: bool) -> None:
        """The client soon tries a failed file again, so each page would wait for it anew."""
        response = robots.response
        is_stand_in = response is not None and bool(response.outage or response.given_up)
        if is_stand_in or robots.availability == "unreachable":
            self._outages[origin, public_only] = robots

    def sites(self, public_only: bool) -> AcrossSites:
        """What judges the URLs that one document names."""
        return AcrossSites(lambda site: self.robots(site, public_only), self.client.concurrency)

    @property
    def subject(self) -> dict[str, str]:
        """What judged the URLs, if it was not only their live files."""
        if not (self.draft and self._drafts):
            return {}
        origins = listed(list(self._drafts), 4, 200)
        return {"Judged by": f"{describe(self.draft)}, for {origins}; any other host by its own"}

    def draft_notes(self) -> list[Note]:
        if self._drafts:
            return [Note(f"Judged by {self.subject['Judged by']}.", "draft")]
        if self.draft is None:
            return []
        text = f"The draft judged nothing, as no URL is on {self.home or 'a site'}."
        return [gap(text, "unused-draft")]


def image_crawler(user_agent: Text) -> Text:
    """Google fetches images and icons for its results under another name."""
    is_googlebot = _core.identify(user_agent).name.lower() == "googlebot"
    return "Googlebot-Image" if is_googlebot else user_agent
