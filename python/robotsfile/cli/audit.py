"""`robotsfile audit`."""

import click

from ..tables.result import Format
from . import options
from .listing import Listing
from .output import leave, write
from .sources import Sources, label


@click.command()
@click.argument("sites", metavar="SITE...", nargs=-1)
@options.crawlers("ai")
@options.with_list("--sites", "Audit the sites of this list.")
@options.output_format()
def audit(
    sites: tuple[str, ...],
    agents: tuple[str, ...],
    listing: Listing,
    form: Format,
    sources: Sources,
) -> None:
    """Report which crawlers each site blocks."""
    from ..live.audit import Auditor

    whole = listing.read([], of_sites=True)
    if not (names := [*sites, *filter(None, whole.urls if whole else ())]):
        usage = "Give at least one SITE, or --sites FILE."
        raise click.UsageError(f"{label(listing.name)} lists no site." if listing.name else usage)
    auditor = Auditor(sources.crawlers(agents, names[:10]), sources.client)
    if whole:
        auditor.subject |= whole.table.subject
        auditor.notes += whole.table.notes
    try:
        auditor.fetch(names, progress=True)
    finally:
        write(result := auditor.result(), form)
    leave(result)
