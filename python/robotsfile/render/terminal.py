"""Blocks as terminal text. All text is passed to rich as `Text`, so it is never markup."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import chain
from typing import TextIO

from rich.console import Console, Group, JustifyMethod, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from . import terminal_document as document
from .blocks import (
    Block,
    Cell,
    Contents,
    Facts,
    Figures,
    Fold,
    Heading,
    Line,
    Listing,
    More,
    Notice,
    Opening,
    Paragraph,
    Rows,
    Source,
    Step,
    Timeline,
)
from .terminal_document import STYLES
from .words import counted, listed, safe

# Off a terminal there is no edge to wrap at.
_ENDLESS = 10_000
_BAR = 20
_SPARKS = " ▁▂▃▄▅▆▇█"


def wants_colour(stream: TextIO) -> bool:
    console = Console(file=stream)
    # The old console of Windows would print the codes for colours as they are.
    if console.legacy_windows and stream.isatty():
        return False
    return console.is_terminal and not console.no_color and console.color_system is not None


def write_text(blocks: Iterable[Block], stream: TextIO, how: str) -> None:
    """`how` says how to get the rest of a list that is cut."""
    width = Console(file=stream).width if stream.isatty() else _ENDLESS
    stream.write(_draw(blocks, how, width, wants_colour(stream)))


def as_repr(blocks: Iterable[Block], how: str) -> str:
    """Draws for a programmer, who needs each cell's value rather than the words for it."""

    def with_codes(block: Block) -> Block:
        if not isinstance(block, Rows) or block.layout == "grid":
            return block
        rows = [[cell._replace(text=cell.code or cell.text) for cell in row] for row in block.rows]
        return block._replace(rows=rows)

    return _draw(map(with_codes, blocks), how, _ENDLESS, colour=False).rstrip()


def _is_summary(block: Block | None) -> bool:
    return isinstance(block, Notice) and block.role == "summary"


def _is_headline(block: Block) -> bool:
    return isinstance(block, Notice) and block.role == "headline"


def _place(block: Block) -> tuple[bool, bool]:
    """The headline comes first, and the summary last."""
    return not _is_headline(block), _is_summary(block)


def _draw(blocks: Iterable[Block], how: str, width: int, colour: bool) -> str:
    out = StringIO()
    console = Console(
        file=out,
        width=width,
        force_jupyter=False,
        legacy_windows=False,
        color_system="standard" if colour else None,
    )
    previous = None
    for block in sorted(blocks, key=_place):
        if isinstance(block, Contents | Fold):
            continue
        if previous and _needs_blank_line(previous, block):
            out.write("\n")
        if isinstance(block, Notice) and block.snippet:
            out.write(block.snippet(colour) + "\n")
        else:
            console.print(_renderable(block, how, width))
        previous = block
    return "".join(f"{line.rstrip()}\n" for line in out.getvalue().splitlines())


def _needs_blank_line(previous: Block, block: Block) -> bool:
    if _is_summary(previous):
        return False
    has_snippet = isinstance(block, Notice) and block.snippet is not None
    stands_apart = has_snippet or isinstance(block, Heading | Source | Step) or _is_summary(block)
    follows_a_table = isinstance(previous, Rows | More) and isinstance(block, Rows)
    follows_a_warning = isinstance(previous, Notice) and previous.role == "lead"
    stands_apart |= follows_a_warning and isinstance(block, Facts | Figures)
    stands_apart |= isinstance(previous, Opening | Step)
    return stands_apart or follows_a_table or isinstance(previous, Source) or _is_headline(previous)


def _renderable(block: Block, how: str, width: int) -> RenderableType:
    match block:
        case Heading():
            return _heading(block)
        case Facts(by_label, tones):
            grid = Table.grid(padding=(0, 2))
            grid.add_column(style="dim")
            grid.add_column(overflow="fold")
            for label, fact in by_label.items():
                grid.add_row(Text(safe(label)), Text(safe(fact), STYLES[tones.get(label)]))
            return _indented(grid)
        case Figures(figures):
            width = max(len(figure.value) for figure in figures)
            return Text("\n").join(
                Text.assemble((f"  {value:>{width}} ", f"bold {STYLES[tone]}"), safe(label))
                for value, label, tone in figures
            )
        case Notice():
            return _notice(block) if block.role or block.badge else _indented(_notice(block))
        case More(shown, total, noun):
            return Text(f"  ... {shown:,} of {counted(total, noun)}. {block.how or how}", "dim")
        case Source():
            return Text("\n").join(_source(block))
        case Timeline():
            return Text("\n").join(_timeline(block))
        case Rows(layout="stacked"):
            return Text("\n").join(_stacked(block))
        case Rows(layout="grid"):
            return Text("\n").join(_grid(block))
        case Rows():
            return _indented(_table(block, width - 2))
        case Opening():
            return document.opening(block)
        case Step():
            return document.step(block)
        case Paragraph():
            return _indented(document.paragraph(block))
        case Listing(lines):
            return _indented(document.edit_lines(lines))
    raise TypeError(f"a terminal does not draw {type(block).__name__}")


def _indented(part: RenderableType) -> Padding:
    return Padding(part, (0, 0, 0, 2), expand=False)


