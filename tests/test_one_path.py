"""An answer means the same whether it comes from our fetch, Scrapy or an archive."""

import gzip
import pickle
import shutil
import socket
import sqlite3
import struct
import time
from contextlib import closing
from pathlib import Path
from typing import get_args

import pytest
import robotsfile
from loopback import RULES, Answer, drip, hang_up, redirect
from robotsfile import Client, Response, RobotsFile, RobotsSet, check_sitemap, report
from robotsfile.net.store import Store

BODY = RULES.encode()
PACKED = gzip.compress(BODY)
PUBLIC = "http://public.example"


def message(status, headers, body=b""):
    if "chunked" in headers:
        body = b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)
    else:
        headers += f"\r\nContent-Length: {len(body)}"
    return f"HTTP/1.1 {status} X\r\nConnection: close\r\n{headers}\r\n\r\n".encode() + body


def whole_range(body):
    return f"Content-Range: bytes 0-{len(body) - 1}/{len(body)}"


# The bytes that the server sends, and why /private then gets its verdict.
ANSWERS = {
    "302 with no Location": (message(302, "Server: x"), "no-robots-file"),
    "302 to no HTTP URL": (message(302, "Location: ftp://a.example/"), "no-robots-file"),
    "304 with no copy": (message(304, "Server: x"), "unreachable"),
    "407": (message(407, "Server: x"), "unreachable"),
    "whole 206": (message(206, whole_range(BODY), BODY), "rule"),
    "whole chunked 206": (
        message(206, f"Transfer-Encoding: chunked\r\n{whole_range(BODY)}", BODY),
        "rule",
    ),
    "whole packed 206": (
        message(206, f"Content-Encoding: gzip\r\n{whole_range(PACKED)}", PACKED),
        "rule",
    ),
    "206 shorter than its range": (message(206, whole_range(BODY), BODY[:14]), "unreachable"),
    "206 of the end": (message(206, "Content-Range: bytes 9-12/4", BODY[:4]), "unreachable"),
    "gzip twice, in two headers": (
        message(200, "Content-Encoding: gzip\r\nContent-Encoding: gzip", gzip.compress(PACKED)),
        "rule",
    ),
    "cut gzip": (message(200, "Content-Encoding: gzip", PACKED[:-9]), "unreachable"),
    "404 with a bad body": (message(404, "Content-Encoding: gzip", BODY), "no-robots-file"),
}


def sending(content):
    return {"/robots.txt": lambda handler: handler.wfile.write(content), "/private": "<p>"}


def archived(content, folder):
    head = (
        f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {PUBLIC}/robots.txt\r\n"
        f"Content-Length: {len(content)}\r\n\r\n"
    )
    (folder / "a.warc").write_bytes(head.encode() + content + b"\r\n\r\n")
    return RobotsSet.from_warc(folder / "a.warc")


@pytest.mark.parametrize("name", ANSWERS)
def test_our_fetch_and_an_archive_agree(name, serve, tmp_path):
    content, reason = ANSWERS[name]
    live = RobotsFile.fetch(serve(sending(content)).url)
    sites = archived(content, tmp_path)
    for stored in (sites, pickle.loads(pickle.dumps(sites))):
        assert stored.get(PUBLIC).check("/private", "a").reason == reason
    assert live.check("/private", "a").reason == reason


def test_scrapy_agrees_too(serve, crawl):
    urls = {name: f"{serve(sending(ANSWERS[name][0])).url}/private" for name in ANSWERS}
    result = crawl(list(urls.values()), {"ROBOTSFILE_RETRIES": 0})
    reasons = {
        name: "no-robots-file" if url in result.pages else result.errors[url][1]
        for name, url in urls.items()
    }
    assert reasons == {name: reason for name, (_, reason) in ANSWERS.items()}


