"""Real crawls on bad days: no request is lost, no host stalls another, nothing blocked is sent."""

import gzip
import random
import socket
import threading
import time
from itertools import pairwise

import pytest
from loopback import RULES, Answer, redirect
from platforms import unix_only
from robotsfile import Client

JOB = {"JOBDIR": "job"}
BRIEF = {"ROBOTSFILE_MIN_WAIT": 0.5}
OWN_QUEUE = {"SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue"}


def page_hits(server):
    return [hit for hit in server.hits if hit.path != "/robots.txt"]


def robots_hits(server):
    return [hit for hit in server.hits if hit.path == "/robots.txt"]


@pytest.mark.parametrize("settings", [{}, JOB, OWN_QUEUE])
def test_an_outage_is_waited_out(site, crawl, settings):
    shaky = site([Answer(503), Answer(503), RULES], 100)
    assert sorted(crawl(shaky.urls, settings, filter=True).visits) == sorted(shaky.urls)


@pytest.mark.parametrize("job", [JOB, JOB | OWN_QUEUE])
def test_under_jobdir_the_next_run_crawls_what_was_given_up(site, crawl, job):
    down, healthy = site(Answer(503), 100), site(RULES, 3)
    first = crawl(down.urls + healthy.urls, job | BRIEF, filter=True)
    assert (first.errors, first.stats["postponed"]) == ({}, 100)
    assert first.stats["unreachable_hosts"] == {down.url: 100}
    assert "100 requests kept for the next run" in first.log
    assert first.finish == "robotstxt_postponed"
    down.routes["/robots.txt"] = RULES
    second = crawl(down.urls + healthy.urls + [f"{healthy.url}/private"], job, filter=True)
    assert (sorted(second.visits), second.finish) == (sorted(down.urls), "finished")
    assert (len(robots_hits(healthy)), second.stats["forbidden"]) == (1, 1)


@pytest.mark.parametrize("settings", [{}, OWN_QUEUE])
def test_otherwise_each_goes_to_its_errback_and_the_report(site, crawl, tmp_path, settings):
    down = site(Answer(503), 40)
    result = crawl(down.urls, settings | BRIEF | {"ROBOTSFILE_REPORT": "blocked.jsonl"})
    assert {url: error[1] for url, error in result.errors.items()} == dict.fromkeys(
        down.urls, "unreachable"
    )
    assert result.errors[down.urls[0]][0] == "Not sent, as robots.txt is unreachable (HTTP 503)"
    assert len((tmp_path / "blocked.jsonl").read_text().splitlines()) == 40
    assert f"40 requests refused, as robots.txt was unreachable: {down.url} (40)" in result.log


@pytest.mark.parametrize(("longest", "crawled"), [(60, 5), (0.5, 0)])
def test_a_host_is_tried_for_as_long_as_there_is_other_work(site, crawl, longest, crawled):
    shaky, busy = (
        site([Answer(503), Answer(503), RULES], 5),
        site("User-agent: *\nCrawl-delay: 1", 6),
    )
    crawl(shaky.urls + busy.urls, BRIEF | {"ROBOTSFILE_MAX_WAIT": longest})
    assert len(page_hits(shaky)) == crawled


def test_a_host_that_refuses_connections_gets_four_tries(crawl):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        result = crawl([f"http://127.0.0.1:{closed.getsockname()[1]}/"])
    assert (result.stats["request_count"], result.stats["unreachable"]) == (4, 1)


def stored(server, tmp_path, age):
    """Puts a copy that lasts a minute in the store."""
    answer, server.routes["/robots.txt"] = (
        server.routes["/robots.txt"],
        Answer(200, RULES, {"Cache-Control": "max-age=60"}),
    )
    with Client(store=tmp_path / "robots.db", clock=lambda: time.time() - age) as client:
        client.robots(server.url)
    server.routes["/robots.txt"] = answer
    return {"ROBOTSFILE_STORE": "robots.db"}


@pytest.mark.parametrize("dialect", ["rfc9309", "google"])
def test_with_a_good_copy_the_crawl_goes_on(site, crawl, tmp_path, dialect):
    shaky = site(Answer(503), 50)
    settings = stored(shaky, tmp_path, 61) | {"ROBOTSFILE_DIALECT": dialect}
    result = crawl([*shaky.urls, f"{shaky.url}/private"], settings)
    assert (len(result.visits), result.stats["forbidden"]) == (50, 1)


def test_a_file_expires_inside_a_crawl(site, crawl, tmp_path):
    changing = site("User-agent: *\nDisallow: /", 60, Answer(200, "<p>", delay=0.25))
    result = crawl(changing.urls, stored(changing, tmp_path, 52) | {"CONCURRENT_REQUESTS": 1})
    assert changing.paths[-1] == "/robots.txt"
    assert len(result.visits) > 0 and len(result.visits) + result.stats["forbidden"] == 60


