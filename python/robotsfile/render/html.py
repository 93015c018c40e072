"""Blocks as HTML, for a notebook cell or a page that stands alone."""

from base64 import b64encode
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import chain, groupby
from typing import get_args

import jinja2

from .._core import VERSION
from .blocks import Block, Cell, Facts, Heading, Notice, Opening, Rows, Tone
from .words import capitalised, counted, moment, safe

_TONES = (*get_args(Tone), None)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"text": safe, "counted": counted}
    environment.filters["base64"] = lambda content: b64encode(content).decode()
    environment.filters["symbols"] = _symbols_in
    environment.filters["kind"] = lambda block: type(block).__name__.lower()
    return environment


def _symbols_in(grid: Rows) -> list[Cell]:
    """Each kind of cell once. A grid has thousands of cells but few kinds, each drawn only once."""
    return list(dict.fromkeys(cell for row in grid.rows for cell in row[1:]))


def style() -> str:
    return _templates().get_template("style.css").render()


def fragment(blocks: Iterable[Block], how: str, is_styled: bool = True) -> str:
    """`how` says how to get the rest of a list that is cut. Unless it `is_styled`, the page must
    have `style()`."""
    template = _templates().get_template("blocks.html")
    return template.render(_content(blocks), how=how, is_styled=is_styled)


def page(title: str, subject: Mapping[str, str], blocks: Iterable[Block], how: str) -> str:
    """`subject` says what was checked. Blocks that repeat it or the title are cut."""
    kept: list[Block] = []
    blocks = list(blocks)
    for block in blocks:
        if isinstance(blocks[0], Opening):
            kept.append(block)
        elif isinstance(block, Heading) and block.text == title:
            if block.detail:
                detail = f"{capitalised(block.detail)}."
                kept.append(Notice(detail, block.tone or "plain", block.advice, role="summary"))
        elif isinstance(block, Facts):
            facts = block.by_label.items()
            news = {key: fact for key, fact in facts if fact not in subject.values()}
            kept.append(block._replace(by_label=news))
        else:
            kept.append(block)
    subject = {**subject, "Written": f"{moment()}, by robotsfile {VERSION}"}
    template = _templates().get_template("page.html")
    text = template.render(_content(kept), title=title, subject=subject, how=how)
    # Character references keep the page right whatever encoding it is saved in.
    return text.encode("ascii", "xmlcharrefreplace").decode()


def _content(blocks: Iterable[Block]) -> dict[str, object]:
    """A document has its own opening, style and order."""
    blocks = list(blocks)
    is_document = bool(blocks) and isinstance(blocks[0], Opening)
    return {"blocks": blocks if is_document else _gravest_first(blocks), "is_document": is_document}


def _gravest_first(blocks: Iterable[Block]) -> list[Block]:
    """Notices with a role come first, and each run of notices is sorted by tone."""
    ordered = sorted(blocks, key=lambda block: not _has_role(block))
    runs = groupby(ordered, lambda block: isinstance(block, Notice) and not block.keeps_place)
    return list(
        chain.from_iterable(sorted(run, key=_gravity) if sorts else run for sorts, run in runs)
    )


def _has_role(block: Block) -> bool:
    return isinstance(block, Notice) and bool(block.role)


def _gravity(block: Block) -> tuple[int, int]:
    """The headline sorts first, then a summary unless it is good news, then the gravest tone."""
    if not isinstance(block, Notice):
        return 2, 0
    if block.role == "headline":
        return 0, 0
    leads = block.role == "summary" and block.tone != "good"
    return 1 if leads else 2, _TONES.index(block.tone)
