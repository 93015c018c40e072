"""Which crawlers each of many sites lets in."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain, islice
from operator import attrgetter
from typing import Any, NamedTuple, Self

from .. import _core
from .._types import Text
from ..model.catalogue import crawler_list, crawler_names
from ..model.file import RobotsFile, as_file
from ..model.provenance import file_notes, work_limit_notes
from ..net.pool import concurrently
from ..render.blocks import Blocks, Cell, Column, Heading, Notice, Rows, Tone, more
from ..render.progress import progress_bar
from ..render.words import counted, listed, moment
from ..tables.cells import in_words
from ..tables.result import Note, gap, note_blocks
from ..tables.table import Table, columns_from_rows, row_blocks
from .client import Client

_NAMES = "site crawler access group reason status purpose content_signals note"
_KINDS = dict.fromkeys(_NAMES.split(), "category") | {"status": "integer"}
_SYMBOLS: dict[str, tuple[Tone, str]] = {
    "blocked-by-name": ("bad", "✕"),
    "blocked-by-fallback": ("bad", "↳"),
    "blocked-by-global": ("bad", "✱"),
    "partly-restricted": ("plain", "◐"),
    "open": ("good", "✓"),
    "no-robots-file": ("good", "○"),
    "unreachable": ("mixed", "?"),
    "invalid-site": ("mixed", "∅"),
    "work-limit": ("mixed", "…"),
}
_CELLS = {
    reason: Cell(in_words(reason), tone, symbol=symbol)
    for reason, (tone, symbol) in _SYMBOLS.items()
}
_OPEN_BY_FAULT = Cell("open, but only as robots.txt is broken", "mixed", symbol="!")


class Audit(Table):
    """A row for each site and crawler."""

    def _with(self, columns: _core.Columns) -> Self:
        """A slice keeps the notes on its own sites."""
        sites = {None, *columns.values("site")}
        return type(self)(
            columns, self.title, [note for note in self.notes if note.site in sites], self.subject
        )

    def blocks(self, limit: int) -> Blocks:
        sites, access = dict.fromkeys(self["site"]), self["access"]
        faulty = {note.site for note in self.notes if note.site in sites}
        blocked = [row for row, amount in enumerate(access) if amount == "none"]
        blocks = self._with(self.storage.take(blocked))
        detail = f"{len(set(blocks['site'])):,} of {counted(len(sites), 'site')} shut a crawler out"
        if len(sites) == 1:
            whom = crawler_list(blocks["crawler"], 8) or "none of these crawlers"
            detail = f"the site {self[0].site} shuts out {whom}"
        if not any(access):
            detail = "nothing could be checked"
        elif faulty:
            detail += f"; {counted(len(faulty), 'site')} had no sound robots.txt"
        yield Heading(self.title, detail, "mixed" if faulty or not self.complete else "plain")
        yield from note_blocks(self.notes, limit)
        if len(sites) > 1:
            yield from self._grid(list(islice(sites, limit)), faulty)
            yield from more(limit, len(sites), "site")
            yield from self._chart()
        elif sites and (not faulty or blocked):
            order = sorted(range(len(self)), key=lambda row: access[row] != "none")
            yield from row_blocks(
                Table(self.storage.take(order)), 5 * limit, ("site", "status", "group")
            )

    def _grid(self, sites: list[str], faulty: set[str | None]) -> Blocks:
        crawlers = list(dict.fromkeys(self["crawler"]))
        cells: dict[str, dict[str, Cell]] = {site: {} for site in sites}
        signals: dict[str, dict[str, None]] = {}
        for row in (row for row in self[: len(sites) * len(crawlers)] if row.site in cells):
            is_fault = row.access == "all" and row.site in faulty
            cells[row.site][row.crawler] = _OPEN_BY_FAULT if is_fault else _CELLS[row.reason]
            if row.content_signals:
                signals.setdefault(row.content_signals, {})[row.site] = None
        absent = Cell("not asked", "plain", symbol="·")
        rows = [
            [Cell(site), *(cells[site].get(name, absent) for name in crawlers)] for site in sites
        ]
        yield Rows([Column("Site"), *map(Column, crawlers)], rows, "grid")
        for signal, senders in signals.items():
            yield Notice(f"Content signals of {listed(list(senders), 20)}: {signal}")

    def _chart(self) -> Blocks:
        pairs = Counter(zip(self["crawler"], self["access"], strict=True))
        by_share: dict[tuple[int, int], list[str]] = {}
        for name in dict.fromkeys(name for name, _ in pairs):
            answered = sum(pairs[name, access] for access in ("all", "some", "none"))
            by_share.setdefault((pairs[name, "none"], answered), []).append(name)
        rows = [
            (
                Cell(f"{blocked / answered:.0%}", "bad", share=blocked / answered),
                Cell(f"{blocked:,} of {answered:,}"),
                Cell(crawler_list(names, 6)),
            )
            for (blocked, answered), names in sorted(by_share.items(), reverse=True)
            if answered
        ]
        if rows:
            yield Heading("Share of the sites that answered that block each crawler")
            yield Rows(
                [Column("Share", "number"), Column("Sites"), Column("Crawlers")], rows, "chart"
            )


class _SiteRows(NamedTuple):
    rows: list[tuple[Any, ...]]
    notes: list[Note]


class Auditor:
    """An audit under way, whose finished rows outlive an interruption."""

    def __init__(self, crawlers: list[str], client: Client | None) -> None:
        self._crawlers = crawlers
        # Each site is asked once, so a large cache would only hold memory.
        self._client = client or Client(max_sites=256)
        self._done: dict[int, _SiteRows] = {}
        self._total = 0
        self.notes: list[Note] = []
        self.subject = {"Crawlers": crawler_list([_core.identify(name).name for name in crawlers])}

    def fetch(self, sites: Iterable[object], progress: bool) -> None:
        sites = _distinct(sites)
        self._total, self.subject["Fetched"] = len(sites), moment()
        with progress_bar("Auditing sites", len(sites), progress) as advance:
            for index, rows in concurrently(self._fetch_one, sites):
                self._done[index] = rows
                advance(1)

    def add_files(self, files: Mapping[str, RobotsFile]) -> None:
        self.subject["Files"] = "given, not fetched for this audit"
        distinct = {(_origin(name), file): name for name, file in reversed(list(files.items()))}
        kept = set(distinct.values())
        self._total = len(kept)
        for index, (name, file) in enumerate(files.items()):
            if name in kept:
                self._done[index] = self._judge(_core.redact(str(name)), file)

    def _fetch_one(self, site: object) -> _SiteRows:
        given = site if isinstance(site, str | bytes) else str(site)
        name = _core.redact(given).strip()
        try:
            return self._judge(name, self._client.robots(given))
        except ValueError as error:
            rows = [
                (name, who.name, None, None, "invalid-site", None, who.purpose, None, str(error))
                for who in map(_core.identify, self._crawlers)
            ]
            return _SiteRows(
                rows, [Note(f"Warning: {error}.", "invalid-site", "warning", True, site=name)]
            )

    def _judge(self, site: str, robots: RobotsFile) -> _SiteRows:
        status = robots.response and robots.response.status
        trouble = robots.warning or (robots.response and robots.response.error)
        found = _core.access_by_crawler(robots, self._crawlers)
        access, about = attrgetter(*_NAMES.split()[1:5]), attrgetter("purpose", "content_signals")
        rows = [(site, *access(one), status, *about(one), trouble or one.note) for one in found]
        return _SiteRows(
            rows, file_notes(robots, f"{site}: ", site) + work_limit_notes(found, site)
        )

    def result(self) -> Audit:
        done = [self._done[index] for index in sorted(self._done)]
        notes = self.notes + [note for site in done for note in site.notes]
        if len(done) < self._total:
            text = f"Interrupted after {len(done):,} of {self._total:,} sites."
            notes.insert(0, gap(text, "interrupted"))
        columns = columns_from_rows(_KINDS, chain.from_iterable(site.rows for site in done))
        sites = {"Sites": listed([site.rows[0][0] for site in done], 3)}
        return Audit(columns, "Crawler access by site", notes, sites | self.subject)


def _origin(site: object) -> object:
    """One value for all the spellings of a site."""
    try:
        return _core.site(site if isinstance(site, bytes) else str(site)).origin
    except ValueError:
        return str(site)


def _distinct(sites: Iterable[object]) -> list[object]:
    """Each site in its first spelling, or in the first with a password."""
    first: dict[object, object] = {}
    for site in sites:
        known = first.setdefault(origin := _origin(site), site)
        if "@" in str(site) and "@" not in str(known):
            first[origin] = site
    return list(first.values())


def audit(
    sites: Iterable[str] | Mapping[str, RobotsFile | Text],
    crawlers: str | Iterable[str] = "ai",
    *,
    client: Client | None = None,
    progress: bool = True,
) -> Table:
    """A row for each site and crawler, saying how much the crawler may fetch, and why.

    `sites` are domains or URLs, which are fetched concurrently, or a mapping from a name to a file
    in hand. A site counts once, however it is spelled. `crawlers` are names, headers and sets.

    `reason` is "blocked-by-name", "blocked-by-fallback", "blocked-by-global", "partly-restricted",
    "open", "no-robots-file", "unreachable", "invalid-site" or "work-limit". For the last three
    `access` is None, because it is not known what the site has chosen.
    """
    if hasattr(sites, "columns"):
        raise TypeError("sites must be one column, not a whole table: pick it, as in frame['site']")
    files = (
        {name: as_file(file) for name, file in sites.items()} if isinstance(sites, Mapping) else {}
    )
    auditor = Auditor(crawler_names(crawlers, list(files.values())), client)
    if isinstance(sites, Mapping):
        auditor.add_files(files)
    else:
        auditor.fetch([sites] if isinstance(sites, str) else sites, progress)
    return auditor.result()
