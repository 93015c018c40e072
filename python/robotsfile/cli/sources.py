"""From a SOURCE argument to a file."""

import os
import stat
import sys
from collections.abc import Sequence
from functools import cached_property
from io import BufferedReader
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from .. import _core
from .._types import Dialect
from ..inputs.errors import why_refused
from ..inputs.places import is_site
from ..model.catalogue import crawler_names
from ..model.file import RobotsFile, fetch_hosted
from .output import warn

if TYPE_CHECKING:
    from ..client.client import Client
    from ..model.site_set import RobotsSet

MAX_BYTES = 256 << 20


def label(source: str) -> str:
    return "<stdin>" if source == "-" else _core.escape_for_display(_core.redact(source))


def is_file(source: str) -> bool:
    """Whether the SOURCE is a path, and so can be rewritten. The file need not exist."""
    return source != "-" and not is_site(source)


def _route(robots: RobotsFile) -> list[str]:
    """The URLs that were asked for, in order. A file that was not fetched has none."""
    return [robots.url, *robots.response.redirects] if robots.url and robots.response else []


def _url_on_other_site(robots: RobotsFile) -> str | None:
    """Where the redirects ended, if that is on another site."""
    route = _route(robots)
    if not route or _core.are_twins(_core.site(route[0]).origin, _core.site(route[-1]).origin):
        return None
    return route[-1]


def _refuse_leaving_machine(robots: RobotsFile) -> None:
    """A test server that redirects to production would pass with production's file."""
    from ..net.addresses import is_on_this_machine

    route = _route(robots)
    outside = [url for url in route if not is_on_this_machine(url)]
    if outside and is_on_this_machine(route[0]):
        raise ValueError(
            f"{robots.url} redirects to {label(outside[0])}, which is not on this machine, so the "
            "local file was not checked. Turn that redirect off, or name the other site."
        )


def refuse_same_file(old: RobotsFile, new: RobotsFile) -> None:
    """A staging site that redirects to production would never differ from it."""
    end = _url_on_other_site(new)
    if end and [end] == _route(old)[-1:]:
        raise ValueError(
            f"{new.url} redirects to {label(end)}, from which the old version was read, so the "
            "file would be compared with itself. Turn that redirect off."
        )


class Sources:
    """Reads and fetches for one command, with the options that it was given."""

    def __init__(self, dialect: Dialect, timeout: float, user_agent: str | None) -> None:
        self.dialect = dialect
        self.timeout = timeout
        self.user_agent = user_agent
        self._stdin_is_spent = False

    @cached_property
    def client(self) -> "Client":
        return self.new_client()

    def new_client(self, **options: Any) -> "Client":
        from ..client.client import Client

        return Client(self.user_agent, self.timeout, self.dialect, progress=False, **options)

    def open(self, name: str) -> BufferedReader:
        if name != "-":
            try:
                return Path(name).open("rb")
            except OSError as error:
                raise ValueError(f"{label(name)!r}: {why_refused(error)}") from None
        if self._stdin_is_spent or not sys.stdin:
            raise ValueError("standard input can be read only once")
        self._stdin_is_spent = True
        return cast("BufferedReader", sys.stdin.buffer)

    def read(self, source: str, stays_local: bool = False) -> RobotsFile:
        """With `stays_local`, a server on this machine must not redirect to one elsewhere."""
        if is_site(source):
            hosted = fetch_hosted(source, self.timeout, self.user_agent, self.dialect)
            robots = hosted or self.client.robots(source)
            if stays_local:
                _refuse_leaving_machine(robots)
            if end := _url_on_other_site(robots):
                warn(f"{robots.url} redirects to another site, so {_core.redact(end)} was read")
            return robots
        with self.open(source) as file:
            content = file.read(MAX_BYTES + 1)
            is_stream = source == "-" or stat.S_ISFIFO(os.fstat(file.fileno()).st_mode)
        # A command that fails leaves its pipe empty, which would read as "everything is allowed".
        if is_stream and not content.strip():
            raise ValueError(
                f"{label(source)} is empty, so the command that writes to it may have failed. "
                "To check an empty robots.txt, name an empty file."
            )
        if len(content) > MAX_BYTES:
            raise ValueError(f"{label(source)} is larger than the limit of {MAX_BYTES >> 20} MiB")
        return RobotsFile(content, dialect=self.dialect, name=label(source))

    def read_reachable(self, source: str, stays_local: bool = False) -> RobotsFile:
        robots = self.read(source, stays_local)
        if robots.response and robots.availability == "unreachable":
            cause = _core.why_unreachable(robots.response)
            raise ValueError(f"{robots.url} is unreachable ({cause})")
        return robots

    def stored(
        self, archives: Sequence[str], arguments: Sequence[str]
    ) -> tuple["RobotsSet", list[str]]:
        """Reads the archives, and gives back the arguments that are sites.

        A shell turns `--archive *.gz` into many arguments, so the others are archives too.
        """
        from ..inputs.archives import read_archives

        files = dict.fromkeys(name for name in arguments if not is_site(name))
        sites = [name for name in arguments if name not in files]
        return read_archives([*archives, *files], self.dialect), sites

    def crawlers(self, names: Sequence[str], urls: Sequence[str]) -> list[str]:
        """The sites' files are fetched only if a name needs one of them to vouch for it."""
        try:
            return crawler_names(names)
        except ValueError:
            return crawler_names(names, [self.client.robots(url) for url in urls if is_site(url)])

    def one_crawler(self, names: Sequence[str], url: str, draft: RobotsFile | None = None) -> str:
        crawler, *others = crawler_names(names, [draft]) if draft else self.crawlers(names, [url])
        if others:
            raise ValueError(f"this command takes one crawler, but {len(others) + 1} are named")
        return crawler
