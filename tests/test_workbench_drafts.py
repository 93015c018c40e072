"""The workbench loses no text: not to a fetch, a closed tab, a second tab or a restart."""

import json
from urllib.parse import urlsplit

import pytest
from loopback import RULES
from workbench_driver import MINE

pytest_plugins = ["workbench_driver"]
expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=20_000)


def restore(bench, words):
    bench.click("Drafts")
    bench.click("Open", bench.draft_items.locator("li", has_text=words))


def restart(open_tab, start_serve, *arguments):
    open_tab.server.kill()
    open_tab.server.wait()
    open_tab.server = start_serve(*arguments, port=urlsplit(open_tab.server.url).port)


@pytest.mark.parametrize("is_in_another_browser", [False, True])
def test_a_text_that_a_fetch_replaced_outlives_the_tab(open_tab, serve, is_in_another_browser):
    first = open_tab()
    first.text.fill(MINE)
    first.fetch(serve({"/robots.txt": RULES}).url)
    expect(first.fetch_status).to_contain_text("kept under Drafts")
    first.settle()
    first.page.close()
    second = open_tab(is_in_another_browser)
    expect(second.text).to_have_value(RULES)
    restore(second, "/mine")
    expect(second.text).to_have_value(MINE)


def test_two_tabs_each_leave_a_draft_that_outlives_serve(open_tab, start_serve):
    tabs = {"/one": open_tab(), "/two": open_tab()}
    for path, tab in tabs.items():
        tab.text.press_sequentially(f"Disallow: {path}")
    for tab in tabs.values():
        tab.page.goto("about:blank")
    restart(open_tab, start_serve)
    third = open_tab()
    for path in tabs:
        restore(third, path)
        expect(third.text).to_have_value(f"Disallow: {path}")


def test_a_new_tab_gets_the_text_that_was_edited_last(open_tab):
    editing, idle = open_tab(), open_tab()
    editing.text.fill(MINE)
    editing.settle()
    idle.page.reload()
    idle.settle()
    expect(open_tab().text).to_have_value(MINE)


def test_the_drafts_are_few_and_looking_through_them_drops_none(bench):
    for number in range(23):
        bench.text.fill(f"Disallow: /{number}$")
    for number in (3, 4, 5):
        restore(bench, f"/{number}$")
    bench.click("Drafts")
    expect(bench.draft_items.locator("li")).to_have_count(20)
    oldest = bench.draft_items.locator("li", has_text="/3$")
    bench.click("Delete", oldest)
    bench.click("Delete for good", oldest)
    bench.page.reload()
    bench.click("Drafts")
    expect(bench.draft_items).to_contain_text("/22$")
    expect(oldest).to_have_count(0)


def test_a_browser_with_no_room_says_so_and_python_keeps_the_draft(bench):
    bench.page.evaluate("() => { Storage.prototype.setItem = () => { throw Error('full') } }")
    bench.text.fill(MINE)
    expect(bench.fetch_status).to_contain_text("no room for your draft")
    bench.text.fill(RULES)
    expect(bench.fetch_status).to_contain_text("no room for your draft")
    restore(bench, "/mine")
    expect(bench.text).to_have_value(MINE)


def test_a_tab_keeps_its_text_over_a_restart_on_the_same_port(open_tab, start_serve, tmp_path):
    (tmp_path / "robots.txt").write_text(RULES)
    bench = open_tab()
    bench.text.fill(MINE)
    for arguments in ([], ["robots.txt"]):
        restart(open_tab, start_serve, *arguments)
        bench.page.goto(open_tab.server.url)
        expect(bench.text).to_have_value(RULES if arguments else MINE)
    bench.click("Bring it back")
    expect(bench.text).to_have_value(MINE)


@pytest.mark.parametrize("arguments", [[], ["robots.txt"]])
def test_what_version_0_1_left_in_the_browser_is_kept(open_tab, start_serve, tmp_path, arguments):
    def file(source):
        return {"source": source, "site": None, "start": source, "startName": "pasted text"}

    (tmp_path / "robots.txt").write_text(RULES)
    left = {
        "file": file(MINE),
        "urls": "/mine\n/other",
        "crawlers": "GPTBot",
        "editedAt": 5,
        "past": [],
        "future": [],
        "offers": [{"file": file("Disallow: /offered"), "isFromView": True}],
        "address": "?token=old",
    }
    bench = open_tab()
    restart(open_tab, start_serve, *arguments)
    # The server's refusal is a page of the same origin with no script of its own.
    bench.page.goto(open_tab.server.url.partition("?")[0])
    bench.page.evaluate("left => sessionStorage.setItem('workbench', left)", json.dumps(left))
    bench.page.goto(open_tab.server.url)
    if not arguments:
        expect(bench.text).to_have_value(MINE)
        expect(bench.counts).to_contain_text("Blocked 1")
    bench.page.close()
    bench = open_tab()
    for words, source in (("/offered", "Disallow: /offered"), ("/mine", MINE)):
        restore(bench, words)
        expect(bench.text).to_have_value(source)


def test_a_new_tab_has_the_keystrokes_that_never_reached_python(open_tab):
    first = open_tab()
    first.text.fill(MINE)
    first.settle()
    first.page.route("**", lambda route: None if route.request.post_data else route.continue_())
    first.text.press_sequentially("# last")
    first.page.close()
    expect(open_tab().text).to_have_value(f"{MINE}# last")
