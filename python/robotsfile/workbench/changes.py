"""What the user's edits change, for crawlers and in the text."""

from collections.abc import Iterator
from itertools import islice, pairwise

from .. import _core
from ..model.changes import TRAINING_GROUP
from ..model.diff import Diff
from ..model.file import RobotsFile
from ..model.training import opt_out_notice
from ..render.blocks import Block, Heading, More, Notice, Rows
from ..render.html import fragment
from ..render.words import counted, safe
from .fields import Json
from .messages import Message, from_notice
from .url_list import UrlList

_MOST_CHANGES = 40
_MOST_LINES = 400


def diff_of(old: RobotsFile, new: RobotsFile, urls: UrlList | None) -> Diff:
    """Only clicks show that a list's pages matter. Without them, it may as well be of junk."""
    if urls and urls.weight:
        return Diff(old, new, None, urls.table, urls.weight)
    return Diff(old, new)


def headline_of(changes: Diff) -> Message:
    headline = next(changes.blocks(_MOST_CHANGES))
    assert isinstance(headline, Notice)
    return from_notice(headline)


def changes_of(start: RobotsFile, robots: RobotsFile, urls: UrlList | None, is_shown: bool) -> Json:
    if start.content == robots.content:
        return {"messages": [Message("You have changed nothing yet.")], "tone": None}
    changes = diff_of(start, robots, urls)
    if not is_shown:
        return {"tone": headline_of(changes).tone}
    blocks = list(changes.blocks(_MOST_CHANGES))
    messages = [_message(block, changes) for block in blocks if isinstance(block, Notice)]
    tables = fragment(_tables(blocks), "", is_styled=False) if changes.sections else ""
    return {
        "tone": messages[0].tone,
        "messages": [*messages, *_untold(blocks)],
        "tables": tables,
        "lines": _changed_lines(start, robots),
    }


def _message(notice: Notice, changes: Diff) -> Message:
    """The library tells of the shared opt-out in the file's own terms, which are a detail."""
    if all(one.directive != TRAINING_GROUP or str(one) != notice.text for one in changes.records):
        return from_notice(notice)
    opt_out = opt_out_notice(changes.new)
    text = opt_out.text if opt_out else "No shared opt-out refuses AI training now."
    return Message(text, details=[notice.text])


def _untold(blocks: list[Block]) -> Iterator[Message]:
    """A list of notices that was cut says so beside them, and not among the tables."""
    for before, block in pairwise(blocks):
        if isinstance(block, More) and isinstance(before, Notice):
            yield Message(f"That is {block.shown:,} of {counted(block.total, block.noun)}.")


def _tables(blocks: list[Block]) -> Iterator[Block]:
    """No cell is red, since the messages say which of these changes do harm."""
    for before, block in pairwise(blocks):
        if isinstance(block, Rows):
            if isinstance(before, Heading):
                yield before
            rows = [
                [cell._replace(tone="plain") if cell.tone else cell for cell in row]
                for row in block.rows
            ]
            yield block._replace(rows=rows)
        elif isinstance(block, More) and not isinstance(before, Notice):
            yield block._replace(how="")


def _changed_lines(start: RobotsFile, robots: RobotsFile) -> list[str]:
    """Each starts with the mark of a unified diff: +, -, a space, or @ before a new stretch."""
    patch = _core.unified_diff(start.content, robots.content).decode(errors="replace")
    lines = (line for line in patch.split("\n") if line.startswith(("+", "-", " ", "@")))
    shown = [safe(line.rstrip("\r"), 300) for line in islice(lines, _MOST_LINES)]
    if rest := sum(1 for _ in lines):
        shown += ["@", f" and {counted(rest, 'more line')}"]
    return shown
