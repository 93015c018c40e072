"""The one event loop on which every fetch runs, whichever thread or loop asked for it.

A caller that is interrupted or cancelled therefore does not end a fetch that others wait for.
"""

import asyncio
import os
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

from .._waiting import next_in, result_of
from .shortage import require_spare_descriptors

Item = TypeVar("Item")
Result = TypeVar("Result")

_SLOW_AFTER_SECONDS = 1.0
_SLOW_TASKS_PER_SLOT = 7


class _LoopThread:
    """If the loop ever stops, all its work fails with an OSError, so that nobody waits for ever."""

    def __init__(self) -> None:
        # A loop that is only half made would print an error of its own.
        require_spare_descriptors()
        # The program may prefer another kind of loop, which a fork could not safely abandon.
        self._loop = asyncio.SelectorEventLoop()
        self._unfinished: set[Future[Any]] = set()
        self._why_stopped: str | None = None
        threading.Thread(target=self._run, name="robotsfile", daemon=True).start()

    def start(self, work: Coroutine[Any, Any, Result]) -> Future[Result]:
        """The caller holds `_lock`."""
        if self._why_stopped:
            raise OSError(self._why_stopped)
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    def _run(self) -> None:
        cause = "its loop was stopped"
        try:
            self._loop.run_forever()
        except BaseException as error:
            cause = f"{type(error).__name__}: {error}"
        with _lock:
            self._why_stopped = f"the thread that fetches has ended ({cause}): restart the program"
        for future in self._unfinished.copy():
            # Its caller may just have cancelled it.
            with suppress(InvalidStateError):
                future.set_exception(OSError(self._why_stopped))
        # Python would print an error for each unfinished task that it drops, so they are kept.
        _tasks = asyncio.all_tasks(self._loop)
        threading.Event().wait()


_lock = threading.Lock()
_threads: dict[int, _LoopThread] = {}
"""Each process has its own, since a forked child inherits the loop but not its thread."""


def start(work: Coroutine[Any, Any, Result]) -> Future[Result]:
    try:
        with _lock:
            if os.getpid() not in _threads:
                _threads[os.getpid()] = _LoopThread()
            return _threads[os.getpid()].start(work)
    except OSError:
        work.close()
        raise


def run(work: Coroutine[Any, Any, Result]) -> Result:
    future = start(work)
    try:
        return result_of(future)
    finally:
        future.cancel()


def on_failure(future: Future[Any], tell: Callable[[BaseException], object]) -> None:
    """For a caller that waits for something other than the future that `start` gave it."""

    def check(_: object) -> None:
        if not future.cancelled() and (error := future.exception()):
            tell(error)

    future.add_done_callback(check)


def in_thread(work: Callable[..., Result], *arguments: Any) -> asyncio.Future[Result]:
    """Runs the work in a daemon thread of its own.

    An executor would not do. A resolver that hangs would soon hold all its threads, Python waits
    for those at exit, and it refuses work once the main thread has ended.
    """
    outcome: Future[Result] = Future()
    outcome.set_running_or_notify_cancel()

    def serve() -> None:
        try:
            outcome.set_result(work(*arguments))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=serve, daemon=True).start()
    return asyncio.wrap_future(outcome)


class Slots:
    """Limits how much runs at once. Work that takes over a second gives up its slot, so that hosts
    that hang do not hold up the rest, as long as there is not too much such work."""

    def __init__(self, count: int) -> None:
        self._recent = asyncio.Semaphore(count)
        self._all = asyncio.Semaphore(count * (1 + _SLOW_TASKS_PER_SLOT))

    async def take(self) -> Callable[..., None]:
        """Waits for a slot, and gives the function to call when the work is done."""
        await self._all.acquire()
        try:
            await self._recent.acquire()
        except BaseException:
            self._all.release()
            raise
        is_recent = True

        def step_aside() -> None:
            nonlocal is_recent
            if is_recent:
                is_recent = False
                self._recent.release()

        timer = asyncio.get_running_loop().call_later(_SLOW_AFTER_SECONDS, step_aside)

        def release(*_: object) -> None:
            timer.cancel()
            step_aside()
            self._all.release()

        return release


def concurrently(
    work: Callable[[Item], Awaitable[Result]], items: Sequence[Item], slots: int
) -> Iterator[tuple[int, Result]]:
    """Yields each item's index and result as it is done."""
    results: SimpleQueue[tuple[int, Result] | BaseException] = SimpleQueue()

    async def serve(index: int) -> None:
        try:
            results.put((index, await work(items[index])))
        except Exception as error:
            results.put(error)

    async def feed() -> None:
        window = Slots(slots)
        async with asyncio.TaskGroup() as tasks:
            for index in range(len(items)):
                release = await window.take()
                tasks.create_task(serve(index)).add_done_callback(release)

    feeding = start(feed())
    on_failure(feeding, results.put)
    try:
        for _ in items:
            result = next_in(results)
            if isinstance(result, BaseException):
                raise result
            yield result
    finally:
        feeding.cancel()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )
