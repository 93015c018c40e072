"""Taking turns: `wait_turn` and `await_turn`, URL objects, and the guide's recipes."""

import asyncio
import multiprocessing
import os
import pickle
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import httpx
import httpx2
import pytest
import robotsfile
import yarl
from loopback import RULES, Answer, Clock, redirect
from platforms import OWN_CONSOLE, START_METHODS, press_ctrl_c
from robotsfile import Client, RobotsFile, RobotsSet
from robotsfile.client.store_turns import HOLD_SECONDS, StoreTurns
from robotsfile.client.turns import Turn
from robotsfile.net.store import Store

DELAY = 0.15
# A busy machine may pause a caller between its turn and its reading of the time.
JITTER = 0.03
TURN = Turn("https://a.example mybot", interval=10, not_before=0)


def delayed(seconds=DELAY):
    return {"/robots.txt": f"{RULES}Crawl-delay: {seconds}\n"}


def shortest_gap(times):
    return min(later - earlier for earlier, later in pairwise(sorted(times)))


def rows(path, table):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(f"SELECT * FROM {table}").fetchall()


def until(condition):
    give_up_at = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < give_up_at
        time.sleep(0.01)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "robots.db"


@pytest.fixture(params=["memory", "store"])
def store(request, path):
    return path if request.param == "store" else None


def test_threads_and_tasks_of_several_loops_take_turns(serve, store):
    site = serve(delayed())

    def in_thread():
        assert client.wait_turn(site.url, "mybot/1.0")
        return [time.monotonic()]

    async def in_task():
        assert await client.await_turn(site.url, "Scrapy/2 MyBot/2")
        return time.monotonic()

    async def in_loop():
        return await asyncio.gather(in_task(), in_task())

    with Client(store=store) as client, ThreadPoolExecutor(4) as pool:
        jobs = [pool.submit(in_thread), pool.submit(in_thread)]
        jobs += [pool.submit(asyncio.run, in_loop()) for _ in range(2)]
        times = [moment for job in jobs for moment in job.result(20)]
    assert shortest_gap([site.hits[0].time, *times]) >= DELAY - JITTER


def test_tasks_go_in_the_order_in_which_they_came(serve, store):
    site, order = serve({"/robots.txt": f"{RULES}Request-rate: 20/1s"}), []

    async def visit(number):
        await client.await_turn(site.url, "mybot")
        order.append((number, time.monotonic()))

    async def crawl():
        await client.arobots(site.url)
        await asyncio.gather(*map(visit, range(6)))

    with Client(store=store) as client:
        asyncio.run(crawl())
    assert [number for number, _ in order] == list(range(6))
    assert order[-1][1] - site.hits[0].time >= 6 / 20


def take_four_turns(client, url, start, results):
    start.wait(30)
    for _ in range(4):
        assert client.wait_turn(url, "mybot")
        results.put((time.monotonic(), os.getpid()))
    client.close()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", START_METHODS)
def test_processes_that_share_a_store_go_in_rotation(serve, path, method):
    site, context = serve(delayed()), multiprocessing.get_context(method)
    start, results = context.Barrier(3), context.Queue()
    with Client(store=path) as client:
        client.wait_turn(site.url, "mybot")
        arguments = (client, site.url, start, results)
        workers = [context.Process(target=take_four_turns, args=arguments) for _ in range(3)]
        for worker in workers:
            worker.start()
        times, takers = zip(*sorted(results.get(timeout=120) for _ in range(12)), strict=True)
        for worker in workers:
            worker.join()
    assert shortest_gap(times) >= DELAY - JITTER
    assert len(set(takers[3:6])) == len(set(takers[6:9])) == 3
    assert (site.paths, rows(path, "turn_queue")) == (["/robots.txt"], [])


