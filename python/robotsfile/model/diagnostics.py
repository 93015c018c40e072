"""What the validator finds."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import _core
from .._pickling import pickled_by_public_name
from .._types import Severity
from ..render.blocks import TONES, Blocks, Heading, Notice, Source, more
from ..render.words import counted
from ..tables.result import Note, Result, gap, note_blocks
from ..tables.table import Table, columns_from_rows
from .provenance import absence_blocks, describe, file_notes_with_url, name_of, unseen_rules_notes
from .source import source_lines

if TYPE_CHECKING:
    import pandas
    import polars

if TYPE_CHECKING:
    from .page_list import PageList

SEVERITIES = tuple(TONES)
_KINDS = {
    "code": "category",
    "severity": "category",
    "line": "integer",
    "column": "integer",
    "message": "text",
    "help": "text",
    "fix": "text",
    "fix_is_safe": "flag",
    "robots_url": "category",
}
_FIRST_LINES = 200
_DRAWN_FINDINGS = 100
_WORK_LIMIT = gap("The work limit was reached, so some rules were not compared.", "work-limit")


@pickled_by_public_name
class Fix(NamedTuple):
    """What `RobotsFile.fix` would do about a finding. A safe fix changes nothing that a
    crawler reads."""

    description: str
    safe: bool


@pickled_by_public_name
class Diagnostic(NamedTuple):
    """One finding. `line` and `column` count from 1, and are None if it is about the whole file."""

    code: str
    severity: Severity
    line: int | None
    column: int | None
    message: str
    help: str
    fix: Fix | None

    def __str__(self) -> str:
        place = f"line {self.line}: " if self.line else ""
        return f"{place}{self.severity}[{self.code}] {self.message}"


class Diagnostics(Result, list[Diagnostic]):
    """A list of findings, at most 100 a code. `omitted` counts the rest by code and severity."""

    title = "robots.txt findings"
    notes: tuple[Note, ...] = ()
    robots: _core.RobotsFile | None = None
    # These two go by the code and line of a finding.
    _ranks: Mapping[tuple[str, int | None], float] = {}
    _blocking_search: Collection[tuple[str, int | None]] = ()

    def __init__(self, findings: Iterable[Diagnostic] = ()) -> None:
        super().__init__(findings)
        self.omitted: dict[tuple[str, Severity], int] = {}

    @classmethod
    def from_core(cls, robots: _core.RobotsFile, found: _core.Findings) -> "Diagnostics":
        """From the validator's own result."""
        listed = found.listed
        findings = cls(map(_diagnostic, listed))
        findings.omitted = {(rest.code, rest.severity): rest.count for rest in found.omitted}
        findings.robots = robots
        findings._note_harm(listed)
        if not found.complete:
            findings.notes = (_WORK_LIMIT,)
        elif robots.availability == "unreachable":
            findings.notes = tuple(file_notes_with_url(robots))
        elif not robots.content.strip():
            findings.notes = tuple(unseen_rules_notes(robots))
        return findings

    def _note_harm(self, listed: list[_core.Finding]) -> None:
        self._ranks = {(one.code, one.line): one.rank for one in listed}
        self._blocking_search = [(one.code, one.line) for one in listed if one.blocks_search]

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        # Before format 3, a pickle did not say what each finding costs.
        if self.robots and "_ranks" not in state:
            self._note_harm(diagnose(self.robots, []).listed)

    @property
    def subject(self) -> Mapping[str, str]:
        return {"File": describe(self.robots)} if self.robots else {}

    @property
    def has_findings(self) -> bool:
        """Whether there is an error."""
        return self.count_of("error") > 0

    def count_of(self, severity: Severity) -> int:
        """How many findings have the severity, with those that are omitted."""
        omitted = sum(count for (_, level), count in self.omitted.items() if level == severity)
        return omitted + sum(finding.severity == severity for finding in self)

    def rank(self, finding: Diagnostic) -> float:
        """Its place by harm. The lowest is the one to mend first."""
        rank = self._ranks.get((finding.code, finding.line))
        return _core.rank_of(finding.severity) if rank is None else rank

    def blocks_search(self, finding: Diagnostic) -> bool:
        """Whether it keeps Google or Bing from the whole site, or from nearly all of it."""
        return (finding.code, finding.line) in self._blocking_search

    def worst_first(self) -> list[Diagnostic]:
        """The findings by what they cost, and in line order where that is equal."""
        return sorted(self, key=self.rank)

    def to_table(self) -> Table:
        """A row for each finding."""
        url = self.robots.url if self.robots else None
        rows = (_row(finding, url) for finding in self)
        return Table(columns_from_rows(_KINDS, rows), "Diagnostics", self.notes, self.subject)

    def to_pandas(self) -> "pandas.DataFrame":
        """A pandas DataFrame with a row for each finding."""
        return self.to_table().to_pandas()

    def to_polars(self) -> "polars.DataFrame":
        """A Polars DataFrame with a row for each finding."""
        return self.to_table().to_polars()

    def blocks(self, limit: int) -> Blocks:
        from .harm import file_headline

        shown = self.worst_first()[: 3 * limit]
        if self.robots:
            yield file_headline(self.robots)
        yield summary([self])._replace(advice=where_to_start(self))
        yield from quoted_notices(self.robots, shown)
        yield from more(len(shown), len(self), "finding")
        yield from omitted_blocks(self)
        yield from note_blocks(unreported(self), limit)

    def json_fields(self) -> Mapping[str, object]:
        omitted = [
            {"code": code, "severity": severity, "count": count}
            for (code, severity), count in self.omitted.items()
        ]
        return {"diagnostics": list(self), "omitted": omitted}


