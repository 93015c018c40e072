"""Blocks as HTML, for a notebook cell or a page that stands alone."""

from collections.abc import Iterable, Mapping
from functools import cache
from itertools import chain, groupby
from typing import get_args

import jinja2

from .._core import VERSION
from .blocks import Block, Facts, Heading, Notice, Tone
from .words import counted, moment, safe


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
    environment.filters["kind"] = lambda block: type(block).__name__.lower()
    return environment


def style() -> str:
    return _templates().get_template("style.css").render()


def fragment(blocks: Iterable[Block], how: str, is_styled: bool = True) -> str:
    """`how` says how to get the rest of a list that is cut. Unless it `is_styled`, the page must
    have `style()`."""
    template = _templates().get_template("blocks.html")
    return template.render(blocks=_gravest_first(blocks), how=how, is_styled=is_styled)


def page(title: str, subject: Mapping[str, str], blocks: Iterable[Block], how: str) -> str:
    """`subject` says what was checked. What it and the title say, the blocks do not repeat."""
    kept: list[Block] = []
    for block in blocks:
        if isinstance(block, Heading) and block.text == title:
            detail = f"{block.detail[:1].upper()}{block.detail[1:]}."
            kept += [Notice(detail, block.tone or "plain", block.advice, role="summary")] * bool(
                block.detail
            )
        elif isinstance(block, Facts):
            facts = block.by_label.items()
            kept.append(Facts({key: fact for key, fact in facts if fact not in subject.values()}))
        else:
            kept.append(block)
    subject = {**subject, "Written": f"{moment()}, by robotsfile {VERSION}"}
    template = _templates().get_template("page.html")
    text = template.render(title=title, subject=subject, blocks=_gravest_first(kept), how=how)
    # Character references keep the page right whatever encoding it is saved in.
    return text.encode("ascii", "xmlcharrefreplace").decode()


def _gravest_first(blocks: Iterable[Block]) -> list[Block]:
    """Notices with a role come first, and each run of notices is sorted by tone."""

    def place(block: Block) -> bool:
        return not (isinstance(block, Notice) and block.role)

    def gravity(block: Block) -> tuple[bool, int]:
        if not isinstance(block, Notice):
            return True, 0
        tones = (*get_args(Tone), None)
        return block.role != "summary" or block.tone == "good", tones.index(block.tone)

    runs = groupby(sorted(blocks, key=place), type)
    return list(chain.from_iterable(sorted(run, key=gravity) for _, run in runs))
