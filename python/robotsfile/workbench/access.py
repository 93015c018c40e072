"""Who may crawl the site now, by group and by crawler."""

from typing import NamedTuple

from .. import _core
from ..model.effects import Effect
from ..model.file import RobotsFile
from ..model.verdict import effect_of
from ..render.blocks import TONES, Tone
from ..render.words import safe
from .fields import Json
from .groups import EVERYONE, GROUPS, members, spoken

_MOST_NAMED = 200
_EXTENTS = {
    "all": "the whole site",
    "some": "the site, apart from some URLs",
    "unknown": "the site, under rules too intricate to sum up",
}


class _Standing(NamedTuple):
    """`block` is what keeps the crawler from the whole site, if something does."""

    crawler: str
    access: str
    block: Effect | None


def shut_out_by(robots: RobotsFile, crawler: str) -> Effect | None:
    effect = effect_of(robots.check("/", crawler))
    return effect if effect and effect.shuts_out else None


def access_rows(robots: RobotsFile) -> list[Json]:
    """A row for everyone and for each group. Each has its crawlers, and each of those a switch."""
    grouped = {key: members(key, robots) for key in GROUPS}
    known = {name.lower() for names in grouped.values() for name in names}
    others = [name for name in members(EVERYONE, robots) if name.lower() not in known]
    by_group = {key: _standings(robots, names) for key, names in grouped.items()}
    rest = _standings(robots, others[:_MOST_NAMED])
    everyone = [*(one for group in by_group.values() for one in group), *rest]
    rows = [
        {"who": key, "label": GROUPS[key].label, "hint": GROUPS[key].hint}
        | _summed_up(group)
        | {"crawlers": list(map(_crawler_row, group)), "fold": "The main ones, one by one"}
        for key, group in by_group.items()
    ]
    fold = "Crawlers in none of these groups"
    if len(others) > _MOST_NAMED:
        fold += f": the first {_MOST_NAMED} of {len(others):,}"
    rows.append(
        {"who": EVERYONE, "label": "Everyone", "hint": "All of the above, and any other crawler"}
        | _summed_up(everyone, names_crawlers=False)
        | {"crawlers": list(map(_crawler_row, rest)), "fold": fold}
    )
    return rows


def _standings(robots: RobotsFile, crawlers: list[str]) -> list[_Standing]:
    firsts = _core.first_alike(robots, crawlers)
    access = {first: robots.access(crawlers[first]) for first in set(firsts)}
    is_shut = {first: bool(shut_out_by(robots, crawlers[first])) for first in set(firsts)}
    return [
        _Standing(name, access[first], shut_out_by(robots, name) if is_shut[first] else None)
        for name, first in zip(crawlers, firsts, strict=True)
    ]


def _summed_up(group: list[_Standing], names_crawlers: bool = True) -> Json:
    blocks = [one.block for one in group if one.block]
    open_to = {one.access for one in group if not one.block}
    tone: Tone = "good"
    if not blocks:
        extent = next(words for access, words in reversed(_EXTENTS.items()) if access in open_to)
        status = f"May crawl {extent}"
    elif not open_to:
        status = "Blocked from the whole site"
    elif names_crawlers:
        names = spoken([one.crawler for one in group if one.block], 2)
        status = f"The whole site is blocked for {names}. The others may crawl."
    else:
        status = "Some are blocked, and the others may crawl"
    if blocks:
        # The row of a group has already said what its block costs.
        is_told = bool(open_to) and not names_crawlers
        tone = "plain" if is_told else TONES[min(blocks, key=lambda block: block.rank).severity]
    return {
        "status": status,
        "tone": tone,
        "isOn": bool(open_to),
        "isPartly": bool(open_to and blocks),
    }


def _crawler_row(standing: _Standing) -> Json:
    name = standing.crawler
    label = "Any crawler that the file does not name" if name == "*" else safe(name, 80)
    who = name if name == "*" else f"{name}/1"
    return {"who": who, "label": label} | _summed_up([standing])
