"""The HTML pages that people hand to clients, in a real browser."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
import robotsfile
from loopback import RULES, Answer, redirect

EXAMPLES = Path(__file__).parent.parent / "examples"
LONG = "/private/" + "a-long-folder-name/" * 6 + "page.html?utm_source=newsletter&id=1234567890"
COMMANDS = {
    "check": f"check https://shop.example/search{LONG} -r robots.txt",
    "check of a list": "check --urls crawl.csv -r robots.txt -a Googlebot -a GPTBot",
    "show": "show draft.txt",
    "lint": "lint draft.txt",
    "diff": "diff robots.txt draft.txt --urls crawl.csv",
    "audit": "audit {shop} {refusing} {web_page} {down}",
    "audit of all": "audit {shop} {refusing} --crawlers all",
    "audit of one": "audit {shop}",
    "sitemap": "sitemap {shop}",
    "page": "page {shop}/old",
    "crawlers": "crawlers",
    "verify": "verify robots.txt expectations.csv",
    "report": "report {shop} -r draft.txt --urls pages.csv --weight Clicks --site any",
    "logs": "logs access.log -r robots.txt",
    "watch": "watch {shop} {down} --store robots.db",
}
# The elements with text that stick out of the page, or out of something that clips them.
OVERFLOWING = """() => [...document.querySelectorAll('body *')].filter(element => {
    const box = element.getBoundingClientRect();
    const isClipped = getComputedStyle(element).overflowX != 'visible'
        && element.scrollWidth > element.clientWidth;
    return box.width && (isClipped || box.left < 0 || box.right > innerWidth + 0.5);
}).map(element => element.outerHTML.slice(0, 80))"""


@pytest.fixture
def html(cli, serve, tmp_path):
    for example in EXAMPLES.glob("*.[tcl][xso][tvg]"):
        shutil.copy(example, tmp_path)
    shop = serve(
        {"/robots.txt": f"{RULES}User-agent: GPTBot\nDisallow: /", "/old": redirect("/new")}
    )
    shop.routes["/new"] = f'<link rel="stylesheet" href="{LONG}"><img src="/logo.png">'
    shop.routes["/sitemap.xml"] = f"{shop.url}/\n{shop.url}{LONG}"
    others = {"refusing": Answer(403), "web_page": "<!doctype html><p>Hello", "down": Answer(503)}
    sites = {name: serve({"/robots.txt": answer}).url for name, answer in others.items()}
    return lambda command: cli(*command.format(shop=shop.url, **sites).split(), "-f", "html").out


@pytest.fixture
def text(html, page):
    def read(command, selector="body"):
        page.set_content(html(command))
        return page.locator(selector).first.inner_text()

    return read


@pytest.mark.parametrize("name", COMMANDS)
def test_a_page_is_dated_plainly_worded_and_whole_on_a_phone_and_on_paper(name, text, page):
    words = text(COMMANDS[name])
    assert re.search(rf"\d{{4}}-\d\d-\d\d .* by robotsfile {robotsfile.__version__}", words)
    assert not re.search(
        "no-matching|control-token|blocked-by|partly-restricted|ai-training", words
    )
    assert words.count(page.title()) == 1
    for media, width in (("screen", 390), ("screen", 700), ("screen", 1100), ("print", 688)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(OVERFLOWING) == []
        for url in page.locator("td.rf-code.rf-long").all():
            assert url.bounding_box()["width"] > 150


def test_a_printed_audit_names_every_crawler(html, page, tmp_path):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    page.set_content(html(COMMANDS["audit of all"]))
    page.pdf(path=tmp_path / "audit.pdf", format="A4", print_background=False)
    printed = subprocess.check_output(["pdftotext", tmp_path / "audit.pdf", "-"], text=True)
    words = {word for name in robotsfile.crawlers()["crawler"] for word in name.split()}
    assert words <= set(printed.replace(",", " ").split())


@pytest.mark.parametrize(
    ("command", "facts"),
    [
        (COMMANDS["check"], ["robots.txt, a draft", "Googlebot"]),
        (COMMANDS["check of a list"], ["crawl.csv", "robots.txt, a draft", "Googlebot and GPTBot"]),
        (COMMANDS["diff"], ["robots.txt", "draft.txt", "crawl.csv"]),
        ("lint {shop}", ["/robots.txt (HTTP 200, 20"]),
        (COMMANDS["page"], ["/old", "Googlebot"]),
        (COMMANDS["sitemap"], ["127.0.0.1"]),
    ],
)
def test_a_page_says_what_was_checked(text, command, facts):
    header = text(command, "header")
    assert [fact for fact in facts if fact not in header] == []


@pytest.mark.parametrize(
    ("command", "tone", "lead"),
    [
        ("page {shop}/gone", "bad", "could not be read (HTTP 404)"),
        (COMMANDS["page"], "bad", "may not fetch 1 file that the page needs"),
        ("diff robots.txt draft.txt", "bad", "from the whole site"),
        ("audit {refusing} {web_page}", "mixed", "2 robots.txt files have a fault"),
        ("check {web_page}/a", "mixed", "is a web page"),
        ("lint draft.txt", "bad", "This file blocks Google"),
    ],
)
def test_a_page_leads_with_what_is_wrong(text, command, tone, lead):
    assert lead in text(command, f"main style + .rf-{tone}")


def test_findings_are_shown_once_and_follow_the_options(text):
    assert text("lint draft.txt").count("does not end a group") == 1
    assert "does not end a group" not in text("lint draft.txt --ignore merged-groups")
    assert "Dissallow" not in text("lint draft.txt --select merged-groups")


def test_a_cut_list_shows_the_blocked_rows_and_says_how_to_get_the_rest():
    page = robotsfile.RobotsFile(RULES).check_many(["/a"] * 2_000 + ["/private"], "a").to_html()
    assert ">/private<" in page and "Showing 1,000 of 2,001 rows. JSON and CSV have" in page
