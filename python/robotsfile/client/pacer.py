"""Lets a client's threads and tasks go one at a time, each when its site's delay has passed."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from math import inf
from typing import Any, NamedTuple, TypeVar
from weakref import WeakMethod, WeakValueDictionary

from .. import _core
from .._types import Text, Url
from .._waiting import result_of
from ..model.file import RobotsFile
from ..model.verdict import Verdict
from ..net import background
from ..net.store import Store
from .store_turns import HOLD_SECONDS, StoreTurns
from .turns import LocalTurns, Turn, turn_for

Result = TypeVar("Result")
_CLOSED = "the client is closed"
# A clock other than the wall's may jump at any time, so a sleeper reads it this often.
_CLOCK_POLL_SECONDS = 0.02


class _Answer(NamedTuple):
    """If a turn is held, `lapses_at` is the monotonic time from which others may have it. A caller
    that wakes later than that waits for another."""

    verdict: Verdict
    lapses_at: float = inf


class _Waiter:
    """What a caller shares with the task that waits for it on the background loop."""

    def __init__(self, url: Url, agent: Text, turn: Turn) -> None:
        self.url = url
        self.agent = agent
        self.turn = turn
        self.left_at: float | None = None
        self.answer: Future[_Answer] = Future()
        # A future that is running cannot be cancelled, so it can always be given its result.
        self.answer.set_running_or_notify_cancel()

    def fail(self, error: BaseException) -> None:
        if not self.answer.done():
            self.answer.set_exception(error)


class Pacer:
    """The waiters for one site stand in line, and only the first of them asks for turns.

    It holds its turn until its caller is running again, and the delay counts from then. So no gap
    is shortened by the time that a thread or a busy event loop takes to wake.
    """

    def __init__(
        self,
        find: Callable[[Url], Awaitable[RobotsFile]],
        store: Store | None,
        clock: Callable[[], float],
    ) -> None:
        # A strong reference would keep the client, and its open store, until a garbage collection.
        self._find = WeakMethod(find)
        self._clock = clock
        self._local_turns = LocalTurns()
        self._store_turns = StoreTurns(store) if store else None
        self._lines: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._is_closed = False

    def wait(self, url: Url, agent: Text, verdict: Verdict) -> Verdict:
        """Given the verdict as it is now, gives the one that holds when the request may go."""
        while turn := _turn_needed(url, agent, verdict):
            waiter = _Waiter(url, agent, turn)
            serving = self._start_serving(waiter)
            try:
                verdict, lapses_at = result_of(waiter.answer)
            finally:
                self._send_off(waiter, serving)
            if time.monotonic() < lapses_at:
                break
        return verdict

    async def wait_async(self, url: Url, agent: Text, verdict: Verdict) -> Verdict:
        """As `wait`, without blocking the event loop."""
        while turn := _turn_needed(url, agent, verdict):
            waiter = _Waiter(url, agent, turn)
            serving = self._start_serving(waiter)
            try:
                verdict, lapses_at = await asyncio.wrap_future(waiter.answer)
            finally:
                self._send_off(waiter, serving)
            if time.monotonic() < lapses_at:
                break
        return verdict

    def _start_serving(self, waiter: _Waiter) -> Future[None]:
        serving = background.start(self._serve(waiter))
        background.on_failure(serving, waiter.fail)
        return serving

    def _send_off(self, waiter: _Waiter, serving: Future[None]) -> None:
        """Ends the wait, whether the caller has its answer or was interrupted."""
        waiter.left_at = self._clock()
        serving.cancel()

    async def close(self) -> None:
        self._is_closed = True
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _serve(self, waiter: _Waiter) -> None:
        task = asyncio.current_task()
        assert task
        self._tasks.add(task)
        try:
            if self._is_closed:
                raise RuntimeError(_CLOSED)
            async with self._lines.setdefault(waiter.turn.key, asyncio.Lock()):
                await self._serve_first_in_line(waiter)
        except Exception as error:
            waiter.fail(error)
        finally:
            self._tasks.discard(task)
            if waiter.left_at is None:
                waiter.fail(RuntimeError(_CLOSED))

    async def _serve_first_in_line(self, waiter: _Waiter) -> None:
        has_turn = False
        try:
            answer = await self._wait_for_turn(waiter)
            has_turn = answer.lapses_at < inf
            waiter.answer.set_result(answer)
            if has_turn:
                # The caller cuts this short as soon as it has woken.
                await asyncio.sleep(HOLD_SECONDS)
        finally:
            left_at = self._clock() if waiter.left_at is None else waiter.left_at
            if self._store_turns:
                # A hold or a place that cannot be given up lapses by itself.
                with suppress(OSError):
                    await _uninterrupted(self._store_turns.leave, waiter.turn, left_at)
            elif has_turn:
                self._local_turns.note(waiter.turn, left_at)

    async def _wait_for_turn(self, waiter: _Waiter) -> _Answer:
        """The rules may change during a wait, so the URL is judged anew before each try."""
        find = self._find()
        if find is None:
            raise RuntimeError(_CLOSED)
        not_before, times_put_off = -inf, 0
        while True:
            verdict = (await find(waiter.url)).check(waiter.url, waiter.agent)
            turn = _turn_needed(waiter.url, waiter.agent, verdict)
            if turn is None:
                return _Answer(verdict)
            # A file that is kept no longer than its delay is due again after each wait. Only the
            # first two fetches put the turn off, or else it would never come.
            if turn.not_before > not_before and times_put_off < 2:
                not_before, times_put_off = turn.not_before, times_put_off + 1
            waiter.turn = turn._replace(not_before=min(not_before, turn.not_before))
            lapses_at = time.monotonic() + HOLD_SECONDS
            now = self._clock()
            if self._store_turns:
                left = await _uninterrupted(self._store_turns.hold, waiter.turn, now)
            else:
                left = self._local_turns.take(waiter.turn, now)
            if not left:
                return _Answer(verdict, lapses_at)
            await self._sleep(now, now + left)

    async def _sleep(self, start: float, end: float) -> None:
        """It ends early if the clock is set back."""
        longest = inf if self._clock is time.time else _CLOCK_POLL_SECONDS
        await asyncio.sleep(0)
        while start <= (now := self._clock()) < end:
            await asyncio.sleep(min(end - now, longest))


def _turn_needed(url: Url, agent: Text, verdict: Verdict) -> Turn | None:
    """None if the URL is blocked, or its site asks for no delay."""
    if not verdict.allowed:
        return None
    robots = verdict.robots
    return turn_for(_core.site(url).origin, robots, agent, robots.fetched_at or 0)


async def _uninterrupted(work: Callable[..., Result], *arguments: Any) -> Result:
    """A task that is cancelled still waits for the work, so that its writes stay in order."""
    running = background.in_thread(work, *arguments)
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        while not running.done():
            with suppress(asyncio.CancelledError):
                await asyncio.wait([running])
        # The caller has left, so nobody is there to be told of an error.
        running.exception()
        raise
