"""`robotsfile tidy`."""

import click

from ..model.editing.tidying import Tidying
from . import editing, options
from .sources import Sources


@click.command()
@click.argument("file")
@editing.preview_option
@options.with_sources
def tidy(file: str, is_preview: bool, sources: Sources) -> None:
    """Merge like groups and drop needless rules in FILE.

    It is proven first that nothing changes for any crawler, and it says why each line went.
    """
    editing.run_edit(file, is_preview, sources, Tidying)
