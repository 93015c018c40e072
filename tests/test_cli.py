import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import demo_site
import pytest
import robotsfile
from click.testing import CliRunner
from loopback import RULES, Answer
from robotsfile.cli import EXAMPLES, main
from robotsfile.cli.lint import lint as lint_command

HOSTILE = """User-agent: \x1b]0;x\x07[red]
User-agent: *
Disallow: /a # \x1b[2J
Disallow: \x9b2J%0A::error::
Sitemap: \x1b[1m
"""


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("check /open -r -", 0),
        ("check /open /private -r -", 1),
        ("check /private -r - --expect blocked", 0),
        ("check /open /private -r - --expect blocked", 1),
        ("show -", 0),
        ("lint -", 0),
        ("lint bad.txt", 1),
        ("lint bad.txt --ignore no-leading-slash", 0),
        ("lint bad.txt --ignore no-leading-slash --fail-on warning", 1),
        ("lint bad.txt --select unknown-directive", 0),
        ("lint --explain merged-groups", 0),
        ("diff bad.txt bad.txt", 0),
        ("diff bad.txt -", 1),
        ("crawlers", 0),
    ],
)
def test_exit_codes(cli, tmp_path, arguments, code):
    (tmp_path / "bad.txt").write_text("User-agent: *\nDisallow: a\nBlock: /b")
    result = cli(*arguments.split(), stdin=RULES)
    assert (result.returncode, bool(result.out)) == (code, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("show robots.txt", "No such file"),
        ("show .", "directory"),
        (
            "check -r - --urls http://me:secret@localhost/list",
            "'http://localhost/list': No such file",
        ),
        ("check page.html -r -", "starts with /"),
        ("check /a", "names no site"),
        ("check /a -r - -a /b", "swapped"),
        ("diff - -", "only once"),
        ("lint - --select nonsense", "nonsense"),
        ("lint - --fix", "--diff"),
        ("audit nonsense", "names no site"),
        ("check http://localhost/ --timeout 0", "timeout"),
    ],
)
def test_failures_name_their_cause(cli, arguments, cause):
    result = cli(*arguments.split(), stdin="# No rules")
    assert result.returncode == 2 and cause in result.err


def test_check_of_a_live_site(cli, serve):
    site = serve({"/robots.txt": RULES})
    result = cli(
        "check", site.url.replace("//", "//me:secret@") + "/private", "-a", "GPTBot", "-a", "CCBot"
    )
    for part in (
        "Blocked",
        "> 2 | Disallow: /private",
        "no group names CCBot",
        "HTTP 200",
        "not indexing",
        "bingbot",
    ):
        assert part in result.out
    assert "secret" not in result.out and len(site.hits) == 1

    (verdict,) = json.loads(cli("check", f"{site.url}/private", "-f", "json").out)["verdicts"]
    assert (verdict["allowed"], verdict["line"], verdict["robots"]["response"]["status"]) == (
        False,
        2,
        200,
    )


def test_an_unreachable_site_is_blocked_but_cannot_be_compared(cli, serve):
    url = serve({"/robots.txt": Answer(503)}).url
    assert [
        cli(*command).returncode for command in (["check", url], ["lint", url], ["diff", url, "-"])
    ] == [1, 1, 2]


def test_a_draft_against_production_leads_with_what_matters(cli, serve):
    result = cli(
        "diff",
        serve({"/robots.txt": RULES}).url,
        "-",
        stdin=f"{RULES}Disallow: /a\nUser-agent: Googlebot\nDisallow: /",
    )
    assert result.out.startswith("This edit blocks Google from the whole site.\n")


def test_the_url_of_a_draft_means_that_file(cli, serve):
    url = serve({"/robots.txt": RULES, "/draft.txt": f"{RULES}Disallow: /a"}).url
    assert [
        cli("diff", url, url + path).returncode for path in ("/page", "/draft.txt", "/gone.txt")
    ] == [0, 1, 2]


def test_lint_fetches_a_misplaced_file_where_it_is(cli, serve):
    assert (
        "wrong-location"
        in cli("lint", serve({"/blog/robots.txt": RULES}).url + "/blog/robots.txt").out
    )


