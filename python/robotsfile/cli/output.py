"""Writes a result in the format that was asked for."""

import sys
from collections.abc import Iterable

import click

from .._core import shown
from .._table import Table
from ..display import data


def warn(message: str) -> None:
    click.echo(f"warning: {shown(message.removeprefix('Warning: '))}", err=True)


def write_text(*results: object) -> None:
    from ..display import terminal

    for index, result in enumerate(results):
        terminal.emit(*[""] * bool(index), *terminal.parts_of(result))


def write_html(title: str, results: Iterable[object]) -> None:
    from ..display.html import report

    sys.stdout.write(report(title, results) + "\n")


def write_table(table: Table, form: str) -> None:
    """In any format but text, which each command lays out in its own way."""
    if form == "json":
        data.write_json(data.table(table))
    elif form == "html":
        write_html(table.title, [table])
    else:
        data.write_csv(table.columns, table)
        for note in table.notes:
            warn(note)
