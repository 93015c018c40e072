"""The validator's findings for several files, as the lint command reports them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial

from .. import _core
from .._types import Severity
from ..model.diagnostics import (
    SEVERITIES,
    Diagnostics,
    diagnose,
    omitted_blocks,
    quoted_notices,
    summary,
    unreported,
    where_to_start,
)
from ..model.diff import Diff
from ..model.file import RobotsFile
from ..model.harm import file_headline
from ..model.page_list import NO_PAGES, PageList
from ..model.provenance import describe, name_of
from ..model.redirects import redirect_targets, unreadable_redirect_notes
from ..model.verdict_table import unjudged_notes
from ..render.blocks import Blocks, Heading, Notice
from ..render.words import counted
from ..tables.result import Note, Result, note_blocks
from ..tables.table import Table


class LintReport(Result):
    """`failing` are the severities that count as findings, and `shown` those that are drawn.

    `unread` has a note for each file that could not be read.
    """

    title = Diagnostics.title

    def __init__(
        self,
        files: Sequence[RobotsFile],
        pages: PageList | None,
        ignore: Sequence[str],
        failing: Sequence[Severity],
        shown: Sequence[Severity],
        unread: Sequence[Note] = (),
    ) -> None:
        self._files = files
        self._urls = None if pages is None else pages.table
        self._sifted = [NO_PAGES if pages is None else pages.sifted_by(file) for file in files]
        self.unread = unread
        self._ignore = ignore
        self._failing = failing
        self.shown = shown
        self._found = [
            diagnose(file, ignore, None if pages is None else (pages, sifted))
            for file, sifted in zip(files, self._sifted, strict=True)
        ]
        self._lists = list(map(Diagnostics.from_core, files, self._found))
        self.by_file = list(zip(map(name_of, files), self._lists, strict=True))

    @property
    def subject(self) -> Mapping[str, str]:
        if len(self._files) == 1:
            facts = {"File": describe(self._files[0])}
        else:
            facts = {f"File {number}": describe(file) for number, file in enumerate(self._files, 1)}
        if self._urls is not None:
            facts.update(self._urls.subject)
        return facts

    @property
    def notes(self) -> tuple[Note, ...]:
        own = (note for findings in self._lists for note in findings.notes)
        return (*self.unread, *dict.fromkeys(own), *self._list_notes)

    @cached_property
    def _list_notes(self) -> list[Note]:
        if self._urls is None:
            return []
        notes: list[Note] = []
        unjudged = 0
        for file, (table, *_) in zip(self._files, self._sifted, strict=True):
            unjudged = max(unjudged, len(_core.uncovered_rows(file, file, table.storage)))
            notes += table.notes
            notes += unreadable_redirect_notes(table.storage, redirect_targets(table))
        return [*dict.fromkeys(notes), *unjudged_notes(unjudged, len(self._urls))]

    @property
    def has_findings(self) -> bool:
        return any(findings.count_of(level) for findings in self._lists for level in self._failing)

    def with_spans(self) -> Iterator[tuple[str, list[_core.Finding]]]:
        """Each file's name, and its findings as the validator gave them."""
        return (
            (name_of(file), found.listed)
            for file, found in zip(self._files, self._found, strict=True)
        )

    def to_table(self) -> Table:
        parts = [found.to_table().storage.labelled("source", name) for name, found in self.by_file]
        return Table(_core.Columns.concat(parts))

    def json_fields(self) -> Mapping[str, object]:
        files = [
            {"source": name, "summary": self._headline(index).text, **found.json_fields()}
            for index, (name, found) in enumerate(self.by_file)
        ]
        return {"files": files}

    def _headline(self, index: int) -> Notice:
        return file_headline(self._files[index], self._sifted[index])

    def blocks(self, limit: int) -> Blocks:
        is_alone = len(self._files) + len(self.unread) == 1
        worst_first = sorted(range(len(self._files)), key=self._rank_of_file)
        for index in worst_first:
            name, findings = self.by_file[index]
            headline = self._headline(index)
            if is_alone:
                yield headline
            else:
                yield Heading(name, summary([findings]).text)
                yield headline._replace(role=None)
            yield from self._finding_blocks(name, findings, self._found[index])
            yield from omitted_blocks(findings, self.shown)
            yield from note_blocks(unreported(findings), limit)
        yield from note_blocks([*self.unread, *self._list_notes], limit)
        yield self.summary()

    def _rank_of_file(self, index: int) -> float:
        return min((finding.rank for finding in self._found[index].listed), default=math.inf)

    def _finding_blocks(self, name: str, findings: Diagnostics, found: _core.Findings) -> Blocks:
        pairs = zip(found.listed, quoted_notices(findings.robots, findings), strict=True)
        for finding, notice in sorted(pairs, key=lambda pair: pair[0].rank):
            if finding.severity in self.shown:
                yield notice._replace(snippet=partial(finding.snippet, name))

    def summary(self) -> Notice:
        notice = summary(self._lists)
        if self.shown != SEVERITIES and any(found.count_of("info") for found in self._lists):
            notice = notice._replace(text=f"{notice.text.removesuffix('.')} (show info with -v).")
        advice = []
        if self.unread:
            text = f"{notice.text} {counted(len(self.unread), 'file')} could not be read."
            notice = notice._replace(text=text, tone="bad" if notice.tone == "bad" else "mixed")
        if len(self._lists) == 1:
            advice.append(where_to_start(self._lists[0]))
        advice += self._offers()
        return notice._replace(advice=" ".join(filter(None, advice)))

    def _offers(self) -> Iterator[str]:
        """What the fixer can do. It is run, as one fix can uncover another or fail its proof."""
        safe_fixes = all_fixes = newly_blocked = 0
        for file, findings in zip(self._files, self._lists, strict=True):
            if not (findings.omitted or any(found.fix for found in findings)):
                continue
            if fixed := _core.fix(file, False, self._ignore):
                safe_fixes += fixed.count
            if fixed := _core.fix(file, True, self._ignore):
                all_fixes += fixed.count
                newly_blocked += self._count_newly_blocked(file, fixed.content)
        unsafe_fixes = all_fixes - safe_fixes
        offers = []
        if safe_fixes:
            offers.append(f"{safe_fixes:,} with --fix")
        if unsafe_fixes > 0:
            amount = f"{unsafe_fixes:,} more" if safe_fixes else f"{unsafe_fixes:,}"
            offers.append(f"{amount} with --fix --unsafe-fixes")
        if offers:
            yield f"Fixable: {', and '.join(offers)}."
        if newly_blocked:
            yield (
                f"The unsafe fixes block {newly_blocked:,} of the listed URLs: "
                "add --diff to see which."
            )

    def _count_newly_blocked(self, file: RobotsFile, fixed_content: bytes) -> int:
        if self._urls is None:
            return 0
        fixed = RobotsFile(fixed_content, file.url, file.dialect)
        return len(Diff(file, fixed, urls=self._urls).lost)
