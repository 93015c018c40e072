"""`robotsfile check`."""

import sys
from collections.abc import Mapping
from typing import NoReturn

import click

from ..inputs.sheet import NOT_UTF8
from ..model.catalogue import crawler_list
from ..model.file import RobotsFile
from ..model.provenance import describe, file_notes
from ..model.verdict import IF_BLOCKED, Verdict, verdict_blocks
from ..model.verdict_table import GRAVEST_FIRST, tally
from ..render.blocks import Blocks
from ..tables.result import Format, Note, Result, note_blocks
from ..tables.table import Table, row_blocks
from . import options
from .output import finish, leave, write
from .sources import Sources


class _Checks(Result):
    """The verdicts that were asked for and, if all are on one URL, those of the common crawlers."""

    title = Verdict.title

    def __init__(self, verdicts: list[Verdict], wanted: bool) -> None:
        self._verdicts, self._wanted, first = verdicts, wanted, verdicts[0]
        self._files = list(dict.fromkeys(verdict.robots for verdict in verdicts))
        is_one_url = len({verdict.url for verdict in verdicts}) == 1
        self._others = first.robots.compare(first.url) if is_one_url else None

    @property
    def subject(self) -> Mapping[str, str]:
        crawlers = list(dict.fromkeys(verdict.crawler for verdict in self._verdicts))
        files = describe(self._files[0]) if not self._files[1:] else "each site's live robots.txt"
        return {"Crawlers": crawler_list(crawlers, 20), "Judged by": files}

    @property
    def notes(self) -> tuple[Note, ...]:
        prefixed = ((file, f"{file.url}: " * bool(self._files[1:])) for file in self._files)
        return tuple(note for file, prefix in prefixed for note in file_notes(file, prefix))

    @property
    def has_findings(self) -> bool:
        return any(verdict.allowed != self._wanted for verdict in self._verdicts)

    def to_table(self) -> Table:
        return Table.concat(verdict.to_table() for verdict in self._verdicts)

    def json_fields(self) -> Mapping[str, object]:
        verdicts = [verdict.json_fields() for verdict in self._verdicts]
        return {"verdicts": verdicts, "crawlers": self._others and self._others.to_dicts()}

    def blocks(self, limit: int) -> Blocks:
        for verdict in sorted(self._verdicts, key=lambda verdict: verdict.allowed == self._wanted):
            yield from verdict_blocks(verdict)
        if any(verdict.line and not verdict for verdict in self._verdicts):
            yield IF_BLOCKED
        if self._others and self._files[0].availability == "parsed":
            counts = {key: self._others["allowed"].count(key) for key in GRAVEST_FIRST}
            yield tally(self._others.title, counts, True)._replace(tone=None)
            yield from row_blocks(self._others, limit, hidden=("rule", "reason"))
        yield from note_blocks(self.notes, limit)


@click.command()
@click.argument("urls", metavar="URL...", nargs=-1)
@click.option(
    "-a",
    "--agent",
    "agents",
    multiple=True,
    help=f"A crawler's name or header. May be repeated.  [default: {options.DEFAULT_AGENT}]",
)
@click.option(
    "-r",
    "--robots",
    "source",
    metavar="SOURCE",
    help="Use this robots.txt instead of fetching each host's.",
)
@options.url_list("Check a list, CSV or TSV of URLs, and write it back as CSV.")
@click.option(
    "--expect",
    type=click.Choice(["allowed", "blocked"]),
    default="allowed",
    help="Exit with 1 unless every verdict is this.  [default: allowed]",
)
@options.output_format(default=None)
@options.with_sources
def check(
    urls: tuple[str, ...],
    agents: tuple[str, ...],
    source: str | None,
    listing: str | None,
    column: str | None,
    expect: str,
    form: Format | None,
    sources: Sources,
) -> None:
    """Say whether a crawler may fetch each URL, and why."""
    if bool(urls) == bool(listing):
        raise click.UsageError("Give either URLs or --urls FILE.")
    crawlers, wanted = list(agents or [options.DEFAULT_AGENT]), expect == "allowed"
    robots = None if source is None else sources.read(source)
    if listing:
        _check_list(listing, column, robots, crawlers, wanted, form or "csv", sources)
    verdicts = [(robots or sources.client).check(url, agent) for url in urls for agent in crawlers]
    finish(_Checks(verdicts, wanted), form or "text")


def _check_list(
    name: str,
    column: str | None,
    robots: RobotsFile | None,
    crawlers: list[str],
    wanted: bool,
    form: Format,
    sources: Sources,
) -> NoReturn:
    from ..live.url_list import CheckedList
    from ..render.progress import progress_bar

    # Rows that scroll by on the terminal are progress enough.
    with (
        sources.sheet(name, column) as sheet,
        progress_bar("Checking URLs", None, not sys.stdout.isatty()) as advance,
    ):
        result = CheckedList(
            sheet, (robots or sources.client).check_many, crawlers, wanted, advance
        )
        write(result, form)
    if form != "text":
        click.echo(tally("", result.counts, result.complete).detail, err=True)
    if any(note.code == "not-utf8" for note in result.notes):
        raise ValueError(NOT_UTF8)
    if not robots and not result.counts[True] + result.counts[False]:
        raise ValueError(
            f"{sheet.name} has no URL that could be checked: a bare path needs --robots"
        )
    leave(result)
