"""An asyncio crawler that obeys robots.txt, and each host's Crawl-delay."""

import asyncio
from collections import defaultdict

import httpx2
import robotsfile

AGENT = "mybot/1.0"


async def crawl(urls: list[str]) -> list[int | None]:
    """The status of each URL, or None if it may not be fetched."""
    turns: defaultdict[str | None, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def visit(url: str) -> int | None:
        robots = await client.arobots(url)
        if not robots.can_fetch(url, AGENT):
            return None
        async with turns[robots.url]:
            # A redirect is not followed, since its target has to be checked too.
            response = await http.get(url)
            await asyncio.sleep(robots.request_interval(AGENT) or 0)
        return response.status_code

    async with (
        robotsfile.Client(AGENT, dialect="rfc9309") as client,
        httpx2.AsyncClient(headers={"User-Agent": AGENT}) as http,
    ):
        return await asyncio.gather(*map(visit, urls))
