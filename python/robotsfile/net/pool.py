"""Runs many fetches at once."""

import threading
from collections.abc import Callable, Iterator, Sequence
from queue import Empty, SimpleQueue
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

WORKERS = 64


def concurrently(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int = WORKERS
) -> Iterator[tuple[int, Result]]:
    """Yields each item's index and result as it is done.

    The standard executor joins its threads at exit, so after Ctrl-C it would wait out every
    fetch. These threads are left behind.
    """
    tasks: SimpleQueue[int] = SimpleQueue()
    results: SimpleQueue[tuple[int, Result] | BaseException] = SimpleQueue()
    for index in range(len(items)):
        tasks.put(index)
    stopped = threading.Event()

    def serve() -> None:
        while not stopped.is_set():
            try:
                index = tasks.get_nowait()
            except Empty:
                return
            try:
                results.put((index, work(items[index])))
            except BaseException as error:
                results.put(error)

    try:
        for _ in range(min(workers, len(items))):
            threading.Thread(target=serve, daemon=True).start()
        for _ in items:
            if isinstance(result := results.get(), BaseException):
                raise result
            yield result
    finally:
        stopped.set()
