"""`robotsfile audit`."""

import click

from ..inputs.layout import SITES
from ..tables.result import Format
from . import options
from .output import leave, write
from .sources import Sources, label


@click.command()
@click.argument("sites", metavar="SITE...", nargs=-1)
@click.option("--sites", "listing", metavar="FILE", help="Audit a list, CSV or TSV of sites.")
@options.column
@click.option(
    "--crawlers",
    "choice",
    default="ai",
    show_default=True,
    help="ai, search, common, all, or names with commas between.",
)
@options.output_format()
@options.with_sources
def audit(
    sites: tuple[str, ...],
    listing: str | None,
    column: str | None,
    choice: str,
    form: Format,
    sources: Sources,
) -> None:
    """Report which crawlers each site blocks."""
    from ..live.audit import Auditor

    if not (names := [*sites, *(sources.listed(listing, column, SITES) or ())]):
        usage = "Give at least one SITE, or --sites FILE."
        raise click.UsageError(f"{label(listing)} lists no site." if listing else usage)
    auditor = Auditor([name.strip() for name in choice.split(",") if name.strip()], sources.client)
    if listing:
        auditor.subject["List"] = label(listing)
    try:
        auditor.fetch(names, progress=True)
    finally:
        write(result := auditor.result(), form)
    leave(result)
