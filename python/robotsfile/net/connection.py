"""Connections that public hosts cannot point at private ones."""

import asyncio
import socket
from contextlib import suppress
from functools import partial
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

import httpcore2

from .background import in_thread

_NAT64 = ip_network("64:ff9b::/96")


class PrivateAddressError(Exception):
    pass


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        translated = IPv4Address(int(ip) & 0xFFFF_FFFF) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    is_site_local = isinstance(ip, IPv6Address) and ip.is_site_local
    return ip.is_global and not (ip.is_multicast or ip.is_reserved or is_site_local)


class Route(httpcore2.AsyncNetworkBackend):
    """The connections of one fetch, through all its redirects.

    Once it has been to a public address, or if `public_only` from the start, it goes to no other.
    `deadline` is on the event loop's clock.
    """

    def __init__(self, deadline: float, public_only: bool) -> None:
        self.public_only, self._deadline = public_only, deadline
        self.is_proxied = False

    async def connect_tcp(
        self, host: str, port: int, *_: Any, **__: Any
    ) -> httpcore2.AsyncNetworkStream:
        """Connects to the very address that was judged, so a second DNS answer cannot matter."""
        addresses = await _resolve(host, port)
        *others, last = addresses if self.is_proxied else self._permitted(host, addresses)
        for address in others:
            # An address that swallows packets must leave time for the next.
            share = (self._deadline - asyncio.get_running_loop().time()) / 2
            with suppress(httpcore2.ConnectError, httpcore2.ConnectTimeout):
                return await self._open(address, port, share)
        return await self._open(last, port, None)

    async def _open(
        self, address: str, port: int, timeout: float | None
    ) -> httpcore2.AsyncNetworkStream:
        stream = await httpcore2.AnyIOBackend().connect_tcp(address, port, timeout)
        self.public_only |= not self.is_proxied and is_public(address)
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
        self.public_only |= any(map(is_public, addresses))

    def _permitted(self, host: str, addresses: list[str]) -> list[str]:
        if permitted := [one for one in addresses if not self.public_only or is_public(one)]:
            return permitted
        raise PrivateAddressError(
            f"refused to follow a public site to the private address of {host}"
        )


async def _resolve(host: str, port: int) -> list[str]:
    with suppress(ValueError):
        return [str(ip_address(host.strip("[]")))]
    try:
        places = await in_thread(partial(socket.getaddrinfo, host, port, type=socket.SOCK_STREAM))
    except UnicodeError:
        raise socket.gaierror("not a valid host name") from None
    return [str(place[4][0]) for place in places]