def test_a_busy_event_loop_shortens_no_gap(serve, store):
    site = serve(delayed())

    async def visit():
        await client.await_turn(site.url, "mybot")
        return time.monotonic()

    async def hog():
        await asyncio.sleep(DELAY / 2)
        time.sleep(3 * DELAY)

    async def crawl():
        await client.arobots(site.url)
        return await asyncio.gather(visit(), visit(), visit(), hog())

    with Client(store=store) as client:
        assert shortest_gap(asyncio.run(crawl())[:3]) >= DELAY - JITTER


def test_many_waiters_do_not_hammer_the_store(serve, path, monkeypatch):
    site, writes, writing = serve(delayed(0.03)), [], Store.writing
    monkeypatch.setattr(Store, "writing", lambda store: writes.append(1) or writing(store))
    with Client(store=path) as client, ThreadPoolExecutor(20) as pool:
        assert all(pool.map(client.wait_turn, [site.url] * 20, ["mybot"] * 20))
    assert 20 <= len(writes) <= 4 * 20


def test_what_is_blocked_or_has_no_delay_costs_no_wait_and_no_write(serve, path, monkeypatch):
    slow = serve(delayed(60))
    quick = serve({"/robots.txt": f"{RULES}User-agent: other\nCrawl-delay: 60"})
    monkeypatch.delattr(Store, "writing")
    with Client(store=path) as client:
        for url, line in ((f"{slow.url}/private", 2), (quick.url, None)):
            assert client.wait_turn(url, "mybot").line == line
            # Now that the file is cached, Rust answers without these.
            with monkeypatch.context() as patch:
                patch.delattr(Client, "_wait_turn")
                patch.delattr(Client, "acheck")
                assert client.wait_turn(url, "mybot").line == line
                assert asyncio.run(client.await_turn(url, "mybot")).line == line


def test_a_cancelled_task_leaves_nothing_behind(serve, path):
    site = serve(delayed(1))

    async def crawl():
        tasks = [asyncio.create_task(client.await_turn(site.url, "mybot")) for _ in range(3)]
        await asyncio.to_thread(until, lambda: rows(path, "turn_queue"))
        for task in tasks:
            task.cancel()
        await asyncio.to_thread(until, lambda: not client._pacer._tasks)
        assert rows(path, "turn_queue") == rows(path, "turns") == []
        return await asyncio.wait_for(client.await_turn(site.url, "mybot"), 5)

    with Client(store=path) as client:
        assert asyncio.run(crawl())


def test_ctrl_c_leaves_nothing_behind(serve, path):
    site = serve(delayed(60))
    Store(path).close()
    program = """if True:
        import sys, signal, robotsfile
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with robotsfile.Client(store=sys.argv[1]) as client:
            client.wait_turn(sys.argv[2], "mybot")"""
    command = [sys.executable, "-c", program, path, site.url]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **OWN_CONSOLE) as process:
        until(lambda: rows(path, "turn_queue"))
        press_ctrl_c(process)
        assert process.communicate(timeout=10)[1].endswith("KeyboardInterrupt\n")
    assert rows(path, "turn_queue") == []


def test_closing_the_client_ends_each_wait(serve, store):
    site = serve(delayed(60))
    with ThreadPoolExecutor(2) as pool:
        with Client(store=store) as client:
            waits = [pool.submit(client.wait_turn, site.url, "mybot") for _ in range(2)]
            until(lambda: len(client._pacer._tasks) == 2)
        for wait in waits:
            with pytest.raises(RuntimeError, match="closed"):
                wait.result(5)


def wait_while_clock_moves(client, url, clock, moments):
    """The wait must last until the clock has shown the last of the moments."""
    with ThreadPoolExecutor(1) as pool:
        wait = pool.submit(client.wait_turn, url, "mybot")
        try:
            for moment in moments:
                time.sleep(0.2)
                assert not wait.done()
                clock.now = moment
            return wait.result(5)
        finally:
            if not wait.done():
                client.close()


def test_the_clients_clock_is_used_and_a_delay_is_capped(serve, store):
    site, clock = serve(delayed(3600)), Clock()
    with Client(store=store, clock=clock) as client:
        client.robots(site.url)
        assert wait_while_clock_moves(client, site.url, clock, [59, 60])
        assert wait_while_clock_moves(client, site.url, clock, [119, 120])