CHUNKED = b"HTTP/1.1 200 X\r\nTransfer-Encoding: chunked\r\n\r\n"
# The bytes that the server sends, and the kind of the failure.
FAULTS = {
    "no chunks": (CHUNKED, "cut-short"),
    "cut in a chunk": (CHUNKED + b"9\r\nUser", "cut-short"),
    "cut in a chunk's size": (CHUNKED + b"4\r\nUser\r\n1", "cut-short"),
    "shorter than its length": (message(200, "Server: x", BODY)[:-9], "cut-short"),
    "gzip as a transfer coding": (
        message(200, "Transfer-Encoding: gzip, chunked", PACKED),
        "not-http",
    ),
    "no head": (BODY, "not-http"),
    "cut in the head": (CHUNKED[:25], "not-http"),
    "206 with no range": (message(206, "Server: x", BODY), "partial-content"),
}


@pytest.mark.filterwarnings("ignore:.*damaged")
@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_has_one_kind_in_our_fetch_and_an_archive(name, serve, tmp_path):
    content, kind = FAULTS[name]
    live = RobotsFile.fetch(serve(sending(content)).url)
    for robots in (live, archived(content, tmp_path).get(PUBLIC)):
        assert (robots.availability, robots.response.failure.kind) == ("unreachable", kind)


def kinds_in_scrapy(crawl, folder, sites, **job):
    crawl(
        [f"{site}/private" for site in sites],
        {"ROBOTSFILE_RETRIES": 0, "ROBOTSFILE_STORE": "robots.db"},
        **job,
    )
    with closing(Store(folder / "robots.db")) as store:
        return [store.get(site).failure.failure.kind for site in sites]


def test_a_fault_has_the_same_kind_in_scrapy(serve, crawl, tmp_path):
    bad_length = (b"HTTP/1.1 200 X\r\nContent-Length: abc\r\n\r\n", "not-http")
    faults = [*FAULTS.values(), bad_length]
    sites = [serve(sending(content)).url for content, _ in faults]
    assert kinds_in_scrapy(crawl, tmp_path, sites) == [kind for _, kind in faults]


def test_a_reset_cuts_the_body_short(serve):
    def reset(handler):
        handler.wfile.write(b"HTTP/1.0 200 X\r\n\r\nUser-agent: *")
        time.sleep(0.2)
        handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        handler.rfile.close()
        handler.connection.close()

    assert RobotsFile.fetch(serve({"/robots.txt": reset}).url).response.failure.kind == "cut-short"


def test_the_manual_lists_every_kind_of_failure():
    manual = (Path(__file__).parents[1] / "docs/fetching.md").read_text("utf-8")
    assert [kind for kind in get_args(robotsfile.FailureKind) if f"`{kind}`" not in manual] == []


def test_scrapy_blames_a_proxy_only_until_an_answer_begins(serve, crawl, tmp_path):
    cut, silent = "http://cut.example", "http://silent.example"
    short = Answer(200, RULES, {"Content-Length": 99})
    proxy = serve({f"{cut}/robots.txt": short, f"{silent}/robots.txt": hang_up})
    kinds = kinds_in_scrapy(crawl, tmp_path, [cut, silent], meta={"proxy": proxy.url})
    assert kinds == ["cut-short", "proxy"]


