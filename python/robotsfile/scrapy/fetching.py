"""Fetches a robots.txt through Scrapy's downloader."""

import logging
import re
from typing import Any, NamedTuple, Self

from scrapy import Request, http, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http.request import NO_CALLBACK

from .._core import decompress, escape_for_display, site
from ..net.redirects import redirect_target
from ..net.response import PROXY_FAILURE, Response, status_error

logger = logging.getLogger(__package__)

PRIORITY = 1000
_COPIED_META = ("download_handler", "proxy", "http_user", "http_pass", "http_auth_domain")
_LIMIT, _RECEIVED = "_robotsfile_limit", "_robotsfile_received"
# Each download handler and version of Scrapy has classes of its own for these.
_is_absent = re.compile(r"CannotResolveHost|DNSLookup|ConnectionRefused").search
_CAUSES = {
    r"^\w*(CannotResolveHost|DNSLookup)": "DNS failure",
    r"^\w*ConnectionRefused": "connection failure: Connection refused",
    r"^\w*Timeout": "timed out",
    r"^\w*DataLoss": "the body is cut short",
    r"Connection(Done|Lost)": "connection failure: the server hung up",
}


class Attempt(NamedTuple):
    answer: Response
    body: bytes = b""
    response: http.Response | None = None
    is_absent: bool = False
    """The name does not resolve, or nothing listens there."""


def header(response: http.Response, name: str) -> str:
    return b", ".join(response.headers.getlist(name)).decode("latin-1")


def robots_url(request: Request) -> str:
    """With any credentials."""
    scheme, _, authority, *_ = request.url.split("/", 3)
    return f"{scheme}//{authority.partition('?')[0].partition('#')[0]}/robots.txt"


async def fetch(
    crawler: Crawler, trigger: Request, limit: int, uses_cache: bool, timeout: float
) -> Attempt:
    """Redirects and retries are ours to handle, since the stock rules for both are too lax."""
    engine: Any = crawler.engine
    stats: Any = crawler.stats
    meta = {key: trigger.meta[key] for key in _COPIED_META if key in trigger.meta}
    meta |= {
        "dont_obey_robotstxt": True,
        "is_robotstxt_request": True,
        "dont_redirect": True,
        "dont_retry": True,
        "allow_offsite": True,
        "dont_cache": not uses_cache,
        "download_timeout": min(crawler.settings.getfloat("DOWNLOAD_TIMEOUT"), timeout),
        # Scrapy's limit would fail a file that is to be cut.
        "download_maxsize": 0,
        "download_warnsize": 0,
        _LIMIT: limit,
    }
    # By now Scrapy may have moved the proxy's password from its URL to this header.
    login = trigger.headers.get("Proxy-Authorization") if meta.get("proxy") else None
    for_proxy: Any = {"Proxy-Authorization": login} if login else {}
    url = robots_url(trigger)
    # A spider's own request for the file keeps its headers.
    headers = trigger.headers if trigger.url == url else for_proxy
    redirects: list[str] = []
    stats.inc_value("robotstxt/request_count")
    request = trigger
    try:
        while True:
            request = Request(url, NO_CALLBACK, headers=headers, priority=PRIORITY, meta=meta)
            response = await engine.download_async(request)
            location = (response.headers.get("Location") or b"").decode("latin-1")
            if not (target := redirect_target(url, response.status, location, redirects)):
                break
            redirects.append(target)
            if site(target).origin == site(url).origin:
                # The first URL may hold credentials, which are still for this origin.
                url = "/".join(url.split("/")[:3]) + site(target).path
                continue
            url, headers = target, for_proxy
            meta = {key: value for key, value in meta.items() if not key.startswith("http_")}
    except Exception as error:
        stats.inc_value(f"robotstxt/exception_count/{type(error)}")
        logger.debug("Error downloading robots.txt for %s", trigger, exc_info=True)
        is_proxied = bool(request.meta.get("proxy"))
        cause = f"{PROXY_FAILURE}: " * is_proxied + _cause(error)
        is_absent = bool(_is_absent(type(error).__name__)) and not is_proxied
        return Attempt(Response(None, tuple(redirects), error=cause), is_absent=is_absent)
    stats.inc_value("robotstxt/response_count")
    stats.inc_value(f"robotstxt/response_status_count/{response.status}")
    fault = status_error(response.status, header(response, "Content-Range"))
    if "dataloss" in response.flags and response.status < 300:
        fault = "the body is cut short or damaged"
    answer = Response(response.status, tuple(redirects), error=fault)
    return Attempt(answer, response.body[: limit + 1] if answer.is_success else b"", response)


def _cause(error: Exception) -> str:
    text = f"{type(error).__name__}: {error}"[:2000]
    known = (words for pattern, words in _CAUSES.items() if re.search(pattern, text))
    # Scrapy's errors may quote the URL's credentials.
    return next(known, None) or escape_for_display(re.sub(r"[^\s/'\"]+@", "", text)[:200])


class BodyMiddleware:
    """Cuts our own downloads at the limit, and decompresses them before Scrapy would. That passes a
    stream that is cut short, and fails on the bodies of errors that are not to be read at all."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls()
        crawler.signals.connect(middleware._bytes_received, signals.bytes_received)
        return middleware

    def _bytes_received(self, data: bytes, request: Request) -> None:
        if limit := request.meta.get(_LIMIT):
            received = request.meta[_RECEIVED] = request.meta.get(_RECEIVED, 0) + len(data)
            # What does not compress grows a little.
            if received > limit + limit // 8:
                raise StopDownload(fail=False)

    def process_response(self, request: Request, response: http.Response) -> http.Response:
        limit = request.meta.get(_LIMIT)
        if not (limit and (encoding := header(response, "Content-Encoding"))):
            return response
        headers, body, flags = response.headers.copy(), b"", list(response.flags)
        del headers["Content-Encoding"]
        try:
            body = decompress(response.body, encoding, limit + 1)
        except ValueError:
            flags.append("dataloss")
        return response.replace(body=body, headers=headers, flags=flags)
