"""The command as it is used on Windows. What holds on every system is tested on every system."""

import csv
import io
import json
import os
import socket
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
from loopback import RULES
from platforms import OWN_CONSOLE, held_open, press_ctrl_c, unix_only, windows_only
from robotsfile import RobotsFile
from robotsfile.cli import attributes, saving
from robotsfile.inputs.places import is_site

COMMAND = [sys.executable, "-m", "robotsfile"]
LOG = (
    '203.0.113.9 - - [10/Oct/2026:13:55:36 +0000] "GET /private HTTP/1.1" 200 1 "-" "GPTBot/1.2"\n'
)
IN_USE = "Permission denied. If it is open in Excel or another program, close it there"


@pytest.fixture
def robots(tmp_path):
    path = tmp_path / "robots.txt"
    path.write_bytes(RULES.encode())
    return path


def test_a_star_in_a_crawler_or_a_rule_is_no_file_name(cli, robots):
    assert cli("block", "robots.txt", "-a", "*").returncode == 0
    assert not RobotsFile.from_path(robots).can_fetch("/", "anybot")
    assert cli("allow", "robots.txt", "-a", "GPTBot", "--path", "/*").returncode == 0
    assert RobotsFile.from_path(robots).can_fetch("/", "GPTBot")


def test_a_url_holds_no_variables(cli, robots):
    url = "/a%C3%A9%%$C3"
    assert url in cli("check", url, "-r", "robots.txt", env={"C3": "x"}).out


def test_patterns_are_expanded_where_files_are_meant(cli, tmp_path, robots):
    (folder := tmp_path / "site [old]").mkdir()
    (folder / "folder.log").mkdir()
    for name in "ab":
        (folder / f"{name}.log").write_text(LOG)
        (folder / f"{name}.txt").write_text("Disallow: /\n")
    visits = cli("logs", Path(folder.name, "*.log"), "-r", robots, "-f", "json")
    assert [row["requests"] for row in json.loads(visits.out)["rows"]] == [2]
    findings = cli("lint", Path(folder.name, "?.txt"), "-f", "github").out
    assert "file=site [old]/a.txt," in findings and "file=site [old]/b.txt," in findings


@pytest.mark.parametrize("command", [["lint"], ["logs", "-r", "robots.txt"]])
def test_a_pattern_that_matches_nothing_is_an_error(cli, robots, command):
    result = cli(*command, "*.log")
    assert (result.returncode, result.err) == (2, "error: no file matches *.log\n")


def test_an_output_cannot_be_a_file_that_a_pattern_names(cli, robots):
    robots.with_name("draft.txt").write_text(RULES)
    assert "is being read" in cli("lint", "*.txt", "-o", "draft.txt").err


