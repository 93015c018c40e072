"""Parsing and matching, beside the other libraries."""

import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from urllib.robotparser import RobotFileParser

import pyarrow
from fastrobots import Robots, url_path
from inputs import AGENT, HEADER, Site, word
from jwm.robotstxt.googlebot import RobotsMatcher
from protego import Protego
from robotsfile import RobotsFile
from timing import Row, in_fresh_process, race

Work = list[tuple[Any, list[str]]]


def ask(work: Work, agent: str = AGENT) -> None:
    for robots, urls in work:
        for url in urls:
            robots.can_fetch(url, agent)


def ask_in_lists(work: Work) -> None:
    for robots, urls in work:
        robots.can_fetch_many(urls, AGENT)


def ask_fastrobots(work: Work) -> None:
    for robots, urls in work:
        for url in urls:
            robots.allowed(url_path(url), AGENT)


def _standard(text: str) -> RobotFileParser:
    parser = RobotFileParser()
    parser.parse(text.splitlines())
    return parser


def every_library(sites: list[Site]) -> dict[str, tuple[float, int]]:
    """Each one's time for a full URL, and how many of its verdicts are not Google's."""
    google = RobotsMatcher()
    parsers: dict[str, tuple[Callable[[Site], Any], Callable[[Any, list[str]], list[bool]]]] = {
        "robotsfile": (
            lambda site: RobotsFile(site.content),
            lambda file, urls: [file.can_fetch(url, AGENT) for url in urls],
        ),
        "fastrobots": (
            lambda site: Robots.parse(site.text),
            lambda file, urls: [file.allowed(url_path(url), AGENT) for url in urls],
        ),
        "Protego": (
            lambda site: Protego.parse(site.text),
            lambda file, urls: [file.can_fetch(url, AGENT) for url in urls],
        ),
        f"urllib.robotparser 3.{sys.version_info.minor}": (
            lambda site: _standard(site.text),
            lambda file, urls: [file.can_fetch(AGENT, url) for url in urls],
        ),
        "Google's parser": (
            lambda site: site.content[:512_000],
            lambda file, urls: [google.OneAgentAllowedByRobots(file, AGENT, url) for url in urls],
        ),
    }

    def verdicts(files: list[Any], judge: Callable[[Any, list[str]], list[bool]]) -> list[bool]:
        return [
            allowed
            for file, site in zip(files, sites, strict=True)
            for allowed in judge(file, site.urls)
        ]

    jobs = [partial(verdicts, list(map(parse, sites)), judge) for parse, judge in parsers.values()]
    expected = [index not in site.blocked for site in sites for index in range(len(site.urls))]
    wrong = [sum(map(bool.__ne__, job(), expected)) for job in jobs]
    times = race(*jobs, rounds=3, per=len(expected))
    return dict(zip(parsers, zip(times, wrong, strict=True), strict=True)) | _newest_standard()


def _newest_standard() -> dict[str, tuple[float, int]]:
    """The standard library has wildcards only in newer Pythons, so that one runs by itself."""
    if not (python := shutil.which("python3.15")):
        raise SystemExit("Put python3.15 on the PATH: its urllib.robotparser is one of the peers.")
    code = """
from urllib.robotparser import RobotFileParser
from inputs import *
from timing import race
work = [(RobotFileParser(), site) for site in corpus()]
for parser, site in work:
    parser.parse(site.text.splitlines())
ask = lambda: [parser.can_fetch(AGENT, url) for parser, site in work for url in site.urls]
expected = [index not in site.blocked for _, site in work for index in range(len(site.urls))]
print(*race(ask, rounds=3, per=len(expected)), sum(map(bool.__ne__, ask(), expected)))
"""
    seconds, wrong = subprocess.check_output(
        [python, "-c", code], cwd=Path(__file__).parent
    ).split()
    return {"urllib.robotparser 3.15": (float(seconds), int(wrong))}


