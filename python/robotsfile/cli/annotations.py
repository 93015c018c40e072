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
    from ..model.verification import Verification

# In a SARIF message, brackets make a link and braces a placeholder.
_BRACKETS = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]"})
_BRACES = str.maketrans({"{": "{{", "}": "}}"})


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
    """Relative to the working directory where it can be, since GitHub looks in the repository."""
    if "://" in name:
        return quote(name, "/:%?=&")
    path = Path(os.path.normpath(Path(name).absolute()))
    if not path.is_relative_to(Path.cwd()):
        return path.as_uri()
    return quote(path.relative_to(Path.cwd()).as_posix())


def _result(name: str, finding: _core.Finding) -> dict[str, object]:
    line = finding.line or 1
    region = {"startLine": line, "startColumn": finding.column or 1}
    region |= {"endLine": line, "endColumn": finding.end_column or 1}
    text = f"{finding.message}. {finding.help}"
    return {
        "ruleId": finding.code,
        "level": _level(finding.severity),
        "message": {"text": text.translate(_BRACKETS | _BRACES)},
        "locations": [
            {"physicalLocation": {"artifactLocation": {"uri": _uri(name)}, "region": region}}
        ],
    }
