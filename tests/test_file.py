import inspect
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import time
from pathlib import Path

import pytest
import robotsfile
from robotsfile import OutOfScopeError, RobotsFile, Rule

TEXT = """\
User-agent: Googlebot
Crawl-delay: 2.5
User-agent: other
Request-rate: 3/1m 0100-0530
Visit-time: 2200-0600
Disallow: /a   # why
Allow: /a/b

User-agent: *
Content-Signal: search=yes, ai-train=no
Content-Usage: /open/ train-ai=y
Disallow: /
Host: example.com
Sitemap: https://example.com/map.xml
"""
ROBOTS = RobotsFile(TEXT)


def test_a_verdict_explains_itself():
    verdict = ROBOTS.check("https://me:secret@example.com/a/./b#top", "Googlebot-Image/1.0")
    assert (bool(verdict), verdict.line, verdict.rule) == (True, 7, "Allow: /a/b")
    assert (verdict.reason, verdict.group, verdict.via) == ("rule", "Googlebot", "fallback")
    assert verdict.matches == [
        Rule(7, True, "/a/b", "Allow: /a/b"),
        Rule(6, False, "/a", "Disallow: /a"),
    ]
    assert str(verdict) == "/a/b is allowed for Googlebot-Image because line 7 says 'Allow: /a/b'."
    assert b"secret" not in pickle.dumps(verdict) + verdict._repr_html_().encode()


@pytest.mark.parametrize(
    ("robots", "url", "agent", "allowed", "reason"),
    [
        (ROBOTS, "/x", "Googlebot", True, "no-matching-rule"),
        (ROBOTS, "/x", "AdsBot-Google", True, "no-matching-group"),
        (RobotsFile(TEXT, dialect="rfc9309"), "/robots.txt", "mine", True, "robots-file-itself"),
        (RobotsFile.from_response(403, TEXT), "/x", "mine", True, "no-robots-file"),
        (RobotsFile.from_response(429, ""), "/x", "mine", False, "unreachable"),
        (RobotsFile.from_response(None, None), "/x", "mine", False, "unreachable"),
    ],
)
def test_reasons_other_than_a_rule(robots, url, agent, allowed, reason):
    verdict = robots.check(url, agent)
    assert (verdict.allowed, verdict.reason, verdict.line, verdict.rule) == (
        allowed,
        reason,
        None,
        None,
    )


def test_records_belong_to_the_agents_above_them():
    assert (ROBOTS.crawl_delay("Googlebot"), ROBOTS.crawl_delay("other")) == (2.5, None)
    assert ROBOTS.request_rate("other") == (3, 60, time(1), time(5, 30))
    assert ROBOTS.request_interval("Googlebot") == 20
    assert ROBOTS.visit_time("other") == (time(22), time(6))
    assert ROBOTS.content_signals("mine") == {"search": True, "ai-train": False}
    assert ROBOTS.content_signals("Googlebot") == {}
    assert (ROBOTS.sitemaps, ROBOTS.preferred_host) == (
        ["https://example.com/map.xml"],
        "example.com",
    )
    assert [(group.line, group.user_agents, len(group.rules)) for group in ROBOTS.groups] == [
        (1, ("Googlebot", "other"), 2),
        (9, ("*",), 1),
    ]


def test_a_file_with_a_url_covers_one_origin():
    robots = RobotsFile(TEXT, url="https://bücher.example/any")
    assert not robots.can_fetch("HTTPS://XN--BCHER-KVA.example:443/a", "Googlebot")
    with pytest.raises(OutOfScopeError, match=r"applies is http://other\.example/robots\.txt"):
        robots.can_fetch("http://other.example/", "Googlebot")


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: ROBOTS.can_fetch("Googlebot", "/a"), ValueError, "swapped"),
        (lambda: ROBOTS.can_fetch("page.html", "a"), ValueError, "starts with /"),
        (lambda: ROBOTS.can_fetch(None, "a"), TypeError, "url must be str or bytes"),
        (lambda: RobotsFile(Path("robots.txt")), TypeError, "content must be str or bytes"),
        (lambda: RobotsFile("", dialect="bing"), ValueError, "rfc9309"),
        (lambda: RobotsFile.from_response(-1), ValueError, "status"),
        (lambda: ROBOTS.compare("/", "al"), ValueError, "did you mean"),
        (lambda: robotsfile.diff("old.txt", "new.txt"), ValueError, "from_path"),
        (lambda: robotsfile.diff(TEXT, "", crawlers=[]), ValueError, "at least one"),
        (lambda: robotsfile.can_fetch("/a", "a"), ValueError, "names no site"),
    ],
)
def test_bad_arguments_name_their_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


