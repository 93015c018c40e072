"""Verdicts against known answers, real sites and Google's own parser."""

import json
import random
from pathlib import Path

import pytest
from robotsfile import RobotsFile


def read_cases(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def outcomes(case):
    content = bytes.fromhex(case["robots_hex"]) if "robots_hex" in case else case["robots"]
    found = {}
    for dialect in {"google", "rfc9309"} & set(case):
        robots = RobotsFile(content, dialect=dialect)
        try:
            # The first answers come without an index, and later ones with it.
            (found[dialect],) = {robots.can_fetch(case["url"], case["agent"]) for _ in range(12)}
        except ValueError as error:
            found[dialect] = "error" if "unpack" not in str(error) else "unstable"
    return case | found


@pytest.mark.parametrize("name", ["examples", "edges"])
def test_known_cases(name):
    cases = read_cases(Path(__file__).with_name("cases") / f"{name}.jsonl")
    assert len(cases) > 50
    assert list(map(outcomes, cases)) == cases


def test_googles_specification_suite(test_data):
    cases = read_cases(test_data / "cases/google-spec.jsonl")
    assert len(cases) > 100
    assert list(map(outcomes, cases)) == cases


def test_real_urls_get_googles_verdict_and_line(sites):
    for site in sites:
        robots = RobotsFile(site["content"])
        verdicts = [robots.check(url, "Googlebot") for url in site["urls"]]
        blocked = {
            str(index): verdict.line for index, verdict in enumerate(verdicts) if not verdict
        }
        assert blocked == site["blocked"], site["site"]


def generated_file(chance):
    keys = [
        "Disallow",
        "Disallow",
        "Allow",
        "allow",
        "DISALOW",
        "Disallowed",
        "Alow",
        "Crawl-delay",
    ]
    pieces = [
        "/",
        "/",
        "a",
        "b",
        "ab",
        "*",
        "*",
        "$",
        "?",
        "=",
        "%2f",
        "%7E",
        "é",
        ".",
        " ",
        "/index.html",
    ]
    agents = ["*", "*", "foobot", "FooBot/2", "foobot*", "* x", "foo", "barbot", "foobot-x", ""]

    def line():
        separator = chance.choice([": ", ": ", ":", " : ", " ", "\t"])
        if chance.random() < 0.25:
            return (
                chance.choice(["User-agent", "useragent", "User agent"])
                + separator
                + chance.choice(agents)
            )
        value = chance.choice(["/", "/", "/", "*", ""]) + "".join(
            chance.choices(pieces, k=chance.randint(0, 5))
        )
        return chance.choice(keys) + separator + value + chance.choice(["", "", " # note", " "])

    ends = ["\n", "\n", "\r\n", "\r", "\n\n"]
    lines = (line() + chance.choice(ends) for _ in range(chance.randint(1, 30)))
    return (
        chance.choice(["", "\ufeff"]) + "User-agent: *\n" * chance.randint(0, 1) + "".join(lines)
    ).encode()


def paths_from_rules(robots, chance):
    for rule in chance.sample(rules := list(robots.rules()), min(len(rules), 25)):
        path = "/" + rule.pattern.removeprefix("/").removesuffix("$").replace(
            "*", chance.choice(["", "a", "b/"])
        )
        for variant in (
            path,
            path[:-1] or "/",
            path + chance.choice("ab/?"),
            path.rpartition("/")[0] + "/",
        ):
            # Google's parser expects a URL that its caller has already cleaned.
            yield robots.check(variant, "*").path


def differences_from_google(contents, agent, chance):
    google = pytest.importorskip("jwm.robotstxt.googlebot").RobotsMatcher()
    count = 0
    for content in contents:
        robots = RobotsFile(content)
        for path in paths_from_rules(robots, chance):
            verdict = robots.check(path, agent)
            allowed = google.OneAgentAllowedByRobots(
                content[:512_000], agent, f"http://a.example{path}"
            )
            # Google also counts an empty rule as a match of no length, which decides nothing.
            line = google.matching_line() if verdict.line or not allowed else None
            count += 1
            if (verdict.allowed, verdict.line) != (allowed, line):
                yield content, path
    assert count > 5000


def test_generated_files_agree_with_googles_parser():
    chance = random.Random(9309)
    contents = [generated_file(chance) for _ in range(3000)]
    assert next(differences_from_google(contents, "foobot", chance), None) is None


def test_real_files_agree_with_googles_parser_on_urls_made_from_their_rules(sites, odd_files):
    contents = [site["content"] for site in sites + odd_files if len(site["content"]) < 100_000]
    assert next(differences_from_google(contents, "Googlebot", random.Random(1)), None) is None


def test_several_names_for_one_crawler_get_a_note():
    robots = RobotsFile("User-agent: GPTBot\nUser-agent: search\nDisallow: /\n")
    for names in ("GPTBot,CCBot", "GPTBot, CCBot", "ai"):
        verdict = robots.check("/", names)
        assert verdict.allowed and "names several crawlers" in verdict.notes[0]
        assert "names several crawlers" in verdict._repr_html_()
    for name in ("CCBot", "search", "Mozilla/5.0 (KHTML, like Gecko) CCBot/2.0"):
        assert not robots.check("/", name).notes
