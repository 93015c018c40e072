"""`robotsfile sitemap`."""

import click

from ..tables.result import Format
from . import options
from .output import finish
from .sources import Sources


@click.command()
@click.argument("url")
@options.one_crawler
@options.draft
@options.writes()
@options.with_sources
def sitemap(
    url: str, agents: tuple[str, ...], draft: str | None, form: Format, sources: Sources
) -> None:
    """Find the blocked URLs in sitemaps.

    URL is a site, a sitemap or a local file.
    """
    from ..jobs.sitemap.walk import check_sitemap

    robots = None if draft is None else sources.read_reachable(draft)
    crawler = sources.one_crawler(agents, url, robots)
    finish(check_sitemap(url, crawler, robots=robots, client=sources.client), form)
