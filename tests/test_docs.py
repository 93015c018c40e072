"""Runs the manual. `.ci/run` runs the README's two set-up commands, and test_lint.py the checks."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import demo_site
import pytest
from platforms import IS_WINDOWS
from robotsfile import OutOfScopeError, RobotsFile

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)


def run_commands(block):
    if IS_WINDOWS and re.search(r"^\$ (cp|cat|.*')", block, re.M):
        pytest.skip("the rest of this page is written for a Unix shell")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
        result = subprocess.run(
            command,
            shell=True,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | {"PATH": path},
        )
        assert result.returncode < 2, result.stderr
        assert doctest.OutputChecker().check_output(expected, result.stdout, doctest.ELLIPSIS), (
            result.stdout
        )


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```" in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_every_code_block_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples", tmp_path / "examples"))
    text = page.read_text("utf-8").replace(
        "localhost:8309", demo_site.serve().removeprefix("http://")
    )
    names = {}
    for language, block in BLOCK.findall(text):
        if language == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert doctest.DocTestRunner().run(test, clear_globs=False).failed == 0
            names = test.globs
        elif language == "python":
            exec(block, names)
        elif language == "console":
            run_commands(block)
        else:
            assert (page.name, language) in [
                ("README.md", "sh"),
                ("README.md", "powershell"),
                ("edit-in-the-browser.md", "text"),
                ("log-formats.md", "text"),
                ("guard-in-ci.md", "yaml"),
                ("matching.md", "robots"),
                ("diagnostics.md", "robots"),
            ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text("utf-8")))
    for name, anchor in links:
        assert (target := page.parent / name if name else page).exists()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in target.read_text("utf-8").lower()


def matching_rows():
    """Each row of each table, with the last example file above it."""
    text = (ROOT / "docs/matching.md").read_text("utf-8")
    example = None
    for block, table in re.findall(r"^```robots\n(.*?)^```|((?:^\|[^\n]*\n)+)", text, re.M | re.S):
        example = block or example
        rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()]
        yield from ((example, dict(zip(rows[0], row, strict=True))) for row in rows[2:])


def code(cell):
    return re.findall(r"`(.*?)`", cell)


def group(rules, dialect="google"):
    return RobotsFile("\n".join(["User-agent: *", *rules]), dialect=dialect)


def word(verdict):
    return "allowed" if verdict else "blocked"


@pytest.mark.parametrize(
    ("example", "row"),
    list(matching_rows()),
    ids=lambda value: str(value)[:40] if isinstance(value, dict) else "",
)
def test_each_row_of_the_matching_page(example, row):
    match row:
        case {"Crawler": crawler, "Path": path}:
            verdict = RobotsFile(example).check(*code(path), *code(crawler))
            assert (word(verdict), str(verdict.line or "")) == (row["Verdict"], row["Line"])
        case {"Argument": header, "Name": name}:
            assert [group([]).check("/", *code(header)).crawler] == code(name)
        case {"Rule": rule, "Matches": matching, "Does not match": others}:
            allowed = group([f"Disallow: {code(rule)[0]}"]).can_fetch_many(
                code(matching + others), "a"
            )
            assert allowed == [False] * len(code(matching)) + [True] * len(code(others))
        case {"Rules": rules, "Path": path}:
            found = [
                word(group(code(rules), dialect).check(*code(path), "a"))
                for dialect in ("google", "rfc9309")
            ]
            assert found == [row["Verdict"], row.get("Under `rfc9309`", row["Verdict"])]
        case {"URL": url, "Compared as": path}:
            assert [group([]).check(*code(url), "a").path] == code(path)
        case {"File": url, "Covers": covered, "Does not cover": others}:
            robots = RobotsFile("", *code(url))
            assert all(robots.can_fetch_many(code(covered), "a"))
            for other in code(others):
                with pytest.raises(OutOfScopeError):
                    robots.check(other, "a")
        case _:
            for status in row["Status"].split(", "):
                robots = RobotsFile.from_response(
                    None if status == "none" else int(status), "User-agent: *\nDisallow: /"
                )
                verdict = robots.check("/", "a")
                assert [word(verdict), verdict.reason] == [row["Verdict"], *code(row["Reason"])]
