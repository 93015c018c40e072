"""The result of `report`: a document about a site, to hand to a client."""

import sys
from collections.abc import Iterator, Mapping
from functools import cached_property

from ...model.file import RobotsFile
from ...model.provenance import describe, unseen_rules_notes
from ...model.verdict_table import unjudged_notes
from ...net.redirects import why_unread
from ...render.blocks import Blocks
from ...tables.result import Note, Result, gap
from ...tables.table import Table, columns_from_rows, dict_rows, json_rows_of
from . import serving
from .checked import CRAWLER, Checked
from .details import Details
from .first_page import first_page
from .plan import Plan
from .summary import summary
from .task import Task

_TASK_KINDS = dict.fromkeys(Task._fields, "text") | {
    "weight": "float",
    "pages": "integer",
    "is_in_edited_file": "flag",
    "is_housekeeping": "flag",
}


class Report(Checked, Result):
    """The result of `report`. `tasks` are the things to do, the most costly first, and the other
    fields what they rest on. A part that was not asked for, or could not be checked, is None."""

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_plan"}

    @cached_property
    def _plan(self) -> Plan:
        return Plan(self)

    @property
    def title(self) -> str:
        host = self.site.partition("://")[2]
        if self.changes is None:
            return f"Can search engines reach {host}?"
        return f"Is the new robots.txt for {host} safe to publish?"

    @property
    def subject(self) -> Mapping[str, str]:
        facts = {
            "Checked": self.checked_at,
            "File": describe(self.robots),
            "URLs judged for": CRAWLER,
        }
        if self.traffic is not None and "List" in self.traffic.subject:
            facts["List"] = self.traffic.subject["List"]
        return facts

    @cached_property
    def tasks(self) -> list[Task]:
        """The things to do. Housekeeping comes last."""
        return [advice.task() for advice in self._plan.advice]

    @property
    def edited(self) -> RobotsFile | None:
        """The file with the edits that need no decision from its owner, or None if there are none.

        It is proven that they block nothing, and open only URLs that their rules blocked.
        """
        return self._plan.edited

    @property
    def notes(self) -> tuple[Note, ...]:
        """What could not be checked."""
        parts = [self.findings, *self.access.values(), self.changes, self.sitemap, self.traffic]
        notes = [note for part in parts if part is not None for note in part.notes]
        if self.traffic is not None:
            notes += unjudged_notes(0, len(self.traffic))
        for page in self.pages:
            if page.url in self._plan.rightly_closed:
                continue
            notes += (note for note in page.notes if note.code != "unreadable-page")
            if not page.was_read:
                notes.append(gap(f"{page.url} ({why_unread(page.response)}).", "unreadable-page"))
        notes += (*self.sample_notes, *unseen_rules_notes(self.robots))
        if self.sitemap is None:
            text = "Without robots.txt, no crawler, sitemap, page or listed URL was checked."
            notes.append(gap(text, "not-checked"))
        every = (*serving.survey_notes(self.served), *notes)
        return tuple(dict.fromkeys(note for note in every if note.is_gap))

    @property
    def has_findings(self) -> bool:
        """Whether something to do is an error."""
        return any(task.severity == "error" for task in self.tasks)

    def to_table(self) -> Table:
        """A row for each thing to do."""
        columns = columns_from_rows(_TASK_KINDS, self.tasks)
        return Table(columns, "Things to do", self.notes, self.subject)

    def json_fields(self) -> Mapping[str, object]:
        def rows(table: Table | None) -> object:
            return None if table is None else json_rows_of([table])

        opening = summary(self._plan, self.complete)
        return {
            "site": self.site,
            "checked_at": self.checked_at,
            "prepared_by": self.prepared_by,
            "summary": f"{opening.sentence} {opening.rest}".rstrip(),
            "tasks": self.tasks,
            "edited": self._plan.edited_content,
            "blocked_pages": self._blocked_pages(),
            "served": self.served,
            "robots": self.robots.json_fields(),
            "diagnostics": list(self.findings),
            "diff": self.changes.json_fields() if self.changes is not None else None,
            "access": (row for table in self.access.values() for row in dict_rows(table)),
            "sitemap": rows(self.sitemap),
            "skipped_sitemaps": getattr(self.sitemap, "skipped_sitemaps", ()),
            "pages": [
                {**one.json_fields(), "resources": one.resources.to_dicts()} for one in self.pages
            ],
            "urls": rows(self.traffic),
            "rules": rows(self.coverage),
        }

    def _blocked_pages(self) -> Iterator[dict[str, object]]:
        """The pages behind each task about a rule."""
        has_weights = self._plan.stakes.has_weights
        for number, advice in enumerate(self._plan.advice, 1):
            for page in advice.cost.pages(sys.maxsize) if advice.cost else ():
                yield {
                    "task": number,
                    "url": page.url,
                    "weight": page.weight if has_weights else None,
                    "in_sitemap": page.is_in_sitemap,
                    "redirect": page.redirect,
                }

    def blocks(self, limit: int) -> Blocks:
        gaps = self.notes
        yield from first_page(self._plan, self.title, gaps)
        yield from Details(self._plan, gaps, limit).blocks()
