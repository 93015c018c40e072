"""What to do about the sampled pages that are hidden, broken or lead into a block."""

from collections.abc import Callable, Iterator
from functools import partial

from ... import _core
from ..._types import Severity
from ...model.provenance import describe
from ...net.redirects import why_unread
from ..page.result import Page
from .checked import CRAWLER, Checked
from .sample_advice import SampleAdvice
from .stakes import Stakes
from .task import Advice, Stage

# These name another URL for the page. Its other resources are files that it names.
_TARGET_KINDS = ("canonical", "redirect")
_STAND_INS = {
    "empty-page": "an empty page",
    "challenge-page": "a firewall's challenge",
    "sign-in-page": "a sign-in page",
}


def stand_in(page: Page) -> str | None:
    """What came in place of the page, if the server said that all was well."""
    return next((_STAND_INS[note.code] for note in page.notes if note.code in _STAND_INS), None)


def blocked_target(page: Page) -> str | None:
    """The blocked URL that an allowed page redirects to, or names as its canonical one."""
    if not page.verdict.allowed:
        return page.verdict.url if page.verdict.url in page.response.redirects else None
    return next((row.url for row in page.blocked_resources if row.kind in _TARGET_KINDS), None)


def is_broken(page: Page) -> bool:
    return bool(page.verdict) and not page.was_read and not page.response.failed_on_our_side


