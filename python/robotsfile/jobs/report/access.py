"""Who may crawl a site, by what the crawlers bring to its owner."""

from collections.abc import Iterable

from ... import _core
from ...model.catalogue import crawler_names
from ...model.training import opt_out_notice
from ...render.blocks import Facts, Tone
from ...render.words import listed
from ...tables.row import Row
from .checked import Checked
from .stakes import Stakes, losses

_PREVIEWS_AND_ADS = ("link-previews", "ad-checks", "ad-income", "shopping")


def training_crawlers(checked: Checked) -> list[Row]:
    names = crawler_names("ai-training")
    return [row for row in checked.access["ai"] if row.crawler in names]


def blocked_among(rows: Iterable[Row]) -> list[str]:
    return [row.crawler for row in rows if row.access == "none"]


def who_may_crawl(checked: Checked, stakes: Stakes) -> Facts:
    search, search_tone = _search(stakes)
    others, others_tone = _previews_and_ads(stakes)
    training = _by_name(training_crawlers(checked), stakes, is_choice=True)
    if opt_out := opt_out_notice(checked.robots):
        training += f" {opt_out.text}"
    facts = {
        "Google and Bing search": search,
        "Other search engines": _by_name(_rows(checked, "search", "other-search"), stakes),
        "AI answers": _by_name(_rows(checked, "ai", "ai-answers"), stakes),
        "AI training": training,
        "Link previews and ads": others,
    }
    tones = {"Google and Bing search": search_tone, "Link previews and ads": others_tone}
    return Facts(facts, tones)


def _rows(checked: Checked, crawler_set: str, audience: str) -> list[Row]:
    return [row for row in checked.access[crawler_set] if _core.audience(row.crawler) == audience]


def _search(stakes: Stakes) -> tuple[str, Tone]:
    costs = losses([*stakes.costs, *stakes.other_costs])
    if not costs:
        return "Open, apart from what robots.txt names." if _has_rules(stakes) else "Open.", "good"
    states = {}
    for name in ("Googlebot", "bingbot"):
        own = [cost for cost in costs if name in cost.crawlers]
        if any(cost.shuts_out for cost in own):
            states[name] = "shut out"
        else:
            states[name] = "kept from pages that matter" if own else "let in"
    if set(states.values()) == {"let in"}:
        return "Both are let in, but Google Images is kept from pictures that matter.", "bad"
    if states["Googlebot"] == states["bingbot"]:
        return f"Both are {states['bingbot']}.", "bad"
    return f"Google is {states['Googlebot']}. Bing is {states['bingbot']}.", "bad"


def _has_rules(stakes: Stakes) -> bool:
    return any(stakes.robots.access(name) != "all" for name in ("Googlebot", "bingbot"))


def _previews_and_ads(stakes: Stakes) -> tuple[str, Tone]:
    shut_out = [
        name
        for effect in stakes.harm.effects
        if effect.shuts_out
        for name in effect.crawlers
        if _core.audience(name) in _PREVIEWS_AND_ADS
    ]
    if not shut_out:
        is_open = stakes.robots.access("facebookexternalhit") == "all"
        return (
            ("Open.", "good") if is_open else ("Let in, apart from what robots.txt names.", "plain")
        )
    return f"Blocked: {_core.who(shut_out)}.", "mixed"


def _by_name(rows: list[Row], stakes: Stakes, is_choice: bool = False) -> str:
    """Unless to block them `is_choice`, crawlers that none is shut out of are likened to Google."""
    blocked = blocked_among(rows)
    worse = [row.crawler for row in rows if row.versus_search == "worse" and row.access != "none"]
    others = len(rows) - len(blocked)
    if not others:
        return f"All {len(rows)} main ones are blocked."
    if blocked:
        verb = "is" if len(blocked) == 1 else "are"
        text = f"{listed(blocked, 3)} {verb} blocked. The other {others} may crawl"
    elif not is_choice and all(row.versus_search == "same" for row in rows):
        return "The same as Google."
    else:
        text = f"All {len(rows)} main ones may crawl"
    if worse and not stakes.is_shut_out:
        who = "they" if len(worse) == others > 1 else listed(worse, 2)
        text += f", but {who} {'gets' if len(worse) == 1 else 'get'} less of the site than Google"
    return f"{text}."
