"""`robotsfile sitemap`."""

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
def sitemap(url: str, agents: tuple[str, ...], form: Format, sources: Sources) -> None:
    """Find the blocked URLs in sitemaps.

    URL is a site, a sitemap or a local file.
    """
    from ..live.sitemap import check_sitemap

    finish(check_sitemap(url, sources.one_crawler(agents, url), client=sources.client), form)
