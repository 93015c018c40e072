"""`robotsfile page`."""

import click

from ..tables.result import Format
from . import options
from .output import finish
from .sources import Sources


@click.command()
@click.argument("url")
@options.one_crawler
@options.output_format()
@options.with_sources
def page(url: str, agents: tuple[str, ...], form: Format, sources: Sources) -> None:
    """Check a page's verdict, its noindex and the files it needs."""
    from ..live.page import check_page

    finish(check_page(url, sources.one_crawler(agents, url), client=sources.client), form)
