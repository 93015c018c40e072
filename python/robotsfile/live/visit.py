"""Follows what one site's documents point to."""

from .. import _core
from .._types import Text
from ..model.file import RobotsFile
from ..net.fetch import Download
from ..net.redirects import absolute
from .client import Client


class Visit:
    """The user's credentials go to the origin that the user named, and no document adds any.

    Its methods are for the background loop.
    """

    def __init__(self, client: Client | None, start: str | None) -> None:
        self.client = client or Client()
        self._start = start
        self._logins = {
            site.origin: site.credentials for site in map(_core.site, filter(None, [start]))
        }

    async def get(self, url: str, limit: int, public_only: bool) -> Download:
        return await self.client.download(url, limit, public_only, self._logins)

    async def robots(self, url: Text, public_only: bool) -> RobotsFile:
        if self._start and _core.site(url).origin in self._logins:
            return await self.client.find(self._start)
        return (await self.client.entry(absolute(url), public_only, is_named=False)).robots
