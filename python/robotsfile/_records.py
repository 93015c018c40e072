"""The plain values that a file is made of."""

from datetime import time
from typing import Literal, NamedTuple, TypeAlias

Text: TypeAlias = str | bytes
Dialect: TypeAlias = Literal["google", "rfc9309"]
Access: TypeAlias = Literal["all", "some", "none"]
Severity: TypeAlias = Literal["error", "warning", "info"]


class Rule(NamedTuple):
    """An `Allow` or `Disallow` line. `pattern` is its value, and `text` all but its comment."""

    line: int
    allow: bool
    pattern: str
    text: str


class Group(NamedTuple):
    """A run of `User-agent` lines, the first of them at `line`, and the rules after it."""

    line: int
    user_agents: tuple[str, ...]
    rules: tuple[Rule, ...]


class RequestRate(NamedTuple):
    """So many requests in so many seconds, between two UTC times if the file gives them."""

    requests: int
    seconds: int
    start_time: time | None = None
    end_time: time | None = None


class VisitTime(NamedTuple):
    """The UTC times between which a crawler is asked to visit."""

    start_time: time
    end_time: time


class Response(NamedTuple):
    """How a server answered.

    `status` is None if it did not. `redirects` are the URLs that were followed. `error` says why
    there was no answer or no readable body. `given_up` means that an outage has lasted so long
    that the site counts as having no robots.txt.
    """

    status: int | None
    redirects: tuple[str, ...] = ()
    content_type: str | None = None
    error: str | None = None
    given_up: bool = False

    @property
    def outcome(self) -> str:
        """The error or the status, in words."""
        return self.error or (f"HTTP {self.status}" if self.status else "no answer")
