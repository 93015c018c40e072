"""watch and history."""

import base64
import gzip
import json
import shutil
import socket
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pytest
import robotsfile
from loopback import RULES, Answer
from robotsfile import Client, RobotsFile
from robotsfile.jobs.watch import run as watching

SITEMAP = "Sitemap: https://shop.example/map.xml\n"
OLD = f"{RULES}Content-Signal: ai-train=no\n{SITEMAP}"


@pytest.fixture
def watch(tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "RETRY_WAITS", (0, 0))
    return lambda *sites: robotsfile.watch([one.url for one in sites], store=tmp_path / "robots.db")


@pytest.mark.parametrize(
    ("new", "kinds", "words"),
    [
        (f"{SITEMAP}# Hi\nuser-agent:*\nContent-Signal: ai-train=no\nDisallow: /private\n", [], ""),
        (f"{OLD}Disallow: /private/a\nCrawl-delay: 2\nSitemap: https://shop.example/s", [], ""),
        (f"{OLD}Sitemap: http://www.shop.example/s\nSitemap: http://127.0.0.1/s", [], ""),
        (f"{OLD}Sitemap: https://spam.example/s", ["sitemap-elsewhere"], "https://spam.example/s"),
        (f"{OLD}Crawl-delay: 30", [], ""),
        (f"{OLD}Crawl-delay: 600", ["crawl-delay"], "144 pages a day"),
        (f"{OLD}Disallow: /", ["search-shut-out"], "Google, Bing and most other"),
        (f"{OLD}Disallow: /\nAllow: /$", ["search-shut-out"], "except the home page"),
        (
            f"{OLD}Disallow: /a\nAllow: /private/b",
            ["urls-blocked", "urls-opened"],
            "'Disallow: /a' on line 5",
        ),
        (
            OLD.replace("User", "User-agent: GPTBot\nDisallow: /\nUser"),
            ["content-signal", "ai-access"],
            "GPTBot",
        ),
        (OLD.removesuffix(SITEMAP), ["sitemap-gone"], "map.xml"),
        (RULES + SITEMAP, ["content-signal"], "now none"),
        (f"{OLD}Disallow: a\nDisallow: b", ["new-error"], "line 5"),
        (Answer(404), ["file-gone"], "HTTP 404"),
        ("<!doctype html><p>Welcome", ["web-page"], "web page"),
    ],
)
def test_only_what_matters_is_told_and_only_once(serve, watch, new, kinds, words):
    site = serve({"/robots.txt": [Answer(200, OLD, {"Cache-Control": "max-age=9999"}), new]})
    first, second, third = watch(site), watch(site), watch(site)
    assert (len(first), second["kind"], len(third), len(site.hits)) == (0, kinds, 0, 3)
    assert words in "".join(second["change"][:1])
    assert second.complete == third.complete == (kinds != ["web-page"])


def test_an_outage_is_tried_again_told_twice_and_is_no_edit(serve, watch):
    down = [Answer(503)] * 6
    site = serve({"/robots.txt": [RULES, Answer(500), RULES, *down, RULES, *down[:3], "# Open"]})
    passes = [watch(site) for _ in range(7)]
    assert [(one["kind"], one.complete) for one in passes] == [
        ([], True),
        ([], True),
        (["outage"], False),
        ([], False),
        (["outage-over"], True),
        (["outage"], False),
        (["urls-opened", "outage-over"], True),
    ]


def test_a_site_that_comes_back_closed_is_no_all_clear(serve, watch):
    site = serve({"/robots.txt": [*[Answer(503)] * 3, "User-agent: *\nDisallow: /"]})
    assert [watch(site)["kind"] for _ in range(2)] == [
        ["outage"],
        ["search-shut-out", "outage-over"],
    ]


def test_passes_at_the_same_time_tell_a_change_once(serve, watch):
    site = serve({"/robots.txt": [RULES, Answer(200, "", delay=0.2)]})
    watch(site)
    with ThreadPoolExecutor(3) as threads:
        assert sorted(map(len, threads.map(watch, [site] * 3))) == [0, 0, 1]


def test_a_change_that_another_program_stored_is_still_told(serve, watch, tmp_path):
    site = serve({"/robots.txt": [RULES, "User-agent: *\nDisallow: /", RULES]})
    watch(site)
    with Client(store=tmp_path / "robots.db", clock=lambda: 4e9) as client:
        assert not client.can_fetch(site.url, "a")
    assert watch(site)["kind"] == ["search-shut-out", "search-back"]


