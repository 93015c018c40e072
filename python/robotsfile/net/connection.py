"""Sockets that keep to one deadline, and that public hosts cannot point at private ones."""

import socket
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any, Self

_NAT64 = ip_network("64:ff9b::/96")


class PrivateAddressError(Exception):
    """Not an OSError, so that urllib3 passes it on as it is."""


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        translated = IPv4Address(int(ip) & 0xFFFF_FFFF) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    is_site_local = isinstance(ip, IPv6Address) and ip.is_site_local
    return ip.is_global and not (ip.is_multicast or ip.is_reserved or is_site_local)


class Route:
    """The connections of one fetch, through all its redirects.

    Once it has been to a public address, or if `public_only` from the start, it goes to no other.
    """

    def __init__(self, timeout: float, public_only: bool) -> None:
        self.public_only = public_only
        self._deadline = time.monotonic() + timeout
        self._sockets: list[socket.socket] = []
        self._lock = threading.Lock()
        # A time-out on each read would let a server that drips bytes hold us for ever.
        self._watchdog = threading.Timer(timeout, self._cut)
        self._watchdog.daemon = True

    def __enter__(self) -> Self:
        self._watchdog.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._watchdog.cancel()
        with self._lock:
            while self._sockets:
                self._sockets.pop().close()

    @property
    def expired(self) -> bool:
        return time.monotonic() >= self._deadline

    def time_left(self) -> float:
        if (seconds := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return seconds

    def _cut(self) -> None:
        with self._lock:
            for handle in self._sockets:
                with suppress(OSError):
                    handle.shutdown(socket.SHUT_RDWR)

    def connect(self, host: str, port: int, is_proxy: bool) -> socket.socket:
        """Connects to the very address that was judged, so a second DNS answer cannot matter."""
        places = self._resolve(host, port)
        if not is_proxy:
            places = self._permitted(host, places)
        for left, (family, kind, protocol, _, address) in zip(
            range(len(places), 0, -1), places, strict=True
        ):
            try:
                connection = self._open(socket.socket(family, kind, protocol), address, left)
            except OSError:
                if left == 1:
                    raise
                continue
            self.public_only |= not is_proxy and is_public(address[0])
            return connection
        raise socket.gaierror(f"{host} has no address")

    def _open(self, connection: socket.socket, address: Any, addresses_left: int) -> socket.socket:
        try:
            # An address that swallows packets must leave time for the next.
            connection.settimeout(self.time_left() / min(addresses_left, 2))
            connection.connect(address)
            with self._lock:
                connection.settimeout(self.time_left())
                # TLS takes over the socket object, so the watchdog needs a handle of its own.
                self._sockets.append(connection.dup())
        except BaseException:
            connection.close()
            raise
        return connection

    def vet_for_proxy(self, host: str, port: int) -> None:
        """The proxy picks the address, so every one that we can see must be permitted."""
        try:
            places = self._resolve(host, port)
        except socket.gaierror:
            self.public_only = True
            return
        for place in places:
            self._permitted(host, [place])
        self.public_only |= any(is_public(place[4][0]) for place in places)

    def _permitted(self, host: str, places: list[Any]) -> list[Any]:
        permitted = [place for place in places if not self.public_only or is_public(place[4][0])]
        if places and not permitted:
            raise PrivateAddressError(
                f"refused to follow a public site to the private address of {host}"
            )
        return permitted

    def _resolve(self, host: str, port: int) -> list[Any]:
        """The system's resolver has no time-out, so it runs in a thread that can be left behind."""
        answer: Future[list[Any]] = Future()

        def look_up() -> None:
            try:
                answer.set_result(
                    socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
                )
            except UnicodeError:
                answer.set_exception(socket.gaierror("not a valid host name"))
            except Exception as error:
                answer.set_exception(error)

        threading.Thread(target=look_up, daemon=True).start()
        return answer.result(self.time_left())
