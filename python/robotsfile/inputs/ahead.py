"""Works on the next stretch of a list while the caller is busy with the last."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from threading import Thread
from typing import Generic, TypeVar

Item = TypeVar("Item")
Done = TypeVar("Done")


class _Job(Generic[Done]):
    def __init__(self, work: Callable[[], Done]) -> None:
        self._work = work
        self._error: BaseException | None = None
        self._thread: Thread | None = Thread(target=self._run)
        try:
            self._thread.start()
        except RuntimeError:
            # The process may start no more threads.
            self._thread = None
            self._run()

    def _run(self) -> None:
        try:
            self._result = self._work()
        except BaseException as error:
            self._error = error

    def result(self) -> Done:
        if self._thread:
            self._thread.join()
        if self._error:
            raise self._error
        return self._result


def map_ahead(work: Callable[[Item], Done], items: Iterable[Item]) -> Iterator[Done]:
    """As `map`, one item at a time. The items are taken on the caller's thread, so that Ctrl-C can
    stop a wait for input."""
    job = None
    for item in items:
        done: list[Done] = [] if job is None else [job.result()]
        job = _Job(partial(work, item))
        yield from done
    if job:
        yield job.result()
