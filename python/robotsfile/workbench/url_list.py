"""A user's list of URLs, and the verdicts of one file on it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from .. import _core
from ..model.file import RobotsFile
from ..model.page_list import NO_PAGES, PageList, page_list
from ..model.verdict_table import VerdictTable
from ..render.blocks import TONES, Tone
from ..render.words import counted, safe
from ..tables.cells import in_words
from ..tables.table import Table
from .fields import Json
from .groups import spoken


class UrlList:
    """`weight` names the column of clicks, if there is one. Whatever does not depend on the file is
    worked out once, since every keystroke judges the list again."""

    def __init__(self, table: Table, weight: str | None) -> None:
        self.table = table
        self.weight = weight
        others = [name for name in table.columns if name not in ("url", _core.PROBLEM_COLUMN)]
        self.columns = ["url", *sorted(others, key=lambda name: name != weight)]
        self.judged = lru_cache(4)(self._judged)
        self.has_origin = lru_cache(4)(self._has_origin)
        self.order = lru_cache(4)(self._order)
        self.matching = lru_cache(4)(self._matching)

    def _judged(self, robots: RobotsFile, crawlers: tuple[str, ...]) -> "JudgedList":
        return JudgedList(self, robots, list(crawlers))

    @cached_property
    def pages(self) -> PageList:
        return page_list(self.table, self.weight)

    @cached_property
    def noun(self) -> str:
        """An export by date or by query has several rows for a URL."""
        urls = [url for url in self.table["url"] if url]
        return "URL" if len(set(urls)) == len(urls) else "row"

    @cached_property
    def host_count(self) -> int:
        return len(_core.host_counts(self.table.storage))

    @cached_property
    def shared_origin(self) -> str:
        """What every URL starts with, if they are all of one site. It need not be shown."""
        urls = [url for url in self.table["url"] if url]
        if not urls or "://" not in urls[0]:
            return ""
        origin = "/".join(urls[0].split("/")[:3])
        return origin if all(url.startswith(f"{origin}/") for url in urls) else ""

    def _has_origin(self, origin: str) -> bool:
        return any(url and url.startswith(f"{origin}/") for url in self.table["url"])

    def _order(self, column: str, is_descending: bool) -> Sequence[int]:
        """The numbers of the rows, sorted by a column or else as the list has them."""
        rows = range(len(self.table))
        if column not in self.columns:
            return rows
        keys = list(map(_sort_key, self.table[column]))
        return sorted(rows, key=keys.__getitem__, reverse=is_descending)

    def _matching(self, words: str) -> list[bool]:
        """For each row, whether a cell of it has these words."""
        words = words.casefold()
        return [words in text for text in self._texts]

    @cached_property
    def _texts(self) -> list[str]:
        columns = [self.table[name] for name in self.columns if name != self.weight]
        return ["\n".join(filter(None, row)).casefold() for row in zip(*columns, strict=True)]


def _sort_key(cell: str | float | None) -> tuple[int, float, str]:
    """Empty cells are the least, and then come numbers by their value."""
    if cell is None or cell == "":
        return 0, 0, ""
    if isinstance(cell, float):
        return 1, cell, ""
    figure = cell.removesuffix("%").replace(",", "")
    if figure.removeprefix("-").replace(".", "", 1).isdecimal():
        return 1, float(figure), ""
    return 2, 0, cell.casefold()


class Outcome(NamedTuple):
    """One row's verdict. `why` is the deciding rule or else the reason, in words."""

    is_allowed: bool | None
    word: str
    line: int | None
    why: str


class _Alike(NamedTuple):
    """Crawlers that obey the same rules."""

    crawlers: list[str]
    verdicts: VerdictTable


