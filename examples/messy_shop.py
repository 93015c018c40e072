"""A made-up outdoor shop whose robots.txt has grown for years, to try `report` on.

Run it to serve the shop at http://localhost:8310, and to write its export of clicks, clicks.csv.
"""

import threading
from pathlib import Path

from demo_site import serve

RULES = """\
# Slow the SEO tools down
User-agent: AhrefsBot
Crawl-delay: 10

User-agent: MJ12bot
Disallow: /

User-agent: *
Disallow: /cart
Disallow: /checkout/
Disallow: /my-account/
Disallow: /search
Disallow: /*?sort=
Disallow: /*?colour=
Disallow: /static/
Disallow: /old-shop/
Dissallow: /tmp/
Disallow: admin/
Noindex: /thanks
Disallow: /print/

# Added for the relaunch
Disallow: /sale
Disallow: /p/winter-
Disallow: /archive/

User-agent: GPTBot
User-agent: CCBot
User-agent: Bytespider
User-agent: facebookexternalhit
Disallow: /

Sitemap: /sitemap.xml
"""
GOODS = ["tent", "jacket", "boots", "gloves", "stove", "rope", "mat", "hat", "socks", "poles"]
GOODS += ["backpack", "lamp"]
PAGE = '<title>Outdoor shop</title><link rel="stylesheet" href="/site.css"><p>Welcome'
PRODUCT = f'{PAGE}<script src="/static/js/gallery.js"></script>'
NOINDEX = '<meta name="robots" content="noindex">'


def _falling(paths: list[str], most: int) -> dict[str, int]:
    """A few pages bring most of the clicks, as on a real site."""
    return {path: most // place for place, path in enumerate(paths, 1)}


CLICKS = {
    "/": 9_000,
    "/tents": 3_100,
    **_falling([f"/p/{kind}-{size}" for size in range(1, 21) for kind in GOODS], 2_800),
    **_falling([f"/blog/how-to-choose-{kind}" for kind in GOODS], 1_900),
    **_falling([f"/salewa-{kind}" for kind in GOODS], 2_400),
    **_falling([f"/p/winter-{kind}" for kind in GOODS], 1_250),
    "/cartridge-stoves": 1_750,
    "/summer-guide": 2_000,
    "/archive/2019": 12,
    "/cart": 41,
    "/tents?sort=price": 38,
}
REDIRECTS = {"/summer-guide": "/archive/summer-guide"}
IN_SITEMAP = [path for path in CLICKS if "?" not in path and not path.startswith("/archive/")]
ENTRIES = "".join(f"<url><loc>ORIGIN{path}</loc></url>" for path in IN_SITEMAP)
SHOP = {
    **{path: PRODUCT if path.startswith("/p/") else PAGE for path in CLICKS},
    "/robots.txt": RULES,
    "/sitemap.xml": f"<urlset>{ENTRIES}</urlset>",
    "/tents": PAGE + NOINDEX,
    "/archive/summer-guide": PAGE,
}


def export(origin: str) -> str:
    """The clicks as Search Console gives them, here sorted by address."""
    rows = (f"{origin}{path},{clicks}\n" for path, clicks in sorted(CLICKS.items()))
    return "Top pages,Clicks\n" + "".join(rows)


if __name__ == "__main__":
    site = serve(SHOP, 8310, REDIRECTS)
    Path("clicks.csv").write_text(export(site))
    print(f"Serving {site}, with its clicks in clicks.csv. Ctrl-C stops it.")
    try:
        threading.Event().wait()
    except KeyboardInterrupt:
        print("Stopped.")
