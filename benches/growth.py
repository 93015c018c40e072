"""Times each public function and command at a usual size, and at ten times that.

It counts processor time, so that a busy machine matters less. Any job that grows more than tenfold
is worth a look. Name some jobs to run only those.
"""

import gzip
import io
import os
import pickle
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path
from resource import RUSAGE_CHILDREN, RUSAGE_SELF, getrusage

import pyarrow
import pyarrow.parquet
import robotsfile
from inputs import HEADER, word
from robotsfile import RobotsFile, RobotsSet

sys.path.append(str(Path(__file__).parent.parent / "examples"))
from demo_site import serve
from sample_data import warc_record

RULES, URLS, SITES = 100, 10_000, 1_000
Job = Callable[[], object]


class Shop:
    """A made-up site, with its files in the working folder. `scale` multiplies every count."""

    def __init__(self, scale: int) -> None:
        chance = random.Random(scale)
        folders = [f"/{word(chance)}" for _ in range(4 * RULES * scale)]
        forms = ["Disallow: {}/", "Disallow: {}", "Allow: {}/a", "Disallow: {}/*.pdf$"]
        rules = [chance.choice(forms).format(folder) for folder in folders[::4]]
        self.text = "\n".join(["User-agent: *", *rules, "Sitemap: ORIGIN/map.txt", ""])
        self.paths = [f"{chance.choice(folders)}/{word(chance)}" for _ in range(URLS * scale)]
        links = "".join(f"<img src={path}.png>" for path in self.paths[: 50 * scale])
        pages = dict.fromkeys(self.paths, "<p>") | {"/": links, "/robots.txt": self.text}
        pages["/map.txt"] = "\n".join(f"ORIGIN{path}" for path in self.paths[: URLS * scale // 2])
        self.site = serve(pages)
        self.text = self.text.replace("ORIGIN", self.site)
        self.draft = f"{self.text}Disallow: {folders[1]}\nDissallow: /x\n"
        self.urls = [self.site + path for path in self.paths]
        self.clicks = [chance.randrange(100) for _ in self.urls]
        self.hosts = [f"site{number}.example" for number in range(SITES * scale)]
        self.spread = [f"https://{chance.choice(self.hosts)}{path}" for path in self.paths]
        self.files = {host: f"User-agent: GPTBot\nDisallow: /{host}" for host in self.hosts}
        self.expected = [("search", f"{folder}/*", "allowed") for folder in folders[1::20]]
        self._write()

    def _write(self) -> None:
        rows = (f"{url},{clicks}\n" for url, clicks in zip(self.urls, self.clicks, strict=True))
        line = '192.0.2.1 - - [02/Mar/2026:10:00:00 +0000] "GET {} HTTP/1.1" 200 1 "-" "{}"\n'
        texts = {
            "robots.txt": self.text,
            "draft.txt": self.draft,
            "list.csv": "url,Clicks\n" + "".join(rows),
            "junk.txt": "\n".join(f"{url}?sort=price" for url in self.urls[::10]),
            "expected.csv": "\n".join(map(",".join, self.expected)),
            "access.log": "".join(line.format(path, HEADER) for path in self.paths) * 10,
        }
        for name, text in texts.items():
            Path(name).write_text(text)
        records = (warc_record(host, "2026-01-01", 200, text) for host, text in self.files.items())
        Path("robots.warc").write_bytes(gzip.decompress(b"".join(records)))
        pyarrow.parquet.write_table(pyarrow.table({"url": self.spread}), "shard.parquet")


def functions(shop: Shop) -> dict[str, Job]:
    robots, urls, clicks = RobotsFile(shop.text), shop.urls, shop.clicks
    table = robots.check_many(urls, "Googlebot")
    sites = RobotsSet.from_warc("robots.warc")
    junk = Path("junk.txt").read_text().split()
    return {
        "RobotsFile": lambda: RobotsFile(shop.text).can_fetch("/", "Googlebot"),
        "can_fetch_many": lambda: robots.can_fetch_many(urls, "Googlebot"),
        "check_many": lambda: robots.check_many(urls, "Googlebot"),
        "compare": lambda: robots.compare("/", "all"),
        "compare_many": lambda: robots.compare_many(urls, "ai"),
        "coverage": lambda: robots.coverage(urls, "Googlebot", clicks),
        "groups and rules": lambda: (robots.groups, robots.rules()),
        "diagnostics": lambda: robots.diagnostics(urls),
        "fix": lambda: RobotsFile(shop.draft).fix(unsafe=True),
        "diff": lambda: repr(robotsfile.diff(robots, shop.draft, urls=urls, weights=clicks)),
        "block and unblock": lambda: robots.block("ai-training").unblock("ai-training"),
        "allow": lambda: robots.allow("search", "/a"),
        "block(urls=)": lambda: robots.block("*", urls=junk, keep=urls),
        "tidy": robots.tidy,
        "verify": lambda: robots.verify(shop.expected),
        "a file's to_html": robots.to_html,
        "read_urls": lambda: robotsfile.read_urls("list.csv"),
        "a table's rows": table.to_dicts,
        "a table's pickle": lambda: pickle.loads(pickle.dumps(table)),
        "a table's JSON": lambda: table.write(io.StringIO(), "json"),
        "origins": lambda: robotsfile.origins(shop.spread),
        "read_captures": lambda: RobotsSet(robotsfile.read_captures("robots.warc")),
        "a set's compare_many": lambda: sites.compare_many(shop.spread, "ai"),
        "audit": lambda: robotsfile.audit(shop.files, progress=False).to_html(),
        "check_logs": lambda: robotsfile.check_logs("access.log", robots).to_html(),
        "check_page": lambda: robotsfile.check_page(shop.site, "Googlebot").to_html(),
        "check_sitemap": lambda: robotsfile.check_sitemap(shop.site, "Googlebot").to_html(),
        "report": lambda: robotsfile.report(shop.site, None, urls, weights=clicks).to_html(),
    }


def commands(shop: Shop) -> Iterator[tuple[str, Job]]:
    weighed = "--urls list.csv --weight Clicks"
    lines = [
        "check /a --robots robots.txt",
        f"check --robots robots.txt {weighed}",
        "show robots.txt",
        f"lint draft.txt {weighed}",
        f"diff robots.txt draft.txt {weighed}",
        "block robots.txt -a * --urls junk.txt --keep list.csv --diff",
        "tidy robots.txt --diff",
        "verify robots.txt expected.csv",
        "logs access.log --robots robots.txt",
        "filter shard.parquet --archive robots.warc -o FOLDER",
        "sitemap SITE",
        "page SITE",
        f"report SITE --robots draft.txt {weighed}",
        "watch SITE --store FOLDER.db",
    ]
    for line in lines:

        def run(line: str = line) -> None:
            words = line.replace("SITE", shop.site).replace("FOLDER", os.urandom(4).hex()).split()
            done = subprocess.run([sys.executable, "-m", "robotsfile", *words], capture_output=True)
            if done.returncode > 1:
                raise SystemExit(f"{line}: {done.stderr.decode()}")

        yield f"robotsfile {line.split()[0]}{' --urls' if '--urls' in line else ''}", run


def processor_seconds(job: Job) -> float:
    def used() -> float:
        return sum(sum(getrusage(who)[:2]) for who in (RUSAGE_SELF, RUSAGE_CHILDREN))

    costs = []
    for _ in range(3):
        start = used()
        job()
        costs.append(used() - start)
    return min(costs)


def in_milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.1f} ms" if seconds >= 5e-5 else "under 0.1 ms"


def costs_at(scale: int, names: list[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        shop = Shop(scale)
        jobs = functions(shop) | dict(commands(shop))
        return {name: processor_seconds(jobs[name]) for name in names or jobs}


if __name__ == "__main__":
    usual, tenfold = (costs_at(scale, sys.argv[1:]) for scale in (1, 10))
    print("| Job | Usual size | Ten times that | Growth |\n|---|---|---|---|")
    for name, seconds in usual.items():
        times = " | ".join(map(in_milliseconds, (seconds, tenfold[name])))
        print(f"| {name} | {times} | {tenfold[name] / max(seconds, 1e-6):.1f}x |")
