"""Real crawls as large ones are set up: lazy starts, proxies, resumed jobs, and Redis."""

import json
import re
import shutil
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import pytest
import redis
from loopback import RULES, Answer
from platforms import SIGKILL

BRIEF = {"ROBOTSFILE_MIN_WAIT": 0.5}
OWN_QUEUE = {"SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue"}
GUIDE = Path(__file__).parent.parent / "docs/guides/run-a-crawler.md"


def delay(seconds, name="*"):
    return f"User-agent: {name}\nDisallow: /private\nCrawl-delay: {seconds}"


def pages(server):
    return [hit for hit in server.hits if hit.path != "/robots.txt"]


def least_gap(server):
    """The server sees arrival times, which wobble."""
    return min(after.time - before.time for before, after in pairwise(pages(server)))


@pytest.fixture
def on_redis(tmp_path):
    """The settings of a worker, for a Redis that is started here."""
    if not shutil.which("redis-server"):
        pytest.skip("it needs redis-server")
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        assert any("Ready to accept" in line for line in server.stdout)
        yield {
            "SCHEDULER": "scrapy_redis.scheduler.Scheduler",
            "DUPEFILTER_CLASS": "scrapy_redis.dupefilter.RFPDupeFilter",
            "SCHEDULER_PERSIST": True,
            "REDIS_URL": f"redis://127.0.0.1:{port}",
        }
        server.terminate()


@pytest.fixture(params=["default", "own queue", "Redis"])
def scheduler(request):
    if request.param == "Redis":
        return request.getfixturevalue("on_redis")
    return OWN_QUEUE if request.param == "own queue" else {}


@pytest.mark.parametrize(
    "header", ["Scrapy/2.20.0 (+https://scrapy.org) abot/1.0", "python-requests/2.32 abot/1.0"]
)
def test_the_crawlers_own_name_counts_and_is_logged(site, crawl, header):
    server = site("User-agent: abot\nDisallow: /1", 2)
    result = crawl(server.urls, {"USER_AGENT": header})
    assert (result.visits, "Obeying robots.txt as 'abot'" in result.log) == (server.urls[:1], True)


@pytest.mark.parametrize("first_answer", [None, Answer(503)])
def test_sitemaps_are_found_in_a_stored_file_and_after_an_outage(site, crawl, first_answer):
    server = site("", 2)
    robots = f"Sitemap: {server.url}/0.xml"
    server.routes["/robots.txt"] = [first_answer or robots, robots]
    for number, url in enumerate(server.urls):
        server.routes[f"/{number}.xml"] = f"<urlset><url><loc>{url}</loc></url></urlset>"
    for _ in range(2):
        starts = [f"{server.url}/robots.txt", f"{server.url}/1.xml"]
        result = crawl(starts, {"ROBOTSFILE_STORE": "robots.db"}, sitemaps=True)
        assert sorted(result.visits) == server.urls
    assert "request_count" not in result.stats


def test_a_lazy_start_is_pulled_only_so_far(site, crawl, scheduler):
    server = site(delay(0.05), 20_000)
    settings = scheduler | {"ROBOTSFILE_MAX_WAITING": 50}
    result = crawl(server.urls, settings, lazy=True, interrupt_after=60)
    assert 60 < result.pulled <= len(result.visits) + 50 + 5


def test_a_lazy_start_is_pulled_to_its_end(site, crawl, scheduler):
    server = site(delay(0.01), 60)
    result = crawl(server.urls, scheduler | {"ROBOTSFILE_MAX_WAITING": 10}, lazy=True)
    assert sorted(result.visits) == sorted(server.urls)


@pytest.mark.parametrize(
    ("robots", "cause"),
    [
        (Answer(503), "whose robots.txt is unreachable"),
        (Answer(200, RULES, delay=1), "whose robots.txt has not arrived"),
        (delay(0.02), "which is slow or asks for a delay"),
    ],
)
def test_the_log_says_once_why_a_lazy_start_is_paused(site, crawl, scheduler, robots, cause):
    server = site(robots, 60)
    result = crawl(server.urls, scheduler | BRIEF | {"ROBOTSFILE_MAX_WAITING": 3}, lazy=True)
    (line,) = (line for line in result.log.splitlines() if f"{server.url}, {cause}" in line)
    assert "start() is paused" in line and "raise ROBOTSFILE_MAX_WAITING from 3" in line