@windows_only
def test_a_tilde_is_the_home_folder(cli, tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/robots.txt").write_text(RULES)
    result = cli("check", "/private", "-r", r"~\robots.txt", env={"USERPROFILE": "home"})
    assert result.returncode == 1


@pytest.mark.parametrize(
    "name",
    [
        r"C:\x\robots",
        "c:/x/robots",
        "C://x/robots",
        "C:robots",
        r"\\nas\web\robots",
        r"shop.de\new",
    ],
)
def test_a_path_of_windows_is_no_site(name):
    assert not is_site(name)


def test_redirected_output_is_utf_8_whatever_the_code_page(cli, tmp_path, robots):
    legacy = {"PYTHONIOENCODING": "cp1252"}
    assert "/größe/日本" in cli("check", "/größe/日本", "-r", robots, env=legacy).out
    assert "größe日本.txt" in cli("lint", "größe日本.txt", env=legacy).err
    (tmp_path / "urls.csv").write_bytes('url,note\r\n/日本,"a\r\nb"\r\n/private,é\r\n'.encode())
    out = cli("check", "--urls", "urls.csv", "-r", robots, env=legacy).out
    assert "\r\r" not in out
    rows = list(csv.reader(io.StringIO(out, newline="")))
    assert [row[:2] for row in rows[1:]] == [["/日本", "a\r\nb"], ["/private", "é"]]


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_an_edit_and_its_patch_keep_the_files_line_ends(cli, tmp_path, end):
    (tmp_path / "site").mkdir()
    name = Path("site", "robots.txt")
    (tmp_path / name).write_bytes(old := RULES.encode().replace(b"\n", end))
    patch = cli("block", name, "-a", "GPTBot", "--diff").stdout
    assert patch.startswith(b"--- site/robots.txt\n")
    assert patch.endswith(b"+User-agent: GPTBot" + end + b"+Disallow: /" + end)
    cli("block", name, "-a", "GPTBot")
    added = end.join([b"", b"User-agent: GPTBot", b"Disallow: /", b""])
    assert (tmp_path / name).read_bytes() == old + added


def test_an_edit_takes_the_files_place_in_one_step(cli, robots):
    before = robots.stat().st_ino
    assert cli("block", "robots.txt", "-a", "GPTBot").returncode == 0
    assert robots.stat().st_ino != before


@unix_only("chown, which the code for macOS calls")
@pytest.mark.parametrize(("status", "is_one_step"), [(0, True), (-1, False)])
def test_macos_writes_in_place_only_if_it_cannot_copy_attributes(
    robots, monkeypatch, status, is_one_step
):
    system = SimpleNamespace(copyfile=lambda *_: status)
    monkeypatch.setattr(attributes, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr("ctypes.CDLL", lambda _: system)
    before = robots.stat().st_ino
    saving.save_edit(str(robots), RULES.encode(), b"# new\n")
    assert (robots.read_bytes(), robots.stat().st_ino != before) == (b"# new\n", is_one_step)


@windows_only
def test_a_list_that_excel_has_open_is_read(cli, tmp_path, robots):
    (urls := tmp_path / "urls.csv").write_text("/private\n")
    with held_open(urls):
        assert cli("check", "--urls", "urls.csv", "-r", robots).returncode == 1
    with held_open(urls, lets_others_read=False):
        # The core opens a log, and so gives the words of Windows itself.
        assert "os error 32" in cli("logs", "urls.csv", "-r", robots).err
        for command in (["check", "--urls"], ["sitemap"], ["audit", "--archive"]):
            judge = [] if "audit" in command else ["-r", robots]
            result = cli(*command, "urls.csv", *judge)
            assert result.returncode == 2 and "urls.csv" in result.err and IN_USE in result.err


@windows_only
def test_an_output_that_excel_has_open_is_refused_before_the_work(cli, tmp_path, serve):
    site = serve()
    (output := tmp_path / "audit.csv").write_text("mine")
    with held_open(output):
        result = cli("audit", site.url, "-o", "audit.csv")
    assert (result.returncode, result.err) == (2, f"error: audit.csv: {IN_USE}\n")
    assert (site.hits, list(tmp_path.iterdir()), output.read_text()) == ([], [output], "mine")


@windows_only
def test_a_result_is_kept_if_excel_opens_the_output_meanwhile(tmp_path):
    (output := tmp_path / "audit.csv").write_text("mine")
    writing = saving.replacing(str(output), keeps_refused=True)
    writing.__enter__().write(b"result")
    with held_open(output), pytest.raises(ValueError, match="The result is in") as error:
        writing.__exit__(None, None, None)
    (kept,) = set(tmp_path.glob("audit.*.csv"))
    assert (output.read_text(), kept.read_text()) == ("mine", "result")
    assert str(error.value).endswith(kept.name)


@windows_only
def test_an_edit_waits_for_a_server_that_reads_the_file(robots, monkeypatch):
    reader = robots.open("rb")
    monkeypatch.setattr(saving, "time", SimpleNamespace(sleep=lambda _: reader.close()))
    saving.save_edit(str(robots), RULES.encode(), b"# new\n")
    assert reader.closed and robots.read_bytes() == b"# new\n"


def test_a_folder_is_called_a_folder(cli, tmp_path):
    (tmp_path / "site").mkdir()
    assert cli("show", "site").err == "error: 'site': Is a directory\n"


def test_the_workbench_shares_no_port(cli):
    with socket.socket() as other:
        other.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        other.bind(("127.0.0.1", 0))
        other.listen()
        result = cli("serve", "--no-browser", "--port", other.getsockname()[1])
    assert result.returncode == 2 and "cannot be used" in result.err


@pytest.mark.parametrize("command", ["show", "audit"])
def test_ctrl_c_ends_a_fetch_and_leaves_no_partial_file(serve, tmp_path, command):
    is_asked, is_over = threading.Event(), threading.Event()
    site = serve({"/robots.txt": lambda _: (is_asked.set(), is_over.wait())})
    arguments = [*COMMAND, command, site.url, "--timeout", "600", "-o", "out.json"]
    with subprocess.Popen(
        arguments, cwd=tmp_path, stderr=subprocess.PIPE, **OWN_CONSOLE
    ) as process:
        try:
            assert is_asked.wait(60)
            press_ctrl_c(process)
            assert (process.communicate(timeout=60)[1], process.returncode) == (b"", 130)
        finally:
            is_over.set()
    # An audit writes what it has found so far.
    assert os.listdir(tmp_path) == {"show": [], "audit": ["out.json"]}[command]  # noqa: PTH208
