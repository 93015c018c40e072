"""`check --urls`: adds verdicts to a list of any length, a batch at a time."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from .. import _core
from .._table import Table
from ..display.progress import progress_bar
from .layout import Row
from .list_formats import ADDED, WRITERS, Batch
from .output import warn
from .sheet import NOT_UTF8, Sheet, has_stray_bytes

Judge = Callable[[list[str | None], str], Table]


def check_list(sheet: Sheet, judge: Judge, agents: list[str], form: str) -> Counter[bool | None]:
    """Writes every row with its verdicts, and counts those."""
    counts: Counter[bool | None] = Counter()
    notes: set[str] = set()
    all_faults: set[str] = set()

    def batches() -> Iterator[Batch]:
        # Rows that scroll by on the terminal are progress enough.
        with progress_bar("Checking URLs", None, not sys.stdout.isatty()) as advance:
            for rows in sheet.batches():
                urls, faults = _urls(rows, sheet.column)
                all_faults.update(faults.values())
                columns: list[list[Any]] = []
                for table in (judge(urls, agent) for agent in agents):
                    columns += [table[name] for name in ADDED]
                    for index, fault in faults.items():
                        columns[-1][index] = fault
                    counts.update(columns[-len(ADDED)])
                    for note in sorted(set(table.notes) - notes):
                        warn(note)
                    notes.update(table.notes)
                yield Batch(rows, columns)
                advance(len(rows))

    WRITERS[form](sheet, [_core.identify(agent)[0] for agent in agents], batches())
    if "not-utf8" in all_faults:
        raise ValueError(NOT_UTF8)
    return counts


def _urls(rows: list[Row], column: int) -> tuple[list[str | None], dict[int, str]]:
    """The URLs to judge, and why some cannot be. It also takes credentials out of the rows."""
    cells = [row[column] for row in rows]
    urls: list[str | None] = [cell.strip() or None for cell in cells]
    faults = {}
    everything = "".join(cells)
    if "@" in everything or not everything.isprintable():
        for index, cell in enumerate(cells):
            rows[index][column] = _core.redact(cell)
            if has_stray_bytes(cell):
                urls[index], faults[index] = None, "not-utf8"
            elif "\n" in cell.strip() or "\r" in cell.strip():
                urls[index], faults[index] = None, "line-break-in-url"
    return urls, faults