@pytest.mark.parametrize(
    ("later", "reason"), [("User-agent: *\nDisallow: /", "rule"), (Answer(503), "unreachable")]
)
def test_a_url_that_becomes_blocked_during_the_wait_does_not_go(serve, store, later, reason):
    first = Answer(200, f"{RULES}Crawl-delay: 60", {"Cache-Control": "max-age=60"})
    site, clock = serve({"/robots.txt": [first, later]}), Clock()
    with Client(store=store, clock=clock) as client:
        client.robots(site.url)
        verdict = wait_while_clock_moves(client, site.url, clock, [60])
    assert (verdict.allowed, verdict.reason) == (False, reason)


def test_a_file_that_expires_during_every_wait_does_not_starve_the_crawler(serve):
    answer = Answer(200, f"{RULES}Crawl-delay: 60", {"Cache-Control": "max-age=60"})
    site, clock = serve({"/robots.txt": answer}), Clock()
    with Client(clock=clock) as client:
        client.robots(site.url)
        assert wait_while_clock_moves(client, site.url, clock, [60, 120])


def test_an_unreachable_verdict_says_when_to_ask_again(serve, store):
    site = serve({"/robots.txt": [Answer(503, headers={"Retry-After": "30"}), RULES]})
    clock = Clock()
    with Client(store=store, clock=clock) as client:
        verdict = client.wait_turn(site.url, "mybot")
        assert (verdict.allowed, verdict.reason, verdict.retry_after) == (False, "unreachable", 30)
        clock.now = 10
        assert client.check(site.url, "mybot").retry_after == 20
        clock.now = 31
        assert verdict.retry_after == 0
        assert client.check(f"{site.url}/private", "mybot").retry_after is None
    assert pickle.loads(pickle.dumps(verdict)).retry_after is None
    assert RobotsFile.from_response(503).check("/", "mybot").retry_after is None


def test_a_process_cannot_jump_the_queue_unless_the_first_in_it_has_died(path):
    first, second = StoreTurns(Store(path)), StoreTurns(Store(path))
    assert first.take(TURN, 100) == 0
    assert second.take(TURN, 101) == 9
    assert first.take(TURN, 110) == 2
    assert second.take(TURN, 110) == 0
    assert first.take(TURN, 112) == 8
    assert second.take(TURN, 120) > 0
    assert second.take(TURN, 122) == 0


def test_a_hold_that_is_never_left_lapses(path):
    dead, other = StoreTurns(Store(path)), StoreTurns(Store(path))
    assert dead.hold(TURN, 100) == 0
    assert other.take(TURN, 110) == HOLD_SECONDS
    assert other.take(TURN, 110 + HOLD_SECONDS) == 0


def test_a_clock_that_is_set_back_holds_nobody_up(path):
    first, second = StoreTurns(Store(path)), StoreTurns(Store(path))
    assert [first.take(TURN, 9000), first.take(TURN, 9001), second.take(TURN, 100)] == [0, 9, 0]


def test_old_turns_do_not_pile_up(path):
    turns = StoreTurns(Store(path))
    for number in range(50):
        turn = TURN._replace(key=str(number))
        assert [turns.take(turn, 100), turns.take(turn, 100)] == [0, 10]
    turns.take(TURN, 200)
    assert (len(rows(path, "turns")), rows(path, "turn_queue")) == (1, [])


@pytest.mark.parametrize(("version", "seconds_left"), [(1, 0), (2, 0), (3, 0), (4, 6)])
def test_a_store_of_each_format_keeps_turns(path, version, seconds_left):
    shutil.copy(Path(__file__).parent / f"stored/format-{version}.db", path)
    assert StoreTurns(Store(path)).take(TURN, 104) == seconds_left
    assert Store(path).origins()


