"""What a year of `watch` reports, and what ten years of versions cost. It prints a table's rows."""

import base64
import gzip
import json
import os
import random
import tempfile
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import robotsfile
from timing import in_fresh_process

DAY = 86_400
YEAR = 365
RULES = b"User-agent: *\nDisallow: /cart\n"


class Answer(NamedTuple):
    status: int
    body: bytes = b""


class Proxy(ThreadingHTTPServer):
    """One loopback server stands for every site."""

    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.answers: dict[str, Answer] = {}
        self.now = 0.0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def client(self, store: Path | None = None) -> robotsfile.Client:
        url = f"http://127.0.0.1:{self.server_port}"
        return robotsfile.Client(proxy=url, store=store, clock=lambda: self.now)


class Handler(BaseHTTPRequestHandler):
    server: Proxy

    def do_GET(self) -> None:
        status, body = self.server.answers[self.path.removesuffix("/robots.txt")]
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def _edited_sites(rng: random.Random) -> Iterator[list[Answer]]:
    """Each site of the corpus that changes, with its changes on random days."""
    with gzip.open(Path(os.environ["ROBOTSFILE_TEST_DATA"], "corpus/recent.jsonl.gz")) as lines:
        histories = [row["versions"] for row in map(json.loads, lines) if row["versions"][1:]]
    for versions in histories:
        bodies = [base64.b64decode(version["robots_b64"]) for version in versions]
        days = rng.sample(range(1, YEAR), len(bodies) - 1)
        yield [Answer(200, bodies[sum(day >= one for one in days)]) for day in range(YEAR)]


def _flapping_sites(rng: random.Random) -> Iterator[list[Answer]]:
    """Each misbehaves on some share of its days, and gets one real edit."""
    for fault in (Answer(404), Answer(503), Answer(200, b"<!doctype html><p>Wait"), None):
        for share in (0.02, 0.05, 0.1, 0.25, 0.5):
            edit_day = rng.randrange(30, YEAR - 30)
            answers = []
            for day in range(YEAR):
                body = RULES + (b"Disallow: /secret\n" if day >= edit_day else b"")
                wrong = fault or Answer(200, body + b"Disallow: /blog\n")
                answers.append(wrong if day and rng.random() < share else Answer(200, body))
            yield answers


def replay(proxy: Proxy, store: Path) -> Iterator[str]:
    rng = random.Random(2027)
    edited, flapping = list(_edited_sites(rng)), list(_flapping_sites(rng))
    years = {f"http://127.0.0.1:{port}": one for port, one in enumerate(edited + flapping, 1)}
    flappers = list(years)[len(edited) :]
    told: list[tuple[int, str, str]] = []
    with proxy.client() as client, mock.patch("time.sleep"):
        for day in range(YEAR):
            proxy.now = day * DAY
            proxy.answers = {site: answers[day] for site, answers in years.items()}
            changes = robotsfile.watch(list(years), store, client=client, progress=False)
            told += ((day, row.site, row.change) for row in changes)
    in_time = 0
    for site in flappers:
        first = next(day for day, answer in enumerate(years[site]) if b"/secret" in answer.body)
        in_time += any(
            (day, name) == (first, site) and "/secret" in text for day, name, text in told
        )
    noise = sum(site in flappers for _, site, _ in told)
    yield f"| Alerts in a year for {len(edited)} sites with real edits | {len(told) - noise:,} |"
    yield f"| Alerts in a year for {len(flappers)} sites that flap | {noise:,} |"
    yield f"| Their edits that are named on the first day | {in_time} of {len(flappers)} |"


def decade(proxy: Proxy, store: Path) -> Iterator[str]:
    rng = random.Random(2027)
    rules = b"".join(b"Disallow: /%b\n" % rng.randbytes(10).hex().encode() for _ in range(3_125))
    site = "http://127.0.0.1:1"
    for year in range(10):
        with proxy.client(store) as client:
            for day in range(year * YEAR, (year + 1) * YEAR):
                proxy.now = day * DAY
                stamp = time.asctime(time.gmtime(proxy.now)).encode()
                proxy.answers = {site: Answer(200, b"# %b\nUser-agent: *\n%b" % (stamp, rules))}
                client.robots(site)
        if year in (0, 9):
            size = store.stat().st_size / 1e6
            what = f"The store after {day + 1:,} days of a 100 KB file with a timestamp"
            yield f"| {what} | {size:.2f} MB |"
    code = f"""
import contextlib, io
from robotsfile.cli import main
with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(SystemExit):
    main(["history", "{site}", "--store", "{store}"])
print(int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024)
"""
    start = time.perf_counter()
    peak = in_fresh_process(code)
    seconds = time.perf_counter() - start
    yield f"| `history` of that site, and its peak memory | {seconds:.2f} s, {peak / 1e6:.0f} MB |"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for part in (decade, replay):
            for row in part(Proxy(), Path(folder, f"{part.__name__}.db")):
                print(row, flush=True)
