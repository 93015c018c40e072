"""Keeps all the fetches of a process, whichever client makes them, within what it may open."""

import asyncio
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import cache
from math import inf
from typing import TypeVar

from .shortage import ShortageError

Result = TypeVar("Result")

# Python on Windows can wait for 512 sockets at once, and the loop needs some for itself.
_MOST_ON_WINDOWS = 480
_FIRST_PAUSE_SECONDS = 0.05
_LONGEST_PAUSE_SECONDS = 1.0


def _most_fetches() -> int:
    if sys.platform == "win32":
        return _MOST_ON_WINDOWS
    import resource

    descriptors, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if descriptors == resource.RLIM_INFINITY:
        return sys.maxsize
    # The other half is for the resolver, stores, and the program's own files and connections.
    return max(descriptors // 2, 1)


class Capacity:
    """It is used on the background loop only, so it needs no lock."""

    def __init__(self) -> None:
        self._places = asyncio.Semaphore(_most_fetches())
        self._holders: set[object] = set()
        self._last_finish = -inf
        self.shortages = 0
        """How many tries have met a shortage so far."""

    @asynccontextmanager
    async def place(self) -> AsyncIterator[None]:
        """Waits until the task may have a connection. A task that has a place keeps that one."""
        task = asyncio.current_task()
        if task in self._holders:
            yield
            return
        async with self._places:
            self._holders.add(task)
            try:
                yield
            finally:
                self._holders.remove(task)

    async def run(self, fetch: Callable[[], Awaitable[Result]], patience: float) -> Result:
        """The program may have used up the descriptors itself. The fetch is then tried again,
        until no other has finished for `patience` seconds."""
        now = asyncio.get_running_loop().time
        first_shortage, pause = inf, _FIRST_PAUSE_SECONDS
        async with self.place():
            while True:
                try:
                    result = await fetch()
                except ShortageError:
                    self.shortages += 1
                    first_shortage = min(first_shortage, now())
                    waiting_since = max(first_shortage, self._last_finish)
                    if now() - waiting_since > patience + _LONGEST_PAUSE_SECONDS:
                        raise
                else:
                    self._last_finish = now()
                    return result
                await asyncio.sleep(pause)
                pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)


def capacity() -> Capacity:
    return _capacity_of(asyncio.get_running_loop())


@cache
def _capacity_of(_loop: asyncio.AbstractEventLoop) -> Capacity:
    """A forked child has a loop of its own, and none of its parent's fetches."""
    return Capacity()
