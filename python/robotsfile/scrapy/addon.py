"""Puts our middleware and priority queue in the place of Scrapy's."""

import logging

from scrapy.pqueues import DownloaderAwarePriorityQueue
from scrapy.settings import Settings

logger = logging.getLogger(__package__)

_STOCK = "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware"
_OURS = "robotsfile.scrapy.RobotsMiddleware"
_BODIES = "robotsfile.scrapy.fetching.BodyMiddleware"
_QUEUE = "SCHEDULER_PRIORITY_QUEUE"
_STOCK_QUEUE = "scrapy.pqueues.DownloaderAwarePriorityQueue"
_OUR_QUEUE = "robotsfile.scrapy.queue.PriorityQueue"


class Addon:
    """Enable it with `ADDONS = {"robotsfile.scrapy.Addon": 100}`."""

    def update_settings(self, settings: Settings) -> None:
        middlewares = settings["DOWNLOADER_MIDDLEWARES"]
        priority = middlewares.get(_STOCK) or 100
        # The project's own entries outrank an add-on's, and both would check every request.
        middlewares.set(_STOCK, None, settings.maxpriority())
        middlewares.set(_OURS, priority, "addon")
        # It must see an answer just before Scrapy's decompression does.
        middlewares.set(_BODIES, 595, "addon")
        if not settings.getbool("ROBOTSTXT_OBEY"):
            logger.warning("robotsfile is off, because ROBOTSTXT_OBEY is not True")
        elif settings[_QUEUE] in (_STOCK_QUEUE, DownloaderAwarePriorityQueue, _OUR_QUEUE):
            settings.set(_QUEUE, _OUR_QUEUE, settings.maxpriority())
        else:
            logger.warning("With its own %s, a host that is not ready can slow the crawl", _QUEUE)
