"""Where a file is from, and what is wrong with it as a whole."""

from .. import _core
from ..render.blocks import Blocks, Notice
from ..render.words import moment
from ..tables.result import Note


def is_draft(robots: _core.RobotsFile) -> bool:
    """Whether it is not what a site served as its robots.txt."""
    is_elsewhere = robots.name or not (robots.url or "/robots.txt").endswith("/robots.txt")
    return not robots.response or bool(is_elsewhere)


def name_of(robots: _core.RobotsFile) -> str:
    return robots.name or robots.url or "robots.txt"


def describe(robots: _core.RobotsFile) -> str:
    words = name_of(robots)
    if robots.name and robots.url:
        words += f", as if at {robots.url}"
    if response := robots.response:
        moved = f" at {response.redirects[-1]}" if response.redirects else ""
        when = f", {moment(robots.fetched_at)}" if robots.fetched_at else ""
        words += f" ({response.outcome}{moved}{when})"
    words += ", read by RFC 9309" * (robots.dialect == "rfc9309")
    return words + ", a draft or saved copy and not the live file" * is_draft(robots)


def file_notes(robots: _core.RobotsFile, prefix: str = "", site: str | None = None) -> list[Note]:
    """Why its verdicts may mislead, or are not the site's own choice."""
    notes = []
    if robots.response and (cause := robots.response.outage):
        text = (
            f"Warning: {prefix}robots.txt is unreachable ({cause}), so its last good copy applies."
        )
        notes.append(Note(text, "stale-copy", "warning", True, "", site))
    if robots.response and robots.response.given_up:
        lasting = f"has been unreachable for 30 days ({robots.response.outcome})"
        text = f"Warning: {prefix}robots.txt {lasting}, so all is allowed."
        notes.append(Note(text, "given-up", "warning", True, "", site))
    if (problem := _core.file_problem(robots)) is None:
        return notes + _foreign_file_notes(robots, prefix, site)
    text, is_gap = f"Warning: {prefix}{problem.message}.", robots.availability == "unreachable"
    return [*notes, Note(text, problem.code, "warning", is_gap, problem.advice, site)]


def _foreign_file_notes(robots: _core.RobotsFile, prefix: str, site: str | None) -> list[Note]:
    text = (
        f"Warning: {prefix}none of the file's lines is that of a robots.txt, so it blocks nothing."
    )
    return [Note(text, "no-records", "warning", site=site)] if _core.is_foreign(robots) else []


def absence_blocks(robots: _core.RobotsFile | None) -> Blocks:
    if robots and robots.availability == "no-robots-file":
        yield Notice(
            f"The site has no robots.txt ({why_absent(robots)}), so everything is allowed.", "plain"
        )


def why_absent(robots: _core.RobotsFile) -> str:
    """For a site that counts as having no file: a refusal or a loop is told from a 404."""
    problem = _core.file_problem(robots)
    return problem.message if problem else robots.response.outcome if robots.response else ""


def work_limit_note(site: str | None = None) -> Note:
    text = "the work limit was reached, so some access is unknown."
    return Note(
        f"Warning: {f'{site}: ' * bool(site)}{text}", "work-limit", "warning", True, "", site
    )


def source_fields(robots: _core.RobotsFile) -> dict[str, object]:
    names = ("url", "name", "dialect", "availability", "response", "warning")
    return {name: getattr(robots, name) for name in names}
