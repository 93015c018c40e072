"""The sentence that opens a report, and its few figures."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ... import _core
from ...render.blocks import TONES, Figure, Tone
from ...render.words import counted, number
from .access import blocked_among, training_crawlers
from .checked import CRAWLER
from .page_advice import blocked_files
from .plan import Plan
from .rule_advice import engines, reach_of
from .stakes import harmful
from .task import Advice, Stage

_SMALL_NUMBERS = ("No", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")


class Summary(NamedTuple):
    sentence: str
    emphasis: str
    tone: Tone
    rest: str


def spelled(count: int, noun: str) -> str:
    """A count that starts a sentence."""
    text = counted(count, noun)
    return f"{_SMALL_NUMBERS[count]} {text.partition(' ')[2]}" if count < 10 else text


def summary(plan: Plan, is_complete: bool) -> Summary:
    first = next(iter(plan.that_matter), None)
    if first is None or (first.severity != "error" and first.stage >= Stage.SITEMAP):
        return _all_clear(plan, is_complete)
    sentence, emphasis = _loss(plan, first)
    rest = [_loss(plan, one)[0] for one in _other_news(plan, first)]
    if plan.checked.live is not None and not any(one.stage == Stage.DRAFT for one in plan.advice):
        rest.insert(0, _what_the_draft_spares(plan))
    rest.append(_what_edits_give(plan))
    return Summary(sentence, emphasis, TONES[first.severity], " ".join(filter(None, rest)))


def _kind(advice: Advice) -> object:
    """Tasks of one kind are summed up in one sentence."""
    cost = advice.cost
    if cost is None or cost.is_site_wide:
        return id(advice)
    return cost.is_new, CRAWLER in cost.crawlers


def _other_news(plan: Plan, first: Advice) -> Iterator[Advice]:
    """A grave loss to Google, or a search engine that is shut out, is never left to the tasks."""
    told = {_kind(first)}
    for advice in plan.that_matter:
        cost = advice.cost
        is_news = cost and (cost.remedy == "let-in" or cost.is_new or CRAWLER in cost.crawlers)
        is_grave = advice.severity == "error" and bool(advice.weight)
        if (is_news or is_grave) and _kind(advice) not in told and len(told) < 3:
            told.add(_kind(advice))
            yield advice


def _loss(plan: Plan, advice: Advice) -> tuple[str, str]:
    """A sentence on the task and all of its kind, and the words in it that matter most."""
    cost = advice.cost
    if cost is None:
        return (advice.text if advice.weight else advice.problem), ""
    who = engines(cost) if cost.is_site_wide or CRAWLER not in cost.crawlers else "Google"
    if cost.is_new:
        start = f"The draft would keep {who} from"
    else:
        is_beside_draft = any(one.stage == Stage.DRAFT for one in plan.advice)
        verb = "are" if " and " in who else "is"
        start = f"{who} {verb} {'already ' if is_beside_draft else ''}kept from"
    if cost.is_site_wide and cost.remedy != "let-in" and cost.weight and plan.stakes.has_weights:
        share = plan.stakes.share(cost.weight)
        return f"{start} {reach_of(cost)}: pages that brought {share}.", share
    if cost.is_site_wide:
        return f"{start} {reach_of(cost)}.", reach_of(cost)
    alike = [one.cost for one in plan.advice if one.cost and _kind(one) == _kind(advice)]
    pages = counted(sum(one.page_count for one in alike), "page")
    weight = sum(one.weight for one in alike)
    if plan.stakes.has_weights and weight:
        share = plan.stakes.share(weight)
        return f"{start} {pages} that brought {share}.", share
    if all(one.in_sitemap == one.page_count for one in alike):
        return f"{start} {pages} that your sitemap asks it to visit.", pages
    return f"{start} {pages} of your site.", pages


def _what_the_draft_spares(plan: Plan) -> str:
    changes = plan.checked.changes
    if changes is not None and not changes and not changes.records:
        return "The draft decides just as the live file does."
    return "That is so with the live file too, and the draft adds no harm."


def _what_edits_give(plan: Plan) -> str:
    if plan.edited is None:
        return ""
    stakes = plan.stakes
    before = _of_google(stakes.costs)
    after = _of_google(stakes.costs_of(plan.edited))
    pages = sum(one.page_count for one in before) - sum(one.page_count for one in after)
    weight = sum(one.weight for one in before) - sum(one.weight for one in after)
    edits = sum(one.is_in_edited_file and one.cost is not None for one in plan.advice)
    if not edits or (pages <= 0 and not stakes.is_shut_out):
        return ""
    start = f"{spelled(edits, 'small edit')} to robots.txt {'opens' if edits == 1 else 'open'}"
    if stakes.is_shut_out:
        left = counted(sum(one.page_count for one in after), "page")
        return f"{start} the site{f', apart from {left} that other rules block' if after else ''}."
    if not after:
        return f"{start} {'it' if pages == 1 else 'them all'}."
    if stakes.has_weights and weight > 0:
        return f"{start} {pages:,} of the blocked pages, worth {stakes.amount(round(weight, 2))}."
    return f"{start} {pages:,} of the blocked pages."


def _of_google(costs: Sequence[_core.RuleCost]) -> list[_core.RuleCost]:
    return [cost for cost in harmful(costs) if CRAWLER in cost.crawlers]


def _all_clear(plan: Plan, is_complete: bool) -> Summary:
    checked = plan.checked
    start = (
        "Google and Bing may" if checked.changes is None else "With the draft, Google and Bing may"
    )
    if all(checked.robots.access(name) == "all" for name in (CRAWLER, "bingbot")):
        emphasis = "crawl the whole site"
    elif plan.stakes.listed_pages or plan.stakes.sitemap_rows:
        emphasis = "crawl every page that we know to matter"
    else:
        emphasis = "crawl the site, apart from the addresses that robots.txt names"
    count = len(plan.that_matter)
    if count:
        rest = f"{spelled(count, 'thing')} {'is' if count == 1 else 'are'} still worth a look."
    elif plan.housekeeping:
        rest = "Nothing that we found costs you traffic."
    else:
        rest = "There is nothing to do." if is_complete else "We found nothing to do."
    return Summary(f"{start} {emphasis}.", emphasis, "good" if is_complete else "plain", rest)


def figures(plan: Plan) -> list[Figure]:
    found = [_listed_figure(plan), _sitemap_figure(plan), _drawing_figure(plan), _ai_figure(plan)]
    return [figure for figure in found if figure]


def _listed_figure(plan: Plan) -> Figure | None:
    stakes = plan.stakes
    if not stakes.listed_pages or (stakes.other_file and not stakes.other_costs):
        return None
    costs = harmful(stakes.of_google)
    routine = [cost for cost in stakes.of_google if not cost.remedy]
    if stakes.has_weights:
        lost = sum(cost.weight for cost in costs)
        label = f"of {stakes.amount(stakes.total)} are to blocked pages"
        has_others = any(cost.weight for cost in routine)
    else:
        lost = sum(cost.in_list for cost in costs)
        label = f"of {counted(stakes.listed_pages, 'listed page')} are blocked"
        has_others = any(cost.in_list for cost in routine)
    if has_others:
        label += ", apart from carts and the like"
    return Figure(number(lost), label, "bad" if lost else "good")


def _sitemap_figure(plan: Plan) -> Figure | None:
    stakes = plan.stakes
    if not stakes.sitemap_rows:
        return None
    blocked = sum(cost.in_sitemap for cost in stakes.of_google)
    tone: Tone | None = "good" if not blocked else None
    if any(cost.in_sitemap for cost in harmful(stakes.of_google)):
        tone = "bad"
    pages = counted(stakes.sitemap_pages, "sitemap page")
    return Figure(f"{blocked:,}", f"of {pages} {'is' if blocked == 1 else 'are'} blocked", tone)


def _drawing_figure(plan: Plan) -> Figure | None:
    pages = plan.checked.pages
    seen = [page for page in pages if page.verdict.allowed and page.was_read]
    if broken := sum(bool(blocked_files(page)) for page in seen):
        return Figure(f"{broken:,} of {len(pages):,}", "sampled pages need blocked files", "bad")
    if seen and all(page.complete for page in seen):
        return Figure("Yes", "Google can draw the sampled pages that it may visit", "good")
    return None


def _ai_figure(plan: Plan) -> Figure | None:
    checked = plan.checked
    if not checked.access or _core.hides_rules(checked.robots):
        return None
    rows = training_crawlers(checked)
    blocked = f"{len(blocked_among(rows)):,} of {len(rows):,}"
    return Figure(blocked, "main AI training crawlers are blocked")
