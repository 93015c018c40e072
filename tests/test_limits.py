"""Extreme input gets an answer or a clear refusal, within 2 GB. The benchmark times it."""

import subprocess
import sys

import pytest
from extremes import FILES
from robotsfile import RobotsFile

resource = pytest.importorskip("resource")


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))


@pytest.mark.parametrize("name", FILES)
def test_extreme_files(name, cli, tmp_path):
    (tmp_path / "robots.txt").write_bytes(FILES[name]())
    (tmp_path / "empty.txt").touch()
    commands = [
        "check /0 -r robots.txt",
        "show robots.txt -f html",
        "diff empty.txt robots.txt",
        "lint robots.txt --fix --unsafe-fixes",
    ]
    check, *others = (cli(*command.split(), preexec_fn=cap_memory) for command in commands)
    assert check.out.startswith("Blocked")
    for result in others:
        assert result.returncode < 2 or "work limit" in result.err
        assert 0 < len(result.out) < 500_000


def test_lone_surrogates_are_read_as_bytes():
    robots = RobotsFile("User-agent: b\ud800t\nDisallow: /\ud800\nDisallow: /a")
    verdict = robots.check("/\ud800", "b\ud800t")
    assert (verdict.line, verdict.path) == (2, "/%ED%A0%80")
    assert robots.check_many(["/\ud800", "/\udce9"], "b\ud800t")["allowed"] == [False, True]
    assert (repr(verdict) + verdict._repr_html_() + robots._repr_html_()).encode()


def test_an_oversize_url_is_refused():
    robots = RobotsFile("")
    assert robots.can_fetch("/" * 32_768, "a")
    with pytest.raises(ValueError, match="the limit is 32768"):
        robots.can_fetch("/" * 10_000_000, "a")


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_many_caller_names_take_no_memory():
    code = """
from robotsfile import RobotsFile
robots = RobotsFile("User-agent: *\\nDisallow: /a")
def pages_after(names):
    assert not any(robots.can_fetch("/a", f"bot{number}") for number in names)
    return int(open("/proc/self/statm").read().split()[1])
print(-pages_after(range(5_000)) + pages_after(range(5_000, 105_000)))
"""
    assert int(subprocess.check_output([sys.executable, "-c", code])) < 256
