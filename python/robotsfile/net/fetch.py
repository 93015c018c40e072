"""The one fetcher: redirects, a size cap, one deadline and the address guard."""

import asyncio
import re
import time
from base64 import b64encode
from collections.abc import Mapping
from functools import partial
from string import punctuation
from typing import NamedTuple
from urllib.parse import quote, urlsplit

import httpcore2

from .. import _core
from .._types import Url
from .background import in_thread
from .capacity import capacity
from .connection import Route
from .failures import FETCH_ERRORS, failure_of, timeout_failure
from .headers import Caching, bytes_to_receive
from .redirects import absolute
from .response import Response, failure_from
from .state import Fetch
from .transport import pool_for, proxy_at

USER_AGENT = f"robotsfile/{_core.VERSION} (robots.txt tester)"
# These are sent to every host. Any other header may be a secret, and goes only to named sites.
_HEADERS_FOR_EVERY_HOST = ("User-Agent", "From", "Accept", "Accept-Language")
_RESERVED_HEADERS = (
    "Host",
    "Connection",
    "Content-Length",
    "Transfer-Encoding",
    "Accept-Encoding",
    "Range",
)
# Up to this limit, decompressing a body takes too little time to hold up the event loop.
_QUICKLY_DECOMPRESSED = 1 << 20

Logins = Mapping[str, bytes | None]
"""The origins that the user named, each with any credentials."""


class Download(NamedTuple):
    requested_url: str
    url: str
    """The last URL that was asked for, less credentials."""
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

    def as_fetch(self) -> Fetch:
        return Fetch(self.response, self.body, Caching.read(self.header), self.is_public)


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
        if proxy:
            # A bad proxy is to raise now, and not at the first fetch.
            proxy_at(proxy)
        self.timeout = timeout
        self._proxy = proxy
        given = {name.title(): value for name, value in dict(headers or {}).items()}
        given["User-Agent"] = user_agent or given.get("User-Agent") or USER_AGENT
        given = {name: _checked_header(name, value) for name, value in given.items()}
        self._headers = {name: given.pop(name) for name in _HEADERS_FOR_EVERY_HOST if name in given}
        self._headers |= {"Accept-Encoding": "gzip", "Connection": "close"}
        self.private_headers = given

    async def get_named(self, url: Url, limit: int, path: str = "/robots.txt") -> Download:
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
        """Raises only if `url` is not an HTTP URL, or if this machine stays unable to open a
        connection. `conditions` are headers for certain URLs."""
        attempt = partial(
            self._try, absolute(url), limit, public_only, logins, conditions or {}, most_redirects
        )
        return await capacity().run(attempt, self.timeout)

    async def _try(
        self,
        url: str,
        limit: int,
        public_only: bool,
        logins: Logins,
        conditions: Mapping[str, Mapping[str, str]],
        most_redirects: int,
    ) -> Download:
        requested_url = url
        redirects: list[str] = []
        deadline = asyncio.get_running_loop().time() + self.timeout
        route = Route(deadline, public_only)
        status: int | None = None
        headers: dict[str, list[str]] = {}
        timer = asyncio.timeout_at(deadline)
        try:
            async with timer:
                while True:
                    status, headers = None, {}
                    site = _core.site(url)
                    sent = {**self._headers_for(site.origin, logins), **conditions.get(url, {})}
                    async with (
                        await pool_for(site.origin, route, self._proxy) as pool,
                        pool.stream(
                            "GET",
                            _address(site),
                            headers=_encoded(sent),
                            extensions={"trace": route.trace},
                        ) as answer,
                    ):
                        status, headers = answer.status, _by_name(answer.headers)
                        outcome = await _read(url, answer, "content-encoding" in headers, limit)
                    if outcome.redirect is None or len(redirects) == most_redirects:
                        break
                    url = outcome.redirect
                    redirects.append(url)
            body, failure = outcome.body or b"", failure_from(outcome.failure)
        except FETCH_ERRORS as error:
            body, failure = b"", failure_of(error, status is not None, route.is_proxied)
            # The clock of Windows is coarse, so a timer may go off just before it shows that time.
            if timer.expired() or asyncio.get_running_loop().time() >= deadline:
                failure = timeout_failure(self.timeout, route.waits_for_proxy)
        content_type = headers["content-type"][0] if "content-type" in headers else None
        response = Response(status, tuple(redirects), content_type, failure)
        return Download(requested_url, url, response, headers, body, route.public_only, time.time())

    def _headers_for(self, origin: str, logins: Logins) -> dict[str, str]:
        headers = {"Host": origin.partition("://")[2], **self._headers}
        # A named site may redirect from http to https, and is still the site that was named.
        if origin in logins or origin.replace("https:", "http:") in logins:
            headers |= self.private_headers
        if login := logins.get(origin):
            headers["Authorization"] = f"Basic {b64encode(login).decode()}"
        return headers


def _checked_header(name: str, value: object) -> str:
    if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
        raise ValueError(f"{name!r} is not the name of a header")
    if not (isinstance(value, str) and value.isascii() and value.isprintable()):
        raise ValueError(f"the {name} header must be printable ASCII")
    if name in _RESERVED_HEADERS or name.startswith(("If-", "Proxy-")):
        raise ValueError(f"the {name} header cannot be set")
    return value.strip()


def _address(site: _core.Site) -> httpcore2.URL:
    parts = urlsplit(site.origin)
    path = quote(site.path, punctuation, errors="surrogateescape")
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


async def _read(
    url: str, answer: httpcore2.Response, is_encoded: bool, limit: int
) -> _core.ReplyOutcome:
    body = bytearray()
    # An error's body is never used, so it is not waited for.
    if answer.status in range(200, 300):
        async for piece in answer.aiter_stream():
            body += piece
            if len(body) >= bytes_to_receive(limit, is_encoded):
                break
    # httpcore2 raises if the framing shows a cut, so what has arrived here is not cut.
    read = partial(_core.read_reply, url, answer.status, answer.headers, bytes(body), False, limit)
    if is_encoded and limit > _QUICKLY_DECOMPRESSED:
        return await in_thread(read)
    return read()
