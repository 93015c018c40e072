"""`robotsfile check`."""

import sys
from collections import Counter

import click

from .._core import Verdict
from .._file import RobotsFile
from ..display import data
from . import options
from .layout import URLS
from .output import warn, write_html, write_text
from .sheet import Sheet
from .sources import Sources, label

_COMPARED = ["crawler", "allowed", "line", "group", "purpose", "note"]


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
@click.option(
    "--urls",
    "listing",
    metavar="FILE",
    help="Check a list, CSV or TSV of URLs, and write it back as CSV.",
)
@options.column
@click.option(
    "--expect",
    type=click.Choice(["allowed", "blocked"]),
    help="Exit with 1 unless every verdict is this.",
)
@options.output_format("csv", "html", default=None)
@options.with_sources
def check(
    urls: tuple[str, ...],
    agents: tuple[str, ...],
    source: str | None,
    listing: str | None,
    column: str | None,
    expect: str | None,
    form: str | None,
    sources: Sources,
) -> None:
    """Say whether a crawler may fetch each URL, and why."""
    if bool(urls) == bool(listing):
        raise click.UsageError("Give either URLs or --urls FILE.")
    crawlers = list(agents or [options.DEFAULT_AGENT])
    robots = None if source is None else sources.read(source)
    if listing:
        counts = _check_listing(listing, column, robots, crawlers, form or "csv", sources)
    else:
        verdicts = [
            (robots or sources.client).check(url, agent) for url in urls for agent in crawlers
        ]
        _write(verdicts, len(urls) == 1, form or "text")
        counts = Counter(verdict.allowed for verdict in verdicts)
    unexpected = counts.total() - counts[expect == "allowed"] if expect else counts[False]
    sys.exit(1 if unexpected else 0)


def _check_listing(
    name: str,
    column: str | None,
    robots: RobotsFile | None,
    crawlers: list[str],
    form: str,
    sources: Sources,
) -> Counter[bool | None]:
    from .check_list import check_list

    if robots and robots.response and robots.availability == "unreachable":
        warn(f"{robots.url} is unreachable ({robots.response.outcome}), so all is blocked")
    with sources.open(name) as file:
        sheet = Sheet(file, label(name), URLS, column)
        counts = check_list(sheet, (robots or sources.client).check_many, crawlers, form)
    if not counts[True] + counts[False]:
        advice = "" if robots else ", and a bare path needs --robots"
        raise ValueError(f"{label(name)} has no URL that could be checked{advice}")
    skipped = f", {counts[None]:,} with no verdict (see their reason)" if counts[None] else ""
    click.echo(f"{counts[False]:,} blocked, {counts[True]:,} allowed{skipped}", err=True)
    return counts


def _write(verdicts: list[Verdict], is_one_url: bool, form: str) -> None:
    first = verdicts[0]
    others = [first.robots.compare(first.url)] if is_one_url else []
    if form == "json":
        crawlers = others[0].to_dicts() if others else None
        data.write_json({"verdicts": list(map(data.verdict, verdicts)), "crawlers": crawlers})
    elif form == "html":
        write_html("robots.txt check", [*verdicts, *others])
    elif form == "csv":
        rows = [
            {"url": one.url, "user_agent": one.crawler, **data.decision(one)} for one in verdicts
        ]
        data.write_csv(list(rows[0]), map(dict.values, rows))
    else:
        from ..display import terminal

        write_text(*verdicts)
        if others and first.robots.availability == "parsed":
            others[0].notes = ()
            terminal.emit("", *terminal.table(others[0], columns=_COMPARED))
    if form in ("json", "csv"):
        for warning in {verdict.robots.warning for verdict in verdicts} - {None}:
            warn(warning or "")
