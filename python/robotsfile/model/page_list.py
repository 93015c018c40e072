"""A user's list of a site's URLs, with what each is worth."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .. import _core
from ..tables.frames import readable
from ..tables.table import Table
from ..tables.weights import WeightsArgument, weights_of
from .doubts import Passes, without_ambiguous
from .redirects import redirect_column

# Results add columns whose names start so, and a list's own must not hide them.
_RESERVED = ("user_agent", "allowed_", "line_", "rule_", "blocked_url")


class PageList(NamedTuple):
    """`table` has `url` and the list's own columns. `weight` names the column of weights, and is
    empty if there is none. `open` counts the rows that were sifted out, their pages and weight.
    `seen_redirects` pairs pages with the paths that they led to when they were fetched."""

    table: Table
    weight: str = ""
    open: tuple[int, int, float] = (0, 0, 0.0)
    seen_redirects: tuple[tuple[str, str], ...] = ()

    @property
    def row_count(self) -> int:
        rows, _, _ = self.open
        return len(self.table) + rows

    @property
    def for_core(self) -> _core.Pages:
        names = self.table.columns
        redirect = redirect_column(names)
        target = None if redirect is None else names[redirect]
        return _core.Pages(
            self.table.storage, self.weight or None, target, self.open, self.seen_redirects
        )

    def sifted(
        self,
        old: _core.RobotsFile | None,
        new: _core.RobotsFile,
        crawlers: Sequence[str],
        passes: Passes,
    ) -> "PageList":
        """Only the rows that the edit or the file could cost, or that cannot be judged, the
        heaviest first. Most of a list is neither, and is only counted."""
        table = without_ambiguous(self.table, passes)
        columns, counts = self._replace(table=table).for_core.sifted(old, new, crawlers)
        return self._replace(table=Table(columns, "", table.notes, table.subject), open=counts)

    def sifted_by(self, robots: _core.RobotsFile) -> "PageList":
        return self.sifted(
            None, robots, (), lambda urls, _: _core.allowed_list(robots, urls, "Googlebot")
        )

    def weights_by_page(self, robots: _core.RobotsFile) -> _core.PageWeights:
        """What each page that the file covers is worth, with its rows added up."""
        # A file that blocks everything keeps every row but the repeated ones.
        closed = _core.RobotsFile("User-agent: *\nDisallow: /", robots.url)
        return self.sifted_by(closed).for_core.weights_by_page(closed)


NO_PAGES = PageList(Table(_core.url_columns([])))


def page_list(urls: Iterable[object], weights: WeightsArgument) -> PageList:
    source = urls if isinstance(urls, Table) else NO_PAGES.table
    columns = _core.url_columns(readable(urls))
    found = None if weights is None else weights_of(urls, weights, len(columns))
    taken = {"url", found.name} if found else {"url"}
    own = {name: _unreserved(name) for name in source.columns if name not in taken}
    if own:
        columns = columns.insert(1, source.storage.select(own))
    if found is None:
        return PageList(Table(columns, "", source.notes, source.subject))
    name = _unreserved(found.name)
    columns = columns.insert(1, found.column.select({"weight": name}))
    return PageList(Table(columns, "", source.notes, source.subject), name)


def _unreserved(name: str) -> str:
    return f"list_{name}" if name.startswith(_RESERVED) or name == "url" else name
