"""Crawls a site and lists what its robots.txt keeps a crawler from.

Run `python spider.py URL`, or leave out the URL to crawl the demo shop.
"""

import sys
from collections.abc import Iterator
from urllib.parse import urlsplit

import demo_site
from robotsfile.scrapy import Forbidden
from scrapy import Request, Spider
from scrapy.crawler import CrawlerProcess
from scrapy.http import Response, TextResponse
from twisted.python.failure import Failure

SETTINGS = {
    "ADDONS": {"robotsfile.scrapy.Addon": 100},
    "ROBOTSTXT_OBEY": True,
    "LOG_LEVEL": "WARNING",
    "TELNETCONSOLE_ENABLED": False,
}


class LinkSpider(Spider):
    name = "links"

    def parse(self, response: Response) -> Iterator[Request]:
        if isinstance(response, TextResponse):
            yield from response.follow_all(css="a[href^='/']", errback=self.skipped)

    def skipped(self, failure: Failure) -> None:
        if isinstance(failure.value, Forbidden):
            print(failure.value.verdict)


if __name__ == "__main__":
    start = sys.argv[1] if len(sys.argv) > 1 else demo_site.serve()
    process = CrawlerProcess(SETTINGS)
    process.crawl(LinkSpider, start_urls=[start], allowed_domains=[urlsplit(start).hostname])
    process.start()
