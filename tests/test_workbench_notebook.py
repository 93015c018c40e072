"""The workbench as a widget, in a real JupyterLab."""

import os
import socket
import subprocess
import sys
import time

import pytest
import robotsfile
from loopback import RULES
from workbench_driver import Bench

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=20_000)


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
    expect(bench.verdicts).to_contain_text("Google may fetch /a")
    bench.fetch(serve({"/robots.txt": RULES}).url + "/a")
    expect(bench.text).to_have_value(RULES)
    bench.text.press("Control+z")
    bench.text.press("Control+End")
    bench.text.press_sequentially("\nDisallow: /a$")
    expect(bench.verdicts).to_contain_text("Google may not fetch /a")
    run(1)
    expect(page.locator(".jp-Cell").nth(1)).to_contain_text(r"Disallow: /\xe9\r\nDisallow: /a$'")

    # The browser's own menu, which has Paste, opens unless the page prevents that.
    page.evaluate("addEventListener('contextmenu', (event) => { window.menuEvent = event })")
    bench.text.click(button="right")
    assert page.evaluate("menuEvent.defaultPrevented") is False
    expect(page.locator(".lm-Menu")).to_have_count(0)

    # The export is larger than one message to a kernel may be.
    rows = "".join(f"/p/{number},1,{'x' * 110}\n" for number in range(100_000))
    (tmp_path / "pages.csv").write_text(f"Page,Clicks,Title\n/a,5,A\n{rows}")
    bench.tab("list")
    bench.list_picker.set_input_files(tmp_path / "pages.csv")
    expect(bench.stake).to_contain_text("5 of 100,005 Clicks", timeout=60_000)
    bench.sheet.press("End")
    expect(bench.sheet).to_contain_text("/p/99999")

    bench.click("Start a file")
    expect(bench.starter).to_be_visible()
    page.keyboard.press("Escape")
    expect(bench.starter).to_be_hidden()
    run(0)
    expect(bench.verdicts).to_contain_text("Google may fetch /a")
    bench.click("Drafts")
    bench.click("Open", bench.draft_items.locator("li", has_text="/a$"))
    expect(bench.verdicts).to_contain_text("Google may not fetch /a")
    assert page.locator(".jp-Cell").count() == 2
