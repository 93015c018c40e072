"""The workbench in Chromium, against a real `serve`: testing, editing and starting a file."""

import re
import threading

import pytest
from loopback import RULES, Answer, hang_up
from platforms import press_ctrl_c
from robotsfile import RobotsFile
from test_displays import HOSTILE
from workbench_driver import MINE

pytest_plugins = ["workbench_driver"]
expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=20_000)
SHOP = "User-agent: *\nDisallow: /cart/\n"
CLOSED = "User-agent: *\nDisallow: /\n"
TABS = ("page", "list", "access", "problems", "changes")


def test_no_verdict_shows_before_there_is_a_file(bench):
    bench.settle()
    assert not re.search("Allowed|may crawl", bench.root.inner_text())
    bench.text.fill(SHOP)
    expect(bench.verdicts).to_contain_text("Google may fetch the home page")
    bench.text.fill("")
    expect(bench.trouble).to_contain_text("no file to test yet")
    assert not re.search("Allowed|may crawl", bench.root.inner_text())


def test_a_pages_address_gives_its_verdict_and_the_deciding_line(bench, serve):
    site = serve({"/robots.txt": RULES})
    bench.fetch(f"{site.url}/private/1?a=b")
    expect(bench.verdicts).to_contain_text("Google may not fetch /private/1?a=b")
    expect(bench.verdicts).to_contain_text("Line 2 Disallow: /private")
    expect(bench.lines.locator(".rf-decides")).to_contain_text("2Disallow: /private← blocks")
    assert site.paths == ["/robots.txt"]

    bench.text.press("Control+End")
    bench.text.press_sequentially("Disallow: /b")
    bench.fetch(f"{site.url}/b")
    expect(bench.fetch_status).to_contain_text("your edited text")
    expect(bench.verdicts).to_contain_text("Line 3 Disallow: /b")
    bench.click("Load the site's file")
    expect(bench.verdicts).to_contain_text("Google may fetch /b")
    bench.fetch("/private/2")
    expect(bench.verdicts).to_contain_text("Google may not fetch /private/2")


def test_a_pasted_address_is_never_joined_to_what_the_box_holds(bench):
    bench.text.fill(SHOP)
    expect(bench.url).to_be_empty()
    for before in ("", "/", "https://myshop.com/"):
        bench.url.fill(before)
        bench.url.press("End")
        bench.paste(bench.url, "https://myshop.com/cart/1")
        expect(bench.url).to_have_value("https://myshop.com/cart/1")
        expect(bench.verdicts).to_contain_text("Google may not fetch /cart/1")
    bench.tab("access")
    bench.path.press_sequentially("/old/")
    bench.click("Block")
    expect(bench.text).to_have_value(f"{SHOP}Disallow: /old/\n")
    bench.paste(bench.path, "https://myshop.com/sale/")
    bench.click("Block")
    expect(bench.text).to_have_value(f"{SHOP}Disallow: /old/\nDisallow: /sale/\n")


def test_enter_in_a_box_moves_on_and_makes_no_edit(bench):
    bench.text.fill(SHOP)
    bench.tab("access")
    bench.choose(bench.whom, "")
    expect(bench.whom.locator("input")).to_be_focused()
    bench.page.keyboard.type("GPTBot\n/a")
    expect(bench.path).to_have_value("/a")
    # The second press is that of a key that is held down.
    bench.page.keyboard.down("Enter")
    bench.page.keyboard.down("Enter")
    bench.page.keyboard.up("Enter")
    expect(bench.block).to_be_focused()
    bench.click("Allow")
    expect(bench.edit_status).to_contain_text("needs no change")
    expect(bench.text).to_have_value(SHOP)


