"""Fetches a robots.txt through Scrapy's downloader."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from scrapy import Request, http
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK

from .._core import decompress, escape_for_display, site, size_limit
from .._types import Dialect
from ..net.redirects import redirect_target
from ..net.response import Response, status_error

logger = logging.getLogger(__package__)

PRIORITY = 1000
_COPIED_META = ("download_handler", "proxy", "http_user", "http_pass", "http_auth_domain")


class Attempt(NamedTuple):
    answer: Response
    body: bytes
    response: http.Response | None


def header(response: http.Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode("latin-1")


async def fetch(
    crawler: Crawler, url: str, trigger: Request, dialect: Dialect, is_repeat: bool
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
    }
    # The HTTP cache would serve a stored failure, or an expired file, for ever.
    meta |= {"dont_cache": is_repeat}
    # A spider's own request for the file keeps its headers.
    headers = trigger.headers if trigger.url == url else None
    redirects: list[str] = []
    stats.inc_value("robotstxt/request_count")
    try:
        while True:
            request = Request(url, NO_CALLBACK, headers=headers, priority=PRIORITY, meta=meta)
            response = await engine.download_async(request)
            location = header(response, "Location")
            if not (target := redirect_target(url, response.status, location, redirects)):
                break
            redirects.append(target)
            if site(target).origin == site(url).origin:
                # The first URL may hold credentials, which are still for this origin.
                url = "/".join(url.split("/")[:3]) + site(target).path
                continue
            url = target
            meta, headers = (
                {key: value for key, value in meta.items() if not key.startswith("http_")},
                None,
            )
            meta["allow_offsite"] = True
    except Exception as error:
        stats.inc_value(f"robotstxt/exception_count/{type(error)}")
        logger.debug("Error downloading robots.txt for %s", trigger, exc_info=True)
        # Scrapy's errors may quote the URL's credentials.
        cause = re.sub(r"[^\s/'\"]+@", "", f"{type(error).__name__}: {error}"[:2000])[:200]
        failure = Response(None, tuple(redirects), error=escape_for_display(cause))
        return Attempt(failure, b"", None)
    stats.inc_value("robotstxt/response_count")
    stats.inc_value(f"robotstxt/response_status_count/{response.status}")
    is_cut = "dataloss" in response.flags and response.status < 300
    answer = Response(
        response.status,
        tuple(redirects),
        error="the body is cut short or damaged"
        if is_cut
        else status_error(response.status, header(response, "Content-Range")),
    )
    body = response.body[: size_limit(dialect) + 1] if answer.is_success else b""
    return Attempt(answer, body, response)


def inspect_raw_answer(response: http.Response, request: Request) -> None:
    """Runs before Scrapy's decompression, which passes a stream that is cut short, and fails on the
    bodies of errors that are not to be read at all."""
    if not request.meta.get("is_robotstxt_request"):
        return
    if response.status >= 300:
        response.headers.pop(b"Content-Encoding", None)
    elif encoding := b",".join(response.headers.getlist("Content-Encoding")).decode("latin-1"):
        try:
            decompress(response.body, encoding, size_limit("rfc9309") + 1)
        except ValueError:
            response.flags.append("dataloss")


@contextmanager
def not_counted(crawler: Crawler) -> Iterator[None]:
    """Keeps a held request from using up CONCURRENT_REQUESTS, which would stall other hosts."""
    engine: Any = crawler.engine
    step = 1 if engine.downloader.total_concurrency else 0
    engine.downloader.total_concurrency += step
    if slot := engine._slot:  # noqa: SLF001
        slot.nextcall.schedule()
    try:
        yield
    finally:
        engine.downloader.total_concurrency -= step
