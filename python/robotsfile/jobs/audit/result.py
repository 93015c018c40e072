"""The result of `audit`, and its display."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

from ... import _core
from ...model.catalogue import crawler_list
from ...render.blocks import Blocks, Cell, Column, Heading, Notice, Rows, Tone
from ...render.words import counted, listed
from ...tables.result import Note, note_blocks
from ...tables.table import Table
from .comparison import figure_blocks, ranking_blocks, site_blocks
from .outcomes import outcome
from .tally import Tally, known

SEARCH_BLOCKED = "search-blocked"
"""The code of the note on a site that blocks Google or Bing from nearly everything."""
_BLOCKS_SEARCH = "blocks Google or Bing search from most or all of it"


class Audit(Table):
    """A row for each site and crawler."""

    is_search_checked = False
    """Whether each site that blocks Google or Bing has a note. An older pickle has none."""

    def __init__(self, columns: Any, *details: Any) -> None:
        super().__init__(columns, *details)
        # A pickle of format 2 has no such column.
        if "versus_search" not in self.columns:
            unknown = _core.Columns({"versus_search": "category"}, [[None] * len(self)])
            self.storage = self.storage.insert(len(self.columns), unknown)

    def _with(self, columns: _core.Columns) -> Self:
        """A slice keeps the notes on its own sites."""
        sites = {None, *columns.values("site")}
        notes = [note for note in self.notes if note.site in sites]
        part = type(self)(columns, self.title, notes, self.subject)
        part.is_search_checked = self.is_search_checked
        return part

    def __reduce__(self) -> tuple[Any, ...]:
        make, arguments, state = super().__reduce__()
        return make, arguments, state | {"is_search_checked": self.is_search_checked}

    def blocks(self, limit: int) -> Blocks:
        tally = Tally(self)
        on_sites = [note for note in self.notes if note.site in tally.by_site]
        faulty = {note.site for note in on_sites if note.code != SEARCH_BLOCKED}
        shut = sorted({str(note.site) for note in on_sites if note.code == SEARCH_BLOCKED})
        tone: Tone = "mixed" if faulty or not self.complete else "plain"
        yield Heading(self.title, self._summary(tally, faulty, shut), "bad" if shut else tone)
        if len(tally.by_site) > 1 and tally.ranked_sites():
            yield from self._comparison_blocks(tally, faulty, shut, limit)
            return
        worst_first = sorted(self.notes, key=lambda note: note.code != SEARCH_BLOCKED)
        yield from note_blocks(worst_first, limit)
        if len(tally.by_site) == 1 and (not faulty or tally.groups.blocking):
            yield from self._outcome_blocks(limit // 4)

    def _summary(self, tally: Tally, faulty: set[str | None], shut: list[str]) -> str:
        """`shut` has the sites that block Google or Bing, whoever was asked about."""
        if not tally.ranked_sites() and not shut:
            return "nothing could be checked"
        is_one_site = len(tally.by_site) == 1
        if is_one_site:
            parts = [self._clause_on_one_site(bool(shut))]
            if faulty:
                parts.append("its robots.txt has a fault")
        else:
            parts = list(_clauses_on_many_sites(tally, faulty, len(shut)))
        if self.is_search_checked and self.complete and not (faulty or shut):
            parts.append(f"Google and Bing search may crawl {'it' if is_one_site else 'them all'}")
        return "; ".join(parts)

    def _clause_on_one_site(self, blocks_search: bool) -> str:
        names = [row.crawler for row in self if row.access == "none"]
        names.sort(key=lambda name: (not known(name).is_main, not _core.has_value(name)))
        deeds = [_BLOCKS_SEARCH] if blocks_search else []
        if names or not blocks_search:
            deeds.append(f"shuts out {crawler_list(names, 8) or 'none of these crawlers'}")
        return f"the site {self[0].site} {', and '.join(deeds)}"

    def _comparison_blocks(
        self, tally: Tally, faulty: set[str | None], shut: list[str], limit: int
    ) -> Blocks:
        """Notes on single sites come last, so that they cannot push the ranking off the page."""
        if shut:
            text = f"Closed to Google or Bing search, or nearly so: {listed(shut)}."
            yield Notice(text, "bad", role="lead")
        general = [note for note in self.notes if note.site not in tally.by_site]
        yield from note_blocks(general, limit)
        yield from figure_blocks(tally)
        yield from ranking_blocks(tally)
        yield from site_blocks(tally, faulty, limit)
        unchecked = set(tally.groups.unchecked)
        on_search, on_unchecked, on_faults = [], [], []
        for note in self.notes:
            if note.code == SEARCH_BLOCKED:
                on_search.append(note)
            elif note.site in unchecked:
                on_unchecked.append(note)
            elif note.site in tally.by_site:
                on_faults.append(note)
        yield from _section("Sites closed to Google or Bing search", on_search, limit)
        yield from _section("Sites that could not be checked", on_unchecked, limit)
        yield from _section("Sites whose robots.txt has a fault", on_faults, limit)

    def _outcome_blocks(self, most: int) -> Blocks:
        """For one site: the crawlers that fare alike, the worst off first."""
        alike: dict[Cell, list[str]] = {}
        remarks: dict[str, list[str]] = {}
        ordered = sorted(self, key=lambda row: not known(row.crawler).is_main)
        ordered.sort(key=lambda row: (row.access != "none", row.versus_search == "same"))
        for row in ordered:
            alike.setdefault(outcome(row), []).append(row.crawler)
            for remark in filter(None, [row.note, row.content_signals]):
                remarks.setdefault(remark, []).append(row.crawler)
        rows = [[cell, Cell(crawler_list(names, most))] for cell, names in alike.items()]
        yield Rows([Column("Access"), Column("Crawlers")], rows)
        for remark, names in remarks.items():
            is_all = len(names) > 1 and len(names) == len(self)
            whom = "All" if is_all else crawler_list(names, 6)
            yield Notice(f"{whom}: {remark}.")


def _clauses_on_many_sites(tally: Tally, faulty: set[str | None], shut_count: int) -> Iterator[str]:
    groups = tally.groups
    if shut_count == 1:
        yield f"1 site {_BLOCKS_SEARCH}"
    elif shut_count:
        yield f"{shut_count:,} sites block Google or Bing search from most or all pages"
    crawlers = list(tally.by_crawler)
    whom = f"at least one of these {len(crawlers):,} crawlers"
    if len(crawlers) == 1:
        whom = crawler_list(crawlers)
    sites = counted(groups.checked, "checked site" if groups.unchecked else "site")
    verb = "blocks" if groups.blocking == 1 else "block"
    yield f"{groups.blocking:,} of {sites} {verb} {whom} entirely"
    if groups.unchecked:
        yield f"{len(groups.unchecked):,} more could not be checked"
    if count := len(faulty.difference(groups.unchecked)):
        yield f"{counted(count, 'robots.txt file')} {'has' if count == 1 else 'have'} a fault"


def _section(title: str, notes: Sequence[Note], limit: int) -> Blocks:
    if notes:
        yield Heading(title)
    for block in note_blocks(notes, limit):
        if isinstance(block, Notice):
            yield block._replace(text=block.text.removeprefix("Warning: "), role=None)
        else:
            yield block
