"""What the blocked URLs of a list are worth."""

import heapq
from collections.abc import Iterable, Sequence
from typing import Any

from ..render.blocks import Blocks, Heading
from ..render.words import number
from ..tables.table import Table, columns_from_rows, row_blocks

_TOTALS = {"crawler": "text", "line": "integer", "rule": "text", "urls": "integer"}
_MOST_KEPT = 1_000


class Losses:
    """Totals by crawler and rule, and the most valuable URLs. It takes a list a batch at a time."""

    def __init__(self, name: str) -> None:
        self.name, self._all, self._lost = name, 0.0, 0.0
        self._totals: dict[tuple[Any, ...], tuple[int, float]] = {}
        self._heaviest: list[tuple[Any, ...]] = []

    def add(
        self,
        urls: Sequence[str | None],
        weights: Sequence[float],
        crawlers: Sequence[str | None],
        verdicts: Iterable[Sequence[Sequence[Any]]],
    ) -> None:
        """For each crawler, `verdicts` has the `allowed`, `line` and `rule` of each URL."""
        for url, weight, *row in zip(urls, weights, *verdicts, strict=True):
            blocks = [
                (who, *one[1:3]) for who, one in zip(crawlers, row, strict=True) if one[0] is False
            ]
            # A row with no verdict may be a total.
            self._all += weight * any(one[0] is not None for one in row)
            for key in blocks:
                count, total = self._totals.get(key, (0, 0.0))
                self._totals[key] = count + 1, total + weight
            if blocks:
                self._lost += weight
                whom = ", ".join(filter(None, (who for who, _, _ in blocks)))
                self._heaviest.append((url, weight, whom, *blocks[0][1:]))
        self._heaviest = heapq.nlargest(_MOST_KEPT, self._heaviest, key=lambda row: row[1])

    def share(self) -> str:
        return share_of(self._lost, self._all, self.name)

    def totals(self) -> Table:
        rows = sorted(
            ((*key, *sums) for key, sums in self._totals.items()), key=lambda row: -row[-1]
        )
        return Table(columns_from_rows(_TOTALS | {"weight": "float"}, rows))

    def blocks(self, limit: int) -> Blocks:
        if not self._totals:
            return
        kinds = {
            "url": "text",
            "weight": "float",
            "crawlers": "text",
            "line": "integer",
            "rule": "text",
        }
        heaviest = Table(columns_from_rows(kinds, self._heaviest[: max(10, limit // 5)]))
        yield Heading("The most valuable blocked URLs")
        yield from row_blocks(heaviest, limit, headings={"weight": self.name})
        yield Heading(f"{self.name} blocked, by rule")
        yield from row_blocks(self.totals(), limit, headings={"weight": self.name})


def share_of(part: float, whole: float, name: str) -> str:
    percent = f" ({part / whole:.0%})" if whole else ""
    percent = " (under 1%)" if 0 < part < whole / 100 else percent
    return f"{number(part)} of {number(whole)} {name}{percent}"
