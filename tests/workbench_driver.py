"""Drives the workbench: a real `serve` in Chromium, or its session alone.

Tests import it as well as load it for its fixtures, hence PYTEST_DONT_REWRITE.
"""

import json
import subprocess
import sys
from base64 import b64encode

import pytest
from platforms import OWN_CONSOLE
from robotsfile import RobotsFile
from robotsfile.workbench.session import Session

MINE = "User-agent: *\nDisallow: /mine\n"


@pytest.fixture
def start_serve(tmp_path):
    processes = []

    def run(*arguments, port=0):
        command = [sys.executable, "-m", "robotsfile", "serve", "--no-browser", *arguments]
        command += ["--port", str(port)]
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
        self.root = page.locator(".rf-workbench")

    def __getattr__(self, name):
        return self.page.locator(f"[data-part={name.replace('_', '-')}]")

    def click(self, label, within=None):
        (within or self.root).get_by_role("button", name=label, exact=True).click()

    def tab(self, name):
        self.root.locator(f"[role=tab][value={name}]").click()
        self.settle()

    def switch(self, label):
        return self.root.get_by_role("switch", name=f"{label} may crawl", exact=True)

    def choose(self, picker, value, name=None):
        picker.locator("select").select_option(value)
        if name is not None:
            picker.locator("input").fill(name)

    def fetch(self, address):
        self.address.fill(address)
        self.address.press("Enter")

    def paste(self, field, text):
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        field.press("Control+v")

    def clipboard(self):
        return self.page.evaluate("navigator.clipboard.readText()")

    def settle(self):
        self.page.wait_for_selector(".rf-workbench[aria-busy=false]")

    def downloaded(self, label="Download", within=None):
        with self.page.expect_download() as download:
            self.click(label, within or self.root.locator(".rf-panes"))
        return download.value.path().read_bytes()

    def red_texts(self):
        return self.root.locator(".rf-bad:visible").all_inner_texts()


@pytest.fixture
def open_tab(page, start_serve):
    """Opens a tab of one browser on one `serve`, whose process is the function's `server`."""
    faults = []
    browser = page.context.browser
    shared = browser.new_context(permissions=["clipboard-read", "clipboard-write"])

    def open_one(is_in_another_browser=False):
        tab = (browser if is_in_another_browser else shared).new_page()
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
        tab.on("request", lambda one: "//127.0.0.1:" in one.url or faults.append(one.url))
        tab.goto(open_one.server.url)
        return Bench(tab)

    open_one.server = start_serve()
    yield open_one
    assert faults == []


@pytest.fixture
def bench(open_tab):
    return open_tab()


class Asker:
    """Sends a session what the front end would, and holds the file as that does."""

    def __init__(self, source="", site=None):
        self.session = Session(RobotsFile(b""), timeout=5)
        self.file = {"source": source, "start": source, "site": site}
        self.list = {}

    def ask(self, action, **fields):
        usual = {"file": self.file, "list": self.list, "crawlers": "Googlebot", "editedAt": 0}
        return json.loads(self.session.answer(json.dumps({"action": action} | usual | fields)))

    def edit(self, edit, **fields):
        reply = self.ask("edit", edit=edit, **fields)
        self.file["source"] = reply.get("source", self.file["source"])
        return reply

    def fetch(self, address):
        reply = self.ask("fetch", address=address)
        self.file = reply.get("file", self.file)
        return reply

    def page(self, url, crawlers="Googlebot"):
        return self.ask("review", tab="page", url=url, crawlers=crawlers)["page"]

    def open_export(self, content):
        self.list = {"key": str(hash(content)), "name": "export"}
        self.ask("upload", key=self.list["key"], offset=0, base64=b64encode(content).decode())

    def listing(self, crawlers="Googlebot", **view):
        return self.ask("review", tab="list", tested="list", crawlers=crawlers, view=view)["list"]

    @property
    def robots(self):
        return RobotsFile(self.file["source"].encode(errors="surrogateescape"))
