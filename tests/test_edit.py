"""block, allow, tidy and verify."""

import gzip
import io
import json
import shutil
import subprocess
from xml.etree import ElementTree

import pandas as pd
import pytest
from loopback import RULES, Answer
from robotsfile import EditError, RobotsFile

EDITS = [
    ("block", "GPTBot,ClaudeBot", "/"),
    ("block", "Googlebot", "/search"),
    ("allow", "bingbot,GPTBot", "/*.pdf$"),
    ("block", "all", "/wp-admin/"),
    ("allow", "all", "/a"),
]
AGENTS = ["GPTBot", "ClaudeBot", "Googlebot", "bingbot", "unnamed"]


def paths_of(robots):
    """From a few rules, spread over the file."""
    rules = [rule.pattern for group in robots.groups for rule in group.rules]
    stems = {rule.replace("*", "x").rstrip("$") for rule in rules[:: 1 + len(rules) // 5]}
    stems = {stem for stem in stems if stem[:1] == "/" and stem.isascii() and " " not in stem}
    paths = {"/", "/search", "/wp-admin/", "/a"} | stems
    return [*sorted(paths), f"{max(paths)}.pdf"]


@pytest.fixture(scope="module")
def real_files(sites, recent_files):
    files = map(RobotsFile, [site["content"] for site in sites] + recent_files)
    return [robots for robots in files if not robots.warning]


@pytest.mark.slow
@pytest.mark.parametrize(("verb", "crawlers", "pattern"), [*EDITS, ("tidy", "", "/")])
def test_googles_parser_agrees_with_each_promise(real_files, verb, crawlers, pattern):
    google = pytest.importorskip("jwm.robotstxt.googlebot").RobotsMatcher().OneAgentAllowedByRobots
    only_pattern, refused = f"User-agent: *\nDisallow: {pattern}", 0
    for old in real_files:
        try:
            new = old.tidy() if verb == "tidy" else getattr(old, verb)(crawlers, pattern)
        except EditError:
            refused += 1
            continue
        assert (new.tidy() if verb == "tidy" else getattr(new, verb)(crawlers, pattern)) is new
        assert new.sitemaps == old.sitemaps
        urls = [f"http://a.example{path}" for path in paths_of(old)]
        for agent in AGENTS if new is not old else ():
            assert new.crawl_delay(agent) == old.crawl_delay(agent)
            # Google's parser knows no fallbacks.
            if old.check("/", agent).via == "fallback":
                continue
            is_named = crawlers == "all" or agent in crawlers.split(",")
            for url in urls:
                is_set = is_named and not google(only_pattern, agent, url)
                expected = verb == "allow" if is_set else google(old.content, agent, url)
                assert google(new.content, agent, url) == expected, (agent, url, old.content[:999])
    assert refused < len(real_files) / 100


def test_tidy_leaves_at_most_85_percent_of_recent_rules(recent_files):
    files = [robots for robots in map(RobotsFile, recent_files) if not robots.warning]
    before, after = (
        sum(len(one.rules()) for one in some) for some in (files, map(RobotsFile.tidy, files))
    )
    assert after <= 0.85 * before


def test_a_block_above_the_sites_own_is_outranked():
    managed = (
        "User-agent: *\nContent-Signal: ai-train=no\nAllow: /\n\nUser-agent: CCBot\nDisallow: /\n"
    )
    new = RobotsFile(f"{managed}\n{RULES}").block("*", "/drafts/").allow("CCBot", "/open/")
    assert new.can_fetch_many(["/drafts/a", "/private", "/a"], "a") == [False, False, True]
    assert new.can_fetch_many(["/open/a", "/a"], "CCBot") == [True, False]


@pytest.mark.parametrize(
    ("robots", "pattern", "cause"),
    [
        (RobotsFile("<!doctype html><html>"), "/", "web page"),
        (RobotsFile(RULES.encode("utf-16")), "/", "UTF-16"),
        (RobotsFile.from_response(503), "/", "unreachable"),
        (RobotsFile("#" * 511_990 + "\n"), "/", "500 KiB"),
        (RobotsFile(""), "drafts/", "must start with"),
        (RobotsFile(""), "/a\nAllow: /", "control character"),
    ],
)
def test_what_cannot_be_edited_is_refused(robots, pattern, cause):
    with pytest.raises(EditError, match=cause):
        robots.block("GPTBot", pattern)


def test_the_commands_write_preview_and_explain(cli, tmp_path):
    path = tmp_path / "robots.txt"
    result = cli("block", path.name, "-a", "Googlebot,Perplexity-User")
    assert (
        "go with it: Googlebot-Image" in result.out
        and "ignore robots.txt: Perplexity-User" in result.out
    )
    assert path.read_text() == "User-agent: Googlebot\nUser-agent: Perplexity-User\nDisallow: /\n"

    path.write_bytes(
        old := b"\xef\xbb\xbfUser-agent: *\r\nDisallow: /a # caf\xe9\r\nDisallow: /a/b"
    )
    preview = cli("allow", path.name, "-a", "all", "--path", "/a/b", "--diff")
    assert (preview.returncode, path.read_bytes()) == (1, old)
    if shutil.which("patch"):
        subprocess.run(["patch", "--binary", path], input=preview.stdout, check=True)
    else:
        cli("allow", path.name, "-a", "all", "--path", "/a/b")
    assert path.read_bytes() == RobotsFile(old).allow("all", "/a/b").content
    assert "needs no change" in cli("allow", path.name, "-a", "all", "--path", "/a/b").out

    path.write_bytes(old)
    assert (cli("tidy", path.name).returncode, path.read_bytes()) == (0, old[:-16])
    result = cli("allow", path.name, "-a", "a", "--path", "/a/index.html")
    assert (result.returncode, "/a/ would be allowed" in result.err) == (2, True)
    assert path.read_bytes() == old[:-16]


def workbook(rows):
    pd.DataFrame(rows).to_excel(content := io.BytesIO(), header=False, index=False)
    return content.getvalue()


ROWS = "search,/shoes/*,allowed\nGPTBot,/p*,allowed\n"


@pytest.fixture
def verify(cli, tmp_path):
    (tmp_path / "robots.txt").write_text(RULES)
    return lambda rows, *options: cli("verify", "robots.txt", "-", *options, stdin=rows)


@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        gzip.compress(ROWS.encode("utf-16")),
        '"search"," /shoes/*"," allowed"\n"GPTBot"," /p*"," allowed"',
        "\ufeffOur rules;;\r\n\r\nURL;Why;Crawler;Expect\r\n"
        "/shoes/*;a, b;search;Allowed\r\n/p*;;GPTBot;ALLOWED",
        "# Why, and how\nsearch  /shoes/*  allowed  # sales, mostly\n"
        "GPTBot https://a.example/p* allow",
        "#,crawler,url,expect\n#1,search,/shoes/*,allowed\n# Next\n#2,GPTBot,/p*,allowed # why",
        workbook([row.split(",") for row in ROWS.split()]),
    ],
    ids=["plain", "packed", "quoted", "spreadsheet", "spaces", "numbered", "xlsx"],
)
def test_verify_gives_the_url_and_line_that_break_a_pattern(verify, rows):
    result = verify(rows, "-f", "json")
    failed = [row for row in json.loads(result.out)["rows"] if not row["holds"]]
    assert result.returncode == 1
    assert [(row["crawler"], row["example"], row["line"]) for row in failed] == [
        ("GPTBot", "/private", 2)
    ]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("# nothing\n", "no expectations"),
        (f"{ROWS}GPTBot,/a,alowed", "row 3"),
        (f"GPTBot,/a\n{ROWS}", "row 1"),
        (f"GPTBot,alowed\n{ROWS}", "row 1"),
        (f"GPTBot,shoes,alowed\n{ROWS}", "row 1"),
        (f"GPTBot,shoes,allowed\n{ROWS}", "row 1"),
        (f"{ROWS}Googelbot,/a,allowed", "did you mean"),
        (f"{ROWS}GPTBot,/a,b,allowed", "row 3"),
        ('GPTBot,"/a, /private",allowed', "several"),
        ("crawler,url,expect,expect\na,/a,allowed,blocked", "ambiguous"),
    ],
)
def test_a_row_that_cannot_be_read_is_exit_2(verify, rows, cause):
    result = verify(rows)
    assert (result.returncode, cause in result.err) == (2, True)


