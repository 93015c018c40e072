import stat

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from robotsfile import RobotsFile, diff

ALL = "User-agent: *\n"


@pytest.mark.parametrize(
    ("content", "meant"),
    [
        (f"{ALL}Disallow: private # keep", f"{ALL}Disallow: /private # keep"),
        (f"{ALL}// Disallow: /\n; Disallow: /\nDisallow: none",) * 2,
        (f"{ALL}Disallow:: /a", f"{ALL}Disallow:/a"),
        (f"{ALL}\nUser-agent: a\nDisallow: /", f"{ALL}Disallow:\n\nUser-agent: a\nDisallow: /"),
        (f"{ALL}Disallow: ?sort=", f"{ALL}Disallow: /*?sort="),
        (f"{ALL}Disallow: https://a.example/b", f"{ALL}Disallow: /b"),
        (f"{ALL}Disallow: https://other.example/", f"{ALL}Disallow: https://other.example/"),
        ("Disallow: /a\rDisallow: /b", "User-agent: *\rDisallow: /a\rDisallow: /b"),
        (
            "User-agent: GPTBot, CCBot\nDisallow: /",
            "User-agent: GPTBot\nUser-agent: CCBot\nDisallow: /",
        ),
        (
            "User-agent: a\r\nCrawl-delay: 1\r\n" * 40 + "User-agent: b\r\nDisallow: /",
            "User-agent: a\r\nCrawl-delay: 1\r\nDisallow:\r\n" * 40
            + "User-agent: b\r\nDisallow: /",
        ),
        (
            f"User-agent: a\nDisallow: /c\n\n{ALL}Disallow: /b\nAllow: /b/1\nAllow: /c/1",
            f"User-agent: a\nDisallow: /c\nDisallow: /b\nAllow: /b/1\n\n"
            f"{ALL}Disallow: /b\nAllow: /b/1\nAllow: /c/1",
        ),
        (f"{ALL}Disallow: /é".encode("utf-16"), f"{ALL}Disallow: /é"),
    ],
)
def test_what_the_author_meant_needs_unsafe(content, meant):
    robots = RobotsFile(content)
    assert robots.fix().content == robots.content
    assert robots.fix(unsafe=True).content.decode() == meant


def test_bytes_past_the_size_limit_stay():
    tail = b"# \xff\n" * 200_000 + b"Disalow: lost\n"
    assert (
        RobotsFile(b"User-agent: *\nDissallow: /a\n" + tail).fix().content
        == b"User-agent: *\nDisallow: /a\n" + tail
    )


def assert_fixes_hold(robots):
    safe, unsafe = robots.fix(), robots.fix(unsafe=True)
    assert not diff(robots, safe)
    assert (safe.fix(), unsafe.fix(unsafe=True)) == (safe, unsafe)
    return safe


def test_thousands_of_repeats_go_at_once():
    pair = "Disallow: /*a*a*a*b$\nAllow: /*a*a*a*b$\n"
    assert RobotsFile(ALL + pair * 12_000).fix().content.decode() == ALL + pair


KEYS = st.sampled_from(
    [
        "User-agent: ",
        "useragent ",
        "Disallow: ",
        "Disalow ",
        "Allow:",
        "Alow: ",
        "Crawl-delay: ",
        "",
    ]
)
VALUES = st.sampled_from(
    ["*", "/", "/a", "a", "/a /b", "Goglebot", "a, b", "/a Allow: /a/b", "\u00a0/b", "5", ""]
)


@settings(max_examples=500)
@given(st.lists(st.tuples(KEYS, VALUES).map("".join), max_size=12))
def test_safe_fixes_change_no_verdict_and_fixing_twice_equals_fixing_once(lines):
    assert_fixes_hold(RobotsFile("\n".join(lines)))


def test_fixes_hold_on_real_files(sites, odd_files):
    changed = 0
    for site in sites + odd_files:
        robots, urls = RobotsFile(site["content"]), site.get("urls", [])
        safe = assert_fixes_hold(robots)
        assert safe.can_fetch_many(urls, "Googlebot") == robots.can_fetch_many(urls, "Googlebot")
        changed += safe != robots
    assert changed > 20


def test_the_command_previews_and_then_replaces_through_a_link(cli, tmp_path):
    (real := tmp_path / "real.txt").write_text(f"{ALL}Disallow: a\n")
    real.chmod(0o640)
    (link := tmp_path / "robots.txt").symlink_to(real)

    preview = cli("lint", link, "--diff", "--unsafe-fixes")
    assert (preview.returncode, real.read_text()) == (1, f"{ALL}Disallow: a\n")
    assert "-Disallow: a\n+Disallow: /a\n" in preview.out

    result = cli("lint", link, "--fix", "--unsafe-fixes")
    assert (result.returncode, real.read_text()) == (0, f"{ALL}Disallow: /a\n")
    assert "now blocked  /a" in result.err
    assert link.is_symlink() and stat.S_IMODE(real.stat().st_mode) == 0o640
    assert sorted(path.name for path in tmp_path.iterdir()) == ["real.txt", "robots.txt"]
