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
    urls: Iterable[object], user_agent: Text, find: Callable[[bytes], RobotsFile]
) -> VerdictTable:
    """`find` gives the file of a site, and raises ValueError if the site can have none."""
    title = f"Verdicts for {_core.identify(user_agent).name}"

    def file_of(site: bytes) -> RobotsFile | None:
        try:
            return find(site)
        except ValueError:
            return None

    sites = _core.sites(urls)
    files = {sites[index]: file for index, file in sorted(concurrently(file_of, sites)) if file}
    notes = dict.fromkeys(
        note for file in files.values() for note in file_notes(file, f"{file.url}: ")
    )
    subject = {"Judged by": f"each site's live robots.txt, {moment()}"}
    return VerdictTable.of(_core.check_across(files, urls, user_agent), title, notes, subject)