@pytest.mark.parametrize("command", ["check /a -r -", "show -", "diff - empty.txt"])
@pytest.mark.parametrize("form", ["text", "json", "csv", "html"])
def test_a_void_file_is_warned_of(cli, tmp_path, command, form):
    (tmp_path / "empty.txt").touch()
    result = cli(*command.split(), "-f", form, stdin=RULES.encode("utf-16"))
    assert "UTF-16" in result.out + result.err


@pytest.mark.parametrize(
    "command",
    [
        "check /a -r -",
        "show -",
        "show - -f csv",
        "show - -f json",
        "lint - -v",
        "lint - -f github",
        "lint - --diff --unsafe-fixes",
        "diff - empty.txt",
    ],
)
def test_escape_sequences_never_reach_the_terminal(cli, tmp_path, command):
    (tmp_path / "empty.txt").touch()
    result = cli(*command.split(), stdin=HOSTILE)
    assert result.out and (result.out + result.err).replace("\n", "").isprintable()


@pytest.mark.parametrize("command", ["check /a -r -", "lint -"])
def test_colour_follows_the_environment(cli, command):
    forced = {"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": ""}
    assert "\x1b[" in cli(*command.split(), stdin=HOSTILE, env=forced).out
    assert "\x1b[" not in cli(*command.split(), stdin=HOSTILE, env=forced | {"NO_COLOR": "1"}).out


def test_a_locale_that_is_not_utf8(cli):
    legacy = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    result = cli("check", "/ツ", "-r", "-", stdin="User-agent: *\nDisallow: /ツ", env=legacy)
    assert result.returncode == 1 and "Disallow: /ツ" in result.out


def test_a_closed_pipe_is_quiet(tmp_path):
    (tmp_path / "robots.txt").write_text(RULES)
    (tmp_path / "urls.txt").write_text("/a\n" * 200_000)
    command = [
        sys.executable,
        "-m",
        "robotsfile",
        "check",
        "--urls",
        "urls.txt",
        "-r",
        "robots.txt",
    ]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize(
    ("command", "label"),
    [
        ("audit URL", b"Auditing sites"),
        ("check --urls -", b"Checking URLs"),
        ("sitemap URL/map.xml", b"Reading sitemaps"),
        ("page URL", b"Checking the page"),
    ],
)
def test_progress_is_shown_on_a_terminal(serve, command, label):
    url = serve({"/robots.txt": Answer(200, RULES, delay=0.3)}).url
    screen, terminal = pytest.importorskip("pty").openpty()
    arguments = [sys.executable, "-m", "robotsfile", *command.replace("URL", url).split()]
    result = subprocess.run(
        arguments,
        input=url.encode(),
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        timeout=60,
    )
    os.write(terminal, b".")
    assert label in os.read(screen, 4096) and label not in result.stdout
    os.close(screen)
    os.close(terminal)


def test_info_is_hidden_but_counted(cli):
    text = f"{RULES}Disallow: /private/a"
    assert cli("lint", "-", stdin=text).out.endswith("\n1 info (show info with -v).\n")
    assert "redundant-rule" in cli("lint", "-", "-v", stdin=text).out


def test_annotations_keep_text_as_text(cli, tmp_path):
    (tmp_path / "a,b.txt").write_text("User-agent: *\nDisallow: x%0A[y]{0}")
    (line,) = cli("lint", "a,b.txt", "-f", "github").out.splitlines()
    assert line.startswith("::error file=a%2Cb.txt,line=2,col=11,title=no-leading-slash::'x%250A")

    (result,) = json.loads(cli("lint", "a,b.txt", "-f", "sarif").out)["runs"][0]["results"]
    assert result["message"]["text"].startswith("'x%0A\\[y\\]{{0}}'")
    assert result["locations"][0]["physicalLocation"]["region"] == {
        "startLine": 2,
        "startColumn": 11,
        "endLine": 2,
        "endColumn": 21,
    }


