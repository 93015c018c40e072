"""Findings for CI systems: GitHub workflow commands, SARIF and JUnit."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING
from urllib.parse import quote

from .. import _core
from ..model.catalogue import crawler_list
from ..model.diagnostics import Diagnostic, Diagnostics

if TYPE_CHECKING:
    from ..model.verification import Verification


def github(name: str, findings: Iterable[Diagnostic]) -> Iterator[str]:
    for finding in findings:
        place = {"file": name, "line": finding.line, "col": finding.column, "title": finding.code}
        level = "notice" if finding.severity == "info" else finding.severity
        yield command(level, place, f"{finding.message}. {finding.help}")


def command(level: str, place: Mapping[str, object], message: str) -> str:
    properties = ",".join(
        f"{key}={_escaped(str(value), ':,')}" for key, value in place.items() if value
    )
    return f"::{level} {properties}::{_escaped(message)}"


def junit(name: str, result: "Verification") -> str:
    """A test case for each row."""
    from xml.etree.ElementTree import Element, SubElement, indent, tostring

    suite, cases = Element("testsuite", name=name), {}
    whom: dict[int, list[str]] = {}
    for one in result.outcomes:
        whom.setdefault(one.row, []).append(one.crawler)
    for one in result.outcomes:
        if one.row not in cases:
            title = f"row {one.row}: {one.url} is {one.expect} for {crawler_list(whom[one.row], 2)}"
            title = _core.escape_for_display(title)
            cases[one.row] = SubElement(suite, "testcase", classname=name, name=title)
    faults = {
        "failure": [(failure.first.row, str(failure)) for failure in result.failures],
        "error": list(
            {
                one.row: "It could not be proven." for one in result.outcomes if one.holds is None
            }.items()
        ),
    }
    suite.set("tests", str(len(cases)))
    for kind, found in faults.items():
        suite.set(f"{kind}s", str(len(dict(found))))
        for row, text in found:
            SubElement(cases[row], kind, message=_core.escape_for_display(text))
    indent(suite)
    return str(tostring(suite, "us-ascii", xml_declaration=True), "ascii")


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