class PageAdvice(SampleAdvice):
    """The first of the sampled pages is the home page. Its faults are tasks of their own."""

    def __init__(self, checked: Checked, stakes: Stakes, rightly_closed: frozenset[str]) -> None:
        super().__init__(checked, stakes)
        self._rightly_closed = rightly_closed

    def _where(self, has_fault: Callable[[Page], object]) -> list[Page]:
        return [page for page in super()._where(has_fault) if page.url not in self._rightly_closed]

    def __iter__(self) -> Iterator[Advice]:
        counted_with_rules = {url for url, _ in self._checked.seen_redirects()}

        def leads_to_block(page: Page) -> bool:
            is_told = page.url in counted_with_rules and page is not self._checked.pages[0]
            return bool(blocked_target(page)) and not stand_in(page) and not is_told

        def has_noindex(page: Page) -> bool:
            # A cart or a sign-in page rightly has a noindex.
            is_routine = _core.is_routine(_core.site(page.url).path) or stand_in(page)
            return page.noindex and page.verdict.allowed and not is_routine

        def has_stand_in(page: Page) -> bool:
            is_told = page.url in counted_with_rules and page is not self._checked.pages[0]
            return bool(stand_in(page) and (page.verdict or blocked_target(page))) and not is_told

        yield from map(self._noindex, self._home_and_others(has_noindex))
        yield from map(self._blocked_target, self._home_and_others(leads_to_block))
        for outcome in dict.fromkeys(page.response.outcome for page in self._where(is_broken)):
            yield from map(self._broken, self._home_and_others(partial(_fails_with, outcome)))
        yield from map(self._stand_in, self._home_and_others(has_stand_in))
        if not self._stakes.is_shut_out and (found := self._where(lambda page: page.conflict)):
            yield self._hidden_noindex(found)
        if found := super()._where(self._is_closed_but_sought):
            yield self._closed(found)

    def _is_closed_but_sought(self, page: Page) -> bool:
        """A name can mislead, as that of a tutorial's `sample.sql` does."""
        is_closed_and_allowed = page.url in self._rightly_closed and page.verdict.allowed
        return is_closed_and_allowed and bool(self._stakes.weight_of([page]))

    def _home_and_others(self, has_fault: Callable[[Page], object]) -> Iterator[list[Page]]:
        found = self._where(has_fault)
        for is_home in (True, False):
            if part := [page for page in found if self._is_home([page]) == is_home]:
                yield part

    def _name(self, found: list[Page]) -> str:
        if self._is_home(found):
            return "the home page"
        return self._address(found[0].url) if len(found) == 1 else "some pages"

    def _loss(
        self, found: list[Page], least: Severity, title: str, problem: str, action: str
    ) -> Advice:
        """For a fault that takes pages out of search. Their weight may make it graver."""
        stakes = self._stakes
        weight = stakes.weight_of(found)
        is_grave = weight and _core.severity_of_losing(weight, stakes.total) == "error"
        severity: Severity = "error" if is_grave else least
        advice = Advice(Stage.PAGES, severity, "pages", title, problem, action)
        advice.weight, advice.pages = weight, len(found)
        if weight:
            advice.detail = f"{'It' if len(found) == 1 else 'They'} brought {stakes.share(weight)}."
        if self._is_home(found):
            advice.stage, advice.topic = Stage.WHOLE_SITE, "reach"
        return advice

    def _noindex(self, found: list[Page]) -> Advice:
        moved = found[0].response.redirects
        tells = "search engines not to list"
        problem = self._subject(found, f"tells {tells} it", f"tell {tells} them")
        if moved and len(found) == 1:
            problem = self._subject(found, f"leads to a page that tells {tells} it", "")
        them = "it" if len(found) == 1 else "them"
        source = (
            "server's X-Robots-Tag header" if _is_header(found[0]) else "page's robots meta tag"
        )
        action = f"If people should find {them}, take 'noindex' out of the {source}"
        action += ", or remove the redirect." if moved else ". This is not set in robots.txt."
        title = f"Remove the noindex from {self._name(found)}"
        least: Severity = "error" if self._is_home(found) else "warning"
        advice = self._loss(found, least, title, f"{problem}.", action)
        if advice.severity != "error":
            advice.title = f"Decide whether {self._name(found)} should be listed in search"
        return advice

    def _blocked_target(self, found: list[Page]) -> Advice:
        target = blocked_target(found[0]) or ""
        if found[0].verdict.allowed:
            verbs = "names a blocked address as its real one", "name a blocked address as their own"
            otherwise = "correct the page's canonical link"
        else:
            verbs = "leads to a URL that Google may not fetch", "lead to URLs that are blocked"
            otherwise = "redirect to a page that is open"
        patch, how = self._opening([target], CRAWLER)
        action = f"Either {otherwise}, or {how}."
        robots = found[0].verdict.robots
        if robots.availability == "unreachable":
            action = f"Have the server of {describe(robots)} fixed."
        title = f"Stop sending Google from {self._name(found)} to a blocked address"
        problem = f"{self._subject(found, *verbs)} ({self._address(target)})."
        advice = self._loss(found, "error", title, problem, action)
        advice.patch, advice.is_owners_choice = patch, True
        return advice

    def _broken(self, found: list[Page]) -> Advice:
        response = found[0].response
        unread = f"could not be read ({why_unread(response)})"
        problem = f"{self._subject(found, unread, unread)}."
        title = f"Find out why {self._name(found)} cannot be read"
        is_gone = response.status in (404, 410) and not self._is_home(found)
        if response.status in (401, 403, 429):
            action = "If a firewall turned this check away, see that it lets search engines in."
        elif is_gone:
            problem = f"{self._subject(found, 'is', 'are')} gone ({response.outcome})."
            title = f"Restore or redirect {self._name(found)}"
            action = "Bring back what was there, or redirect to the closest page."
        else:
            opens = "it opens" if len(found) == 1 else "they open"
            action = f"See whether {opens} in a browser, and tell your host if not."
        advice = self._loss(found, "warning", title, problem, action)
        if not is_gone:
            # Only this check may have been turned away, so no loss is known.
            advice.severity = "warning"
        return advice

    def _closed(self, found: list[Page]) -> Advice:
        closed = "private, and visitors cannot open"
        problem = self._subject(found, f"looks {closed} it.", f"look {closed} them.")
        title = f"Decide whether {self._name(found)} should be closed"
        action = "Leave closed what is private. Bring back only what is for the public."
        return self._loss(found, "warning", title, problem, action)

    def _stand_in(self, found: list[Page]) -> Advice:
        what = stand_in(found[0])
        problem = self._subject(found, f"answers with {what}", f"answer with {what}")
        action = next(note.advice for note in found[0].notes if note.code in _STAND_INS)
        title = f"Check what search engines get for {self._name(found)}"
        advice = self._loss(found, "warning", title, f"{problem}.", action)
        advice.severity = "error" if any(map(blocked_target, found)) else "warning"
        return advice

    def _hidden_noindex(self, found: list[Page]) -> Advice:
        asks = "not to be listed in search, but Google cannot see that through the block"
        urls = [page.verdict.url for page in found]
        patch, how = self._opening(urls, CRAWLER)
        if any(_core.is_routine(_core.site(url).path) for url in urls):
            patch, how = None, "let Google fetch it for a while. Otherwise leave it blocked"
        return Advice(
            Stage.HOUSEKEEPING,
            "error",
            "pages",
            "Let Google see a hidden noindex",
            f"{self._subject(found, f'asks {asks}', f'ask {asks}')}.",
            f"If it shows up in search results, {how}.",
            patch=patch,
            is_owners_choice=True,
        )


def _fails_with(outcome: str, page: Page) -> bool:
    return is_broken(page) and page.response.outcome == outcome


def _is_header(page: Page) -> bool:
    return page.noindex_sources[0].lower().startswith("x-robots-tag")
