"""A file's lines, for display."""

from collections.abc import Iterable

from .. import _core
from ..render.blocks import Line


def source_lines(robots: _core.RobotsFile, numbers: Iterable[int]) -> dict[int, Line]:
    """Those of the lines that exist, in order."""
    return {
        line.number: Line(
            line.number, line.text, line.comment, line.is_user_agent, line.opens_group
        )
        for line in _core.source_lines(robots, list(numbers))
    }
