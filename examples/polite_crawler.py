"""An asyncio crawler that obeys robots.txt, and each host's Crawl-delay. It needs httpx2."""

import asyncio
import time
from collections import defaultdict

import httpx2
import robotsfile

AGENT = "mybot/1.0"
LONGEST_DELAY = 60


async def crawl(urls: list[str]) -> list[int | str]:
    """The status of each URL, or "blocked", or "later" if its robots.txt is down."""
    turns: defaultdict[str | None, asyncio.Lock] = defaultdict(asyncio.Lock)
    ready_at: defaultdict[str | None, float] = defaultdict(float)

    async def visit(url: str) -> int | str:
        robots = await client.arobots(url)
        if not robots.can_fetch(url, AGENT):
            return "later" if robots.availability == "unreachable" else "blocked"
        async with turns[robots.url]:
            await asyncio.sleep(ready_at[robots.url] - time.monotonic())
            # A redirect is not followed, since its target has to be checked too.
            response = await http.get(url)
            delay = min(robots.request_interval(AGENT) or 0, LONGEST_DELAY)
            ready_at[robots.url] = time.monotonic() + delay
        return response.status_code

    async with (
        robotsfile.Client(AGENT, dialect="rfc9309") as client,
        httpx2.AsyncClient(headers={"User-Agent": AGENT}) as http,
    ):
        return await asyncio.gather(*map(visit, urls))
