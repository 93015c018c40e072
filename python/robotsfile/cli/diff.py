"""`robotsfile diff`."""

import click

from .. import _core
from ..model.changes import SIGNALS, RecordChange
from ..tables.result import Format
from . import options
from .listing import Listing
from .output import leave, write
from .sources import Sources, refuse_same_file

_DIRECTIVES = {
    "verdicts": (),
    "sitemaps": ("Sitemap",),
    "signals": SIGNALS,
    "delays": ("Crawl-delay", "Request-rate", "Visit-time"),
    "licenses": ("License",),
}
_KINDS = click.Choice([*_DIRECTIVES, "any"])


def _kinds(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[str]:
    return [_KINDS.convert(kind, option, context) for kind in options.split_at_commas(values)]


def _fails(change: RecordChange, kinds: list[str]) -> bool:
    if "any" in kinds:
        return True
    is_new_sitemap = change.directive == "Sitemap" and change.before is None
    return not is_new_sitemap and any(change.directive in _DIRECTIVES[kind] for kind in kinds)


@click.command()
@click.argument("old")
@click.argument("new")
@options.crawlers(None)
@options.with_list("--urls", "Say which URLs of this list flip.")
@click.option(
    "--fail-on",
    metavar="|".join(_KINDS.choices),
    multiple=True,
    callback=_kinds,
    help="By default, only changed verdicts give exit 1. Also give it for a sitemap that is gone, "
    "a changed content signal or AI training preference, delay or licence, or any changed record. "
    "Repeated, or with commas between.",
)
@options.writes()
def diff(
    old: str,
    new: str,
    agents: tuple[str, ...],
    listing: Listing,
    fail_on: list[str],
    form: Format,
    sources: Sources,
) -> None:
    """Show exactly which verdicts differ between two SOURCEs."""
    before, after = (sources.read_reachable(source, stays_local=True) for source in (old, new))
    refuse_same_file(before, after)
    before, after = listing.placed(before), listing.placed(after)
    if _core.hides_rules(before) and _core.hides_rules(after):
        raise ValueError("neither version is a robots.txt, so there are no rules to compare")
    changes = listing.compare(listing.read([before, after]), before, after, agents or None)
    write(changes, form)
    leave(changes, any(_fails(change, fail_on) for change in changes.records))
