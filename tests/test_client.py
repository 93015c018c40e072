import asyncio
import multiprocessing
import pickle
import signal
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import robotsfile
from loopback import RULES, Answer, Clock, redirect
from platforms import unix_only
from robotsfile import Client

HOUR, DAY = 3600, 86_400


@pytest.fixture
def timeline(serve):
    """For each time at which the client is asked: the verdict's reason, and the fetches so far."""

    def run(answers, times, dialect="google"):
        site, clock = serve({"/robots.txt": answers}), Clock()
        client = Client(dialect=dialect, clock=clock)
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


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"Retry-After": "3600"}, HOUR),
        ({"Retry-After": "9" * 400}, HOUR),
        ({"Retry-After": "soon"}, 1),
        ({"Retry-After": "Fri, 31 Dec 2100 23:59:59 GMT"}, HOUR),
    ],
)
def test_retry_after_is_obeyed(timeline, headers, wait):
    results = timeline([Answer(429, "", headers), RULES], [0, wait - 0.5, wait])
    assert results == [("unreachable", 1), ("unreachable", 1), ("rule", 2)]


def test_expires_counts_by_the_servers_clock(timeline):
    def answer(handler):
        dates = "Date: Sat, 01 Jan 2000 00:00:00 GMT\r\nExpires: Sat, 01 Jan 2000 00:10:00 GMT"
        handler.wfile.write(f"HTTP/1.0 200 OK\r\n{dates}\r\n\r\n{RULES}".encode())

    assert [fetches for _, fetches in timeline([answer], [0, 599, 600])] == [1, 1, 2]


@pytest.mark.parametrize(
    ("dialect", "first", "reasons"),
    [
        ("google", RULES, ["unreachable", "rule", "rule", "no-robots-file"]),
        ("google", Answer(503), ["unreachable"] * 3 + ["no-robots-file"]),
        ("rfc9309", RULES, ["rule"] * 4),
        ("rfc9309", Answer(503), ["unreachable"] * 3 + ["no-robots-file"]),
    ],
)
def test_an_outage_follows_the_dialects_timeline(timeline, dialect, first, reasons):
    times = [-9 * DAY, 0, 13 * HOUR, *range(DAY, 31 * DAY, DAY)]
    found = [reason for reason, _ in timeline([first, Answer(503)], times, dialect)]
    assert found[1:3] + found[-2:] == reasons


def test_lone_failures_never_add_up_to_permission(timeline):
    results = timeline([Answer(503)], range(0, 90 * DAY, 3 * DAY))
    assert {reason for reason, _ in results} == {"unreachable"}


def test_a_proxys_failures_are_not_the_sites_outage(timeline):
    assert timeline([Answer(407)], range(0, 40 * DAY, DAY))[-1] == ("unreachable", 40)


def test_closing_ends_the_fetch_of_a_page(serve):
    client = Client(timeout=60)
    site = serve({"/": lambda _: client.close() or time.sleep(0.2)})
    with pytest.raises(RuntimeError, match="closed"):
        robotsfile.check_page(site.url, "a", client=client)


def test_an_old_copy_makes_a_result_incomplete(serve):
    site, clock = serve({"/robots.txt": [RULES, Answer(503)]}), Clock()
    client = Client(dialect="rfc9309", clock=clock)
    tables = [client.check_many([site.url], "a") for clock.now in (0, DAY)]
    assert [(table["allowed"], table.complete) for table in tables] == [
        ([True], True),
        ([True], False),
    ]
    assert "(HTTP 503), so its last good copy applies" in tables[1].notes[0]


def test_a_held_file_is_asked_again_when_its_time_is_up(serve):
    site, client = serve({"/robots.txt": [Answer(503), RULES]}), Client()
    assert [client.can_fetch(f"{site.url}/a", "a") for _ in range(2)] == [False, False]
    time.sleep(1.05)
    assert client.can_fetch(f"{site.url}/a", "a")


def test_a_held_file_needs_no_python(serve, monkeypatch):
    site, client = serve({"/robots.txt": [RULES, ""]}), Client()
    client.robots(site.url)
    # What was served without a password says nothing of what is served with one.
    assert client.can_fetch(site.url.replace("//", "//me:pw@") + "/private", "a")
    monkeypatch.setattr(Client, "check", None)
    assert [client.can_fetch(site.url + path, "a") for path in ("/private", "/a@b")] == [
        False,
        True,
    ]


@pytest.fixture
def hanging():
    """Origins that accept a connection, and never answer."""
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(70)]
    yield [f"http://127.0.0.1:{listener.getsockname()[1]}" for listener in listeners]
    for listener in listeners:
        listener.close()


def test_hanging_hosts_do_not_hold_up_a_healthy_one(serve, hanging):
    site = serve({"/robots.txt": RULES})

    async def crawl():
        async with Client(timeout=60) as client:
            stuck = [asyncio.create_task(client.arobots(url)) for url in hanging]
            await asyncio.sleep(0.1)
            assert await client.acan_fetch(site.url, "a")
            assert not any(task.done() for task in stuck)
        return await asyncio.gather(*stuck, return_exceptions=True)

    assert set(map(str, asyncio.run(crawl()))) == {"the client is closed"}


def test_concurrency_limits_the_fetches_at_a_time(serve):
    active, most = [], []

    def answer(handler):
        active.append(1)
        time.sleep(0.02)
        most.append(len(active))
        active.pop()
        handler._send(Answer(200, RULES))

    urls = [serve({"/robots.txt": answer}).url for _ in range(8)]
    assert all(Client(concurrency=2).can_fetch_many(urls, "a"))
    assert max(most) <= 2


@unix_only("signals for one thread")
def test_an_interruption_stays_in_its_own_thread(serve, request):
    # A shell starts a job in the background with this signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    interrupted = threading.Event()

    def answer(handler):
        # Python misses a signal that comes just before it starts to wait on a lock.
        time.sleep(0.2)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        interrupted.wait(10)
        handler._send(Answer(200, RULES))

    site, client = serve({"/robots.txt": answer}), Client()
    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(KeyboardInterrupt):
            other = pool.submit(
                lambda: time.sleep(0.05) or client.check(f"{site.url}/private", "a")
            )
            client.robots(site.url)
        time.sleep(0.1)
        interrupted.set()
        assert (other.result().reason, len(site.hits)) == ("rule", 1)


def test_a_client_pickles_as_its_settings(serve, tmp_path):
    site = serve({"/robots.txt": RULES})
    client = Client("mine/1", 3, "rfc9309", headers={"X-A": "b"}, store=tmp_path / "robots.db")
    copy = pickle.loads(pickle.dumps(client))
    assert copy.robots(site.url).dialect == "rfc9309"
    assert [site.hits[0].headers[name] for name in ("User-Agent", "X-A")] == ["mine/1", "b"]
    assert len(client.history(site.url)) == 1
    assert pickle.loads(pickle.dumps(robotsfile.can_fetch))("/a", "a", RULES)


def test_each_text_is_judged_by_itself():
    texts = [f"User-agent: *\nDisallow: /{number}$" for number in range(80)] * 2
    assert [robotsfile.can_fetch("/7", "a", text) for text in texts].count(False) == 2
    content = bytearray(RULES.encode())
    assert not robotsfile.can_fetch("/private", "a", robots=content)
    content.clear()
    assert robotsfile.can_fetch("/private", "a", robots=content)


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