def test_the_example_is_tested_fixed_edited_and_undone(bench, tmp_path):
    bench.click("Try an example")
    expect(bench.verdicts).to_contain_text("Google may not fetch /search?q=shoes")
    expect(bench.problems_mark).to_have_text("3")
    expect(bench.text).to_be_focused()
    example = bench.text.input_value()

    bench.lines.get_by_title("write '/drafts/'").click()
    expect(bench.edit_status).to_contain_text("from URLs that match /drafts/")
    bench.tab("problems")
    bench.click("Fix: end the group")
    expect(bench.edit_status).to_contain_text("Fixed line 10")
    bench.click("Make the safe fixes")
    expect(bench.text).to_have_value(re.compile(r"\nDisallow: /\*\.pdf"))
    expect(bench.fix_all).to_be_hidden()
    bench.tab("access")
    bench.choose(bench.whom, "", "ClaudeBot")
    bench.reach.select_option("site")
    bench.click("Block")
    expect(bench.edit_status).to_contain_text("Blocked the whole site for ClaudeBot")
    bench.tab("problems")
    bench.click("Tidy the file")
    expect(bench.text).to_have_value(re.compile("GPTBot\nUser-agent: ClaudeBot"))

    bench.tab("page")
    bench.url.fill("/drafts/1")
    bench.click("Line 7")
    after_caret = bench.text.evaluate("area => area.value.slice(area.selectionStart)")
    assert after_caret.startswith("Disallow: /drafts/")
    for _ in range(5):
        bench.text.press("Control+z")
    expect(bench.text).to_have_value(example)
    bench.click("Redo")
    bench.tab("changes")
    expect(bench.changes.locator("ins")).to_have_text("+ Disallow: /drafts/")
    bench.click("Go back to it")
    expect(bench.changes).to_contain_text("You have changed nothing yet.")
    assert list(tmp_path.iterdir()) == []


def test_a_switch_blocks_and_unblocks_and_red_is_kept_for_harm(bench):
    text = f"{SHOP}\nUser-agent: Googlebot\nDisallow: /own\n"
    bench.text.fill(text)
    bench.url.fill("/cart/1")
    bench.tab("access")
    bench.switch("AI training").press("Space")
    expect(bench.switch("AI training")).not_to_be_checked()
    expect(bench.switch("AI training")).to_be_focused()
    expect(bench.text).to_have_value(RobotsFile(text).block("ai-training").content.decode())
    for name in TABS:
        bench.tab(name)
        assert bench.red_texts() == []
        assert not re.search(r"publish|control token|__usage|\[[a-z-]+\]", tools_text(bench))

    bench.tab("access")
    bench.text.press("Control+Home")
    bench.text.press_sequentially("#\n")
    bench.switch("AI training").click()
    expect(bench.text).to_have_value(f"#\n{text}")
    bench.switch("Search engines").click()
    expect(bench.question).to_contain_text("from the whole site")
    bench.page.keyboard.press("Enter")
    expect(bench.switch("Search engines")).to_be_checked()
    bench.switch("Search engines").click()
    bench.click("Do it anyway")
    expect(bench.foot.locator(".rf-bad")).to_be_visible()
    bench.switch("Search engines").click()
    expect(bench.text).to_have_value(f"#\n{text}")


def tools_text(bench):
    """What is on show beside the editor. The changed lines are the file's own text."""
    return bench.root.locator(".rf-tools").inner_text().partition("In the text")[0]


def test_a_blocked_page_is_opened_from_its_verdict(bench):
    bench.text.fill(f"{RULES}\nUser-agent: GPTBot\nDisallow: /\n")
    bench.url.fill("https://shop.example/private/about?utm_source=mail")
    bench.click("Allow this page…")
    bench.page.keyboard.press("Enter")
    expect(bench.edit_status).to_contain_text("Allowed the page /private/about for everyone but")
    robots = RobotsFile(bench.text.input_value())
    assert robots.can_fetch("/private/about", "Googlebot")
    assert robots.access("GPTBot") == "none"
    bench.tab("page")
    expect(bench.verdicts).to_contain_text("Google may fetch /private/about")


def test_a_file_is_started_from_the_first_screen(bench):
    bench.click("Start a file")
    bench.starter.get_by_label("WooCommerce").check()
    bench.starter.get_by_label("No training").check()
    bench.click("Write the file")
    expect(bench.starter_status).to_contain_text("Enter the address of your site")
    bench.starter.get_by_label("Your site").fill("shop.example")
    expect(bench.starter_status).to_be_empty()
    bench.click("Write the file")
    expect(bench.fetch_status).to_contain_text("opens at https://shop.example/robots.txt")
    robots = RobotsFile(bench.downloaded(within=bench.fetch_status))
    assert robots.sitemaps == ["https://shop.example/wp-sitemap.xml"]
    assert (robots.access("GPTBot"), robots.can_fetch("/cart/", "Googlebot")) == ("none", False)


