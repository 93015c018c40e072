"""`robotsfile diff`."""

import click

from ..model.changes import RecordChange
from ..tables.result import Format
from . import options
from .listing import Listing
from .output import leave, write
from .sources import Sources

_DIRECTIVES = {
    "verdicts": (),
    "sitemaps": ("Sitemap",),
    "signals": ("Content-Signal", "Content-Usage"),
    "delays": ("Crawl-delay", "Request-rate", "Visit-time"),
    "licenses": ("License",),
}
_KINDS = click.Choice([*_DIRECTIVES, "any"])


def _fails(change: RecordChange, kinds: tuple[str, ...]) -> bool:
    is_new_sitemap = change.directive == "Sitemap" and change.before is None
    is_named = any(change.directive in _DIRECTIVES.get(kind, ()) for kind in kinds)
    return "any" in kinds or (is_named and not is_new_sitemap)


@click.command()
@click.argument("old")
@click.argument("new")
@options.crawlers(None)
@options.with_list("--urls", "Say which URLs of this list flip.")
@click.option(
    "--fail-on",
    metavar="|".join(_KINDS.choices),
    multiple=True,
    callback=lambda context, option, values: tuple(
        _KINDS.convert(kind.strip(), option, context)
        for value in values
        for kind in value.split(",")
    ),
    help="Beside changed verdicts, exit with 1 for a sitemap that is gone, a changed content "
    "signal, delay or licence, or any changed record. Repeated, or with commas between.",
)
@options.writes()
def diff(
    old: str,
    new: str,
    agents: tuple[str, ...],
    listing: Listing,
    fail_on: tuple[str, ...],
    form: Format,
    sources: Sources,
) -> None:
    """Show exactly which verdicts differ between two SOURCEs."""
    before, after = (listing.placed(sources.read_reachable(source)) for source in (old, new))
    changes = listing.compare(listing.read([before, after]), before, after, agents or None)
    write(changes, form)
    leave(changes, any(_fails(change, fail_on) for change in changes.records))
