"""An export of a million rows, beside the Polars script that an analyst would write."""

import csv
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars
import robotsfile
from inputs import Site
from matching import median_site
from timing import Row, race

_ROWS = 1_000_000
_TITLE_WORDS = "Buy the best shoes bags online guide review 2026 how to sale, new für Größe –"  # noqa: RUF001
_SCRIPT = """
import sys, polars, robotsfile
export, robots, output = sys.argv[1:]
rows = polars.read_csv(export)
verdicts = robotsfile.RobotsFile.from_path(robots).check_many(rows["Address"], "Googlebot")
rows.hstack(verdicts.to_polars().drop("url")).write_csv(output)
"""


def _write_export(path: Path, sites: list[Site], chance: random.Random, quotes_all: bool) -> None:
    """Real paths, made distinct and put on one host, with a title and numbers beside them."""
    empty = robotsfile.RobotsFile("")
    paths = [empty.check(url, "*").path for site in sites for url in site.urls]
    words = _TITLE_WORDS.split()
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL if quotes_all else csv.QUOTE_MINIMAL)
        writer.writerow(["Address", "Status Code", "Title", "Clicks", "Impressions"])
        for number in range(_ROWS):
            page, mark, query = chance.choice(paths).partition("?")
            title = " ".join(chance.choices(words, k=chance.randint(3, 9)))
            if chance.random() < 0.02:
                title += ' 27"'
            url = f"https://www.shop.example{page.rstrip('/')}/{number}{mark}{query}"
            writer.writerow([url, 200, title, int(chance.paretovariate(1)) - 1, number % 9973])


def _run(output: Path, *arguments: object) -> None:
    # To replace an old output would time the disk.
    output.unlink(missing_ok=True)
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    if done.returncode not in (0, 1):
        raise RuntimeError(f"{command} failed")


def beside_polars(sites: list[Site], seed: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        old, new, export, output = (folder / one for one in ("old", "new", "in.csv", "out.csv"))
        old.write_bytes(median_site(sites).content)
        new.write_bytes(robotsfile.RobotsFile(old.read_bytes()).block("all", "/news/").content)
        command = partial(_run, output, "-m", "robotsfile")
        check = partial(command, "check", "--urls", export, "-r", old, "-o", output)
        script = partial(_run, output, "-c", _SCRIPT, export, old, output)

        _write_export(export, sites, random.Random(seed), quotes_all=True)
        ours, theirs = race(check, script, rounds=5)
        yield Row("`check --urls`, CSV to CSV, every cell quoted", ours, "Polars script", theirs, 2)

        _write_export(export, sites, random.Random(seed + 1), quotes_all=False)
        weighted = ("--urls", export, "--weight", "Clicks")
        others = {
            "`check --urls --weight`": partial(check, "--weight", "Clicks"),
            "`diff --urls --weight`": partial(command, "diff", old, new, *weighted),
            "`lint --urls`": partial(command, "lint", new, "--urls", export),
            "`lint --urls --weight`": partial(command, "lint", new, *weighted),
        }
        ours, theirs, *times = race(check, script, *others.values(), rounds=5)
        yield Row("`check --urls`, CSV to CSV", ours, "Polars script", theirs, 2)
        for work, seconds in zip(others, times, strict=True):
            yield Row(work, seconds, "Polars script", theirs, 1)
        yield from _in_python(export, output)

        small = _peak_of_check(export, old, output, copies=1)
        large = _peak_of_check(export, old, output, copies=10)
        work = "Peak memory of `check --urls`, ten million rows"
        yield Row(work, large, "a tenth as many", small, 1 / 1.2, "B")


def _peak_of_check(export: Path, robots: Path, output: Path, copies: int) -> float:
    """A child's peak starts at its parent's size, so a small process starts the command."""
    longer = export.with_name("longer.csv")
    with longer.open("wb") as file:
        file.writelines([export.read_bytes()] * copies)
    code = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)"
    )
    check = ["-m", "robotsfile", "check", "--urls", longer, "-r", robots, "-o", output]
    peak = subprocess.check_output([sys.executable, "-c", code, sys.executable, *map(str, check)])
    if output.stat().st_size < longer.stat().st_size:
        raise RuntimeError("the list was not checked")
    return float(peak)


def _in_python(export: Path, output: Path) -> Iterator[Row]:
    ours, theirs = race(partial(robotsfile.read_urls, export), partial(polars.read_csv, export))
    yield Row("`read_urls`", ours, "`polars.read_csv`", theirs, 1 / 2)
    table = robotsfile.read_urls(export)
    frame = table.to_polars()

    def write(form: str) -> None:
        output.unlink(missing_ok=True)
        with output.open("w", encoding="utf-8") as file:
            table.write(file, "csv" if form == "csv" else "json")

    def write_with_polars(form: str) -> None:
        output.unlink(missing_ok=True)
        getattr(frame, f"write_{form}")(output)

    for form, title in (("csv", "CSV"), ("ndjson", "JSON")):
        ours, theirs = race(partial(write, form), partial(write_with_polars, form), rounds=5)
        yield Row(f"`Table.write` as {title}", ours, f"Polars' `write_{form}`", theirs, 1 / 2)
