"""A check gives up on a host that keeps failing, loses nothing good, and says what it left."""

import json
import pickle
import threading
import time
from itertools import count

import pytest
from loopback import RULES, Answer, drip, hang_up
from robotsfile import Client, Table, check_page, check_sitemap, report
from robotsfile.client import downloads, patience
from robotsfile.client.site_check import SiteCheck
from robotsfile.net.background import run
from robotsfile.net.response import FetchFailure, Response

HANG = Answer(delay=5)
TIMED_OUT = Response(None, error=FetchFailure("timeout", "10"))


def impatient(**options):
    return Client(timeout=0.5, **options)


def index(urls):
    entries = "".join(f"<sitemap><loc>{url}</loc></sitemap>" for url in urls)
    return f"<sitemapindex>{entries}</sitemapindex>"


def add_sitemaps(server, total, broken=(), failure=HANG):
    """Each sound sitemap lists one page, which has its number."""
    for number in range(total):
        server.routes[f"/{number}.txt"] = failure if number in broken else f"{server.url}/{number}"
    return [f"{server.url}/{number}.txt" for number in range(total)]


def site_with(serve, total, broken=(), failure=HANG):
    site = serve({"/robots.txt": RULES})
    site.sitemaps = add_sitemaps(site, total, broken, failure)
    site.routes["/sitemap.xml"] = index(site.sitemaps)
    return site


def sitemaps_asked(server):
    return [server.url + path for path in server.paths if path[1].isdigit()]


def notes_of(result, code):
    return [note for note in result.notes if note.code == code]


@pytest.mark.parametrize(
    "failure",
    [HANG, drip(b"HTTP/1.0 200 OK\r\n\r\n"), hang_up, Answer(503), Answer(429)],
    ids=["hang", "drip", "reset", "503", "429"],
)
def test_a_host_that_keeps_failing_is_given_up(serve, failure):
    site = site_with(serve, 900, range(900), failure)
    table = check_sitemap(site.url, "a", client=impatient())
    asked = sitemaps_asked(site)
    assert len(asked) == len(notes_of(table, "unreadable-sitemap")) == 12
    assert list(table.skipped_sitemaps) == [url for url in site.sitemaps if url not in asked]
    (note,) = notes_of(table, "host-given-up")
    assert f"gave up on {site.url} after 12 failed" in note and "888 sitemaps were not" in note
    assert note.is_gap and not table.complete


def test_what_was_left_reaches_people_and_programs(serve, cli):
    site = site_with(serve, 900, range(1, 900), Answer(503))
    shown = cli("sitemap", site.url)
    assert shown.returncode == 2 and "gave up on" in shown.err
    assert "1 allowed" in shown.out and len(shown.out.splitlines()) < 15
    site.hits.clear()
    document = json.loads(cli("sitemap", site.url, "-f", "json").out)
    assert sorted(document["skipped_sitemaps"] + sitemaps_asked(site)) == sorted(site.sitemaps)
    table = check_sitemap(site.url, "a")
    for copy in (table[:1], pickle.loads(pickle.dumps(table)), Table.concat([table, table])):
        assert copy.skipped_sitemaps == table.skipped_sitemaps != ()


@pytest.mark.parametrize(
    "broken",
    [range(11), range(60), range(70, 130), range(175, 198), range(0, 200, 2), range(1, 200, 3)],
    ids=str,
)
def test_no_good_sitemap_is_lost_among_broken_ones(serve, broken):
    site = site_with(serve, 200, broken, Answer(500))
    table = check_sitemap(site.url, "a")
    assert table["url"] == [f"{site.url}/{n}" for n in range(200) if n not in broken]
    assert len(notes_of(table, "unreadable-sitemap")) == len(broken)
    assert table.skipped_sitemaps == ()


def test_a_host_that_dies_midway_is_given_more_tries(serve):
    site = site_with(serve, 300, range(100, 300), Answer(503))
    table = check_sitemap(site.url, "a")
    assert len(table) == 100 and len(table.skipped_sitemaps) + len(sitemaps_asked(site)) == 300
    # Failures that overtake the last answers are not in the run that counts.
    assert 24 <= len(notes_of(table, "unreadable-sitemap")) < 200


def test_a_missing_sitemap_is_no_reason_to_give_up(serve):
    site = site_with(serve, 100, set(range(100)) - {50}, Answer(404))
    assert check_sitemap(site.url, "a")["url"] == [f"{site.url}/50"]
    assert len(sitemaps_asked(site)) == 100


def test_failures_add_up_through_nested_indexes(serve):
    site = site_with(serve, 60, range(60), Answer(503))
    other = serve({"/deeper.xml": index(site.sitemaps[30:])})
    other.routes["/index.xml"] = index([*site.sitemaps[:30], f"{other.url}/deeper.xml"])
    table = check_sitemap(f"{other.url}/index.xml", "a")
    assert (len(sitemaps_asked(site)), len(table.skipped_sitemaps)) == (12, 48)


