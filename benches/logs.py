"""A million requests, judged by us and merely counted by DuckDB."""

import csv
import gzip
import json
import random
import shutil
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import robotsfile
from inputs import Site
from timing import Row, in_fresh_process, race

LINES = 1_000_000
BROWSER = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/{}.0.0.0 Safari/537.36"
NAMES = ("ClientIP", "EdgeStartTimestamp", "ClientRequestURI", "EdgeResponseStatus", "UserAgent")
QUERIES = {
    "log": "column9 FROM read_csv(?, delim=' ', header=false, all_varchar=true, escape='\\')",
    "csv": "UserAgent FROM read_csv(?)",
    "json": "UserAgent FROM read_json(?)",
}


def _write(folder: Path, sites: list[Site], seed: int) -> None:
    """Half are crawlers' real headers, and the paths are the real sites'."""
    from crawleruseragents import CRAWLER_USER_AGENTS_DATA

    chance = random.Random(seed)
    headers = [one for row in CRAWLER_USER_AGENTS_DATA for one in row["instances"]]
    headers = [one for one in headers if one.isascii() and not set(one) & set('"\\')]
    headers += map(BROWSER.format, range(len(headers)))
    paths = ["/" + url.split("/", 3)[-1] for site in sites for url in site.urls]
    paths = [path for path in paths if not set(path) & set('"\\ \n\r')]
    with (
        (folder / "a.log").open("w") as combined,
        (folder / "a.csv").open("w") as table,
        (folder / "a.json").open("w") as lines,
    ):
        (rows := csv.writer(table)).writerow(NAMES)
        for number in range(LINES):
            moment, address = time.gmtime(1_767_225_600 + 2 * number), f"192.0.2.{number % 250}"
            path, header = chance.choice(paths), chance.choice(headers)
            when = time.strftime("%d/%b/%Y:%H:%M:%S +0000", moment)
            combined.write(f'{address} - - [{when}] "GET {path} HTTP/1.1" 200 512 "-" "{header}"\n')
            row = (address, time.strftime("%FT%TZ", moment), path, 200, header)
            rows.writerow(row)
            print(json.dumps(dict(zip(NAMES, row, strict=True))), file=lines)
    with (folder / "a.log").open("rb") as plain, gzip.open(folder / "a.log.gz", "wb", 4) as packed:
        shutil.copyfileobj(plain, packed)


def against_duckdb(sites: list[Site], seed: int) -> Iterator[Row]:
    import duckdb

    def count(query: str, path: str) -> object:
        return duckdb.execute(f"SELECT count(*), {query} GROUP BY 2", [path]).fetchall()

    robots = sorted((site.content for site in sites), key=len)[len(sites) // 2]
    with tempfile.TemporaryDirectory() as folder:
        _write(Path(folder), sites, seed)
        forms = {"log": "combined", "log.gz": "gzipped", "csv": "CSV", "json": "JSON"}
        for ending, form in forms.items():
            path, query = f"{folder}/a.{ending}", QUERIES[ending.removesuffix(".gz")]
            ours, theirs = race(
                partial(robotsfile.check_logs, path, robots), partial(count, query, path), rounds=3
            )
            yield Row(f"A million lines, {form}", ours, "DuckDB counting by header", theirs, 1)
        code = """
import robotsfile
robotsfile.check_logs(["{}/a.log"] * {}, "User-agent: *\\nDisallow: /a")
print(int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024)
"""
        large, small = (in_fresh_process(code.format(folder, times)) for times in (10, 1))
        yield Row("Peak memory, ten million lines", large, "a tenth as many", small, 1 / 1.2, "B")
