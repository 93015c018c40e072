"""Holds hosts to the delays that they ask for."""

import logging
import time
from typing import Any
from weakref import WeakKeyDictionary

from scrapy import Request, signals
from scrapy.crawler import Crawler

from .._types import Text
from .hosts import Host

logger = logging.getLogger(__package__)

_LOGGED_SECONDS = 5
_META = "_robotsfile_delay"


class Pacing:
    """Our queue keeps a request until its time has come. The download slot then makes sure.

    Scrapy drops idle slots and AutoThrottle rewrites busy ones, so the delay travels with each
    request and is put back whenever one enters or leaves a slot.
    """

    def __init__(self, crawler: Crawler, usual_agent: Text) -> None:
        self._crawler, self._usual_agent = crawler, usual_agent
        self._cap = crawler.settings.getfloat("ROBOTSFILE_MAX_DELAY", 60.0)
        self._is_listening = False
        self._next_at: dict[str, float] = {}
        self._logged: WeakKeyDictionary[Host, float] = WeakKeyDictionary()

    def ask(self, request: Request, origin: str, seconds: float) -> None:
        request.meta[_META] = (request.url, origin, min(seconds, self._cap))
        if not self._is_listening:
            # By now AutoThrottle is listening, so we are called after it.
            self._is_listening = True
            self._crawler.signals.connect(self._sent, signals.request_reached_downloader)
            self._crawler.signals.connect(self._answered, signals.response_downloaded)

    def ready_at(self, host: Host, downloads: int) -> float:
        """A host with a delay gets one request at a time."""
        next_at, entry = self._next_at.get(host.origin, 0), host.entry
        seconds = (
            min(entry.robots.request_interval(self._usual_agent) or 0, self._cap) if entry else 0
        )
        if not (entry and (seconds or next_at)):
            return 0
        if seconds >= _LOGGED_SECONDS and self._logged.get(host) != seconds:
            self._logged[host] = seconds
            logger.info("%s asks for a delay, and gets a request every %g s", host.origin, seconds)
        # The fetch of robots.txt is a request too.
        return float("inf") if downloads else max(next_at, entry.freshness.tried_at + seconds)

    def _sent(self, request: Request) -> None:
        self._note(request, time.time())

    def _answered(self, request: Request) -> None:
        """It may have waited in its slot, so only now is it known when it left."""
        self._note(request, time.time() - request.meta.get("download_latency", 0))

    def _note(self, request: Request, sent_at: float) -> None:
        if asked := self._apply(request):
            origin, seconds = asked
            self._next_at.pop(origin, None)
            self._next_at[origin] = sent_at + seconds
            if self._next_at[oldest := next(iter(self._next_at))] < sent_at:
                del self._next_at[oldest]

    def _apply(self, request: Request) -> tuple[str, float] | None:
        # Meta is copied to redirects, which may be for another host.
        url, *asked = request.meta.get(_META, (None,))
        engine: Any = self._crawler.engine
        slot = engine.downloader.slots.get(request.meta.get("download_slot"))
        if url != request.url or slot is None or len(asked) != 2:
            return None
        origin, seconds = asked
        has_jitter = hasattr(slot, "jitter")
        jitter = slot.jitter if has_jitter else 0.5 * slot.randomize_delay
        if slot.delay * (1 - jitter) < seconds:
            slot.delay = max(slot.delay, seconds)
            setattr(slot, "jitter" if has_jitter else "randomize_delay", 0.0)
        return origin, seconds
