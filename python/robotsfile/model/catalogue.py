"""The known crawlers."""

from collections.abc import Iterable, Sequence

from .. import _core
from ..render.blocks import Blocks, Heading, Notice
from ..render.words import listed
from ..tables.table import Table, row_blocks


class Catalogue(Table):
    def blocks(self, limit: int) -> Blocks:
        yield Heading(self.title)
        yield from row_blocks(self, 5 * limit, ("sets", "honours_crawl_delay", "source", "note"))
        yield Notice("JSON and CSV also have each crawler's sets, source and notes.")


def crawlers() -> Table:
    """The catalogue: each known crawler's operator, purpose, fallbacks and source.

    `first_hand` is False where the facts were not read from the operator's own page.
    """
    return Catalogue(_core.catalogue(), "Known crawlers")


def crawler_names(choice: str | Iterable[str]) -> list[str]:
    """The names that are given, with the sets spelled out."""
    names = _core.expand_crawlers([choice] if isinstance(choice, str) else list(choice))
    if not names:
        raise ValueError("crawlers must name at least one crawler")
    if names == [choice] != ["*"] and not _core.identify(names[0]).purpose:
        raise ValueError(f"crawlers must be a set such as 'ai', or a list of names, not {choice!r}")
    return names


def crawler_list(names: Sequence[str], most: int = 4) -> str:
    return listed(["unnamed crawlers (*)" if name == "*" else name for name in names], most)
