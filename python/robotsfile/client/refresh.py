"""Fetches each origin's file once, however many threads, tasks and processes want it."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from .._types import Dialect
from ..net.background import Slots, in_thread
from ..net.capacity import capacity
from ..net.fetch import Fetcher
from ..net.state import Fetch, State, conditions
from ..net.store import Store
from .cache import Cache, Entry
from .record import fetch_limit, record

Result = TypeVar("Result")
_CLOSED = "the client is closed"
_POLL_SECONDS = 0.05
_SECONDS_TO_STORE = 2


class FileRequest(NamedTuple):
    """An origin's robots.txt, and the way in which it is asked for."""

    origin: str
    credentials: bytes | None = None
    public_only: bool = False
    without_headers: bool = False

    @property
    def is_plain(self) -> bool:
        """Only the answer to a plain request may be stored, or given to other callers."""
        return not (self.credentials or self.public_only or self.without_headers)

    @property
    def key(self) -> "str | FileRequest":
        return self.origin if self.is_plain else self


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
        self._fetcher = fetcher
        self._cache = cache
        self._store = store
        self._dialect = dialect
        self._clock = clock
        self._slots = Slots(concurrency)
        self._pending: dict[FileRequest, asyncio.Task[Entry]] = {}
        self._tasks: set[asyncio.Task[Any]] = set()
        self._is_closed = False

    async def entry(self, request: FileRequest) -> Entry:
        if entry := self._cache.fresh(request.key, self._clock()):
            return entry
        if request not in self._pending:
            self._pending[request] = self._start(self._refresh(request))
        return await _outcome(self._pending[request])

    async def unless_closed(self, work: Coroutine[Any, Any, Result]) -> Result:
        return await _outcome(self._start(work))

    def _start(self, work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        if self._is_closed:
            work.close()
            raise RuntimeError(_CLOSED)
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._forget)
        return task

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        # If every waiter has left, asyncio would log the error as never retrieved.
        if not task.cancelled():
            task.exception()

    async def _refresh(self, request: FileRequest) -> Entry:
        try:
            release = await self._slots.take()
            try:
                if self._store and request.is_plain:
                    # A claim in the store would lapse during a wait for a connection.
                    async with capacity().place():
                        state = await self._refresh_in_store(request, self._store)
                else:
                    state = await self._refresh_in_memory(request)
            finally:
                release()
            entry = Entry(state, f"{request.origin}/robots.txt", self._dialect, clock=self._clock)
            self._cache.put(request.key, entry)
            return entry
        finally:
            del self._pending[request]

    async def _fetch(self, request: FileRequest, before: State | None, limit: int) -> Fetch:
        url = f"{request.origin}/robots.txt"
        logins = {} if request.without_headers else {request.origin: request.credentials}
        download = await self._fetcher.get(
            url, limit, request.public_only, logins, conditions(before, url)
        )
        return download.as_fetch()

    async def _refresh_in_memory(self, request: FileRequest) -> State:
        known = self._cache.get(request.key)
        before = known.state if known else None
        fetch = await self._fetch(request, before, fetch_limit(self._dialect, None))
        return record(None, request.origin, before, fetch, self._clock())

    async def _refresh_in_store(self, request: FileRequest, store: Store) -> State:
        """While another process fetches the file, this waits for its answer."""
        origin = request.origin
        seconds = self._fetcher.timeout + _SECONDS_TO_STORE
        while True:
            state, is_claimed = await in_thread(store.claim, origin, self._clock(), seconds)
            if is_claimed:
                break
            if state and state.freshness.is_fresh(self._clock()):
                return state
            await asyncio.sleep(_POLL_SECONDS)
        try:
            fetch = await self._fetch(request, state, fetch_limit(self._dialect, store))
            return await in_thread(record, store, origin, state, fetch, self._clock())
        except BaseException:
            with suppress(OSError):
                await in_thread(store.release, origin)
            raise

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
