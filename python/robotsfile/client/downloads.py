"""Fetches many documents a few at a time, in an order that tells a dead host from a bad patch."""

import time
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import NamedTuple

from .. import _core
from ..net.background import start
from ..net.fetch import Download
from ..render.progress import Advance
from .patience import SLOW_SECONDS, Patience, host_failed

# Few are fetched at once, since a sitemap may be 50 MiB and most come from one server.
_AT_A_TIME = 4
# A slow fetch makes room for another host's, so that hosts that hang are waited for side by side.
_AT_A_TIME_WITH_SLOW_ONES = 32
_MOST_BYTES_HELD = 32 << 20
_GOLDEN_RATIO = (1 + 5**0.5) / 2


class _Fetch(NamedTuple):
    place: int
    origin: str
    started_at: float
    future: Future[tuple[Download, float]]


class Downloads:
    """Fetches the URLs for which `patience` lasts, and tells it of the rest."""

    def __init__(
        self, urls: Sequence[str], get: Callable[[str], Awaitable[Download]], patience: Patience
    ) -> None:
        self._urls = urls
        self._get = get
        self._patience = patience
        self._waiting: dict[str, deque[int]] = {}
        for place, url in enumerate(urls):
            self._waiting.setdefault(_core.site(url).origin, deque()).append(place)
        self._has_failed: set[str] = set()
        self._running: list[_Fetch] = []
        self._started: deque[int] = deque()
        self._held: dict[int, Download] = {}

    def run(self, advance: Advance) -> Generator[tuple[str, Download], None, None]:
        """Yields each URL and its download in the order in which they began, so that a limit on
        what is read cuts a healthy list at the same place in every run."""
        try:
            self._start_more()
            while self._running:
                futures = [fetch.future for fetch in self._running]
                done, _ = wait(futures, SLOW_SECONDS / 4, FIRST_COMPLETED)
                for fetch in [fetch for fetch in self._running if fetch.future in done]:
                    self._finish(fetch)
                    advance(1)
                while self._started and self._started[0] in self._held:
                    place = self._started.popleft()
                    yield self._urls[place], self._held.pop(place)
                self._start_more()
        finally:
            for fetch in self._running:
                fetch.future.cancel()
        left = sorted(place for places in self._waiting.values() for place in places)
        self._patience.skipped += (self._urls[place] for place in left)

    def _start_more(self) -> None:
        while self._has_room() and (origin := self._next_origin()):
            place = self._waiting[origin].popleft()
            if not self._waiting[origin]:
                del self._waiting[origin]
            future = start(self._timed(self._urls[place]))
            self._running.append(_Fetch(place, origin, time.monotonic(), future))
            self._started.append(place)

    def _has_room(self) -> bool:
        return (
            len(self._running) < _AT_A_TIME_WITH_SLOW_ONES
            and len(self._running) - len(self._slow_fetches()) < _AT_A_TIME
            and sum(len(download.body) for download in self._held.values()) < _MOST_BYTES_HELD
        )

    def _slow_fetches(self) -> list[_Fetch]:
        long_ago = time.monotonic() - SLOW_SECONDS
        return [fetch for fetch in self._running if fetch.started_at < long_ago]

    def _next_origin(self) -> str | None:
        """The host of the first URL in the list, though hosts that are in trouble come last."""
        under_way = Counter(fetch.origin for fetch in self._running)
        slow = Counter(fetch.origin for fetch in self._slow_fetches())

        def turn(origin: str) -> tuple[int, int]:
            return self._patience.failures_in_a_row(origin) + slow[origin], self._waiting[origin][0]

        for origin in sorted(self._waiting, key=turn):
            if under_way[origin] < _AT_A_TIME and self._patience.allows(origin, under_way):
                return origin
        return None

    async def _timed(self, url: str) -> tuple[Download, float]:
        started_at = time.monotonic()
        return await self._get(url), time.monotonic() - started_at

    def _finish(self, fetch: _Fetch) -> None:
        self._running.remove(fetch)
        download, seconds = fetch.future.result()
        origin = fetch.origin
        self._held[fetch.place] = download
        self._patience.record(origin, download.response, seconds)
        if host_failed(download.response) and origin not in self._has_failed:
            self._has_failed.add(origin)
            if origin in self._waiting:
                self._waiting[origin] = _scattered(self._waiting[origin])


def _scattered(places: deque[int]) -> deque[int]:
    """An order in which any few in a row come from all over the list, starting with the last.

    Broken documents tend to stand together, and in the list's own order they would pass for a dead
    host. Steps of the golden ratio also fall in with no pattern, such as every other one.
    """
    from_the_end = list(reversed(places))
    steps = sorted(range(len(places)), key=lambda step: step * _GOLDEN_RATIO % 1)
    return deque(from_the_end[step] for step in steps)
