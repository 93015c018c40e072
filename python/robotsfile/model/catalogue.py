"""The known crawlers."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Self

from .. import _core
from .._pickling import pickled_by_public_name
from .._types import Text
from ..render.blocks import Blocks, Heading, Notice
from ..render.words import listed
from ..tables.result import Note
from ..tables.table import Table, row_blocks

SEARCH_CRAWLERS = ("Googlebot", "bingbot")

_FALLBACKS = " (fallbacks: "


@pickled_by_public_name
class Crawler(str):
    """A renamed or private crawler, which is accepted wherever a user agent is.

    With no group of its own it follows the first of its `fallbacks` that has one, and only then
    `*`. As text it is `name (fallbacks: a, b)`, which also works on the command line.
    """

    __slots__ = ()

    def __new__(cls, name: str, fallbacks: str | Iterable[str] = ()) -> Self:
        others = [fallbacks] if isinstance(fallbacks, str) else list(fallbacks)
        for one in (name, *others):
            if not isinstance(one, str) or _core.identify(one).name == "*":
                raise ValueError(f"a crawler needs a name, and {one!r} is none")
        names = [_core.identify(one).name for one in others]
        for fallback in names:
            if set(fallback) & set(",()"):
                raise ValueError(f"a fallback is one name, unlike {fallback!r}")
        text = f"{name}{_FALLBACKS}{', '.join(names)})" if names else name
        return super().__new__(cls, text)

    @property
    def name(self) -> str:
        """The name that it looks for first."""
        return _core.identify(self).name

    @property
    def fallbacks(self) -> tuple[str, ...]:
        """The names that it looks for next."""
        _, mark, names = self.rpartition(_FALLBACKS)
        return tuple(names[:-1].split(", ")) if mark else ()

    def __repr__(self) -> str:
        return f"Crawler({self.name!r}, fallbacks={list(self.fallbacks)!r})"


class Catalogue(Table):
    """The result of `crawlers`: a row for each known crawler."""

    def blocks(self, limit: int) -> Blocks:
        hidden = ("sets", "honours_crawl_delay", "source", "note", "address_lists")
        yield Heading(self.title)
        yield from row_blocks(self, 6 * limit, hidden)
        yield Notice("JSON and CSV also have each crawler's sets, source, notes and address lists.")


def crawlers() -> Catalogue:
    """The catalogue: each known crawler's operator, purpose, fallbacks and source.

    `successor` is the present name of one that is retired. `first_hand` is False where the
    facts were not read from the operator's own page. `address_lists` are where its operator
    publishes its addresses.
    """
    return Catalogue(_core.catalogue(), "Known crawlers")


def crawler_names(
    choice: str | Iterable[str], files: Sequence[_core.RobotsFile] = (), for_edit: bool = False
) -> list[str]:
    """The names, with each set replaced by its members.

    A near miss of a known name raises, unless one of the files has it too. For an edit, a set has
    every crawler of its purpose, and not only the main ones.
    """
    items = [choice] if isinstance(choice, str) else list(choice)
    names = _core.named_crawlers(items, files, for_edit)
    if not names:
        raise ValueError("crawlers must name at least one crawler")
    return names


def near_miss_notes(user_agent: str, files: Sequence[_core.RobotsFile]) -> list[Note]:
    """A method for one crawler judges any name as it is written, so a near miss gets a note."""
    try:
        _core.named_crawlers([user_agent], files, False)
    except ValueError as error:
        return [Note(f"Warning: {error}.", "unknown-crawler", "warning")]
    return []


def refuse_several(user_agent: object) -> None:
    """A set or a list of names would pass for one unknown crawler, which few sites block."""
    if names_several(user_agent):
        raise ValueError(f"{user_agent!r} names several crawlers: use compare_many, or name one")


def names_several(user_agent: object) -> bool:
    """Whether it is a set or a list of names. A header may have commas of its own."""
    return isinstance(user_agent, str) and "/" not in user_agent and _is_several(user_agent)


def require_one_crawler(user_agent: Text) -> None:
    """Raises unless it is the name or header of one crawler. A job asks before it fetches."""
    _core.identify(user_agent)
    refuse_several(user_agent)


@lru_cache(256)
def _is_several(user_agent: str) -> bool:
    with suppress(ValueError):
        return len(crawler_names(user_agent)) > 1
    return False


def means_everyone(choice: str | Iterable[str]) -> bool:
    """Whether `all` is among the names. For an edit or a proof, that goes beyond the catalogue."""
    return has_set(choice, "all")


def has_set(choice: str | Iterable[str], wanted: str) -> bool:
    items = [choice] if isinstance(choice, str) else choice
    return any(name.strip().lower() == wanted for item in items for name in item.split(","))


UNNAMED = "unnamed crawlers (*)"


def crawler_list(names: Sequence[str], most: int = 4, star: str = UNNAMED) -> str:
    """`star` is the words for the crawlers of the `*` group."""
    return listed([star if name == "*" else _label(name) for name in names], most)


def _label(name: str) -> str:
    """A brand is marked as a mere name, since a reader would take "Google" for Googlebot."""
    return f"any crawler called '{name}'" if _core.crawlers_of_brand(name) else name
