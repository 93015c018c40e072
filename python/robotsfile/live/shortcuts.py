"""One question, with no object to set up."""

from functools import cache
from typing import TYPE_CHECKING

from .._types import Text
from ..model.file import RobotsFile, as_file
from ..model.verdict import Verdict

if TYPE_CHECKING:
    from .client import Client


@cache
def _default_client() -> "Client":
    from .client import Client

    return Client()


def check(url: Text, user_agent: Text, robots: Text | RobotsFile | None = None) -> Verdict:
    """Whether the crawler may fetch the URL, and which line says so.

    The host's robots.txt is fetched and cached, unless `robots` gives its content.
    """
    if robots is None:
        return _default_client().check(url, user_agent)
    return as_file(robots).check(url, user_agent)


def can_fetch(url: Text, user_agent: Text, robots: Text | RobotsFile | None = None) -> bool:
    """Whether the crawler may fetch the URL.

    The host's robots.txt is fetched and cached, unless `robots` gives its content.
    """
    return check(url, user_agent, robots).allowed
