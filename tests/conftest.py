import base64
import errno
import gzip
import json
import os
import shutil
import socket
import subprocess
import sys
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings
from loopback import Server
from platforms import IS_WINDOWS, heed_ctrl_c

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
heed_ctrl_c()

SLOW_FIXTURES = {"page", "crawl", "test_data"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test that uses the browser, a crawl or the corpus is slow without saying so."""
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name in (
            "FORCE_COLOR",
            "TTY_COMPATIBLE",
            "ROBOTSFILE_NOTIFY",
        ):
            monkeypatch.delenv(name)


@pytest.fixture
def serve():
    """Starts a loopback server. See `Server` for what a route can be."""
    servers = []

    def start(routes=None, **options):
        try:
            servers.append(Server(routes or {}, **options))
        except OSError as error:
            if sys.platform == "darwin" and error.errno == errno.EADDRNOTAVAIL:
                pytest.skip(f"macOS needs `sudo ifconfig lo0 alias {options['host']}`")
            raise
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture(scope="session")
def test_data():
    if not (folder := os.environ.get("ROBOTSFILE_TEST_DATA")):
        pytest.skip("ROBOTSFILE_TEST_DATA does not name the folder of third-party test data")
    return Path(folder)


def _read_corpus(path):
    with gzip.open(path) as lines:
        return [
            row | {"content": base64.b64decode(row["robots_b64"])} for row in map(json.loads, lines)
        ]


@pytest.fixture(scope="session")
def sites(test_data):
    return _read_corpus(test_data / "corpus/sites.jsonl.gz")


@pytest.fixture(scope="session")
def recent_files(test_data):
    with gzip.open(test_data / "corpus/recent.jsonl.gz") as lines:
        return [base64.b64decode(json.loads(line)["versions"][-1]["robots_b64"]) for line in lines]


@pytest.fixture(scope="session")
def odd_files(test_data):
    return _read_corpus(test_data / "corpus/odd-files.jsonl.gz")


@pytest.fixture
def cli(tmp_path):
    """Runs the real command in a folder of its own."""

    def run(*arguments, stdin="", env=None, **options):
        result = subprocess.run(
            [sys.executable, "-m", "robotsfile", *map(str, arguments)],
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            capture_output=True,
            cwd=tmp_path,
            env=os.environ | (env or {}),
            timeout=120,
            **options,
        )
        result.out, result.err = (
            text.decode(errors="surrogateescape") for text in (result.stdout, result.stderr)
        )
        for sign in ("Traceback", "panicked", "has a bug"):
            assert sign not in result.err, result.err
        return result

    return run


@pytest.fixture
def snapshot():
    """Holds text to a file. UPDATE_SNAPSHOTS=1 rewrites the file."""

    def compare(path, text):
        if os.environ.get("UPDATE_SNAPSHOTS"):
            path.write_text(text, encoding="utf-8")
        assert text == path.read_text(encoding="utf-8")

    return compare


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        resolver = "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        flags = ["--disable-gpu", "--disable-quic", f"--host-resolver-rules={resolver}"]
        browser = driver.chromium.launch(executable_path=chromium, args=flags)
        yield browser.new_page()
        browser.close()


@pytest.fixture
def crawl(tmp_path):
    """Runs a real Scrapy crawl in a process of its own."""

    def run(urls, settings=None, **job):
        argument = json.dumps({"urls": urls, "settings": settings or {}, **job})
        result = subprocess.run(
            [sys.executable, Path(__file__).with_name("crawl.py")],
            input=argument,
            capture_output=True,
            text=True,
            cwd=tmp_path,
            timeout=90,
        )
        if "signal" in job and result.returncode == (3 if IS_WINDOWS else -job["signal"]):
            return None
        assert result.returncode == 0 and "Traceback" not in result.stderr, result.stderr
        return SimpleNamespace(log=result.stderr, **json.loads(result.stdout))

    return run


@pytest.fixture
def site(serve):
    """A server on a host of its own, with `urls` for its pages."""
    numbers = count(2)

    def start(robots, pages, page="<p>"):
        routes = {f"/{number}": page for number in range(pages)}
        server = serve(routes | {"/robots.txt": robots}, host=f"127.0.0.{next(numbers)}")
        server.urls = [server.url + path for path in routes]
        return server

    return start


@pytest.fixture
def no_dns(monkeypatch):
    """No name resolves, so only a proxy can reach a named host."""
    real = socket.getaddrinfo

    def resolve(host, *others, **options):
        if host != "127.0.0.1":
            raise socket.gaierror("stubbed")
        return real(host, *others, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
