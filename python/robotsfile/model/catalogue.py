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


def crawler_names(choice: str | Iterable[str], files: Sequence[_core.RobotsFile] = ()) -> list[str]:
    """With the sets spelled out. A near miss of a known name raises, unless a file has it too."""
    if not (
        names := _core.named_crawlers([choice] if isinstance(choice, str) else list(choice), files)
    ):
        raise ValueError("crawlers must name at least one crawler")
    return names


def means_everyone(choice: str | Iterable[str]) -> bool:
    """Whether `all` is among the names. For an edit or a proof, that goes beyond the catalogue."""
    items = [choice] if isinstance(choice, str) else choice
    return any(name.strip().lower() == "all" for item in items for name in item.split(","))


def crawler_list(names: Sequence[str], most: int = 4) -> str:
    return listed(["unnamed crawlers (*)" if name == "*" else name for name in names], most)
