"""Writes a small made-up crawl: robots.parquet, robots.warc.gz and urls.parquet."""

import gzip

import pyarrow
import pyarrow.parquet

SITES = {
    "news.example": (200, "User-agent: GPTBot\nUser-agent: CCBot\nDisallow: /\n"),
    "shop.example": (200, "User-agent: *\nDisallow: /checkout/\n"),
    "blog.example": (200, "User-agent: *\nContent-Signal: ai-train=no\nAllow: /\n"),
    "wiki.example": (404, ""),
}
URLS = [
    "https://news.example/today",
    "https://shop.example/shoes",
    "https://shop.example/checkout/pay",
    "https://blog.example/post",
    "https://wiki.example/Main",
    "https://other.example/",
]


def warc_record(site: str, status: int, body: str) -> bytes:
    answer = f"HTTP/1.1 {status} \r\nContent-Type: text/plain\r\n\r\n{body}"
    head = (
        "WARC/1.0\r\nWARC-Type: response\r\nWARC-Date: 2026-12-01T00:00:00Z\r\n"
        f"WARC-Target-URI: https://{site}/robots.txt\r\nContent-Length: {len(answer)}\r\n"
    )
    return gzip.compress(f"{head}\r\n{answer}\r\n\r\n".encode())


if __name__ == "__main__":
    files = [{"site": site, "status": one[0], "body": one[1]} for site, one in SITES.items()]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(files), "robots.parquet")
    pyarrow.parquet.write_table(pyarrow.table({"url": URLS}), "urls.parquet")
    with open("robots.warc.gz", "wb") as archive:  # noqa: PTH123
        archive.writelines(warc_record(site, *answer) for site, answer in SITES.items())
