"""The validator's findings for several files, as the lint command reports them."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial

from .. import _core
from .._types import Severity
from ..render.blocks import Blocks, Heading, Notice
from ..tables.result import Note, Result
from ..tables.table import Table
from .diagnostics import SEVERITIES, Diagnostics, diagnose, omitted_blocks, quoted_notices, summary
from .file import RobotsFile
from .provenance import describe, name_of


class LintReport(Result):
    """`failing` are the severities that count as findings, and `shown` those that are drawn."""

    title = Diagnostics.title

    def __init__(
        self,
        files: Sequence[RobotsFile],
        urls: Iterable[object] | None,
        ignore: Iterable[str],
        failing: Sequence[Severity],
        shown: Sequence[Severity],
    ) -> None:
        self._files, self._failing, self.shown = files, failing, shown
        self._found = [diagnose(file, urls, ignore) for file in files]
        self._lists = list(map(Diagnostics.from_core, files, self._found))
        self.by_file = list(zip(map(name_of, files), self._lists, strict=True))

    @cached_property
    def subject(self) -> dict[str, str]:
        return {"File": "; ".join(map(describe, self._files))}

    @property
    def notes(self) -> tuple[Note, ...]:
        return tuple(dict.fromkeys(note for findings in self._lists for note in findings.notes))

    @property
    def has_findings(self) -> bool:
        return any(findings.count_of(level) for findings in self._lists for level in self._failing)

    def to_table(self) -> Table:
        parts = [found.to_table().storage.labelled("source", name) for name, found in self.by_file]
        return Table(_core.Columns.concat(parts))

    def json_fields(self) -> Mapping[str, object]:
        return {"files": [{"source": name, **found.json_fields()} for name, found in self.by_file]}

    def blocks(self, limit: int) -> Blocks:
        for (name, findings), found in zip(self.by_file, self._found, strict=True):
            if self._files[1:]:
                yield Heading(name, summary([findings]).text)
            notices = quoted_notices(findings.robots, findings)
            for finding, notice in zip(found.listed, notices, strict=True):
                if finding.severity in self.shown:
                    yield notice._replace(snippet=partial(finding.snippet, name))
            yield from omitted_blocks(findings, self.shown)
        yield self.summary()

    def summary(self) -> Notice:
        notice = summary(self._lists)
        if self.shown != SEVERITIES and any(found.count_of("info") for found in self._lists):
            notice = notice._replace(text=f"{notice.text[:-1]} (show info with -v).")
        fixes = [found.fix.safe for findings in self._lists for found in findings if found.fix]
        offers = {"--fix": fixes.count(True), "--fix --unsafe-fixes": fixes.count(False)}
        offered = ", and ".join(
            f"{count:,} with {flags}" for flags, count in offers.items() if count
        )
        return notice._replace(advice=offered and f"Fixable: {offered}.")