def test_a_timeout_is_the_proxys_only_until_it_has_done_its_part(serve, no_dns):
    def silent_tunnel(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        time.sleep(2)

    routes = {
        "no-tunnel.example:443": Answer(delay=2),
        "tunnel.example:443": silent_tunnel,
        f"{PUBLIC}/robots.txt": drip(b"HTTP/1.0 200 OK\r\n\r\n"),
    }
    with Client(proxy=serve(routes).url, timeout=0.5) as client:
        sites = ("no-tunnel.example", "tunnel.example", PUBLIC)
        failures = [client.robots(site).response.failure for site in sites]
    assert [failure.kind for failure in failures] == ["proxy", "timeout", "timeout"]
    assert failures[0].is_ours


def test_a_store_that_scrapy_wrote_keeps_the_address_guard(serve, crawl, tmp_path, no_dns):
    inner = serve({"/map": f"{PUBLIC}/a"})
    proxy = serve({f"{PUBLIC}/robots.txt": f"Sitemap: {inner.url}/map", f"{PUBLIC}/": "<p>"})
    crawl([f"{PUBLIC}/"], {"ROBOTSFILE_STORE": "robots.db"}, meta={"proxy": proxy.url})
    with Client(store=tmp_path / "robots.db") as client:
        result = check_sitemap(PUBLIC, "a", client=client)
    assert (inner.hits, result.complete) == ([], False)
    assert "private address" in result.notes[0]


def test_a_client_does_not_use_what_scrapy_got_by_a_refused_redirect(
    serve, crawl, tmp_path, no_dns
):
    inner = f"{serve().url}/robots.txt"
    proxy = serve({f"{PUBLIC}/robots.txt": redirect(inner), inner: RULES, f"{PUBLIC}/": "<p>"})
    assert crawl([f"{PUBLIC}/"], {"ROBOTSFILE_STORE": "robots.db"}, meta={"proxy": proxy.url}).pages
    # The second client finds the first one's failure, and must not fall back on the copy.
    for _ in range(2):
        with Client(dialect="rfc9309", store=tmp_path / "robots.db", proxy=proxy.url) as client:
            assert not client.snapshot().check_many([f"{PUBLIC}/"], "a")["allowed"][0]
            assert client.robots(PUBLIC).response.failure.kind == "private-address"
    assert proxy.paths.count(inner) == 1


def test_a_crawl_of_a_loopback_site_may_still_name_its_sitemap(serve, crawl, tmp_path):
    site = serve({"/": "<p>"})
    site.routes |= {"/robots.txt": f"Sitemap: {site.url}/map", "/map": f"{site.url}/a"}
    crawl([site.url], {"ROBOTSFILE_STORE": "robots.db"})
    with Client(store=tmp_path / "robots.db") as client:
        assert check_sitemap(site.url, "a", client=client)["allowed"] == [True]


def test_in_an_older_store_a_named_host_counts_as_public(tmp_path):
    path = shutil.copy(Path(__file__).with_name("stored") / "format-2.db", tmp_path)
    with closing(sqlite3.connect(path)) as database, database:
        row = database.execute("SELECT * FROM origins").fetchone()
        database.execute("DELETE FROM origins")
        for origin in (PUBLIC, "http://127.0.0.1:1"):
            database.execute("INSERT INTO origins VALUES (?,?,?,?,?,?,?,0)", (origin, *row[1:-1]))
    Client(store=path).close()
    with closing(sqlite3.connect(path)) as database:
        marks = dict(database.execute("SELECT origin, is_public FROM origins"))
    assert marks == {PUBLIC: 1, "http://127.0.0.1:1": 0}


def test_a_failure_keeps_its_kind_in_a_store_and_a_pickle(serve, tmp_path):
    site = serve({"/robots.txt": hang_up})
    with Client(store=tmp_path / "robots.db", clock=lambda: 0) as client:
        fetched = client.robots(site.url)
    with Client(store=tmp_path / "robots.db", clock=lambda: 0) as client:
        stored = client.robots(site.url)
    copies = (fetched, stored, pickle.loads(pickle.dumps(stored)))
    assert [robots.response.failure.kind for robots in copies] == ["not-http"] * 3
    assert len(site.hits) == 1 and stored.response.error == fetched.response.error


def test_the_words_of_a_failure_decide_nothing():
    failure = Response(None, error="DNS failure: refused").failure
    assert (failure.kind, failure.means_no_server, failure) == (
        "other",
        False,
        "DNS failure: refused",
    )


def test_a_proxys_407_does_not_mean_that_a_host_is_not_in_use(serve, no_dns):
    bare, www = "http://shop.example/robots.txt", "http://www.shop.example/robots.txt"
    proxy = serve({bare: RULES, www: Answer(407)})
    result = report("http://shop.example", pages=0, client=Client(proxy=proxy.url))
    assert {one.url: one.state for one in result.served}[www] == "unknown"
    assert "not in use" not in repr(result) and not result.complete

    proxy.routes[bare] = Answer(407)
    result = report("http://shop.example", pages=0, client=Client(proxy=proxy.url))
    assert "could not be fetched from here" in repr(result) and not result.complete
