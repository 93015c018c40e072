"""The one fetcher: redirects, a size cap, one deadline and the address guard."""

import gzip
import socket
import ssl
import time
import zlib
from base64 import b64encode
from http.client import HTTPException, IncompleteRead
from typing import NamedTuple

import urllib3

from .. import _core
from .._types import Dialect, Text
from .compression import GZIP_ENCODINGS, GZIP_ERRORS, gunzip
from .connection import PrivateAddressError, Route
from .redirects import absolute, redirect_target
from .response import Response
from .transport import manager_for

USER_AGENT = f"robotsfile/{_core.VERSION} (robots.txt tester)"
_FAILURES = (
    OSError,
    *GZIP_ERRORS,
    HTTPException,
    urllib3.exceptions.HTTPError,
    PrivateAddressError,
)


class Download(NamedTuple):
    requested_url: str
    url: str
    """The last one that was asked for, less credentials."""
    response: Response
    headers: urllib3.HTTPHeaderDict
    body: bytes
    """Empty unless the status is 2xx. One byte over the limit means that there was more."""
    is_public: bool
    """A public host had a say in it, so what it points to must be public too."""
    finished_at: float


class Fetcher:
    def __init__(self, user_agent: str | None, timeout: float) -> None:
        if not 0 < timeout <= 86_400:
            raise ValueError(f"timeout must be above 0 and at most 86400 seconds, not {timeout}")
        self._user_agent = user_agent or USER_AGENT
        if not (self._user_agent.isascii() and self._user_agent.isprintable()):
            raise ValueError("the User-Agent header must be printable ASCII")
        self._timeout = timeout

    def get_robots(
        self, url: Text, dialect: Dialect, public_only: bool = False, path: str = "/robots.txt"
    ) -> Download:
        site, limit = _core.site(url), _core.size_limit(dialect)
        return self.get(site.origin + path, limit, public_only, {site.origin: site.credentials})

    def get(
        self, url: str, limit: int, public_only: bool, logins: dict[str, bytes | None]
    ) -> Download:
        """Raises only if `url` is not an HTTP URL. `logins` has the credentials for each origin."""
        url = requested_url = absolute(url)
        redirects: list[str] = []
        status, headers, body, error = None, urllib3.HTTPHeaderDict(), b"", None
        with Route(self._timeout, public_only) as route:
            try:
                while True:
                    status = None
                    with self._request(url, route, logins) as answer:
                        status, headers = answer.status, answer.headers
                        body = _read(answer, limit + 1) if 200 <= status < 300 else b""
                    route.time_left()
                    target = redirect_target(url, status, headers.get("Location"), redirects)
                    if target is None:
                        break
                    redirects.append(url := target)
            except _FAILURES as failure:
                body = b""
                error = f"timed out after {self._timeout:g} s" if route.expired else _cause(failure)
        response = Response(status, tuple(redirects), headers.get("Content-Type"), error)
        return Download(requested_url, url, response, headers, body, route.public_only, time.time())

    def _request(
        self, url: str, route: Route, logins: dict[str, bytes | None]
    ) -> urllib3.BaseHTTPResponse:
        origin = _core.site(url).origin
        headers = {"User-Agent": self._user_agent, "Accept-Encoding": "gzip", "Connection": "close"}
        if login := logins.get(origin):
            headers["Authorization"] = f"Basic {b64encode(login).decode()}"
        return manager_for(origin, route).request(
            "GET",
            url,
            headers=headers,
            redirect=False,
            retries=False,
            timeout=route.time_left(),
            preload_content=False,
            decode_content=False,
        )


def _read(answer: urllib3.BaseHTTPResponse, most: int) -> bytes:
    encoding = answer.headers.get("Content-Encoding", "").strip().lower()
    if encoding in GZIP_ENCODINGS:
        return gunzip(answer, most)
    if encoding in ("br", "zstd") and encoding not in answer.CONTENT_DECODERS:
        raise urllib3.exceptions.DecodeError(encoding)
    body = answer.read(most, decode_content=True)
    # urllib3 reports a body that is shorter than its Content-Length only on the next read.
    return body + answer.read(most - len(body), decode_content=True) if len(body) < most else body


def _cause(failure: BaseException) -> str:
    """The failure in a few words, from the innermost of the errors that urllib3 wraps."""
    while inner := next((arg for arg in failure.args if isinstance(arg, Exception)), None):
        failure = inner
    match failure:
        case socket.gaierror():
            return f"DNS failure: {failure.strerror or failure}"
        case ssl.SSLCertVerificationError():
            return f"TLS failure: {failure.verify_message}"
        case ssl.SSLError():
            return f"TLS failure: {failure.reason or failure}"
        case gzip.BadGzipFile() | zlib.error() | urllib3.exceptions.DecodeError():
            return "the body cannot be decompressed"
        case EOFError() | IncompleteRead():
            return "the body is cut short"
        case TimeoutError() | urllib3.exceptions.TimeoutError():
            return "timed out"
        case PrivateAddressError():
            return str(failure)
    return _core.escape_for_display(
        f"connection failure: {getattr(failure, 'strerror', None) or failure}"[:200]
    )
