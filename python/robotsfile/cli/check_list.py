"""`check --urls`: adds verdicts to a list of any length, a batch at a time."""

import csv
import json
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

from .. import _core
from .._table import Table
from ..display import data
from ..display.progress import progress_bar
from .layout import Row
from .output import warn, write_html
from .sheet import NOT_UTF8, Sheet, has_stray_bytes

Judge = Callable[[list[str | None], str], Table]
Columns = list[list[Any]]

_ADDED = {"allowed": "flag", "line": "integer", "rule": "category", "reason": "category"}


def check_list(sheet: Sheet, judge: Judge, agents: list[str], form: str) -> Counter[bool | None]:
    """Writes every row with its verdicts, and counts those."""
    counts: Counter[bool | None] = Counter()
    notes: set[str] = set()
    all_faults: set[str] = set()

    def batches() -> Iterator[tuple[list[Row], Columns]]:
        # Rows that scroll by on the terminal are progress enough.
        with progress_bar("Checking URLs", None, not sys.stdout.isatty()) as advance:
            for rows in sheet.batches():
                urls, faults = _urls(rows, sheet.column)
                all_faults.update(faults.values())
                columns: Columns = []
                for table in (judge(urls, agent) for agent in agents):
                    columns += [table[name] for name in _ADDED]
                    for index, fault in faults.items():
                        columns[-1][index] = fault
                    counts.update(columns[-4])
                    for note in sorted(set(table.notes) - notes):
                        warn(note)
                    notes.update(table.notes)
                yield rows, columns
                advance(len(rows))

    names = [_core.identify(agent)[0] for agent in agents]
    added = [f"{agent} {name}" if len(agents) > 1 else name for agent in names for name in _ADDED]
    taken = {name.strip().casefold() for name in sheet.heading}
    added = [f"robots_{name}" for name in added] if taken & set(map(str.casefold, added)) else added
    writers = {"csv": _write_csv, "json": _write_json, "text": _write_text, "html": _write_html}
    writers[form](sheet, added, batches())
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


def _write_csv(
    sheet: Sheet, added: list[str], batches: Iterator[tuple[list[Row], Columns]]
) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    width, cell = len(sheet.heading), lru_cache(4096, typed=True)(data.csv_cell)

    # The csv module quotes a carriage return only if its line ends have one.
    quoting_writer = csv.writer(sys.stdout, lineterminator="\n", quoting=csv.QUOTE_ALL)

    def write(rows: list[Row]) -> None:
        if sys.stdout.isatty():
            rows = [list(map(_core.shown, row)) for row in rows]
        has_return = "\r" in "".join(chain.from_iterable(rows))
        (quoting_writer if has_return else writer).writerows(rows)

    write([sheet.heading + list(map(data.csv_cell, added))])
    for rows, columns in batches:
        if None in columns[0]:
            for row, allowed in zip(rows, columns[0], strict=True):
                # Whatever this is, it is no URL, and it may be a formula.
                if allowed is None and row[sheet.column].lstrip().startswith(("=", "+", "-", "@")):
                    row[sheet.column] = data.csv_cell(row[sheet.column])
        verdicts = list(zip(*columns, strict=True))
        spelled = {verdict: list(map(cell, verdict)) for verdict in set(verdicts)}
        for row, verdict in zip(rows, verdicts, strict=True):
            row[width:width] = spelled[verdict]
        write(rows)


def _write_json(
    sheet: Sheet, added: list[str], batches: Iterator[tuple[list[Row], Columns]]
) -> None:
    heading = [
        name if name and name not in sheet.heading[:index] else f"column {index + 1}"
        for index, name in enumerate(sheet.heading)
    ]
    sys.stdout.write(f'{{"format_version": {data.FORMAT_VERSION}, "rows": [')
    separator = "\n"
    for rows, columns in batches:
        for row, verdict in zip(rows, zip(*columns, strict=True), strict=True):
            record: data.Json = dict(zip(heading, row, strict=False)) | dict(
                zip(added, verdict, strict=True)
            )
            record |= {f"column {index + 1}": row[index] for index in range(len(heading), len(row))}
            sys.stdout.write(separator + json.dumps(record))
            separator = ",\n"
    sys.stdout.write("\n]}\n")


def _write_text(
    sheet: Sheet, added: list[str], batches: Iterator[tuple[list[Row], Columns]]
) -> None:
    words = {True: "allowed", False: "blocked", None: "skipped"}
    for rows, columns in batches:
        for index, row in enumerate(rows):
            for first in range(0, len(added), len(_ADDED)):
                allowed, line, rule, reason = (
                    column[index] for column in columns[first : first + 4]
                )
                who = added[first].removeprefix("robots_").removesuffix("allowed")
                grounds = f"line {line}, {rule}" if line else reason
                sys.stdout.write(
                    _core.shown(f"{words[allowed]}  {who}{row[sheet.column]}  ({grounds})") + "\n"
                )


def _write_html(
    sheet: Sheet, added: list[str], batches: Iterator[tuple[list[Row], Columns]]
) -> None:
    urls: list[str] = []
    verdicts: Columns = [[] for _ in added]
    for rows, columns in batches:
        urls += [row[sheet.column] for row in rows]
        for whole, part in zip(verdicts, columns, strict=True):
            whole += part
    tables = []
    for first in range(0, len(added), len(_ADDED)):
        who = added[first].removeprefix("robots_").removesuffix("allowed")
        # A report shows the first rows only, so those must be the ones that matter.
        in_order = sorted(
            zip(urls, *verdicts[first : first + 4], strict=True),
            key=lambda row: (row[1] is not False, row[1] is True),
        )
        tables.append(
            Table._from_rows(
                {"url": "text", **_ADDED}, in_order, f"Verdicts for {who}" if who else "Verdicts"
            )
        )
    write_html("URLs against robots.txt", tables)
