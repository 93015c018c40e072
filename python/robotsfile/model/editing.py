"""Edits by intent, for the crawlers as people name them, and the words for what they did."""

from collections.abc import Iterable
from typing import NamedTuple

from .. import _core
from .._types import Text
from ..render.blocks import Notice
from ..render.words import counted
from .catalogue import crawler_list, crawler_names, crawlers, means_everyone

PROVEN = "It is proven that nothing else changes for any crawler."
_IGNORING = {"yes": "ignore", "generally": "generally ignore", "may": "sometimes ignore"}


class Edit(NamedTuple):
    """`named` are the crawlers that were asked for, and `changed` those of them that needed it.
    `still_closed` is a path that `allow` opened to them, but that `*` may not fetch."""

    content: bytes
    pattern: Text
    allow: bool
    named: list[str]
    changed: list[str]
    followers: list[str]
    is_for_everyone: bool
    still_closed: str | None

    def notices(self, is_done: bool = True) -> list[Notice]:
        word = "allowed" if self.allow else "blocked"
        pattern = _core.escape_for_display(self.pattern)
        what = "The whole site" if pattern == "/" else f"Every URL that matches {pattern}"
        unchanged = [name for name in self.named if name not in self.changed]
        said = {
            f"{what} is {'now' if is_done else 'to be'} {word} for": self.changed,
            "These follow one of them, and go with it:": self.followers,
            f"{'It' if self.changed else what} was already {word} for": unchanged,
        }
        notices = [
            Notice(f"{text} {crawler_list(names, 10 if self.is_for_everyone else 100)}.", "plain")
            for text, names in said.items()
            if names
        ]
        if self.still_closed:
            text = f"That also opens what other crawlers are kept from, such as {self.still_closed}"
            notices.append(Notice(f"{text}. If it is private, block it again.", "mixed"))
        return notices if self.allow else notices + self._ignoring()

    def _ignoring(self) -> list[Notice]:
        asked = {name.lower() for name in self.named}
        known = [row for row in crawlers() if self.is_for_everyone or row.crawler.lower() in asked]
        return [
            Notice(
                f"These are documented to {words} robots.txt: {crawler_list(names, 100)}.", "mixed"
            )
            for stated, words in _IGNORING.items()
            if (names := [row.crawler for row in known if row.ignores_robots == stated])
        ]


def set_verdict(
    robots: _core.RobotsFile, whom: str | Iterable[str], pattern: Text, allow: bool
) -> Edit:
    choice = [whom] if isinstance(whom, str) else list(whom)
    is_for_everyone = means_everyone(choice)
    headers = [] if choice == ["all"] else crawler_names(choice, [robots])
    done = _core.set_verdict(robots, None if is_for_everyone else headers, pattern, allow)
    named = [_core.identify(header).name for header in headers]
    if is_for_everyone:
        named = done.changed or ["*"]
    still_closed = None
    if (
        allow
        and done.changed
        and not is_for_everyone
        and "*" not in named
        and robots.access("*") == "some"
    ):
        still_closed = _core.counterexample(robots, "*", pattern, True)[0]
    changes = done.changed, done.followers
    return Edit(done.content, pattern, allow, named, *changes, is_for_everyone, still_closed)


def shrinkage(old: _core.RobotsFile, new: _core.RobotsFile) -> Notice:
    before, after = map(_core.size, (old, new))
    sizes = f"{counted(before.lines, 'line')} and {counted(before.rules, 'rule')}"
    return Notice(f"From {sizes} to {after.lines:,} and {after.rules:,}.", "plain")
