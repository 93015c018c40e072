"""The rows of a list that redirect. They are judged last, as a chain may lead to any later row."""

from collections.abc import Sequence
from functools import partial

from ... import _core
from ...model.batches import knows_sites
from ...model.losses import Losses
from ...model.redirects import (
    BlockedRedirect,
    blocked_redirects,
    redirect_note,
    unreadable_redirect_notes,
)
from ...tables.result import Note
from ...tables.table import Table
from .judge import Judge


class RedirectingRows:
    def __init__(self, column: str) -> None:
        self._column = column
        self._urls: list[str] = []
        self._targets: list[str] = []
        self._weights: list[float] = []
        self._is_blocked: list[bool] = []

    def add(
        self, batch: _core.ListBatch, weights: _core.Columns | None, tables: Sequence[Table]
    ) -> None:
        """`weights` has None for a row that is a repeat."""
        cells = batch.cells.select({self._column: "target"})
        rows = cells.filled_rows("target")
        urls = batch.urls.take(rows).values("url")
        targets = cells.take(rows).values("target")
        values = [0.0] * len(rows) if weights is None else weights.take(rows).values("weight")
        verdicts = [table.storage.take(rows).values("allowed") for table in tables]
        for url, target, weight, *allowed in zip(urls, targets, values, *verdicts, strict=True):
            if weight is not None and url:
                self._urls.append(url)
                self._targets.append(target)
                self._weights.append(weight)
                self._is_blocked.append(False in allowed)

    def finish(self, judge: Judge, losses: Losses | None) -> list[Note]:
        """Adds the allowed rows that lead into a block to the losses."""
        lost: dict[str, tuple[int, BlockedRedirect]] = {}
        totals: dict[str, float] = {}
        counted_rows = set()
        for place, crawler in enumerate(judge.crawlers):
            for_crawler = partial(judge.bare, crawler=crawler)
            for one in blocked_redirects(
                self._urls, self._targets, for_crawler, knows_sites(judge.files)
            ):
                if self._is_blocked[one.row] or one.row in counted_rows:
                    continue
                counted_rows.add(one.row)
                url = self._urls[one.row]
                lost.setdefault(url, (place, one))
                totals[url] = totals.get(url, 0.0) + self._weights[one.row]
        notes = unreadable_redirect_notes(self._urls, self._targets)
        if not lost:
            return notes
        weight = None
        if losses:
            for url, (place, one) in lost.items():
                losses.tally.add_redirect(_core.redact(url), totals[url], place, one.line, one.rule)
            weight = sum(totals.values()), losses.name
        example = max(totals, key=totals.__getitem__)
        _, target = lost[example]
        return [redirect_note(len(lost), example, target, weight), *notes]