def _diagnostic(found: _core.Finding) -> Diagnostic:
    fix = Fix(found.fix, found.fix_is_safe) if found.fix else None
    return Diagnostic(
        found.code, found.severity, found.line, found.column, found.message, found.help, fix
    )


def _row(finding: Diagnostic, robots_url: str | None) -> tuple[object, ...]:
    fix = finding.fix
    return (
        finding.code,
        finding.severity,
        finding.line,
        finding.column,
        finding.message,
        finding.help,
        fix.description if fix else None,
        fix.safe if fix else None,
        robots_url,
    )


def known_codes(codes: Iterable[str]) -> list[str]:
    codes = [codes] if isinstance(codes, str) else list(codes)
    if codes:
        unknown = set(codes) - {check.code for check in _core.checks()}
        if unknown:
            raise ValueError(f"no check has the code {min(unknown)!r}")
    return codes


def diagnose(
    robots: _core.RobotsFile,
    ignore: Iterable[str],
    lists: "tuple[PageList, PageList] | None" = None,
) -> _core.Findings:
    """`lists` are the site's URLs, and the same once they are sifted by this file."""
    pages = None if lists is None else (lists[0].for_core, lists[1].for_core)
    return _core.diagnose(robots, pages, known_codes(ignore))


def summary(lists: Sequence[Diagnostics]) -> Notice:
    """Counts the findings by severity, in the tone of the gravest."""
    counts = {level: sum(found.count_of(level) for found in lists) for level in SEVERITIES}
    present = [level for level in SEVERITIES if counts[level]]
    if present:
        text = ", ".join(_counted_findings(counts[level], level) for level in present)
        return Notice(f"{text}.", TONES[present[0]], role="summary")
    if all(found.complete for found in lists):
        return Notice("No findings.", "good", role="summary")
    return Notice("Not everything was checked.", "mixed", role="summary")


def _counted_findings(count: int, severity: Severity) -> str:
    return f"{count:,} info" if severity == "info" else counted(count, severity)


def where_to_start(findings: Diagnostics) -> str:
    """Names the worst line, if there is a choice and that line costs as much as an error."""
    if len(findings) < 2:
        return ""
    worst = min(findings, key=findings.rank)
    if worst.line is None or findings.rank(worst) > _core.rank_of("error"):
        return ""
    return f"Start with line {worst.line}, which is the most serious."


def notice_of(finding: Diagnostic) -> Notice:
    advice = f"{finding.help} [{finding.code}]"
    return Notice(finding.message, TONES[finding.severity], advice, finding.severity)


def quoted_notices(robots: _core.RobotsFile | None, findings: list[Diagnostic]) -> list[Notice]:
    lines = source_lines(robots, (found.line or 0 for found in findings)) if robots else {}
    quotes = {number: (number, line.text) for number, line in lines.items()}
    return [notice_of(found)._replace(quote=quotes.get(found.line or 0)) for found in findings]


def annotated_source(robots: _core.RobotsFile, findings: Diagnostics) -> Blocks:
    """The file's lines, each with its findings."""
    shown = findings.worst_first()[:_DRAWN_FINDINGS]
    by_line: dict[int, list[Notice]] = {}
    for finding in shown:
        if finding.line is None:
            yield notice_of(finding)
        else:
            by_line.setdefault(finding.line, []).append(notice_of(finding))
    if robots.availability != "parsed":
        if not findings:
            yield from absence_blocks(robots)
        return
    yield from _source_blocks(robots, by_line)
    yield from more(len(shown), len(findings), "finding", "The lint command lists them all.")


def _source_blocks(robots: _core.RobotsFile, by_line: Mapping[int, list[Notice]]) -> Blocks:
    """The first lines of the file, and any later ones that have notices."""
    size = _core.size(robots)
    counts = [
        counted(size.groups, "group"),
        counted(size.rules, "rule"),
        counted(size.bytes, "byte"),
    ]
    yield Heading(name_of(robots), ", ".join(counts))
    # The lines of a web page or of UTF-16 tell nobody anything.
    first = 2 if robots.warning and not size.groups else _FIRST_LINES
    lines = source_lines(robots, [*range(first + 1), *by_line])
    for number, notices in by_line.items():
        lines[number] = lines[number]._replace(tone=notices[0].tone, notices=notices)
    if lines:
        yield Source(list(lines.values()))
    yield from more(len(lines), size.lines, "line", "The file itself has the rest.")


def unreported(findings: Diagnostics) -> list[Note]:
    """The notes that no finding already says."""
    return [note for note in findings.notes if all(found.code != note.code for found in findings)]


def omitted_blocks(findings: Diagnostics, severities: Sequence[Severity] = SEVERITIES) -> Blocks:
    for (code, severity), count in findings.omitted.items():
        if severity in severities:
            yield Notice(f"{count:,} more of {code} are not shown. Mend these to see the next.")
