import os
import shutil
import stat
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from platforms import make_link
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
    for dialect in ("google", "rfc9309"):
        changes = diff(*(RobotsFile(file.content, dialect=dialect) for file in (robots, safe)))
        assert not changes and not changes.records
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
        "Crawl-delay= ",
        "Content-Signal; ",
        "Sitemap ",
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
    mode = stat.S_IMODE(real.stat().st_mode)
    make_link(link := tmp_path / "robots.txt", real)

    preview = cli("lint", link, "--diff", "--unsafe-fixes")
    assert (preview.returncode, real.read_text()) == (1, f"{ALL}Disallow: a\n")
    assert "-Disallow: a\n+Disallow: /a\n" in preview.out

    result = cli("lint", link, "--fix", "--unsafe-fixes")
    assert (result.returncode, real.read_text()) == (0, f"{ALL}Disallow: /a\n")
    assert "now blocked  /a" in result.err
    assert link.is_symlink() and stat.S_IMODE(real.stat().st_mode) == mode
    assert sorted(path.name for path in tmp_path.iterdir()) == ["real.txt", "robots.txt"]


@pytest.mark.skipif(not hasattr(os, "setxattr"), reason="needs extended attributes")
@pytest.mark.parametrize("is_linked", [False, True])
def test_a_fix_keeps_attributes_and_hard_links(cli, tmp_path, is_linked):
    (path := tmp_path / "robots.txt").write_text(f"{ALL}Dissallow: /a\n")
    try:
        os.setxattr(path, "user.owner", b"shop")
    except OSError:
        pytest.skip("the file system has no extended attributes")
    twin = tmp_path / "twin.txt" if is_linked else path
    if is_linked:
        twin.hardlink_to(path)
    assert cli("lint", path, "--fix").returncode == 0
    assert (twin.read_text(), os.getxattr(path, "user.owner")) == (f"{ALL}Disallow: /a\n", b"shop")
    assert set(tmp_path.iterdir()) == {path, twin}


@pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")
@pytest.mark.parametrize(
    "content",
    [
        b"User-agent: *\r\nDisalow: /a\r\n",
        b"\xef\xbb\xbfUser-agent: *\nDisalow:\t/a # caf\xe9\n",
        b"User-agent: *\nDisalow: /a",
        b"User-agent: *\rDisalow: /a\r",
        b"User-agent: *\nDisalow: /a\n" + b"# filler\n" * 9_000 + b"Disallow: /b\nDisallow: /b",
        b"useragent: *\nDisallow: /a\n" + b"# filler\n" * 9_000,
    ],
    ids=range(6),
)
def test_a_piped_preview_is_a_patch(cli, tmp_path, content):
    (path := tmp_path / "my robots.txt").write_bytes(content)
    patch = cli("lint", path.name, "--diff").stdout
    subprocess.run(["patch", "-p0", "-s", "-F0"], input=patch, cwd=tmp_path, check=True)
    assert path.read_bytes() == RobotsFile(content).fix().content != content


def test_the_count_of_fixes_is_what_fixing_does(cli):
    text = ALL + "".join(f"Dissallow: /{number}/\n" for number in range(821))
    assert cli("lint", "-", stdin=text).out.endswith("Fixable: 821 with --fix.\n")


def test_an_unsafe_fix_shows_which_listed_urls_it_blocks(cli, tmp_path):
    (tmp_path / "urls.txt").write_text("/drafts/1\n/open\n/drafts/2")
    command, text = ["lint", "-", "--urls", "urls.txt"], f"{ALL}Disallow: drafts/"
    assert "block 2 of the listed URLs" in cli(*command, stdin=text).out
    shown = cli(*command, "--diff", "--unsafe-fixes", stdin=text).err
    assert "/drafts/1" in shown and "/drafts/2" in shown and "/open" not in shown