def test_a_file_is_offered_after_a_404(bench, serve):
    site = serve()
    bench.fetch(f"{site.url}/shoes")
    expect(bench.verdicts).to_contain_text("The site has no robots.txt")
    bench.click("Start a file", bench.fetch_status)
    bench.click("Write the file")
    expect(bench.text).to_have_value(re.compile(f"Sitemap: {site.url}/sitemap.xml"))


@pytest.mark.parametrize("verb", ["Download", "Copy"])
def test_a_file_that_shuts_search_out_is_not_taken_unasked(bench, verb):
    downloads = []
    bench.page.on("download", lambda download: downloads.append(download))
    bench.page.evaluate("navigator.clipboard.writeText('before')")
    bench.text.fill(CLOSED)
    bench.click(verb)
    expect(bench.question).to_contain_text("'Disallow: /' on line 2")
    bench.page.keyboard.press("Escape")
    bench.click(verb)
    expect(bench.question).to_be_visible()
    assert (downloads, bench.clipboard()) == ([], "before")
    if verb == "Copy":
        bench.click("Copy anyway")
    else:
        assert bench.downloaded("Download anyway", bench.question) == CLOSED.encode()
    expect(bench.edit_status).to_contain_text("top folder of your site")
    assert bench.clipboard() == (CLOSED if verb == "Copy" else "before")


def test_a_failed_fetch_keeps_the_text_and_its_message_goes_with_its_cause(bench, serve):
    bench.text.fill(MINE)
    plain = serve({"/robots.txt": RULES})
    for address, words, hidden in (
        (serve({"/robots.txt": Answer(503)}).url, "answered with an error", "HTTP 503"),
        (serve({"/robots.txt": hang_up}).url, "no whole answer", "hung up"),
        (serve({"/robots.txt": Answer(403)}).url, "turned us away", "HTTP 403"),
        (plain.url.replace("http:", "https:"), "No secure connection", "TLS failure"),
    ):
        bench.fetch(address)
        expect(bench.fetch_status).to_contain_text(words)
        assert hidden not in bench.fetch_status.inner_text()
        bench.fetch_status.get_by_text("Details").click()
        assert hidden in bench.fetch_status.inner_text()
        expect(bench.text).to_have_value(MINE)
        bench.address.press("x")
        expect(bench.fetch_status).to_be_empty()

    bench.tab("access")
    bench.click("Block")
    expect(bench.edit_status).to_contain_text("Enter a path")
    bench.path.fill("/a")
    expect(bench.edit_status).to_be_empty()


def test_a_draft_can_be_taken_to_a_site_with_no_file(bench, serve):
    bench.text.fill(MINE)
    bench.fetch(f"{serve().url}/mine")
    bench.click("Use my text for this site")
    expect(bench.verdicts).to_contain_text("Google may not fetch /mine")
    expect(bench.fetch_status).to_be_empty()


@pytest.mark.parametrize("status", [200, 500])
def test_typing_during_a_slow_fetch_loses_neither(bench, serve, status):
    released = threading.Event()

    def slowly(handler):
        released.wait(30)
        handler._send(Answer(status, RULES))

    bench.fetch(serve({"/robots.txt": slowly}).url)
    bench.text.fill(CLOSED.strip())
    expect(bench.verdicts).to_contain_text("may not fetch")
    released.set()
    expect(bench.fetch_status).to_contain_text("edited since" if status == 200 else "an error")
    bench.text.press_sequentially("a")
    expect(bench.verdicts).to_contain_text("Google may fetch")
    if status == 200:
        bench.click("Load it")
        expect(bench.text).to_have_value(RULES)


def test_a_url_of_another_site_points_to_use_for_any_site(bench, serve):
    site = serve({"/robots.txt": RULES, "/draft.txt": MINE})
    bench.fetch(f"{site.url}/draft.txt")
    expect(bench.text).to_have_value(MINE)
    bench.url.fill("https://other.example/mine")
    bench.text.press_sequentially(" ")
    expect(bench.verdicts).to_contain_text("That page is on other.example")
    bench.click("Use for any site", bench.verdicts)
    expect(bench.verdicts).to_contain_text("Google may not fetch /mine")


