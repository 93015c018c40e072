"""What the check of a site found, before any of it is put into words."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ... import _core
from ...model.diagnostics import Diagnostics
from ...model.diff import Diff
from ...model.file import RobotsFile
from ...model.page_list import PageList
from ...tables.result import Note
from ...tables.table import Table
from ..audit.result import Audit
from ..page.result import Page
from .serving import Served

CRAWLER = "Googlebot"


@dataclass(repr=False)
class Checked:
    """A part that was not asked for, or could not be checked, is None."""

    site: str
    checked_at: str
    robots: RobotsFile
    findings: Diagnostics
    served: list[Served]
    access: dict[str, Audit] = field(default_factory=dict)
    changes: Diff | None = None
    sitemap: Table | None = None
    pages: list[Page] = field(default_factory=list)
    traffic: Table | None = None
    coverage: Table | None = None
    prepared_by: str | None = None
    sample_notes: tuple[Note, ...] = ()
    page_weights: Mapping[str, float] | None = None
    """What the list says each sampled page is worth."""
    _listed: tuple[RobotsFile, *tuple[Any, ...]] | None = None
    """The file that judged the list, and the fields of its `PageList`."""

    def judge_list(self, robots: RobotsFile, pages: PageList) -> None:
        """Keeps the site's URLs and the file that covers them, to say what that file costs."""
        self._listed = robots, *pages.sifted_by(robots)

    def judged_list(self) -> tuple[RobotsFile, PageList] | None:
        """What `judge_list` has kept."""
        if self._listed is None:
            return None
        robots, *fields = self._listed
        return robots, PageList(*fields)

    @property
    def live(self) -> RobotsFile | None:
        """The file that a draft is to replace, if there is a draft and that file could be had."""
        if self.changes is None or self.changes.old.availability == "unreachable":
            return None
        return self.changes.old

    def governs(self, url: str) -> bool:
        """Whether this report's file decides the URL, or another file that decides just as it."""
        if url.startswith("/"):
            return True
        try:
            origin = _core.site(url).origin
        except ValueError:
            return False
        if self.changes is not None:
            return _core.are_twins(origin, self.site)
        alike = (one.url for one in self.served if one.state in ("main", "redirects", "same"))
        return origin == self.site or f"{origin}/robots.txt" in alike

    def seen_redirects(self) -> tuple[tuple[str, str], ...]:
        """The sampled pages that lead into one of this file's blocks, with the blocked paths."""
        return tuple(
            (page.url, _core.site(page.verdict.url).path)
            for page in self.pages
            if page.verdict.url in page.response.redirects
            and page.verdict.line
            and self.governs(page.verdict.url)
        )
