"""What to do about blocked pages that look private, and yet are in the list or the sitemap."""

import math
from functools import cached_property

from ... import _core
from ...render.words import capitalised
from ..page.result import Page
from .checked import Checked
from .page_advice import is_closed, stand_in
from .stakes import Stakes
from .task import Advice, Stage, address, in_words, lines_named

# What it costs that private pages can be found is not known. It ranks as losing this share.
_SHARE_FOR_A_LEAK = 0.05


class PrivatePages:
    def __init__(self, checked: Checked, stakes: Stakes, cost: _core.RuleCost) -> None:
        self._checked = checked
        self._stakes = stakes
        self._cost = cost

    def words(self) -> tuple[str, str, str]:
        """The title, the problem and the action."""
        cost = self._cost
        them = "it" if cost.page_count == 1 else "them"
        asks = "asks" if len(cost.lines) == 1 else "ask"
        steps = f"put {them} behind a password"
        if cost.in_sitemap:
            steps = f"take {them} out of the sitemap, and {steps}"
        if self._stakes.is_shut_out:
            steps += " before you let search engines in"
        return (
            f"Check whether {self._private_name()} should be public at all",
            f"{self._private_pages()}. {capitalised(lines_named(cost.lines))} only "
            f"{asks} search engines to stay away, and protects nothing.",
            f"If that is private, {steps}. If it is for the public, have {lines_named(cost.lines)} "
            f"('{cost.rule}') changed to open {them}.",
        )

    def add_what_was_seen(self, advice: Advice) -> None:
        """The sample decides how urgent the task is."""
        if tried := self._closed_when_tried():
            self._tell_of_closed_pages(advice, tried)
        else:
            self._tell_of_leak(advice)

    @cached_property
    def _tried(self) -> list[Page]:
        """The rule's pages that are in the sample."""
        site, cost = self._checked.site, self._cost
        own = {address(page.url, site) for page in cost.pages(cost.page_count)}
        return [page for page in self._checked.pages if address(page.url, site) in own]

    @cached_property
    def _opened(self) -> list[str]:
        """The addresses of those that a visitor gets, with any data files first."""
        opened = [
            address(page.url, self._checked.site)
            for page in self._tried
            if page.response.status in range(200, 300) and not stand_in(page)
        ]
        return sorted(opened, key=_core.is_data_file, reverse=True)

    @property
    def _private_example(self) -> str:
        return next(iter(self._opened), address(self._cost.pages(1)[0].url, self._checked.site))

    def _tell_of_leak(self, advice: Advice) -> None:
        cost, stakes = self._cost, self._stakes
        seen = "We could not tell whether a password protects that."
        if self._opened:
            seen = f"We opened {self._opened[0]} with no password."
        advice.severity = "error"
        advice.detail = f"{seen} {advice.detail}".rstrip()
        size = cost.weight if stakes.has_weights else cost.page_count
        advice.ranks_as = max(size, stakes.as_much_as(_SHARE_FOR_A_LEAK))
        # No loss of clicks is as urgent as a table or a database that anyone can download.
        if any(map(_core.is_data_file, self._opened)):
            advice.stage, advice.ranks_as = Stage.WHOLE_SITE, math.inf
        if advice.ranks_as > size:
            closed = sum(map(is_closed, self._tried)) if self._opened else 0
            advice.leaks = cost.page_count - closed

    def _closed_when_tried(self) -> list[Page]:
        """The sampled pages of the rule, if a visitor gets none of them."""
        sample, tried = self._checked.pages, self._tried
        # A firewall that refuses the home page too may only have turned this check away.
        is_known = bool(tried) and sample[0].was_read and not stand_in(sample[0])
        return tried if is_known and all(map(is_closed, tried)) else []

    def _tell_of_closed_pages(self, advice: Advice, tried: list[Page]) -> None:
        cost = self._cost
        them = "it" if cost.page_count == 1 else "them"
        answer = stand_in(tried[0]) or tried[0].response.outcome
        advice.problem = f"{self._private_pages()}."
        advice.detail = f"What we tried of {them} is not open to visitors ({answer})."
        advice.stage, advice.severity = Stage.OTHER, "warning"
        advice.title = f"Take {self._private_name()} out of the sitemap"
        advice.action = f"Have {them} left out of the sitemap. The rule can stay."
        if not cost.in_sitemap:
            advice.title = f"Keep {self._private_name()} closed"
            advice.action = "The rule can stay."
        if len(tried) < cost.page_count:
            advice.action += " See that the others are closed too."
        elif not cost.in_sitemap:
            advice.stage, advice.severity = Stage.HOUSEKEEPING, "info"

    def _private_name(self) -> str:
        """The rule's own name stands for the pages only if all that it blocks looks private."""
        cost = self._cost
        if _core.looks_private(cost.pattern):
            return in_words(cost.pattern)
        example = self._private_example
        return example if cost.page_count == 1 else f"{example} and the like"

    def _private_pages(self) -> str:
        cost = self._cost
        example = self._private_example
        subject, them = f"{example} looks", "it"
        if cost.page_count > 1:
            subject, them = f"{cost.page_count:,} addresses, such as {example}, look", "them"
        source = "your sitemap tells everyone of" if cost.in_sitemap else "your list has"
        return f"{subject} private, but {source} {them}"
