"""Results as JSON and CSV."""

import csv
import json
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from .. import _core
from .._core import Verdict
from .._diagnostics import Diagnostics
from .._diff import Change, Diff
from .._file import RobotsFile
from .._table import Table
from . import wording

if TYPE_CHECKING:
    from ..net.page import Page

Json = dict[str, Any]

FORMAT_VERSION = 1


def write_json(document: Json) -> None:
    """Everything but printable ASCII is escaped, so the text is safe on a terminal too."""
    text = json.dumps({"format_version": FORMAT_VERSION, **document}, indent=2)
    sys.stdout.write(text.replace("\x7f", "\\u007f") + "\n")


def csv_cell(value: object) -> str:
    """A cell that a spreadsheet takes for text and that cannot drive a terminal."""
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).lower()
    return no_formula(_core.shown(str(value)))


def no_formula(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def write_csv(columns: list[str], rows: Iterable[Iterable[object]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(map(csv_cell, row) for row in rows)


def source(robots: RobotsFile) -> Json:
    return {
        "url": robots.url,
        "dialect": robots.dialect,
        "availability": robots.availability,
        "response": robots.response and robots.response._asdict(),
        "warning": robots.warning,
    }


def decision(verdict: Verdict) -> Json:
    fields = ("allowed", "line", "rule", "reason", "group", "via")
    return {field: getattr(verdict, field) for field in fields}


def verdict(result: Verdict) -> Json:
    return {
        "url": result.url,
        "user_agent": result.crawler,
        **decision(result),
        "path": result.path,
        "matches": [rule._asdict() for rule in result.matches],
        "note": _core.identify(result.crawler)[2],
        "robots": source(result.robots),
    }


def robots_file(robots: RobotsFile) -> Json:
    groups = [
        group._asdict() | {"rules": [rule._asdict() for rule in group.rules]}
        for group in robots.groups
    ]
    crawlers = [
        row
        | {
            "crawl_delay": robots.crawl_delay(row["crawler"]),
            "content_signals": robots.content_signals(row["crawler"]),
        }
        for row in wording.access_table(robots).to_dicts()
    ]
    return source(robots) | {
        "groups": groups,
        "sitemaps": robots.sitemaps,
        "licenses": robots.licenses,
        "preferred_host": robots.preferred_host,
        "crawlers": crawlers,
    }


def diagnostics(findings: Diagnostics) -> Json:
    return {
        "diagnostics": [
            found._asdict() | {"fix": found.fix and found.fix._asdict()} for found in findings
        ],
        "omitted": [
            {"code": code, "severity": severity, "count": count}
            for (code, severity), count in findings.omitted.items()
        ],
    }


def _change(change: Change) -> Json:
    return {"url": change.url, "before": decision(change.before), "after": decision(change.after)}


def diff(changes: Diff) -> Json:
    sections = [
        {
            "crawlers": section.crawlers,
            "access": section.access
            and dict(zip(("before", "after"), section.access, strict=True)),
            "examples": [_change(change) for change in section.examples],
            "causes": [
                cause._asdict() | {"example": _change(cause.example)} for cause in section.causes
            ],
        }
        for section in changes.sections
    ]
    return {
        "changed": bool(changes),
        "complete": changes.complete,
        "old": source(changes.old),
        "new": source(changes.new),
        "changes": sections,
        "records": [record._asdict() for record in changes.records],
        "flipped_urls": changes.to_table().to_dicts() if changes.has_urls else None,
    }


def table(result: Table) -> Json:
    return {"rows": result.to_dicts(), "notes": result.notes}


def page(result: "Page") -> Json:
    return {
        "url": result.url,
        "verdict": verdict(result.verdict),
        "response": result.response._asdict(),
        "noindex": result.noindex,
        "noindex_sources": result.noindex_sources,
        "conflict": result.conflict,
        "resources": result.resources.to_dicts(),
        "notes": result.resources.notes,
    }
