"""Findings for CI systems: GitHub workflow commands and SARIF."""

from collections.abc import Iterable, Iterator
from urllib.parse import quote

from .. import _core
from ..model.diagnostics import Diagnostic, Diagnostics


def github(name: str, findings: Iterable[Diagnostic]) -> Iterator[str]:
    for finding in findings:
        place = {"file": name, "line": finding.line, "col": finding.column, "title": finding.code}
        properties = ",".join(
            f"{key}={_escaped(str(value), ':,')}" for key, value in place.items() if value
        )
        level = "notice" if finding.severity == "info" else finding.severity
        yield f"::{level} {properties}::{_escaped(f'{finding.message}. {finding.help}')}"


def _escaped(text: str, separators: str = "") -> str:
    return text.translate({ord(mark): f"%{ord(mark):02X}" for mark in f"%\r\n{separators}"})


def sarif(reports: list[tuple[str, Diagnostics]]) -> dict[str, object]:
    rules = [
        {"id": check.code, "fullDescription": {"text": check.explanation}}
        for check in _core.checks()
    ]
    run = {
        "tool": {"driver": {"name": "robotsfile", "version": _core.VERSION, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(name, finding) for name, findings in reports for finding in findings],
    }
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    }


def _result(name: str, finding: Diagnostic) -> dict[str, object]:
    region = {"startLine": finding.line or 1, "startColumn": finding.column or 1}
    # In a SARIF message, brackets make a link and braces a placeholder.
    marks = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})
    return {
        "ruleId": finding.code,
        "level": "note" if finding.severity == "info" else finding.severity,
        "message": {"text": f"{finding.message}. {finding.help}".translate(marks)},
        "locations": [
            {"physicalLocation": {"artifactLocation": {"uri": quote(name, "/:")}, "region": region}}
        ],
    }
