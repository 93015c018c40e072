"""The robots.txt files of many sites, to judge URLs by with no network."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple, Self, TypeVar

from .. import _core
from .._types import Dialect, Text, Url
from ..net.response import Response, failure_from
from ..net.state import Version
from ..render.blocks import Blocks, Heading
from ..render.words import counted, listed
from ..tables.cells import in_words
from ..tables.result import Note, Result, gap, note_blocks
from ..tables.table import Table, row_blocks
from .batches import Batches, BatchInput
from .captures import DAMAGED_RECORD, Path, damage_notes, path_names
from .dates import Date, moments_of, one_moment
from .file import RobotsFile
from .stored_rows import ColumnNames, columns_of_files, columns_of_table, has_captures, names_in

AnySet = TypeVar("AnySet", bound="RobotsSet")


class DatedFile(NamedTuple):
    """`seen` is in seconds since 1970."""

    site: str
    seen: float
    file: RobotsFile


class RobotsSet(Batches, Result):
    """The files of many sites. Nothing is fetched, and a site that it lacks never counts as open.

    `files` is a mapping from a site to a `RobotsFile`, `str` or `bytes`, the rows of
    `read_captures`, or a pandas, Polars or Arrow table. `site`, `body`, `status` and `seen` name
    the table's columns, of which the last two may be absent. A site is any of its URLs, or a bare
    domain, which covers http and https. `dialect` is that of any `RobotsFile` among the values, and
    otherwise "google".

    Of several rows for one site the latest counts, but a failed fetch, a refusal or a web page does
    not replace a real file. With dates, each version is kept for `at=`.

    It keeps the caller's buffers, parses a file when it is first asked, shares identical files, can
    be used by many threads, and pickles.
    """

    title = "Stored robots.txt files"
    name = ""
    notes: tuple[Note, ...] = ()

    def __init__(
        self,
        files: Mapping[str, RobotsFile | Text] | Any,
        dialect: Dialect | None = None,
        *,
        site: str = "site",
        body: str = "body",
        status: str | None = None,
        seen: str | None = None,
    ) -> None:
        notes: list[Note] = []
        if isinstance(files, Mapping):
            self.dialect = dialect or _dialect_of(files.values())
            self._sites = _core.SiteSet.from_sites(columns_of_files(files.items()), self.dialect)
            notes += _outage_notes(files)
        else:
            self.dialect = dialect or "google"
            columns = columns_of_table(files, ColumnNames(site, body, status, seen))
            if has_captures(names_in(files), site):
                self._sites = _core.SiteSet.from_captures(columns, self.dialect)
            else:
                self._sites = _core.SiteSet.from_sites(columns, self.dialect)
        unusable, first = self._sites.unusable_rows
        if unusable:
            fault = f"{first!r} is neither a domain nor a URL"
            if isinstance(files, Mapping) or not len(self):
                raise ValueError(f"{fault}, so it is no site")
            text = f"Warning: {counted(unusable, 'row')} with no site could not be used: {fault}."
            notes.append(gap(text, "invalid-site"))
        known = files.notes if isinstance(files, Table) else ()
        if self._sites.damaged_records:
            # The rows themselves tell of the damage, which is now counted over all of them.
            known = tuple(note for note in known if note.code != DAMAGED_RECORD)
        self.notes = _with_warnings(self._sites, notes, known)

    @classmethod
    def from_warc(cls, paths: Path | Iterable[Path], dialect: Dialect = "google") -> Self:
        """From WARC files, plain, .gz or .zst, such as the robots.txt archives of Common Crawl.

        Redirects are followed among the records, and a site is unreachable if the target is not
        there. Each site keeps its versions, with their dates. A note counts damaged records.
        """
        names = path_names(paths)
        name = listed(names, 3, 200)
        found = _core.SiteSet.from_warc(names, dialect, name)
        return _holding(cls, found, dialect, _with_warnings(found, ()), name)

    def __len__(self) -> int:
        return len(self._sites)

    def __iter__(self) -> Iterator[str]:
        """Each origin or bare domain, sorted."""
        return iter(self._sites.names())

    def __contains__(self, url: Url) -> bool:
        return self._sites.get(url, None) is not None

    def get(self, url: Url, at: Date | None = None) -> RobotsFile | None:
        """The file of a site, given any of its URLs or its bare host, or else None.

        With `at`, it is the file that was in force then.
        """
        moment = None if at is None else self._moments(one_moment(at, "at"))
        if (found := self._sites.get(url, moment)) is None:
            return None
        response = Response(found.status, error=failure_from(found.failure))
        return RobotsFile(
            found.body, found.origin, self.dialect, response, self.name or "a stored copy"
        )

    def can_fetch(self, url: Url, user_agent: Text) -> bool | None:
        """Whether the crawler may fetch the URL, or None if its site is not in the set."""
        return self._sites.can_fetch(url, user_agent)

    def _files_for(self, urls: Any) -> BatchInput:
        return BatchInput(self._sites, urls, self.notes, self.subject)

    def _moments(self, at: Any) -> _core.Moments:
        dated, undated = self._sites.dates
        if undated and not dated:
            raise ValueError(
                "these files have no dates, so they cannot be asked about one: load them from "
                "WARC files or a store, or from a table with a column 'seen'"
            )
        return moments_of(at, "at")

    @property
    def subject(self) -> Mapping[str, str]:
        files = f"stored files ({self.name})" if self.name else "stored files"
        return {"Judged by": f"{files}: nothing was fetched"}

    def to_table(self) -> Table:
        """A row for each site: site, status, availability, error and body.

        Each damaged record of an archive follows as a row with no site, so that a set which is made
        from the table is incomplete too.
        """
        return Table(self._sites.columns(), self.title, self.notes, self.subject)

    def versions(self) -> Table:
        """A row for each version of each site, with `seen`, the date from which it counted.

        Damaged records follow, as in `to_table`.
        """
        return Table(self._sites.versions(), "Versions of robots.txt", self.notes, self.subject)

    def blocks(self, limit: int) -> Blocks:
        table = self.to_table()[: len(self)]
        counts = Counter(table["availability"]).most_common()
        kinds = "".join(f", {count:,} {in_words(kind)}" for kind, count in counts)
        yield Heading(self.title, counted(len(table), "site") + kinds)
        yield from row_blocks(table, limit, hidden=["body"])
        yield from note_blocks(self.notes, limit)

    def json_fields(self) -> Mapping[str, object]:
        return self.to_table().json_fields()

    def __reduce__(self) -> tuple[Any, ...]:
        state = {"notes": self.notes, "name": self.name, "versions": self.versions()}
        return type(self), ({}, self.dialect), state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        # Before pickles held the versions, they made the set from its table.
        if (versions := vars(self).pop("versions", None)) is not None:
            columns = columns_of_table(versions, ColumnNames())
            self._sites = _core.SiteSet.from_sites(columns, self.dialect, settled_from=0)


def _holding(
    kind: type[AnySet], found: _core.SiteSet, dialect: Dialect, notes: tuple[Note, ...], name: str
) -> AnySet:
    sites = kind.__new__(kind)
    vars(sites).update(_sites=found, dialect=dialect, notes=notes, name=name)
    return sites


def dated_files(versions: Iterable[tuple[str, Version]], dialect: Dialect) -> list[DatedFile]:
    return [
        DatedFile(site, one.first_seen, RobotsFile(one.body, None, dialect, one.response))
        for site, one in versions
    ]


def set_of_versions(
    versions: Sequence[DatedFile], outages: Sequence[DatedFile], dialect: Dialect, name: str = ""
) -> RobotsSet:
    """`outages` has the file that a client obeys for each site that it cannot reach now. That
    counts from its date, although a failure does not otherwise replace a file."""
    # Where the client obeys its last copy, that is among the versions already.
    rows = [*versions, *(row for row in outages if not _is_copy(row.file))]
    columns = columns_of_files((row.site, row.file) for row in rows)
    seen = moments_of([datetime.fromtimestamp(row.seen, UTC) for row in rows], "seen")
    found = _core.SiteSet.from_sites(columns._replace(seen=seen), dialect, len(versions))
    notes = _outage_notes({row.site: row.file for row in outages})
    return _holding(RobotsSet, found, dialect, _with_warnings(found, notes), name)


def _is_copy(file: RobotsFile) -> bool:
    return bool(file.response and file.response.outage)


def _outage_notes(files: Mapping[str, object]) -> tuple[Note, ...]:
    sites = []
    for site, file in files.items():
        response = getattr(file, "response", None)
        if response and (response.outage or response.given_up):
            sites.append(_core.redact(site))
    if not sites:
        return ()
    text = f"Warning: unreachable, and judged by an old copy or as having none: {listed(sites, 5)}."
    return (gap(text, "stale-copy"),)


def _revisit_notes(sites: _core.SiteSet) -> list[Note]:
    if not sites.lost_revisits:
        return []
    revisits = counted(sites.lost_revisits, "revisit")
    text = f"Warning: the body of {revisits} is in a record that the archive lacks."
    return [gap(text, "missing-record", "Add the earlier crawl that has those records.")]


def outdated_notes(sites: RobotsSet) -> list[Note]:
    """It is usual in any large archive, so a set does not repeat it in each result."""
    count = sites._sites.outdated_origins  # noqa: SLF001
    if not count:
        return []
    text = (
        f"For {counted(count, 'site')}, the latest capture is a bot wall or cannot be read, so an "
        "earlier one counts. A later crawl may show newer wishes."
    )
    return [Note(text, "earlier-capture")]


def _undated_notes(sites: _core.SiteSet) -> list[Note]:
    dated, undated = sites.dates
    if not (dated and undated):
        return []
    text = (
        f"Warning: there is no date for {counted(undated, 'capture')}. Such a capture counts as "
        "its site's oldest, and gives no verdict for a date."
    )
    return [Note(text, "undated-capture", "warning")]


def _mangled_body_notes(sites: _core.SiteSet) -> list[Note]:
    count, first = sites.mangled()
    if not count:
        return []
    text = (
        f"Warning: no rules can be read for {counted(count, 'site')}, such as {first}: the body is "
        "compressed, encoded, or all on one line."
    )
    # A few sites serve such files. If many have one, they were damaged afterwards.
    is_gap = 10 * count > len(sites)
    advice = "If that was done to it after it was served, store each body as it came."
    return [Note(text, "not-utf8", "warning", is_gap, advice)]


def _with_warnings(
    sites: _core.SiteSet, notes: Sequence[Note], known: Sequence[Note] = ()
) -> tuple[Note, ...]:
    """Gathers a new set's notes, and issues a Python warning for each gap.

    `known` are the notes of the set that this one is a copy of, which has warned of them.
    """
    own = [*damage_notes(sites.damaged_records), *_revisit_notes(sites), *_undated_notes(sites)]
    every = tuple(dict.fromkeys([*notes, *own, *known, *_mangled_body_notes(sites)]))
    # A column of verdicts, or a filter, has no notes in which to report a gap.
    for note in every:
        if note.is_gap and note not in known:
            warnings.warn(note.statement, stacklevel=3)
    return every


def _dialect_of(files: Iterable[object]) -> Dialect:
    dialects = {file.dialect for file in files if isinstance(file, RobotsFile)}
    if len(dialects) > 1:
        raise ValueError("the files are of both dialects: choose one with dialect=")
    return dialects.pop() if dialects else "google"
