"""Holds download slots to the delays that sites ask for."""

from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler

_META = "_robotsfile_delay"


class Pacing:
    """Scrapy drops idle slots and AutoThrottle rewrites busy ones, so the delay travels with each
    request and is put back whenever one enters or leaves a slot."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._cap = crawler.settings.getfloat("ROBOTSFILE_MAX_DELAY", 60.0)
        self._is_listening = False

    def ask(self, request: Request, seconds: float) -> None:
        request.meta[_META] = (request.url, min(seconds, self._cap))
        if not self._is_listening:
            # By now AutoThrottle is listening, so we are called after it.
            self._is_listening = True
            for signal in (signals.request_reached_downloader, signals.response_downloaded):
                self._crawler.signals.connect(self._apply, signal)

    def _apply(self, request: Request) -> None:
        # Meta is copied to redirects, which may be for another host.
        url, seconds = request.meta.get(_META, (None, 0.0))
        engine: Any = self._crawler.engine
        slot = engine.downloader.slots.get(request.meta.get("download_slot"))
        if url != request.url or slot is None:
            return
        has_jitter = hasattr(slot, "jitter")
        jitter = slot.jitter if has_jitter else 0.5 * slot.randomize_delay
        if slot.delay * (1 - jitter) < seconds:
            slot.delay = max(slot.delay, seconds)
            setattr(slot, "jitter" if has_jitter else "randomize_delay", 0.0)
