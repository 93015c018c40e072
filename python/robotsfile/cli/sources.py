"""From a SOURCE argument to a file."""

import sys
from functools import cached_property
from io import BufferedReader
from pathlib import Path
from typing import TYPE_CHECKING, cast

from .. import _core
from .._file import RobotsFile
from .._places import is_site
from .._records import Dialect
from .layout import URLS, Kind
from .sheet import Sheet

if TYPE_CHECKING:
    from ..net.client import Client

MAX_BYTES = 256 << 20


def label(source: str) -> str:
    return "<stdin>" if source == "-" else _core.shown(_core.redact(source))


class Sources:
    def __init__(self, dialect: Dialect, timeout: float, user_agent: str | None) -> None:
        self._dialect, self._timeout, self._user_agent = dialect, timeout, user_agent
        self._stdin_is_spent = False

    @cached_property
    def client(self) -> "Client":
        from ..net.client import Client

        return Client(self._user_agent, self._timeout, self._dialect)

    def open(self, name: str) -> BufferedReader:
        if name != "-":
            try:
                return Path(name).open("rb")
            except OSError as error:
                raise ValueError(f"{label(name)!r}: {error.strerror}") from None
        if self._stdin_is_spent or not sys.stdin:
            raise ValueError("standard input can be read only once")
        self._stdin_is_spent = True
        return cast("BufferedReader", sys.stdin.buffer)

    def read(self, source: str) -> RobotsFile:
        if is_site(source):
            return self._fetch(source)
        with self.open(source) as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ValueError(f"{label(source)} is larger than the limit of {MAX_BYTES >> 20} MiB")
        return RobotsFile(content, dialect=self._dialect)

    def _fetch(self, source: str) -> RobotsFile:
        """The URL of a text file, such as a hosted draft, means that very file."""
        path = _core.site(source)[2].partition("#")[0]
        if path == "/robots.txt" or not path.partition("?")[0].lower().endswith(".txt"):
            return self.client.robots(source)
        robots, download = self.client._fetcher.robots(source, self._dialect, path=path)
        if robots.availability != "parsed":
            raise ValueError(f"{robots.url} could not be read ({download.response.outcome})")
        return robots

    def listed(self, name: str | None, column: str | None, kind: Kind = URLS) -> list[str] | None:
        if name is None:
            return None
        with self.open(name) as file:
            return Sheet(file, label(name), kind, column).values()
