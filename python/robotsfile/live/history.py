"""How a site's robots.txt has changed, as a store has seen it."""

from datetime import UTC, datetime

from .._types import Dialect
from ..model.catalogue import crawler_list
from ..model.diff import Diff
from ..model.file import RobotsFile
from ..net.store import Store
from ..render.blocks import Blocks, Heading
from ..render.words import counted, moment
from ..tables.result import gap, note_blocks
from ..tables.table import Table, columns_from_rows, row_blocks

_KINDS = {
    "first_seen": "timestamp",
    "last_seen": "timestamp",
    "status": "integer",
    "change": "text",
    "body": "bytes",
}
_AVAILABILITY = {"parsed": "there is now a file", "no-robots-file": "the file is gone"}


class History(Table):
    """A row for each version, the oldest first."""

    def blocks(self, limit: int) -> Blocks:
        yield Heading(
            self.title, counted(len(self), "version") + ", the latest first" * (len(self) > 1)
        )
        yield from row_blocks(self[::-1], limit, hidden=["body"]) if len(self) else ()
        yield from note_blocks(self.notes, limit)


def history_of(store: Store, origin: str, dialect: Dialect) -> History:
    versions, state = store.history(origin)
    rows, before = [], None
    for version in versions:
        robots = RobotsFile(version.body, None, dialect, version.response)
        times = (
            datetime.fromtimestamp(time, UTC) for time in (version.first_seen, version.last_seen)
        )
        change = "first seen" if before is None else _change(before, robots)
        rows.append((*times, version.response.status, change, version.body))
        before = robots
    notes = [] if state else [gap(f"The store has nothing for {origin}.", "unknown-site")]
    if state and state.failure:
        tries, last = counted(state.freshness.failures, "time"), moment(state.freshness.tried_at)
        cause = state.failure.outcome
        text = f"Warning: the fetch has failed {tries}, last at {last}: {cause}."
        notes.append(gap(text, "robots-unreachable"))
    title = f"History of {origin}/robots.txt"
    return History(columns_from_rows(_KINDS, rows), title, notes, {"Store": store.path.name})


def _change(old: RobotsFile, new: RobotsFile) -> str:
    changes = Diff(old, new)
    parts = [_AVAILABILITY[new.availability]] * (old.availability != new.availability)
    for section in changes.sections[:3]:
        flip = section.examples[0]
        what = f"{flip.url} is now {'allowed' if flip.after.allowed else 'blocked'}"
        what = "everything is now blocked" if section.shuts_out else what
        parts.append(f"{what} for {crawler_list(section.crawlers, 3)}")
    parts += map(str, changes.records[:3])
    is_all = max(len(changes.sections), len(changes.records)) <= 3 and not any(
        section.examples[1:] and not section.shuts_out for section in changes.sections
    )
    parts += ["and more"] * (not is_all) + ["more may have changed"] * (not changes.complete)
    return "; ".join(parts) or "no verdict changes"