class JudgedList:
    """A URL counts as blocked if it is so for any of the crawlers."""

    def __init__(self, urls: UrlList, robots: RobotsFile, crawlers: list[str]) -> None:
        self._urls = urls
        self._robots = robots
        self._crawlers = crawlers
        by_first: dict[int, list[str]] = defaultdict(list)
        for crawler, first in zip(crawlers, _core.first_alike(robots, crawlers), strict=True):
            by_first[first].append(crawler)
        self._alike = [
            _Alike(names, robots.check_many(urls.table, names[0])) for names in by_first.values()
        ]
        self.notes = list(dict.fromkeys(note for one in self._alike for note in one.verdicts.notes))
        self.allowed: list[bool | None] = self._alike[0].verdicts["allowed"]
        for one in self._alike[1:]:
            for row in one.verdicts.storage.rows_where("allowed", None):
                self.allowed[row] = self.allowed[row] and None
            for row in one.verdicts.storage.rows_where("allowed", False):
                self.allowed[row] = False

    @property
    def on_other_sites(self) -> int:
        return self._alike[0].verdicts.storage.label_counts("reason").get("out-of-scope", 0)

    @cached_property
    def harm(self) -> _core.Judgement:
        """With clicks, it is what the file costs beside none at all, whoever the crawlers are."""
        robots, crawlers = self._robots, self._crawlers
        if not self._urls.weight:
            return _core.judge_harm(None, robots, crawlers, NO_PAGES.for_core)
        nothing = RobotsFile(b"", robots.url, robots.dialect)
        pages = self._urls.pages.sifted(
            nothing, robots, crawlers, lambda some, _: _core.allowed_list(robots, some, crawlers[0])
        )
        return _core.judge_harm(nothing, robots, crawlers, pages.for_core)

    @cached_property
    def _tones(self) -> dict[int, Tone]:
        """The effects come worst first, and the worst of a line is the one to keep."""
        effects = reversed(self.harm.effects)
        return {cause.line: TONES[effect.severity] for effect in effects for cause in effect.causes}

    def tone_of(self, is_allowed: bool | None, line: int | None) -> Tone:
        return "good" if is_allowed else self._tones.get(line or 0, "plain")

    def outcomes(self, rows: Sequence[int]) -> list[Outcome]:
        fields = ("allowed", "line", "rule", "reason")
        taken = [one.verdicts.storage.take(rows) for one in self._alike]
        by_crawlers = [zip(*map(columns.values, fields), strict=True) for columns in taken]
        outcome = lru_cache(None)(self._outcome)
        return list(map(outcome, zip(*by_crawlers, strict=True)))

    def _outcome(self, verdicts: tuple[tuple[bool | None, int | None, str, str], ...]) -> Outcome:
        gravest_first = [False, None, True]
        is_allowed, line, rule, reason = min(verdicts, key=lambda one: gravest_first.index(one[0]))
        why = rule if line else in_words(reason)
        if is_allowed is None:
            return Outcome(None, "No verdict", None, why)
        if is_allowed:
            return Outcome(True, "Allowed", line, why)
        pairs = zip(self._alike, verdicts, strict=True)
        blocked = [name for one, verdict in pairs if verdict[0] is False for name in one.crawlers]
        if len(blocked) == len(self._crawlers):
            return Outcome(False, "Blocked", line, why)
        return Outcome(False, "Partly blocked", line, f"{why}, for {spoken(blocked, 2)}")

    @cached_property
    def deciders(self) -> list[Json]:
        """Each line that decides a verdict, with how many of all the rows it decides."""
        columns = [one.verdicts["line"] for one in self._alike]
        if len(columns) == 1:
            counts = Counter(columns[0])
        else:
            # A line that decides a row for several crawlers counts that row once.
            counts = Counter()
            for lines, rows in Counter(zip(*columns, strict=True)).items():
                counts.update(dict.fromkeys(lines, rows))
        rules = _core.rule_columns(self._robots)
        allows = dict(zip(rules.values("line"), rules.values("allow"), strict=True))
        deciders = []
        for line, count in counts.items():
            if line:
                verb = "allows" if allows[line] else "blocks"
                message = safe(f"{verb} {counted(count, self._urls.noun)}")
                tone = self.tone_of(allows[line], line)
                deciders.append({"line": line, "tone": tone, "message": message})
        return deciders
