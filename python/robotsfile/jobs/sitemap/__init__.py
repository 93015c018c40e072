"""The `sitemap` job: the URLs that a site's sitemaps list, and their verdicts."""

from .walk import SitemapWalk

__all__ = ["SitemapWalk"]
