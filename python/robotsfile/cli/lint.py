"""`robotsfile lint`."""

import json
import sys
import textwrap
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NoReturn, cast

import click

from .. import _core
from .._types import Severity
from ..jobs.lint import LintReport
from ..model.diagnostics import SEVERITIES, known_codes
from ..model.file import RobotsFile
from ..model.page_list import page_list
from ..model.provenance import name_of
from ..tables.result import Format, Note, gap
from . import annotations, options
from .listing import Listing
from .output import leave, warn, write
from .patch import write_patch
from .saving import edit_lock, save_edit
from .sources import Sources, is_file, label
from .wildcards import matching_files

if TYPE_CHECKING:
    from ..model.diff import Diff


def _codes(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> list[str]:
    return known_codes(options.split_at_commas(values))


@click.command()
@click.argument("names", metavar="SOURCE...", nargs=-1, callback=matching_files)
@click.option(
    "--fix", is_flag=True, help="Rewrite files with the fixes that change nothing for crawlers."
)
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
    type=click.Choice([*SEVERITIES, "never"]),
    default="error",
    show_default=True,
    help="Exit with 1 from this severity up.",
)
@click.option("-v", "--info", "show_info", is_flag=True, help="Show findings of severity info too.")
@click.option("--explain", metavar="CODE", help="Explain one check.")
@options.with_list(
    "--urls", "The site's URLs, to find blocked assets and rules that miss or overreach."
)
@options.writes("github", "sarif")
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
    listing: Listing,
    form: str,
    sources: Sources,
) -> None:
    """Find what is wrong with each SOURCE, and fix it."""
    if explain:
        _explain(explain)
        return
    if not names:
        raise click.UsageError("Give at least one SOURCE.")
    if is_preview and form != "text":
        raise click.UsageError("--diff writes a patch, so it takes no --format.")
    if unsafe_fixes and not (fix or is_preview):
        warn("--unsafe-fixes changes nothing without --fix or --diff")
    if fix and not is_preview and not all(map(is_file, names)):
        raise click.UsageError("--fix rewrites files. For a site or standard input, use --diff.")
    if select:
        ignore += [check.code for check in _core.checks() if check.code not in select]
    read = sources.read_reachable if is_preview else sources.read
    readable, unread = _read_each(names, partial(read, stays_local=True))
    files = [listing.placed(robots) for _, robots in readable]
    whole = listing.read(files)
    if fix or is_preview:
        fixed = [robots.fix(unsafe_fixes, ignore=ignore) for robots in files]
        effects = [listing.compare(whole, old, new) for old, new in zip(files, fixed, strict=True)]
        for (name, _), old, new, effect in zip(readable, files, fixed, effects, strict=True):
            _apply_fixes(name, old, new, effect, is_preview)
        if is_preview:
            _leave_preview(effects, unread)
        files = fixed

    shows_info = show_info or select or fail_on == "info" or form == "html"
    shown = SEVERITIES if shows_info else _at_least("warning")
    failing = () if fail_on == "never" else _at_least(fail_on)
    pages = page_list(whole.table, whole.weight) if whole else None
    report = LintReport(files, pages, ignore, failing, shown, unread)
    _write(report, form)
    leave(report)


def _read_each(
    names: tuple[str, ...], read: Callable[[str], RobotsFile]
) -> tuple[list[tuple[str, RobotsFile]], list[Note]]:
    """The files by name, and a note for each that cannot be read. If none can, this raises."""
    files, errors = [], []
    for name in names:
        try:
            files.append((name, read(name)))
        except ValueError as error:
            errors.append(error)
    if not files:
        raise ValueError("; ".join(map(str, errors)))
    return files, [gap(f"Warning: {error}.", "unreadable-file") for error in errors]


def _at_least(severity: str) -> tuple[Severity, ...]:
    """Gives the severity and those that are graver."""
    return SEVERITIES[: SEVERITIES.index(severity) + 1]


def _explain(code: str) -> None:
    known_codes(code)
    check = next(check for check in _core.checks() if check.code == code)
    click.echo(f"{code} ({check.severity})\n\n{textwrap.fill(check.explanation, 80)}")
    for heading, text in (("Example", check.example), ("Mended", check.mended)):
        click.echo(f"\n{heading}:\n\n{textwrap.indent(text, '    ')}", nl=False)


def _apply_fixes(
    name: str, old: RobotsFile, new: RobotsFile, effect: "Diff", is_preview: bool
) -> None:
    """Rewrites the file or shows the patch, and then says what that changes for crawlers."""
    if new.content == old.content:
        if is_preview:
            click.echo(f"{label(name)}: nothing to fix", err=True)
        return
    if is_preview:
        write_patch(label(name), old.content, new.content)
    else:
        with edit_lock(name):
            save_edit(name, old.content, new.content)
        click.echo(f"Fixed {label(name)}.", err=True)
    sys.stdout.flush()
    effect.write(sys.stderr)


def _leave_preview(effects: list["Diff"], unread: list[Note]) -> NoReturn:
    for note in unread:
        warn(note.statement)
    has_fixes = any(effect.old.content != effect.new.content for effect in effects)
    unseen = [effect.old for effect in effects if _core.hides_rules(effect.old)]
    for robots in unseen:
        warn(f"{name_of(robots)} is no robots.txt, so the site's rules were not seen")
    if (unread or unseen) and not has_fixes:
        sys.exit(2)
    # If any comparison is incomplete, the exit code must say so.
    incomplete = [effect for effect in effects if not effect.complete]
    leave(incomplete[0] if incomplete else effects[0], has_fixes)


def _write(report: LintReport, form: str) -> None:
    if form == "sarif":
        click.echo(json.dumps(annotations.sarif(report.with_spans()), indent=2))
    elif form == "github":
        for name, findings in report.by_file:
            shown = (finding for finding in findings if finding.severity in report.shown)
            sys.stdout.writelines(f"{line}\n" for line in annotations.github(name, shown))
        click.echo(report.summary().text, err=True)
    else:
        write(report, cast("Format", form))
    if form in ("sarif", "github"):
        for note in report.unread:
            warn(note.statement)
