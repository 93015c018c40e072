"""Writes a result, and ends the command with the exit code that it calls for."""

import os
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from io import TextIOWrapper
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

import click

from .._core import escape_for_display
from ..inputs.places import is_site
from ..tables.result import Format, Result


def warn(message: str) -> None:
    click.echo(f"warning: {escape_for_display(message)}", err=True)


def exit_code(result: Result, fails: bool = False) -> int:
    """`fails` is for what is a finding only because an option says so."""
    if result.has_findings or fails:
        return 1
    return 0 if result.complete else 2


@contextmanager
def destination(
    name: str | None, form: str | None, usual: str, other_formats: Iterable[str] = ()
) -> Iterator[Any]:
    """Gives the format, and sends standard output to the file if one is named."""
    if name is None:
        if form == "parquet" and sys.stdout.isatty():
            raise click.UsageError("Parquet is not for a terminal: name a file with --output.")
        yield form or usual
        return
    path = Path(name)
    form = output_format(name, form, usual, other_formats)
    # Ending as Ctrl-C does leaves no partial file behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    exit_request = None
    with (
        _opened(name, path) as binary,
        TextIOWrapper(binary, "utf-8", "surrogateescape", newline="") as file,
        redirect_stdout(file),
    ):
        try:
            yield form
        except SystemExit as request:
            # A command that exits has written its result, so the file is kept first.
            exit_request = request
    if exit_request:
        raise exit_request


def output_format(
    name: str, form: str | None, usual: str, other_formats: Iterable[str] = ()
) -> str:
    """The format in which to write to the file. One that must not be written to raises."""
    _refuse_bad_output(name, Path(name))
    return form or _format_of(Path(name), usual, other_formats)


def _refuse_bad_output(name: str, path: Path) -> None:
    if path.is_file() and any(map(path.samefile, filter(os.path.exists, _inputs()))):
        raise click.UsageError(f"{name} is being read, so --output must name another file.")
    if path.name.lower() == "robots.txt":
        raise click.UsageError("--output is for the report, so it cannot be a robots.txt.")
    if not path.parent.is_dir():
        raise click.UsageError(f"There is no folder {path.parent} to write to.")


@contextmanager
def _opened(name: str, path: Path) -> Iterator[BinaryIO]:
    if is_stream(path):
        # It cannot be replaced, and to cut it short would undo a shell's `>>`.
        with path.open("ab") as stream:
            yield stream
        return
    from .saving import replacing

    with replacing(name, keeps_refused=True) as file:
        yield file
    if sys.stderr.isatty():
        click.echo(f"Wrote {escape_for_display(name)}.", err=True)


def is_stream(path: Path) -> bool:
    """Whether it is a device, a pipe, or a name such as /dev/stdout for a file that is open."""
    if not path.exists():
        return False
    if not path.is_file() or str(path).startswith(("/dev/fd/", "/proc/")):
        return True
    with suppress(OSError):
        return any(os.path.samestat(path.stat(), os.fstat(descriptor)) for descriptor in (1, 2))
    return False


def _format_of(path: Path, usual: str, other_formats: Iterable[str]) -> str:
    ending = path.suffix.lower().removeprefix(".")
    form = "junit" if ending == "xml" else ending
    if form in ("csv", "json", "html", *other_formats):
        return form
    if ending in ("parquet", "xlsx", "xls", "ods", "tsv", "xml", "pdf", "docx", "jsonl", "gz"):
        raise click.UsageError(f"This command cannot write .{ending}: try .csv, .json or .html.")
    return usual


def _inputs() -> Iterator[str]:
    """Any argument may name a file that the command reads."""
    for name, value in click.get_current_context().params.items():
        if name in ("output", "form"):
            continue
        values = value if isinstance(value, tuple) else [value]
        yield from (one for one in values if isinstance(one, str))
        if name == "ranges":
            yield from (one.partition("=")[2] for one in values)


def write(result: Result, form: Format) -> None:
    result.write(sys.stdout, form)
    sys.stdout.flush()
    # These tend to go to a file, where nobody would see a warning in time.
    if form in ("csv", "html"):
        for note in [note for note in result.notes if note.level == "warning"][:20]:
            warn(note.statement)


def leave(result: Result, fails: bool = False, is_one_site: bool = False) -> NoReturn:
    """`is_one_site` says that no URL was another site's, so that `--site` would not help."""
    code = exit_code(result, fails)
    if code == 2:
        cause = next((note.statement for note in result.notes if note.is_gap), "")
        click.echo(f"error: not everything was checked: {escape_for_display(cause)}", err=True)
        has_unjudged = any(note.code == "no-verdict" for note in result.notes)
        if has_unjudged and not is_one_site and _could_pass_site():
            click.echo("If the file is to judge another site's URLs, pass --site.", err=True)
    sys.exit(code)


def _could_pass_site() -> bool:
    """Whether `--site` would apply to this run of the command, and was not given."""
    given = click.get_current_context().params
    if "site" not in given or given["site"] is not None:
        return False
    # Only a file that was fetched knows its site, and so can find a URL to be another's.
    return bool(given.get("list_name")) and any(map(is_site, _sources(given)))


def _sources(given: dict[str, Any]) -> list[str]:
    single = (given.get(name) for name in ("source", "old", "new", "address"))
    return [name for name in (*single, *given.get("names", ())) if name]


def finish(result: Result, form: Format) -> NoReturn:
    write(result, form)
    leave(result)
