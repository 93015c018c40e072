"""One thing that a file or an edit does to some crawlers, and what that costs the site's owner."""

from typing import NamedTuple

from .. import _core
from .._pickling import pickled_by_public_name
from .._types import RuleState, Severity
from ..render.words import counted, listed, number
from .page_list import NO_PAGES, PageList

SEARCH_UNAFFECTED = "Google and Bing search are not affected"


@pickled_by_public_name
class EffectRule(NamedTuple):
    """A rule behind an effect.

    `state` is "applies", "removed" if the edit takes it out, when `line` is a line of the old file,
    or "bypassed" if it still stands under `*` but the crawlers now have a group of their own.
    `urls` counts the listed URLs that it blocks, and `example` is the most valuable of them.
    """

    line: int
    rule: str
    state: RuleState
    urls: int
    weight: float | None
    example: str | None


@pickled_by_public_name
class Effect(NamedTuple):
    """Who loses or gains access, to how much, through which rules, and what that costs.

    `audience` is "web-search" for Google and Bing, or else says what the crawlers bring, such as
    "link-previews" or "ai-training". `extent` runs from "whole-site" to "routine", which is for
    carts, logins and the like. `text` says it in words, as in "blocks Google from the home page".
    `urls` and `weight` total the listed URLs that are lost. The lowest `rank` is the worst.
    `remains` marks a block that is left standing by an edit that opens the site.
    """

    severity: Severity
    audience: str
    extent: str
    blocks: bool
    shuts_out: bool
    who: str
    text: str
    cost: str
    crawlers: list[str]
    rules: list[EffectRule]
    urls: int
    weight: float | None
    rank: int
    remains: bool

    @property
    def is_for_search(self) -> bool:
        """Whether Google's or Bing's web search is among its crawlers."""
        return self.audience == "web-search"


def effect_from(found: _core.Effect, pages: PageList = NO_PAGES) -> Effect:
    has_weight = bool(pages.weight) and found.counts_weight
    rules = [
        EffectRule(
            cause.line,
            cause.rule,
            cause.state,
            cause.pages,
            cause.weight if has_weight else None,
            _url_at(pages, cause.example_row),
        )
        for cause in found.causes
    ]
    return Effect(
        severity=found.severity,
        audience=found.audience,
        extent=found.extent,
        blocks=found.blocks,
        shuts_out=found.shuts_out,
        who=found.who,
        text=found.clause,
        cost=found.cost,
        crawlers=found.crawlers,
        rules=rules,
        urls=sum(rule.urls for rule in rules),
        weight=sum(rule.weight or 0 for rule in rules) if has_weight else None,
        rank=found.rank,
        remains=found.remains,
    )


def _url_at(pages: PageList, row: int | None) -> str | None:
    return None if row is None else str(pages.table[row].url)


def cited_rules(effect: Effect, weight_name: str = "", most: int = 3) -> str:
    """Such as "'Disallow: /a' on line 2 (5 URLs, such as /a/1)". The most costly come first."""
    texts = []
    for index, rule in enumerate(effect.rules):
        text = _cited(rule, weight_name)
        # Rules in a row that share a state share its opening words.
        is_repeat = index > 0 and effect.rules[index - 1].state == rule.state
        if rule.state == "bypassed" and not is_repeat:
            text = f"their own group, which replaces the * group and its {text}"
        elif rule.state == "removed" and not is_repeat:
            text = f"the removal of {text}"
        elif index > 0 and not is_repeat:
            text = f"the rule {text}"
        texts.append(text)
    return listed(texts, most, 400)


def _cited(rule: EffectRule, weight_name: str) -> str:
    text = f"'{rule.rule}'" if rule.state == "removed" else f"'{rule.rule}' on line {rule.line}"
    if not rule.example:
        return text
    facts = (
        rule.example if rule.urls == 1 else f"{counted(rule.urls, 'URL')} such as {rule.example}"
    )
    if rule.weight is not None and weight_name:
        facts += f", {number(rule.weight)} {weight_name}"
    return f"{text} ({facts})"
