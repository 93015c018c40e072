"""How a server answered."""

from typing import NamedTuple

from .. import _core

PROXY_FAILURE = "proxy failure"


class Response(NamedTuple):
    """How a server answered.

    `status` is None if it did not. `redirects` are the URLs that were followed. `error` says why
    there was no answer or no readable body. `given_up` means that an outage has lasted so long
    that the site counts as having no robots.txt. `outage` is why later fetches have failed, if
    this is an old answer that stands in for them.
    """

    status: int | None
    redirects: tuple[str, ...] = ()
    content_type: str | None = None
    error: str | None = None
    given_up: bool = False
    outage: str | None = None

    @property
    def outcome(self) -> str:
        """The error or the status, in words."""
        return _core.outcome(self)

    @property
    def is_success(self) -> bool:
        """Whether a whole body arrived with a 2xx status."""
        return not self.error and self.status in range(200, 300)


def status_error(status: int | None, content_range: str) -> str | None:
    """For our own fetches: some statuses are no word from the site on what its file holds."""
    if status == 206:
        span, _, size = content_range.partition("/")
        if not (size[:20].isdecimal() and span == f"bytes 0-{int(size[:20]) - 1}"):
            return "HTTP 206: the body is cut short"
    return _core.handover_error(status) if status in (304, 407) else None
