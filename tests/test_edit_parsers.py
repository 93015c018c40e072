"""Edits lose nothing for parsers that read a file more strictly than Google does."""

import random
from urllib.robotparser import RobotFileParser

import pytest
from protego import Protego
from robotsfile import EditError, RobotsFile

LOOSE = ["Dissallow: {}", "Disallow {}", "Disallowed: {}", "Disalow: {}", "DisallowAITraining: {}"]
FOLDERS = ["/admin", "/admin/", "/admin/x/", "/cart/", "/cart/y", "/tmp/"]
PATHS = ["/", "/other", *(f"{folder}x" for folder in FOLDERS)]
NAMES = ["alpha", "beta", "gamma"]


def generated(seed):
    """Each crawler has one group at most, since urllib reads no second one."""
    rng = random.Random(seed)
    groups = []
    for name in rng.sample(["*", *NAMES], rng.randint(1, 4)):
        forms = rng.choices(["Disallow: {}", *LOOSE], [8, 1, 1, 1, 1, 1], k=rng.randint(1, 4))
        rules = [form.format(rng.choice(FOLDERS)) for form in forms]
        groups.append("\n".join([f"User-agent: {name}", *rules]))
    return RobotsFile("\n\n".join(groups) + "\n")


def verdicts(robots):
    text = robots.content.decode()
    standard = RobotFileParser()
    standard.parse(text.splitlines())
    protego = Protego.parse(text)
    found = {}
    for name in [*NAMES, "zeta"]:
        for path in PATHS:
            url = f"https://a.example{path}"
            found["urllib", name, path] = standard.can_fetch(name, url)
            found["protego", name, path] = protego.can_fetch(url, name)
            found["google", name, path] = robots.can_fetch(url, name)
    return found


def has_only_loose_rules(robots, name):
    groups = robots.content.decode().split("\n\n")
    return any(f"agent: {name}" in group and "Disallow: " not in group for group in groups)


def test_tidy_changes_nothing_for_any_parser():
    changed = 0
    for seed in range(400):
        old = generated(seed)
        new = old.tidy()
        changed += new is not old
        assert verdicts(new) == verdicts(old), old.content
    assert changed > 50


@pytest.mark.parametrize("pattern", ["/", "/admin/"])
def test_a_block_holds_for_every_parser_and_opens_nothing(pattern):
    made = 0
    for seed in range(300):
        old = generated(seed)
        try:
            new = old.block("alpha", pattern)
        except EditError as error:
            assert "only some read line" in str(error)
            continue
        made += 1
        before = verdicts(old)
        for (parser, name, path), allowed in verdicts(new).items():
            if name == "alpha" and path.startswith(pattern):
                assert not allowed, (parser, old.content, new.content)
            # urllib passes over a group with no rule that it reads, until the edit gives it one.
            elif not (parser == "urllib" and name == "alpha" and has_only_loose_rules(old, name)):
                assert allowed == before[parser, name, path], (
                    parser,
                    name,
                    old.content,
                    new.content,
                )
    assert made > 250


@pytest.mark.parametrize("loose", LOOSE)
def test_a_loose_line_is_no_reason_to_drop_a_rule_or_to_say_blocked(loose):
    line = loose.format("/admin/")
    both = RobotsFile(f"User-agent: *\n{line}\nDisallow: /admin/\n")
    assert both.tidy() is both
    assert RobotsFile(f"User-agent: *\n{line}\n").block("*", "/admin/") == both


def test_an_edit_that_parsers_would_read_differently_names_the_line():
    robots = RobotsFile("User agent: *\nDisallow: /a\n")
    with pytest.raises(EditError, match=r"only some read line 1 \('User agent: \*'\)"):
        robots.block("GPTBot", "/b")
    assert not robots.fix().block("GPTBot", "/b").can_fetch("/a", "GPTBot")


def test_the_ai_training_directive_is_a_rule_for_google_alone():
    text = "User-agent: *\nDisallowAITraining: /\n"
    robots = RobotsFile(text)
    assert not robots.can_fetch("/a", "Googlebot")
    assert RobotsFile(text, dialect="rfc9309").can_fetch("/a", "Googlebot")
    assert robots.fix() is robots
    assert robots.fix(unsafe=True) is robots
    (finding,) = (one for one in robots.diagnostics() if one.code == "ai-training-directive")
    assert finding.severity == "error"
    assert "reads 'DisallowAITraining' as 'Disallow'" in finding.message
    opened = robots.allow("*")
    assert opened.can_fetch("/a", "Googlebot")
    assert b"DisallowAITraining: /" in opened.content


def test_only_a_known_misspelling_has_a_safe_fix():
    robots = RobotsFile("User-agent: *\nDissallow: /a\nDisallowImages: /b\n")
    assert robots.fix().content == b"User-agent: *\nDisallow: /a\nDisallowImages: /b\n"


def test_blocking_ai_keeps_search_and_previews_open_for_parsers_that_match_names_loosely():
    text = RobotsFile("").block("ai").content.decode()
    standard = RobotFileParser()
    standard.parse(text.splitlines())
    for name in ["Googlebot", "bingbot", "Applebot", "DuckDuckBot", "facebookexternalhit"]:
        assert standard.can_fetch(name, "/a")
        assert Protego.parse(text).can_fetch("/a", name)
