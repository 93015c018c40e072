"""The list as the user has filtered and sorted it: its totals, its rows, and a copy of it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import is_not

from .. import _core
from ..model.file import RobotsFile
from ..model.verdict_table import unclashing
from ..render.blocks import TONES
from ..render.words import counted, number, percentage, safe
from .addresses import host_of
from .fields import Fields, Json
from .messages import ANY_SITE, Message, from_note
from .url_list import UrlList

WINDOW = 120
_VERDICTS = {"blocked": False, "allowed": True, "unjudged": None}
_BRING_NO_SEARCH = {
    "ad-checks",
    "ad-income",
    "ai-answers",
    "ai-training",
    "link-previews",
    "others",
    "seo-tools",
}


class ListView:
    def __init__(
        self,
        urls: UrlList,
        robots: RobotsFile,
        start: RobotsFile,
        crawlers: list[str],
        view: Fields,
    ) -> None:
        self._urls = urls
        self._robots = robots
        self._view = view
        self.now = urls.judged(robots, tuple(crawlers))
        self._before = urls.judged(start, tuple(crawlers))

    @cached_property
    def _is_changed(self) -> list[bool]:
        if self.now is self._before:
            return [False] * len(self.now.allowed)
        return list(map(is_not, self.now.allowed, self._before.allowed))

    @cached_property
    def _sorting(self) -> tuple[int | None, bool]:
        """The column, and whether it descends. Unless the user says, the most clicks come first."""
        column = self._view.optional("sort", int)
        if column in range(len(self._urls.columns)):
            return column, self._view.flag("isDescending")
        return (1, True) if self._urls.weight else (None, False)

    @cached_property
    def rows(self) -> Sequence[int]:
        """The numbers in the list of the rows that pass the filter, in the order shown."""
        column, is_descending = self._sorting
        rows = self._urls.order("" if column is None else self._urls.columns[column], is_descending)
        show = self._view.text("show")
        if show in _VERDICTS:
            allowed, wanted = self.now.allowed, _VERDICTS[show]
            rows = [row for row in rows if allowed[row] is wanted]
        elif show == "changed":
            rows = list(filter(self._is_changed.__getitem__, rows))
        if words := self._view.text("filter").strip():
            rows = list(filter(self._urls.matching(words).__getitem__, rows))
        return rows

    def count_shown(self, selected: list[object]) -> int:
        """How many of these rows pass the filter."""
        return len({row for row in selected if isinstance(row, int)}.intersection(self.rows))

    @cached_property
    def _origin(self) -> str:
        """The site whose rows show only their paths. Rows of any other site then stand out."""
        site = self._robots.url
        if site and self._urls.has_origin(own := _core.site(site).origin):
            return own
        return self._urls.shared_origin

    def _shortened(self, url: str) -> str:
        return url.removeprefix(self._origin) if url.startswith(f"{self._origin}/") else url

    def summary(self) -> Json:
        urls, allowed = self._urls, self.now.allowed
        counts = {show: allowed.count(verdict) for show, verdict in _VERDICTS.items()}
        column, is_descending = self._sorting
        site = self._origin.removeprefix("https://")
        heading = f"URL on {safe(site, 60)}" if site else "URL"
        return {
            "counts": counts | {"all": len(allowed), "changed": sum(self._is_changed)},
            "noun": urls.noun,
            "headings": [heading, *(safe(name, 60) for name in urls.columns[1:])],
            "hasWeight": bool(urls.weight),
            "sort": column,
            "isDescending": is_descending,
            "stake": self._stake() if urls.weight else None,
            "messages": list(self._messages()),
        }

    def _stake(self) -> Json:
        harm = self.now.harm
        lost, before = sum(harm.lost_weights), sum(self._before.harm.lost_weights)
        share = f" ({percentage(lost, harm.weight)})" if harm.weight and lost else ""
        trend = ""
        if round(lost - before, 2):
            word = "more" if lost > before else "fewer"
            trend = f"{number(abs(lost - before))} {word} than before your edits"
        unit = safe(self._urls.weight or "", 40)
        costly = [effect for effect in harm.effects if any(one.weight for one in effect.causes)]
        label = f"of {number(harm.weight)} {unit} at stake{share}"
        if costly and all(effect.audience in _BRING_NO_SEARCH for effect in costly):
            label = (
                f"of {number(harm.weight)} {unit} are on the blocked pages. "
                "To block these crawlers costs no clicks from search."
            )
        return {
            "amount": number(lost),
            "label": label,
            "trend": trend,
            "tone": TONES[costly[0].severity] if costly else "plain",
        }

    def _messages(self) -> Iterator[Message]:
        site, elsewhere = self._robots.url, self.now.on_other_sites
        if site and elsewhere:
            text = (
                f"No verdict for {counted(elsewhere, 'URL')} on another site than {host_of(site)}."
            )
            yield Message(text, "mixed", offers=[ANY_SITE])
        elif not site and self._urls.host_count > 1:
            text = (
                f"The list has {self._urls.host_count:,} hosts, but a robots.txt covers only one."
            )
            yield Message(text, "mixed", "Each URL is judged by its path alone.")
        # Each row with no verdict says why, and has a count and a filter of its own.
        yield from (from_note(note) for note in self.now.notes if note.code != "no-verdict")
        if not self.now.allowed:
            yield Message("The list has no URLs.", "mixed")
        if self._urls.weight and not self.now.harm.complete:
            yield Message("The file is too intricate to be sure that no more is at stake.", "mixed")

    def window(self) -> Json:
        """The rows from the first that was asked for, which are enough to fill a screen."""
        first = min(self._view.number("first"), max(0, len(self.rows) - WINDOW))
        rows = list(self.rows[first : first + WINDOW])
        shown = [
            {
                "number": row,
                "verdict": outcome.word,
                "tone": self.now.tone_of(outcome.is_allowed, outcome.line),
                "line": outcome.line,
                "why": safe(outcome.why, 200),
                "cells": list(map(_shown, [self._shortened(str(url or "")), *cells])),
            }
            for row, outcome, (url, *cells) in zip(
                rows, self.now.outcomes(rows), self._cells(rows), strict=True
            )
        ]
        return {"first": first, "count": len(self.rows), "rows": shown}

    def _cells(self, rows: Sequence[int]) -> Iterator[tuple[str | float | None, ...]]:
        columns = self._urls.table.storage.take(rows)
        return zip(*map(columns.values, self._urls.columns), strict=True)

    def as_text(self, separator: str) -> str:
        """Every row that passes the filter, in cells that no spreadsheet will run."""
        own = self._urls.columns
        lines = [_line(["URL", *own[1:], *unclashing(["Verdict", "Line", "Rule"], own)], separator)]
        for cells, outcome in zip(
            self._cells(self.rows), self.now.outcomes(self.rows), strict=True
        ):
            lines.append(_line([*cells, outcome.word, outcome.line, outcome.why], separator))
        return "".join(lines)


def _shown(cell: str | float | None) -> str:
    return number(cell) if isinstance(cell, float) else safe(cell or "", 300)


def _line(cells: Sequence[str | float | None], separator: str) -> str:
    return separator.join(map(_written, cells)) + "\n"


def _written(cell: str | float | None) -> str:
    if cell is None:
        return ""
    if isinstance(cell, str):
        return _core.csv_cell(cell, True)
    return str(int(cell) if cell % 1 == 0 else cell)
