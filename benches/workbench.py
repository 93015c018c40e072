"""From a key in Chromium to the frame that shows its result, against a real `serve`."""

import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

from inputs import Site
from timing import Row

LINES, BOUND = 3_000, 0.1
ROWS = 100_000
# A frame at 60 Hz takes 17 ms, so this is passed only if one is dropped.
FRAME = 0.025
WATCH = """() => {
    const root = document.querySelector('.rf-workbench');
    addEventListener('keydown', (key) => {
        window.shown = new Promise((resolve) => {
            const end = () => resolve(performance.now() - key.timeStamp);
            const watch = () =>
                root.ariaBusy === 'false' && requestAnimationFrame(() => setTimeout(end));
            new MutationObserver(watch).observe(root, { attributeFilter: ['aria-busy'] });
        });
    }, true);
}"""
# It scrolls three rows a frame, and times each frame. One with a blank row counts double.
SCROLL = """async (sheet) => {
    const nextFrame = () => new Promise(requestAnimationFrame);
    const times = [];
    let last = await nextFrame();
    while (times.length < 300) {
        sheet.scrollTop += 96;
        const now = await nextFrame();
        times.push((now - last) * (sheet.querySelector('[aria-busy]') ? 2 : 1));
        last = now;
    }
    return times;
}"""


@contextmanager
def _served(content: bytes) -> Iterator[str]:
    command = [sys.executable, "-m", "robotsfile", "serve", "-", "--no-browser", "--port", "0"]
    with Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL) as server:
        assert server.stdin and server.stdout
        try:
            server.stdin.write(content)
            server.stdin.close()
            yield server.stdout.readline().split()[-1].decode()
        finally:
            server.kill()


def _typed(page: Any, part: str, keys: str) -> list[float]:
    page.locator(f"[data-part={part}]").press("Control+End")
    page.wait_for_selector(".rf-workbench[aria-busy=false]")
    times = []
    for key in keys:
        page.keyboard.press(key)
        times.append(page.evaluate("window.shown") / 1e3)
    return times


def _deciles(work: str, times: list[float], bound: float) -> Iterator[Row]:
    deciles = statistics.quantiles(times, n=10)
    yield Row(f"{work}, median", deciles[4], "the bound", bound, 1)
    yield Row("The same, ninth decile", deciles[8], "the bound", bound, 1)


@contextmanager
def _opened(browser: Any, content: bytes) -> Iterator[Any]:
    with _served(content) as url:
        page = browser.new_page()
        page.goto(url)
        page.evaluate(WATCH)
        yield page
        page.close()


def _long_files(browser: Any, sites: list[Site]) -> Iterator[Row]:
    # Real files end to end have many groups, and more findings than are listed.
    joined = b"\n".join(site.content for site in sites if b"<" not in site.content[:500])
    one = min((site.content for site in sites if site.content.count(b"\n") > LINES), key=len)
    for what, content in (("one real file", one), ("many real files", joined)):
        with _opened(browser, b"\n".join([*content.splitlines()[:LINES], b"Disallow: /"])) as page:
            times = _typed(page, "text", "private/folder/of/old/pages/*.html")
        yield from _deciles(f"A keystroke in {LINES:,} lines of {what}", times, BOUND)


def _long_list(browser: Any, folder: Path) -> Iterator[Row]:
    sections = ("products/shoes-", "products/bags?colour=", "blog/post-", "sale/item-", "cart/")
    rows = (
        f"https://shop.example/{sections[row % 5]}{row},{row * 7919 % 300},{row},Page {row}\n"
        for row in range(ROWS)
    )
    export = folder / "pages.csv"
    export.write_text("Top pages,Clicks,Impressions,Title\n" + "".join(rows))
    with _opened(browser, b"User-agent: *\nDisallow: /cart/\nDisallow: /blog/") as page:
        page.locator("[role=tab][value=list]").click()
        began = time.perf_counter()
        page.locator("[data-part=list-picker]").set_input_files(export)
        page.wait_for_selector("[role=gridcell]")
        work = f"Opening an export of {ROWS:,} rows with clicks"
        yield Row(work, time.perf_counter() - began, "the bound", 2, 1)
        frames = page.locator("[data-part=sheet]").evaluate(SCROLL)
        yield from _deciles("A frame of scrolling it", [frame / 1e3 for frame in frames], FRAME)
        times = _typed(page, "text", "post-1234*/of/old/pages")
        yield from _deciles("A keystroke in the file, to its clicks at stake", times, 2 * BOUND)
        times = _typed(page, "filter", "products/shoes-123")
        yield from _deciles("A keystroke in its filter", times, BOUND)


def keystrokes(sites: list[Site]) -> Iterator[Row]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver, tempfile.TemporaryDirectory() as folder:
        flags = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        yield from _long_files(browser, sites)
        yield from _long_list(browser, Path(folder))
