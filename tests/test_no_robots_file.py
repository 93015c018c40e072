"""Nothing passes on what is not a robots.txt."""

import os
import pickle

import pytest
from loopback import RULES, Answer, redirect
from platforms import unix_only
from robotsfile import Client, RobotsFile, _core
from robotsfile.net.addresses import is_on_this_machine

NEXT_JS = """import type { MetadataRoute } from 'next'

export default function robots(): MetadataRoute.Robots {
  return {
    rules: {
      userAgent: '*',
      allow: '/',
      disallow: '/private/',
    },
    sitemap: 'https://a.example/sitemap.xml',
  }
}
"""
OTHER_CONTENT = [
    ("<!DOCTYPE html><html>500</html>", "html-body"),
    (NEXT_JS, "source-code"),
    (f"<?php\nheader('Content-Type: text/plain');\n?>\n{RULES}", "source-code"),
    (f'def robots():\n    return """\n{RULES}"""\n', "source-code"),
    ('{\n  "error": "Not found",\n  "status": 404\n}', "no-records"),
    ("verdict,url\nallowed,https://a.example/\nallowed,https://a.example/b\n", "no-records"),
    ("Internal Server Error\nPlease try again later\n", "no-records"),
]
OPEN_HOME = [("Googlebot", "/", "allowed")]


@pytest.mark.parametrize(("content", "code"), OTHER_CONTENT)
def test_other_content_is_one_error_and_verifies_nothing(content, code):
    robots = RobotsFile(content)
    assert [(found.code, found.severity) for found in robots.diagnostics()] == [(code, "error")]
    assert _core.hides_rules(robots)
    result = robots.verify(OPEN_HOME)
    assert not result and not result.complete and result.outcomes[0].holds is None
    assert [note.code for note in result.notes] == [code, "rules-not-seen"]
    assert "could not be verified" in result.summary().text


@pytest.mark.parametrize(
    "content",
    [
        "",
        "# export default {\n# }\n",
        "Sitemap: https://a.example/sitemap.xml",
        f"Warning: cannot modify header information\n{RULES}",
        f"{RULES}<script>\nvar a = {{\n}};\n</script>",
    ],
)
def test_a_real_file_is_not_taken_for_other_content(content):
    robots = RobotsFile(content)
    assert not _core.hides_rules(robots) and robots.verify(OPEN_HOME)


def test_no_real_file_is_taken_for_code_or_data(sites, odd_files, recent_files):
    for content in [*(row["content"] for row in sites + odd_files), *recent_files]:
        problem = _core.file_problem(RobotsFile(content))
        assert problem is None or problem.code not in ("source-code", "no-records")


@pytest.mark.parametrize("status", [400, 401, 403, 404, 405, 406, 410, 421, 451, 499])
def test_a_refusal_hides_the_rules_and_a_404_does_not(status):
    robots, hides = RobotsFile.from_response(status, ""), status not in (404, 410)
    assert _core.hides_rules(robots) == hides and robots.verify(OPEN_HOME).complete != hides
    verdict = robots.check("/", "Googlebot")
    assert (verdict.allowed, verdict.reason) == (True, "no-robots-file")
    assert ("refused" in verdict.grounds) == hides == bool(robots.diagnostics())


def test_a_server_that_rejects_the_host_name_does_not_pass(serve, cli, tmp_path):
    app = serve({"/robots.txt": Answer(400, "Invalid HTTP_HOST header")})
    (tmp_path / "open.txt").write_text("User-agent: *\nDisallow:\n")
    assert cli("verify", app.url, "-", stdin="Googlebot,/,allowed").returncode == 2
    assert cli("diff", "open.txt", app.url).returncode == 2
    assert "accepts this host name" in cli("lint", app.url).out


def test_a_web_page_with_a_group_in_it_verifies_nothing_either():
    robots = RobotsFile(f"<html><pre>\n{RULES}</pre>")
    assert not _core.hides_rules(robots) and not robots.verify(OPEN_HOME).complete


def test_the_exit_codes_on_source_code(cli, tmp_path):
    (tmp_path / "robots.ts").write_text(NEXT_JS)
    assert cli("lint", "robots.ts").returncode == 1
    assert cli("verify", "robots.ts", "-", stdin="Googlebot,/,allowed").returncode == 2
    assert cli("verify", "robots.ts", "-", stdin="Googlebot,/a,blocked").returncode == 1


@pytest.mark.parametrize(
    "command", [["lint", "-"], ["show", "-"], ["diff", "empty.txt", "-"], ["tidy", "--diff", "-"]]
)
def test_an_empty_standard_input_is_an_error(cli, tmp_path, command):
    (tmp_path / "empty.txt").touch()
    result = cli(*command, stdin="")
    assert result.returncode == 2 and "<stdin> is empty" in result.err


@unix_only("/dev/fd")
def test_an_empty_pipe_with_a_name_is_an_error(cli):
    reader, writer = os.pipe()
    os.close(writer)
    result = cli("lint", f"/dev/fd/{reader}", pass_fds=[reader])
    os.close(reader)
    assert result.returncode == 2 and "is empty" in result.err


