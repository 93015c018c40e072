"""The result of `check_logs`, and its display."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

from ... import _core
from ...model.catalogue import crawler_list
from ...render.blocks import Blocks, Heading, Series, Timeline, Tone, more
from ...render.words import counted, moment
from ...tables.result import Note, note_blocks
from ...tables.table import Table, columns_from_rows, dict_rows, row_blocks

CRAWLER_COLUMNS = {
    "crawler": "text",
    "purpose": "category",
    "requests": "integer",
    "blocked": "integer",
    "refused": "integer",
    "robots_fetches": "integer",
    "first_seen": "timestamp",
    "last_seen": "timestamp",
    "rule": "text",
    "example": "text",
    "note": "text",
}
RULE_COLUMNS = {
    "crawler": "text",
    "requests": "integer",
    "line": "integer",
    "rule": "text",
    "examples": "text",
}
_HOUR_COLUMNS = {
    "crawler": "category",
    "hour": "timestamp",
    "requests": "integer",
    "blocked": "integer",
}
# The hours that one bar of the chart may stand for, and the words for them.
_BAR_WIDTHS = {1: "an hour", 6: "six hours", 24: "a day", 7 * 24: "a week", 30 * 24: "30 days"}
_MOST_BARS = 60
_MOST_CHARTED_CRAWLERS = 12


def _stacked(tables: Iterable[Table]) -> Table:
    """The slices of one result share its details, which must not be counted twice."""
    return Table.concat({id(table): table for table in tables}.values())


class CrawlerVisits(Table):
    """A row for each crawler. `broken_rules` and `by_hour` are tables with the details."""

    broken_rules = Table(columns_from_rows(RULE_COLUMNS, []))
    by_hour = Table(columns_from_rows(_HOUR_COLUMNS, []))

    def _with(self, columns: _core.Columns) -> Self:
        part = super()._with(columns)
        part.broken_rules = self.broken_rules
        part.by_hour = self.by_hour
        return part

    def _take_details_of(self, parts: Sequence[Any]) -> None:
        self.broken_rules = _stacked(part.broken_rules for part in parts)
        self.by_hour = _stacked(part.by_hour for part in parts)

    def __reduce__(self) -> tuple[Any, ...]:
        table_class, arguments, _ = super().__reduce__()
        return table_class, arguments, {"broken_rules": self.broken_rules, "by_hour": self.by_hour}

    @property
    def has_findings(self) -> bool:
        return any(self["blocked"])

    def json_fields(self) -> Mapping[str, object]:
        return {
            "rows": dict_rows(self),
            "broken_rules": dict_rows(self.broken_rules),
            "by_hour": dict_rows(self.by_hour),
        }

    def blocks(self, limit: int) -> Blocks:
        yield self._heading()
        if self.has_findings:
            yield Heading("Rules that were broken")
            yield from row_blocks(self.broken_rules, limit)
        if self:
            yield Heading("Every crawler")
            yield from row_blocks(self._overview(), limit)
        yield from self._chart()
        yield from note_blocks([*self._crawler_notes(), *self.notes], limit)

    def _overview(self) -> Table:
        shown = ["crawler", "requests", "blocked", "refused", "robots_fetches"]
        if not any(self["refused"]):
            shown.remove("refused")
        counts = self.storage.select({name: name for name in shown})
        # With the times of day too, it would not fit a terminal.
        kinds = {"first_seen": "text", "last_seen": "text"}
        days = [[f"{seen:%Y-%m-%d}" if seen else None for seen in self[name]] for name in kinds]
        return Table(counts.insert(len(shown), _core.Columns(kinds, days)))

    def _crawler_notes(self) -> Iterator[Note]:
        """What is known of the crawlers that made blocked requests."""
        rows = [row for row in self if row.blocked]
        by_habit: dict[str, list[str]] = {}
        for row in rows:
            if row.note:
                by_habit.setdefault(row.note, []).append(row.crawler)
        for habit, names in by_habit.items():
            yield Note(f"{crawler_list(names, 10)}: {habit}.")
        unknown = [row.crawler for row in rows if not row.purpose]
        if unknown:
            yield Note(
                f"{crawler_list(unknown, 10)}: not in the catalogue. Scripts, monitors and "
                "webhooks need not obey robots.txt, and are no offenders."
            )

    def _heading(self) -> Heading:
        blocked = sum(self["blocked"])
        requests = sum(self["requests"])
        total = f"{counted(requests, 'request')} by {counted(len(self), 'crawler')}"
        if not blocked:
            tone: Tone = "good" if self.complete else "mixed"
            known = "" if self.complete else " known to be"
            return Heading(self.title, f"of {total}, none was{known} against robots.txt", tone)
        rows = sorted((row for row in self if row.blocked), key=lambda row: not row.purpose)
        whom = crawler_list([row.crawler for row in rows])
        detail = f"of {total}, {blocked:,} went against robots.txt, under the name of {whom}"
        return Heading(self.title, detail, "bad", advice="Only the server can keep a crawler out.")

    def _chart(self) -> Blocks:
        charted = self["crawler"][:_MOST_CHARTED_CRAWLERS]
        kept = [at for at, name in enumerate(self.by_hour["crawler"]) if name in charted]
        rows = Table(self.by_hour.storage.take(kept))
        hours = [int(hour.timestamp()) // 3600 for hour in rows["hour"]]
        if len(set(hours)) < 2:
            return
        width = _bar_width(max(hours) - min(hours) + 1)
        # A bar of a day or more starts at midnight, and a shorter one at a multiple of its width.
        start = min(hours) - min(hours) % min(width, 24)
        bar_starts = range(start, max(hours) + 1, width)
        by_crawler = _bars_by_crawler(
            rows, [(hour - start) // width for hour in hours], len(bar_starts)
        )
        series = [by_crawler[name] for name in self["crawler"] if name in by_crawler]
        words = _BAR_WIDTHS.get(width, f"{width // 24} days")
        yield Heading("Requests over time", f"each bar is {words}, and each row has its own scale")
        yield Timeline([moment(3600 * hour) for hour in bar_starts], series, "blocked")
        yield from more(len(series), len(self), "crawler", "JSON has them all.")


def _bar_width(hours: int) -> int:
    """The fewest hours for each bar with which a chart of so many hours still fits."""
    for width in _BAR_WIDTHS:
        if hours <= width * _MOST_BARS:
            return width
    return 24 * math.ceil(hours / (24 * _MOST_BARS))


def _bars_by_crawler(by_hour: Table, bars: list[int], bar_count: int) -> dict[str, Series]:
    """Adds up the hours. For each row, `bars` has the number of the bar that it falls in."""
    crawlers = set(by_hour["crawler"])
    requests = {name: [0] * bar_count for name in crawlers}
    blocked = {name: [0] * bar_count for name in crawlers}
    for row, bar in zip(by_hour, bars, strict=True):
        requests[row.crawler][bar] += row.requests
        blocked[row.crawler][bar] += row.blocked
    return {name: Series(name, requests[name], blocked[name]) for name in crawlers}
