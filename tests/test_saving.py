"""Edits and outputs are written whole or not at all."""

import stat
import subprocess
import sys

import pytest
from platforms import make_link, unix_only
from robotsfile import RobotsFile

SHOP = "User-agent: *\nDisallow: /cart/\n"
COMMAND = [sys.executable, "-m", "robotsfile"]


@pytest.mark.parametrize("exists", [True, False])
def test_edits_at_once_are_all_kept(tmp_path, exists):
    path = tmp_path / "robots.txt"
    if exists:
        path.write_text(SHOP)
    names = [f"crawler{letter}" for letter in "abcdef"]
    runs = [
        subprocess.Popen([*COMMAND, "block", path, "-a", name], stdout=subprocess.DEVNULL)
        for name in names
    ]
    assert [run.wait() for run in runs] == [0] * len(names)
    assert not any(RobotsFile.from_path(path).can_fetch("/", name) for name in names)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("command", [["block", "-a", "GPTBot"], ["tidy"], ["lint", "--fix"]])
def test_a_read_only_file_is_refused(cli, tmp_path, command):
    path = tmp_path / "robots.txt"
    path.write_text(text := f"{SHOP}Disallow: /cart/\n")
    path.chmod(0o444)
    result = cli(*command, "robots.txt")
    assert (result.returncode, result.err) == (2, "error: robots.txt: it is read-only\n")
    assert path.read_text() == text


@pytest.mark.parametrize("exists", [True, False])
def test_a_full_disk_leaves_things_as_they_were(cli, tmp_path, exists):
    resource = pytest.importorskip("resource", reason="Windows has no limit on the size of files")
    if exists:
        (tmp_path / "robots.txt").write_text(SHOP)
    result = cli(
        *("block", "robots.txt", "-a", "ai"),
        env={"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert (result.returncode, result.err) == (2, "error: robots.txt: File too large\n")
    assert [path.read_text() for path in tmp_path.iterdir()] == [SHOP] * exists


def test_an_error_names_the_users_file(cli):
    result = cli("block", "no/robots.txt", "-a", "GPTBot")
    assert result.err == "error: no/robots.txt: No such file or directory\n"


def test_an_output_keeps_its_mode_and_its_link(cli, tmp_path):
    target, link = tmp_path / "private.csv", tmp_path / "link.csv"
    target.touch(0o600)
    mode = stat.S_IMODE(target.stat().st_mode)
    make_link(link, target)
    assert cli("crawlers", "-o", "link.csv").returncode == 0
    assert link.is_symlink()
    assert stat.S_IMODE(target.stat().st_mode) == mode
    assert "Googlebot" in target.read_text()


@unix_only("/dev/stdout")
def test_an_output_that_is_standard_output_is_appended_to(tmp_path):
    link, log = tmp_path / "stdout", tmp_path / "log"
    link.symlink_to("/dev/stdout")
    log.write_text("before\n")
    with log.open("a") as file:
        subprocess.run([*COMMAND, "crawlers", "-f", "csv", "-o", link], stdout=file, check=True)
    assert link.is_symlink()
    assert log.read_text().startswith("before\ncrawler,")