@pytest.mark.parametrize("job", [JOB, JOB | OWN_QUEUE])
def test_an_interrupted_crawl_loses_nothing(site, crawl, job):
    down, delayed, healthy = (
        site(Answer(503), 50),
        site("User-agent: *\nCrawl-delay: 50", 50),
        site(RULES, 99),
    )
    urls = [
        url for three in zip(down.urls, delayed.urls, healthy.urls, strict=False) for url in three
    ]
    first = crawl(urls, job, filter=True, interrupt_after=40)
    assert (first.finish, first.errors, len(page_hits(delayed)) < 2) == ("shutdown", {}, True)
    down.routes["/robots.txt"] = RULES
    second = crawl(urls, job | {"ROBOTSFILE_MAX_DELAY": 0}, filter=True)
    assert sorted(first.visits + second.visits) == sorted(urls)


@pytest.mark.parametrize("settings", [{}, OWN_QUEUE])
def test_a_host_that_is_down_or_delayed_holds_up_no_other(site, crawl, settings):
    down, delayed, healthy = (
        site(Answer(503), 100),
        site("User-agent: *\nCrawl-delay: 50", 100),
        site(RULES, 50),
    )
    result = crawl(down.urls + delayed.urls + healthy.urls, settings, interrupt_after=50)
    assert len(page_hits(healthy)) >= 49 and len(page_hits(delayed)) <= 1 and result.errors == {}


def through_proxy(routes, login=None):
    def answer(handler):
        found = (
            routes[handler.path] if handler.headers["Proxy-Authorization"] == login else Answer(407)
        )
        handler._send(found if isinstance(found, Answer) else Answer(200, found))

    return dict.fromkeys(routes, answer)


def test_the_proxys_password_is_kept_after_a_redirect(serve, crawl):
    one, two = serve().url, serve(host="127.0.0.2").url
    routes = {
        f"{one}/robots.txt": "",
        f"{one}/": redirect(f"{two}/private"),
        f"{two}/robots.txt": RULES,
    }
    proxy = serve(through_proxy(routes, "Basic bWU6cHc="))
    result = crawl([f"{one}/"], BRIEF, meta={"proxy": proxy.url.replace("//", "//me:pw@")})
    assert (result.errors[f"{two}/private"][1], proxy.paths) == ("rule", list(routes))


def test_a_dead_proxy_costs_only_its_own_requests(serve, crawl):
    origin = serve().url
    urls = [f"{origin}/{number}" for number in range(30)]
    routes = dict.fromkeys([*urls, f"{origin}/robots.txt"], "<p>")
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        proxies = [
            f"http://127.0.0.1:{dead.getsockname()[1]}",
            serve(routes).url,
            serve(routes).url,
        ]
        metas = {url: {"proxy": proxies[index % 3]} for index, url in enumerate(urls)}
        assert len(crawl(urls, {"RETRY_ENABLED": False}, metas=metas).visits) == 20


def test_a_start_url_outside_the_allowed_domains(site, crawl):
    urls = site(RULES, 1).urls
    assert crawl(urls, BRIEF, allowed_domains=["a.example"]).visits == urls


@pytest.mark.parametrize("robots", [RULES, [Answer(503), RULES]])
@pytest.mark.parametrize("obeyed", [True, False])
def test_a_replay_sends_nothing(site, crawl, robots, obeyed):
    server = site(robots[:], 3)
    crawl(server.urls, {"HTTPCACHE_ENABLED": True, "ROBOTSTXT_OBEY": obeyed})
    server.hits.clear()
    live = f"{server.url}/private"
    settings = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_IGNORE_MISSING": True}
    result = crawl([*server.urls, live], settings, metas={live: {"dont_cache": True}})
    assert (sorted(result.visits), server.hits) == (server.urls, [])


def test_bodies_are_cut_at_the_limit_and_read_past_stray_bytes(site, crawl):
    sent = []

    def endless(handler):
        handler.wfile.write(
            f"HTTP/1.1 200 OK\r\nContent-Length: 9000000000\r\n\r\n{RULES}".encode()
        )
        for _ in range(900):
            sent.append(handler.wfile.write(b"#\n" * 500_000))

    packed = [
        gzip.compress(RULES.encode()) + b"\n",
        gzip.compress(RULES.encode() + b"#\n" * 20_000_000),
    ]
    answers = [endless, *(Answer(200, body, {"Content-Encoding": "gzip"}) for body in packed)]
    urls = [
        server.url + path
        for server in (site(one, 1) for one in answers)
        for path in ("/0", "/private")
    ]
    result = crawl(urls, BRIEF)
    assert (sorted(result.visits), result.stats["forbidden"], sum(sent) < 50e6) == (
        urls[::2],
        3,
        True,
    )