def test_csv_cells_are_never_formulas(cli):
    assert (
        ",'=cmd()," in cli("show", "-", "-f", "csv", stdin="User-agent: =cmd()\nDisallow: /a").out
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("names", "code", "said"),
    [
        ("Googlebot,GPTBot", 1, "for GPTBot"),
        ("ai", 1, "GPTBot"),
        ("search, mybot", 0, "mybot"),
        ("Googelbot", 2, "did you mean 'Googlebot'"),
        ("serach", 2, "did you mean 'search'"),
        ("Googelbot/1", 0, "for Googelbot"),
        ("GPTBat", 1, "for GPTBat"),
    ],
)
def test_crawlers_are_named_one_way_everywhere(cli, serve, tmp_path, names, code, said):
    text = "User-agent: GPTBot\nUser-agent: GPTBat\nDisallow: /"
    (tmp_path / "empty.txt").touch()
    site = serve({"/robots.txt": text}).url
    result = cli("check", "/", "-r", "-", "-a", names, stdin=text)
    assert result.returncode == code and said in result.out + result.err
    assert cli("check", site, "-a", names).returncode == code
    assert cli("diff", "empty.txt", site, "-a", names).returncode == code
    assert cli("audit", site, "--crawlers", names).returncode == code // 2 * 2


def test_a_command_for_one_crawler_refuses_a_set(cli, serve):
    assert "takes one crawler" in cli("page", serve().url, "-a", "ai").err


@pytest.mark.parametrize(
    "command",
    [
        *(
            f"{name} - -f {form}"
            for name in ("show", "lint -v", "diff empty.txt")
            for form in ("text", "json", "html")
        ),
        "lint - -f github",
        "show - https://me:secret@a.example/",
        "show - --timeout me:secret@a.example",
        "https://me:secret@a.example/",
        "check -r - --urls list.csv",
    ],
)
def test_passwords_are_never_shown(cli, tmp_path, command):
    (tmp_path / "empty.txt").touch()
    (tmp_path / "list.csv").write_text("URL,Source\n/a,see https://me:secret@a.example/")
    url = f"https://me:secret{'x' * 400}@a.example/map.xml"
    text = f"User-agent: *\nDisallow: /map\nSitemap: {url}\nSitemap {url}2\nLicense: {url}"
    result = cli(*command.split(), stdin=text)
    assert "a.example" in result.out + result.err or "lint" in command
    assert "secret" not in result.out + result.err


def test_a_table_too_wide_for_the_terminal_loses_nothing():
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    robotsfile.crawlers().write(screen := Terminal())
    assert all(name in screen.getvalue() for name in robotsfile.crawlers()["crawler"])


@pytest.mark.slow
def test_help_groups_the_commands_and_each_example_works(cli, tmp_path):
    for example in Path(demo_site.__file__).parent.glob("*.[tcl][xso][tvg]"):
        shutil.copy(example, tmp_path)
    subprocess.run(
        [sys.executable, Path(demo_site.__file__).with_name("sample_data.py")],
        cwd=tmp_path,
        check=True,
    )
    overview, site = cli("--help").out, demo_site.serve()
    assert "Change a file:" in overview and "..." not in overview.partition("Test a file:")[2]
    for name, example in EXAMPLES.items():
        assert f"robotsfile {name} {example}" in cli(name, "--help").out
        if name != "serve":
            assert cli(name, *example.replace("example.com", site).split()).returncode < 2, name


def test_any_result_goes_to_a_file_that_is_not_an_input(cli, tmp_path):
    (tmp_path / "robots.txt").write_text(text := "Disallow: /a")
    assert cli("lint", "robots.txt", "-o", "out.sarif").returncode == 1
    assert json.loads((tmp_path / "out.sarif").read_text())["version"] == "2.1.0"
    assert cli("lint", "missing.txt", "-o", "out.sarif").returncode == 2
    assert (tmp_path / "out.sarif").stat().st_size > 0
    for name in ("./robots.txt", "out.xlsx"):
        assert cli("show", "robots.txt", "-o", name).returncode == 2
    assert (tmp_path / "robots.txt").read_text() == text


def test_a_file_that_comes_from_another_site_says_so(cli, serve):
    production = serve({"/robots.txt": "User-agent: *\nDisallow:"})
    moved = Answer(302, headers={"Location": f"{production.url}/robots.txt"})
    result = cli("lint", serve({"/robots.txt": moved}).url)
    assert f"so {production.url}/robots.txt was read" in result.err


def test_a_bug_is_no_finding_and_shows_no_traceback(monkeypatch):
    def fail(**options):
        raise KeyError("secret")

    monkeypatch.setattr(lint_command, "callback", fail)
    result = CliRunner().invoke(main, ["lint", "-"])
    assert result.exit_code == 2
    assert "has a bug (KeyError in test_cli.py" in result.stderr and "secret" not in result.stderr
