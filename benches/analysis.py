"""The diff, the validator, and files made to be slow."""

import random
from collections.abc import Iterator
from functools import partial

from inputs import AGENT, Site
from matching import median_site
from protego import Protego
from timing import Row, race

from robotsfile import RobotsFile, diff


def _edited(text: str, chance: random.Random) -> str:
    """With one rule removed, turned round or added."""
    lines = text.splitlines(keepends=True)
    rules = [index for index, line in enumerate(lines) if line.lower().startswith("disallow:")]
    if not rules:
        return f"{text}\nDisallow: /new/\n"
    line = lines[index := chance.choice(rules)]
    lines[index] = chance.choice(["", f"Allow{line[8:]}", f"Disallow: /*.pdf$\n{line}"])
    return "".join(lines)


def on_corpus(sites: list[Site]) -> Iterator[Row]:
    chance = random.Random(1)
    edits = [(site.text, _edited(site.text, chance)) for site in sites]
    if incomplete := sum(not diff(*edit).complete for edit in edits):
        raise RuntimeError(f"{incomplete} diffs are incomplete")
    diffing, parsing_both, linting, parsing = race(
        lambda: [diff(*edit) for edit in edits],
        lambda: [Protego.parse(text) for edit in edits for text in edit],
        lambda: [RobotsFile(site.text).diagnostics() for site in sites],
        lambda: [Protego.parse(site.text) for site in sites],
        rounds=5,
        per=len(sites),
    )
    yield Row("Parse and diff a one-line edit", diffing, "Protego parsing both", parsing_both, 1)
    yield Row("Parse and lint", linting, "Protego parsing", parsing, 1)

    site = median_site(sites)
    robots, url, times = RobotsFile(site.content), site.urls[0], range(10_000)
    access, check = race(
        lambda: [robots.access(AGENT) for _ in times],
        lambda: [robots.check(url, AGENT) for _ in times],
        per=len(times),
    )
    yield Row("`access` on the median file", access, "`check`", check, 1 / 5)


def worst_cases() -> Iterator[Row]:
    def numbered(form: str, count: int) -> str:
        return "".join(form.format(number) for number in range(count))

    def check(text: str, url: str, agent: str = "a") -> None:
        robots = RobotsFile(text)
        for _ in range(10):
            robots.can_fetch(url, agent)

    def name(number: int) -> str:
        return "".join(chr(ord("a") + int(digit)) for digit in str(number))

    everyone, letters = "User-agent: *\n", "/" + "a" * 32_000
    agents = "".join(f"User-agent: {name(number)}\n" for number in range(10_000))
    groups = "".join(f"User-agent: {name(number)}\nDisallow: /\n" for number in range(15_000))
    cases = {
        "10,000 rules like `/*aaab*aaa`, 32 KB URL": (
            everyone + numbered("Disallow: /*aaab*aaa{}\n", 10_000),
            letters,
        ),
        "1,000 stars in a rule, 32 KB URL": (f"{everyone}Disallow: /{'*a' * 1000}b\n", letters),
        "10,000 agents sharing 10,000 rules": (agents + numbered("Disallow: /{}\n", 10_000), "/x"),
        "15,000 groups": (groups, "/x"),
    }
    for work, case in cases.items():
        yield Row(
            f"Parse and ten checks: {work}", race(partial(check, *case), rounds=2)[0], "limit", 1, 1
        )
    hostile = everyone + numbered("Allow: /*a*{0}*b*\nDisallow: /*{0}*a\n", 13_000)
    yield Row(
        "Lint a hostile 500 KiB file",
        race(lambda: RobotsFile(hostile).diagnostics(), rounds=2)[0],
        "limit",
        1,
        1,
    )
