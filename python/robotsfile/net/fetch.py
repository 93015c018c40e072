"""The one fetcher: redirects, a size cap, one deadline and the address guard."""

import asyncio
import os
import re
import socket
import ssl
import time
from base64 import b64encode
from collections.abc import Mapping
from string import punctuation
from typing import NamedTuple
from urllib.parse import quote, urlsplit

import httpcore2

from .. import _core
from .._types import Text
from .background import in_thread
from .connection import PrivateAddressError, Route
from .redirects import absolute, redirect_target
from .response import PROXY_FAILURE, Response, status_error
from .transport import pool_for, proxy_at

USER_AGENT = f"robotsfile/{_core.VERSION} (robots.txt tester)"
# Any other header may be a secret.
_FOR_EVERY_HOST = ("User-Agent", "From", "Accept", "Accept-Language")
_OUR_OWN = ("Host", "Connection", "Content-Length", "Transfer-Encoding", "Accept-Encoding", "Range")
_QUICKLY_DECOMPRESSED = 1 << 20
_FAILURES = (
    OSError,
    ValueError,
    PrivateAddressError,
    httpcore2.NetworkError,
    httpcore2.ProtocolError,
    httpcore2.ProxyError,
    httpcore2.TimeoutException,
)

Logins = Mapping[str, bytes | None]
"""The origins that the user named, each with any credentials."""


class Download(NamedTuple):
    requested_url: str
    url: str
    """The last one that was asked for, less credentials."""
    response: Response
    headers: dict[str, list[str]]
    """By their names in lower case."""
    body: bytes
    """Empty unless the status is 2xx. One byte over the limit means that there was more."""
    is_public: bool
    """A public host had a say in it, so what it points to must be public too."""
    finished_at: float

    def header(self, name: str) -> str:
        return ", ".join(self.headers.get(name.lower(), ()))