def test_a_request_that_skips_the_scheduler_is_judged_too(site, crawl):
    shaky = site([Answer(503), RULES], 1)
    result = crawl([], downloads=[f"{shaky.url}/private", *shaky.urls])
    assert (result.visits, result.errors[f"{shaky.url}/private"][1]) == (shaky.urls, "rule")


@pytest.mark.parametrize("seed", [1, 2])
def test_a_mixed_bad_day(site, serve, crawl, seed):
    chance, delay = random.Random(seed), 0.3
    kinds = [RULES, f"{RULES}Crawl-delay: {delay}", [Answer(503), RULES], Answer(503)] * 3
    sites = [site(kind[:] if isinstance(kind, list) else kind, 6) for kind in kinds]
    ends = {}
    for server in sites:
        ends |= {url: url for url in [*server.urls, f"{server.url}/private"]}
        for number in range(3):
            target, path = chance.choice(sites), chance.choice(["/private", "/open"])
            path += f"/{len(ends)}"
            target.routes[path] = "<p>"
            server.routes[f"/go{number}"] = redirect(target.url + path)
            ends[f"{server.url}/go{number}"] = target.url + path
    far = serve().url
    routes = {f"{far}/robots.txt": RULES, f"{far}/0": "<p>", f"{far}/private": "<p>"}
    proxy = serve(through_proxy(routes, "Basic bWU6cHc="))
    metas = {url: {"proxy": proxy.url.replace("//", "//me:pw@")} for url in list(routes)[1:]}
    ends |= {url: url for url in metas}
    urls = chance.sample(list(ends), len(ends))

    first = crawl(urls, JOB, filter=True, metas=metas, interrupt_after=chance.randrange(10, 30))
    for server in sites[3::4]:
        server.routes["/robots.txt"] = RULES
    second = crawl(urls, JOB, filter=True, metas=metas)

    assert sorted(first.visits + second.visits) == sorted(
        url for url in ends if "private" not in ends[url]
    )
    refused = {url: error[1] for url, error in (first.errors | second.errors).items()}
    assert refused == {end: "rule" for end in ends.values() if "private" in end}
    assert not any("private" in path for server in [*sites, proxy] for path in server.paths)
    for server in sites[1::4]:
        # The server sees arrival times, which wobble.
        assert min(b.time - a.time for a, b in pairwise(page_hits(server))) > 0.6 * delay


def test_requests_can_join_a_disk_queue_while_its_host_waits(site, crawl):
    late, source = site([Answer(503), RULES], 3), site(RULES, 3)
    for number, url in enumerate(late.urls):
        source.routes[f"/{number}"] = Answer(200, f'<a href="{url}"></a>', delay=0.2 * number)
    assert sorted(crawl(source.urls, JOB).visits) == sorted(late.urls + source.urls)


def test_hosts_that_hang_leave_turns_for_the_others(serve, crawl):
    healthy, released = serve({"/robots.txt": RULES}), threading.Event()

    def hang(handler):
        handler._send(Answer(200 if released.wait(25) else 500, RULES))

    def page(handler):
        released.set()
        handler._send(Answer())

    healthy.routes["/a"] = page
    hung = [serve({"/robots.txt": hang, "/a": ""}) for _ in range(4)]
    slots = {"CONCURRENT_REQUESTS": 4, "CONCURRENT_REQUESTS_PER_DOMAIN": 8, "ROBOTSFILE_RETRIES": 0}
    crawl([f"{site.url}/a" for site in (*hung, healthy)], slots)
    assert [site.paths[-1] for site in hung] == ["/a"] * 4


@pytest.mark.parametrize("is_proxied", [False, True])
@pytest.mark.parametrize("middleware", ["FailsOnRequest", "FailsOnResponse"])
def test_a_bug_in_a_middleware_is_not_blamed_on_the_site(
    site, crawl, tmp_path, middleware, is_proxied
):
    server = site(RULES, 1)
    settings = {
        "DOWNLOADER_MIDDLEWARES": {f"__main__.{middleware}": 900},
        "ROBOTSFILE_RETRIES": 0,
        "LOG_FILE": "log",
    }
    result = crawl(server.urls, settings, meta={"proxy": server.url} if is_proxied else None)
    assert "a downloader middleware raised KeyError" in result.errors[server.urls[0]][0]
    log = (tmp_path / "log").read_text()
    assert "Traceback" in log and "Not crawled: robots.txt could not be fetched" in log


@unix_only("limit on file descriptors")
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_lack_of_descriptors_is_no_outage(serve, crawl, host):
    first, site = serve(), serve({"/robots.txt": RULES})
    url = f"http://{host}:{site.server_port}/private"
    settings = {
        "DOWNLOADER_MIDDLEWARES": {"__main__.UsesUpDescriptors": 900},
        "ROBOTSFILE_RETRIES": 0,
    }
    result = crawl([], settings, downloads=[f"{first.url}/", url])
    assert result.errors[url][1] == "rule"
    assert result.log.count("cannot open another connection") == 1
    assert "unreachable" not in result.log
