"""Edits by intent, for the crawlers as people name them."""

from collections.abc import Iterable

from .. import _core
from .._types import Text
from .catalogue import crawler_names, means_everyone


def set_verdict(
    robots: _core.RobotsFile, crawlers: str | Iterable[str], pattern: Text, allow: bool
) -> tuple[_core.Edited, list[str]]:
    """The edit, and the names of the crawlers that were asked for."""
    choice = [crawlers] if isinstance(crawlers, str) else list(crawlers)
    named = crawler_names(choice, [robots])
    if means_everyone(choice):
        edited = _core.set_verdict(robots, None, pattern, allow)
        return edited, edited.changed or ["*"]
    names = [_core.identify(crawler).name for crawler in named]
    return _core.set_verdict(robots, named, pattern, allow), names
