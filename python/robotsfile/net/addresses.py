"""Which addresses are public. A public site must not lead a fetch to any other."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from itertools import dropwhile
from urllib.parse import urlsplit

_NAT64 = ip_network("64:ff9b::/96")


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        translated = IPv4Address(int(ip) & 0xFFFF_FFFF) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    is_site_local = isinstance(ip, IPv6Address) and ip.is_site_local
    return ip.is_global and not (ip.is_multicast or ip.is_reserved or is_site_local)


def may_be_public(urls: Iterable[str]) -> bool:
    """For a fetch whose connections we did not see. A host counts as public unless its URL spells
    out that it is not."""
    return not all(map(_is_plainly_private, urls))


def leads_from_public_to_private(urls: Iterable[str]) -> bool:
    """Whether a URL that is plainly private comes after one that may be public."""
    from_first_public = dropwhile(_is_plainly_private, urls)
    return any(map(_is_plainly_private, from_first_public))


def is_on_this_machine(url: str) -> bool:
    """Whether the URL spells that out. No name is resolved."""
    host = (urlsplit(url).hostname or "").removesuffix(".")
    try:
        ip = ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    if isinstance(ip, IPv6Address):
        ip = ip.ipv4_mapped or ip
    # Development servers print 0.0.0.0 as their address, and it leads to this machine.
    return ip.is_loopback or ip.is_unspecified


def _is_plainly_private(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return not is_public(host)
    except ValueError:
        return host == "localhost"