def test_a_start_that_does_not_pause_is_not_said_to(site, crawl):
    result = crawl(site(delay(0.02), 30).urls, {"ROBOTSFILE_MAX_WAITING": 3})
    assert len(result.visits) == 30 and "is paused" not in result.log


def test_hosts_that_wait_hold_up_no_other(site, crawl, scheduler):
    down, delayed, healthy = site(Answer(503), 400), site(delay(50), 400), site(RULES, 40)
    result = crawl(down.urls + delayed.urls + healthy.urls, scheduler, interrupt_after=40)
    assert (sorted(result.visits), result.errors) == (sorted(healthy.urls), {})


def test_a_delay_slows_no_other_site_in_its_download_slot(site, crawl):
    delayed, healthy = site(delay(1), 3), site(RULES, 30, Answer(200, "<p>", delay=0.05))
    settings = {"CONCURRENT_REQUESTS_PER_DOMAIN": 1}
    crawl(delayed.urls + healthy.urls, settings, meta={"download_slot": "proxy"})
    assert pages(healthy)[-1].time < pages(delayed)[-1].time and least_gap(delayed) > 0.9


def test_a_delay_is_for_one_crawlers_name(site, crawl):
    server = site(delay(0.5, "slowbot"), 12)
    slow = server.urls[:3]
    result = crawl(server.urls, headers={url: {"User-Agent": "slowbot/1"} for url in slow})
    server.hits[:] = [hit for hit in server.hits if hit.headers["User-Agent"] == "slowbot/1"]
    assert result.visits[-2:] == slow[1:] and least_gap(server) > 0.4


def test_a_blocked_url_takes_no_turn(site, crawl, scheduler):
    server = site(delay(1), 1)
    result = crawl(
        [f"{server.url}/private/{number}" for number in range(200)] + server.urls, scheduler
    )
    assert (result.visits, result.stats["forbidden"]) == (server.urls, 200)


def test_requests_that_skip_the_scheduler_keep_the_delay_too(site, crawl):
    server = site(delay(0.3), 6)
    crawl(server.urls[:3], downloads=server.urls[3:])
    assert len(pages(server)) == 6 and least_gap(server) > 0.2


@pytest.mark.parametrize(("key", "fetches"), [("impersonate", 1), ("unlock", 2)])
@pytest.mark.parametrize("wall", [503, 403])
def test_robots_txt_is_fetched_in_the_way_that_pages_are(site, crawl, key, fetches, wall):
    def behind_wall(handler):
        handler._send(Answer(200, RULES) if handler.headers["X-Pass"] else Answer(wall))

    server = site(behind_wall, 1)
    settings = {"DOWNLOADER_MIDDLEWARES": {"__main__.PassHeader": 900}}
    result = crawl([*server.urls, f"{server.url}/private"], settings, meta={key: "chrome"})
    assert (result.visits, server.paths.count("/robots.txt")) == (server.urls, fetches)


def test_a_file_that_a_browser_has_rendered_allows_nothing(site, crawl):
    def rendered(handler):
        page = Answer(200, f"<html><pre>{RULES}</pre></html>")
        handler._send(page if handler.headers["X-Pass"] else Answer(503))

    server = site(rendered, 0)
    settings = BRIEF | {"DOWNLOADER_MIDDLEWARES": {"__main__.PassHeader": 900}}
    crawl([f"{server.url}/private"], settings, meta={"unlock": "browser"})
    assert pages(server) == []


def test_a_resumed_queue_keeps_its_order(site, crawl):
    server = site(Answer(503), 10)
    crawl(server.urls, BRIEF | {"JOBDIR": "job"})
    server.routes["/robots.txt"] = RULES
    assert crawl([], {"JOBDIR": "job", "CONCURRENT_REQUESTS": 1}).visits == server.urls


