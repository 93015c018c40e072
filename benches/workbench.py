"""From a keystroke in Chromium to the frame that shows its result, against a real `serve`."""

import shutil
import statistics
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from subprocess import DEVNULL, PIPE, Popen

from inputs import Site
from timing import Row

LINES, BOUND = 3_000, 0.1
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


@contextmanager
def _served(content: bytes) -> Iterator[str]:
    command = [sys.executable, "-m", "robotsfile", "serve", "-", "--no-browser"]
    with Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL) as server:
        assert server.stdin and server.stdout
        try:
            server.stdin.write(content)
            server.stdin.close()
            yield server.stdout.readline().split()[-1].decode()
        finally:
            server.kill()


def keystrokes(sites: list[Site]) -> Iterator[Row]:
    from playwright.sync_api import sync_playwright

    # Real files end to end have many groups, and more findings than are listed.
    joined = b"\n".join(site.content for site in sites if b"<" not in site.content[:500])
    one = min((site.content for site in sites if site.content.count(b"\n") > LINES), key=len)
    with sync_playwright() as driver:
        flags = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for what, content in (("one real file", one), ("many real files", joined)):
            with _served(b"\n".join([*content.splitlines()[:LINES], b"Disallow: /"])) as url:
                page = browser.new_page()
                page.goto(url)
                page.locator("[data-part=text]").press("Control+End")
                page.wait_for_selector("[aria-busy=false]")
                page.evaluate(WATCH)
                times = []
                for key in "private/folder/of/old/pages/*.html":
                    page.keyboard.press(key)
                    times.append(page.evaluate("window.shown") / 1e3)
            deciles = statistics.quantiles(times, n=10)
            work = f"A keystroke in {LINES:,} lines of {what}, median"
            yield Row(work, deciles[4], "the bound", BOUND, 1)
            yield Row("The same, ninth decile", deciles[8], "the bound", BOUND, 1)
