"""Fetches the files for URLs of any mix of sites."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .. import _core
from ..model.batches import Batches, Files
from ..model.file import RobotsFile
from ..model.provenance import file_notes
from ..net.pool import concurrently
from ..render.words import moment
from ..tables.result import Note


class AcrossSites(Batches):
    """`find` gives the file of a site, and raises ValueError if the site can have none."""

    def __init__(self, find: Callable[[bytes], RobotsFile], max_sites: int | None = None) -> None:
        self._find, self._max_sites = find, max_sites

    def _file_of(self, site: bytes) -> RobotsFile | None:
        try:
            return self._find(site)
        except ValueError:
            return None

    def _files_for(self, urls: Any) -> tuple[Files, Any, Sequence[Note], Mapping[str, str]]:
        # They are read again after the fetches, by when a list may have changed.
        column = _core.snapshot(urls)
        sites = _core.sites(column)[: self._max_sites]
        by_site = {sites[index]: file for index, file in sorted(concurrently(self._file_of, sites))}
        files = list(filter(None, by_site.values()))
        notes = dict.fromkeys(note for file in files for note in file_notes(file, f"{file.url}: "))
        source = _core.Fetched(by_site, files[0].dialect if files else "google")
        return (
            source,
            column,
            list(notes),
            {"Judged by": f"each site's live robots.txt, {moment()}"},
        )
