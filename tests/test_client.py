import asyncio
import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import robotsfile
from loopback import RULES, Answer, redirect
from robotsfile import Client

HOUR, DAY = 3600, 86_400


class Clock:
    now = 0

    def __call__(self):
        return self.now


@pytest.fixture
def timeline(serve):
    """For each time at which the client is asked: the verdict's reason, and the fetches so far."""

    def run(answers, times):
        site, clock = serve({"/robots.txt": answers}), Clock()
        client = Client(clock=clock)
        results = []
        for clock.now in times:
            results.append((client.check(f"{site.url}/private", "a").reason, len(site.hits)))
        return results

    return run


@pytest.mark.parametrize(
    ("header", "lifetime"),
    [("", DAY), ("public, max-age=300", 300), ("max-age=0", 60), ("max-age=999999", DAY)],
)
def test_an_answer_expires(timeline, header, lifetime):
    answers = [Answer(200, RULES, {"Cache-Control": header}), Answer(404)]
    assert timeline(answers, [0, lifetime - 1, lifetime]) == [
        ("rule", 1),
        ("rule", 1),
        ("no-robots-file", 2),
    ]


def test_a_failure_is_retried_with_back_off(timeline):
    results = timeline([Answer(503), Answer(503), RULES], [0, 0.5, 1, 2.5, 3])
    assert results == [("unreachable", count) for count in (1, 1, 2, 2)] + [("rule", 3)]


def test_an_outage_follows_googles_timeline(timeline):
    times = [0, DAY, DAY + 11 * HOUR, DAY + 12 * HOUR, 30 * DAY, 31 * DAY]
    reasons = [reason for reason, _ in timeline([RULES, Answer(503)], times)]
    assert reasons == ["rule", "unreachable", "unreachable", "rule", "rule", "no-robots-file"]
    assert timeline([Answer(503)], [0, 12 * HOUR]) == [("unreachable", 1), ("no-robots-file", 2)]


def test_many_callers_cause_one_fetch(serve):
    site, client = serve({"/robots.txt": Answer(200, RULES, delay=0.3)}), Client()
    with ThreadPoolExecutor(16) as pool:
        assert not any(
            pool.map(lambda n: client.can_fetch(f"{site.url}/private/{n}", "a"), range(16))
        )
    assert len(site.hits) == 1


def test_the_cache_is_bounded(serve):
    sites, client = [serve() for _ in range(3)], Client(max_sites=2)
    for index in (0, 1, 0, 2, 0, 1):
        client.robots(sites[index].url)
    assert [len(site.hits) for site in sites] == [1, 2, 1]


def test_a_redirect_does_not_overwrite_the_targets_entry(serve):
    target = serve({"/robots.txt": "", "/theirs.txt": RULES})
    site, client = serve({"/robots.txt": redirect(f"{target.url}/theirs.txt")}), Client()
    assert not client.can_fetch(f"{site.url}/private", "a")
    assert client.can_fetch(f"{target.url}/private", "a")


def test_awaiting_leaves_the_loop_free_and_survives_a_cancelled_waiter(serve):
    loop_ran = threading.Event()

    def answer_once_the_loop_has_run(handler):
        handler._send(Answer(200 if loop_ran.wait(10) else 500, RULES))

    site, client = serve({"/robots.txt": answer_once_the_loop_has_run}), Client()

    async def crawl():
        first, *others = (
            asyncio.create_task(client.acheck(f"{site.url}/private", "a")) for _ in range(50)
        )
        await asyncio.sleep(0.1)
        first.cancel()
        loop_ran.set()
        return {verdict.reason for verdict in await asyncio.gather(*others)}

    assert (asyncio.run(crawl()), len(site.hits)) == ({"rule"}, 1)


def test_check_many_fetches_its_hosts_at_the_same_time(serve):
    both_asked = threading.Barrier(2, timeout=10)

    def answer(handler):
        both_asked.wait()
        handler._send(Answer(200, RULES))

    one, two, down = (
        serve({"/robots.txt": answer}),
        serve({"/robots.txt": answer}),
        serve({"/robots.txt": Answer(500)}),
    )
    urls = [
        f"{one.url}/private",
        None,
        f"{two.url}/open",
        "/path",
        "ftp://x.example/",
        f"{down.url}/",
    ]
    table = Client().check_many(iter(urls), "a")
    assert table["reason"] == [
        "rule",
        "missing-url",
        "no-matching-rule",
        "invalid-url",
        "invalid-url",
        "unreachable",
    ]
    assert "HTTP 500" in table.notes[0]


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_await_the_client(serve):
    client, (first, second) = Client(), (serve().url for _ in range(2))
    asyncio.run(client.arobots(first))
    child = multiprocessing.get_context("fork").Process(
        target=lambda: asyncio.run(client.arobots(second)), daemon=True
    )
    child.start()
    child.join(20)
    assert child.exitcode == 0


def test_module_level_functions_share_a_client(serve):
    site = serve({"/robots.txt": RULES})
    assert robotsfile.can_fetch(f"{site.url}/open", "a")
    assert (robotsfile.check(f"{site.url}/private", "a").line, len(site.hits)) == (2, 1)
