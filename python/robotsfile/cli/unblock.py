"""`robotsfile unblock`."""

from functools import partial

import click

from ..jobs.unblock import Unblocking
from . import editing, options
from .sources import Sources


@click.command()
@click.argument("file")
@editing.crawlers_option
@editing.preview_option
@options.with_sources
def unblock(file: str, agents: tuple[str, ...], is_preview: bool, sources: Sources) -> None:
    """Put crawlers back under the * rules of FILE.

    Their names go, and so do the rules that were theirs alone. A crawler that falls back on
    another's group, as Googlebot-Image does, then follows that.
    """
    editing.run_edit(file, is_preview, sources, partial(Unblocking, crawlers=agents))
