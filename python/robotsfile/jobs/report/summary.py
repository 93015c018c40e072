"""The sentence that opens a report, and its few figures."""

from collections.abc import Iterator
from typing import NamedTuple

from ... import _core
from ...render.blocks import TONES, Figure, Tone
from ...render.words import counted, number
from .access import blocked_among, training_crawlers
from .asset_advice import blocked_files, visited
from .checked import CRAWLER
from .plan import Plan
from .rule_advice import engines, reach_of
from .stakes import harm_to_google, harmful, losses
from .task import Advice, Stage

_SMALL_NUMBERS = ("No", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")
_MOST_FIGURES = 4
_LEFT_OUT = {"routine": "carts", "images": "images", "page-files": "scripts"}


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
    if first is None or (first.severity != "error" and not _is_loss(first)):
        sentence, emphasis, tone, calm = _all_clear(plan, is_complete)
        rest = [_what_the_draft_regains(plan), calm]
        if first and first.stage == Stage.WHOLE_SITE:
            rest.insert(0, first.problem)
    else:
        sentence, emphasis = _loss(plan, first)
        tone = TONES[first.severity]
        rest = [_loss(plan, one)[0] for one in _other_news(plan, first)]
        rest += [_what_the_draft_regains(plan), _what_edits_give(plan)]
    if not is_complete and (first is None or first.stage != Stage.OUTAGE):
        rest.append("The check is incomplete, so there may be more.")
    sentence = f"{_answer(plan, is_complete)} {sentence}".lstrip()
    return Summary(sentence, emphasis, tone, " ".join(filter(None, rest)))


def _is_loss(advice: Advice) -> bool:
    """Whether a warning is news of Google or Bing, and so leads the report."""
    is_for_others = advice.topic == "traffic" and advice.cost is None
    return advice.stage < Stage.PAGE_FILES and not is_for_others


def _answer(plan: Plan, is_complete: bool) -> str:
    """To the title's question, whether a draft is safe to publish."""
    if plan.checked.live is None:
        return ""
    own = [one for one in plan.that_matter if one.stage == Stage.DRAFT]
    if own:
        return "No." if any(one.severity == "error" for one in own) else "Not yet."
    if plan.stakes.is_shut_out:
        return "No."
    return "Yes, the draft adds no harm." if is_complete else "We saw no new harm in the draft."


def _kind(advice: Advice) -> object:
    """Tasks of one kind are summed up in one sentence."""
    cost = advice.cost
    if cost is None or cost.is_site_wide or not _is_loss(advice):
        return id(advice)
    if advice.leaks:
        return "leak"
    return cost.is_new, cost.is_googles


def _other_news(plan: Plan, first: Advice) -> Iterator[Advice]:
    """A grave loss to Google, or a search engine that is shut out, is never left to the tasks."""
    told = {_kind(first)}
    for advice in plan.that_matter:
        cost = advice.cost
        is_news = cost and _is_loss(advice) and (cost.shuts_out or cost.is_new or cost.is_googles)
        is_grave = advice.severity == "error" and bool(advice.weight)
        if (is_news or is_grave) and _kind(advice) not in told and len(told) < 3:
            told.add(_kind(advice))
            yield advice


def _loss(plan: Plan, advice: Advice) -> tuple[str, str]:
    """A sentence on the task and all of its kind, and the words in it that matter most."""
    cost = advice.cost
    if cost is None:
        return (advice.text if advice.weight else advice.problem), ""
    who = engines(cost) if cost.is_site_wide or not cost.is_googles else "Google"
    if cost.is_new:
        start = f"The draft would keep {who} from"
    else:
        verb = "are" if " and " in who else "is"
        start = f"{who} {verb} {'already ' if plan.checked.live else ''}kept from"
    if cost.is_site_wide and not cost.shuts_out and cost.weight and plan.stakes.has_weights:
        share = plan.stakes.share(cost.weight, cost.is_googles)
        return f"{start} {reach_of(cost)}: pages that brought {share}.", share
    if cost.is_site_wide:
        return f"{start} {reach_of(cost)}.", reach_of(cost)
    if advice.leaks:
        count = sum(one.leaks for one in plan.advice)
        private = f"{spelled(count, 'page')} that {'looks' if count == 1 else 'look'} private"
        return f"{private} may be open to anyone.", private
    alike = [one.cost for one in plan.advice if one.cost and _kind(one) == _kind(advice)]
    count = sum(one.page_count for one in alike)
    pages = counted(count, "page")
    weight = sum(one.weight for one in alike)
    if plan.stakes.has_weights and weight:
        share = plan.stakes.share(weight, cost.is_googles)
        return f"{start} {pages} that brought {share}.", share
    if all(one.in_sitemap == one.page_count for one in alike):
        return f"{start} {pages} that your sitemap asks it to visit.", pages
    return f"{start} {pages} of your site.", pages


def _what_the_draft_regains(plan: Plan) -> str:
    if plan.checked.live is None or any(
        one.stage == Stage.DRAFT and one.cost for one in plan.advice
    ):
        return ""
    gain = _gain(plan, *plan.stakes.before_and_after)
    return f"The draft opens {gain}." if gain else ""


def _gain(plan: Plan, before: list[_core.RuleCost], after: list[_core.RuleCost]) -> str:
    """Such as "13 blocked pages, worth 9,196 clicks". It is empty if no page is opened."""
    before, after = losses(before), losses(after)
    pages = sum(one.page_count for one in before) - sum(one.page_count for one in after)
    weight = sum(one.weight for one in before) - sum(one.weight for one in after)
    if pages <= 0:
        return ""
    text = counted(pages, "blocked page")
    if plan.stakes.has_weights and weight > 0:
        text += f", worth {plan.stakes.amount(round(weight, 2))}"
    return text


def _what_edits_give(plan: Plan) -> str:
    if plan.edited is None or not any(one.cost and one.is_in_edited_file for one in plan.advice):
        return ""
    stakes = plan.stakes
    after = harm_to_google(stakes.costs_of(plan.edited))
    start = "The edited file in this report opens"
    if stakes.is_shut_out:
        left = counted(sum(one.page_count for one in after), "page")
        return f"{start} the site{f', apart from {left} that other rules block' if after else ''}."
    gain = _gain(plan, harm_to_google(stakes.costs), after)
    return f"{start} {gain}." if gain else ""


def _all_clear(plan: Plan, is_complete: bool) -> Summary:
    checked = plan.checked
    start = "Google and Bing may" if checked.changes is None else "With it, Google and Bing may"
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
    makers = (_listed_figure, _bing_figure, _sitemap_figure, _drawing_figure, _ai_figure)
    return [figure for make in makers if (figure := make(plan))][:_MOST_FIGURES]


def _bing_figure(plan: Plan) -> Figure | None:
    """The other figures are Google's, and would look well while Bing is blocked."""
    costs = [cost for cost in harmful(plan.stakes.costs) if not cost.is_googles]
    if any(cost.shuts_out for cost in costs):
        return Figure("All", "pages are blocked for Bing", "bad")
    if count := sum(cost.page_count for cost in costs):
        pages = "page is" if count == 1 else "pages are"
        return Figure(f"{count:,}", f"{pages} blocked for Bing by rules of its own", "bad")
    return None


def _listed_figure(plan: Plan) -> Figure | None:
    stakes = plan.stakes
    if not stakes.listed_pages or (stakes.other_file and not stakes.other_costs):
        return None
    costs = harmful(stakes.of_google)
    harmless = [cost for cost in stakes.of_google if not cost.remedy]
    if stakes.has_weights:
        lost = sum(cost.weight for cost in costs)
        label = f"of {stakes.amount(stakes.total)} are to pages blocked for Google"
        left_out = {cost.extent for cost in harmless if cost.weight}
    else:
        lost = sum(cost.in_list for cost in costs)
        label = f"of {counted(stakes.listed_pages, 'listed page')} blocked for Google"
        left_out = {cost.extent for cost in harmless if cost.in_list}
    if left_out:
        kinds = [name for extent, name in _LEFT_OUT.items() if extent in left_out]
        label += f", apart from {', '.join(kinds) or 'files'} and the like"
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
    return Figure(f"{blocked:,}", f"of {pages} blocked for Google", tone)


def _drawing_figure(plan: Plan) -> Figure | None:
    seen = visited(plan.checked.pages)
    if broken := sum(bool(blocked_files(page)) for page in seen):
        label = "sampled pages that Google may visit need blocked files"
        return Figure(f"{broken:,} of {len(seen):,}", label, "bad")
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
