"""`robotsfile show` and `robotsfile diff`."""

import sys

import click

from .. import _diff
from .._file import RobotsFile
from ..display import data, wording
from . import options
from .output import warn, write_html, write_text
from .sources import Sources, label


def _read(sources: Sources, source: str, form: str) -> RobotsFile:
    robots = sources.read(source)
    if robots.response and robots.availability == "unreachable":
        raise ValueError(f"{robots.url} is unreachable ({robots.response.outcome})")
    if robots.warning and form in ("json", "csv"):
        warn(f"{label(source)}: {robots.warning}")
    return robots


@click.command()
@click.argument("source")
@options.output_format("csv", "html")
@options.with_sources
def show(source: str, form: str, sources: Sources) -> None:
    """Show a file's rules, and each crawler's access."""
    robots = _read(sources, source, form)
    if form == "json":
        data.write_json(data.robots_file(robots))
    elif form == "csv":
        rules = robots.rules()
        data.write_csv(rules.columns, rules)
    elif form == "html":
        write_html(label(source), [robots])
    else:
        write_text(robots)


@click.command()
@click.argument("old")
@click.argument("new")
@click.option(
    "-a", "--agent", "agents", multiple=True, help="Compare for this crawler only. May be repeated."
)
@click.option(
    "--urls", "listing", metavar="FILE", help="Count the URLs of this list, CSV or TSV that flip."
)
@options.column
@options.output_format("csv", "html")
@options.with_sources
def diff(
    old: str,
    new: str,
    agents: tuple[str, ...],
    listing: str | None,
    column: str | None,
    form: str,
    sources: Sources,
) -> None:
    """Show exactly which verdicts differ between two SOURCEs."""
    before, after = _read(sources, old, form), _read(sources, new, form)
    changes = _diff.diff(before, after, agents or None, sources.listed(listing, column))
    if form == "json":
        data.write_json(data.diff(changes))
    elif form == "csv":
        table = changes.to_table()
        data.write_csv(table.columns, table)
        if not changes.complete:
            warn(wording.INCOMPLETE)
    elif form == "html":
        write_html(f"From {label(old)} to {label(new)}", [changes])
    else:
        write_text(changes)
    sys.exit(1 if changes else 0)
