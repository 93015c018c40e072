"""`robotsfile lint`."""

import json
import sys
import textwrap
from typing import NamedTuple

import click

from .. import _core, _diagnostics
from .._diagnostics import Diagnostics
from .._diff import Diff
from .._file import RobotsFile
from .._places import is_site
from .._records import Severity
from ..display import data, wording
from . import annotations, options
from .fixing import replace_file
from .output import warn, write_html
from .sources import Sources, label


class _Report(NamedTuple):
    name: str
    robots: RobotsFile
    findings: Diagnostics
    snippets: list[str]


def _codes(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> list[str]:
    return _diagnostics.known_codes(code.strip() for value in values for code in value.split(","))


@click.command()
@click.argument("names", metavar="SOURCE...", nargs=-1)
@click.option("--fix", is_flag=True, help="Rewrite files with the fixes that change no verdict.")
@click.option(
    "--unsafe-fixes",
    is_flag=True,
    help="With --fix or --diff, also do what the author evidently meant.",
)
@click.option("--diff", "is_preview", is_flag=True, help="Show the fixes and write nothing.")
@click.option(
    "--select", metavar="CODE", multiple=True, callback=_codes, help="Report only these codes."
)
@click.option(
    "--ignore", metavar="CODE", multiple=True, callback=_codes, help="Leave out these codes."
)
@click.option(
    "--fail-on",
    type=click.Choice([*wording.SEVERITIES, "never"]),
    default="error",
    show_default=True,
    help="Exit with 1 from this severity up.",
)
@click.option("-v", "--info", "show_info", is_flag=True, help="Show findings of severity info too.")
@click.option("--explain", metavar="CODE", help="Explain one check.")
@click.option(
    "--urls",
    "listing",
    metavar="FILE",
    help="The site's URLs, to find rules that miss by letter case.",
)
@options.column
@options.output_format("csv", "html", "github", "sarif")
@options.with_sources
def lint(
    names: tuple[str, ...],
    fix: bool,
    unsafe_fixes: bool,
    is_preview: bool,
    select: list[str],
    ignore: list[str],
    fail_on: str,
    show_info: bool,
    explain: str | None,
    listing: str | None,
    column: str | None,
    form: str,
    sources: Sources,
) -> None:
    """Find what is wrong with each SOURCE, and fix it."""
    if explain:
        return _explain(explain)
    if not names:
        raise click.UsageError("Give at least one SOURCE.")
    if unsafe_fixes and not (fix or is_preview):
        warn("--unsafe-fixes changes nothing without --fix or --diff")
    if fix and not is_preview and any(name == "-" or is_site(name) for name in names):
        raise click.UsageError("--fix rewrites files. For a site or standard input, use --diff.")
    ignore += [check[0] for check in _core.checks() if select and check[0] not in select]
    files = [(name, sources.read(name)) for name in names]
    if is_preview:
        sys.exit(
            max(
                _preview(label(name), robots, robots.fix(unsafe_fixes, ignore=ignore))
                for name, robots in files
            )
        )
    if fix:
        files = [
            (name, _rewrite(name, robots, robots.fix(unsafe_fixes, ignore=ignore)))
            for name, robots in files
        ]

    urls, colour = sources.listed(listing, column), form == "text" and _wants_colour()
    reports = [
        _Report(
            label(name),
            robots,
            *_diagnostics.lint(
                robots, urls, ignore, (label(name), colour) if form == "text" else None
            ),
        )
        for name, robots in files
    ]
    _write(reports, form, show_info or bool(select) or fail_on == "info")
    failing: tuple[Severity, ...] = ()
    if fail_on != "never":
        failing = wording.SEVERITIES[: wording.SEVERITIES.index(fail_on) + 1]
    sys.exit(any(report.findings.count_of(level) for report in reports for level in failing))


def _wants_colour() -> bool:
    from ..display.terminal import wants_colour

    return wants_colour()


def _explain(code: str) -> None:
    _diagnostics.known_codes(code)
    _, severity, explanation, example, mended = next(
        check for check in _core.checks() if check[0] == code
    )
    click.echo(f"{code} ({severity})\n\n{textwrap.fill(explanation, 80)}")
    for heading, text in (("Example", example), ("Mended", mended)):
        click.echo(f"\n{heading}:\n\n{textwrap.indent(text, '    ')}", nl=False)


def _flips(robots: RobotsFile, fixed: RobotsFile) -> str:
    changes = Diff(robots, fixed)
    return repr(changes) if changes else "No verdict changes."


def _preview(name: str, robots: RobotsFile, fixed: RobotsFile) -> bool:
    if robots.availability == "unreachable":
        raise ValueError(wording.origin_of(robots))
    if fixed.content == robots.content:
        click.echo(f"{name}: nothing to fix", err=True)
        return False
    colour = _wants_colour()
    lines = _core.unified_diff(robots.content, fixed.content).splitlines()
    for line in [f"--- {name}", f"+++ {name} (fixed)", *lines]:
        click.secho(line, fg={"+": "green", "-": "red", "@": "cyan"}.get(line[0]), color=colour)
    click.echo(f"\n{_flips(robots, fixed)}", err=True)
    return True


def _rewrite(name: str, robots: RobotsFile, fixed: RobotsFile) -> RobotsFile:
    if fixed.content != robots.content:
        replace_file(name, fixed.content)
        click.echo(f"Fixed {label(name)}.\n{_flips(robots, fixed)}\n", err=True)
    return fixed


def _write(reports: list[_Report], form: str, show_info: bool) -> None:
    if form == "json":
        data.write_json(
            {
                "files": [
                    {"source": report.name, **data.diagnostics(report.findings)}
                    for report in reports
                ]
            }
        )
    elif form == "sarif":
        click.echo(
            json.dumps(
                annotations.sarif([(report.name, report.findings) for report in reports]), indent=2
            )
        )
    elif form == "html":
        write_html(
            "robots.txt findings",
            [part for report in reports for part in (report.name, report.findings, report.robots)],
        )
    elif form == "csv":
        rows = ((report.name, *row) for report in reports for row in report.findings.to_table())
        data.write_csv(["source", *Diagnostics().to_table().columns], rows)
    else:
        for report in reports:
            entries = (
                report.snippets
                if form == "text"
                else annotations.github(report.name, report.findings)
            )
            for finding, entry in zip(report.findings, entries, strict=True):
                if show_info or finding.severity != "info":
                    sys.stdout.write(entry + ("\n\n" if form == "text" else "\n"))
        click.echo(_summary(reports, show_info), err=form != "text")


def _summary(reports: list[_Report], show_info: bool) -> str:
    lines = [
        f"{report.name}: {count:,} more of {code} are not shown."
        for report in reports
        for (code, severity), count in report.findings.omitted.items()
        if show_info or severity != "info"
    ]
    lists = [report.findings for report in reports]
    is_hidden = not show_info and any(findings.count_of("info") for findings in lists)
    lines.append(wording.findings_tally(lists) + (" (show info with -v)." if is_hidden else "."))
    fixes = [finding.fix.safe for findings in lists for finding in findings if finding.fix]
    offers = {"--fix": fixes.count(True), "--fix --unsafe-fixes": fixes.count(False)}
    if offered := ", and ".join(
        f"{count:,} with {flags}" for flags, count in offers.items() if count
    ):
        lines.append(f"Fixable: {offered}.")
    return "\n".join(lines)
