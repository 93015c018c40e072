"""Writes a list back with its verdicts, a batch at a time."""

import csv
import json
import sys
from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

from .. import _core
from .._table import Table
from ..display import data
from .layout import Row
from .output import write_html
from .sheet import Sheet

ADDED = {"allowed": "flag", "line": "integer", "rule": "category", "reason": "category"}


class Batch(NamedTuple):
    rows: list[Row]
    columns: list[list[Any]]
    """Those of `ADDED`, for each crawler in turn."""

    def verdicts_of(self, crawler: int) -> Iterable[tuple[Any, ...]]:
        return zip(*self.columns[crawler * len(ADDED) :][: len(ADDED)], strict=True)


def _added_names(sheet: Sheet, crawlers: list[str]) -> list[str]:
    names = [
        f"{crawler} {name}" if crawlers[1:] else name for crawler in crawlers for name in ADDED
    ]
    taken = {name.strip().casefold() for name in sheet.heading} & set(map(str.casefold, names))
    return [f"robots_{name}" for name in names] if taken else names


def as_csv(sheet: Sheet, crawlers: list[str], batches: Iterable[Batch]) -> None:
    width = len(sheet.heading)
    _write_rows([sheet.heading + list(map(data.csv_cell, _added_names(sheet, crawlers)))])
    for rows, columns in batches:
        if None in columns[0]:
            for row, allowed in zip(rows, columns[0], strict=True):
                # Whatever this is, it is no URL, and it may be a formula.
                if allowed is None:
                    row[sheet.column] = data.no_formula(row[sheet.column])
        verdicts = list(zip(*columns, strict=True))
        spelled = {verdict: list(map(data.csv_cell, verdict)) for verdict in set(verdicts)}
        for row, verdict in zip(rows, verdicts, strict=True):
            row[width:width] = spelled[verdict]
        _write_rows(rows)


def _write_rows(rows: list[Row]) -> None:
    if sys.stdout.isatty():
        rows = [list(map(_core.shown, row)) for row in rows]
    # The csv module quotes a carriage return only if its line ends have one.
    has_return = "\r" in "".join(chain.from_iterable(rows))
    csv.writer(
        sys.stdout, lineterminator="\n", quoting=csv.QUOTE_ALL if has_return else csv.QUOTE_MINIMAL
    ).writerows(rows)


def as_json(sheet: Sheet, crawlers: list[str], batches: Iterable[Batch]) -> None:
    added = _added_names(sheet, crawlers)
    # Of columns with one name, the first keeps it.
    names = {sheet.heading.index(name): name for name in sheet.heading if name}
    sys.stdout.write(f'{{"format_version": {data.FORMAT_VERSION}, "rows": [')
    separator = "\n"
    for rows, columns in batches:
        for row, verdict in zip(rows, zip(*columns, strict=True), strict=True):
            record = {
                names.get(index) or f"column {index + 1}": cell for index, cell in enumerate(row)
            }
            sys.stdout.write(
                separator + json.dumps(record | dict(zip(added, verdict, strict=True)))
            )
            separator = ",\n"
    sys.stdout.write("\n]}\n")


def as_text(sheet: Sheet, crawlers: list[str], batches: Iterable[Batch]) -> None:
    words = {True: "allowed", False: "blocked", None: "skipped"}
    for batch in batches:
        by_crawler = map(batch.verdicts_of, range(len(crawlers)))
        for row, *verdicts in zip(batch.rows, *by_crawler, strict=True):
            for crawler, (allowed, line, rule, reason) in zip(crawlers, verdicts, strict=True):
                grounds = f"line {line}, {rule}" if line else reason
                text = f"{words[allowed]}  {row[sheet.column]}  for {crawler} ({grounds})"
                sys.stdout.write(_core.shown(text) + "\n")


def as_html(sheet: Sheet, crawlers: list[str], batches: Iterable[Batch]) -> None:
    by_crawler: list[list[tuple[Any, ...]]] = [[] for _ in crawlers]
    for batch in batches:
        for index, rows in enumerate(by_crawler):
            verdicts = zip(batch.rows, batch.verdicts_of(index), strict=True)
            rows.extend((row[sheet.column], *verdict) for row, verdict in verdicts)
    tables = []
    for crawler, rows in zip(crawlers, by_crawler, strict=True):
        # A report shows the first rows only, so those must be the ones that matter.
        rows.sort(key=lambda row: (False, None, True).index(row[1]))
        tables.append(Table._from_rows({"url": "text", **ADDED}, rows, f"Verdicts for {crawler}"))
    write_html("URLs against robots.txt", tables)


WRITERS = {"csv": as_csv, "json": as_json, "text": as_text, "html": as_html}
