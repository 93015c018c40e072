"""The lines of a robots.txt that an alert quotes."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Literal, NamedTuple

from .. import _core
from ..render.blocks import Blocks, Line, Notice, Source, Tone
from ..render.words import counted
from .file import RobotsFile
from .source import source_lines

_MOST_LINES = 12
_TONES: dict[str, Tone] = {"added": "good", "removed": "bad"}
_QUOTE = re.compile(r"line (\d+)(?: (added|removed))?: (.*)")


class Cited(NamedTuple):
    """A line that an alert is about. One that `is_new` is numbered as in the new file."""

    is_new: bool
    number: int


class _Place(NamedTuple):
    line: Cited
    state: Literal["added", "removed", ""]


class ChangedLines:
    """The lines that differ between two files, comments aside."""

    def __init__(self, old: RobotsFile, new: RobotsFile) -> None:
        self._files = {False: old, True: new}

    @cached_property
    def _changes(self) -> dict[Cited, _core.LineChange]:
        changes = _core.line_changes(self._files[False], self._files[True])
        return {Cited(change.is_added, change.number): change for change in changes}

    def quoted(self, cited: Collection[Cited] = ()) -> str:
        """One line of text for each, under its `User-agent`. Of many, the `cited` are kept."""
        return self._quoted(self._changes, cited)

    def quoted_with(self, *texts: str) -> str:
        """Only those that hold one of the texts. Failing that, some other line is the cause."""
        wanted = [text.lower() for text in texts[:_MOST_LINES]]
        lines = self._texts(self._changes)
        matching = {
            line: change
            for line, change in self._changes.items()
            if any(text in lines[line].lower() for text in wanted)
        }
        return self._quoted(matching or self._changes, ())

    def _quoted(self, by_line: dict[Cited, _core.LineChange], cited: Collection[Cited]) -> str:
        chosen = sorted(by_line, key=lambda line: line not in cited)[:_MOST_LINES]
        places: list[_Place] = []
        agent = None
        for line, change in by_line.items():
            if line not in chosen:
                continue
            if change.agent_line:
                above = Cited(line.is_new, change.agent_line)
                name = self._texts([above])[above]
                if name != agent and above not in chosen:
                    places.append(_Place(above, _state(above) if above in self._changes else ""))
                agent = name
            places.append(_Place(line, _state(line)))
        texts = self._texts([place.line for place in places])
        quotes = [_quote(line.number, texts[line], state) for line, state in places]
        if rest := len(by_line.keys() - texts.keys()):
            quotes.append(f"and {counted(rest, 'more changed line')}")
        return "\n".join(quotes)

    def _texts(self, lines: Collection[Cited]) -> dict[Cited, str]:
        texts = {}
        for is_new, robots in self._files.items():
            numbers = [line.number for line in lines if line.is_new == is_new]
            for number, line in source_lines(robots, numbers).items():
                texts[Cited(is_new, number)] = line.text.strip()
        return texts


def _state(line: Cited) -> Literal["added", "removed"]:
    return "added" if line.is_new else "removed"


def _quote(number: int, text: str, state: str = "") -> str:
    place = f"line {number} {state}" if state else f"line {number}"
    return f"{place}: {text}"


def quoted_lines(robots: RobotsFile, numbers: Iterable[int]) -> str:
    """For an alert about lines that have not changed."""
    lines = list(source_lines(robots, numbers).values())[:_MOST_LINES]
    return "\n".join(_quote(line.number, line.text.strip()) for line in lines)


def quote_blocks(quotes: str) -> Blocks:
    """Draws them from their text, which is all that a table or its pickle has."""
    lines, remarks = [], []
    for quote in quotes.split("\n"):
        if found := _QUOTE.fullmatch(quote):
            number, state, text = found.groups("")
            lines.append(Line(int(number), text, tone=_TONES.get(state), remark=state))
        elif quote:
            remarks.append(Notice(f"... {quote}."))
    if lines:
        yield Source(lines)
    yield from remarks
