"""Each origin's robots.txt during a crawl: fetched once, retried, and waited for."""

import logging
import time
from functools import partial
from typing import Any

from scrapy import Request, http, signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import call_later
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.defer import Deferred

from .._core import size_limit
from ..live.cache import Cache, Entry
from ..net.headers import Caching
from ..net.state import after_fetch
from .fetching import Attempt, fetch, header, inspect_raw_answer, not_counted
from .parser import RobotParser, dialect_of

logger = logging.getLogger(__package__)

# Requests are not held for a server that asks for a longer wait.
_LONGEST_RETRY_AFTER = 60


class _Fetch:
    """One fetch with its retries, and the requests that wait for it."""

    def __init__(self) -> None:
        self.has_failed = False
        self._waiters: list[Deferred[None]] = []

    async def next_step(self) -> None:
        # Each waiter has its own Deferred, so that cancelling one leaves the others alone.
        waiter: Deferred[None] = Deferred()
        self._waiters.append(waiter)
        await maybe_deferred_to_future(waiter)

    def wake(self) -> None:
        waiters, self._waiters = self._waiters, []
        for waiter in waiters:
            waiter.callback(None)


class Hosts:
    def __init__(self, crawler: Crawler, outcome_of_failure: str) -> None:
        self._crawler, self._outcome_of_failure = crawler, outcome_of_failure
        self._dialect = dialect_of(crawler)
        size_limit(self._dialect)
        self._retries = crawler.settings.getint("ROBOTSFILE_RETRIES", 3)
        self.cache = Cache(crawler.settings.getint("ROBOTSFILE_MAX_HOSTS", 50_000))
        self._fetches: dict[str, _Fetch] = {}
        crawler.signals.connect(inspect_raw_answer, signals.response_downloaded)

    async def entry(
        self, origin: str, url: str, trigger: Request
    ) -> tuple[Entry, http.Response | None]:
        """The origin's entry and, if this call fetched it, the response."""
        while pending := self._fetches.get(origin):
            if pending.has_failed:
                with not_counted(self._crawler):
                    await pending.next_step()
            else:
                await pending.next_step()
            if origin not in self._fetches and (entry := self.cache.get(origin)):
                return entry, None
        pending = self._fetches[origin] = _Fetch()
        try:
            entry, attempt = await self._fetch_with_retries(origin, url, trigger, pending)
            self.cache.put(origin, entry)
        finally:
            del self._fetches[origin]
            pending.wake()
        return entry, attempt.response

    async def _fetch_with_retries(
        self, origin: str, url: str, trigger: Request, pending: _Fetch
    ) -> tuple[Entry, Attempt]:
        previous = self.cache.get(origin)
        entry, attempt = await self._attempt(url, trigger, previous)
        # Only a new outage holds requests. In a known one, each check is a single try.
        is_new_outage = entry.freshness.failures == 1
        if is_new_outage:
            pending.has_failed = True
            pending.wake()
            with not_counted(self._crawler):
                while 0 < (failures := entry.freshness.failures) <= self._retries:
                    wait = entry.freshness.fetch_at - time.monotonic()
                    if wait > max(_LONGEST_RETRY_AFTER, 2**failures):
                        break
                    await _sleep(wait)
                    entry, attempt = await self._attempt(url, trigger, entry)
        if is_new_outage and (failure := entry.state.failure):
            cause, tries = failure.outcome, entry.freshness.failures
            is_blocked = entry.robots.availability == "unreachable"
            outcome = self._outcome_of_failure if is_blocked else "judged by its last good copy"
            message = "%s/robots.txt is unreachable (%s; tries: %d), so the host's requests are %s"
            logger.warning(message, origin, cause, tries, outcome)
        # The signal is new in Scrapy 2.20.
        if attempt.response is not None and (parsed := getattr(signals, "robots_parsed", None)):
            arguments: dict[str, Any] = {
                "robotparser": RobotParser(entry.robots),
                "request": trigger,
                "response": attempt.response,
            }
            await self._crawler.signals.send_catch_log_async(parsed, **arguments)
        return entry, attempt

    async def _attempt(
        self, url: str, trigger: Request, previous: Entry | None
    ) -> tuple[Entry, Attempt]:
        attempt = await fetch(
            self._crawler, url, trigger, self._dialect, is_repeat=previous is not None
        )
        response = attempt.response
        caching = Caching() if response is None else Caching.read(partial(header, response))
        before, now = previous.state if previous else None, time.monotonic()
        state = after_fetch(before, attempt.answer, attempt.body, caching, now)
        return Entry(state, None, self._dialect), attempt


async def _sleep(seconds: float) -> None:
    alarm: Deferred[None] = Deferred()
    call_later(max(seconds, 0), alarm.callback, None)
    await maybe_deferred_to_future(alarm)
