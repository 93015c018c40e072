"""Puts our middleware in the place of Scrapy's."""

import logging

from scrapy.settings import Settings

logger = logging.getLogger(__package__)

_STOCK = "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware"
_OURS = "robotsfile.scrapy.RobotsMiddleware"


class Addon:
    """Enable it with `ADDONS = {"robotsfile.scrapy.Addon": 100}`."""

    def update_settings(self, settings: Settings) -> None:
        middlewares = settings["DOWNLOADER_MIDDLEWARES"]
        priority = middlewares.get(_STOCK) or 100
        # The project's own entries outrank an add-on's, and both would check every request.
        middlewares.set(_STOCK, None, settings.maxpriority())
        middlewares.set(_OURS, priority, "addon")
        if not settings.getbool("ROBOTSTXT_OBEY"):
            logger.warning("robotsfile is off, because ROBOTSTXT_OBEY is not True")
