import csv
import gzip
import json
from itertools import pairwise
from types import SimpleNamespace

import pytest
import scrapy
from loopback import RULES, Answer, hang_up, redirect
from robotsfile.scrapy import RobotParser
from scrapy.settings import Settings

REACTORS = [
    "twisted.internet.asyncioreactor.AsyncioSelectorReactor",
    "twisted.internet.selectreactor.SelectReactor",
]
PAGES = {
    "/": '<a href="/open"></a><a href="/private/1"></a><a href="/moved"></a>',
    "/open": "<p>",
    "/private/1": "<p>",
    "/moved": redirect("/private/2"),
}


def test_the_parser_reads_whole_headers_and_never_raises(caplog):
    parser = RobotParser.from_crawler(
        None, b"User-agent: mybot\nCrawl-delay: 2\nDisallow: /%7Ea\nSitemap: https://a.example/s"
    )
    header = b"Mozilla/5.0 (compatible; mybot/1.0; +https://a.example/other)"
    assert not parser.allowed(b"https://a.example/~a", header) and parser.allowed(
        "https://a.example/~a", "*"
    )
    assert (parser.crawl_delay(header), parser.sitemaps()) == (2, ["https://a.example/s"])
    assert not parser.allowed("nonsense", "mybot") and "nonsense" in caplog.text

    crawler = SimpleNamespace(settings=Settings({"ROBOTSFILE_DIALECT": "google"}))
    assert RobotParser.from_crawler(crawler, parser.robots.content).allowed("/~a", header)


def test_the_parser_under_the_stock_middleware(serve, crawl):
    site = serve(PAGES | {"/robots.txt": RULES})
    crawl([site.url], {"ADDONS": {}, "ROBOTSTXT_PARSER": "robotsfile.scrapy.RobotParser"})
    assert sorted(site.paths) == ["/", "/moved", "/open", "/robots.txt"]


@pytest.mark.parametrize("reactor", REACTORS)
def test_blocked_pages_are_never_requested_and_always_recorded(serve, crawl, tmp_path, reactor):
    site = serve(PAGES | {"/robots.txt": Answer(200, RULES, delay=0.2)})
    result = crawl(
        [f"{site.url}/", f"{site.url}/open"],
        {"TWISTED_REACTOR": reactor, "ROBOTSFILE_REPORT": "blocked.csv"},
    )
    assert set(site.paths) == {"/", "/moved", "/open", "/robots.txt"}
    blocked = [f"{site.url}/private/1", f"{site.url}/private/2"]
    assert result.errors[blocked[0]] == [
        "Forbidden by robots.txt",
        "rule",
        2,
        "Disallow: /private",
        f"{site.url}/",
    ]
    assert sorted(result.signals) == [[url, 2] for url in blocked]
    assert result.stats == {
        "request_count": 1,
        "response_count": 1,
        "response_status_count/200": 1,
        "forbidden": 2,
    }
    assert f"Not crawled: blocked by robots.txt: {blocked[0]} (line 2" in result.log
    with (tmp_path / "blocked.csv").open() as report:
        assert sorted((row["url"], row["line"]) for row in csv.DictReader(report)) == [
            (url, "2") for url in blocked
        ]


def test_each_origin_gets_the_status_table(serve, crawl):
    elsewhere = serve({"/rules": RULES})
    answers = [
        (Answer(404, RULES), True),
        (Answer(403, RULES), True),
        (redirect("/robots.txt"), True),
        ('<meta http-equiv="refresh" content="0;url=/rules">', True),
        (redirect(f"{elsewhere.url}/rules"), False),
        (Answer(404, "no gzip", {"Content-Encoding": "gzip"}), True),
        (Answer(200, gzip.compress(RULES.encode())[:20], {"Content-Encoding": "gzip"}), False),
        (Answer(429), False),
        (Answer(503), False),
        (hang_up, False),
    ]
    sites = [serve(PAGES | {"/robots.txt": answer, "/rules": RULES}) for answer, _ in answers]
    result = crawl([f"{site.url}/private/1" for site in sites] * 2, {"ROBOTSFILE_RETRIES": 1})
    assert ["/private/1" in site.paths for site in sites] == [allowed for _, allowed in answers]
    assert sites[2].paths.count("/robots.txt") == 6 and sites[-2].paths == ["/robots.txt"] * 2
    assert (result.stats["forbidden"], result.stats["unreachable"]) == (2, 8)
    assert any(key.startswith("exception_count/") for key in result.stats)
    assert result.log.count("WARNING: http://") == 4


@pytest.mark.parametrize("reactor", REACTORS)
def test_a_blip_holds_its_own_host_and_no_other(serve, crawl, reactor):
    shaky, steady = serve(PAGES | {"/robots.txt": [Answer(503), Answer(503), RULES]}), serve(PAGES)
    settings = {
        "TWISTED_REACTOR": reactor,
        "CONCURRENT_REQUESTS": 2,
        "HTTPCACHE_ENABLED": True,
        "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
    }
    result = crawl(
        [f"{shaky.url}/open?{number}" for number in range(6)] + [f"{steady.url}/open"], settings
    )
    assert shaky.paths[:3] == ["/robots.txt"] * 3 and len(shaky.hits) == 9
    assert steady.paths == ["/robots.txt", "/open"] and steady.hits[-1].time < shaky.hits[2].time
    assert "unreachable" not in result.stats