def test_a_good_host_loses_nothing_to_failing_ones(serve):
    bad, good = [serve() for _ in range(5)], serve()
    urls = [url for host in bad for url in add_sitemaps(host, 40, range(40), Answer(502))]
    good.routes["/sitemap.xml"] = index(urls + add_sitemaps(good, 30))
    table = check_sitemap(good.url, "a")
    assert (len(table), len(table.skipped_sitemaps)) == (30, 5 * 28)
    (note,) = notes_of(table, "host-given-up")
    assert "and 3 more after 60 failed fetches (HTTP 502)" in note


def test_sitemaps_spread_over_hosts_that_hang_are_given_up(serve, monkeypatch):
    monkeypatch.setattr(patience, "_SLOW_FAILURES_OF_SILENT_HOSTS", 6)
    bad, home = [serve() for _ in range(10)], serve()
    urls = [url for host in bad for url in add_sitemaps(host, 1, [0])]
    home.routes["/sitemap.xml"] = index(urls + add_sitemaps(home, 3))
    table = check_sitemap(home.url, "a", client=impatient())
    assert (len(table), table.skipped_sitemaps) == (3, tuple(urls[6:]))


@pytest.mark.parametrize(("answers_between", "lasts"), [(1, 40), (3, 40), (4, 200)])
def test_a_host_that_hangs_for_a_quarter_of_its_documents_is_given_up(answers_between, lasts):
    tally, failures = patience.Patience("sitemap", lambda _: True), 0
    while failures < 200 and tally.allows("host", {}):
        for _ in range(answers_between):
            tally.record("host", Response(200), 0)
        tally.record("host", TIMED_OUT, 10)
        failures += 1
    assert failures == lasts


def test_a_slow_host_gets_four_fetches_at_a_time(serve, monkeypatch):
    monkeypatch.setattr(downloads, "SLOW_SECONDS", 0.01)
    lock, running, seen = threading.Lock(), set(), []

    def slow(handler):
        with lock:
            running.add(handler)
            seen.append(len(running))
        time.sleep(0.1)
        with lock:
            running.remove(handler)
        handler._send(Answer(200, f"{site.url}/a"))

    site = site_with(serve, 16, range(16), slow)
    assert len(check_sitemap(site.url, "a")) == 16 and max(seen) <= 4


def test_a_limit_keeps_the_first_sitemaps_however_late_they_come(serve):
    site = site_with(serve, 20)
    site.routes["/0.txt"] = Answer(200, f"{site.url}/0", delay=0.2)
    table = check_sitemap(site.url, "a", max_urls=2)
    assert table["url"] == [f"{site.url}/0", f"{site.url}/1"] and not table.skipped_sitemaps


def test_a_robots_file_that_fails_is_asked_for_once_in_a_check(serve):
    cdn, site = serve({"/robots.txt": Answer(503)}), serve({"/robots.txt": RULES})
    html = f"<meta property=og:image content={cdn.url}/a.png><script src={cdn.url}/a.js></script>"
    site.routes |= dict.fromkeys(("/", "/a", "/b"), html)
    site.routes["/sitemap.xml"] = f"{site.url}/a\n{site.url}/b"
    # On this clock every back-off has passed by the next question.
    hours = count(step=3600)
    page = check_page(site.url, "Googlebot", client=Client(clock=hours.__next__))
    assert len(cdn.hits) == 1 and not page.complete
    whole = report(site.url, client=Client(clock=hours.__next__))
    assert (len(cdn.hits), len(whole.pages)) == (2, 3)


def test_sitemaps_are_read_though_robots_txt_fails(serve):
    site = site_with(serve, 3)
    site.routes["/robots.txt"] = HANG
    table = check_sitemap(site.url, "a", client=impatient(clock=count(step=3600).__next__))
    assert table["kind"].count("page") == 3 and site.paths.count("/robots.txt") == 1


def test_pages_of_a_failing_host_are_skipped_and_counted(serve):
    site = serve({f"/{number}": Answer(503) for number in range(20)})
    check = SiteCheck(None, site.url)
    urls = [f"{site.url}/{number}" for number in range(20)]
    assert not any(run(check.get(url, 100, False)).response.is_success for url in urls)
    assert (len(site.hits), check.page_patience.skipped) == (12, urls[12:])
    assert "8 pages were not checked" in check.page_patience.notes()[0]


def test_a_report_checks_pages_though_it_gave_up_on_sitemaps(serve):
    site = site_with(serve, 900, range(900), Answer(503))
    site.routes["/"] = "<p>"
    result = report(site.url)
    assert len(notes_of(result, "host-given-up")) == 1 and result.pages[0].was_read
