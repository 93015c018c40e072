"""`robotsfile block`."""

import sys
from functools import partial

import click

from ..model.editing.verdict import VerdictEdit
from ..model.file import RobotsFile
from . import editing, options
from .listing import Listing
from .sources import Sources


@click.command()
@click.argument("file")
@editing.crawlers_option
@editing.path_option
@options.with_list("--urls", "Learn a few rules that block these URLs.", has_weights=False)
@options.single("--keep", metavar="FILE", help="With --urls, the pages that must stay open.")
@editing.preview_option
def block(
    file: str,
    agents: tuple[str, ...],
    pattern: str | None,
    listing: Listing,
    keep: str | None,
    is_preview: bool,
    sources: Sources,
) -> None:
    """Block URLs for crawlers in FILE, and change nothing else."""
    if listing.name is not None:
        if pattern is not None:
            raise click.UsageError("Give --path or --urls, but not both.")
        _block_listed(file, agents, listing, keep, is_preview)
        return
    if keep is not None or listing.site is not None:
        raise click.UsageError(f"{'--site' if keep is None else '--keep'} needs --urls FILE.")
    make = partial(
        VerdictEdit, crawlers=agents, pattern="/" if pattern is None else pattern, allow=False
    )
    editing.run_edit(file, is_preview, sources, make, may_create=True)


def _block_listed(
    file: str, agents: tuple[str, ...], junk: Listing, keep: str | None, is_preview: bool
) -> None:
    from ..model.editing.learning import Learning

    def learn(robots: RobotsFile) -> Learning:
        placed = junk.placed(robots)
        urls, kept = junk.read_beside(keep, placed)
        return Learning(placed, agents, urls, kept)

    if editing.run_edit(file, is_preview, junk.sources, learn, may_create=True).shortfalls():
        sys.exit(1)