def test_a_busy_file_still_takes_every_kind_of_call():
    robots, agent = RobotsFile(TEXT), "Googlebot"
    for _ in range(50):
        assert not robots.can_fetch("/a", agent) and not robots.can_fetch("/a\ud800", agent)
        assert robots.can_fetch(b"/x", agent) and robots.can_fetch(user_agent=agent, url="/x")
        with pytest.raises(ValueError, match="neither a URL"):
            robots.can_fetch("x", agent)
        with pytest.raises(TypeError):
            RobotsFile.can_fetch("not a file", "/a", agent)


def test_a_new_file_answers_as_a_busy_one_does():
    text = "User-agent: a\nCrawl-delay: 2\nDisallow: /a\n\nUser-agent: *\nDisallow: /b*c$"
    urls = ["/a", "https://a.example/bc", None, "no URL", b"/b", 7]
    expected = {
        "a": (2.0, False, [False, True, None, None, True, None]),
        "b": (None, True, [True, False, None, None, True, None]),
    }
    busy = RobotsFile(text)
    for agent in "aababb" * 5:
        for robots in (RobotsFile(text), busy):
            answers = robots.crawl_delay(agent), robots.can_fetch("/a", agent)
            assert (*answers, robots.can_fetch_many(urls, agent)) == expected[agent]
    assert busy.crawl_delay(user_agent="a") == 2.0
    assert busy.can_fetch_many(urls=["/a"], user_agent="a", at=None) == [False]


@pytest.mark.parametrize("agent", ["ai", "Googlebot,bingbot"])
def test_a_short_list_refuses_several_crawlers_even_after_single_checks(agent):
    robots = RobotsFile(TEXT)
    for _ in range(12):
        robots.can_fetch("/a", agent)
        with pytest.raises(ValueError, match="several crawlers"):
            robots.can_fetch_many(["/a"], agent)


def test_a_file_with_no_delay_still_refuses_a_bad_agent():
    with pytest.raises(ValueError, match="swapped"):
        RobotsFile("").crawl_delay("/page")


def test_an_agent_in_a_buffer_is_read_anew_each_time():
    agent = bytearray(b"a")
    robots = RobotsFile("User-agent: a\nCrawl-delay: 2\nDisallow: /")
    assert (robots.crawl_delay(agent), robots.can_fetch("/", agent)) == (2.0, False)
    agent[:] = b"b"
    assert (robots.crawl_delay(agent), robots.can_fetch("/", agent)) == (None, True)


def test_listed_values_are_as_written_with_stray_bytes_replaced():
    robots = RobotsFile(b"User-agent: A/1 # x\nuser-agent: *\nSitemap: /\xe9\nSitemap:\nsitemap /b")
    assert (robots.user_agents, robots.sitemaps) == (["A/1", "*"], ["/\ufffd", "/b"])
    robots.sitemaps.clear()
    assert len(robots.sitemaps) == 2


def test_the_direct_entries_are_in_force():
    assert robotsfile._core.has_fast_call(ROBOTS)


def test_a_busy_file_answers_short_lists_and_delays_as_a_new_one_does():
    text = "User-agent: a\nCrawl-delay: 2\nDisallow: /x\nUser-agent: b\nDisallow: /y\n"
    robots = RobotsFile(text, "https://a.example/robots.txt")
    urls = ["/x", b"/y", None, "page.html", "https://b.example/x", "/x\udcff", 3]
    answers = {"a": [False, True, None, None, None, False, None]}
    answers["b"] = [True, False, None, None, None, True, None]
    for agent in "ab" * 5:
        for times in (1, 4, 0, 5, 1):
            robots.can_fetch("/", agent)
            assert robots.can_fetch_many(urls * times, agent) == answers[agent] * times
            assert robots.crawl_delay(agent) == {"a": 2.0, "b": None}[agent]


