"""The plain values that a file is made of."""

from datetime import time
from typing import NamedTuple

from .. import _core


class Rule(NamedTuple):
    """An `Allow` or `Disallow` line. `pattern` is its value, and `text` all but its comment."""

    line: int
    allow: bool
    pattern: str
    text: str

    @classmethod
    def from_core(cls, rule: _core.RuleLine) -> "Rule":
        """From the parser's own record of the line."""
        return cls(rule.line, rule.allow, rule.pattern, rule.text)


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


def hours_of(hours: _core.Hours | None) -> tuple[time, ...]:
    return (time(*divmod(hours.start, 60)), time(*divmod(hours.end, 60))) if hours else ()