def test_an_empty_pipe_is_an_error_but_an_empty_file_is_not(cli, tmp_path):
    assert cli("lint", "-", stdin="\n").returncode == 2
    (tmp_path / "empty.txt").touch()
    assert cli("lint", "empty.txt").returncode == 0


@pytest.mark.parametrize(
    ("end", "code"),
    [
        (Answer(200, "<html><body>Sign in"), "html-body"),
        (Answer(200, '{"error": "Sign in"}'), "no-records"),
        (Answer(401, ""), "robots-unreachable"),
        (Answer(403, ""), "robots-unreachable"),
        (Answer(404, ""), "robots-unreachable"),
    ],
)
def test_a_redirect_away_from_the_file_is_named_as_the_cause(serve, end, code):
    server = serve({"/signin?next=/robots.txt": end, "/signin": end})
    target = server.url.replace("//", "//me:secret@") + "/signin?next=/robots.txt"
    server.routes["/robots.txt"] = redirect(target)
    robots = pickle.loads(pickle.dumps(Client().robots(server.url)))
    (finding,) = robots.diagnostics()
    cause = f"robots.txt redirects to {server.url}/signin,"
    assert finding.code == code and cause in finding.message and "Exempt" in finding.help
    assert cause in robots.notes[0] and "Exempt" in robots.notes[0].advice
    assert "secret" not in repr(robots) + repr(robots.diagnostics())


def test_a_redirect_to_a_real_file_or_to_another_robots_txt_is_no_fault(serve):
    moved = serve({"/robots.txt": redirect("/rules"), "/rules": RULES})
    missing = serve({"/robots.txt": Answer(404, "")})
    twin = serve({"/robots.txt": redirect(f"{missing.url}/robots.txt")})
    assert not Client().robots(moved.url).notes and not Client().robots(twin.url).notes


def test_an_unreachable_file_says_where_a_redirect_led(serve, cli):
    app = serve()
    secure = app.url.replace("http:", "https:") + "/robots.txt"
    app.routes["/robots.txt"] = redirect(f"{secure}?token=secret")
    robots = Client().robots(app.url)
    texts = [
        robots.diagnostics()[0].message,
        robots.check("/", "Googlebot").grounds,
        cli("verify", app.url, "-", stdin="Googlebot,/,allowed").err,
    ]
    assert all(f", after a redirect to {secure})" in text for text in texts), texts


def test_verify_gives_a_login_page_as_the_cause_before_any_failure(serve, cli):
    app = serve({"/robots.txt": redirect("/login"), "/login": "<html><body>Sign in"})
    rows, cause = "Googlebot,/private,blocked", f"redirects to {app.url}/login"
    text = " ".join(cli("verify", app.url, "-", stdin=rows).out.split())
    assert text.index(cause) < text.index("Row 1")
    first, *_, last = cli("verify", app.url, "-", "-f", "github", stdin=rows).out.splitlines()
    assert first.startswith("::error ") and cause in first and "Row 1" in last


@pytest.mark.parametrize(("old", "code"), [(RULES, 1), ("User-agent: *\nDisallow:\n", 0)])
def test_a_diff_leads_with_the_404_of_the_new_version(serve, cli, tmp_path, old, code):
    (tmp_path / "old.txt").write_text(old)
    result = cli("diff", "old.txt", serve().url)
    assert "The new version has no robots.txt (HTTP 404)" in result.out.splitlines()[0]
    assert result.returncode == code and ("/private" in result.out) == bool(code)


PRODUCTION = "http://shop.example/robots.txt"


@pytest.fixture
def through_proxy(serve, cli):
    """Runs a command for which a loopback proxy plays the public sites."""
    proxy = serve({PRODUCTION: RULES, "http://staging.example/robots.txt": redirect(PRODUCTION)})
    env = {"http_proxy": proxy.url, "no_proxy": "127.0.0.1"}
    return lambda *arguments: cli(*arguments, stdin="Googlebot,/private,blocked", env=env)


def test_a_local_app_does_not_pass_with_the_file_of_production(serve, through_proxy, tmp_path):
    (tmp_path / "old.txt").write_text(RULES)
    app = serve({"/robots.txt": redirect(PRODUCTION)}).url
    for command in (["lint", app], ["verify", app, "-"], ["diff", "old.txt", app]):
        result = through_proxy(*command)
        assert result.returncode == 2 and f"{PRODUCTION}, which is not on this" in result.err
    assert through_proxy("show", app).returncode == 0


def test_other_redirects_are_followed_unless_a_file_would_meet_itself(serve, through_proxy):
    local = serve({"/robots.txt": RULES}).url
    app = serve({"/robots.txt": redirect(f"{local}/robots.txt")}).url
    for new, old in ((app, local), ("http://staging.example", "http://shop.example")):
        assert through_proxy("verify", new, "-").returncode == 0
        result = through_proxy("diff", old, new)
        assert result.returncode == 2 and "compared with itself" in result.err
    assert through_proxy("diff", local, "http://staging.example").returncode == 0


def test_which_hosts_are_on_this_machine():
    local = ["localhost", "app.localhost.", "127.1.2.3", "0.0.0.0", "[::1]", "[::ffff:7f00:1]"]
    others = ["localhost.example", "10.0.0.1", "web"]
    assert [host for host in local + others if is_on_this_machine(f"http://{host}:80/")] == local
