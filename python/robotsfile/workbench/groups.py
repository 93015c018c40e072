"""Crawlers in the groups by which a site's owner thinks of them."""

from functools import cache
from typing import NamedTuple

from .. import _core
from ..model.catalogue import crawler_list, crawler_names


class Group(NamedTuple):
    """`noun` is for the middle of a sentence, and `sets` are the catalogue's."""

    label: str
    noun: str
    hint: str
    sets: str


EVERYONE = "everyone"
GROUPS = {
    "search": Group("Search engines", "search engines", "Google, Bing and others", "search"),
    "ai-answers": Group(
        "AI answers",
        "AI assistants",
        "ChatGPT, Perplexity and others, reading a page to cite it",
        "ai-search,user-fetch",
    ),
    "ai-training": Group(
        "AI training", "AI training crawlers", "Collecting pages to train models", "ai-training"
    ),
}
ENGINES = {"Googlebot": "Google", "bingbot": "Bing"}


def meant(typed: str, robots: _core.RobotsFile) -> str:
    """A choice of crawlers, in which a group's label or a brand such as ChatGPT is understood."""
    for key, label in (*((key, one.label) for key, one in GROUPS.items()), (EVERYONE, EVERYONE)):
        if typed == key or typed.strip().lower() == label.lower():
            return key
    if not typed.strip() or "/" in typed or "(" in typed:
        return typed
    return ",".join(
        _crawlers_meant(name.strip(), robots) for name in typed.split(",") if name.strip()
    )


def _crawlers_meant(name: str, robots: _core.RobotsFile) -> str:
    try:
        crawler_names(name, [robots])
    except ValueError:
        if crawlers := _core.crawlers_of_brand(name):
            return ",".join(crawlers)
        raise
    return name


def members(choice: str, robots: _core.RobotsFile) -> list[str]:
    """The main crawlers of a group, or those that the user has typed."""
    choice = meant(choice, robots)
    if choice == EVERYONE:
        named = map(_core.identify, _core.distinct_crawlers(robots))
        return [one.name for one in named if not one.is_training_group]
    if choice in GROUPS:
        return _main_members(choice)
    if not choice.strip():
        raise ValueError("enter the name of a crawler, such as GPTBot")
    return crawler_names(choice, [robots])


@cache
def _main_members(key: str) -> list[str]:
    """A search engine's own helpers are in a set for checks, but no edit for it takes them."""
    edited = set(crawler_names(GROUPS[key].sets, for_edit=True))
    common = set(crawler_names("common"))
    names = [name for name in crawler_names(GROUPS[key].sets) if name in edited]
    return sorted(names, key=lambda name: (name not in ENGINES, name not in common))


def for_edit(choice: str, robots: _core.RobotsFile) -> list[str]:
    """The crawlers as an edit takes them.

    Everyone is `*` and each crawler that the file names. Unlike the set "all", that spares the
    crawlers that check ads, which a shop would not want to stop.
    """
    if choice in GROUPS:
        return [GROUPS[choice].sets]
    names = members(choice, robots)
    if choice == EVERYONE:
        # As headers, the file's own names are taken as they are, whatever they resemble.
        return [name if name == "*" else f"{name}/1" for name in names]
    return [choice]


def noun_of(choice: str, robots: _core.RobotsFile) -> str:
    if choice == EVERYONE:
        return choice
    if choice in GROUPS:
        return GROUPS[choice].noun
    return spoken(members(choice, robots))


def spoken(crawlers: list[str], most: int = 3) -> str:
    """Names a few crawlers, and Google's and Bing's by the name of the search engine."""
    names = [_core.identify(crawler).name for crawler in crawlers]
    if names == ["*"]:
        return "any other crawler"
    if len(names) == 1 and names[0] in ENGINES:
        return ENGINES[names[0]]
    if len(names) > most + 1:
        # A group is checked by its main crawlers but edited in full, so a count would mislead.
        return f"{', '.join(crawler_list([name]) for name in names[:most])} and others"
    return crawler_list(names, most + 1)
