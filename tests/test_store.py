"""The client's SQLite store."""

import io
import multiprocessing
import pickle
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from hashlib import sha256
from pathlib import Path
from unittest.mock import Mock

import pytest
from loopback import RULES, Answer, Clock, redirect
from platforms import START_METHODS
from robotsfile import Client, Table
from robotsfile.net import bodies

DAY = 86_400
SHUT = "User-agent: GPTBot\nDisallow: /\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "robots.db"


@pytest.fixture
def daily(path):
    """Asks once a day, each time from a new client."""

    def ask(url, days, **options):
        clock, reasons = Clock(), []
        for day in days:
            clock.now = day * DAY
            with Client(store=path, clock=clock, **options) as client:
                reasons.append(client.check(f"{url}/private", "a").reason)
        return reasons

    return ask


def test_history_has_each_version_and_what_changed(serve, path, daily):
    answers = [
        RULES,
        RULES,
        Answer(503),
        RULES + SHUT,
        f"# Hello\n{RULES}{SHUT}",
        Answer(404),
        Answer(500),
    ]
    site = serve({"/robots.txt": answers})
    daily(site.url, range(7))
    history = Client(store=path).history(site.url)
    assert [(row.first_seen.day, row.last_seen.day, row.status) for row in history] == [
        (1, 2, 200),
        (4, 4, 200),
        (5, 5, 200),
        (6, 6, 404),
    ]
    assert history["change"][1:3] == [
        "robots.txt now blocks GPTBot from the whole site, through 'Disallow: /' on line 4. "
        "That is a choice, and costs no traffic",
        "no verdict changes",
    ]
    assert history["change"][3].startswith("the file is gone (HTTP 404)")
    assert (history["body"][0], "HTTP 500" in history.notes[0]) == (RULES.encode(), True)
    assert not Client(store=path).history("other.example").complete


def test_a_refresh_asks_whether_the_copy_still_holds(serve, path, daily):
    stamps = {"ETag": '"é1"', "Last-Modified": "Sat, 01 Jan 2000 00:00:00 GMT"}
    site = serve({"/robots.txt": redirect("/r"), "/r": [Answer(200, RULES, stamps), Answer(304)]})
    assert daily(site.url, [0, 0.5, 1, 2]) == ["rule"] * 4
    assert [hit.headers["If-None-Match"] for hit in site.hits] == [None] * 3 + [
        '"é1"',
        None,
        '"é1"',
    ]
    assert site.hits[-1].headers["If-Modified-Since"] == stamps["Last-Modified"]
    assert [row.last_seen.day for row in Client(store=path).history(site.url)] == [3]


@pytest.mark.filterwarnings("ignore:unreachable")
def test_an_outage_outlives_the_process(serve, path, daily):
    site = serve({"/robots.txt": [RULES, Answer(503, "", {"Retry-After": "3600"})]})
    assert daily(site.url, [0, 1, 1.01]) == ["rule", "unreachable", "unreachable"]
    assert (len(site.hits), Client(store=path).snapshot().can_fetch(site.url, "a")) == (2, False)
    assert daily(site.url, [2]) == ["rule"]
    sites = Client(store=path).snapshot()
    assert site.url in sites.notes[0] and not sites.complete
    assert sites.can_fetch_many([site.url, f"{site.url}/private", "a.example/"], "a") == [
        True,
        False,
        None,
    ]


def test_both_dialects_can_share_a_store(serve, daily):
    site = serve({"/robots.txt": "#\n" * 300_000 + RULES})
    assert daily(site.url, [0]) + daily(site.url, [0], dialect="rfc9309") == [
        "no-matching-group",
        "rule",
    ]


def test_it_holds_no_credentials(serve, path):
    site = serve({"/robots.txt": ["# hunter2", RULES]})
    with Client(store=path, headers={"Cookie": "hunter2"}) as client:
        client.robots(site.url.replace("//", "//me:hunter2@"))
        assert not client.can_fetch(f"{site.url}/private", "a")
    assert [file.name for file in path.parent.iterdir()] == [path.name]
    assert b"hunter2" not in path.read_bytes()


