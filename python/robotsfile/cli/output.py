"""Writes a result, and ends the command with the exit code that it calls for."""

import sys
from typing import NoReturn

import click

from .._core import escape_for_display
from ..tables.result import Format, Result


def warn(message: str) -> None:
    click.echo(f"warning: {escape_for_display(message.removeprefix('Warning: '))}", err=True)


def exit_code(result: Result, fails: bool = False) -> int:
    """`fails` is for what is a finding only because an option says so."""
    return 1 if result.has_findings or fails else 0 if result.complete else 2


def write(result: Result, form: Format) -> None:
    result.write(sys.stdout, form)
    sys.stdout.flush()
    # These tend to go to a file, where nobody would see a warning in time.
    if form in ("csv", "html"):
        for note in [note for note in result.notes if note.level == "warning"][:20]:
            warn(note)


def leave(result: Result, fails: bool = False) -> NoReturn:
    if (code := exit_code(result, fails)) == 2:
        cause = next((note.removeprefix("Warning: ") for note in result.notes if note.is_gap), "")
        click.echo(f"error: not everything was checked: {escape_for_display(cause)}", err=True)
    sys.exit(code)


def finish(result: Result, form: Format) -> NoReturn:
    write(result, form)
    leave(result)
