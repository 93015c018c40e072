"""The workbench in Chromium, against a real `serve` and a real JupyterLab."""

import http.client
import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
from urllib.parse import urlsplit

import pytest
import robotsfile
from loopback import RULES, Answer, hang_up
from platforms import OWN_CONSOLE, press_ctrl_c
from test_displays import HOSTILE

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=20_000)
MINE = "User-agent: *\nDisallow: /mine\n"


@pytest.fixture
def start(tmp_path):
    processes = []

    def run(*arguments):
        command = [sys.executable, "-m", "robotsfile", "serve", "--no-browser", *arguments]
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, cwd=tmp_path, **OWN_CONSOLE
        )
        process.url = process.stdout.readline().split()[-1]
        processes.append(process)
        return process

    yield run
    for process in processes:
        process.kill()
        process.communicate()


class Bench:
    """Each attribute is the part of that name."""

    def __init__(self, page):
        self.page = page

    def __getattr__(self, name):
        return self.page.locator(f"[data-part={name.replace('_', '-')}]")

    def click(self, label):
        self.page.locator(".rf-workbench").get_by_role("button", name=label, exact=True).click()

    def fetch(self, address):
        self.address.fill(address)
        self.address.press("Enter")

    def settle(self):
        expect(self.page.locator(".rf-workbench")).to_have_attribute("aria-busy", "false")

    def downloaded(self):
        with self.page.expect_download() as download:
            self.click("Download")
        return download.value.path().read_bytes()


@pytest.fixture
def bench(page, start):
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
    page.on("request", lambda one: "//127.0.0.1:" in one.url or faults.append(one.url))
    bench = Bench(page)
    bench.server = start()
    page.goto(bench.server.url)
    yield bench
    assert faults == []


def test_the_example_is_tested_fixed_edited_and_undone(bench, tmp_path):
    bench.click("Try an example")
    expect(bench.verdicts).to_contain_text("Blocked /search?q=shoes for Googlebot")
    expect(bench.lines.locator(".rf-decides")).to_contain_text("4Disallow: /search← blocks")
    expect(bench.summary).to_have_text("2 errors, 1 warning.")
    example = bench.text.input_value()

    bench.lines.get_by_title("write '/drafts/'").click()
    expect(bench.changes).to_contain_text("line 7, Disallow: /drafts/")
    bench.click("Fix: end the group")
    expect(bench.changes).to_contain_text("opens the site to Bing")
    bench.click("Make the safe fixes")
    expect(bench.text).to_have_value(re.compile(r"\nDisallow: /\*\.pdf"))
    bench.whom.fill("ClaudeBot")
    bench.click("Block")
    expect(bench.edit_status).to_contain_text("The whole site is now blocked for ClaudeBot")
    bench.click("Tidy")
    expect(bench.text).to_have_value(re.compile("GPTBot\nUser-agent: ClaudeBot"))

    bench.urls.fill("/shoes\n/drafts/1")
    expect(bench.verdicts).to_contain_text("1 blocked, 1 allowed")
    bench.click("Go to line 7")
    assert bench.text.evaluate("area => area.value.slice(area.selectionStart)").startswith(
        "Disallow: /drafts/"
    )
    for _ in range(5):
        bench.text.press("Control+z")
    expect(bench.text).to_have_value(example)
    bench.click("Redo")
    bench.click("Go back to it")
    expect(bench.changes).to_have_text("You have changed nothing yet.")
    assert list(tmp_path.iterdir()) == []


def test_no_fetch_loses_the_users_text(bench, serve):
    bench.text.fill(MINE)
    for answer, words in (
        (Answer(503), "HTTP 503"),
        (hang_up, "hung up"),
        (Answer(404), "no file"),
    ):
        bench.fetch(serve({"/robots.txt": answer}).url)
        expect(bench.fetch_status).to_contain_text(words)
        expect(bench.text).to_have_value(MINE)
    bench.fetch("not a site")
    expect(bench.fetch_status.locator("p.rf-bad")).to_be_visible()
    bench.fetch(serve({"/robots.txt": RULES}).url)
    expect(bench.text).to_have_value(RULES)
    bench.click("Undo")
    expect(bench.text).to_have_value(MINE)


