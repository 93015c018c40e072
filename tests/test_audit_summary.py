"""The sentence that an audit opens with, and the counts and rankings that follow it."""

import io
import pickle
from pathlib import Path

import pytest
from robotsfile import RobotsFile, Table, audit
from robotsfile.render.blocks import Figures, Heading, Notice, Rows

SHUT = "User-agent: *\nDisallow: /\n"
MOSTLY_SHUT = f"{SHUT}Allow: /$"
NO_AI = "User-agent: GPTBot\nDisallow: /"
DOWN = RobotsFile.from_response(503)


def summary(result):
    return next(iter(result.blocks(10))).detail


@pytest.mark.parametrize(
    ("files", "sentence"),
    [
        ([NO_AI], "the site a shuts out GPTBot; Google and Bing search may crawl it"),
        ([MOSTLY_SHUT], "the site a blocks Google or Bing search from most or all of it"),
        (
            [SHUT],
            "the site a blocks Google or Bing search from most or all of it, "
            "and shuts out GPTBot and CCBot",
        ),
        (
            [NO_AI, ""],
            "1 of 2 sites blocks at least one of these 2 crawlers entirely; "
            "Google and Bing search may crawl them all",
        ),
        (
            [MOSTLY_SHUT, ""],
            "1 site blocks Google or Bing search from most or all of it; "
            "0 of 2 sites block at least one of these 2 crawlers entirely",
        ),
        (
            [NO_AI, DOWN],
            "1 of 1 checked site blocks at least one of these 2 crawlers entirely; "
            "1 more could not be checked",
        ),
        ([DOWN, DOWN], "nothing could be checked"),
    ],
)
def test_the_sentence_says_who_is_blocked_from_how_much(files, sentence):
    result = audit(dict(zip("ab", files, strict=False)), ["GPTBot", "CCBot"])
    copies = [result, result[:], pickle.loads(pickle.dumps(result))]
    assert list(map(summary, copies)) == [sentence] * 3


def test_an_audit_that_never_looked_at_search_gives_it_no_all_clear():
    old = pickle.loads((Path(__file__).parent / "stored/format-2-audit.pickle").read_bytes())
    for copy in (old, old[:], pickle.loads(pickle.dumps(old))):
        assert summary(copy) == "the site a.example shuts out Googlebot and bingbot"


def blocking(*crawlers):
    return "".join(f"User-agent: {name}\n" for name in crawlers) + "Disallow: /"


@pytest.fixture(scope="module")
def market():
    """Twenty sites, of which two cannot be checked."""
    files = {f"open{number}": "" for number in range(10)}
    files |= {"down": DOWN, "busy": RobotsFile.from_response(429)}
    files |= {"wall": RobotsFile.from_response(403), "part": "User-agent: GPTBot\nDisallow: /a"}
    files |= {f"one{number}": blocking("ClaudeBot", "Bytespider") for number in range(3)}
    files |= {"two": blocking("GPTBot", "Bytespider", "CCBot"), "minor": blocking("Bytespider")}
    return audit(files | {"shut": SHUT})


def tables(result):
    found = (block for block in result.blocks(50) if isinstance(block, Rows))
    return [[[cell.text for cell in row] for row in block.rows] for block in found]


def figures(result):
    (block,) = (block for block in result.blocks(50) if isinstance(block, Figures))
    return [f"{figure.value} {figure.label}" for figure in block.figures]


def test_sites_that_could_not_be_checked_are_in_no_total(market):
    assert "6 of 18 checked sites block at least one" in summary(market)
    assert figures(market) == [
        f"1 site blocks all {len(set(market['crawler']))} crawlers",
        "5 sites block some of them",
        "12 sites block none of them",
        "2 sites could not be checked",
    ]


def test_the_main_crawlers_come_first_by_operator(market):
    main, others, *_ = tables(market)
    assert [row[:2] for row in main[:6]] == [
        ["Anthropic: ClaudeBot", "4 of 18"],
        ["Anthropic: Claude-SearchBot", "1 of 18"],
        ["OpenAI: GPTBot", "2 of 18"],
        ["OpenAI: OAI-SearchBot", "1 of 18"],
        ["OpenAI: ChatGPT-User", "1 of 18"],
        ["Common Crawl: CCBot", "2 of 18"],
    ]
    assert others[0] == ["6 of 18 sites", "Bytespider"]
    assert "fewer pages than Googlebot: GPTBot on 1 site." in repr(market)


def test_each_site_is_named_once_and_the_strictest_first(market):
    *_, grid, rest = tables(market)
    assert [row[0] for row in grid] == ["shut", "two", "one0", "one1", "one2", "minor", "part"]
    assert [row[1] for row in rest] == [", ".join(f"open{n}" for n in range(10)), "wall"]
    *_, before_last, last = (block for block in market.blocks(50) if isinstance(block, Heading))
    assert "could not be checked" in before_last.text and "has a fault" in last.text


def test_only_the_loss_of_search_comes_before_the_ranking(market):
    leads = [block.text for block in market.blocks(50) if isinstance(block, Notice) and block.role]
    assert leads == ["Closed to Google or Bing search, or nearly so: shut."]


def test_the_ranking_is_a_table_in_a_narrow_terminal(market, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", "1")
    terminal = type("Terminal", (io.StringIO,), {"isatty": lambda _: True})()
    market.write(terminal)
    assert any(
        "OpenAI: GPTBot" in row and "2 of 18" in row for row in terminal.getvalue().split("\n")
    )


def test_stacked_audits_count_each_site_once():
    both = Table.concat([audit({"a": NO_AI, "b": ""}, "GPTBot"), audit({"a": NO_AI}, "GPTBot")])
    assert figures(both) == ["1 site blocks GPTBot", "1 site does not"]


def test_one_site_names_the_main_crawlers_first():
    result = audit({"a": blocking("Amazonbot", "GPTBot")})
    assert "shuts out GPTBot and Amazonbot" in summary(result)
    assert repr(result).count("GPTBot and Amazonbot") == 2


def test_the_ranking_of_real_sites_agrees_with_a_count_of_verdicts(recent_files):
    files = {f"site{number}": RobotsFile(body) for number, body in enumerate(recent_files)}
    for label, count, _ in tables(audit(files))[0]:
        crawler = label.partition(": ")[2]
        blocked = sum(file.access(crawler) == "none" for file in files.values())
        assert count == f"{blocked} of {len(files)}"
