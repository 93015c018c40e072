"""The versions of a site's file, by which older requests are judged."""

import time
from typing import NamedTuple

from ... import _core
from ...model.captures import Path
from ...model.file import RobotsFile


class DatedFile(NamedTuple):
    """A file, and the first and last time at which the site is known to have served it."""

    file: RobotsFile
    first_seen: int
    last_seen: int


def dated_files(robots: RobotsFile, path: Path) -> list[DatedFile]:
    """The site's stored versions, oldest first, and then today's file."""
    from ...client.history import file_of
    from ...net.state import Version
    from ...net.store import Store

    store = Store.existing(path)
    origins = [_core.site(robots.url).origin] if robots.url else store.origins()
    stored: list[Version] = []
    if len(origins) == 1:
        stored = list(store.history(origins[0])[0])
    if not (robots.url or any(version.body == robots.content for version in stored)):
        raise ValueError("say which of the store's sites the file is for, with --site or url=")
    if not stored:
        raise ValueError(f"the store has no version of {origins[0]}/robots.txt")
    versions = [
        DatedFile(file_of(one, robots.dialect), int(one.first_seen), int(one.last_seen))
        for one in stored
    ]
    now = max(int(time.time()), versions[-1].last_seen)
    return [*versions, DatedFile(robots, now, now)]
