"""`robotsfile show`."""

import click

from ..tables.result import Format
from . import options
from .output import finish
from .sources import Sources


@click.command()
@click.argument("source")
@options.writes()
@options.with_sources
def show(source: str, form: Format, sources: Sources) -> None:
    """Show a file's rules, and each crawler's access."""
    finish(sources.read(source), form)
