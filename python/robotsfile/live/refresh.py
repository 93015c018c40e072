"""Fetches each origin's file once, however many threads, tasks and processes want it."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from .. import _core
from .._types import Dialect
from ..net.background import Slots, in_thread
from ..net.fetch import Fetcher
from ..net.headers import Caching
from ..net.state import State, after_fetch, conditions
from ..net.store import Store
from .cache import Cache, Entry

Result = TypeVar("Result")
_CLOSED = "the client is closed"
_POLL_SECONDS = 0.05
_SECONDS_TO_STORE = 2


class Wanted(NamedTuple):
    """An origin, and how it is asked. Only the answer to the plain question is everyone's."""

    origin: str
    credentials: bytes | None = None
    public_only: bool = False
    without_headers: bool = False

    @property
    def key(self) -> "str | Wanted":
        return self if any(self[1:]) else self.origin


class Refresher:
    """It is used on the background loop only, so it needs no lock."""

    def __init__(
        self,
        fetcher: Fetcher,
        cache: Cache,
        store: Store | None,
        dialect: Dialect,
        clock: Callable[[], float],
        concurrency: int,
    ) -> None:
        self._fetcher, self._cache, self._store = fetcher, cache, store
        self._dialect, self._clock, self._slots = dialect, clock, Slots(concurrency)
        self._pending: dict[Wanted, asyncio.Task[Entry]] = {}
        self._tasks: set[asyncio.Task[Any]] = set()
        self._is_closed = False

    async def entry(self, wanted: Wanted) -> Entry:
        if entry := self._cache.fresh(wanted.key, self._clock()):
            return entry
        if not (task := self._pending.get(wanted)):
            task = self._pending[wanted] = self._start(self._refresh(wanted))
        return await _outcome(task)

    async def unless_closed(self, work: Coroutine[Any, Any, Result]) -> Result:
        return await _outcome(self._start(work))

    def _start(self, work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        if self._is_closed:
            work.close()
            raise RuntimeError(_CLOSED)
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        # If every waiter has left, nobody else would take its error.
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return task

    async def _refresh(self, wanted: Wanted) -> Entry:
        try:
            release = await self._slots.take()
            try:
                if self._store and wanted.key == wanted.origin:
                    state = await self._through_store(wanted, self._store)
                else:
                    known = self._cache.get(wanted.key)
                    state = await self._fetch(wanted, known.state if known else None, self._dialect)
            finally:
                release()
            entry = Entry(state, f"{wanted.origin}/robots.txt", self._dialect)
            self._cache.put(wanted.key, entry)
            return entry
        finally:
            del self._pending[wanted]

    async def _fetch(self, wanted: Wanted, before: State | None, dialect: Dialect) -> State:
        url = f"{wanted.origin}/robots.txt"
        logins = {} if wanted.without_headers else {wanted.origin: wanted.credentials}
        download = await self._fetcher.get(
            url, _core.size_limit(dialect), wanted.public_only, logins, conditions(before, url)
        )
        caching, now = Caching.read(download.header), self._clock()
        return after_fetch(
            before, download.response, download.body, caching, now, download.is_public
        )

    async def _through_store(self, wanted: Wanted, store: Store) -> State:
        origin, seconds = wanted.origin, self._fetcher.timeout + _SECONDS_TO_STORE
        while True:
            state, is_ours = await in_thread(store.claim, origin, self._clock(), seconds)
            if is_ours:
                break
            if state and state.freshness.is_fresh(self._clock()):
                return state
            await asyncio.sleep(_POLL_SECONDS)
        try:
            # A client of the dialect that reads more may share the store.
            state = await self._fetch(wanted, state, "rfc9309")
            await in_thread(store.put, origin, state)
        except BaseException:
            with suppress(OSError):
                await in_thread(store.release, origin)
            raise
        return state

    async def states(self) -> dict[str, State]:
        if self._store:
            return await in_thread(self._store.states)
        return {key: one.state for key, one in self._cache.entries.items() if isinstance(key, str)}

    async def close(self) -> None:
        if self._is_closed:
            return
        self._is_closed = True
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self._cache.clear()
        if self._store:
            await in_thread(self._store.close)


async def _outcome(task: asyncio.Task[Result]) -> Result:
    """A waiter that is cancelled leaves the task to the others."""
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        if task.cancelled():
            raise RuntimeError(_CLOSED) from None
        raise
