"""Follows what one site's documents point to."""

from .. import _core
from .._file import RobotsFile
from .._records import Text
from .client import Client
from .fetch import Download
from .redirects import absolute


class Visit:
    """The user's credentials go to the origin that the user named, and no document adds any."""

    def __init__(self, client: Client | None, start: str | None) -> None:
        self.client = client or Client()
        self._start = start
        self._logins = dict([_core.site(start)[:2]]) if start else {}

    def get(self, url: str, limit: int, public_only: bool) -> Download:
        return self.client._fetcher.get(url, limit, public_only, self._logins)

    def robots(self, url: Text, public_only: bool) -> RobotsFile:
        if self._start and _core.site(url)[0] in self._logins:
            return self.client.robots(self._start)
        return self.client._entry(absolute(url), public_only).robots(self.client._clock())
