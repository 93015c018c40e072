"""What to do about each rule that keeps Google or Bing from pages which matter."""

import re
from collections.abc import Iterator
from functools import cached_property

from ... import _core
from ...model.provenance import name_of
from ...render.words import capitalised, counted
from .checked import CRAWLER, Checked
from .private_pages import PrivatePages
from .stakes import Stakes, harmful
from .task import Advice, Stage, address, in_words, instruction, lines_named

_LIKENESS: dict[str | None, str] = {"narrow": "only look alike", "may-narrow": "start alike"}
# A page was written to be read by visitors, but a download may be anybody's papers.
_DOCUMENT = re.compile(r"\.(pdf|[ct]sv|xls[xmb]?|docx?|od[st]|zip)(\?|$)", re.IGNORECASE)
_PAGES_LOOKED_AT = 20
_SITE_WIDE = {
    "whole-site": "the whole site",
    "all-but-few-files": "the whole site, apart from a few files",
    "all-but-sections": "the home page, and everything else that no other line opens",
    "all-but-home-and-sections": "everything but the home page and the sections that it names",
    "every-folder": "every page that is in a folder",
    "home-page": "the home page",
}


def for_rules(checked: Checked, stakes: Stakes) -> Iterator[Advice]:
    for cost in harmful(stakes.costs):
        yield _RuleAdvice(checked, stakes, cost).advice()
    other = stakes.other_file
    if other is None:
        return
    for cost in harmful(stakes.other_costs):
        advice = _RuleAdvice(checked, stakes, cost).advice()
        advice.detail += f" That line is in {name_of(other)}, which is another file."
        advice.is_owners_choice = True
        yield advice
    is_our_fault = other.response is not None and other.response.failed_on_our_side
    if other.availability == "unreachable" and not is_our_fault:
        yield Advice(
            Stage.OUTAGE,
            "error",
            "traffic",
            "Make robots.txt reachable where your listed pages are",
            f"{name_of(other)} cannot be fetched, so Google stops crawling every listed page.",
            "Have your host fix the server, or redirect that file to the one that works.",
            weight=stakes.total if stakes.has_weights else None,
            pages=stakes.listed_pages,
        )


def engines(cost: _core.RuleCost) -> str:
    return _core.who(cost.crawlers)


def reach_of(cost: _core.RuleCost) -> str:
    """How much a block of nearly everything covers."""
    return _SITE_WIDE[cost.extent]


