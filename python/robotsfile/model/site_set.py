"""The robots.txt files of many sites, to judge URLs by with no network."""

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

from .. import _core
from .._types import Dialect, Text
from ..net.response import Response, failure_from
from ..render.blocks import Blocks, Heading
from ..render.words import counted, listed
from ..tables.cells import in_words
from ..tables.frames import readable
from ..tables.result import Note, Result, gap, note_blocks
from ..tables.table import Table, row_blocks
from .batches import Batches, BatchInput
from .file import RobotsFile, as_file

Path = str | os.PathLike[str]


class _SiteColumns(NamedTuple):
    """What the core makes a set from. Each column has a value for each site."""

    sites: Any
    bodies: Any
    statuses: Any
    errors: Any


def path_names(paths: Path | Iterable[Path]) -> list[str]:
    """Takes one path or several."""
    if isinstance(paths, str | os.PathLike):
        return [os.fspath(paths)]
    return [os.fspath(path) for path in paths]


class RobotsSet(Batches, Result):
    """The files of many sites. Nothing is fetched, and a site that it lacks never counts as open.

    `files` is a mapping from a site to a `RobotsFile`, `str` or `bytes`, or a pandas, Polars or
    Arrow table. `site`, `body` and `status` name the table's columns, of which the last may be
    absent. A site is any of its URLs, or a bare domain, which covers http and https. Of several
    rows for one site, an answer (a 4xx too) beats a failed fetch, then a URL beats a bare domain,
    and then the last wins. `dialect` is that of any `RobotsFile` among the
    values, and otherwise "google".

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
    ) -> None:
        if isinstance(files, Mapping):
            self.dialect = dialect or _dialect_of(files.values())
            self._sites = _core.SiteSet(*_mapping_columns(files), self.dialect)
            self.notes = _outage_notes(files)
        else:
            self.dialect = dialect or "google"
            self._sites = _core.SiteSet(*_table_columns(files, site, body, status), self.dialect)
        if skipped := self._sites.skipped:
            fault = f"{self._sites.first_skipped!r} is neither a domain nor a URL"
            if isinstance(files, Mapping) or not len(self):
                raise ValueError(f"{fault}, so it is no site")
            text = f"Warning: {counted(skipped, 'row')} with no site could not be used: {fault}."
            self.notes = (gap(text, "invalid-site"),)
        known = files.notes if isinstance(files, Table) else ()
        self.notes = _with_warnings(self._sites, self.notes, known)

    @classmethod
    def from_warc(cls, paths: Path | Iterable[Path], dialect: Dialect = "google") -> Self:
        """From WARC files, plain or gzipped, such as the robots.txt archives of Common Crawl.

        Redirects are followed among the records, and a site is unreachable if the target is not
        there. Of several captures the latest good one counts. A note counts damaged records.
        """
        names = path_names(paths)
        found = _core.SiteSet.from_warc(names, dialect)
        sites = cls.__new__(cls)
        sites.dialect = dialect
        sites.name = listed(names, 3, 200)
        sites._sites = found  # noqa: SLF001
        sites.notes = _with_warnings(found, _damaged_record_notes(found))
        return sites

    def __len__(self) -> int:
        return len(self._sites)

    def __iter__(self) -> Iterator[str]:
        """Each origin or bare domain, sorted."""
        return iter(self._sites.names())

    def __contains__(self, url: Text) -> bool:
        return self._sites.get(url) is not None

    def get(self, url: Text) -> RobotsFile | None:
        """The file of a site, given any of its URLs or its bare host, or else None."""
        if (found := self._sites.get(url)) is None:
            return None
        response = Response(found.status, error=failure_from(found.failure))
        return RobotsFile(
            found.body, found.origin, self.dialect, response, self.name or "a stored copy"
        )

    def can_fetch(self, url: Text, user_agent: Text) -> bool | None:
        """Whether the crawler may fetch the URL, or None if its site is not in the set."""
        return self._sites.can_fetch(url, user_agent)

    def _files_for(self, urls: Any) -> BatchInput:
        return BatchInput(self._sites, urls, self.notes, self.subject)

    @property
    def subject(self) -> Mapping[str, str]:
        files = f"stored files ({self.name})" if self.name else "stored files"
        return {"Judged by": f"{files}: nothing was fetched"}

    def to_table(self) -> Table:
        """A row for each site: site, status, availability, error and body."""
        return Table(self._sites.columns(), self.title, self.notes, self.subject)

    def blocks(self, limit: int) -> Blocks:
        table = self.to_table()
        counts = Counter(table["availability"]).most_common()
        kinds = "".join(f", {count:,} {in_words(kind)}" for kind, count in counts)
        yield Heading(self.title, counted(len(table), "site") + kinds)
        yield from row_blocks(table, limit, hidden=["body"])
        yield from note_blocks(self.notes, limit)

    def json_fields(self) -> Mapping[str, object]:
        return self.to_table().json_fields()

    def __reduce__(self) -> tuple[Any, ...]:
        state = {"notes": self.notes, "name": self.name}
        return type(self), (self.to_table(), self.dialect), state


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


def _damaged_record_notes(sites: _core.SiteSet) -> list[Note]:
    if not sites.skipped:
        return []
    where = f", the first in {sites.first_skipped}" if sites.first_skipped else ""
    text = f"Warning: {counted(sites.skipped, 'damaged record')} could not be read{where}."
    return [gap(text, "damaged-record")]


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
    return [Note(text, "not-utf8", "warning", is_gap, "Store each body as it was served.")]


def _with_warnings(
    sites: _core.SiteSet, notes: Sequence[Note], known: Sequence[Note] = ()
) -> tuple[Note, ...]:
    """Gathers a new set's notes, and issues a Python warning for each gap.

    `known` are the notes of the set that this one is a copy of, which has warned of them.
    """
    every = tuple(dict.fromkeys([*notes, *known, *_mangled_body_notes(sites)]))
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


def _mapping_columns(files: Mapping[str, Any]) -> _SiteColumns:
    bodies: list[object] = []
    statuses, errors = [], []
    for file in files.values():
        status, error = None, None
        if isinstance(file, str) and file.endswith(".txt"):
            file = as_file(file)
        if isinstance(file, RobotsFile):
            if file.response:
                status, error = file.response.status, file.response.error
            # Our own fetch can find that there is no file in ways that a status does not show.
            if file.availability == "no-robots-file" and status not in (401, 403, 410):
                status = 404
            file = file.content if file.availability == "parsed" else None
        bodies.append(file)
        statuses.append(status)
        errors.append(error)
    return _SiteColumns(list(files), bodies, statuses, errors)


def _as_numbers(statuses: Any) -> Any:
    """Exports often have statuses as text."""
    kind = str(getattr(statuses, "type", None) or getattr(statuses, "dtype", "list")).lower()
    if statuses is None or kind.startswith(("int", "uint", "float", "double", "null")):
        return statuses
    values = statuses.to_pylist() if hasattr(statuses, "to_pylist") else list(statuses)
    numbers = {
        one: int(one) for one in set(values) if isinstance(one, str) and one.strip().isdecimal()
    }
    return [numbers.get(one, one) for one in values]


def _table_columns(table: Any, site: str, body: str, status: str | None) -> _SiteColumns:
    if hasattr(table, "collect") or hasattr(table, "fetchall") or not hasattr(table, "columns"):
        raise TypeError(
            "files must be a mapping, or a pandas, Polars or Arrow table that is in memory, not "
            f"{type(table).__name__}. RobotsSet.from_warc takes paths."
        )
    names = list(getattr(table, "column_names", table.columns))
    _check_column_names(names, site, body, status)

    def column(name: str) -> Any:
        return readable(table[name], name) if name in names else None

    return _SiteColumns(
        sites=column(site),
        bodies=column(body),
        statuses=_as_numbers(column(status or "status")),
        # In a table that we wrote, which has "availability", "error" says why a fetch failed.
        # In anyone else's it could mean anything, so it is not read.
        errors=column("error") if "availability" in names else None,
    )


def _check_column_names(names: list[Any], site: str, body: str, status: str | None) -> None:
    if absent := [name for name in (site, body, status) if name and name not in names]:
        present = listed(list(map(repr, names)), 20)
        raise ValueError(
            f"the table has no column {absent[0]!r}, only {present}: "
            "rename it, or in Python name it with site=, body= or status="
        )
    alike = [name for name in names if "status" in str(name).lower()]
    if alike and not status and "status" not in names:
        raise ValueError(
            f"if the column {alike[0]!r} has the HTTP status, call it 'status' or in Python pass "
            "status=, and otherwise leave it out"
        )