def test_the_command_is_silent_until_it_matters_and_loses_nothing(serve, cli, tmp_path):
    quiet, site = (
        serve({"/robots.txt": RULES}),
        serve({"/robots.txt": [RULES, RULES + "Disallow: /"]}),
    )
    (tmp_path / "sites.csv").write_text(f"Client;Site\nA;{quiet.url}\n")
    command = ["watch", site.url, "--sites", "sites.csv", "--store", "robots.db"]
    first = cli(*command)
    assert (first.returncode, first.out, first.err) == (0, "", "")
    # Nothing can be written to a file that is open only for reading.
    with (tmp_path / "sites.csv").open() as full:
        died = subprocess.run(
            [sys.executable, "-m", "robotsfile", *command], stdout=full, cwd=tmp_path
        )
    told = cli(*command)
    assert (died.returncode > 1, told.returncode, cli(*command).returncode) == (True, 1, 0)
    assert f"error: {site.url}: robots.txt now blocks Google" in told.out
    assert "from the whole site" in cli("history", site.url, "--store", "robots.db").out
    for arguments in (["other.example", "--store", "robots.db"], [site.url, "--store", "slip.db"]):
        assert cli("history", *arguments).returncode == 2
    secret = cli(
        "watch", site.url.replace("//", "//me:secret@"), "nonsense", "--store", "robots.db"
    )
    assert (secret.returncode, "secret" in secret.err) == (2, False)
    assert not (tmp_path / "slip.db").exists()


@pytest.mark.parametrize("sample", ["format-1.db", "format-2.db"])
def test_a_stored_sample_can_be_watched_on(serve, tmp_path, sample):
    shutil.copy(Path(__file__).parent / "stored" / sample, tmp_path / "robots.db")
    site = serve({"/robots.txt": [RULES, ""]})
    kinds = [robotsfile.watch(site.url, store=tmp_path / "robots.db")["kind"] for _ in range(2)]
    assert kinds == [[], ["urls-opened"]]
    assert Client(store=tmp_path / "robots.db").history("shop.example")["status"] == [404, 200]


def test_a_sample_of_format_5_keeps_its_versions_its_flapping_and_its_undelivered_alerts(
    serve, tmp_path
):
    store = shutil.copy(Path(__file__).parent / "stored/format-5.db", tmp_path)
    site = "http://127.0.0.1:1"
    proxy = serve({f"{site}/robots.txt": Answer(404)})
    with Client(store=store, proxy=proxy.url, clock=lambda: 6 * 3_600) as client:
        changes = robotsfile.watch(site, store, client=client)
        bodies = client.history(site)["body"]
    assert (changes["kind"], changes["Client"]) == (["flapping"], ["Acme"])
    assert [body[:8] for body in bodies[::2]] == [b"# Run 0\n", b"# Run 2\n", b"# Run 4\n"]


def test_an_upgraded_store_knows_the_last_real_file_and_an_outage(serve, watch, tmp_path):
    site = serve({"/robots.txt": [f"{RULES}Disallow: /a", Answer(404), *DOWN, RULES]})
    for _ in range(3):
        watch(site)
    with closing(sqlite3.connect(tmp_path / "robots.db")) as database, database:
        database.execute("UPDATE told SET memory = '{}'")
    assert watch(site)["kind"] == ["urls-opened", "file-back", "outage-over"]


def test_real_changes_are_told_exactly_when_google_would_act_otherwise(
    serve, watch, test_data, tmp_path
):
    with gzip.open(test_data / "corpus/recent.jsonl.gz") as lines:
        sites = [row["versions"] for row in map(json.loads, lines) if row["versions"][1:]]
    histories = [[base64.b64decode(one["robots_b64"]) for one in site] for site in sites]
    server, told = serve(), []
    for contents in histories:
        (tmp_path / "robots.db").unlink(missing_ok=True)
        server.routes["/robots.txt"] = list(contents)
        assert set(watch(server)["severity"]) <= {"error"}
        for old, new in pairwise(map(RobotsFile, contents)):
            kinds, changes = set(watch(server)["kind"]), robotsfile.diff(old, new)
            is_sitemap_gone = bool(set(old.sitemaps) - set(new.sitemaps))
            if "web-page" not in kinds:
                others = {"sitemap-gone", "content-signal", "new-error", "file-back"}
                others |= {"sitemap-elsewhere", "crawl-delay"}
                assert (bool(kinds - others), "sitemap-gone" in kinds) == (
                    bool(changes),
                    is_sitemap_gone,
                )
            told.append(bool(kinds))
        with Client(store=tmp_path / "robots.db") as client:
            assert client.history(server.url)["body"] == contents
    assert len(told) == 65 and 0 < sum(told) < 65


