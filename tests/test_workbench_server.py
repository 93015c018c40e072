"""`robotsfile serve`: who may ask it, how many at once, and what keeps it from starting."""

import http.client
import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from urllib.parse import urlsplit

from loopback import RULES, Answer
from robotsfile import RobotsFile
from robotsfile.workbench import server
from robotsfile.workbench.session import Session

pytest_plugins = ["workbench_driver"]


def test_forty_clients_at_once_are_all_answered(start_serve):
    address = urlsplit(start_serve().url)
    together = Barrier(40)

    def ask(number):
        file = {"source": f"User-agent: *\nDisallow: /{number}$", "start": "", "site": None}
        request = {"action": "review", "file": file, "editedAt": number, "crawlers": "search"}
        body = json.dumps(request | {"url": f"/{number}"})
        together.wait(60)
        connection = http.client.HTTPConnection(address.netloc, timeout=60)
        headers = {"Origin": f"http://{address.netloc}"}
        connection.request("POST", f"/?{address.query}", body, headers)
        return json.load(connection.getresponse())["page"]["outcomes"][0]["rule"]

    with ThreadPoolExecutor(40) as pool:
        rules = list(pool.map(ask, range(200)))
    assert rules == [f"Disallow: /{number}$" for number in range(200)]


def test_the_usual_port_is_taken_if_it_is_free_and_else_any(monkeypatch):
    session = Session(RobotsFile(""))
    with server.listen(session, 0) as first:
        usual = first.server_address[1]
        monkeypatch.setattr(server, "USUAL_PORT", usual)
        with server.listen(session, None) as second:
            assert second.server_address[1] != usual
    with server.listen(session, None) as third:
        assert third.server_address[1] == usual


def test_only_its_own_page_may_drive_the_server(start_serve, serve):
    address, site = urlsplit(start_serve().url), serve({"/robots.txt": RULES})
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
