"""Shows an edit as a patch."""

import os
import re
import sys

import click

from .. import _core
from .output import warn

# A terminal would act on these. Tabs and line ends are not among them, as a patch needs those.
_has_controls = re.compile(rb"[\x07\x08\x0e\x0f\x1b]|\xc2[\x80-\x9f]").search
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def write_patch(name: str, old: bytes, new: bytes) -> None:
    """A file or pipe gets the patch byte for byte, so that `patch` takes it."""
    from ..render.terminal import wants_colour

    # `git apply` knows only forward slashes.
    name = name.replace(os.sep, "/")
    # `patch` reads a name with a space in it only if a tab ends it.
    end = "\t" if " " in name else ""
    patch = os.fsencode(f"--- {name}{end}\n+++ {name}{end}\n") + _core.unified_diff(old, new)
    if not sys.stdout.isatty():
        if not _has_controls(patch):
            sys.stdout.flush()
            sys.stdout.buffer.write(patch)
            return
        warn(f"{name} has terminal controls, which are spelled out, so patch cannot apply this")
    colour = wants_colour(sys.stdout)
    for line in map(_core.escape_for_display, patch.splitlines()):
        click.secho(line, fg=_COLOURS.get(line[:1]), color=colour)
