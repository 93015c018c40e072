"""Connections that public hosts cannot point at private ones."""

import asyncio
import errno
import os
import socket
import ssl
from contextlib import suppress
from functools import partial
from ipaddress import ip_address
from typing import Any

import httpcore2

from .addresses import is_public
from .background import in_thread
from .capacity import capacity
from .shortage import ShortageError, raise_if_shortage, require_spare_descriptors


class PrivateAddressError(Exception):
    def __init__(self, host: str) -> None:
        super().__init__(host)
        self.host = host


class Route(httpcore2.AsyncNetworkBackend):
    """The connections of one fetch, through all its redirects.

    After one public address it goes only to public ones, and with `public_only` from the start.
    `deadline` is on the event loop's clock.
    """

    def __init__(self, deadline: float, public_only: bool) -> None:
        self.public_only = public_only
        self.is_proxied = False
        self.waits_for_proxy = False
        self._deadline = deadline

    def start_request(self, is_proxied: bool) -> None:
        self.is_proxied = self.waits_for_proxy = is_proxied

    async def trace(self, event: str, details: dict[str, Any]) -> None:
        """httpcore2 reports each step here. The proxy has done its part once it has opened a
        tunnel, or has been handed the request itself."""
        has_tunnel = event == "proxy.start_tls.started"
        is_sending = event == "http11.send_request_headers.started"
        if has_tunnel or (is_sending and details["request"].method != b"CONNECT"):
            self.waits_for_proxy = False

    async def connect_tcp(
        self, host: str, port: int, *_: Any, **__: Any
    ) -> httpcore2.AsyncNetworkStream:
        """Connects to the very address that was judged, so a second DNS answer cannot matter."""
        addresses = await _resolve(host, port)
        *others, last = addresses if self.is_proxied else self._permitted(host, addresses)
        for address in others:
            # An address that swallows packets must leave time for the next.
            share = (self._deadline - asyncio.get_running_loop().time()) / 2
            try:
                return await self._open(address, port, share)
            except (httpcore2.ConnectError, httpcore2.ConnectTimeout) as error:
                raise_if_ours(error)
        return await self._open(last, port, None)

    async def _open(
        self, address: str, port: int, timeout: float | None
    ) -> httpcore2.AsyncNetworkStream:
        stream = await httpcore2.AnyIOBackend().connect_tcp(address, port, timeout)
        if not self.is_proxied and is_public(address):
            self.public_only = True
        return stream

    async def vet_for_proxy(self, host: str, port: int) -> None:
        """The proxy picks the address, so every one that we can see must be permitted."""
        try:
            addresses = await _resolve(host, port)
        except socket.gaierror:
            self.public_only = True
            return
        for address in addresses:
            self._permitted(host, [address])
        if any(map(is_public, addresses)):
            self.public_only = True

    def _permitted(self, host: str, addresses: list[str]) -> list[str]:
        permitted = [one for one in addresses if not self.public_only or is_public(one)]
        if not permitted:
            raise PrivateAddressError(host)
        return permitted


async def _resolve(host: str, port: int) -> list[str]:
    with suppress(ValueError):
        return [str(ip_address(host.strip("[]")))]
    # Other fetches may hold the last descriptors for a moment, and meet no shortage themselves.
    # Nothing then shows why a lookup failed, so only a second failure is the site's.
    with suppress(socket.gaierror):
        return await _look_up(host, port)
    return await _look_up(host, port)


async def _look_up(host: str, port: int) -> list[str]:
    require_spare_descriptors()
    shortages = capacity().shortages
    try:
        places = await in_thread(partial(socket.getaddrinfo, host, port, type=socket.SOCK_STREAM))
    except UnicodeError:
        raise socket.gaierror("not a valid host name") from None
    except socket.gaierror:
        require_spare_descriptors()
        # Descriptors may have run out during the lookup, and be free again by now.
        if capacity().shortages > shortages:
            raise ShortageError(errno.EMFILE, os.strerror(errno.EMFILE)) from None
        raise
    return [str(place[4][0]) for place in places]


def raise_if_ours(error: BaseException) -> None:
    """Raises ShortageError if that is what an error of httpcore2 comes to."""
    cause = innermost(error)
    # The numbers of a resolver and of OpenSSL are not the system's.
    if isinstance(cause, OSError) and not isinstance(cause, socket.gaierror | ssl.SSLError):
        raise_if_shortage(cause.errno, cause.strerror)


def innermost(error: BaseException) -> BaseException:
    """httpcore2 and anyio wrap an error either as the cause or as an argument of their own."""
    while True:
        wrapped = (argument for argument in error.args if isinstance(argument, Exception))
        inner = error.__cause__ or next(wrapped, None)
        if inner is None:
            return error
        error = inner