def test_the_guides_settings_lose_no_waiting_request_to_a_kill(site, crawl):
    (block,) = (
        one
        for one in re.findall(r"```python\n(.*?)```", GUIDE.read_text("utf-8"), re.S)
        if "JOBDIR" in one
    )
    exec(block, {}, settings := {})
    source, delayed = site(RULES, 1), site(delay(0.2), 30)
    source.routes["/0"] = "".join(f'<a href="{url}"></a>' for url in delayed.urls[10:])
    urls = source.urls + delayed.urls[:10]
    assert crawl(urls, settings, filter=True, interrupt_after=4, signal=SIGKILL) is None
    crawl(urls, settings | {"ROBOTSFILE_MAX_DELAY": 0}, filter=True)
    assert sorted(delayed.url + hit.path for hit in pages(delayed)) == sorted(delayed.urls)


@pytest.mark.parametrize("queue", ["PriorityQueue", "FifoQueue", "LifoQueue"])
def test_redis_keeps_what_was_given_up_for_the_next_run(site, crawl, on_redis, queue):
    settings = on_redis | {"SCHEDULER_QUEUE_CLASS": f"scrapy_redis.queue.{queue}"}
    down, healthy = site(Answer(503), 30), site(RULES, 5)
    first = crawl(down.urls + healthy.urls, settings | BRIEF, filter=True)
    assert (first.finish, first.errors, first.stats["postponed"]) == ("robotstxt_postponed", {}, 30)
    keys = redis.from_url(on_redis["REDIS_URL"]).keys()
    assert sorted(keys) == [b"links:dupefilter", b"links:requests"]
    down.routes["/robots.txt"] = RULES
    second = crawl(down.urls + healthy.urls, settings, filter=True)
    assert (second.finish, sorted(second.visits)) == ("finished", sorted(down.urls))


def test_redis_that_keeps_nothing_is_left_empty(site, crawl, on_redis):
    down = site(Answer(503), 5)
    result = crawl(down.urls, on_redis | BRIEF | {"SCHEDULER_PERSIST": False}, filter=True)
    assert (len(result.errors), redis.from_url(on_redis["REDIS_URL"]).keys()) == (5, [])
    assert "With SCHEDULER_PERSIST they would be kept" in result.log


def test_requests_that_another_worker_gave_back_are_counted_once(site, crawl, on_redis):
    down = site(Answer(503), 30)
    with ThreadPoolExecutor(1) as pool:
        patient = pool.submit(crawl, down.urls, on_redis | {"ROBOTSFILE_MIN_WAIT": 9})
        while len(down.hits) < 2 and not patient.done():
            time.sleep(0.05)
        hasty = crawl([], on_redis | BRIEF)
    assert (hasty.stats["postponed"], patient.result().stats["postponed"]) == (30, 30)


def test_a_worker_that_is_killed_loses_no_waiting_request(site, crawl, on_redis):
    delayed, healthy = site(delay(50), 30), site(RULES, 1, Answer(200, "<p>", delay=1))
    crawl(delayed.urls + healthy.urls, on_redis, filter=True, interrupt_after=1, signal=9)
    second = crawl([], on_redis | {"ROBOTSFILE_MAX_DELAY": 0})
    assert sorted(second.visits) == sorted(delayed.urls)


@pytest.mark.parametrize("shared", ["Redis", "a store"])
def test_two_workers_keep_a_sites_delay_between_them(site, crawl, request, shared):
    is_redis = shared == "Redis"
    settings = (
        request.getfixturevalue("on_redis") if is_redis else {"ROBOTSFILE_STORE": "robots.db"}
    )
    server = site(delay(0.3), 20)

    def work(urls):
        time.sleep(0.1 * (urls[0] != server.urls[0]))
        return crawl(urls, settings, filter=True)

    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(work, [server.urls[:10], server.urls[10:]])
    assert sorted(one.visits + other.visits) == sorted(server.urls)
    assert least_gap(server) > 0.2


def test_a_redis_spider_takes_new_urls_while_others_wait(site, crawl, on_redis):
    down, delayed, healthy = site(Answer(503), 9), site(delay(50), 9), site(RULES, 5)
    starts = (json.dumps({"url": url}) for url in down.urls + delayed.urls + healthy.urls)
    redis.from_url(on_redis["REDIS_URL"]).rpush("queued:start_urls", *starts)
    assert sorted(crawl([], on_redis, queued=True, interrupt_after=5).visits) == healthy.urls