def against_peers(sites: list[Site]) -> Iterator[Row]:
    count = sum(len(site.urls) for site in sites)
    ours = [(RobotsFile(site.content), site.urls) for site in sites]
    fast = [(Robots.parse(site.text), site.urls) for site in sites]
    protego = [(Protego.parse(site.text), site.urls) for site in sites]
    our_paths, fast_paths = (
        [(file, list(map(url_path, urls))) for file, urls in work] for work in (ours, fast)
    )

    def fast_on_paths() -> None:
        for robots, paths in fast_paths:
            for path in paths:
                robots.allowed(path, AGENT)

    def fast_agents_on_paths() -> None:
        for robots, paths in fast_paths:
            agent = robots.agent(AGENT)
            for path in paths:
                agent.allowed(path)

    jobs = [
        partial(ask, ours),
        partial(ask_fastrobots, fast),
        partial(ask, protego),
        partial(ask, our_paths),
        fast_on_paths,
        fast_agents_on_paths,
        partial(ask_in_lists, ours),
    ]
    full, fast_full, protego_full, path, fast_path, bound, listed = race(*jobs, per=count)
    yield Row("`can_fetch`, full URL", full, "fastrobots", fast_full, 6)
    yield Row("`can_fetch`, full URL", full, "Protego", protego_full)
    yield Row("`can_fetch`, ready path", path, "fastrobots", fast_path)
    yield Row("`can_fetch`, ready path", path, "fastrobots's `Agent.allowed`", bound, 1)
    yield Row("`can_fetch_many`, a list for each site", listed, "fastrobots loop", fast_full, 8)

    yield Row(
        "`can_fetch`, the median file's ratio", *_median_pair(zip(ours, fast, strict=True)), 6
    )
    yield from _few_at_a_time(ours, fast)
    yield from _first_checks(sites)
    yield from _other_first_calls(sites)
    yield from _accessors([file for file, _ in ours], [file for file, _ in fast])

    text = median_site(sites).text
    million = list(islice(cycle(url for site in sites for url in site.urls), 1_000_000))
    robots, column, rival = (
        RobotsFile(text),
        pyarrow.array(million),
        [(Robots.parse(text), million)],
    )
    batches = (partial(robots.can_fetch_many, urls, AGENT) for urls in (million, column))
    listed, arrow, loop = race(*batches, partial(ask_fastrobots, rival), rounds=5, per=len(million))
    yield Row("`can_fetch_many`, a million-row list", listed, "fastrobots loop", loop, 10)
    yield Row("`can_fetch_many`, a million-row Arrow column", arrow, "fastrobots loop", loop, 20)


