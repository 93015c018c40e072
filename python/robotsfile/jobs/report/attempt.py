"""What the sample shows of some pages that look private: whether anyone can open them."""

from collections.abc import Iterable

from ... import _core
from ..page.result import Page
from .checked import Checked
from .page_advice import stand_in
from .task import address


class Attempt:
    """`tried` has the pages that are in the sample, and `closed` those of them that a visitor does
    not get. `opened` has the addresses of those that a visitor gets, with any data files first."""

    def __init__(self, checked: Checked, urls: Iterable[str]) -> None:
        self._site = checked.site
        own = {address(url, self._site) for url in urls}
        self.tried = [page for page in checked.pages if self._address(page) in own]
        # A firewall that refuses the home page too may only have turned this check away.
        was_let_in = any(home.was_read and not stand_in(home) for home in checked.pages[:1])
        self.closed = [page for page in self.tried if was_let_in and _refusal(page)]
        opened = (self._address(page) for page in self.tried if _was_opened(page))
        self.opened = sorted(opened, key=_core.is_data_file, reverse=True)

    def _address(self, page: Page) -> str:
        return address(page.url, self._site)

    @property
    def found_all_closed(self) -> bool:
        return bool(self.tried) and len(self.closed) == len(self.tried)

    @property
    def got_data(self) -> bool:
        return any(map(_core.is_data_file, self.opened))

    @property
    def refusal(self) -> str | None:
        """What came in place of the first closed page."""
        return _refusal(self.closed[0])

    @property
    def finding(self) -> str:
        """The words for pages that were not all found closed."""
        if not self.opened:
            text = "We could not tell whether a password protects that."
        elif self.opened[0] in map(self._address, filter(_is_web_page, self.tried)):
            text = f"{self.opened[0]} answers with a page. Look whether that asks for a password."
        else:
            text = f"We opened {self.opened[0]} with no password."
        if count := len(self.closed):
            text += f" Of the others, {count:,} {'is' if count == 1 else 'are'} already closed."
        return text


def _is_web_page(page: Page) -> bool:
    return "html" in (page.response.content_type or "").lower()


def _leads_home(page: Page) -> bool:
    """A redirect to any other page may only be to where the private one now is."""
    return any(_core.site(url).path == "/" for url in page.response.redirects[-1:])


def _refusal(page: Page) -> str | None:
    """What a visitor gets who is refused, is sent away, or finds nothing there."""
    is_sign_in = any(note.code == "sign-in-page" for note in page.notes)
    if is_sign_in or page.response.status in (401, 403, 404, 410):
        return stand_in(page) or page.response.outcome
    if page.was_read and _leads_home(page):
        return stand_in(page) or "a redirect to /"
    return None


def _was_opened(page: Page) -> bool:
    """A web page in place of a data file may be a form, an error or a mislabelled file."""
    is_unclear = _is_web_page(page) and _core.is_data_file(_core.site(page.url).path)
    return page.was_read and not (stand_in(page) or _leads_home(page) or is_unclear)