def test_untouched_bytes_stay_through_typing_and_a_reload(bench, tmp_path):
    content = b"\xef\xbb\xbfUser-agent: *\r\n\r\n\nDisallow: /caf\xe9\rDissallow: /\xc3\xa9\0\n"
    (tmp_path / "old.txt").write_bytes(content)
    bench.picker.set_input_files(tmp_path / "old.txt")
    bench.url.fill("/caf%E9")
    expect(bench.verdicts).to_contain_text("may not fetch")
    bench.text.press("Control+Home")
    for key in ("#", "Enter", "ArrowDown", "Enter", "ArrowDown", "ArrowDown", "End", " ", "#"):
        bench.text.press(key)
    bench.page.reload()
    bench.tab("changes")
    expect(bench.changes).to_contain_text("No verdict changes")
    edited = content.replace(b"User-agent: *\r\n", b"#\r\nUser-agent: *\r\n\r\n")
    assert bench.downloaded() == edited.replace(b"\xe9", b"\xe9 #")
    bench.click("Copy")
    expect(bench.edit_status).to_contain_text("Use Download")
    bench.click("Go back to it")
    assert bench.downloaded() == content


def test_an_empty_file_and_a_huge_one_are_opened_or_refused(bench, tmp_path):
    (tmp_path / "huge.txt").write_bytes(b"#" * (3 << 20))
    (tmp_path / "empty.txt").touch()
    bench.picker.set_input_files(tmp_path / "huge.txt")
    expect(bench.fetch_status).to_contain_text("up to 2 MiB")
    bench.picker.set_input_files(tmp_path / "empty.txt")
    expect(bench.verdicts).to_contain_text("Google may fetch the home page")
    expect(bench.fetch_status).to_be_empty()


def test_pasted_text_is_the_start_and_can_be_copied(bench):
    bench.paste(bench.text, RULES)
    expect(bench.start_name).to_have_text("the text that you pasted")
    bench.text.press_sequentially("Disallow: /b")
    bench.tab("changes")
    expect(bench.changes).to_contain_text("'Disallow: /b' on line 3")
    bench.click("Copy")
    expect(bench.edit_status).to_contain_text("Copied")
    assert bench.clipboard() == f"{RULES}Disallow: /b"
    bench.text.press_sequentially("#")
    expect(bench.edit_status).to_be_empty()


def test_a_moved_line_keeps_its_bytes_and_a_fix_is_undone_by_key(bench, tmp_path):
    (tmp_path / "old.txt").write_bytes(b"Disallow: /caf\xe9\nUser agent: *\n")
    bench.picker.set_input_files(tmp_path / "old.txt")
    expect(bench.text).not_to_be_empty()
    for key in ("Control+Home", "Shift+ArrowDown", "Control+x", "Control+End", "Control+v"):
        bench.text.press(key)
    bench.settle()
    bench.lines.get_by_title("write 'User-agent'").click()
    expect(bench.edit_status).to_contain_text("No verdict changes")
    bench.page.keyboard.press("Control+z")
    assert bench.downloaded() == b"User agent: *\nDisallow: /caf\xe9\n"


def test_a_late_answer_never_replaces_a_newer_one(bench):
    bench.paste(bench.text, RULES)
    bench.settle()
    held = []

    def hold_first_review(route):
        if '"review"' in route.request.post_data and not held:
            held.append(route)
        else:
            route.continue_()

    bench.page.route("**", hold_first_review)
    bench.url.fill("/private")
    bench.url.fill("/open")
    bench.address.focus()
    expect(bench.verdicts).to_contain_text("may fetch /open")
    with bench.page.expect_response(lambda answer: answer.request == held[0].request) as late:
        held[0].continue_()
    assert late.value.json()["page"]["page"] == "/private"
    bench.page.wait_for_timeout(200)
    assert "may fetch /open" in bench.verdicts.inner_text()


def test_a_server_that_has_stopped_leaves_no_verdict_but_the_text(bench, open_tab):
    bench.text.fill(MINE)
    expect(bench.verdicts).to_contain_text("Allowed")
    press_ctrl_c(open_tab.server)
    assert open_tab.server.wait(20) == 0
    bench.text.press_sequentially("#")
    expect(bench.trouble).to_contain_text("has stopped")
    assert "Allowed" not in bench.root.inner_text()
    assert bench.downloaded() == f"{MINE}#".encode()
    expect(bench.edit_status).to_contain_text("could not be checked")


