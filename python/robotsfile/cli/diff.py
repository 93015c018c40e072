"""`robotsfile diff`."""

import click

from ..model.diff import diff as compare
from ..tables.result import Format
from . import options
from .output import finish
from .sources import Sources, label


@click.command()
@click.argument("old")
@click.argument("new")
@click.option(
    "-a", "--agent", "agents", multiple=True, help="Compare for this crawler only. May be repeated."
)
@options.url_list("Count the URLs of this list, CSV or TSV that flip.")
@options.output_format()
@options.with_sources
def diff(
    old: str,
    new: str,
    agents: tuple[str, ...],
    listing: str | None,
    column: str | None,
    form: Format,
    sources: Sources,
) -> None:
    """Show exactly which verdicts differ between two SOURCEs."""
    before, after = sources.read_reachable(old), sources.read_reachable(new)
    changes = compare(before, after, agents or None, sources.listed(listing, column))
    if listing:
        changes.subject["List"] = label(listing)
    finish(changes, form)
