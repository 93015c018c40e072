"""Sets urllib3 up for one request: proxy, TLS, and sockets from a `Route`."""

import http.client
import os
import re
import socket
import ssl
from functools import cache
from types import SimpleNamespace
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3

from .connection import Route


def manager_for(origin: str, route: Route) -> urllib3.PoolManager:
    """Connections are not reused, since each must be judged and watched for its own fetch."""
    site = urlsplit(origin)
    context = (
        _tls(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))
        if site.scheme == "https"
        else None
    )
    proxies = getproxies()
    proxy = proxies.get(site.scheme) or proxies.get("all")
    is_proxied = bool(proxy) and not proxy_bypass(site.netloc)
    if is_proxied:
        route.vet_for_proxy(site.hostname or "", site.port or 0)
        manager: urllib3.PoolManager = _proxy_manager(proxy or "", context)
    else:
        manager = urllib3.PoolManager(ssl_context=context)

    def routed(pool_type: type[urllib3.HTTPConnectionPool]) -> Any:
        def make_pool(*args: Any, **options: Any) -> urllib3.HTTPConnectionPool:
            pool = pool_type(*args, **options, route=route, is_proxy=is_proxied)
            pool.ConnectionCls = _TlsConnection if pool.scheme == "https" else _Connection
            return pool

        return make_pool

    manager.pool_classes_by_scheme = {
        scheme: routed(pool_type) for scheme, pool_type in manager.pool_classes_by_scheme.items()
    }
    return manager


class _Answer(http.client.HTTPResponse):
    def begin(self) -> None:
        """http.client takes a hang-up for the end of the headers, and 103 for a final status."""
        source = self.fp

        def readline(limit: int) -> bytes:
            if not (line := source.readline(limit)):
                raise ConnectionError("the server hung up before its headers ended")
            return re.sub(rb"^(HTTP/\S+ )10[2-9]", rb"\g<1>100", line)

        self.fp = SimpleNamespace(readline=readline, close=source.close)  # type: ignore[assignment]
        try:
            super().begin()
        finally:
            self.fp = self.fp and source


class _Connection(urllib3.connection.HTTPConnection):
    response_class = _Answer

    def __init__(self, *args: Any, route: Route, is_proxy: bool, **options: Any) -> None:
        super().__init__(*args, **options)
        self._route, self._is_proxy = route, is_proxy

    # urllib3's own SOCKS support replaces the socket in the same way.
    def _new_conn(self) -> socket.socket:
        return self._route.connect(self._dns_host, self.port, self._is_proxy)


class _TlsConnection(_Connection, urllib3.connection.HTTPSConnection):
    pass


def _proxy_manager(proxy: str, context: ssl.SSLContext | None) -> urllib3.ProxyManager:
    try:
        address = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
        headers = (
            urllib3.make_headers(proxy_basic_auth=unquote(address.auth)) if address.auth else None
        )
        return urllib3.ProxyManager(
            address._replace(auth=None).url, proxy_headers=headers, ssl_context=context
        )
    except ValueError:
        # The error's own text would show the proxy's password.
        raise OSError("the proxy variable is not an http or https URL") from None


@cache
def _tls(_certificate_file: str | None, _certificate_folder: str | None) -> ssl.SSLContext:
    """Loading the certificates is slow, so it is done once for each place that they can be in."""
    return ssl.create_default_context()
