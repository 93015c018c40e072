"""Findings for CI systems: GitHub workflow commands, SARIF and JUnit."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from .. import _core
from ..model.catalogue import crawler_list
from ..model.diagnostics import Diagnostic

if TYPE_CHECKING:
    from ..model.verification import Outcome, Verification

# In a SARIF message, brackets make a link and braces a placeholder.
_BRACKETS = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]"})
_BRACES = str.maketrans({"{": "{{", "}": "}}"})


def github(name: str, findings: Iterable[Diagnostic]) -> Iterator[str]:
    # GitHub knows a file by a path with forward slashes, on Windows too.
    path = name.replace(os.sep, "/")
    for finding in findings:
        place = {"file": path, "line": finding.line, "col": finding.column, "title": finding.code}
        level = "notice" if finding.severity == "info" else finding.severity
        yield command(level, place, f"{finding.message}. {finding.help}")


def command(level: str, place: Mapping[str, object], message: str) -> str:
    properties = ",".join(
        f"{key}={_escaped(str(value), ':,')}" for key, value in place.items() if value
    )
    return f"::{level} {properties}::{_escaped(message)}"


def junit(name: str, result: "Verification") -> str:
    """Makes a test case of each row of the expectations."""
    from xml.etree.ElementTree import Element, SubElement, indent, tostring

    suite = Element("testsuite", name=name)
    cases = {
        row: SubElement(suite, "testcase", classname=name, name=title)
        for row, title in _case_titles(result).items()
    }
    for failure in result.failures:
        message = _core.escape_for_display(str(failure))
        SubElement(cases[failure.first.row], "failure", message=message)
    failed_rows = {failure.first.row for failure in result.failures}
    unproven_rows = {outcome.row for outcome in result.outcomes if outcome.holds is None}
    for row in unproven_rows:
        SubElement(cases[row], "error", message="It could not be proven.")
    suite.set("tests", str(len(cases)))
    suite.set("failures", str(len(failed_rows)))
    suite.set("errors", str(len(unproven_rows)))
    indent(suite)
    return str(tostring(suite, "us-ascii", xml_declaration=True), "ascii")


def _case_titles(result: "Verification") -> dict[int, str]:
    by_row: dict[int, list[Outcome]] = {}
    for outcome in result.outcomes:
        by_row.setdefault(outcome.row, []).append(outcome)
    titles = {}
    for row, outcomes in by_row.items():
        first = outcomes[0]
        crawlers = crawler_list([outcome.crawler for outcome in outcomes], 2)
        title = f"row {row}: {first.url} is {first.expect} for {crawlers}"
        titles[row] = _core.escape_for_display(title)
    return titles


def _escaped(text: str, separators: str = "") -> str:
    return text.translate({ord(mark): f"%{ord(mark):02X}" for mark in f"%\r\n{separators}"})


def sarif(reports: Iterable[tuple[str, Sequence[_core.Finding]]]) -> dict[str, object]:
    run = {
        "tool": {
            "driver": {
                "name": "robotsfile",
                "version": _core.VERSION,
                "rules": [*map(_rule, _core.checks())],
            }
        },
        "columnKind": "unicodeCodePoints",
        "results": [_result(name, finding) for name, findings in reports for finding in findings],
    }
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    }


def _level(severity: str) -> str:
    return "note" if severity == "info" else severity


def _rule(check: _core.Check) -> dict[str, object]:
    examples = f"Example:\n\n```\n{check.example}```\n\nMended:\n\n```\n{check.mended}```"
    text = f"{check.explanation}\n\n{examples}".translate(_BRACES)
    return {
        "id": check.code,
        "name": check.code,
        "shortDescription": {"text": check.code.replace("-", " ").capitalize()},
        "fullDescription": {"text": check.explanation.translate(_BRACES)},
        "help": {"text": text.replace("```\n", "").removesuffix("```"), "markdown": text},
        "defaultConfiguration": {"level": _level(check.severity)},
    }


def _uri(name: str) -> str:
    """A path is made relative to the working directory, since GitHub looks in the repository."""
    if "://" in name:
        return quote(name, "/:%?=&")
    path = Path(os.path.normpath(Path(name).absolute()))
    if not path.is_relative_to(Path.cwd()):
        return path.as_uri()
    return quote(path.relative_to(Path.cwd()).as_posix())


def _result(name: str, finding: _core.Finding) -> dict[str, object]:
    line = finding.line or 1
    region = {
        "startLine": line,
        "startColumn": finding.column or 1,
        "endLine": line,
        "endColumn": finding.end_column or 1,
    }
    text = f"{finding.message}. {finding.help}"
    return {
        "ruleId": finding.code,
        "level": _level(finding.severity),
        "message": {"text": text.translate(_BRACKETS | _BRACES)},
        "locations": [
            {"physicalLocation": {"artifactLocation": {"uri": _uri(name)}, "region": region}}
        ],
    }