class _RuleAdvice:
    def __init__(self, checked: Checked, stakes: Stakes, cost: _core.RuleCost) -> None:
        self._checked = checked
        self._stakes = stakes
        self._cost = cost
        self._is_for_google = cost.is_googles

    @cached_property
    def _private(self) -> PrivatePages:
        return PrivatePages(self._checked, self._stakes, self._cost)

    def advice(self) -> Advice:
        cost = self._cost
        title, problem, action = self._words()
        # The clicks of a list are Google's, so Bing's tasks are ranked by pages.
        has_weight = self._stakes.has_weights and self._is_for_google
        details = [self._worth(), self._redirects(), self._noindex()]
        if not self._is_for_google and not harmful(self._stakes.of_google):
            details.append("Google is not affected.")
        advice = Advice(
            self._stage(),
            cost.severity,
            self._topic(),
            title,
            problem,
            action,
            " ".join(filter(None, details)),
            cost.weight if has_weight else None,
            cost.page_count or None,
            cost.patch,
            cost.is_owners_choice,
            cost,
        )
        if cost.remedy == "protect":
            self._private.add_what_was_seen(advice)
        return advice

    def _stage(self) -> Stage:
        cost = self._cost
        if cost.is_new:
            return Stage.DRAFT
        if self._is_for_google:
            return Stage.WHOLE_SITE if cost.is_site_wide else Stage.PAGES
        return Stage.PAGES if cost.shuts_out else Stage.PAGES_IN_BING

    def _topic(self) -> str:
        cost = self._cost
        if cost.is_site_wide and cost.severity == "error":
            return "reach"
        if cost.is_new:
            return "draft"
        return "sitemap" if cost.page_count and not cost.pages(1)[0].is_listed else "traffic"

    def _words(self) -> tuple[str, str, str]:
        """The title, the problem and the action."""
        cost = self._cost
        if cost.is_site_wide:
            return self._for_site_wide()
        title = f"Decide whether {in_words(cost.pattern)} should be hidden"
        if not self._is_for_google:
            title += " from Bing"
        blocks = self._blocks(_LIKENESS.get(cost.remedy, ""))
        them = "it" if cost.page_count == 1 else "them"
        match cost.remedy:
            case "narrow":
                return (
                    f"Narrow the rule for {cost.pattern}",
                    f"{self._lines} {self._verb('is', 'are')} meant for {cost.pattern}, but also "
                    f"{blocks}.",
                    f"{capitalised(self._how)}. {cost.pattern} and all under it stay blocked.",
                )
            case "except":
                return (
                    f"Open {self._name()} to {engines(cost)}",
                    f"{self._lines} {self._verb('is', 'are')} meant for other addresses, but also "
                    f"{blocks}.",
                    f"{capitalised(self._how)}. The rule stays for the rest.",
                )
            case "may-narrow":
                return (
                    f"Decide whether the rule for {cost.pattern} blocks too much",
                    f"{self._lines} {self._verb('names', 'name')} {cost.pattern}, but also "
                    f"{blocks}.",
                    f"{self._privacy_caution(them)}If people should find {them} in search, "
                    f"{self._how}. {cost.pattern} and all under it stay blocked.",
                )
            case "protect":
                return self._private.words()
            case "redirect":
                return (
                    f"Stop sending visitors to {cost.pattern}",
                    f"Google is sent on from {self._pages()} to a login, cart or search, which "
                    f"{self._lines.lower()} rightly {self._verb('blocks', 'block')}.",
                    "Restore what was there, or redirect to the closest real page.",
                )
        action = f"If people should find {them} in search, {self._how}."
        if _core.is_routine(address(cost.pages(1)[0].url, self._checked.site)):
            action = f"Such addresses are mostly best left blocked. {action}"
        elif cost.remedy == "open-each":
            action += " The rule stays for the rest."
        if caution := self._privacy_caution(them):
            action = caution + action
        elif any(_DOCUMENT.search(page.url) for page in cost.pages(_PAGES_LOOKED_AT)):
            action += " First see that those files hold nothing private."
        return title, f"{self._lines} {blocks}.", action

    def _privacy_caution(self, them: str) -> str:
        if self._cost.is_new or not self._cost.guards_privacy:
            return ""
        return (
            "The rule's name suggests something private. If so, keep the rule, and see that a "
            f"password protects {them}, which the rule does not. "
        )

    def _for_site_wide(self) -> tuple[str, str, str]:
        cost = self._cost
        who = engines(cost)
        problem = f"{self._lines} {self._keeps} {who} from {reach_of(cost)}."
        if cost.remedy == "keep-live":
            action = "Keep the live file. The draft also lacks rules that the live file has."
            return "Do not publish this draft", problem, action
        if cost.shuts_out:
            action = f"If the site is to be found in search, {self._how}."
            if self._lets_in_others():
                action += " That also lets in any crawler that the file does not name."
            return f"Let {who} in", problem, action if cost.patch else self._validators_help()
        if cost.remedy == "except":
            return f"Open the home page to {who}", problem, f"{capitalised(self._how)}."
        title = f"Decide whether most of the site should be hidden from {who}"
        return title, problem, f"If all of the site is to be found in search, {self._how}."

    def _lets_in_others(self) -> bool:
        robots, patch = self._stakes.robots, self._cost.patch
        if not patch or robots.can_fetch("/", "*") or self._cost not in self._stakes.costs:
            return False
        return robots.with_content(_core.apply_patches(robots, [patch])).can_fetch("/", "*")

    def _name(self) -> str:
        return self._pages() if self._cost.page_count == 1 else "pages that are blocked by accident"

    def _validators_help(self) -> str:
        findings = self._checked.findings
        helps = (one.help for one in findings.worst_first() if findings.blocks_search(one))
        return next(helps, f"If the site is to be found in search, {self._how}.")

    @property
    def _lines(self) -> str:
        return capitalised(lines_named(self._cost.lines))

    def _verb(self, singular: str, plural: str) -> str:
        return singular if len(self._cost.lines) == 1 else plural

    @property
    def _keeps(self) -> str:
        return "would keep" if self._cost.is_new else self._verb("keeps", "keep")

    @property
    def _how(self) -> str:
        cost = self._cost
        if cost.patch:
            return instruction(cost.patch)
        return f"have {lines_named(cost.lines)} ('{cost.rule}') narrowed"

    def _blocks(self, kind: str) -> str:
        who = "Google" if CRAWLER in self._cost.crawlers else engines(self._cost)
        return f"{self._keeps} {who} from {self._pages(kind)}"

    def _pages(self, kind: str = "") -> str:
        cost = self._cost
        example = address(cost.pages(1)[0].url, self._checked.site)
        if cost.page_count == 1:
            return example
        text = counted(cost.page_count, "page")
        if kind:
            text += f" whose addresses {kind}"
        elif cost.in_sitemap == cost.page_count:
            text += " that your sitemap asks it to visit"
        return f"{text}, such as {example}"

    def _worth(self) -> str:
        cost, stakes = self._cost, self._stakes
        if not (stakes.has_weights and cost.page_count):
            return ""
        is_one = cost.page_count == 1
        if cost.weight:
            share = stakes.share(cost.weight, self._is_for_google)
            return f"{'That page' if is_one else 'Those pages'} brought {share}."
        if cost.remedy == "protect":
            return ""
        text = f"{'It has' if is_one else 'They have'} no {stakes.unit}"
        return f"{text} so far." if cost.is_new else f"{text}, and the block may be why."

    def _redirects(self) -> str:
        cost = self._cost
        if not cost.redirected or cost.remedy == "redirect":
            return ""
        if cost.page_count == 1:
            target = address(cost.pages(1)[0].redirect or "", self._checked.site)
            return f"It redirects to {target}, which the rule blocks."
        verb = (
            "is lost because it redirects" if cost.redirected == 1 else "are lost as they redirect"
        )
        return f"Of these, {cost.redirected:,} {verb} to a blocked address."

    def _noindex(self) -> str:
        """A page that is both blocked and marked noindex was most likely hidden on purpose."""
        cost = self._cost
        if not cost.is_owners_choice:
            return ""
        sampled = [
            page
            for page in self._checked.pages
            if page.verdict.line in cost.lines and page.was_read
        ]
        if sampled and all(page.noindex for page in sampled):
            return "What we opened of it also asks not to be listed, so the block may be meant."
        return ""
