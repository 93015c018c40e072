"""Each origin's robots.txt over time. `Client` and the Scrapy middleware share this."""

from collections import OrderedDict
from collections.abc import Hashable

from .._core import Freshness
from ..model.file import RobotsFile


class Entry:
    """One origin's answers. It never changes, so it can be read without a lock."""

    __slots__ = ("freshness", "is_public", "last_good", "latest", "size")

    def __init__(
        self,
        previous: "Entry | None",
        latest: RobotsFile,
        cache_control: str,
        now: float,
        is_public: bool = False,
    ) -> None:
        self.latest, self.is_public = latest, is_public
        self.last_good: RobotsFile | None
        self.freshness: Freshness
        if latest.availability != "unreachable":
            self.freshness, self.last_good = Freshness.after_answer(now, cache_control), latest
        else:
            self.freshness = (previous.freshness if previous else Freshness()).after_failure(now)
            self.last_good = previous.last_good if previous else None
            self.is_public |= bool(previous and previous.is_public)
        self.size = len(self.last_good.content) if self.last_good else 0

    def robots(self, now: float) -> RobotsFile:
        """The file to obey."""
        latest = self.latest
        if latest is self.last_good or (source := self.freshness.serve(now)) == "latest":
            return latest
        if source == "last-good" and self.last_good:
            return self.last_good
        response = latest.response and latest.response._replace(given_up=True)
        return RobotsFile(b"", latest.url, latest.dialect, response)


class Cache:
    """Drops the entries that were used longest ago when it has too many, or too many bytes."""

    def __init__(self, max_sites: int, max_bytes: int = 128 << 20) -> None:
        if max_sites < 1:
            raise ValueError(f"the cache must hold at least one site, not {max_sites}")
        self._entries: OrderedDict[Hashable, Entry] = OrderedDict()
        self._max_sites, self._bytes_left = max_sites, max_bytes

    def get(self, key: Hashable) -> Entry | None:
        if entry := self._entries.get(key):
            self._entries.move_to_end(key)
        return entry

    def fresh(self, key: Hashable, now: float) -> Entry | None:
        """The entry, unless it is time to fetch again."""
        entry = self.get(key)
        return entry if entry and now < entry.freshness.fetch_at else None

    def put(self, key: Hashable, entry: Entry) -> None:
        replaced = self._entries.pop(key, None)
        self._entries[key] = entry
        self._bytes_left += (replaced.size if replaced else 0) - entry.size
        while len(self._entries) > self._max_sites or self._bytes_left < 0:
            self._bytes_left += self._entries.popitem(last=False)[1].size