def test_credentials_follow_a_redirect_within_their_origin_only(serve, crawl):
    other = serve({"/rules": RULES})
    site = serve({"/robots.txt": redirect("/next"), "/next": redirect(f"{other.url}/rules")})
    meta = {"http_user": "me", "http_pass": "pw"}
    settings = {"USER_AGENT": "https://a.example/about-my-bot"}
    # Older versions cannot download a URL that holds credentials.
    url = site.url.replace("//", "//me:pw@") if scrapy.version_info >= (2, 20) else site.url
    result = crawl([f"{url}/private/1"], settings, meta=meta)
    assert result.stats["forbidden"] == 1 and other.hits[0].headers["Authorization"] is None
    assert site.hits[0].headers["Authorization"] == site.hits[1].headers["Authorization"]


def test_a_failure_does_not_report_the_password(serve, crawl, tmp_path):
    url = serve({"/robots.txt": hang_up}).url.replace("//", "//me:secret@")
    result = crawl([f"{url}/"], {"ROBOTSFILE_RETRIES": 0, "ROBOTSFILE_REPORT": "blocked.csv"})
    assert result.stats["unreachable"] == 1
    assert "secret" not in result.log + (tmp_path / "blocked.csv").read_text()


def test_an_unreachable_host_can_be_allowed(serve, crawl):
    site = serve(PAGES | {"/robots.txt": Answer(503)})
    crawl([f"{site.url}/open"], {"ROBOTSFILE_ALLOW_UNREACHABLE": True, "ROBOTSFILE_RETRIES": 0})
    assert site.paths == ["/robots.txt", "/open"]


def test_no_more_hosts_are_kept_than_the_setting_allows(serve, crawl):
    first, second = serve(), serve()
    first.routes["/"] = f'<a href="{second.url}/"></a>'
    second.routes["/"] = f'<a href="{first.url}/again"></a>'
    crawl([f"{first.url}/"], {"ROBOTSFILE_MAX_HOSTS": 1})
    assert first.paths == ["/robots.txt", "/", "/robots.txt", "/again"]


def test_a_blocked_start_has_its_finish_reason(serve, crawl):
    site = serve({"/robots.txt": RULES})
    assert crawl([f"{site.url}/private/1"]).finish == "robotstxt_denied"


@pytest.mark.parametrize(
    "job", [{"meta": {"dont_obey_robotstxt": True}}, {"settings": {"ROBOTSTXT_OBEY": False}}]
)
def test_the_stock_ways_to_turn_it_off(serve, crawl, job):
    site = serve(PAGES | {"/robots.txt": RULES})
    crawl([f"{site.url}/private/1", "data:text/html,<p>"], **job)
    assert site.paths == ["/private/1"]


def test_audit_mode_crawls_and_records(serve, crawl, tmp_path):
    site = serve(PAGES | {"/robots.txt": RULES})
    result = crawl(
        [f"{site.url}/private/1"],
        {"ROBOTSFILE_ENFORCE": False, "ROBOTSFILE_REPORT": "blocked.jsonl"},
    )
    assert result.pages == {f"{site.url}/private/1": 2}
    assert json.loads((tmp_path / "blocked.jsonl").read_text())["rule"] == "Disallow: /private"


@pytest.mark.parametrize(
    ("record", "settings", "least"),
    [
        ("Crawl-delay: 0.4", {"CONCURRENT_REQUESTS_PER_DOMAIN": 8}, 0.4),
        ("Request-rate: 5/2s", {"AUTOTHROTTLE_ENABLED": True, "AUTOTHROTTLE_START_DELAY": 0}, 0.4),
        ("Crawl-delay: 0.1", {"DOWNLOAD_DELAY": 0.4, "RANDOMIZE_DOWNLOAD_DELAY": False}, 0.4),
        ("Crawl-delay: 9999", {"ROBOTSFILE_MAX_DELAY": 0.4}, 0.4),
    ],
)
def test_requests_are_spaced(serve, crawl, record, settings, least):
    site = serve({"/robots.txt": f"User-agent: *\n{record}"})
    crawl([f"{site.url}/{number}" for number in range(6)], settings)
    gaps = [after.time - before.time for before, after in pairwise(site.hits[1:])]
    # The server sees arrival times, which wobble.
    assert len(gaps) == 5 and min(gaps) > 0.75 * least


def test_spacing_outlives_a_dropped_slot(serve, crawl):
    site = serve(
        {
            "/robots.txt": "User-agent: *\nCrawl-delay: 0.4",
            "/": "".join(f'<a href="/{n}"></a>' for n in range(3)),
        }
    )
    crawl([f"{site.url}/"], {"CONCURRENT_REQUESTS_PER_DOMAIN": 8}, drop_slots=True)
    assert [after.time - before.time > 0.3 for before, after in pairwise(site.hits[2:])] == [
        True,
        True,
    ]


@pytest.mark.parametrize("starts", [["/robots.txt"], ["/robots.txt", "/empty.xml"]])
def test_a_sitemap_spider_fetches_the_file_once(serve, crawl, starts):
    site = serve(PAGES | {"/empty.xml": "<urlset></urlset>"})
    site.routes["/robots.txt"] = f"{RULES}Sitemap: {site.url}/map.xml"
    site.routes["/map.xml"] = (
        f"<urlset><url><loc>{site.url}/open</loc></url><url><loc>{site.url}/private/1</loc></url></urlset>"
    )
    crawl([site.url + path for path in starts], sitemaps=True)
    assert sorted(site.paths) == sorted([*starts, "/map.xml", "/open"])


def test_the_http_cache_serves_a_second_crawl_but_never_an_old_failure(serve, crawl):
    site = serve(PAGES | {"/robots.txt": [Answer(503), RULES]})
    cached = {"HTTPCACHE_ENABLED": True}
    assert crawl([f"{site.url}/open"], cached | {"ROBOTSFILE_RETRIES": 0}).pages == {}
    assert list(crawl([f"{site.url}/open", f"{site.url}/private/1"], cached).pages) == [
        f"{site.url}/open"
    ]
