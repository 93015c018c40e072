"""Maps the errors of our own HTTP client to typed failures."""

import errno
import os
import socket
import ssl
import sys

import httpcore2

from .connection import PrivateAddressError, innermost, raise_if_ours
from .response import FetchFailure
from .shortage import require_spare_descriptors

FETCH_ERRORS = (
    OSError,
    ValueError,
    PrivateAddressError,
    httpcore2.NetworkError,
    httpcore2.ProtocolError,
    httpcore2.ProxyError,
    httpcore2.TimeoutException,
)
_LONGEST_DETAIL = 200


def failure_of(error: BaseException, has_status: bool, is_proxied: bool) -> FetchFailure:
    """`has_status` means that the head of an answer had arrived. If the error comes from a
    shortage on this machine, that is raised."""
    raise_if_ours(error)
    failure = _by_type(error, has_status)
    if failure.kind == "tls":
        require_spare_descriptors()
    if has_status and failure.kind == "connection":
        return FetchFailure("cut-short")
    # Behind a proxy, the only connection that we make is to the proxy.
    is_about_connection = failure.kind in ("dns", "refused", "connection", "not-http")
    if is_proxied and is_about_connection and not has_status:
        return FetchFailure("proxy", str(failure))
    return failure


def timeout_failure(seconds: float, waits_for_proxy: bool) -> FetchFailure:
    failure = FetchFailure("timeout", f"{seconds:g}")
    return FetchFailure("proxy", str(failure)) if waits_for_proxy else failure


def _by_type(error: BaseException, has_status: bool) -> FetchFailure:
    cause = innermost(error)
    detail = _detail(cause)
    match cause:
        case socket.gaierror():
            return FetchFailure("dns", cause.strerror or detail)
        case ssl.SSLCertVerificationError():
            # The errors that truststore makes may lack this field.
            return FetchFailure("tls", getattr(cause, "verify_message", detail))
        case ssl.SSLError():
            return FetchFailure("tls", getattr(cause, "reason", None) or detail)
        case httpcore2.ProxyError():
            return FetchFailure("proxy", detail)
        case _ if isinstance(error, httpcore2.ProtocolError):
            if not has_status:
                return FetchFailure("not-http", detail)
            # A body that ends early and a malformed one raise the same type of error.
            return FetchFailure("cut-short" if "closed connection" in detail else "broken-framing")
        case PrivateAddressError():
            return FetchFailure("private-address", cause.host)
        case ValueError():
            return FetchFailure("other", detail)
        case OSError(errno=errno.ECONNREFUSED):
            return FetchFailure("refused")
        case OSError(errno=int(number)):
            return FetchFailure("connection", _words_for(number))
    return FetchFailure("connection", detail)


def _words_for(number: int) -> str:
    # The C library of Windows has no words for the errors of sockets.
    if sys.platform == "win32" and number >= errno.WSABASEERR:
        from ctypes import FormatError

        return FormatError(number).rstrip(".")
    return os.strerror(number)


def _detail(error: BaseException) -> str:
    return str(error)[:_LONGEST_DETAIL].encode(errors="backslashreplace").decode()
