"""Maps the errors of Scrapy's download handlers to typed failures."""

import re
import socket
import ssl
from collections.abc import Iterator

from scrapy import exceptions
from twisted.internet import error as twisted_errors
from twisted.web.client import ResponseFailed, ResponseNeverReceived

from .._types import FailureKind
from ..net.response import FetchFailure
from ..net.shortage import raise_if_shortage, require_spare_descriptors


def _scrapy_error(name: str) -> tuple[type[BaseException], ...]:
    """Older versions of Scrapy lack these classes, and raise Twisted's."""
    return (getattr(exceptions, name),) if hasattr(exceptions, name) else ()


_TYPES: dict[FailureKind, tuple[type[BaseException], ...]] = {
    "dns": (
        *_scrapy_error("CannotResolveHostError"),
        twisted_errors.DNSLookupError,
        socket.gaierror,
    ),
    "refused": (
        *_scrapy_error("DownloadConnectionRefusedError"),
        twisted_errors.ConnectionRefusedError,
        ConnectionRefusedError,
    ),
    "timeout": (*_scrapy_error("DownloadTimeoutError"), twisted_errors.TimeoutError, TimeoutError),
    "cut-short": _scrapy_error("ResponseDataLossError"),
    "connection": (twisted_errors.ConnectionLost,),
}
_CREDENTIALS = re.compile(r"[^\s/'\"]+@")


def failure_of(
    error: Exception, has_status: bool, is_proxied: bool, is_from_middleware: bool
) -> FetchFailure:
    """`has_status` means that the head of an answer had arrived. If the error comes from a
    shortage on this machine, that is raised."""
    for cause in _with_causes(error):
        if isinstance(cause, twisted_errors.ConnectError):
            raise_if_shortage(cause.osError, cause.args[0])
        elif isinstance(cause, OSError) and not isinstance(cause, socket.gaierror | ssl.SSLError):
            raise_if_shortage(cause.errno, cause.strerror)
    failure = _by_type(error)
    if failure.kind == "dns":
        require_spare_descriptors()
    # A middleware may do the download itself, so a known error of the network keeps its kind.
    if is_from_middleware and failure.kind == "other":
        return FetchFailure("other", f"a downloader middleware raised {failure.detail}")
    if has_status:
        return FetchFailure("cut-short") if failure.kind in ("connection", "not-http") else failure
    # Until then, Scrapy does not tell a fault of the proxy from one of the site behind it.
    return FetchFailure("proxy", str(failure)) if is_proxied else failure


def _by_type(error: Exception) -> FetchFailure:
    causes = list(_with_causes(error))
    for cause in causes:
        for kind, types in _TYPES.items():
            if isinstance(cause, types):
                return FetchFailure(kind)
    if any(isinstance(cause, twisted_errors.ConnectionDone) for cause in causes):
        return FetchFailure("not-http", "it ended before its headers did")
    if any(map(_is_unreadable_answer, causes)):
        return FetchFailure("not-http", "its status line or headers cannot be read")
    # Scrapy's errors may quote the URL's credentials.
    words = _CREDENTIALS.sub("", f"{type(error).__name__}: {error}"[:2000])
    return FetchFailure("other", words[:200].encode(errors="backslashreplace").decode())


def _is_unreadable_answer(error: BaseException) -> bool:
    return isinstance(error, ResponseFailed) and not isinstance(error, ResponseNeverReceived)


def _with_causes(error: BaseException) -> Iterator[BaseException]:
    yield error
    if error.__cause__:
        yield from _with_causes(error.__cause__)
    # Twisted's `ResponseFailed` holds its causes as a list of failures.
    for reason in getattr(error, "reasons", ()):
        yield from _with_causes(reason.value)
