"""The addresses that people type, and how they are shown."""

import string
from typing import NamedTuple
from urllib.parse import quote

from .. import _core
from ..model.file import RobotsFile


class Place(NamedTuple):
    """`tracking` has the names of the parameters that were left out of the `pattern`."""

    pattern: str
    tracking: list[str]

    @property
    def query(self) -> str:
        """The query that ties the rule to one form of a page's address, if there is one."""
        path, _, query = self.pattern.removesuffix("$").partition("?")
        return "" if "*" in path else query


def host_of(url: str) -> str:
    """The host and any port. The scheme is left out only if it is the usual one."""
    return _core.site(url).origin.removeprefix("https://")


def may_be_address(typed: str) -> bool:
    """With a dot or a colon it may start with a host, so no slash is put before it on a guess."""
    return bool(set(typed.partition("/")[0]) & set(".:"))


def page_url(typed: str) -> str:
    """Nothing at all means the home page, and a host with www means that site's."""
    typed = typed.strip()
    if not typed:
        return "/"
    if "/" not in typed and typed.lower().startswith("www."):
        return f"{typed}/"
    return typed


def place_of(robots: RobotsFile, typed: str, is_exact: bool) -> Place:
    """The pattern of a rule, from a path, a folder's name or the address of a page."""
    typed = typed.partition("#")[0].strip()
    if any(word.startswith(("/", "http://", "https://")) for word in typed.split()[1:]):
        raise ValueError("that looks like several paths, so enter one at a time")
    if not typed:
        raise ValueError("enter a path such as /cart/, or paste the address of a page")
    if not typed.startswith(("/", "*")):
        typed = _path_of(robots, page_url(typed))
    pattern, tracking = _place_without_tracking(typed.removesuffix("$"))
    pattern = quote(pattern, safe=string.punctuation, errors="surrogateescape")
    # A link to the home page must not turn into a rule for the whole site.
    if is_exact or typed.endswith("$") or (tracking and pattern == "/"):
        pattern += "$"
    return Place(pattern, tracking)


def without_tracking(path: str) -> str | None:
    """The path of the page itself, if this one has parameters that track visitors."""
    page, tracking = _place_without_tracking(path)
    return page if tracking else None


def _place_without_tracking(typed: str) -> Place:
    """With a wildcard, or with no value, it is a rule about that parameter and not an address.

    Trackers put stars inside their values, so only a star at the end of one is a wildcard.
    """
    path, _, query = typed.partition("?")
    kept, tracking = [], []
    for parameter in query.split("&"):
        name, _, value = parameter.partition("=")
        if value and not value.endswith("*") and _core.is_tracking_parameter(name):
            tracking.append(name)
        else:
            kept.append(parameter)
    if not tracking or "*" in path or any(parameter.endswith("*") for parameter in kept):
        return Place(typed, [])
    return Place(f"{path}?{'&'.join(kept)}" if any(kept) else path, tracking)


def _path_of(robots: RobotsFile, typed: str) -> str:
    try:
        return robots.check(typed, "*").path
    except _core.OutOfScopeError:
        raise
    except ValueError:
        if may_be_address(typed):
            raise
        return f"/{typed}"
