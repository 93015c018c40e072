"""`robotsfile watch`."""

import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from ..tables.result import Format, Note
from . import options
from .listing import Listing
from .output import destination, exit_code, is_stream, leave, output_format, warn, write
from .sources import Sources, label

if TYPE_CHECKING:
    from ..jobs.watch.expectations import Expectations
    from ..jobs.watch.result import SiteChanges

_NOTIFY_VARIABLE = "ROBOTSFILE_NOTIFY"


@click.command()
@click.argument("sites", metavar="SITE...", nargs=-1)
@options.store("Keep the versions in this file, which is made if it is missing.")
@options.with_list("--sites", "Watch the sites of this list.")
@options.single(
    "--expect",
    metavar="FILE",
    help="Check these expectations, as verify does: a full URL on its site, and a path on all.",
)
@click.option("--expect-sheet", metavar="NAME", help="Which sheet has the expectations.")
@click.option("--expect-encoding", metavar="NAME", help="Their encoding, such as cp1252.")
@click.option(
    "--notify",
    metavar="URL",
    multiple=True,
    help="Send alerts to this Apprise URL, for Slack, Teams, mail or a webhook. Repeat it for "
    f"more, or put them in {_NOTIFY_VARIABLE}.",
)
@options.format_and_output()
def watch(
    sites: tuple[str, ...],
    store: str,
    listing: Listing,
    expect: str | None,
    expect_sheet: str | None,
    expect_encoding: str | None,
    notify: tuple[str, ...],
    form: str | None,
    output: str | None,
    sources: Sources,
) -> None:
    """Say what has changed in each site's file since the last run.

    It is made for cron and CI: off a terminal, the text is empty unless something matters. The file
    that --output names keeps its alerts until you delete it.
    """
    from ..jobs.watch.alert_file import AlertFile
    from ..jobs.watch.run import Watch

    whole = listing.read([], of_sites=True)
    names = list(sites)
    if whole:
        names += [site for site in whole.urls if site]
    if not names:
        raise click.UsageError("Give at least one SITE, or --sites FILE that lists some.")
    expectations = _expectations(sources, expect, expect_sheet, expect_encoding)
    one_pass = Watch(store, sources.client, expectations, notify or _urls_in_environment())
    if whole:
        one_pass.add_list(whole.table)
    # A slip in --output must be found before any alert is sent.
    if output is not None:
        output_format(output, form, "text")
    # The output must be whole before an alert counts as reported.
    with one_pass.run(names, progress=True) as events:
        file = None
        if output is not None and not is_stream(Path(output)):
            file = AlertFile(one_pass.ledger, output)
        earlier = [event for event in file.unread if event not in events] if file else []
        changes = one_pass.result(events, earlier)
        with destination(output, form, "text") as chosen:
            _write(changes, chosen)
            if file and (copy := file.keep_unknown()):
                warn(f"{output} may hold unread alerts, so its old content is kept as {copy.name}.")
        if file:
            file.note_written([*events, *earlier])
    _leave(changes)


def _expectations(
    sources: Sources, name: str | None, sheet: str | None, encoding: str | None
) -> "Expectations | None":
    from ..inputs.expectations import read_expectations
    from ..jobs.watch.expectations import Expectations

    if name is None:
        if sheet or encoding:
            raise click.UsageError("--expect-sheet and --expect-encoding need --expect FILE.")
        return None
    with sources.open(name) as file:
        try:
            return Expectations(read_expectations(file, sheet, encoding))
        except ValueError as error:
            # Here, the options that the reader names are those of the list of sites.
            cause = re.sub("--(sheet|encoding)", r"--expect-\1", str(error))
            raise ValueError(f"{label(name)}: {cause}") from None


def _urls_in_environment() -> list[str]:
    from ..jobs.watch.notify import separate_urls

    text = os.environ.get(_NOTIFY_VARIABLE)
    if text is None:
        return []
    # CI sets a secret that is missing to nothing, and then nobody would ever be told.
    if not text.strip():
        raise ValueError(f"{_NOTIFY_VARIABLE} is set but empty: give it a URL, or unset it")
    return [url for part in separate_urls(text) for url in part.split()]


def _write(changes: "SiteChanges", form: Format) -> None:
    if changes or form != "text" or sys.stdout.isatty():
        write(changes, form)
        if form in ("text", "json") and not sys.stdout.isatty():
            _warn_of_what_lasts(changes)
        return
    problems = [note for note in changes.notes if note.level == "warning"]
    shown = _note_in_error(changes)
    for note in problems:
        if note is not shown:
            warn(note.statement)
    for advice in dict.fromkeys(note.advice for note in problems if note.advice):
        warn(advice)


def _warn_of_what_lasts(changes: "SiteChanges") -> None:
    """These have no alert in this run, and the output may go to a file that nobody opens."""
    from ..jobs.watch.review import SHUT_OUT_NOW, STILL_DOWN
    from ..jobs.watch.run import STILL_WAITING

    shown = _note_in_error(changes)
    for note in changes.notes:
        is_lasting = note.code in (SHUT_OUT_NOW, STILL_DOWN, STILL_WAITING)
        if is_lasting and note is not shown:
            warn(note.statement)


def _note_in_error(changes: "SiteChanges") -> Note | None:
    """`leave` shows the first gap in its error."""
    if exit_code(changes) != 2:
        return None
    return next(note for note in changes.notes if note.is_gap)


def _leave(changes: "SiteChanges") -> NoReturn:
    """Exit 1 is routine for a watch, so it must not hide that somebody was not told."""
    from ..jobs.watch.run import NOT_DELIVERED

    if failures := [note for note in changes.notes if note.code == NOT_DELIVERED]:
        advice = dict.fromkeys(note.advice for note in failures)
        raise OSError(" ".join([*(note.statement for note in failures), *advice]))
    leave(changes)
