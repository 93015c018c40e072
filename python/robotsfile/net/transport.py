"""Sets httpcore2 up for one request: proxy, TLS, and connections from a `Route`."""

import os
import ssl
from functools import cache
from urllib.parse import unquote_to_bytes, urlsplit
from urllib.request import getproxies, proxy_bypass

import httpcore2

from .connection import Route
from .shortage import require_spare_descriptors


async def pool_for(origin: str, route: Route, proxy: str | None) -> httpcore2.AsyncConnectionPool:
    """Connections are not reused, since the address guard judges each for one fetch."""
    site = urlsplit(origin)
    if proxy is None:
        proxy = _proxy_of_environment(site.scheme, site.netloc)
    route.start_request(is_proxied=bool(proxy))
    if proxy:
        await route.vet_for_proxy(site.hostname or "", site.port or 0)
    return httpcore2.AsyncConnectionPool(
        _tls(site.scheme), proxy_at(proxy) if proxy else None, network_backend=route
    )


def _proxy_of_environment(scheme: str, host: str) -> str | None:
    proxies = getproxies()
    proxy = proxies.get(scheme) or proxies.get("all")
    return proxy if proxy and not proxy_bypass(host) else None


def proxy_at(url: str) -> httpcore2.Proxy:
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError
        address = httpcore2.URL(
            scheme=parts.scheme, host=parts.hostname, port=parts.port, target="/"
        )
    except (ValueError, TypeError):
        # The error's own text would show the proxy's password.
        raise ValueError(
            "the proxy is not an http or https URL, with any password percent-encoded"
        ) from None
    name, password = (unquote_to_bytes(part or "") for part in (parts.username, parts.password))
    login = (name, password) if name or password else None
    return httpcore2.Proxy(address, login, ssl_context=_tls(parts.scheme))


def _tls(scheme: str) -> ssl.SSLContext | None:
    if scheme != "https":
        return None
    return _context(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


@cache
def _context(certificate_file: str | None, certificate_folder: str | None) -> ssl.SSLContext:
    """Loading the certificates is slow, so it is done once for each place that they can be in."""
    # OpenSSL passes over a file that it cannot open, and no site would then be trusted.
    require_spare_descriptors()
    if certificate_file or certificate_folder:
        # httpcore2 would read only one of the two, and nothing beside it.
        return ssl.create_default_context()
    # On Windows and macOS this asks the system, whose certificates OpenSSL does not see in full.
    return httpcore2.default_ssl_context()
