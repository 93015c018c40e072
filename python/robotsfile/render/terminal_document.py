"""The blocks of a document, as terminal text."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from .blocks import EditLine, Link, Opening, Paragraph, Step
from .words import safe

STYLES = {"good": "green", "bad": "bold red", "mixed": "yellow", "plain": "", None: ""}
_SIGN_STYLES = {"-": "red", "+": "green", "": ""}


def opening(block: Opening) -> Text:
    sentence = Text(safe(block.sentence, 2_000), "bold")
    if block.emphasis:
        sentence.highlight_words([safe(block.emphasis)], STYLES[block.tone])
    text = Text.assemble(
        (safe(block.title), "bold"), "\n", (safe(" | ".join(block.byline)), "dim"), "\n\n", sentence
    )
    return text.append(f"\n{safe(block.rest, 2_000)}") if block.rest else text


def paragraph(block: Paragraph) -> Text:
    parts = (part.text if isinstance(part, Link) else part for part in block.parts)
    words = "".join(safe(part, 5_000) for part in parts if isinstance(part, str))
    return Text(words, "dim" if block.is_quiet else "")


def step(block: Step) -> RenderableType:
    if not block.title:
        grid = Table.grid(padding=(0, 1))
        grid.add_column(no_wrap=True)
        grid.add_column(overflow="fold")
        grid.add_row(f"{block.number:>3}.", _body(block))
        return grid
    title = Text(f"{block.number:>3}. {safe(block.title)}", "bold")
    if block.cost:
        title.append(f": {safe(block.cost)}", STYLES[block.tone])
    if block.badge:
        title.append(f" ({block.badge})", "not bold dim")
    return Group(title, Padding(_body(block), (0, 0, 0, 5), expand=False))


def _body(block: Step) -> Text:
    parts = [Text(safe(text, 2_000)) for text in (block.text, block.action) if text]
    if block.lines:
        parts.append(edit_lines(block.lines))
    return Text("\n").join(parts)


def edit_lines(lines: Sequence[EditLine]) -> Text:
    digits = max(len(str(line.number or "")) for line in lines)
    return Text("\n").join(
        Text.assemble(
            (f"{line.number or '':>{digits}} ", "dim"),
            (f"{line.sign:1} {safe(line.text, 2_100)}", _SIGN_STYLES[line.sign]),
        )
        for line in lines
    )
