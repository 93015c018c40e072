"""`robotsfile block`, `allow` and `tidy`."""

import os
import re
import sys
from pathlib import Path

import click

from ..inputs.places import is_site
from ..model.editing import PROVEN, set_verdict, shrinkage
from ..model.file import RobotsFile
from ..model.provenance import file_notes
from ..render.blocks import Notice
from . import options
from .output import warn
from .rewrite import replace_file, write_patch
from .sources import Sources, label

_preview = click.option(
    "--diff", "is_preview", is_flag=True, help="Show the edit and write nothing."
)
_managed_blocks = re.compile(rb"# BEGIN Cloudflare.*?(?:# END Cloudflare|\Z)", re.S).findall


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
        edit = set_verdict(robots, agents, "/" if pattern is None else pattern, allow)
        _save(file, robots, edit.content, is_preview, edit.notices(is_done=not is_preview))

    return command


block, allow = _command("block", False), _command("allow", True)


@click.command()
@click.argument("file")
@_preview
@options.with_sources
def tidy(file: str, is_preview: bool, sources: Sources) -> None:
    """Merge like groups and drop needless rules in FILE.

    It is proven first that nothing changes for any crawler.
    """
    robots = _read(file, is_preview, sources)
    tidied = robots.tidy()
    notices = [shrinkage(robots, tidied)] * (tidied is not robots)
    _save(file, robots, tidied.content, is_preview, notices)


def _read(name: str, is_preview: bool, sources: Sources) -> RobotsFile:
    if not is_preview and (name == "-" or is_site(name)):
        raise click.UsageError("This rewrites a file. For a site or standard input, use --diff.")
    return sources.read_reachable(name)


def _save(name: str, old: RobotsFile, new: bytes, is_preview: bool, notices: list[Notice]) -> None:
    from ..render.terminal import write_text

    is_changed, existed = new != old.content, os.path.lexists(name)
    for note in file_notes(old):
        warn(note)
    if _managed_blocks(old.content) != _managed_blocks(new):
        warn("this changes the block that Cloudflare manages: make that change in its settings too")
    if is_changed and is_preview:
        write_patch(label(name), old.content, new)
        sys.stdout.flush()
    elif is_changed and existed:
        replace_file(name, new)
    elif is_changed:
        with Path(name).open("xb") as file:
            file.write(new)
    wrote = f"Wrote {label(name)}." if existed else f"There was no {label(name)}, so it was made."
    done = PROVEN if is_preview else f"{wrote} {PROVEN}"
    last = Notice(done if is_changed else f"{label(name)} needs no change.", "good")
    if not (is_changed or name == "-" or is_site(name) or existed):
        last = Notice(f"There is no file {label(name)}, and none is needed for that.", "mixed")
    write_text([*notices, last], sys.stderr if is_preview else sys.stdout, "")
    sys.exit(is_changed and is_preview)
