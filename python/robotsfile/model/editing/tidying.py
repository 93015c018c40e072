"""`tidy`, and why each line went."""

from collections.abc import Iterator

from ... import _core
from ...render.blocks import Notice
from ...render.words import counted


class Tidying:
    def __init__(self, robots: _core.RobotsFile) -> None:
        self._old = robots
        self._done = _core.tidy(robots)
        self.content = self._done.content

    def blocks(self, is_done: bool = True) -> Iterator[Notice]:
        """No line is left out, since this is the account that the site's owner gets."""
        if not self._done.removals:
            return
        before, after = map(_core.size, (self._old, _core.RobotsFile(self.content)))
        for line, text, reason in self._done.removals:
            yield Notice(f"Line {line}, '{text}': {reason}", "plain")
        sizes = f"{counted(before.lines, 'line')} and {counted(before.rules, 'rule')}"
        text = f"From {sizes} to {after.lines:,} and {after.rules:,}."
        if is_done:
            text += " The line numbers above are those of the old file."
        yield Notice(text, "plain")