@pytest.mark.parametrize("uses_redis_scheduler", [True, False])
def test_a_redis_spider_takes_new_urls_while_a_robots_txt_hangs(
    site, crawl, on_redis, uses_redis_scheduler
):
    has_page = threading.Event()
    was_in_time = []

    def hang(handler):
        was_in_time.append(has_page.wait(10))
        handler._send(Answer(200, RULES))

    def page(handler):
        has_page.set()
        handler._send(Answer(200, "<p>"))

    hanging, healthy = site(hang, 9), site(RULES, 1, page)
    starts = (json.dumps({"url": url}) for url in hanging.urls + healthy.urls)
    redis.from_url(on_redis["REDIS_URL"]).rpush("queued:start_urls", *starts)
    settings = on_redis if uses_redis_scheduler else {"REDIS_URL": on_redis["REDIS_URL"]}
    result = crawl([], settings, queued=True, interrupt_after=10)
    assert (len(result.visits), was_in_time) == (10, [True])


def test_a_redis_spider_takes_new_urls_while_media_wait(site, crawl, on_redis):
    files, healthy = site(delay(1), 3), site(RULES, 10)
    starts = (json.dumps({"url": url}) for url in healthy.urls)
    redis.from_url(on_redis["REDIS_URL"]).rpush("queued:start_urls", *starts)
    crawl([], on_redis, queued=True, media=files.urls, interrupt_after=10)
    assert pages(healthy)[-1].time < pages(files)[-1].time


def test_a_lazy_start_gets_past_a_host_that_is_down(site, crawl):
    down, healthy = site(Answer(503), 100), site(RULES, 100)
    urls = [url for pair in zip(down.urls, healthy.urls, strict=True) for url in pair]
    result = crawl(urls, {"ROBOTSFILE_MAX_WAITING": 20}, lazy=True, interrupt_after=100)
    assert (len(result.visits), result.errors) == (100, {})


def test_a_resumed_job_keeps_the_delay(site, crawl):
    server = site(delay(3), 2)
    crawl(server.urls, {"JOBDIR": "job"}, filter=True, interrupt_after=1)
    crawl([], {"JOBDIR": "job"})
    assert least_gap(server) > 2.8


def test_two_headers_with_the_name_that_a_site_knows_take_turns(site, crawl):
    server = site(delay(0.3, "mybot"), 6)
    headers = {url: {"User-Agent": "Acme/1.0 (mybot)"} for url in server.urls[:3]}
    crawl(server.urls, {"USER_AGENT": "mybot/2"}, headers=headers)
    assert len(pages(server)) == 6 and least_gap(server) > 0.2


def test_media_that_wait_out_a_delay_hold_up_no_page(site, crawl):
    files, healthy = site(delay(0.3), 12), site(RULES, 20)
    crawl(healthy.urls, {"CONCURRENT_REQUESTS": 2}, media=files.urls)
    assert pages(healthy)[-1].time < pages(files)[6].time and least_gap(files) > 0.2


def test_files_that_wait_for_robots_txt_pause_no_page(site, crawl):
    down, healthy = site(Answer(503), 200), site(RULES, 60)
    files = {healthy.urls[0]: down.urls}
    result = crawl(healthy.urls, {"ROBOTSFILE_MIN_WAIT": 3}, files=files)
    assert len(result.visits) == 60 and "Pausing request processing" not in result.log
    assert (pages(down), result.stats["unreachable"]) == ([], 200)


def test_files_that_wait_out_a_delay_pause_no_page_and_keep_their_order(site, crawl):
    delayed, healthy = site(delay(0.03), 100), site(RULES, 60)
    result = crawl(healthy.urls, files={healthy.urls[0]: delayed.urls})
    assert len(result.visits) == 60 and "Pausing request processing" not in result.log
    assert [delayed.url + hit.path for hit in pages(delayed)] == delayed.urls


def test_files_that_wait_still_count_towards_scrapys_memory_limit(site, crawl):
    down, healthy = site(Answer(503), 200), site(RULES, 60)
    settings = {"ROBOTSFILE_MIN_WAIT": 3, "RESPONSE_MAX_ACTIVE_SIZE": 100_000}
    result = crawl(healthy.urls, settings, files={healthy.urls[0]: down.urls})
    assert len(result.visits) == 60 and "Pausing request processing" in result.log
