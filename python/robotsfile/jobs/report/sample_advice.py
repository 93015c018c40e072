"""What all advice on the sampled pages shares: finding them, naming them, and opening URLs."""

from collections.abc import Callable

from ... import _core
from ..page.result import Page
from .checked import Checked
from .stakes import Stakes
from .task import address, instruction


class SampleAdvice:
    def __init__(self, checked: Checked, stakes: Stakes) -> None:
        self._checked = checked
        self._stakes = stakes

    def _where(self, has_fault: Callable[[Page], object]) -> list[Page]:
        """The most valuable come first."""
        found = filter(has_fault, self._checked.pages)
        return sorted(found, key=lambda page: -(self._stakes.weight_of([page]) or 0))

    def _is_home(self, found: list[Page]) -> bool:
        return found[0] is self._checked.pages[0]

    def _address(self, url: str) -> str:
        return address(url, self._checked.site)

    def _subject(self, found: list[Page], singular: str, plural: str) -> str:
        """The pages, and then the form of a verb that agrees with them."""
        if self._is_home(found):
            return f"The home page {singular}"
        example = self._address(found[0].url)
        if len(found) == 1:
            return f"The page {example} {singular}"
        return f"{len(found):,} of the pages that we sampled, such as {example}, {plural}"

    def _opening(self, urls: list[str], crawler: str) -> tuple[_core.Patch | None, str]:
        """The edit that opens the URLs, if they are this file's, and how to open them in words."""
        checked = self._checked
        own = [_core.site(url).path for url in urls if checked.governs(url)]
        others = [url for url in urls if not checked.governs(url)]
        patch = _core.open_urls(checked.robots, crawler, own) if own else None
        ways = []
        if patch:
            ways.append(instruction(patch))
        elif len(own) > 1:
            ways.append(f"narrow each rule that blocks one of them, starting with {own[0]}")
        elif own:
            ways.append(f"narrow the rule that blocks {own[0]}")
        if others:
            host = _core.site(others[0])
            ways.append(f"have {host.path} opened in {host.origin}/robots.txt")
        return patch, ", and ".join(ways)
