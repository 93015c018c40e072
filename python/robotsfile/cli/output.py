"""Writes a result, and ends the command with the exit code that it calls for."""

import os
import signal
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
    name: str | None, form: str | None, usual: str, other_formats: Iterable[str] = ()
) -> Iterator[Any]:
    """Gives the format, and sends standard output to the file. That appears whole or not at all."""
    if name is None:
        if form == "parquet" and sys.stdout.isatty():
            raise click.UsageError("Parquet is not for a terminal: name a file with --output.")
        yield form or usual
        return
    path = Path(name)
    if path.is_file() and any(map(path.samefile, filter(os.path.exists, _inputs()))):
        raise click.UsageError(f"{name} is being read, so --output must name another file.")
    if path.name.lower() == "robots.txt":
        raise click.UsageError("--output is for the report, so it cannot be a robots.txt.")
    if not path.parent.is_dir():
        raise click.UsageError(f"There is no folder {path.parent} to write to.")
    form = form or _format_of(path, usual, other_formats)
    exit_status = None
    # Ending as Ctrl-C does leaves no partial file behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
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
            try:
                yield form
            except SystemExit as status:
                exit_status = status
        if partial != path:
            partial.replace(path)
            if sys.stderr.isatty():
                click.echo(f"Wrote {escape_for_display(name)}.", err=True)
    finally:
        if partial != path:
            partial.unlink(missing_ok=True)
    if exit_status:
        raise exit_status


def _format_of(path: Path, usual: str, other_formats: Iterable[str]) -> str:
    ending = path.suffix.lower()[1:]
    form = "junit" if ending == "xml" else ending
    if form in ("csv", "json", "html", *other_formats):
        return form
    if ending in ("parquet", "xlsx", "xls", "ods", "tsv", "xml", "pdf", "docx", "jsonl", "gz"):
        raise click.UsageError(f"This command cannot write .{ending}: try .csv, .json or .html.")
    return usual


def _inputs() -> Iterator[str]:
    """Any argument may name a file that the command reads."""
    for name, value in click.get_current_context().params.items():
        values = value if isinstance(value, tuple) else [value]
        yield from (
            one for one in values if isinstance(one, str) and name not in ("output", "form")
        )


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
        given = click.get_current_context().params
        has_option = (
            given.get("list_name") and given.get("site", "") is None and not given.get("archives")
        )
        if has_option and any(note.code == "no-verdict" for note in result.notes):
            click.echo("If the file is to judge another site's URLs, pass --site.", err=True)
    sys.exit(code)


def finish(result: Result, form: Format) -> NoReturn:
    write(result, form)
    leave(result)
