"""Extreme input gets an answer or a clear refusal, within 2 GB. The benchmark times it."""

import gzip
import json
import subprocess
import sys

import pytest
from extremes import FILES
from robotsfile import RobotsFile


def capping(kind, size):
    """Gives a `preexec_fn`. Only Linux holds a process to such a limit."""
    if sys.platform != "linux":
        return None
    import resource

    return lambda: resource.setrlimit(getattr(resource, kind), (size, size))


cap_memory = capping("RLIMIT_AS", 2 << 30)


@pytest.mark.slow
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


def test_access_past_the_work_limit_is_unknown(cli, serve, tmp_path):
    content = FILES["16,000 pairs like `/*a*b*c`"]()
    assert RobotsFile(content).access("GPTBot") == "unknown"
    site = serve({"/robots.txt": content}).url
    for command in (["show", site], ["audit", site, "--crawlers", "all"]):
        result = cli(*command, "-f", "json", preexec_fn=cap_memory)
        assert (result.returncode, json.loads(result.out)["complete"]) == (2, False)


def test_a_page_that_repeats_a_long_base(cli, serve):
    html = f'<base href="/{"a" * 30_000}/">' + "".join(f"<img src={n}>" for n in range(130_000))
    result = cli("page", serve({"/": html}).url, preexec_fn=cap_memory)
    assert result.returncode == 2 and "limit" in result.err


@pytest.mark.slow
def test_many_small_sitemaps_that_unpack_to_gigabytes(cli, serve):
    site = serve()
    packed = gzip.compress(f"{site.url}/{'a' * 1_900}\n".encode() * 26_000, 1)
    site.routes |= {f"/{number}.gz": packed for number in range(40)}
    site.routes["/robots.txt"] = "".join(f"Sitemap: {site.url}/{n}.gz\n" for n in range(40))
    result = cli("sitemap", site.url, preexec_fn=cap_memory)
    assert result.returncode == 2 and "128 MiB of URLs" in result.err


@pytest.mark.slow
def test_a_diff_of_many_urls_is_streamed(tmp_path):
    (tmp_path / "old.txt").touch()
    (tmp_path / "new.txt").write_text("User-agent: Googlebot\nDisallow: /")
    (tmp_path / "urls.txt").write_text("".join(f"/page/{number}\n" for number in range(100_000)))
    command = [
        sys.executable,
        "-m",
        "robotsfile",
        "diff",
        "old.txt",
        "new.txt",
        "--urls",
        "urls.txt",
    ]
    with subprocess.Popen(
        [*command, "-f", "json"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        preexec_fn=capping("RLIMIT_DATA", 300 << 20),
    ) as process:
        assert sum(b'"user_agent"' in line for line in process.stdout) == 700_000
