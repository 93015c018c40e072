"""The files to start from: one for each kind of site, and an example with mistakes."""

from collections.abc import Sequence
from typing import NamedTuple

from .. import _core
from .._types import Dialect
from ..model.changes import TRAINING_GROUP
from ..model.file import RobotsFile
from .addresses import host_of, may_be_address
from .fields import NOT_UNDERSTOOD
from .messages import Message, Offer
from .opening import OPT_OUT_COMMENT
from .replacing import COPY_OVER, cloudflare_note, rules_left_out

EXAMPLE = b"""\
# A made-up shop, with three mistakes to find.
User-agent: *
Disallow: /checkout/
Disallow: /search
Allow: /search/about
Dissallow: /*.pdf$
Disallow: drafts/

User-agent: bingbot
Crawl-delay: 5

User-agent: GPTBot
Disallow: /

Sitemap: https://shop.example/sitemap.xml
"""
EXAMPLE_PAGE = "/search?q=shoes"

_PLAIN = """\
# Crawlers may fetch every page.
User-agent: *
Disallow:
"""
_WORDPRESS = """\
User-agent: *
# The dashboard, but for a file that pages use.
Disallow: /wp-admin/
Allow: /wp-admin/admin-ajax.php
# The results of the site's own search.
Disallow: /?s=
"""
_WOOCOMMERCE = f"""\
{_WORDPRESS}\
# A customer's own pages. Use your names for them.
Disallow: /cart/
Disallow: /checkout/
Disallow: /my-account/
# Links that fill a cart or sort a list.
Disallow: /*?add-to-cart=
Disallow: /*?*&add-to-cart=
Disallow: /*?orderby=
Disallow: /*?*&orderby=
"""
_IN_WORDPRESS = (
    "The top folder has wp-admin and wp-content in it. WordPress then stops making a robots.txt "
    "of its own."
)
_ANYWHERE = "A site builder mostly has a setting to paste it into instead."


class Starter(NamedTuple):
    """`sitemap` is the path at which such a site mostly has its sitemap."""

    label: str
    hint: str
    rules: str
    sitemap: str
    placing: str


class AiChoice(NamedTuple):
    label: str
    hint: str
    blocked: str | None


STARTERS = {
    "plain": Starter("Any site", "Leaves every page open", _PLAIN, "/sitemap.xml", _ANYWHERE),
    "wordpress": Starter(
        "WordPress",
        "Blocks the dashboard and site search",
        _WORDPRESS,
        "/wp-sitemap.xml",
        _IN_WORDPRESS,
    ),
    "woocommerce": Starter(
        "WooCommerce",
        "Also blocks the cart and checkout",
        _WOOCOMMERCE,
        "/wp-sitemap.xml",
        _IN_WORDPRESS,
    ),
}
AI_CHOICES = {
    "allow": AiChoice("Allow AI", "It may cite your pages, and train on them", None),
    "no-training": AiChoice("No training", "It may still cite and link to you", "ai-training"),
    "no-ai": AiChoice("No AI at all", "Assistants will cite you less", "ai"),
}


def starter_file(
    kind: str, ai: str, site: str, sitemap: str, kept_sitemaps: Sequence[str], dialect: Dialect
) -> RobotsFile:
    """The usual sitemap is only a guess, so it gives way to any that is typed or kept."""
    if kind not in STARTERS or ai not in AI_CHOICES:
        raise ValueError(NOT_UNDERSTOOD)
    if not site:
        raise ValueError("enter the address of your site, such as example.com")
    origin = _core.site(site).origin
    added = []
    if sitemap or not kept_sitemaps:
        added.append(_sitemap_url(origin, sitemap or STARTERS[kind].sitemap))
    lines = "".join(f"Sitemap: {url}\n" for url in dict.fromkeys([*added, *kept_sitemaps]))
    robots = RobotsFile(f"{lines}\n{STARTERS[kind].rules}", origin, dialect)
    for url in added:
        if url.startswith(f"{origin}/") and not robots.can_fetch(url, "*"):
            raise ValueError(f"this file would block the sitemap at {url}, so give another")
    blocked = AI_CHOICES[ai].blocked
    if not blocked:
        return robots
    opt_out = f"User-agent: {TRAINING_GROUP}\n".encode()
    content = robots.block(blocked).content
    return robots.with_content(content.replace(opt_out, OPT_OUT_COMMENT + opt_out))


def _sitemap_url(origin: str, typed: str) -> str:
    if len(typed.split()) > 1:
        raise ValueError("give one address for the sitemap, with no spaces in it")
    if "/" not in typed or not may_be_address(typed):
        typed = f"{origin}/{typed.lstrip('/')}"
    sitemap = _core.site(typed)
    return sitemap.origin + sitemap.path


def where_to_put(site: str | None, kind: str = "plain") -> str:
    address = f"{_core.site(site).origin}/robots.txt" if site else "your-site/robots.txt"
    return (
        f"Upload it to the top folder of your site, so that it opens at {address}. "
        "It takes the place of any robots.txt that is there. "
        f"{STARTERS[kind].placing}"
    )


def next_steps(
    robots: RobotsFile, kind: str, replaced: RobotsFile | None, is_site_known: bool
) -> Message:
    advice = where_to_put(robots.url, kind)
    if replaced is None or (robots.sitemaps[0] not in replaced.sitemaps):
        advice += f" Check too that your sitemap opens at {robots.sitemaps[0]}."
    if replaced is not None:
        advice = f"{cloudflare_note(replaced)} {advice}".lstrip()
    if replaced is not None and (left_out := rules_left_out(replaced, robots)):
        return Message(left_out, "mixed", f"{COPY_OVER} {advice}")
    if replaced is None and not is_site_known:
        text = (
            f"Your file is written, but {host_of(robots.url or '')} may already have one, whose "
            "rules would be lost."
        )
        offers = [Offer("Compare with the site's file", "compare")]
        return Message(text, "mixed", f"Compare the two before you go on. {advice}", offers=offers)
    return Message("Your file is ready to download.", "good", advice)