class Fetcher:
    def __init__(
        self,
        user_agent: str | None,
        timeout: float,
        proxy: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        if timeout is None or not 0 < timeout <= 86_400:
            raise ValueError(f"timeout must be above 0 and at most 86400 seconds, not {timeout}")
        self.timeout, self._proxy = timeout, proxy
        if proxy:
            proxy_at(proxy)
        own = {name.title(): value for name, value in dict(headers or {}).items()}
        own["User-Agent"] = user_agent or own.get("User-Agent") or USER_AGENT
        for name, value in own.items():
            if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
                raise ValueError(f"{name!r} is not the name of a header")
            if not (isinstance(value, str) and value.isascii() and value.isprintable()):
                raise ValueError(f"the {name} header must be printable ASCII")
            if name in _OUR_OWN or name.startswith(("If-", "Proxy-")):
                raise ValueError(f"the {name} header cannot be set")
            own[name] = value.strip()
        self._headers = {name: own.pop(name) for name in _FOR_EVERY_HOST if name in own}
        self._headers |= {"Accept-Encoding": "gzip", "Connection": "close"}
        self.private_headers = own

    async def get_named(self, url: Text, limit: int, path: str = "/robots.txt") -> Download:
        """A file of the site that the URL is on."""
        site = _core.site(url)
        return await self.get(site.origin + path, limit, False, {site.origin: site.credentials})

    async def get(
        self,
        url: str,
        limit: int,
        public_only: bool,
        logins: Logins,
        conditions: Mapping[str, Mapping[str, str]] | None = None,
        most_redirects: int = _core.MAX_REDIRECTS,
    ) -> Download:
        """Raises only if `url` is not an HTTP URL. `conditions` are headers for certain URLs."""
        url = requested_url = absolute(url)
        redirects: list[str] = []
        status, body, error = None, b"", None
        headers: dict[str, list[str]] = {}
        deadline = asyncio.get_running_loop().time() + self.timeout
        route = Route(deadline, public_only)
        try:
            async with asyncio.timeout_at(deadline):
                while True:
                    status, headers, site = None, {}, _core.site(url)
                    sent = self._headers_for(site.origin, logins) | {
                        **(conditions or {}).get(url, {})
                    }
                    async with (
                        await pool_for(site.origin, route, self._proxy) as pool,
                        pool.stream("GET", _address(site), headers=_encoded(sent)) as answer,
                    ):
                        status, headers = answer.status, _by_name(answer.headers)
                        body = (
                            await _read(answer, headers, limit + 1) if 200 <= status < 300 else b""
                        )
                    location = headers.get("location", [None])[0]
                    target = redirect_target(url, status, location, redirects, most_redirects)
                    if target is None:
                        break
                    redirects.append(url := target)
        except _FAILURES as failure:
            is_late = asyncio.get_running_loop().time() >= deadline
            body = b""
            error = f"timed out after {self.timeout:g} s" if is_late else _cause(failure, status)
            if route.is_proxied and status is None and error.startswith(("connection", "DNS")):
                error = f"{PROXY_FAILURE}: {error}"
        content_type = headers.get("content-type", [None])[0]
        error = error or status_error(status, headers.get("content-range", [""])[0])
        response = Response(status, tuple(redirects), content_type, error)
        body = body if response.is_success else b""
        return Download(requested_url, url, response, headers, body, route.public_only, time.time())

    def _headers_for(self, origin: str, logins: Logins) -> dict[str, str]:
        headers = {"Host": origin.partition("://")[2], **self._headers}
        if origin in logins or origin.replace("https:", "http:") in logins:
            headers |= self.private_headers
        if login := logins.get(origin):
            headers["Authorization"] = f"Basic {b64encode(login).decode()}"
        return headers


def _address(site: _core.Site) -> httpcore2.URL:
    parts, path = urlsplit(site.origin), quote(site.path, punctuation, errors="surrogateescape")
    return httpcore2.URL(
        scheme=parts.scheme,
        host=parts.hostname or "",
        port=parts.port,
        target=path if path.startswith("/") else f"/{path}",
    )


def _encoded(headers: Mapping[str, str]) -> list[tuple[bytes, bytes]]:
    return [(name.encode(), value.encode("latin-1")) for name, value in headers.items()]


def _by_name(fields: list[tuple[bytes, bytes]]) -> dict[str, list[str]]:
    headers: dict[str, list[str]] = {}
    for name, value in fields:
        headers.setdefault(name.decode().lower(), []).append(value.decode("latin-1"))
    return headers


async def _read(answer: httpcore2.Response, headers: dict[str, list[str]], most: int) -> bytes:
    encoding = ",".join(headers.get("content-encoding", ()))
    # What does not compress grows a little.
    wanted, body = most + bool(encoding) * (most // 8 + 1024), bytearray()
    async for piece in answer.aiter_stream():
        body += piece
        if len(body) >= wanted:
            break
    is_framed = answer.status == 204 or {"content-length", "transfer-encoding"} & headers.keys()
    if encoding and not body and not is_framed:
        raise ValueError("the body is cut short")
    if most > _QUICKLY_DECOMPRESSED and encoding:
        return await in_thread(_core.decompress, bytes(body), encoding, most)
    return _core.decompress(bytes(body), encoding, most)


def _cause(failure: BaseException, status: int | None) -> str:
    """The failure in a few words, from the innermost of the errors that are wrapped."""
    is_malformed = isinstance(failure, httpcore2.ProtocolError)
    while inner := failure.__cause__ or next(
        (arg for arg in failure.args if isinstance(arg, Exception)), None
    ):
        failure = inner
    match failure:
        case socket.gaierror():
            words = f"DNS failure: {failure.strerror or failure}"
        case ssl.SSLCertVerificationError():
            words = f"TLS failure: {failure.verify_message}"
        case ssl.SSLError():
            words = f"TLS failure: {failure.reason or failure}"
        case httpcore2.ProxyError():
            words = f"{PROXY_FAILURE}: {failure}"
        case _ if is_malformed and status:
            words = "the body is cut short, or its framing is broken"
        case _ if is_malformed:
            words = f"connection failure: the server hung up, or its answer is not HTTP ({failure})"
        case PrivateAddressError() | ValueError():
            words = str(failure)
        case OSError(errno=int(number)):
            words = f"connection failure: {os.strerror(number)}"
        case _:
            words = f"connection failure: {str(failure) or 'the server hung up'}"
    return _core.escape_for_display(words[:200])
