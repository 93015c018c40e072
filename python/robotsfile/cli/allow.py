"""`robotsfile allow`."""

from functools import partial

import click

from ..model.editing.verdict import VerdictEdit
from . import editing, options
from .sources import Sources


@click.command()
@click.argument("file")
@editing.crawlers_option
@editing.path_option
@editing.preview_option
@options.with_sources
def allow(
    file: str, agents: tuple[str, ...], pattern: str | None, is_preview: bool, sources: Sources
) -> None:
    """Allow URLs for crawlers in FILE, and change nothing else."""
    make = partial(
        VerdictEdit, crawlers=agents, pattern="/" if pattern is None else pattern, allow=True
    )
    editing.run_edit(file, is_preview, sources, make, may_create=True)