def test_verify_in_ci(verify, cli, serve):
    assert (verify("a,/private/*,blocked").returncode, "shoes" in verify(ROWS).out) == (0, False)
    suite = ElementTree.fromstring(
        verify(f"{ROWS}a,/private/<&\x1b>,allowed", "-f", "junit").stdout
    )
    assert (suite.get("tests"), suite.get("failures"), [len(case) for case in suite]) == (
        "3",
        "2",
        [0, 1, 1],
    )
    assert verify(ROWS, "-f", "github").out.startswith("::error file=robots.txt,line=2,")
    down = serve({"/robots.txt": Answer(503)})
    assert cli("verify", down.url, "-", stdin="a,/,blocked").returncode == 2
    assert not RobotsFile.from_response(503).verify([("a", "/*", "blocked")])


def test_blocking_all_names_those_that_ignore_the_file(cli):
    assert "Perplexity-User" in cli("block", "new.txt", "-a", "all").out.partition("ignore")[2]


@pytest.mark.slow
def test_tidy_at_the_work_limit_is_no_pass(cli, tmp_path):
    pairs = (f"Disallow:/*{n}*a*b*c*d\nAllow:/*d*c*b*a*{n}\n" for n in range(3000))
    (tmp_path / "robots.txt").write_text(text := "User-agent: *\n" + "".join(pairs))
    result = cli("tidy", "robots.txt")
    assert (result.returncode, "work limit" in result.err) == (2, True)
    assert (tmp_path / "robots.txt").read_text() == text
    with pytest.raises(EditError, match="work limit"):
        RobotsFile(text).tidy()


def test_an_edit_says_what_the_user_may_not_expect(cli, tmp_path):
    assert "so it was made" in cli("block", "slip.txt", "-a", "GPTBot").out
    (tmp_path / "robots.txt").write_text(f"{RULES}Disallow: drafts/\n")
    assert "GPTBot,OAI-SearchBot" in cli("block", "robots.txt", "-a", "OpenAI").err
    cli("block", "robots.txt", "-a", "GPTBot")
    assert (tmp_path / "robots.txt").read_text().count("drafts/") == 1
    assert "such as /private" in cli("allow", "robots.txt", "-a", "GPTBot").out


def test_verify_lists_first_what_search_loses():
    robots = RobotsFile("User-agent: *\nDisallow: /cart\nDisallow: /blog\nDisallow: /$")
    result = robots.verify(
        [
            ("Googlebot", "/open", "blocked"),
            ("GPTBot", "/blog", "allowed"),
            ("bingbot", "/cart", "allowed"),
            ("search", "/blog/*", "allowed"),
            ("Googlebot", "/", "allowed"),
        ]
    )
    assert [failure.first.row for failure in result.failures] == [5, 4, 3, 1, 2]
    assert result.to_table()["row"] == sorted(result.to_table()["row"])
