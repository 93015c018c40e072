"""Results as HTML, for a notebook cell or a report that stands alone."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import islice
from typing import Any

import jinja2
from markupsafe import Markup

from .._core import Verdict
from .._diagnostics import Diagnostics
from .._diff import Diff
from .._file import RobotsFile
from .._stances import AUDIT_TITLE
from .._table import Table
from . import wording

NOTEBOOK_ROWS = 25
REPORT_ROWS = 1_000
_SOURCE_LINES = 200
_FINDINGS = 100


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["visible"] = wording.safe
    style = files(__package__).joinpath("templates/style.css").read_text("utf-8")
    environment.globals |= {"wording": wording, "style": Markup(" ".join(style.split()))}
    return environment


def fragment(*results: object) -> str:
    return _render("fragment.html", parts=[_part(result, NOTEBOOK_ROWS) for result in results])


def report(title: str, results: Iterable[object]) -> str:
    """A whole page. A `str` among the results is a heading."""
    parts = [_part(result, REPORT_ROWS) for result in results]
    # Character references keep the page right whatever encoding it is saved in.
    return (
        _render("report.html", title=title, parts=parts)
        .encode("ascii", "xmlcharrefreplace")
        .decode()
    )


def _render(template: str, **context: object) -> Markup:
    return Markup(_templates().get_template(template).render(context))


def _part(result: Any, most: int) -> Markup:
    match result:
        case str():
            return Markup("<h3>{}</h3>").format(wording.safe(result, 500))
        case Verdict():
            return _render("verdict.html", verdict=result)
        case RobotsFile():
            return _render("file.html", robots=result, most=most, **_annotated_source(result))
        case Diagnostics():
            return _render(
                "diagnostics.html", findings=result, shown=_gravest(result, max(most, _FINDINGS))
            )
        case Diff():
            return _render("diff.html", changes=result, most=min(most, 100))
        case Table() if result.title == AUDIT_TITLE and len(result):
            return _render("audit.html", table=result, **_audit_grid(result, 2 * most))
        case Table():
            return _render("table.html", table=result, most=most)
    return _render("page.html", page=result, verdict=result.verdict, most=most)


def _gravest(findings: Diagnostics, most: int) -> list[Any]:
    by_gravity = sorted(findings, key=lambda finding: wording.SEVERITIES.index(finding.severity))
    return sorted(by_gravity[:most], key=lambda finding: finding.line or 0)


def _annotated_source(robots: RobotsFile) -> dict[str, Any]:
    findings = robots.diagnostics()
    by_line = defaultdict(list)
    for finding in _gravest(findings, _FINDINGS):
        by_line[finding.line or 0].append(finding)
    # The lines of a web page or of UTF-16 tell nobody anything.
    is_void = robots.warning and not robots._counts()[1]
    wanted = {*range(3 if is_void else _SOURCE_LINES + 1), *by_line}
    return {"findings": findings, "by_line": by_line, "lines": wording.source_lines(robots, wanted)}


def _audit_grid(audit: Table, most_sites: int) -> dict[str, Any]:
    shares = wording.blocking_shares(audit)[:100]
    sites: dict[str, dict[str, Any]] = {
        site: {} for site in islice(dict.fromkeys(audit["site"]), most_sites)
    }
    for row in audit[: most_sites * len(shares)]:
        sites.get(row.site, {})[row.crawler] = row
    return {"shares": shares, "sites": sites, "site_count": len(set(audit["site"]))}
