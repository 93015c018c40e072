"""An answer that may hide a site's rules never passes a check."""

import pytest
from loopback import Answer, redirect
from robotsfile import RobotsFile

WITHHELD = [Answer(202), Answer(400), Answer(302), redirect("/login"), redirect("/robots.txt")]


def exit_codes(cli, tmp_path, site):
    (tmp_path / "open.txt").write_text("User-agent: *\nDisallow:\n")
    (tmp_path / "expect.csv").write_text("Googlebot,/shoes,allowed\n")
    commands = [
        ("lint", site.url),
        ("verify", site.url, tmp_path / "expect.csv"),
        ("diff", site.url, tmp_path / "open.txt"),
    ]
    return [cli(*command).returncode for command in commands]


@pytest.mark.parametrize("answer", WITHHELD)
def test_the_checks_are_incomplete_and_the_verdict_is_googles(cli, serve, tmp_path, answer):
    site = serve({"/robots.txt": answer, "/login": Answer(200)})
    assert exit_codes(cli, tmp_path, site) == [2, 2, 2]
    assert RobotsFile.fetch(site.url).can_fetch("/shoes", "Googlebot")


@pytest.mark.parametrize("answer", [Answer(200), Answer(404), redirect("/static/robots.txt")])
def test_an_empty_or_missing_file_hides_nothing(cli, serve, tmp_path, answer):
    site = serve({"/robots.txt": answer, "/static/robots.txt": Answer(200)})
    assert exit_codes(cli, tmp_path, site) == [0, 0, 0]