def test_hostile_text_stays_text_and_every_tab_suits_a_phone_and_a_screen_reader(bench):
    page = bench.page
    page.set_viewport_size({"width": 360, "height": 700})
    bench.text.fill(HOSTILE)
    bench.url.fill("/<img/src=x>" + "long" * 100)
    bench.choose(bench.crawlers, "", "<img/src=x>/1, search")
    bench.tab("list")
    bench.urls.fill("URL\t<img/src=x>\n/<img/src=x>\t<script>\n/" + "long" * 100 + "\t1")
    unnamed = r"^\s*- (button|textbox|combobox|region|switch|checkbox|tab|grid)(:|$| \[)"
    controls = ":is(button, select, summary, input:not([type=checkbox])):visible"
    too_small = "all => all.filter(one => one.offsetHeight < 43).map(one => one.outerHTML)"
    for name in TABS:
        bench.tab(name)
        assert page.locator("main :is(img, script, a, [onerror])").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert bench.root.locator(".rf-tools").evaluate("one => one.scrollWidth") <= 360
        assert not re.search(unnamed, page.locator("main").aria_snapshot(), re.M)
        assert bench.root.locator(controls).evaluate_all(too_small) == []
    bench.tab("problems")
    editor, findings = bench.text.bounding_box(), bench.findings.bounding_box()
    assert 0 < findings["y"] - (editor["y"] + editor["height"]) < 160


def test_the_finding_at_the_caret_is_fixed_under_the_editor_and_arrows_walk_the_tabs(bench):
    bench.text.fill("User-agent: *\nDissallow: /a")
    expect(bench.foot).to_contain_text("Line 2: Google tolerates")
    bench.click("Fix", bench.foot)
    expect(bench.text).to_have_value("User-agent: *\nDisallow: /a")
    bench.root.get_by_role("tab", selected=True).press("ArrowLeft")
    expect(bench.root.get_by_role("tab", name="Changes")).to_be_focused()
    expect(bench.changes).to_be_visible()


@pytest.mark.parametrize("answer", [Answer(403), hang_up])
def test_a_file_pasted_after_a_failed_fetch_is_that_sites(bench, serve, answer):
    first, second = serve({"/robots.txt": RULES}), serve({"/robots.txt": answer})
    bench.fetch(f"{first.url}/hat")
    expect(bench.verdicts).to_contain_text("Google may fetch /hat")
    bench.fetch(f"{second.url}/mine/1")
    expect(bench.trouble).to_contain_text("rules are unknown")
    assert "Allowed" not in bench.root.inner_text()
    bench.click("Back to the last file")
    expect(bench.verdicts).to_contain_text("Google may fetch /hat")
    expect(bench.address).to_be_empty()

    bench.fetch(f"{second.url}/mine/1")
    expect(bench.text).to_be_empty()
    bench.paste(bench.text, MINE)
    expect(bench.verdicts).to_contain_text("Google may not fetch /mine/1")
    bench.downloaded()
    expect(bench.edit_status).to_contain_text(f"opens at {second.url}/robots.txt")


def test_starting_a_file_says_that_the_site_has_one(bench, serve):
    site = serve({"/robots.txt": f"{RULES}\nUser-agent: GPTBot\nDisallow: /\n"})
    bench.fetch(site.url)
    expect(bench.text).not_to_be_empty()
    bench.start.click()
    expect(bench.starter_note).to_contain_text("already has a robots.txt")
    expect(bench.starter.get_by_label("No training")).to_be_checked()
    bench.click("Write the file")
    expect(bench.fetch_status).to_contain_text("'Disallow: /private'")
    expect(bench.changes).to_be_visible()


def test_a_closed_site_is_opened_from_its_verdict(bench):
    bench.text.fill(CLOSED)
    bench.click("Open the site", bench.verdicts)
    expect(bench.verdicts).to_contain_text("Google may fetch the home page")


def test_a_new_file_is_compared_with_the_sites_on_request(bench, serve):
    site = serve({"/robots.txt": RULES})
    bench.click("Start a file")
    bench.starter.get_by_label("Your site").fill(site.url)
    bench.click("Write the file")
    bench.click("Compare with the site's file")
    expect(bench.fetch_status).to_contain_text("'Disallow: /private'")
    expect(bench.changes).to_contain_text("Disallow: /private")
    expect(bench.text).to_have_value(re.compile("may fetch every page"))