def _heading(heading: Heading) -> Text:
    detail = f": {safe(heading.detail)}" if heading.detail else ""
    if heading.is_section:
        return Text(f"== {heading.text}{detail} ==", "bold")
    if heading.badge:
        badge = Text(f"{heading.badge}  ", f"bold {STYLES[heading.tone]}")
        return Text.assemble(badge, safe(heading.text), detail)
    style = "red" if heading.tone == "bad" else ""
    return Text.assemble((safe(heading.text), "bold"), detail, style=style)


def _notice(notice: Notice) -> Text:
    start = f"{notice.badge}: " if notice.badge else ""
    if notice.quote:
        line_number, _ = notice.quote
        start += f"line {line_number}: "
    style = STYLES[notice.tone] if notice.tone else "dim"
    advice = f"\n{safe(notice.advice, 2_000)}" if notice.advice else ""
    return Text.assemble((start + safe(notice.text, 5_000), style), advice)


def _cell(cell: Cell) -> Text:
    text = Text(safe(cell.text, 1_000), STYLES[cell.tone])
    if cell.share is None:
        return text
    filled = round(_BAR * cell.share)
    return Text.assemble(text, " ", ("#" * filled, text.style), ("." * (_BAR - filled), "dim"))


def _table(block: Rows, width: int) -> RenderableType:
    """Only the last column wraps. If that leaves too little room, each row becomes a paragraph."""
    rows = [list(map(_cell, row)) for row in block.rows]
    headings = [Text(safe(column.heading), "dim") for column in block.columns]
    widths = [max(cell.cell_len for cell in cells) for cells in zip(headings, *rows, strict=True)]
    if sum(widths[:-1]) + 2 * len(widths) + min(widths[-1], 16) > width + 2:
        return Group(*chain.from_iterable(_paragraph(headings, row) for row in rows))
    table = Table(box=None, header_style="dim", pad_edge=False)
    for column, heading in zip(block.columns, headings, strict=True):
        side: JustifyMethod = "right" if column.style == "number" else "left"
        table.add_column(
            heading, justify=side, overflow="fold", no_wrap=heading is not headings[-1]
        )
    for row in rows:
        table.add_row(*row)
    return table


def _paragraph(headings: list[Text], row: list[Text]) -> Iterator[RenderableType]:
    labelled = []
    for heading, cell in zip(headings[1:], row[1:], strict=True):
        if cell:
            labelled.append(Text.assemble(heading, ": " if heading else "", cell))
    yield row[0]
    yield _indented(Text("  ").join(labelled))


def _stacked(block: Rows) -> Iterator[Text]:
    for first, second, *others in block.rows:
        yield Text.assemble("  ", _cell(first), "  ", _cell(second))
        for column, cell in zip(block.columns[2:], others, strict=True):
            yield Text(f"    {column.heading.lower()}: {safe(cell.text)}", "dim")


def _grid(block: Rows) -> Iterator[Text]:
    """Draws a line for each row, and names in it the columns that differ from most."""
    width = min(40, max(len(row[0].text) for row in block.rows))
    for label, *cells in block.rows:
        columns = defaultdict(list)
        for column, cell in zip(block.columns[1:], cells, strict=True):
            columns[cell].append(column.heading)
        usual = max(columns, key=lambda cell: len(columns[cell]))
        line = Text(f"  {safe(label.text, 200):{width}}  ")
        for cell, headings in columns.items():
            if cell != usual:
                line.append(f"{listed(headings)}: {cell.text}; ", STYLES[cell.tone])
        if len(columns) == 1:
            others = "all"
        elif len(columns[usual]) <= 3:
            others = listed(columns[usual])
        else:
            others = "the rest"
        yield line.append(f"{others}: {usual.text}", STYLES[usual.tone])


def _timeline(block: Timeline) -> Iterator[Text]:
    width = min(17, max(len(series.label) for series in block.series))
    for label, totals, parts in block.series:
        line = Text(f"  {safe(label)[:width]:{width}} ")
        for total, part in zip(totals, parts, strict=True):
            # Rounding up keeps the smallest total visible.
            eighths = math.ceil(8 * total / max(totals))
            line.append(_SPARKS[eighths], STYLES["bad"] if part else "")
        yield line
    yield Text(f"  From {block.times[0]} to {block.times[-1]}.", "dim")


def _source(block: Source) -> Iterator[Text]:
    digits = len(str(block.lines[-1].number))
    width = min(60, max(len(line.text + line.comment) for line in block.lines))
    for previous, line in zip([None, *block.lines], block.lines, strict=False):
        if previous and line.number > previous.number + 1:
            yield Text(f"    {'':{digits}} :", "dim")
        yield _source_line(line, digits, width)
        for notice in line.notices:
            yield Text.assemble(f"    {'':{digits}} = ", _notice(notice._replace(advice="")))


def _source_line(line: Line, digits: int, width: int) -> Text:
    style = STYLES[line.tone]
    if not style and line.is_bold:
        style = "bold"
    arrow = " " if line.tone in (None, "plain") else ">"
    padding = " " * (width - len(line.text + line.comment))
    remark = f"{padding}  <- {line.remark}" if line.remark else ""
    return Text.assemble(
        (f"  {arrow} ", style),
        (f"{line.number:>{digits}} | ", "dim"),
        (safe(line.text), style),
        (safe(line.comment), "dim"),
        (remark, style),
    )
