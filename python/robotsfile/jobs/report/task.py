"""One thing that a report asks a site's owner to do, and its place among the others."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from operator import itemgetter
from typing import NamedTuple

from ... import _core
from ..._pickling import pickled_by_public_name
from ..._types import Severity
from ...model.diagnostics import SEVERITIES
from ...render.blocks import EditLine
from ...render.words import listed


@pickled_by_public_name
class Task(NamedTuple):
    """One thing that a report asks the site's owner to do.

    `weight` and `pages` are what it costs, where that is known. `edit` has the lines to take out
    and put in, each after a `-` or `+`, and `is_in_edited_file` says whether `Report.edited` has
    them. Housekeeping costs no traffic.
    """

    severity: Severity
    topic: str
    problem: str
    action: str
    title: str = ""
    weight: float | None = None
    pages: int | None = None
    edit: str = ""
    is_in_edited_file: bool = False
    is_housekeeping: bool = False


class Stage(IntEnum):
    """Among tasks of one severity, the earlier stage comes first. The first two come before all
    others, and the last after them, whatever their severity."""

    OUTAGE = 0
    DRAFT = 1
    WHOLE_SITE = 2
    PAGES = 3
    PAGES_IN_BING = 4
    PAGE_FILES = 5
    OTHER = 6
    HOUSEKEEPING = 7


@dataclass
class Advice:
    """A task while it is being ranked. `problem` is one sentence, and `detail` may add to it.

    A patch that `is_owners_choice` is shown, but left out of the edited file. A task whose cost
    is not known `ranks_as` one with that weight or, without weights, that many pages.
    """

    stage: Stage
    severity: Severity
    topic: str
    title: str
    problem: str
    action: str
    detail: str = ""
    weight: float | None = None
    pages: int | None = None
    patch: _core.Patch | None = None
    is_owners_choice: bool = False
    cost: _core.RuleCost | None = None
    ranks_as: float | None = None
    finding: str = ""
    """The code of the validator's findings that say the same."""
    leaks: int = 0
    """How many of the pages may be open to anyone, if that is graver than their block."""
    is_in_edited_file: bool = False

    @property
    def is_housekeeping(self) -> bool:
        return self.stage == Stage.HOUSEKEEPING

    @property
    def text(self) -> str:
        return f"{self.problem} {self.detail}".rstrip()

    def rank(self, has_weights: bool) -> tuple[object, ...]:
        is_for_severity = Stage.DRAFT < self.stage < Stage.HOUSEKEEPING
        band = Stage.WHOLE_SITE if is_for_severity else self.stage
        size = self.ranks_as or (self.weight if has_weights else self.pages) or 0
        return (
            band,
            SEVERITIES.index(self.severity),
            self.stage,
            -size,
            -(self.pages or 0),
        )

    def task(self) -> Task:
        lines = edit_lines(self.patch) if self.patch else []
        return Task(
            self.severity,
            self.topic,
            self.text,
            self.action,
            self.title,
            self.weight,
            self.pages,
            "\n".join(f"{line.sign} {line.text}" for line in lines if line.sign),
            self.is_in_edited_file,
            self.is_housekeeping,
        )


def edit_lines(patch: _core.Patch) -> list[EditLine]:
    context = [(number, EditLine("", number, text)) for number, text in patch.context]
    return [line for _, line in sorted([*placed_lines(patch), *context], key=itemgetter(0))]


def placed_lines(patch: _core.Patch) -> Iterator[tuple[float, EditLine]]:
    """Each line with its place in the file. A new one lies between two line numbers."""
    for number, text in patch.removed:
        yield number, EditLine("-", number, text)
    for above, text in patch.added:
        yield above - 0.5, EditLine("+", None, text)


def instruction(patch: _core.Patch) -> str:
    """How to make the edit by hand, as in "replace line 8 as shown"."""
    removed = [number for number, _ in patch.removed]
    if not patch.added:
        return f"delete {lines_named(removed)}"
    if removed:
        return f"replace {lines_named(removed)} as shown"
    places = list(dict.fromkeys(above for above, _ in patch.added))
    new_lines = "the new line" if len(patch.added) == 1 else "the new lines"
    is_padded = any("**" in text or text.endswith("*") for _, text in patch.added)
    why = " (the extra stars keep other rules in force)" if is_padded else ""
    return f"add {new_lines} before {lines_named(places)}{why}"


def lines_named(numbers: Sequence[int], most: int = 4) -> str:
    names = listed([str(number) for number in numbers], most)
    return f"line {names}" if len(numbers) == 1 else f"lines {names}"


def in_words(pattern: str) -> str:
    """What a rule names, without the marks that only an expert reads."""
    if ending := re.fullmatch(r"/?\*\.(\w+)[$*]?", pattern):
        return f"your {ending[1].upper()} files"
    text = pattern.removeprefix("/*").strip("*$")
    if not pattern.startswith(("/*", "*")) and "*" not in text:
        return text
    return f"addresses that match {pattern}" if "*" in text else f"addresses with '{text}'"


def address(url: str, site: str) -> str:
    """A URL of the site is shown as its path, which is shorter and as clear."""
    origin = re.match(r"https?://[^/?#]+", url, re.IGNORECASE)
    if origin and _core.are_twins(_core.site(url).origin, site):
        return url[origin.end() :] or "/"
    return url
