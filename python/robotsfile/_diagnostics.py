"""What the validator finds."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from . import _core
from ._displayed import Displayed
from ._frames import readable
from ._records import Severity
from ._table import Table

_KINDS = {
    "code": "category",
    "severity": "category",
    "line": "integer",
    "column": "integer",
    "message": "text",
    "help": "text",
    "fix": "text",
    "fix_is_safe": "flag",
}


class Fix(NamedTuple):
    """What `RobotsFile.fix` would do about a finding. A safe fix changes no verdict."""

    description: str
    safe: bool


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


class Diagnostics(Displayed, list[Diagnostic]):
    """A list of findings, at most 100 a code. `omitted` counts the rest by code and severity."""

    __module__ = "robotsfile"

    def __init__(
        self,
        findings: Iterable[Diagnostic] = (),
        omitted: Iterable[tuple[str, Severity, int]] = (),
    ) -> None:
        super().__init__(findings)
        self.omitted = {(code, severity): count for code, severity, count in omitted}

    def count_of(self, severity: Severity) -> int:
        """How many findings have the severity, with those that are omitted."""
        omitted = sum(count for (_, level), count in self.omitted.items() if level == severity)
        return omitted + sum(finding.severity == severity for finding in self)

    def to_table(self) -> Table:
        """A row for each finding."""
        rows = ((*finding[:-1], *(finding.fix or (None, None))) for finding in self)
        return Table._from_rows(_KINDS, rows, "Diagnostics")

    def to_pandas(self) -> Any:
        """A pandas DataFrame with a row for each finding."""
        return self.to_table().to_pandas()

    def to_polars(self) -> Any:
        """A Polars DataFrame with a row for each finding."""
        return self.to_table().to_polars()


def known_codes(codes: Iterable[str]) -> list[str]:
    codes = [codes] if isinstance(codes, str) else list(codes)
    if codes and (unknown := set(codes) - {check[0] for check in _core.checks()}):
        raise ValueError(f"no check has the code {min(unknown)!r}")
    return codes


def lint(
    file: _core.File,
    urls: Iterable[object] | None,
    ignore: Iterable[str],
    snippets: tuple[str, bool] | None = None,
) -> tuple[Diagnostics, list[str]]:
    """The findings and, given a name for the file and whether to use colour, their snippets."""
    urls = None if urls is None else readable(urls)
    rows, omitted = _core.lint(file, urls, known_codes(ignore), snippets)
    findings = [Diagnostic(*row[:6], Fix(*row[6]) if row[6] else None) for row in rows]
    return Diagnostics(findings, omitted), [row[7] for row in rows if row[7]]
