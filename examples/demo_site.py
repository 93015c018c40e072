"""Made-up sites on this machine, for the manual's examples.

Run it to serve the shop at http://localhost:8309.
"""

import threading
from collections.abc import Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PAGE = """<!doctype html>
<title>A page</title>
<link rel="stylesheet" href="/site.css">
<a href="/shoes">Shoes</a> <a href="/shoes?sort=price">By price</a>
<a href="/checkout/step-1">Checkout</a>
"""
CHECKOUT = '<meta name="robots" content="noindex"><script src="/checkout/pay.js"></script>'
PATHS = ["/", "/shoes", "/shoes?sort=price", "/search/about", "/checkout/step-1"]
RULES = Path(__file__).with_name("robots.txt").read_text()
ENTRIES = "".join(f"<url><loc>ORIGIN{path}</loc></url>" for path in PATHS)
SHOP = {
    "/robots.txt": RULES.replace("https://shop.example", "ORIGIN"),
    "/sitemap.xml": f"<urlset>{ENTRIES}</urlset>",
    **dict.fromkeys(PATHS, PAGE),
    "/checkout/step-1": PAGE + CHECKOUT,
}


def serve(pages: Mapping[str, str] = SHOP, port: int = 0, redirects: Mapping[str, str] = {}) -> str:
    """Serves the pages in the background, and returns their origin."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path in redirects:
                self.send_response(301)
                self.send_header("Location", redirects[self.path])
            else:
                self.send_response(200 if self.path in pages else 404)
            self.send_header(
                "Content-Type", "text/plain" if self.path.endswith(".txt") else "text/html"
            )
            self.end_headers()
            self.wfile.write(pages.get(self.path, "").replace("ORIGIN", origin).encode())

        def log_message(self, *_: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    origin = f"http://localhost:{server.server_port}"
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return origin


if __name__ == "__main__":
    print(f"Serving {serve(port=8309)}. Ctrl-C stops it.")
    try:
        threading.Event().wait()
    except KeyboardInterrupt:
        print("Stopped.")
