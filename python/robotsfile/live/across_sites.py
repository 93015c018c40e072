"""Judges URLs of any mix of sites, each by its own site's file."""

from collections.abc import Callable, Iterable

from .. import _core
from .._types import Text
from ..model.file import RobotsFile
from ..model.provenance import file_notes
from ..model.verdict_table import VerdictTable
from ..net.pool import concurrently
from ..render.words import moment


def check_across_sites(
    urls: Iterable[object],
    user_agent: Text,
    find: Callable[[bytes], RobotsFile],
    max_sites: int | None = None,
) -> VerdictTable:
    """`find` gives the file of a site, and raises ValueError if the site can have none."""
    title = f"Verdicts for {_core.identify(user_agent).name}"

    def file_of(site: bytes) -> RobotsFile | None:
        try:
            return find(site)
        except ValueError:
            return None

    # They are read again after the fetches, by when a list may have changed.
    column = _core.snapshot(urls)
    sites = _core.sites(column)[:max_sites]
    files = {sites[index]: file for index, file in sorted(concurrently(file_of, sites))}
    notes = dict.fromkeys(
        note for file in files.values() if file for note in file_notes(file, f"{file.url}: ")
    )
    subject = {"Judged by": f"each site's live robots.txt, {moment()}"}
    return VerdictTable(_core.check_across(files, column, user_agent), title, notes, subject)
