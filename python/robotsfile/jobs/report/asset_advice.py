"""What to do about the blocked files that the sampled pages name."""

from collections.abc import Iterator
from functools import cached_property

from ... import _core
from ...render.words import capitalised
from ..page.result import PREVIEW_FETCHERS, Page
from .checked import CRAWLER
from .sample_advice import SampleAdvice
from .stakes import harmful
from .task import Advice, Stage, lines_named

_IMAGE_CRAWLER = "Googlebot-Image"
_FOR_DRAWING = ("stylesheet", "script", "font")
_MEDIA = ("image", "video", "frame")
# What a broken look costs is not known. On half the pages or more, it ranks as losing this share.
_SHARE_FOR_BROKEN_LOOK = 0.05
# So do lost pictures.
_SHARE_FOR_LOST_PICTURES = 0.01


def visited(pages: list[Page]) -> list[Page]:
    """The pages that Google may fetch, and that could be read."""
    return [page for page in pages if page.verdict.allowed and page.was_read]


def blocked_files(page: Page) -> list[str]:
    """The blocked files that Google needs to draw a page which it may fetch."""
    return blocked_of_kind(page, *_FOR_DRAWING)


def blocked_of_kind(page: Page, *kinds: str) -> list[str]:
    return [row.url for row in page.blocked_resources if row.kind in kinds and page.verdict.allowed]