def _median_pair(pairs: Iterable[tuple[Any, Any]]) -> tuple[float, str, float]:
    """The times for the file whose ratio is the median, so that no large file carries it."""
    times = [
        race(partial(ask, [ours]), partial(ask_fastrobots, [theirs]), per=len(ours[1]))
        for ours, theirs in pairs
        if ours[1]
    ]
    ours, theirs = sorted(times, key=lambda pair: pair[1] / pair[0])[len(times) // 2]
    return ours, "fastrobots", theirs


def _few_at_a_time(ours: Work, fast: Work) -> Iterator[Row]:
    for most in (10, 3):
        our_few, fast_few = ([(file, urls[:most]) for file, urls in work] for work in (ours, fast))
        count = sum(len(urls) for _, urls in our_few)
        jobs = partial(ask_in_lists, our_few), partial(ask_fastrobots, fast_few)
        listed, loop = race(*jobs, rounds=25, per=count)
        yield Row(f"`can_fetch_many`, up to {most} URLs a site", listed, "fastrobots loop", loop, 8)


def _first_checks(sites: list[Site]) -> Iterator[Row]:
    def times(firsts: list[tuple[str, str]], rounds: int) -> list[float]:
        def ours() -> None:
            for text, url in firsts:
                RobotsFile(text).can_fetch(url, AGENT)

        def theirs() -> None:
            for text, url in firsts:
                Robots.parse(text).allowed(url_path(url), AGENT)

        return race(ours, theirs, rounds=rounds, per=len(firsts))

    every = [(site.text, site.urls[0]) for site in sites if site.urls]
    # A site's first URL is mostly its home page, which is the easiest to match.
    deeper = [(site.text, site.urls[len(site.urls) // 2]) for site in sites if site.urls]
    tiny, tiny_deeper = (
        [first for first in firsts if len(first[0].encode()) < 300] for firsts in (every, deeper)
    )
    each = sorted((times([first] * 20, 5) for first in every), key=lambda pair: pair[1] / pair[0])
    for files, (ours, theirs), target in (
        ("all files", times(every, 25), 3),
        ("the median file's ratio", each[len(each) // 2], 2.5),
        ("files under 300 bytes", times(tiny, 200), 2),
        ("all files, a page within the site", times(deeper, 25), 3),
        ("files under 300 bytes, a page within the site", times(tiny_deeper, 200), 2),
    ):
        yield Row(f"Parse and first check, {files}", ours, "fastrobots", theirs, target)


def _other_first_calls(sites: list[Site]) -> Iterator[Row]:
    """What a parse puts off must be paid for later, so these start from the text too."""

    def from_text(parse: Any, job: Any, count: int) -> Callable[[], None]:
        work = [(site.text, list(islice(cycle(site.urls), count))) for site in sites]
        return lambda: job((parse(text), urls) for text, urls in work)

    def delays(work: Work) -> None:
        for robots, _ in work:
            robots.crawl_delay(AGENT)

    for name, our_job, their_job, count in (
        ("a list of ten URLs", ask_in_lists, ask_fastrobots, 10),
        ("a hundred checks", ask, ask_fastrobots, 100),
        ("`crawl_delay`", delays, delays, 0),
    ):
        jobs = from_text(RobotsFile, our_job, count), from_text(Robots.parse, their_job, count)
        ours, theirs = race(*jobs, per=len(sites))
        yield Row(f"Parse and {name}", ours, "fastrobots", theirs, 1)


def _accessors(ours: list[RobotsFile], fast: list[Robots]) -> Iterator[Row]:
    """Each accessor that fastrobots has, beside our call for the same answer."""

    def delays(files: list[Any]) -> None:
        for robots in files:
            robots.crawl_delay(AGENT)

    def bound_delays(agents: list[Any]) -> None:
        for agent in agents:
            _ = agent.delay

    def sitemaps(files: list[Any]) -> None:
        for robots in files:
            _ = robots.sitemaps

    def user_agents(files: list[Any]) -> None:
        for robots in files:
            _ = robots.user_agents

    def row(work: str, our_job: Any, their_job: Any, count: int, rival: str = "fastrobots") -> Row:
        our_time, their_time = race(our_job, their_job, rounds=50, per=count)
        return Row(work, our_time, rival, their_time, 1)

    for name, job in (
        ("crawl_delay", delays),
        ("sitemaps", sitemaps),
        ("user_agents", user_agents),
    ):
        yield row(f"`{name}`", partial(job, ours), partial(job, fast), len(ours))

    places = [place for place, file in enumerate(ours) if file.crawl_delay(AGENT) is not None]
    if places:
        jobs = [partial(delays, [files[place] for place in places] * 20) for files in (ours, fast)]
        yield row("`crawl_delay`, files that have one", jobs[0], jobs[1], 20 * len(places))

    agents = [robots.agent(AGENT) for robots in fast]
    jobs = [partial(delays, ours), partial(bound_delays, agents)]
    yield row("`crawl_delay`", jobs[0], jobs[1], len(ours), "fastrobots's `Agent.delay`")


def median_site(sites: list[Site]) -> Site:
    return sorted(sites, key=lambda site: len(RobotsFile(site.content).rules()))[len(sites) // 2]


def against_ourselves(sites: list[Site]) -> Iterator[Row]:
    count = sum(len(site.urls) for site in sites)
    work = [(RobotsFile(site.content), site.urls) for site in sites]
    names = [
        AGENT,
        "bingbot",
        "GPTBot",
        "ClaudeBot",
        "CCBot",
        "Applebot",
        "YandexBot",
        "Baiduspider",
        "mybot",
        "Googlebot-Image",
    ]

    def explained() -> None:
        for robots, urls in work:
            for url in urls:
                verdict = robots.check(url, AGENT)
                _ = verdict.allowed, verdict.line

    def in_turn(pairs: list[tuple[RobotsFile, list[tuple[str, str]]]]) -> None:
        for robots, questions in pairs:
            for url, agent in questions:
                robots.can_fetch(url, agent)

    ten, one = (
        [(robots, list(zip(urls, cycle(agents)))) for robots, urls in work]
        for agents in (names, [AGENT])
    )
    jobs = [
        partial(ask, work),
        explained,
        partial(ask, work, HEADER),
        partial(in_turn, ten),
        partial(in_turn, one),
    ]
    plain, check, header, ten_agents, one_agent = race(*jobs, per=count)
    yield Row("`check`, reading `allowed` and `line`", check, "`can_fetch`", plain, 1 / 3)
    yield Row("A whole browser-style header", header, "one name", plain, 1 / 1.5)
    yield Row("Ten agents in turn", ten_agents, "one name", one_agent, 1 / 1.5)

    chance, urls = random.Random(1), [url for site in sites for url in site.urls]
    prefixes = "".join(f"Disallow: /{word(chance)}/{word(chance)}\n" for _ in range(20_000))
    forms = ["/*{}=", "/*/{}/", "/*.{}$", "/{}/*/{}", "/*?*{}="]
    wildcards = "".join(
        f"Disallow: {chance.choice(forms).format(word(chance), word(chance))}\n"
        for _ in range(1_000)
    )
    texts = [median_site(sites).text, f"User-agent: *\n{prefixes}", f"User-agent: *\n{wildcards}"]
    median, many, wild = race(
        *(partial(ask, [(RobotsFile(text), urls)]) for text in texts), per=count
    )
    yield Row("A file of 20,000 prefix rules", many, "median file", median, 1 / 3)
    yield Row("A file of 1,000 wildcard rules", wild, "median file", median, 1 / 10)


def footprint() -> Iterator[Row]:
    code = """
from inputs import *
from {} import {} as Parser
sites, parse, held = corpus(), getattr(Parser, "parse", Parser), []
before = resident()
for site in sites * 10:
    held.append(robots := parse(site.content.decode(errors="replace")))
    for url in site.urls[:20]:
        robots.can_fetch(url, AGENT)
print((resident() - before) / len(held))
"""
    ours, theirs = (
        in_fresh_process(code.format(*names))
        for names in (("robotsfile", "RobotsFile"), ("protego", "Protego"))
    )
    yield Row("Memory for a parsed and queried file", ours, "Protego", theirs, 4, "B")

    code = "import time; start = time.perf_counter(); import {}; print(time.perf_counter() - start)"
    times = [
        [in_fresh_process(code.format(name)) for name in ("robotsfile", "protego")]
        for _ in range(15)
    ]
    ours, theirs = map(min, zip(*times, strict=True))
    yield Row("`import`", ours, "Protego", theirs, 1)


def command_line(sites: list[Site]) -> Iterator[Row]:
    def run(*arguments: object) -> None:
        command = [sys.executable, *map(str, arguments)]
        if (
            subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).returncode
            > 1
        ):
            raise RuntimeError(f"{command} failed")

    with tempfile.TemporaryDirectory() as folder:
        robots = Path(folder, "robots.txt")
        robots.write_bytes(median_site(sites).content)
        commands = [
            ["check", "/", "-r", robots],
            ["show", robots],
            ["lint", robots],
            ["diff", robots, robots],
            ["crawlers"],
        ]
        bare, *times = race(
            partial(run, "-c", "import click"),
            *(partial(run, "-m", "robotsfile", *command) for command in commands),
        )
        for command, seconds in zip(commands, times, strict=True):
            yield Row(
                f"`robotsfile {command[0]}`, start to end", seconds, "Python with click", bare
            )