def test_a_busy_file_takes_no_set_for_one_crawler():
    robots, crawlers = RobotsFile("User-agent: GPTBot\nDisallow: /"), "ai-training"
    for _ in range(20):
        robots.can_fetch("/", crawlers)
        with pytest.raises(ValueError, match="compare_many"):
            robots.can_fetch_many(["/"], crawlers)


def test_an_empty_pasted_file_fetches_nothing():
    assert robotsfile.check("/a", "a", robots="").reason == "no-matching-group"


def test_a_buffer_that_changes_later_changes_nothing():
    content, agent = bytearray(TEXT.encode()), bytearray(b"Googlebot")
    robots = RobotsFile(content)
    verdict = [robots.check("/x", agent) for _ in range(20)][-1]
    content[:], agent[:] = b"", b"mine"
    assert (verdict.group, robots.can_fetch("/x", agent)) == ("Googlebot", False)


def test_a_void_file_is_never_silent():
    robots = RobotsFile(TEXT.encode("utf-16"))
    verdict = robots.check("/a", "mine")
    for text in (str(verdict), verdict._repr_html_(), repr(robots), repr(robots.compare("/a"))):
        assert "UTF-16" in text


def test_compare_marks_names_that_do_not_simply_crawl():
    rows = {row.crawler: row for row in ROBOTS.compare("/x")}
    assert rows["Applebot"].allowed and not rows["GPTBot"]["allowed"]
    assert "control token" in rows["Google-Extended"].note
    assert "ignore" in rows["ChatGPT-User"].note
    assert len(robotsfile.crawlers()) >= 84


def test_verdicts_for_different_hosts_differ():
    one, same, other = (
        ROBOTS.check(f"https://{host}/a", "a")
        for host in ("a.example", "A.example:443", "b.example")
    )
    assert one == same != other and len({one, same, other}) == 2


def test_threads_can_share_a_file():
    robots = RobotsFile(TEXT)
    questions = [("/a", "Googlebot"), ("/a/b", "other"), ("/x", "mine")] * 2000
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: [robots.can_fetch(*one) for one in questions], range(8)))
    assert answers == [[False, True, False] * 2000] * 8


def test_importing_loads_no_other_package():
    code = "import sys; old = set(sys.modules); import robotsfile; print(*set(sys.modules) - old)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {name.split(".")[0] for name in modules} - sys.stdlib_module_names == {"robotsfile"}


def test_the_widget_names_the_extra_that_it_needs(monkeypatch):
    monkeypatch.delitem(vars(robotsfile), "Tester", raising=False)
    monkeypatch.setitem(sys.modules, "anywidget", None)
    with pytest.raises(ModuleNotFoundError, match=r"\[notebook\] extra"):
        _ = robotsfile.Tester


@pytest.mark.parametrize("name", sorted(set(robotsfile.__all__) - {"Dialect", "FailureKind"}))
def test_every_public_name_has_a_docstring(name):
    public = getattr(robotsfile, name)
    members = [member for key, member in inspect.getmembers(public) if not key.startswith("_")]
    described = [one for one in members if callable(one) or isinstance(one, property)]
    assert [one for one in (public, *described) if not inspect.getdoc(one)] == []


class Labelled(RobotsFile):
    pass


def test_a_subclass_keeps_its_attributes_in_a_pickle():
    robots = Labelled(TEXT)
    robots.client = "Shop"
    copy = pickle.loads(pickle.dumps(robots))
    assert (type(copy), copy, copy.client) == (Labelled, robots, "Shop")


def test_a_pickled_verdict_stays_the_same_without_the_password_that_decided_it():
    verdict = RobotsFile("User-agent: *\nDisallow: /*@").check("/go?to=https://u:secret@b/", "a")
    stored = pickle.dumps(verdict)
    assert b"secret" not in stored
    assert (pickle.loads(stored).allowed, pickle.loads(stored).line) == (False, 2)
