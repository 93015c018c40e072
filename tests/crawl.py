"""Runs one real crawl, as the JSON on standard input says, and prints what happened as JSON."""

import json
import os
import signal
import sys

from robotsfile.scrapy import url_blocked
from scrapy import Request, Spider, signals
from scrapy.crawler import CrawlerProcess
from scrapy.exceptions import IgnoreRequest
from scrapy.spiders import SitemapSpider

job = json.load(sys.stdin)
seen = {"pages": {}, "errors": {}, "signals": [], "visits": []}


class Links(Spider):
    name = "links"
    allowed_domains = job.get("allowed_domains", [])

    async def start(self):
        for url in job["urls"]:
            meta = job.get("metas", {}).get(url, job.get("meta"))
            yield Request(url, errback=self.failed, dont_filter=not job.get("filter"), meta=meta)
        for url in job.get("downloads", ()):
            try:
                await self.crawler.engine.download_async(Request(url))
                seen["visits"].append(url)
            except IgnoreRequest as error:
                seen["errors"][url] = [str(error), error.reason]

    def parse(self, response):
        verdict = response.meta.get("robots_verdict")
        seen["pages"][response.url] = verdict.line if verdict is not None else None
        seen["visits"].append(response.meta.get("redirect_urls", [response.url])[0])
        if len(seen["visits"]) == job.get("interrupt_after"):
            os.kill(os.getpid(), signal.SIGINT)
        if job.get("drop_slots"):
            self.crawler.engine.downloader._slot_gc(age=-10)
        yield from response.follow_all(css="a", errback=self.failed)

    def failed(self, failure):
        facts = [
            getattr(failure.value, name, None) for name in ("reason", "line", "rule", "referrer")
        ]
        seen["errors"][failure.request.url] = [str(failure.value), *facts]


class Sitemaps(SitemapSpider):
    name = "sitemaps"
    sitemap_urls = job["urls"]
    parse, failed = Links.parse, Links.failed


def blocked(request, verdict):
    seen["signals"].append([request.url, verdict.line])


def closed(reason):
    seen["finish"] = reason


usual = {
    "ADDONS": {"robotsfile.scrapy.Addon": 100},
    "ROBOTSTXT_OBEY": True,
    "TELNETCONSOLE_ENABLED": False,
}
process = CrawlerProcess(usual | {"LOG_LEVEL": "INFO", "DOWNLOAD_DELAY": 0} | job["settings"])
crawler = process.create_crawler(Sitemaps if job.get("sitemaps") else Links)
crawler.signals.connect(blocked, url_blocked)
crawler.signals.connect(closed, signals.spider_closed)
process.crawl(crawler)
process.start()
stats = crawler.stats.get_stats().items()
print(
    json.dumps(
        seen | {"stats": {key[10:]: value for key, value in stats if key.startswith("robotstxt/")}}
    )
)
