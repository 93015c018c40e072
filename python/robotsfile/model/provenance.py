"""Where a file is from, and what is wrong with it as a whole."""

from .. import _core
from ..render.blocks import Blocks, Notice
from ..render.words import moment
from ..tables.result import Note, gap


def is_draft(robots: _core.RobotsFile) -> bool:
    """Whether it is not what a site served as its robots.txt."""
    if not robots.response or robots.name:
        return True
    return robots.url is not None and not robots.url.endswith("/robots.txt")


def name_of(robots: _core.RobotsFile) -> str:
    return robots.name or robots.url or "robots.txt"


def describe(robots: _core.RobotsFile) -> str:
    words = name_of(robots)
    if robots.name and robots.url:
        words += f", as if at {robots.url}"
    if response := robots.response:
        moved = f" at {_core.redact(response.redirects[-1])}" if response.redirects else ""
        when = f", {moment(robots.fetched_at)}" if robots.fetched_at else ""
        words += f" ({response.outcome}{moved}{when})"
    if robots.dialect == "rfc9309":
        words += ", read by RFC 9309"
    if is_draft(robots):
        words += ", a draft or saved copy and not the live file"
    return words


def file_notes(robots: _core.RobotsFile, prefix: str = "", site: str | None = None) -> list[Note]:
    """Why its verdicts may mislead, or are not the site's own choice."""
    opening = f"Warning: {prefix}"
    notes = []
    response = robots.response
    if response and response.outage:
        text = f"robots.txt is unreachable ({response.outage}), so its last good copy applies."
        notes.append(gap(opening + text, "stale-copy", site=site))
    if response and response.given_up:
        text = (
            f"robots.txt has been unreachable for 30 days ({response.outcome}), so all is allowed."
        )
        notes.append(gap(opening + text, "given-up", site=site))
    problem = _core.file_problem(robots)
    if problem is not None:
        is_gap = robots.availability == "unreachable"
        text = f"{problem.message}."
        notes.append(Note(opening + text, problem.code, "warning", is_gap, problem.advice, site))
    return notes


def unseen_rules_notes(robots: _core.RobotsFile) -> list[Note]:
    """Behind a 403, a web page or source code there may be rules that nobody has seen."""
    if not _core.hides_rules(robots):
        return []
    text = "What was read is no robots.txt, so any rules that the site has are unknown."
    return [gap(text, "rules-unseen")]


def file_notes_with_url(robots: _core.RobotsFile) -> list[Note]:
    """These notes name the file, since the tables of many files may be stacked."""
    # A file that stands in for another site's is known by the server that answered.
    name = name_of(robots) if robots.response else robots.url
    return file_notes(robots, f"{name}: " if robots.url else "")


def absence_blocks(robots: _core.RobotsFile | None) -> Blocks:
    if robots and robots.availability == "no-robots-file":
        text = f"The site has no robots.txt ({why_absent(robots)}), so everything is allowed."
        if _core.file_problem(robots):
            text = f"No robots.txt was read: {why_absent(robots)}."
        yield Notice(text, "plain")


def why_absent(robots: _core.RobotsFile) -> str:
    """Why a site counts as having no file, which tells a refusal or a redirect loop from a 404."""
    if problem := _core.file_problem(robots):
        return problem.message
    return robots.response.outcome if robots.response else ""


def work_limit_note(site: str | None = None) -> Note:
    prefix = f"{site}: " if site else ""
    text = f"Warning: {prefix}the work limit was reached, so some access is unknown."
    return gap(text, "work-limit", site=site)


def source_fields(robots: _core.RobotsFile) -> dict[str, object]:
    names = ("url", "name", "dialect", "availability", "response", "warning")
    return {name: getattr(robots, name) for name in names}
