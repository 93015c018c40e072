"""A real crawl of 300 loopback hosts, a third of which are slow, delayed or down."""

import asyncio
import random
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Iterator
from functools import partial
from typing import Any

from timing import Row

HOSTS, PAGES = 300, 10
KINDS = ["slow", "delayed", "down", *["healthy"] * 6]


async def _serve() -> None:
    async def answer(kind: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        is_robots = b"/robots.txt" in await reader.read(4096)
        await asyncio.sleep(1 if kind == "slow" else 0.01)
        body = b"User-agent: *\nDisallow: /private\n" + b"Crawl-delay: 2\n" * (kind == "delayed")
        status = 503 if kind == "down" else 200
        writer.write(b"HTTP/1.0 %d X\r\n\r\n%s" % (status, body if is_robots else b"<p>"))
        writer.close()

    for number in range(HOSTS):
        kind, host = KINDS[number % len(KINDS)], f"127.0.{1 + number // 250}.{1 + number % 250}"
        server = await asyncio.start_server(partial(answer, kind), host, 0)
        print(f"{kind}=http://{host}:{server.sockets[0].getsockname()[1]}", end=" ")
    print(flush=True)
    await asyncio.Event().wait()


def _crawl(middleware: str, hosts: list[str]) -> None:
    """Prints the seconds until the last healthy page. Each host's first page leads to the rest."""
    from scrapy import Request, Spider
    from scrapy.crawler import CrawlerProcess

    kinds = {origin: kind for kind, _, origin in (host.partition("=") for host in hosts)}

    class Pages(Spider):
        name, left = "pages", PAGES * list(kinds.values()).count("healthy")

        async def start(self) -> AsyncIterator[Request]:
            self.started = time.perf_counter()
            for origin in kinds:
                yield Request(f"{origin}/0")

        def parse(self, response: Any) -> Iterator[Request]:
            origin, _, page = response.url.rpartition("/")
            self.left -= kinds[origin] == "healthy"
            if not self.left and kinds[origin] == "healthy":
                print(time.perf_counter() - self.started, flush=True)
            yield from (Request(f"{origin}/{number}") for number in range(1, PAGES) if page == "0")

    addons = {"robotsfile.scrapy.Addon": 100} if middleware == "ours" else {}
    settings = {"ROBOTSTXT_OBEY": True, "LOG_ENABLED": False, "TELNETCONSOLE_ENABLED": False}
    process = CrawlerProcess({**settings, "ADDONS": addons})
    process.crawl(Pages)
    process.start()


def _first_line(*arguments: str) -> Iterator[str]:
    command = [sys.executable, __file__, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline() if process.stdout else ""
        finally:
            process.kill()


def last_healthy_page() -> Iterator[Row]:
    def seconds(middleware: str, hosts: list[str]) -> float:
        (line,) = _first_line(middleware, *hosts)
        return float(line)

    for line in _first_line():
        hosts = random.Random(1).sample(line.split(), HOSTS)
        healthy = [host for host in hosts if host.startswith("healthy")]
        times = [(seconds("ours", hosts), seconds("ours", healthy)) for _ in range(2)]
        mixed, alone = map(min, zip(*times, strict=True))
        work = "The last healthy page of 300 mixed hosts"
        yield Row(work, mixed, "the healthy ones alone", alone, 1 / 1.3)
        yield Row(work, mixed, "stock", seconds("stock", hosts))


if __name__ == "__main__":
    if sys.argv[1:]:
        _crawl(sys.argv[1], sys.argv[2:])
    else:
        asyncio.run(_serve())
