"""Each origin's robots.txt during a crawl: fetched once, tried again, and in the end given up."""

import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from scrapy import Request, http, signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import call_later
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from twisted.internet.defer import Deferred

from .. import _core
from ..client.cache import Cache, Entry
from ..client.record import fetch_limit, record
from ..net.response import FetchFailure, Response
from ..net.shortage import ShortageError
from ..net.state import Fetch, State
from ..net.store import Store
from .fetching import Attempt, asks_for_robots, fetch, stored_response
from .host import Host
from .parser import RobotParser, dialect_of

logger = logging.getLogger(__package__)

# With the back-off, the last of these comes after seven seconds.
_TRIES_OF_AN_ABSENT_HOST = 4
_TIMEOUT = 30.0
_HURRIED_TIMEOUT = 2.0
_SLOW_SECONDS = 0.5
_MOST_SLOW_HOSTS = 10_000
_SHORTAGE_PAUSE_SECONDS = 1.0


class Hosts:
    """`is_strict` means that the requests of a host that is given up are not sent."""

    def __init__(self, crawler: Crawler, is_strict: bool) -> None:
        settings = crawler.settings
        self._crawler = crawler
        self._dialect = dialect_of(crawler)
        self.is_strict = is_strict
        self._most_tries: int | None = None
        if settings.get("ROBOTSFILE_RETRIES") is not None or not is_strict:
            self._most_tries = 1 + settings.getint("ROBOTSFILE_RETRIES", 3)
        self.min_wait = settings.getfloat("ROBOTSFILE_MIN_WAIT", 120)
        self.max_wait = max(settings.getfloat("ROBOTSFILE_MAX_WAIT", 3600), self.min_wait)
        has_http_cache = settings.getbool("HTTPCACHE_ENABLED")
        self.is_replay = has_http_cache and settings.getbool("HTTPCACHE_IGNORE_MISSING")
        """The crawl is served from Scrapy's HTTP cache alone."""
        self.cache = Cache(settings.getint("ROBOTSFILE_MAX_HOSTS", 50_000))
        self._waiting: WeakValueDictionary[str, Host] = WeakValueDictionary()
        self.fetches = 0
        self.patient_fetches = 0
        """How many of the fetches under way have the full timeout."""
        self.slow: dict[str, None] = {}
        """The origins whose last answer was slow, the oldest first."""
        self.on_change: Callable[[], None] = lambda: None
        self._has_told_of_shortage = False
        job = settings.get("JOBDIR")
        self.keeps_requests = bool(job)
        """The scheduler keeps the requests of a host that is given up for the next run."""
        self.setting_that_keeps = "JOBDIR"
        self.store: Store | None = None
        if path := settings.get("ROBOTSFILE_STORE", Path(job, "robots.db") if job else None):
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            self.store = Store(path)
            crawler.signals.connect(self.store.close, signals.engine_stopped)
        self._limit = fetch_limit(self._dialect, self.store)

    def get(self, origin: str) -> Host:
        host = self._waiting.get(origin)
        if host is None:
            entry = self.cache.get(origin)
            host = self._waiting[origin] = Host(origin, entry)
            host.is_given_up = bool(entry and entry.robots.availability == "unreachable")
        return host

    def refuses(self, host: Host) -> bool:
        """Whether the host's requests are refused only because its robots.txt is unreachable."""
        return host.is_given_up and self.is_strict and not self.is_replay

    def note_latency(self, origin: str, answered: Request) -> None:
        self.slow.pop(origin, None)
        if answered.meta.get("download_latency", 0) > _SLOW_SECONDS:
            self.slow[origin] = None
            if len(self.slow) > _MOST_SLOW_HOSTS:
                del self.slow[next(iter(self.slow))]

    def refresh(self, host: Host, is_hurried: bool = False) -> None:
        """Takes a fresh file from the store, or else starts a fetch. If a hurried one runs out of
        time, that is no failure of the host's."""
        request = host.trigger()
        # A file that was fetched with a password is not for the store's other users.
        is_shared = not (_core.site(request.url).credentials or "http_user" in request.meta)
        if host.entry is None and is_shared and (state := self._stored(host.origin)):
            self._keep(host, state)
            if not host.is_due(time.time()):
                host.is_fetching = host.is_announcing = True
                deferred_from_coro(self._announce_stored(host, request))
                return
        host.is_fetching = True
        self.fetches += 1
        if not is_hurried:
            self.patient_fetches += 1
        deferred_from_coro(self._fetch(host, request, is_shared, is_hurried))

    def _stored(self, origin: str) -> State | None:
        try:
            state = self.store.get(origin) if self.store else None
        except OSError as error:
            self._go_on_without_store(error)
            return None
        if state and state.failure:
            # A new run tries at once, with a short back-off.
            times = state.freshness
            due_now = _core.Freshness(times.tried_at, fetch_at=0, failures=1, outage=times.outage)
            state = state._replace(freshness=due_now)
        return state

    def _go_on_without_store(self, error: OSError) -> None:
        logger.error("Files are now kept in memory only, as %s", error)
        self.store = None

    def _keep(self, host: Host, state: State) -> Entry:
        entry = host.entry = Entry(state, None, self._dialect, prefers_copy=True)
        self.cache.put(host.origin, entry)
        return entry

    async def _fetch(self, host: Host, trigger: Request, is_shared: bool, is_hurried: bool) -> None:
        try:
            # The HTTP cache would serve a stored failure, or an expired file, for ever.
            uses_cache = self.is_replay or host.entry is None
            timeout = _HURRIED_TIMEOUT if is_hurried else _TIMEOUT
            start = time.monotonic()
            attempt = await fetch(self._crawler, trigger, self._limit, uses_cache, timeout)
            is_late = attempt.response is None and time.monotonic() - start > 0.9 * timeout
            host.needs_patience = is_hurried and is_late
            if host.needs_patience:
                return
            self._record(host, attempt, is_shared)
            if attempt.response is not None:
                self.note_latency(host.origin, attempt.response.request or trigger)
                host.response = attempt.response if asks_for_robots(trigger) else None
            await self._announce(host, trigger, attempt.response)
        except ShortageError as error:
            await self._wait_out(error, host)
        except Exception as error:
            logger.exception("robots.txt of %s could not be handled", host.origin)
            failed = Response(None, error=FetchFailure("other", type(error).__name__))
            self._record(host, Attempt(Fetch(failed)), is_shared=False)
        finally:
            host.is_fetching = False
            self.fetches -= 1
            if not is_hurried:
                self.patient_fetches -= 1
            host.wake()
            self.on_change()

    async def _wait_out(self, shortage: ShortageError, host: Host) -> None:
        """The try does not count, so the host's file is still due afterwards."""
        if not self._has_told_of_shortage:
            self._has_told_of_shortage = True
            logger.warning("Fetches of robots.txt have to wait, as %s", shortage)
        if getattr(self._crawler.engine, "running", True):
            pause: Deferred[None] = Deferred()
            call_later(_SHORTAGE_PAUSE_SECONDS, pause.callback, None)
            await maybe_deferred_to_future(pause)
        elif host.entry is None:
            # The crawl cannot end while a request waits for its host's first answer.
            failed = Response(None, error=FetchFailure("other", str(shortage)))
            self._record(host, Attempt(Fetch(failed)), is_shared=False)

    async def _announce_stored(self, host: Host, trigger: Request) -> None:
        try:
            await self._announce(host, trigger, None)
        finally:
            host.is_fetching = host.is_announcing = False
            host.wake()
            self.on_change()

    async def _announce(self, host: Host, trigger: Request, response: http.Response | None) -> None:
        """Sends `robots_parsed` for the file that now applies. A failure is not announced, since
        `SitemapSpider` heeds only a host's first signal."""
        # Older versions of Scrapy lack this signal.
        parsed = getattr(signals, "robots_parsed", None)
        entry = host.entry
        if (
            not (parsed and entry and entry.state.good)
            or entry.robots.availability == "unreachable"
        ):
            return
        if response is None or entry.state.failure:
            response = stored_response(trigger, entry.state.good)
        await self._crawler.signals.send_catch_log_async(
            parsed, robotparser=RobotParser(entry.robots), request=trigger, response=response
        )

    def _record(self, host: Host, attempt: Attempt, is_shared: bool) -> Entry:
        now = time.time()
        # What the HTTP cache serves may be of any age, so it is not shared as today's answer.
        is_cached = self.is_replay or (attempt.response and "cached" in attempt.response.flags)
        store = self.store if is_shared and not is_cached else None
        before = host.entry.state if host.entry else None
        try:
            state = record(store, host.origin, before, attempt.fetch, now)
        except OSError as error:
            self._go_on_without_store(error)
            state = record(None, host.origin, before, attempt.fetch, now)
        entry = self._keep(host, state)
        host.tries = host.tries + 1 if state.failure else 0
        if entry.robots.availability != "unreachable":
            host.failing_since = None
            host.is_given_up = False
            if state.failure and host.tries == 1:
                _log(logging.WARNING, host, "the crawl goes on by what it last said")
            elif problem := _core.file_problem(entry.robots):
                logger.info("%s/robots.txt: %s", host.origin, problem.message)
            return entry
        is_first_failure = host.failing_since is None and not host.is_given_up
        if is_first_failure:
            host.failing_since = now
        if self._has_tried_enough(host, attempt.fetch.response.failure):
            self._give_up(host)
        elif is_first_failure:
            wait = entry.freshness.fetch_at - now
            _log(logging.INFO, host, f"its requests wait, and the next try is in {wait:.0f} s")
        return entry

    def _has_tried_enough(self, host: Host, failure: FetchFailure | None) -> bool:
        if self.is_replay:
            return True
        if failure and failure.means_no_server and host.tries >= _TRIES_OF_AN_ABSENT_HOST:
            return True
        return self._most_tries is not None and host.tries >= self._most_tries

    def give_up_after(self, seconds: float, host: Host, now: float) -> float:
        """Gives the host up if it has failed for so long. Returns when to look at it again."""
        if host.is_fetching or not host.entry:
            return float("inf")
        next_try = host.entry.freshness.fetch_at
        if host.failing_since is None or host.is_given_up:
            return next_try
        end = host.failing_since + seconds
        if now < end:
            return min(next_try, end)
        # A try that is about to be made is waited for.
        if next_try < end + seconds / 10:
            return next_try
        self._give_up(host)
        return now

    def _give_up(self, host: Host) -> None:
        if host.is_given_up:
            return
        host.is_given_up = True
        if self.is_replay:
            outcome = "served from the HTTP cache only"
        elif not self.is_strict:
            outcome = "sent anyway"
        elif self.keeps_requests:
            outcome = "kept for the next run"
        else:
            outcome = (
                f"not sent. With {self.setting_that_keeps} they would be kept for the next run."
            )
        _log(logging.WARNING, host, f"the host's requests are {outcome}")

    async def wait_for(self, host: Host, request: Request) -> Entry:
        """Holds a request that did not wait in our queue, until its host's file can judge it."""
        engine: Any = self._crawler.engine
        host.add_trigger(request)
        while True:
            now = time.time()
            is_stopping = host.entry and not getattr(engine, "running", True)
            if host.is_due(now) and not is_stopping:
                self.refresh(host)
            again_at = self.give_up_after(self.min_wait, host, now)
            if host.entry and (is_stopping or host.is_ready(time.time())):
                return host.entry
            # Each waiter has its own Deferred, so that cancelling one leaves the others alone.
            waiter: Deferred[None] = Deferred()
            if host.is_fetching:
                host.waiters.append(waiter)
            else:
                call_later(min(max(again_at - now, 0), 1), waiter.callback, None)
            await maybe_deferred_to_future(waiter)


def _log(level: int, host: Host, outcome: str) -> None:
    failure = host.entry.state.failure if host.entry else None
    cause = failure.outcome if failure else None
    message = "%s/robots.txt is unreachable (%s; tries: %d), so %s"
    logger.log(level, message, host.origin, cause, host.tries, outcome)