@pytest.mark.parametrize("status", [200, 500])
def test_typing_during_a_slow_fetch_loses_neither(bench, serve, status):
    released = threading.Event()

    def slowly(handler):
        released.wait(30)
        handler._send(Answer(status, RULES))

    bench.fetch(serve({"/robots.txt": slowly}).url)
    bench.text.fill("User-agent: *\nDisallow: /")
    expect(bench.verdicts).to_contain_text("Blocked")
    released.set()
    words = "you have edited since" if status == 200 else "HTTP 500"
    expect(bench.fetch_status).to_contain_text(words)
    bench.text.press_sequentially("a")
    expect(bench.verdicts).to_contain_text("Allowed")
    expect(bench.fetch_status).to_contain_text(words)
    if status == 200:
        bench.click("Load it")
        expect(bench.text).to_have_value(RULES)


def test_a_hosted_draft_is_that_file_and_an_edit_keeps_the_site(bench, serve):
    site = serve({"/robots.txt": RULES, "/draft.txt": MINE})
    bench.fetch(f"{site.url}/draft.txt")
    expect(bench.text).to_have_value(MINE)
    bench.urls.fill("https://other.example/a")
    bench.text.press_sequentially(" ")
    bench.settle()
    expect(bench.verdicts).to_contain_text("is not covered by")
    bench.click("Use for any site")
    expect(bench.verdicts).to_contain_text("Allowed")


def test_untouched_bytes_stay_through_typing_fixes_and_a_reload(bench, page, tmp_path):
    content = b"\xef\xbb\xbfUser-agent: *\r\n\r\n\nDisallow: /caf\xe9\rDissallow: /\xc3\xa9\0\n"
    (tmp_path / "old.txt").write_bytes(content)
    bench.picker.set_input_files(tmp_path / "old.txt")
    bench.urls.fill("/caf%E9")
    expect(bench.verdicts).to_contain_text("Blocked")
    bench.text.press("Control+Home")
    for key in ("#", "Enter", "ArrowDown", "Enter", "ArrowDown", "ArrowDown", "End", " ", "#"):
        bench.text.press(key)
    page.reload()
    expect(bench.changes).to_contain_text("No verdict changes")
    edited = content.replace(b"User-agent: *\r\n", b"#\r\nUser-agent: *\r\n\r\n")
    assert bench.downloaded() == edited.replace(b"\xe9", b"\xe9 #")
    bench.click("Copy")
    expect(bench.edit_status).to_contain_text("Use Download")
    bench.click("Go back to it")
    assert bench.downloaded() == content


