"""Runs one real crawl, as the JSON on standard input says, and prints what happened as JSON."""

import json
import os
import signal
import sys
from contextlib import suppress

from robotsfile.scrapy import url_blocked
from scrapy import Request, Spider, signals
from scrapy.crawler import CrawlerProcess
from scrapy.exceptions import IgnoreRequest
from scrapy.spiders import SitemapSpider
from scrapy.utils.defer import deferred_from_coro
from scrapy_redis.spiders import RedisSpider

job = json.load(sys.stdin)
seen = {"pages": {}, "errors": {}, "signals": [], "visits": [], "pulled": 0}


class Links(Spider):
    name = "links"
    allowed_domains = job.get("allowed_domains", [])

    async def start(self):
        for url in job["urls"]:
            if job.get("lazy") and self.crawler.engine.needs_backout():
                await self.crawler.signals.wait_for(signals.scheduler_empty)
            seen["pulled"] += 1
            yield Request(
                url,
                errback=self.failed,
                dont_filter=not job.get("filter"),
                meta=job.get("metas", {}).get(url, job.get("meta")),
                headers=job.get("headers", {}).get(url),
            )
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
            signal.raise_signal(job.get("signal", signal.SIGINT))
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


class Media(Links):
    def parse(self, response):
        for url in job.pop("media", ()):
            deferred_from_coro(self.crawler.engine.download_async(Request(url)))
        yield from Links.parse(self, response)


class Queued(RedisSpider):
    name = "queued"
    redis_batch_size = 2
    parse, failed = Media.parse, Links.failed


class Files(Links):
    custom_settings = {  # noqa: RUF012
        "ITEM_PIPELINES": {"scrapy.pipelines.files.FilesPipeline": 1},
        "FILES_STORE": "files",
    }

    def parse(self, response):
        yield from super().parse(response)
        yield {"file_urls": job["files"].get(response.url, [])}


class PassHeader:
    """Stands for a download handler that gets through a wall if the meta tells it to."""

    def process_request(self, request):
        for key in ("impersonate", "unlock"):
            if key in request.meta:
                request.headers["X-Pass"] = request.meta[key]


class FailsOnRequest:
    def process_request(self, request):
        raise KeyError("tenant")


class UsesUpDescriptors:
    """Leaves no file descriptor for the two downloads after the first site's file and page."""

    def __init__(self):
        self.held, self.tries = [], 0

    def process_request(self, request):
        self.tries += 1
        if self.tries in (3, 4):
            import resource

            resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
            with suppress(OSError):
                while True:
                    self.held.append(os.open(os.devnull, os.O_RDONLY))
        elif self.tries > 4:
            while self.held:
                os.close(self.held.pop())


class FailsOnResponse:
    def process_response(self, request, response):
        raise KeyError("tenant")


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
spiders = {"sitemaps": Sitemaps, "queued": Queued, "media": Media, "files": Files}
crawler = process.create_crawler(next((spiders[key] for key in spiders if job.get(key)), Links))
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