SHUT = "User-agent: *\nDisallow: /\n"
DOWN = [Answer(503)] * 3
WALLS = [Answer(403), "<!doctype html><title>Just a moment...</title>"]


def history(site, tmp_path):
    with Client(store=tmp_path / "robots.db") as client:
        return client.history(site.url)["change"]


@pytest.mark.parametrize("wall", WALLS)
def test_a_file_after_a_wall_is_compared_with_the_last_readable_one(serve, watch, tmp_path, wall):
    old = f"{RULES}Disallow: /drafts/\n{SITEMAP}"
    site = serve({"/robots.txt": [old, wall, *WALLS, RULES, wall, RULES]})
    *_, changed, _, unchanged = (watch(site) for _ in range(7))
    assert changed["kind"] == ["urls-opened", "sitemap-gone", "file-back"]
    assert "/drafts/" in changed[0].change and unchanged["kind"] == ["file-back"]
    assert history(site, tmp_path)[-3::2] == ["; ".join(changed["change"]), unchanged[0].change]


@pytest.mark.parametrize(
    ("answers", "kinds", "words"),
    [
        ([WALLS[0], RULES], ["file-back"], "can now be read"),
        ([WALLS[0], SHUT], ["search-shut-out", "file-back"], "already blocks Google"),
        ([SHUT, WALLS[0], SHUT], ["search-shut-out", "file-back"], "still blocks Google"),
        ([RULES, WALLS[0], SHUT], ["search-shut-out", "file-back"], "now blocks Google"),
        ([RULES, WALLS[0], Answer(404)], ["file-gone"], "HTTP 404"),
    ],
)
def test_what_stands_behind_a_wall_is_told_once(serve, watch, answers, kinds, words):
    site = serve({"/robots.txt": list(answers)})
    *_, last = (watch(site) for _ in answers)
    assert (last["kind"], words in last[0].change, len(watch(site))) == (kinds, True, 0)


@pytest.mark.parametrize(("before", "words"), [(SHUT, "still blocks"), (RULES, "now blocks")])
def test_the_end_of_an_outage_says_that_the_site_is_shut(serve, watch, before, words):
    site = serve({"/robots.txt": [before, *DOWN, SHUT]})
    _, down, back, later = (watch(site) for _ in range(4))
    assert "Google stops crawling the site while this lasts" in down[0].change
    assert (back["kind"], len(later)) == (["search-shut-out", "outage-over"], 0)
    assert f"robots.txt {words} Google" in back[0].change


def test_a_history_opens_with_a_block_that_was_there_already(serve, watch, tmp_path):
    site = serve({"/robots.txt": SHUT})
    told = watch(site)[0].change
    assert history(site, tmp_path) == [f"first seen; {told}"]


def test_a_proxys_failure_neither_starts_nor_ends_an_outage(serve, watch):
    refused = [Answer(407)] * 3
    site = serve({"/robots.txt": [RULES, *refused, RULES, *DOWN, *refused, RULES]})
    assert [(one["kind"], one.complete) for one in (watch(site) for _ in range(6))] == [
        ([], True),
        ([], False),
        ([], True),
        (["outage"], False),
        ([], False),
        (["outage-over"], True),
    ]


def test_a_proxy_that_is_down_leaves_the_site_unchecked(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "RETRY_WAITS", (0, 0))
    site = serve({"/robots.txt": RULES})
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with Client(proxy=f"http://127.0.0.1:{deaf.getsockname()[1]}") as client:
            changes = robotsfile.watch(site.url, tmp_path / "robots.db", client=client)
    assert (len(changes), changes.complete, site.hits) == (0, False, [])
    assert "was not checked" in changes.notes[0] and "proxy" in changes.notes[0].advice


@pytest.mark.slow
def test_the_command_says_to_mend_the_proxy(serve, cli):
    result = cli("watch", serve({"/robots.txt": Answer(407)}).url, "--store", "robots.db")
    assert (result.returncode, result.out) == (2, "")
    assert "was not checked" in result.err and "Mend the proxy" in result.err