@pytest.mark.parametrize("kind", [httpx.URL, httpx2.URL, yarl.URL])
def test_url_objects_are_taken_wherever_a_url_is(serve, kind):
    site = serve({"/robots.txt": f"{RULES}Disallow: /caf%C3%A9\nCrawl-delay: 0.01", "/": ""})
    home, blocked = kind(f"{site.url}/"), kind(f"{site.url}/café")
    with Client() as client:
        robots = client.robots(home)
        for judge in (client, robots, RobotsFile(robots.content, home), RobotsSet({home: robots})):
            assert (judge.can_fetch(home, "a"), judge.can_fetch(blocked, "a")) == (True, False)
            assert judge.can_fetch_many([home, blocked, None, 3], "a") == [True, False, None, None]
            assert judge.check_many((blocked,), "a")["url"] == [f"{site.url}/caf%C3%A9"]
        verdict = client.wait_turn(blocked, "a")
        assert pickle.loads(pickle.dumps(verdict)) == verdict == robots.check(str(blocked), "a")
        assert client.wait_turn(home, "a") and asyncio.run(client.await_turn(home, "a"))
        assert robots.verify([("a", blocked, "blocked")])
        assert robots.compare(blocked, "a")["allowed"] == [False]
        assert robotsfile.origins([home]) == [site.url]
        assert robotsfile.check_page(home, "a", client=client).was_read
        assert robotsfile.audit(home, "a", client=client)["access"] == ["some"]


@pytest.mark.parametrize("kind", [httpx.URL, httpx2.URL, yarl.URL])
def test_the_password_of_a_url_object_is_sent_but_not_shown(serve, kind):
    site = serve({"/robots.txt": RULES})
    verdict = Client().wait_turn(kind(site.url.replace("//", "//me:p%40ss@") + "/a"), "a")
    assert site.hits[0].headers["Authorization"] == "Basic bWU6cEBzcw=="
    assert verdict.url == f"{site.url}/a"


def test_other_objects_are_no_urls():
    for value in (Path("/a"), type("URL", (), {"raw_path": "/a"})()):
        with pytest.raises(TypeError, match="url must be"):
            RobotsFile("").can_fetch(value, "a")


@pytest.fixture
def recipes():
    """The names that the guide's own code defines."""
    guide = (Path(__file__).parent.parent / "docs/guides/run-a-crawler.md").read_text("utf-8")
    names = {}
    for block in re.findall(
        r"^```python\n(.*?)^```$", guide.split("your own code")[1], re.M | re.S
    ):
        exec(block, names)
    with names["client"], names["session"], names["http"]:
        yield names


@pytest.fixture(params=["requests", "httpx", "aiohttp"])
def get(request, recipes):
    return {
        "requests": lambda url: recipes["session"].get(url).text,
        "httpx": lambda url: recipes["http"].get(url).text,
        "aiohttp": lambda url: asyncio.run(recipes["fetch"](url)),
    }[request.param]


def test_a_recipe_checks_every_hop(serve, recipes, get):
    other = serve({"/robots.txt": "User-agent: mybot\nDisallow: /b"})
    routes = {"/in": redirect("/private"), "/out": redirect(f"{other.url}/b")}
    site = serve({"/robots.txt": RULES, **routes})
    for start in ("/private", "/in", "/out"):
        with pytest.raises(recipes["Blocked"]):
            get(site.url + start)
    assert (site.paths, other.paths) == (["/robots.txt", "/in", "/out"], ["/robots.txt"])


def test_a_recipe_waits_at_every_hop(serve, get):
    other = serve({**delayed(), "/c": "arrived"})
    site = serve({**delayed(), "/a": redirect("/b"), "/b": redirect(f"{other.url}/c")})
    assert get(f"{site.url}/a") == "arrived"
    for server in (site, other):
        for turns, hit in enumerate(server.hits):
            assert hit.time - server.hits[0].time >= turns * DELAY
            assert hit.headers["User-Agent"] == "mybot/1.0"
