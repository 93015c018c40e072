"""Writes a result, and ends the command with the exit code that it calls for."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any, NoReturn

import click

from .._core import escape_for_display
from ..tables.result import Format, Result


def warn(message: str) -> None:
    click.echo(f"warning: {escape_for_display(message.removeprefix('Warning: '))}", err=True)


def exit_code(result: Result, fails: bool = False) -> int:
    """`fails` is for what is a finding only because an option says so."""
    return 1 if result.has_findings or fails else 0 if result.complete else 2


@contextmanager
def destination(
    name: str | None, form: str | None, usual: str, inputs: Iterable[str | None]
) -> Iterator[Any]:
    """Gives the format, and sends standard output to the file. That appears whole or not at all."""
    if name is None:
        if form == "parquet" and sys.stdout.isatty():
            raise click.UsageError("Parquet is not for a terminal: name a file with --output.")
        yield form or usual
        return
    path = Path(name)
    if path.is_file() and any(one and Path(one).exists() and path.samefile(one) for one in inputs):
        raise click.UsageError(f"{name} is being read, so --output must name another file.")
    ending = path.suffix.lower()[1:]
    partial = (
        path.with_name(f".{path.name}.{os.getpid()}")
        if not path.exists() or path.is_file()
        else path
    )
    try:
        with (
            partial.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file,
            redirect_stdout(file),
        ):
            yield form or (ending if ending in ("csv", "json", "html", "parquet") else usual)
        if partial != path:
            partial.replace(path)
    finally:
        if partial != path:
            partial.unlink(missing_ok=True)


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
