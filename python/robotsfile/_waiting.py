"""Waits that Ctrl-C can end. On Windows, Python sees it only once a wait for a lock is over."""

import sys
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

Item = TypeVar("Item")

_LONGEST_WAIT_SECONDS = 0.1 if sys.platform == "win32" else None


def result_of(future: Future[Item]) -> Item:
    while not future.done():
        with suppress(TimeoutError):
            future.exception(_LONGEST_WAIT_SECONDS)
    return future.result()


def next_in(queue: SimpleQueue[Item]) -> Item:
    while True:
        with suppress(Empty):
            return queue.get(timeout=_LONGEST_WAIT_SECONDS)
