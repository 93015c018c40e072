"""`robotsfile verify`."""

import sys
from typing import cast

import click

from ..inputs.expectations import read_expectations
from ..model.verification import Verification
from ..tables.result import Format
from . import annotations, options
from .output import leave, warn, write
from .sources import Sources, label


@click.command()
@click.argument("source")
@click.argument("expectations")
@options.READING["sheet"]
@options.READING["encoding"]
@options.with_sources
@options.writes("junit", "github")
def verify(
    source: str,
    expectations: str,
    sheet: str | None,
    encoding: str | None,
    form: str,
    sources: Sources,
) -> None:
    """Check that SOURCE allows and blocks what you expect.

    Each row of EXPECTATIONS has a crawler or set, a URL or pattern, and allowed or blocked.
    """
    robots = sources.read_reachable(source, stays_local=True)
    with sources.open(expectations) as file:
        try:
            result = Verification(robots, read_expectations(file, sheet, encoding))
        except ValueError as error:
            raise ValueError(f"{label(expectations)}: {error}") from None
    if form == "junit":
        click.echo(annotations.junit(label(expectations), result))
    elif form == "github":
        for note in result.notes:
            level = "warning" if result.complete else "error"
            text = f"{note.statement} {note.advice}".rstrip()
            click.echo(
                annotations.command(level, {"file": label(source), "title": note.code}, text)
            )
        for failure in result.failures:
            place = {"file": label(source), "line": failure.first.line, "title": "expectation"}
            click.echo(annotations.command("error", place, str(failure)))
    else:
        write(result, cast("Format", form))
    if form in ("junit", "github"):
        sys.stdout.flush()
        for note in result.notes:
            warn(note.statement)
        click.echo(result.summary().text, err=True)
    leave(result)