def edited(statement):
    def edit(path):
        with closing(sqlite3.connect(path)) as database, database:
            database.execute(statement)

    return edit


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (edited("PRAGMA user_version = 99"), "format 99, so it needs a newer robotsfile"),
        (edited("PRAGMA application_id = 0"), "another program's database"),
        (edited("UPDATE bodies SET content = x'23'"), "damaged"),
        (lambda path: path.write_text("x"), "damaged"),
        (lambda path: path.write_text(RULES * 99), "not a database"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "malformed|damaged"),
        (
            lambda path: path.write_bytes(path.read_bytes()[:-4096] + b"\xff" * 4096),
            "malformed|damaged",
        ),
    ],
)
def test_a_newer_or_damaged_store_is_refused_and_left_alone(serve, path, daily, spoil, cause):
    site = serve({"/robots.txt": RULES})
    daily(site.url, [0])
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(OSError, match=f"robots.db cannot be used: .*({cause})"):
        daily(site.url, [1])
    assert path.read_bytes() == before


@pytest.mark.filterwarnings("ignore:unreachable")
def test_a_store_of_format_1_opens_whole(path):
    shutil.copy(Path(__file__).parent / "stored/format-1.db", path)
    with Client(store=path, dialect="rfc9309") as client:
        history, sites = client.history("shop.example"), client.snapshot()
    assert (history["status"], history["body"]) == ([404, 200], [b"", RULES.encode()])
    assert "has failed 2 times" in history.notes[0]
    assert sites.can_fetch_many(["shop.example/private", "shop.example/"], "a") == [False, True]


@pytest.mark.parametrize("version", [3, 4, 5])
def test_a_store_of_a_later_format_opens_whole(path, version):
    shutil.copy(Path(__file__).parent / f"stored/format-{version}.db", path)
    with Client(store=path) as client:
        history = client.history("http://shop.example")
    assert (history["status"], history["body"]) == ([404, 200], [b"", RULES.encode()])


LARGE = RULES + "".join(
    f"Disallow: /{sha256(bytes(number)).hexdigest()}\n" for number in range(1_300)
)


def stamped(days):
    """A file of 100 KB with a new comment each day, and one real edit on day 20."""
    return [f"# Day {day}\n{LARGE}{SHUT if day >= 20 else ''}" for day in range(days)]


def test_a_new_comment_costs_a_row_and_no_copy_of_the_file(serve, path, daily):
    files = stamped(60)
    site = serve({"/robots.txt": [*files[:30], Answer(404), "<p>Wait", *files[30:]]})
    daily(site.url, [0])
    start = path.stat().st_size
    daily(site.url, range(1, 62))
    assert path.stat().st_size - start < 40_000
    stored = Client(store=path).history(site.url)["body"]
    assert stored[:30] + stored[32:] == [body.encode() for body in files]


def test_history_unpacks_only_what_it_shows_and_folds_new_comments(serve, path, daily, monkeypatch):
    site = serve({"/robots.txt": stamped(60)})
    daily(site.url, range(60))
    with Client(store=path) as client:
        history = client.history(site.url)
    path.unlink()
    unpack = Mock(wraps=bodies.unpack)
    monkeypatch.setattr(bodies, "unpack", unpack)
    assert (len(history), set(history["status"]), unpack.call_count) == (60, {200}, 0)
    text = repr(history)
    assert "now blocks GPTBot" in text and "only comments or spacing changed in 39 later" in text
    assert unpack.call_count <= 5