class AssetAdvice(SampleAdvice):
    def __iter__(self) -> Iterator[Advice]:
        if self._stakes.is_shut_out:
            return
        if found := self._where(blocked_files):
            yield self._blocked_files(found)
        media = None
        if found := self._where(lambda page: blocked_of_kind(page, *_MEDIA)):
            media = self._media(found)
            yield media
        if found := self._where(self._lost_in_image_search):
            yield self._image_search(found)
        if found := self._where(lambda page: blocked_of_kind(page, "share-image")):
            previews = self._share_images(found)
            if media and _has_lines_of(media, previews):
                media.detail += " Links that people share also get no picture."
            else:
                yield previews
        if found := self._where(lambda page: blocked_of_kind(page, "favicon")):
            yield self._icon(found)

    def _is_widespread(self, found: list[Page]) -> bool:
        return 2 * len(found) >= len(visited(self._checked.pages))

    def _is_new(self, urls: list[str], crawler: str) -> bool:
        live, checked = self._checked.live, self._checked
        paths = (_core.site(url).path for url in urls if checked.governs(url))
        return live is not None and any(live.can_fetch(path, crawler) for path in paths)

    def _blocked_files(self, found: list[Page]) -> Advice:
        checked = self._checked
        files = list(dict.fromkeys(url for page in found for url in blocked_files(page)))
        rows = [row for page in found for row in page.blocked_resources if row.url in files]
        lines = sorted({row.line for row in rows if row.line and checked.governs(row.url)})
        blocker = f"{lines_named(lines)} {'blocks' if len(lines) == 1 else 'block'}"
        if not lines:
            blocker = "another site's robots.txt blocks"
        patch, how = self._opening(files, CRAWLER)
        example = self._address(files[0])
        stage = Stage.PAGES if self._is_widespread(found) else Stage.PAGE_FILES
        return Advice(
            Stage.DRAFT if self._is_new(files, CRAWLER) else stage,
            "error",
            "assets",
            "Let Google load the files that your pages need",
            f"{self._on_sample(found)}, it cannot load files that it needs to draw the page, "
            f"such as {example}, because {blocker} them.",
            f"{capitalised(how)}.",
            "It may see such pages as broken, and rank them lower.",
            patch=patch,
            ranks_as=self._stakes.as_much_as(_SHARE_FOR_BROKEN_LOOK),
            finding="assets-blocked",
        )

    def _media(self, found: list[Page]) -> Advice:
        files = list(dict.fromkeys(url for page in found for url in blocked_of_kind(page, *_MEDIA)))
        problem = (
            f"{self._on_sample(found)}, it cannot load pictures or other media, such as "
            f"{self._address(files[0])}."
        )
        title = "Let Google load the pictures on your pages"
        advice = self._for_pictures(found, files, CRAWLER, title, problem)
        advice.detail = "They are then missing from image search, and from your results."
        return advice

    def _lost_in_image_search(self, page: Page) -> list[str]:
        """The photographs that only Google Images is kept from, by lines with no other task."""
        checked = self._checked
        urls = [row.url for row in page.resources if row.kind == "image" and row.allowed]
        lost = []
        for url in filter(checked.governs, urls if page.verdict.allowed else ()):
            verdict = checked.robots.check(_core.site(url).path, _IMAGE_CRAWLER)
            if (
                not verdict
                and verdict.line not in self._told_lines
                and _core.is_image(verdict.path)
            ):
                lost.append(url)
        return lost

    @cached_property
    def _told_lines(self) -> set[int | None]:
        stakes = self._stakes
        effects = [one for one in stakes.harm.effects if one.audience == "image-search"]
        causes = [rule.line for one in effects if one.severity != "info" for rule in one.rules]
        return {*causes, *(line for cost in harmful(stakes.costs) for line in cost.lines)}

    def _image_search(self, found: list[Page]) -> Advice:
        files = list(dict.fromkeys(url for one in found for url in self._lost_in_image_search(one)))
        problem = (
            f"{self._on_sample(found)}, Google Images is kept from pictures such as "
            f"{self._address(files[0])}."
        )
        title = "Decide whether your pictures should be in Google Images"
        advice = self._for_pictures(found, files, _IMAGE_CRAWLER, title, problem)
        advice.detail = "Search results then show no picture beside those pages either."
        return advice

    def _for_pictures(
        self, found: list[Page], files: list[str], crawler: str, title: str, problem: str
    ) -> Advice:
        patch, how = self._opening(files, crawler)
        action = f"If they are to be found, {how}.{_caution(patch)}"
        advice = Advice(Stage.PAGE_FILES, "warning", "assets", title, problem, action)
        advice.patch, advice.is_owners_choice = patch, True
        if self._is_widespread(found):
            advice.stage = Stage.PAGES
            advice.ranks_as = self._stakes.as_much_as(_SHARE_FOR_LOST_PICTURES)
        if self._is_new(files, crawler):
            advice.stage = Stage.DRAFT
        return advice

    def _on_sample(self, found: list[Page]) -> str:
        """Pages that are blocked, or that did not open, say nothing of their files."""
        total = len(visited(self._checked.pages))
        if total == 1:
            return "On the one sampled page that Google may visit"
        share = "all" if len(found) == total else f"{len(found):,} of the"
        return f"On {share} {total:,} sampled pages that Google may visit"

    def _share_images(self, found: list[Page]) -> Advice:
        images = [url for page in found for url in blocked_of_kind(page, "share-image")]
        crawler = next(iter(found[0].previews_lost_for or PREVIEW_FETCHERS))
        patch, how = self._opening(list(dict.fromkeys(images)), crawler)
        shows = "no picture when shared on social sites, because the picture is blocked"
        return Advice(
            Stage.OTHER,
            "warning",
            "pages",
            "Open the pictures for link previews",
            f"{self._subject(found, f'shows {shows}', f'show {shows}')}.",
            f"If previews are wanted, {how}.{_caution(patch)}",
            patch=patch,
            is_owners_choice=True,
        )

    def _icon(self, found: list[Page]) -> Advice:
        icon = blocked_of_kind(found[0], "favicon")[0]
        patch, how = self._opening([icon], _IMAGE_CRAWLER)
        problem = f"Search results cannot show your icon, because {self._address(icon)} is blocked."
        title = "Let Google load the site's icon"
        action = f"{capitalised(how)}."
        return Advice(Stage.OTHER, "warning", "assets", title, problem, action, patch=patch)


def _has_lines_of(advice: Advice, other: Advice) -> bool:
    """Whether the edit of one task makes that of the other too."""
    if not (advice.patch and other.patch):
        return False
    return {*other.patch.added, *other.patch.removed} <= {
        *advice.patch.added,
        *advice.patch.removed,
    }


def _caution(patch: _core.Patch | None) -> str:
    lines = [text for _, text in patch.added] if patch else []
    if any(line.startswith("Allow") and line.endswith("/") for line in lines):
        return " That opens the whole folder, so first see that it holds nothing private."
    return ""
