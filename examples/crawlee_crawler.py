"""A Crawlee crawler that asks robotsfile before each request."""

import robotsfile
from crawlee.crawlers import BasicCrawlingContext, HttpCrawler, HttpCrawlingContext
from crawlee.errors import ContextPipelineInterruptedError

AGENT = "mybot/1.0"


async def crawl(urls: list[str]) -> list[str]:
    """The URLs that were crawled."""
    crawler, crawled = HttpCrawler(configure_logging=False), []

    @crawler.pre_navigation_hook
    async def obey_robots(context: BasicCrawlingContext) -> None:
        if not (verdict := await client.acheck(context.request.url, AGENT)):
            raise ContextPipelineInterruptedError(str(verdict))

    @crawler.router.default_handler
    async def handle(context: HttpCrawlingContext) -> None:
        crawled.append(context.request.url)

    async with robotsfile.Client(AGENT, dialect="rfc9309") as client:
        await crawler.run(urls)
    return crawled
