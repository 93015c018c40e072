"""What an answer's headers say about keeping it. `Client` and the Scrapy middleware share this."""

import time
from collections.abc import Callable
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple, Self


class Caching(NamedTuple):
    """Times are in seconds from the answer."""

    cache_control: str = ""
    expires_in: float | None = None
    retry_after: float = 0
    etag: str = ""
    last_modified: str = ""

    @classmethod
    def read(cls, header: Callable[[str], str]) -> Self:
        """`header` gives a header's value, or empty text."""

        def until(date: str) -> float:
            """By the server's own clock. A date that cannot be read is in the past."""
            return (_moment(date) or 0) - (_moment(header("Date")) or time.time())

        expires, wait = header("Expires"), header("Retry-After").strip()
        return cls(
            header("Cache-Control"),
            until(expires) if expires else None,
            float(wait[:20]) if wait.isdecimal() else until(wait) if wait else 0,
            header("ETag"),
            header("Last-Modified"),
        )

    def renewed_by(self, newer: "Caching") -> "Caching":
        """A 304 need not repeat what has not changed."""
        stated = {name: value for name, value in newer._asdict().items() if value not in ("", None)}
        return self._replace(**stated)

    def conditions(self) -> dict[str, str]:
        fields = {"If-None-Match": self.etag, "If-Modified-Since": self.last_modified}
        return {name: value for name, value in fields.items() if value}


def _moment(date: str) -> float | None:
    try:
        return (parts := parsedate_tz(date)) and mktime_tz((*parts[:9], parts[9] or 0))
    except (ValueError, OverflowError):
        return None
