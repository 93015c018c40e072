"""Which redirects are followed. Our own fetcher and the Scrapy middleware share this."""

from .. import _core
from .._types import Text
from .response import Response

PAGE_REDIRECTS = 10
"""Google follows so many for anything but robots.txt."""


def why_unread(response: Response) -> str:
    """For a page or a sitemap."""
    if len(response.redirects) == PAGE_REDIRECTS and response.status in range(300, 400):
        return f"crawlers give up after {PAGE_REDIRECTS} redirects"
    return response.outcome


def absolute(url: Text) -> str:
    """The URL with its scheme, and without credentials or fragment."""
    site = _core.site(url)
    return site.origin + site.path


def redirect_target(
    url: str,
    status: int,
    location: str | None,
    followed: list[str],
    most: int = _core.MAX_REDIRECTS,
) -> str | None:
    """Where to go next, if the answer is a redirect that may still be followed."""
    if not (300 <= status < 400 and status != 304 and location and len(followed) < most):
        return None
    try:
        # Headers arrive as Latin-1, which gives their bytes back.
        return absolute(_core.join(url, location.encode("latin-1")) or "")
    except ValueError:
        return None
