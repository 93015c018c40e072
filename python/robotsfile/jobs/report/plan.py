"""All that a report advises, in order, and the file with its sure edits made."""

from contextlib import suppress

from ... import _core
from ...model.file import RobotsFile
from . import draft_advice, file_advice
from .asset_advice import AssetAdvice
from .checked import Checked
from .page_advice import PageAdvice
from .private_pages import rightly_closed
from .rule_advice import for_rules
from .sitemap_advice import for_sitemaps
from .stakes import Stakes
from .task import Advice

MOST_ON_FIRST_PAGE = 5


class Plan:
    """`advice` has the most costly first. `edited` is None if no edit is sure."""

    def __init__(self, checked: Checked) -> None:
        self.checked = checked
        self.stakes = Stakes(checked)
        self.rightly_closed = rightly_closed(checked, self.stakes)
        self.advice = sorted(
            self._gather(), key=lambda advice: advice.rank(self.stakes.has_weights)
        )
        self.edited = self._edit()

    def _gather(self) -> list[Advice]:
        checked, stakes = self.checked, self.stakes
        found = [
            *file_advice.for_serving(checked),
            *for_rules(checked, stakes),
            *PageAdvice(checked, stakes, self.rightly_closed),
            *AssetAdvice(checked, stakes),
            *for_sitemaps(checked, stakes),
            *file_advice.for_news(checked, stakes),
        ]
        found += list(draft_advice.for_draft(checked, stakes, found))
        found += file_advice.for_effects(checked, stakes, draft_advice.new_blocks(checked))
        return [*found, *file_advice.for_findings(checked, found)]

    def _edit(self) -> RobotsFile | None:
        """Each edit is proven together with those before it, and is left out if that fails."""
        robots = self.checked.robots
        patches: list[_core.Patch] = []
        content = None
        for advice in self.advice:
            if advice.patch and not advice.is_owners_choice:
                with suppress(_core.EditError):
                    content = _core.apply_patches(robots, [*patches, advice.patch])
                    patches.append(advice.patch)
                    advice.is_in_edited_file = True
        return None if content is None else RobotsFile(content, robots.url, robots.dialect)

    @property
    def that_matter(self) -> list[Advice]:
        return [advice for advice in self.advice if not advice.is_housekeeping]

    @property
    def housekeeping(self) -> list[Advice]:
        return [advice for advice in self.advice if advice.is_housekeeping]

    @property
    def edit_numbers(self) -> list[int]:
        """The numbers of the tasks whose edits are in the edited file."""
        return [number for number, one in enumerate(self.advice, 1) if one.is_in_edited_file]

    @property
    def edited_content(self) -> bytes | None:
        """The edited file, unless it holds a password, which a report never passes on."""
        if self.edited is None:
            return None
        text = self.edited.content.decode(errors="replace")
        return self.edited.content if _core.without_credentials(text) == text else None
