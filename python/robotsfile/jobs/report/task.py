"""One thing that a report asks a site's owner to do, and its place among the others."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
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
    SITEMAP = 5
    PAGE_FILES = 6
    OTHER = 7
    HOUSEKEEPING = 8


@dataclass
class Advice:
    """A task while it is being ranked. `problem` is one sentence, and `detail` may add to it.

    A patch that `is_owners_choice` is shown, but left out of the edited file.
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
    is_in_edited_file: bool = False

    @property
    def is_housekeeping(self) -> bool:
        return self.stage == Stage.HOUSEKEEPING

    @property
    def text(self) -> str:
        return f"{self.problem} {self.detail}".rstrip()

    @property
    def rank(self) -> tuple[object, ...]:
        is_for_severity = Stage.DRAFT < self.stage < Stage.HOUSEKEEPING
        band = Stage.WHOLE_SITE if is_for_severity else self.stage
        is_site_wide = self.cost is not None and self.cost.is_site_wide
        leads_draft = self.stage == Stage.DRAFT and is_site_wide and bool(self.weight)
        return (
            band,
            SEVERITIES.index(self.severity),
            self.stage,
            not leads_draft,
            -(self.weight or 0),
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
            "\n".join(f"{line.sign} {line.text}" for line in lines),
            self.is_in_edited_file,
            self.is_housekeeping,
        )


def edit_lines(patch: _core.Patch) -> list[EditLine]:
    return [line for _, line in sorted(placed_lines(patch), key=lambda pair: pair[0])]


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
    new_lines = "the line" if len(patch.added) == 1 else "the lines"
    return f"add {new_lines} shown above {lines_named(places)}"


def lines_named(numbers: Sequence[int], most: int = 4) -> str:
    names = listed([str(number) for number in numbers], most)
    return f"line {names}" if len(numbers) == 1 else f"lines {names}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def address(url: str, site: str) -> str:
    """A URL of the site is shown as its path, which is shorter and as clear."""
    origin = re.match(r"https?://[^/?#]+", url, re.IGNORECASE)
    if origin and _core.are_twins(_core.site(url).origin, site):
        return url[origin.end() :] or "/"
    return url
