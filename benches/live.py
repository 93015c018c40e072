"""Audits and sitemaps, against a loopback server in a process of its own."""

import asyncio
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from xml.etree import ElementTree

import httpcore2
import robotsfile
from timing import Row, in_fresh_process, race

SITES = 10_000


@cache
def sitemap(origin: str, name: str) -> bytes:
    if name == "/index.xml":
        children = "".join(
            f"<sitemap><loc>{origin}/{number}.xml</loc></sitemap>" for number in range(10)
        )
        return f"<sitemapindex>{children}</sitemapindex>".encode()
    entry = "<url><loc>{}/products/item-{}</loc><lastmod>2026-01-01</lastmod></url>"
    entries = "".join(entry.format(origin, number) for number in range(50_000))
    return (
        f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'.encode()
    )


async def _serve() -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))

    async def answer(
        delay: float, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        path = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode()
        await asyncio.sleep(delay)
        body = b"User-agent: GPTBot\nDisallow: /\n\nUser-agent: *\nDisallow: /products/item-9\n"
        if path != "/robots.txt":
            body = sitemap("http://{}:{}".format(*writer.get_extra_info("sockname")), path)
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
        writer.close()

    # All of 127.0.0.0/8 is loopback on Linux, which gives each site a host of its own.
    hosts = [f"127.0.{1 + number // 250}.{1 + number % 250}" for number in range(SITES)]
    servers = [await asyncio.start_server(partial(answer, 0), "127.0.0.1", 0)]
    servers += [await asyncio.start_server(partial(answer, 0.1), host, 0) for host in hosts]
    print(
        *("http://{}:{}".format(*server.sockets[0].getsockname()) for server in servers), flush=True
    )
    await asyncio.Event().wait()


@contextmanager
def _origins() -> Iterator[list[str]]:
    with subprocess.Popen([sys.executable, __file__], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split() if server.stdout else []
        finally:
            server.kill()


async def _bare_loop(origins: list[str]) -> None:
    """As many at a time as the client has. It parses and judges nothing."""
    waiting = iter(origins)

    async def work() -> None:
        async with httpcore2.AsyncConnectionPool(max_keepalive_connections=0) as pool:
            for origin in waiting:
                await pool.request("GET", f"{origin}/robots.txt")

    await asyncio.gather(*(work() for _ in range(64)))


def on_loopback() -> Iterator[Row]:
    with _origins() as (quick, *every), tempfile.NamedTemporaryFile("w") as listing:
        slow = every[:1_000]
        print(*every, file=listing, flush=True)
        (together,) = race(lambda: robotsfile.audit(slow, progress=False), rounds=2)
        (alone,) = race(
            lambda: [robotsfile.audit([site], progress=False) for site in slow], rounds=1
        )
        yield Row("Audit 1,000 sites that take 100 ms", together, "one at a time", alone, 15)

        with tempfile.TemporaryDirectory() as folder:
            for work in ("Watch those sites, the first time", "The same again"):
                (ours,) = race(
                    lambda: robotsfile.watch(slow, f"{folder}/a.db", progress=False), rounds=1
                )
                yield Row(work, ours, "the bound", 10, 1)

        ours, theirs = race(
            lambda: robotsfile.audit(every, progress=False),
            lambda: asyncio.run(_bare_loop(every)),
            rounds=1,
        )
        yield Row("Audit 10,000 such sites", ours, "a bare httpcore2 loop", theirs, 1 / 1.3)

        xml = sitemap(quick, "/0.xml")
        ours, theirs = race(
            lambda: robotsfile.check_sitemap(f"{quick}/0.xml", "Googlebot"),
            lambda: ElementTree.fromstring(xml),
        )
        yield Row(
            "Fetch and check a 50,000-URL sitemap", ours, "ElementTree parsing", theirs, 1 / 1.5
        )

        code = """
import robotsfile
robotsfile.audit, robotsfile.check_sitemap
before = resident()
rows = len(robotsfile.{})
print((int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024 - before) / rows)
"""
        sitemaps = [f"check_sitemap('{quick}/{name}.xml', 'Googlebot')" for name in ("index", 0)]
        audits = [
            f"audit(open('{listing.name}').read().split()[:{count}])"
            for count in (SITES, SITES // 10)
        ]
        for work, calls in (("500,000 sitemap URLs", sitemaps), ("10,000 audited sites", audits)):
            large, small = (in_fresh_process(code.format(call)) for call in calls)
            yield Row(f"Peak memory a row, {work}", large, "a tenth as many", small, 1 / 1.2, "B")


if __name__ == "__main__":
    asyncio.run(_serve())
