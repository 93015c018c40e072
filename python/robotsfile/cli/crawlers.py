"""`robotsfile crawlers`."""

import click

from ..model import catalogue
from ..tables.result import Format
from . import options
from .output import finish


@click.command()
@options.writes()
def crawlers(form: Format) -> None:
    """List the known crawlers."""
    finish(catalogue.crawlers(), form)