def test_pasted_text_is_the_start_and_can_be_copied(bench, page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", RULES)
    bench.text.press("Control+v")
    expect(bench.start_name).to_have_text("the text that you pasted")
    bench.text.press_sequentially("Disallow: /b")
    expect(bench.changes).to_contain_text("line 3, Disallow: /b")
    bench.click("Copy")
    expect(bench.edit_status).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == f"{RULES}Disallow: /b"


def test_a_moved_line_keeps_its_bytes_and_a_fix_is_undone_by_key(bench, tmp_path):
    (tmp_path / "old.txt").write_bytes(b"Disallow: /caf\xe9\nUser agent: *\n")
    bench.picker.set_input_files(tmp_path / "old.txt")
    expect(bench.text).not_to_be_empty()
    for key in ("Control+Home", "Shift+ArrowDown", "Control+x", "Control+End", "Control+v"):
        bench.text.press(key)
    bench.settle()
    bench.lines.get_by_title("write 'User-agent'").click()
    expect(bench.edit_status).to_contain_text("changes nothing for crawlers")
    bench.page.keyboard.press("Control+z")
    assert bench.downloaded() == b"User agent: *\nDisallow: /caf\xe9\n"


def test_a_new_tab_gets_the_text_that_was_edited_last(bench, page):
    other = Bench(page.context.browser.new_page())
    other.page.goto(bench.server.url)
    bench.text.fill(MINE)
    bench.settle()
    other.urls.fill("/a")
    other.settle()
    third = Bench(page.context.browser.new_page())
    third.page.goto(bench.server.url)
    expect(third.text).to_have_value(MINE)
    third.settle()
    expect(third.other_status).to_be_empty()


def test_a_stale_tab_offers_the_text_that_it_replaces(bench, page):
    stale = Bench(page.context.browser.new_page())
    stale.page.goto(bench.server.url)
    stale.settle()
    bench.text.fill(MINE)
    bench.settle()
    expect(bench.other_status).to_be_empty()
    page.close()
    stale.text.press_sequentially("##")
    expect(stale.other_status).to_contain_text("another tab")
    stale.page.reload()
    stale.click("Load that text")
    expect(stale.text).to_have_value(MINE)


def test_a_tab_hears_of_another_as_soon_as_it_is_entered(bench, page):
    idle = Bench(page.context.browser.new_page())
    idle.page.goto(bench.server.url)
    idle.settle()
    bench.text.fill(MINE)
    bench.settle()
    idle.text.focus()
    idle.click("Drop it")
    expect(idle.other_status).to_be_empty()


def test_a_draft_outlives_a_restart_on_the_same_port(bench, page, start, tmp_path):
    (tmp_path / "robots.txt").write_text(RULES)
    bench.text.fill(MINE)
    for arguments in ([], ["robots.txt"]):
        bench.server.kill()
        bench.server.wait()
        bench.server = start("--port", str(urlsplit(bench.server.url).port), *arguments)
        page.goto(bench.server.url)
        expect(bench.text).to_have_value(RULES if arguments else MINE)
    page.reload()
    bench.click("Load that text")
    expect(bench.text).to_have_value(MINE)
    expect(bench.other_status).to_be_empty()


def test_one_line_is_read_as_a_list_would_be_and_a_proof_ends_with_an_edit(bench):
    bench.text.fill("User-agent: *\nDisallow: /*.pdf$")
    for line, words in {
        "/x.pdf\t12": "1 blocked",
        "/a /b.pdf": "several URLs",
        "/Smith, John.pdf": "1 blocked",
        "/a.pdf,940,7200": "or a heading above columns",
        "/a b?ids=1,2": "Allowed /a",
    }.items():
        bench.urls.fill(line)
        expect(bench.verdicts).to_contain_text(words)
    bench.click("Block")
    expect(bench.edit_status).to_contain_text("is now blocked")
    bench.text.press_sequentially("#")
    expect(bench.edit_status).to_be_empty()


def test_a_late_answer_never_replaces_a_newer_one(bench, page):
    bench.text.fill(RULES)
    bench.settle()
    held = []
    page.route("**", lambda route: held.append(route), times=1)
    bench.urls.fill("/private")
    bench.urls.fill("/open")
    bench.crawlers.focus()
    expect(bench.verdicts).to_contain_text("Allowed /open")
    with page.expect_response("**") as late:
        held[0].continue_()
    assert "Blocked" in late.value.json()["verdicts"]
    page.wait_for_timeout(200)
    assert "Allowed /open" in " ".join(bench.verdicts.inner_text().split())


def test_a_server_that_has_stopped_leaves_no_verdict_but_the_text(bench):
    bench.text.fill(MINE)
    expect(bench.verdicts).to_contain_text("Allowed")
    press_ctrl_c(bench.server)
    assert bench.server.wait(20) == 0
    bench.text.press_sequentially("#")
    expect(bench.verdicts).to_contain_text("has stopped")
    assert bench.downloaded() == f"{MINE}#".encode()


def test_hostile_text_stays_text_and_fits_a_phone(bench, page):
    page.set_viewport_size({"width": 360, "height": 700})
    bench.text.fill(HOSTILE)
    bench.urls.fill("/<img/src=x>\n/" + "long" * 100)
    bench.crawlers.fill("<img/src=x>/1, search")
    bench.settle()
    assert page.locator("main :is(img, script, a, [onerror])").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    unnamed = r"^\s*- (button|textbox|combobox|region)(:|$| \[)"
    assert not re.search(unnamed, page.locator("main").aria_snapshot(), re.M)


def test_only_its_own_page_may_drive_the_server(start, serve):
    address, site = urlsplit(start().url), serve({"/robots.txt": RULES})
    path, own = f"/?{address.query}", {"Origin": f"http://{address.netloc}"}
    fetch = json.dumps({"action": "fetch", "address": site.url})

    def ask(method, path, headers, body=fetch):
        connection = http.client.HTTPConnection(address.netloc, timeout=20)
        connection.request(method, path, body if method == "POST" else None, headers)
        return connection.getresponse()

    for method, target, headers in (
        ("GET", "/", {}),
        ("GET", path, {"Host": "evil.example"}),
        ("POST", "/?token=%C3%A9", own),
        ("POST", path, {}),
        ("POST", path, {"Origin": site.url}),
        ("POST", path, {"Origin": "http://evil.example", "Host": "evil.example"}),
    ):
        assert ask(method, target, headers).status == 403
    assert ask("POST", path, own | {"Content-Length": str(1 << 30)}).status == 413
    assert site.hits == []
    for body in ("{", "[" * 100_000, '{"action": "review", "file": 3}', b"\xff"):
        assert "failure" in json.load(ask("POST", path, own, body))
    assert json.load(ask("POST", path, own))["file"]["source"] == RULES
    assert "default-src 'none'" in ask("GET", path, {}).headers["Content-Security-Policy"]


def test_serve_names_what_keeps_it_from_starting(cli, serve, tmp_path):
    taken = serve({"/robots.txt": Answer(503)})
    (tmp_path / "huge.txt").write_bytes(b"#" * (3 << 20))
    for arguments, cause in (
        (["--port", taken.server_port], "cannot be used"),
        ([taken.url], "HTTP 503"),
        (["huge.txt"], "2 MiB"),
    ):
        result = cli("serve", "--no-browser", *arguments)
        assert (result.returncode, cause in result.err) == (2, True)


def test_the_widget_keeps_a_failed_fetch_as_a_failure():
    down = robotsfile.RobotsFile.from_response(503)
    assert robotsfile.tester(down, "/a", "GPTBot").robots is down


@pytest.fixture
def lab(tmp_path):
    pytest.importorskip("jupyterlab")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = [
        f"--port={port}",
        "--ip=127.0.0.1",
        "--IdentityProvider.token=t",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", *options],
        cwd=tmp_path,
        env=os.environ | {name: str(tmp_path / name) for name in folders},
    ) as process:
        while process.poll() is None and socket.socket().connect_ex(("127.0.0.1", port)):
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/lab/tree/a.ipynb?token=t"
        process.terminate()


def test_in_jupyterlab_the_edited_file_is_at_hand_in_python(lab, page, serve, tmp_path):
    import nbformat

    sources = [
        r"import robotsfile; t = robotsfile.tester(b'User-agent: *\r\nDisallow: /\xe9', '/a'); t",
        "t.robots.content",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "a.ipynb")
    page.goto(lab)
    expect(page.get_by_text("| Idle")).to_be_visible(timeout=90_000)

    def run(index):
        page.locator(".jp-Cell .cm-content").nth(index).click()
        page.keyboard.press("Control+Enter")

    run(0)
    bench = Bench(page)
    expect(bench.verdicts).to_contain_text("Allowed /a")
    bench.fetch(serve({"/robots.txt": RULES}).url)
    expect(bench.text).to_have_value(RULES)
    bench.text.press("Control+z")
    bench.text.press("Control+End")
    bench.text.press_sequentially("\nDisallow: /a$")
    expect(bench.verdicts).to_contain_text("Blocked /a")
    run(1)
    expect(page.locator(".jp-Cell").nth(1)).to_contain_text(r"Disallow: /\xe9\r\nDisallow: /a$'")
    assert page.locator(".jp-Cell").count() == 2
