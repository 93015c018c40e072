"""The downloader middleware."""

import logging
import time
from functools import lru_cache
from typing import Any, Self

from scrapy import Request, http, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, NotConfigured

from .. import _core
from ..model.file import RobotsFile
from .hosts import Hosts
from .pacing import Pacing
from .parser import as_agent
from .report import Forbidden, Report

logger = logging.getLogger(__package__)


@lru_cache(4096)
def _origin(scheme: str, authority: str) -> str:
    return _core.site(f"{scheme}//{authority}").origin


class RobotsMiddleware:
    """Takes the place of Scrapy's `RobotsTxtMiddleware`. `Addon` enables it."""

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        if not settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        self._stats: Any = crawler.stats
        self._chosen_agent, self._default_agent = (
            settings["ROBOTSTXT_USER_AGENT"],
            settings["USER_AGENT"] or "",
        )
        self._is_enforced = settings.getbool("ROBOTSFILE_ENFORCE", True)
        self._allows_unreachable = settings.getbool("ROBOTSFILE_ALLOW_UNREACHABLE")
        is_strict = self._is_enforced and not self._allows_unreachable
        self._hosts = Hosts(crawler, "refused until it answers" if is_strict else "sent anyway")
        self._pacing, self._report = Pacing(crawler), Report(crawler, self._is_enforced)
        self._start_crawled = self._start_denied = False
        crawler.signals.connect(self._response_received, signals.response_received)
        crawler.signals.connect(self._spider_idle, signals.spider_idle)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> http.Response | None:
        url = request.url
        # Only HTTP has a robots.txt.
        if request.meta.get("dont_obey_robotstxt") or not url.startswith(("http://", "https://")):
            return None
        scheme, _, authority, *_ = url.split("/", 3)
        try:
            origin = _origin(scheme, authority)
        except ValueError as error:
            raise self._unreadable(error) from None
        if not (entry := self._hosts.cache.fresh(origin, time.monotonic())):
            robots_url = f"{scheme}//{authority.partition('?')[0].partition('#')[0]}/robots.txt"
            entry, response = await self._hosts.entry(origin, robots_url, request)
            if response is not None and url == robots_url and request.method == "GET":
                return response.replace(request=request)
        self._judge(request, entry.robots)
        return None

    def _judge(self, request: Request, robots: RobotsFile) -> None:
        agent = as_agent(
            self._chosen_agent or request.headers.get(b"User-Agent") or self._default_agent
        )
        try:
            verdict = robots.check(request.url, agent)
        except ValueError as error:
            raise self._unreadable(error) from None
        if not self._is_enforced:
            request.meta["robots_verdict"] = verdict
        if not verdict.allowed and not (
            self._allows_unreachable and verdict.reason == "unreachable"
        ):
            refusal = self._report.add(request, verdict)
            if self._is_enforced:
                self._stats.inc_value(
                    "robotstxt/unreachable"
                    if verdict.reason == "unreachable"
                    else "robotstxt/forbidden"
                )
                self._start_denied |= bool(request.meta.get("is_start_request"))
                raise refusal
            self._stats.inc_value("robotstxt/crawled_anyway")
        if interval := robots.request_interval(agent):
            self._pacing.ask(request, interval)

    def _unreadable(self, error: ValueError) -> Forbidden:
        logger.warning("Not crawled: %s", error)
        self._stats.inc_value("robotstxt/invalid_url")
        return Forbidden()

    def _response_received(self, request: Request) -> None:
        self._start_crawled |= bool(request.meta.get("is_start_request"))

    def _spider_idle(self) -> None:
        if self._start_denied and not self._start_crawled:
            logger.error(
                "Stopping the crawl: robots.txt blocked a start request, and none was crawled"
            )
            raise CloseSpider("robotstxt_denied")
