"""Answers for any site, from robots.txt files that are fetched once and kept fresh."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeAlias
from weakref import WeakSet

from .. import _core
from .._types import Dialect, Text
from ..model.file import RobotsFile, from_download
from ..model.verdict import Verdict
from ..net.fetch import Fetcher
from ..net.pool import WORKERS
from .across_sites import AcrossSites
from .cache import Cache, Entry

# Origin, credentials, and whether only a public address will do. A refusal on one of the last two
# must not become the answer for those who ask without it.
_Key: TypeAlias = tuple[str, bytes | None, bool]

_NO_RULES = RobotsFile(b"")
_CLIENTS: WeakSet["Client"] = WeakSet()


class Client(AcrossSites):
    """Fetches and caches robots.txt files. It is safe to share between threads.

    `user_agent` is the header that is sent, and `timeout` is for one whole fetch. An answer is kept
    for up to 24 hours, a failure is retried with back-off, and a long outage follows Google's
    timeline. At most `max_sites` are kept. `clock` gives the time in seconds.
    """

    def __init__(
        self,
        user_agent: str | None = None,
        timeout: float = 10.0,
        dialect: Dialect = "google",
        *,
        max_sites: int = 10_000,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        super().__init__(self.robots)
        _core.size_limit(dialect)
        self.fetcher, self._dialect, self.clock = Fetcher(user_agent, timeout), dialect, clock
        self._cache = Cache(max_sites)
        self._start_afresh()
        _CLIENTS.add(self)

    def _start_afresh(self) -> None:
        """A forked child inherits these, but not the threads that were using them."""
        self._pending: dict[_Key, Future[Entry]] = {}
        self._lock = threading.Lock()
        self._background = ThreadPoolExecutor(WORKERS, "robotsfile")

    def robots(self, url: Text) -> RobotsFile:
        """The robots.txt to obey for a site, given any of its URLs or its bare host."""
        return self.entry(url).robots(self.clock())

    def check(self, url: Text, user_agent: Text) -> Verdict:
        """Whether the crawler may fetch the URL, and which line says so."""
        # A bad argument is to raise before anything is fetched.
        _NO_RULES.can_fetch(url, user_agent)
        return self.robots(url).check(url, user_agent)

    def can_fetch(self, url: Text, user_agent: Text) -> bool:
        """Whether the crawler may fetch the URL."""
        return self.check(url, user_agent).allowed

    async def arobots(self, url: Text) -> RobotsFile:
        """As `robots`, without blocking the event loop."""
        import asyncio

        site = _core.site(url)
        key = (site.origin, site.credentials, False)
        found, is_ours = self._claim(key)
        if isinstance(found, Future):
            if is_ours:
                self._background.submit(self._fetch, key, url, found)
            found = await asyncio.wrap_future(found)
        return found.robots(self.clock())

    async def acheck(self, url: Text, user_agent: Text) -> Verdict:
        """As `check`, without blocking the event loop."""
        _NO_RULES.can_fetch(url, user_agent)
        return (await self.arobots(url)).check(url, user_agent)

    async def acan_fetch(self, url: Text, user_agent: Text) -> bool:
        """As `can_fetch`, without blocking the event loop."""
        return (await self.acheck(url, user_agent)).allowed

    def entry(self, url: Text, public_only: bool = False) -> Entry:
        """A site's entry in the cache. With `public_only`, no private address is fetched from."""
        site = _core.site(url)
        origin, credentials = site.origin, site.credentials
        if public_only:
            # An origin that the user has named is fine, wherever it is.
            with self._lock:
                public_only = self._cache.get((origin, credentials, False)) is None
        key = (origin, credentials, public_only)
        found, is_ours = self._claim(key)
        if isinstance(found, Entry):
            return found
        if is_ours:
            self._fetch(key, url, found)
        return found.result()

    def _claim(self, key: _Key) -> tuple[Entry | Future[Entry], bool]:
        """A fresh entry or the fetch to wait for, and whether the caller is to do that fetch."""
        with self._lock:
            if entry := self._cache.fresh(key, self.clock()):
                return entry, False
            if pending := self._pending.get(key):
                return pending, False
            pending = self._pending[key] = Future()
            # A running future cannot be cancelled by one waiter for all the others.
            pending.set_running_or_notify_cancel()
            return pending, True

    def _fetch(self, key: _Key, url: Text, pending: Future[Entry]) -> None:
        try:
            download = self.fetcher.get_robots(url, self._dialect, public_only=key[2])
            robots = from_download(download, self._dialect)
            cache_control = download.headers.get("Cache-Control", "")
            with self._lock:
                entry = Entry(
                    self._cache.get(key), robots, cache_control, self.clock(), download.is_public
                )
                self._cache.put(key, entry)
            pending.set_result(entry)
        except BaseException as error:
            pending.set_exception(error)
        finally:
            with self._lock:
                del self._pending[key]


def _after_fork() -> None:
    for client in _CLIENTS:
        client._start_afresh()  # noqa: SLF001


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
