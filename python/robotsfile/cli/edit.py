"""`robotsfile block`, `allow` and `tidy`."""

import os
import re
import sys
from pathlib import Path

import click

from .. import _core
from ..inputs.places import is_site
from ..model.catalogue import crawler_list, crawler_names, crawlers, means_everyone
from ..model.editing import set_verdict
from ..model.file import RobotsFile
from ..model.provenance import file_notes
from ..render.blocks import Notice
from ..render.words import counted
from . import options
from .output import warn
from .rewrite import replace_file, write_patch
from .sources import Sources, label

_preview = click.option(
    "--diff", "is_preview", is_flag=True, help="Show the edit and write nothing."
)
_managed_blocks = re.compile(rb"# BEGIN Cloudflare.*?(?:# END Cloudflare|\Z)", re.S).findall
_IGNORING = {"yes": "ignore", "generally": "generally ignore", "may": "sometimes ignore"}


def _command(name: str, allow: bool) -> click.Command:
    @click.command(name, help=f"{name.title()} URLs for crawlers in FILE, and change nothing else.")
    @click.argument("file")
    @options.crawler_option(
        required=True,
        help="Names and sets, such as ai-training. 'all' is every crawler, named or not.",
    )
    @options.single("--path", "pattern", metavar="PATTERN", help="As in a rule.  [default: /]")
    @_preview
    @options.with_sources
    def command(
        file: str, agents: tuple[str, ...], pattern: str | None, is_preview: bool, sources: Sources
    ) -> None:
        is_new = not (file == "-" or is_site(file) or os.path.lexists(file))
        robots = RobotsFile(b"") if is_new else _read(file, is_preview, sources)
        pattern, word = "/" if pattern is None else pattern, "allowed" if allow else "blocked"
        edited, named = set_verdict(robots, agents, pattern, allow)
        what = "The whole site" if pattern == "/" else f"Every URL that matches {pattern}"
        unchanged = [one for one in named if one not in edited.changed]
        said = {
            f"{what} is {'to be' if is_preview else 'now'} {word} for": edited.changed,
            "These follow one of them, and go with it:": edited.followers,
            f"{'It' if edited.changed else what} was already {word} for": unchanged,
        }
        notices = [
            Notice(f"{text} {crawler_list(names, 100)}.", "plain")
            for text, names in said.items()
            if names
        ]
        ignoring = _ignoring(crawler_names("all") if means_everyone(agents) else named)
        _save(file, robots, edited.content, is_preview, notices + ignoring * (not allow))

    return command


def _ignoring(named: list[str]) -> list[Notice]:
    asked, known = {name.lower() for name in named}, crawlers()
    notices = []
    for stated, words in _IGNORING.items():
        if names := [
            one.crawler
            for one in known
            if one.ignores_robots == stated and one.crawler.lower() in asked
        ]:
            text = f"These are documented to {words} robots.txt: {crawler_list(names, 100)}."
            notices.append(Notice(text, "mixed"))
    return notices


block, allow = _command("block", False), _command("allow", True)


@click.command()
@click.argument("file")
@_preview
@options.with_sources
def tidy(file: str, is_preview: bool, sources: Sources) -> None:
    """Merge like groups and drop needless rules in FILE, with nothing changed for any crawler."""
    robots = _read(file, is_preview, sources)
    tidied = robots.tidy()
    if any(finding.code == "analysis-incomplete" for finding in tidied.diagnostics()):
        raise ValueError(f"{label(file)}: not every rule could be judged within the work limit")
    before, after = map(_core.size, (robots, tidied))
    text = (
        f"From {counted(before.lines, 'line')} and {counted(before.rules, 'rule')} "
        f"to {after.lines:,} and {after.rules:,}."
    )
    _save(
        file, robots, tidied.content, is_preview, [Notice(text, "plain")] * (tidied is not robots)
    )


def _read(name: str, is_preview: bool, sources: Sources) -> RobotsFile:
    if not is_preview and (name == "-" or is_site(name)):
        raise click.UsageError("This rewrites a file. For a site or standard input, use --diff.")
    return sources.read_reachable(name)


def _save(name: str, old: RobotsFile, new: bytes, is_preview: bool, notices: list[Notice]) -> None:
    from ..render.terminal import write_text

    is_changed = new != old.content
    for note in file_notes(old):
        warn(note)
    if _managed_blocks(old.content) != _managed_blocks(new):
        warn("this changes the block that Cloudflare manages: make that change in its settings too")
    if is_changed and is_preview:
        write_patch(label(name), old.content, new)
        sys.stdout.flush()
    elif is_changed and os.path.lexists(name):
        replace_file(name, new)
    elif is_changed:
        with Path(name).open("xb") as file:
            file.write(new)
    proven = "It is proven that nothing else changes for any crawler."
    done = proven if is_preview else f"Wrote {label(name)}. {proven}"
    last = Notice(done if is_changed else f"{label(name)} needs no change.", "good")
    if not (is_changed or name == "-" or is_site(name) or os.path.lexists(name)):
        last = Notice(f"There is no file {label(name)}, and none is needed for that.", "mixed")
    write_text([*notices, last], sys.stderr if is_preview else sys.stdout, "")
    sys.exit(is_changed and is_preview)