def test_a_history_is_the_same_table_however_it_is_read(serve, path, daily):
    site = serve({"/robots.txt": [f"# {day}\n{RULES}Disallow: /{day // 9}" for day in range(40)]})
    daily(site.url, range(40))
    for history in (Client(store=path).history(one) for one in (site.url, "127.0.0.1:1")):
        whole = Table(history._as_values(), notes=history.notes)
        for part in (slice(None), slice(-20, None), slice(None, None, -3)):
            assert list(history[part]) == list(whole[part]) == list(Table.concat([history[part]]))
        copy = pickle.loads(pickle.dumps(history))
        assert (copy.to_dicts(), copy.complete) == (whole.to_dicts(), len(history) == 40)
        assert f"{len(history)} versions" in repr(copy)
        for form in ("json", "csv"):
            ours, theirs = io.StringIO(), io.StringIO()
            history.write(ours, form)
            whole.write(theirs, form)
            assert ours.getvalue() == theirs.getvalue()


def test_an_upgrade_keeps_every_version_and_gives_the_space_back(path):
    shutil.copy(Path(__file__).parent / "stored/format-4.db", path)
    added = [body.encode() for body in [*stamped(40), LARGE, *stamped(2)]]
    with closing(sqlite3.connect(path)) as database, database:
        for day, body in enumerate(added):
            digest = sha256(body).digest()
            database.execute("INSERT OR IGNORE INTO bodies VALUES (?, ?)", (digest, body))
            copy = (
                "SELECT NULL, origin, first_seen + ?1, last_seen + ?1, response, ?2 FROM versions"
            )
            database.execute(f"INSERT INTO versions {copy} WHERE id = 2", (day * DAY, digest))
    assert path.stat().st_size > 4_000_000
    with Client(store=path) as client:
        assert client.history("http://shop.example")["body"] == [b"", RULES.encode(), *added]
    assert path.stat().st_size < 250_000


WRITER = """
import itertools, sys, robotsfile
days = itertools.count(int(sys.argv[3]))
client = robotsfile.Client(store=sys.argv[1], timeout=1, clock=lambda: day * 86400)
for day in days:
    print(client.robots(sys.argv[2]).content.split()[1].decode(), flush=True)
"""


def test_a_killed_writer_loses_nothing_that_it_had_answered_from(serve, path):
    answered = {}
    for turn in range(4):
        site = serve({"/robots.txt": [f"# {number} {'x' * 50_000}" for number in range(999)]})
        command = [sys.executable, "-c", WRITER, path, site.url, "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
            lines = [writer.stdout.readline() for _ in range(5 + 7 * turn)]
            writer.kill()
            answered[site.url] = b"".join([*lines, writer.stdout.read()]).split()
    with Client(store=path) as client:
        for url, numbers in answered.items():
            stored = [body.split()[1] for body in client.history(url)["body"]]
            assert len(numbers) >= 5
            assert stored[: len(numbers)] == numbers


def work(client, urls):
    sys.exit(not all(client.can_fetch_many(urls, "a")))


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("start", START_METHODS)
def test_four_workers_run_twice_fetch_each_file_once(serve, path, start):
    # One server is the proxy for all the hosts.
    urls = [f"http://127.0.0.1:{port}" for port in range(1, 101)]
    proxy = serve({f"{url}/robots.txt": Answer(200, RULES, delay=0.05) for url in urls})
    client, context = (
        Client(store=path, proxy=proxy.url, concurrency=16),
        multiprocessing.get_context(start),
    )
    for _ in range(2):
        workers = [context.Process(target=work, args=(client, urls)) for _ in range(4)]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join(60)
        assert [worker.exitcode for worker in workers] == [0] * 4
    assert (len(proxy.hits), len(client.snapshot())) == (100, 100)


def test_a_thread_can_use_it_after_the_main_one_has_ended(serve, path):
    code = """
import sys, threading, robotsfile
client = robotsfile.Client(store=sys.argv[1])
threading.Timer(0.2, lambda: print(client.can_fetch(sys.argv[2], "a"))).start()
"""
    assert (
        subprocess.check_output([sys.executable, "-c", code, path, serve().url]).strip() == b"True"
    )
