"""What to do about pages that look private, and yet are in the list or the sitemap."""

import math
from collections.abc import Iterator
from functools import cached_property

from ... import _core
from ...render.words import capitalised
from .attempt import Attempt
from .checked import CRAWLER, Checked
from .stakes import Stakes, for_any_site
from .task import Advice, Stage, address, in_words, lines_named

# What it costs that private pages can be found is not known. It ranks as losing this share.
_SHARE_FOR_A_LEAK = 0.05


class PrivatePages:
    """The `pages` are those of the `cost`, or some of them."""

    def __init__(
        self,
        checked: Checked,
        stakes: Stakes,
        cost: _core.RuleCost,
        pages: list[_core.BlockedPage] | None = None,
    ) -> None:
        self._checked = checked
        self._stakes = stakes
        self._cost = cost
        self._pages = pages or cost.pages(cost.page_count)
        self._count = len(self._pages)
        self._is_in_sitemap = any(page.is_in_sitemap for page in self._pages)
        self._them = "it" if self._count == 1 else "them"

    def words(self) -> tuple[str, str, str]:
        """The title, the problem and the action."""
        cost = self._cost
        asks = "asks" if len(cost.lines) == 1 else "ask"
        is_to_be_opened = any(one.shuts_out and not one.is_new for one in self._site_wide_blocks)
        when = " before you let search engines in" if is_to_be_opened else ""
        action = f"{self._how_to_protect()}{when}."
        if not self._is_rule_site_wide:
            lines = lines_named(cost.lines)
            action += f" If not, have {lines} ('{cost.rule}') changed to open {self._them}."
        return (
            f"Check whether {self._name()} should be public at all",
            f"{self._subject()}. {capitalised(lines_named(cost.lines))} only "
            f"{asks} search engines to stay away, and protects nothing.",
            action,
        )

    def add_what_was_seen(self, advice: Advice) -> None:
        """The sample decides how urgent the task is."""
        if self._attempt.found_all_closed:
            self._tell_of_closed_pages(advice)
        else:
            self._tell_of_leak(advice)

    def opened_by_draft(self) -> Iterator[Advice]:
        """The task for pages that the live file blocks and a draft does not."""
        attempt = self._attempt
        if len(attempt.closed) == self._count:
            return
        yield Advice(
            Stage.DRAFT,
            "warning" if attempt.found_all_closed else "error",
            "draft",
            f"Check whether {self._name()} should be public before you publish",
            f"{self._subject()}, and the draft would let search engines fetch {self._them}.",
            f"{self._how_to_protect()} first. A rule in robots.txt protects nothing.",
            attempt.finding,
            pages=self._count,
            ranks_as=math.inf if attempt.got_data else None,
            leaks=self._count - len(attempt.closed),
        )

    @cached_property
    def _attempt(self) -> Attempt:
        return Attempt(self._checked, (page.url for page in self._pages))

    @property
    def _site_wide_blocks(self) -> list[_core.RuleCost]:
        return [cost for cost in self._stakes.of_google if cost.is_site_wide]

    @property
    def _is_rule_site_wide(self) -> bool:
        """If so, another task says what to do with the rule."""
        return any(set(one.lines) & set(self._cost.lines) for one in self._site_wide_blocks)

    def _how_to_protect(self) -> str:
        steps = f"put {self._them} behind a password"
        if self._is_in_sitemap:
            steps = f"take {self._them} out of the sitemap, and {steps}"
        return f"If {'it is' if self._count == 1 else 'they are'} private, {steps}"

    def _tell_of_leak(self, advice: Advice) -> None:
        stakes, attempt = self._stakes, self._attempt
        advice.severity = "error"
        advice.detail = f"{attempt.finding} {advice.detail}".rstrip()
        size = self._cost.weight if stakes.has_weights else self._count
        advice.ranks_as = max(size, stakes.as_much_as(_SHARE_FOR_A_LEAK))
        # No loss of clicks is as urgent as a table or a database that anyone can download.
        if attempt.got_data:
            advice.stage, advice.ranks_as = Stage.WHOLE_SITE, math.inf
        if advice.ranks_as > size:
            advice.leaks = self._count - len(attempt.closed)

    def _tell_of_closed_pages(self, advice: Advice) -> None:
        attempt = self._attempt
        tried = "It is" if self._count == 1 else "What we tried is"
        advice.problem = f"{self._subject()}."
        advice.detail = f"{tried} not open to visitors ({attempt.refusal})."
        advice.stage, advice.severity, advice.weight = Stage.OTHER, "warning", None
        if self._is_in_sitemap:
            advice.title = f"Take {self._name()} out of the sitemap"
            advice.action = f"Have {self._them} left out of the sitemap."
        else:
            advice.title = f"Keep {self._name()} closed"
            advice.action = f"Leave {self._them} closed."
        if not self._is_rule_site_wide:
            advice.action += " The rule can stay."
        if len(attempt.tried) < self._count:
            advice.action += " See that the others are closed too."
        elif not self._is_in_sitemap:
            advice.stage, advice.severity = Stage.HOUSEKEEPING, "info"

    @property
    def _example(self) -> str:
        return next(iter(self._attempt.opened), address(self._pages[0].url, self._checked.site))

    def _name(self) -> str:
        """The rule's own name stands for the pages only if all that it blocks looks private."""
        if _core.looks_private(self._cost.pattern):
            return in_words(self._cost.pattern)
        return self._example if self._count == 1 else f"{self._example} and the like"

    def _subject(self) -> str:
        subject = f"{self._example} looks"
        if self._count > 1:
            subject = f"{self._count:,} addresses, such as {self._example}, look"
        source = "your sitemap tells everyone of" if self._is_in_sitemap else "your list has"
        return f"{subject} private, but {source} {self._them}"


def rightly_closed(checked: Checked, stakes: Stakes) -> frozenset[str]:
    """The sampled pages that look private, and that a visitor does not get."""
    costs = [*stakes.costs, *stakes.other_costs]
    if checked.live is not None and checked.pages:
        costs += stakes.before_and_after[0]
    private = (cost for cost in costs if cost.remedy == "protect")
    urls = [page.url for cost in private for page in cost.pages(cost.page_count)]
    for page in checked.pages:
        path = _core.site(page.url).path
        if _core.is_data_file(path) and _core.looks_private(path):
            urls.append(page.url)
    return frozenset(page.url for page in Attempt(checked, urls).closed)


def for_private_pages_opened(checked: Checked, stakes: Stakes) -> Iterator[Advice]:
    """The tasks for a draft."""
    draft = for_any_site(checked.robots)
    before, _ = stakes.before_and_after
    for cost in before:
        pages = cost.pages(cost.page_count) if cost.remedy == "protect" else []
        if opened := [one for one in pages if draft.can_fetch(one.redirect or one.url, CRAWLER)]:
            yield from PrivatePages(checked, stakes, cost, opened).opened_by_draft()
