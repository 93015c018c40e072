"""The methods for many URLs, which a file, a set and a client share."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, overload

from .. import _core
from .._types import Text
from ..tables.frames import (
    ArrowColumn,
    as_column_of,
    is_expression,
    map_expression,
    readable,
)
from ..tables.result import Note
from ..tables.table import Table
from .catalogue import crawler_list, crawler_names, near_miss_notes, refuse_several
from .dates import Date, Dates, one_moment
from .doubts import ambiguous_rows
from .verdict_table import VerdictTable, counted_notes

if TYPE_CHECKING:
    import pandas
    import polars

Use: TypeAlias = Literal["ai-train", "ai-input", "search"]
UserAgents: TypeAlias = Text | Iterable[object]
LazyDates: TypeAlias = "Date | polars.Expr | None"
Files: TypeAlias = _core.RobotsFile | _core.SiteSet | _core.Fetched


class BatchInput(NamedTuple):
    """The files that are to judge some URLs, those URLs, and the result's notes and subject."""

    files: Files
    urls: Any
    notes: Sequence[Note]
    subject: Mapping[str, str]


class Batches:
    __slots__ = ()

    def _files_for(self, urls: Any) -> BatchInput:
        """Finds the files for these URLs. The result has the fields of a `BatchInput`."""
        raise NotImplementedError

    def _input_for(self, urls: Any) -> BatchInput:
        return BatchInput(*self._files_for(readable(urls)))

    def _known_files(self) -> list[_core.RobotsFile]:
        """A name that one of these files has is not taken for a misspelling."""
        return [self] if isinstance(self, _core.RobotsFile) else []

    def _moments(self, at: Any) -> _core.Moments:
        raise ValueError("at= needs a RobotsSet with dates, since only that has earlier versions")

    def _ambiguous_rows(self, urls: object, agents: Any, at: _core.Moments | None) -> list[int]:
        def passes(some: _core.Columns, rows: list[int]) -> list[bool | None]:
            is_one = isinstance(agents, str | bytes)
            whom = agents if is_one else _core.snapshot(agents).take(rows)
            batch = self._input_for(Table(some))
            allowed = _core.allowed_column(batch.files, batch.urls, whom, at and at.take(rows))
            return allowed.values("allowed")

        return ambiguous_rows(urls, passes)

    @overload
    def can_fetch_many(
        self,
        urls: Sequence[object] | Set[object] | Iterator[object] | Table,
        user_agent: UserAgents,
        at: Dates | None = None,
    ) -> list[bool | None]: ...
    @overload
    def can_fetch_many(
        self, urls: "polars.Expr", user_agent: "Text | polars.Expr", at: LazyDates = None
    ) -> "polars.Expr": ...
    @overload
    def can_fetch_many(
        self, urls: "polars.Series", user_agent: UserAgents, at: Dates | None = None
    ) -> "polars.Series": ...
    @overload
    def can_fetch_many(
        self,
        urls: "pandas.Series[Any] | pandas.Index[Any]",
        user_agent: UserAgents,
        at: Dates | None = None,
    ) -> "pandas.Series[bool]": ...
    @overload
    def can_fetch_many(
        self, urls: ArrowColumn, user_agent: UserAgents, at: Dates | None = None
    ) -> ArrowColumn: ...
    @overload
    def can_fetch_many(
        self, urls: Iterable[object], user_agent: UserAgents, at: Dates | None = None
    ) -> list[bool | None]: ...
    def can_fetch_many(self, urls: Any, user_agent: Any, at: Any = None) -> Any:
        """`can_fetch` for each URL, with None for one that is missing, invalid or not covered.

        A pandas, Polars or Arrow column gives the same kind of column, a Polars expression gives an
        expression, and anything else a list. `user_agent` may be a column as long as `urls`. For a
        set, `at` is the date to judge by, or a column with one for each URL.
        """
        if is_expression(urls):
            if not is_expression(user_agent):
                _readable_agents(user_agent)
            return map_expression(
                self.can_fetch_many, "allowed", urls, user_agent, self._lazy_dates(at)
            )
        agents = _readable_agents(user_agent)
        moments = None if at is None else self._moments(at)
        batch = self._input_for(urls)
        allowed = _core.allowed_column(batch.files, batch.urls, agents, moments)
        if ambiguous := self._ambiguous_rows(urls, agents, moments):
            allowed = _core.overridden(allowed, ambiguous, False)
        return as_column_of(urls, Table(allowed))

    def _lazy_dates(self, at: Any) -> Any:
        """Checks `at` now, and not only once a lazy query runs."""
        if at is None:
            return None
        if is_expression(at):
            self._moments([])
            return at
        return self._moments(one_moment(at, "beside an expression of URLs, at"))

    def check_many(
        self,
        urls: Iterable[object],
        user_agent: UserAgents,
        weights: str | Iterable[Any] | None = None,
        at: Dates | None = None,
    ) -> VerdictTable:
        """A row for each URL: url, allowed, line, rule and reason.

        Where there is no verdict, the reason says why, such as "invalid-url" or "unknown-site".
        `user_agent` may be a column as long as `urls`. `weights`, a number for each URL, become a
        column, which the display totals by rule. `at` is as for `can_fetch_many`.
        """
        agents = _readable_agents(user_agent)
        if isinstance(agents, str | bytes):
            whom = _core.identify(agents).name
        else:
            whom = "each row's crawler"
        moments = None if at is None else self._moments(at)
        batch = self._input_for(urls)
        judged = _core.check_columns(batch.files, batch.urls, agents, moments)
        notes = [*batch.notes, *counted_notes(judged, batch.files)]
        if isinstance(agents, str) and not isinstance(batch.files, _core.Fetched):
            notes += near_miss_notes(agents, self._known_files())
        table = VerdictTable(judged.columns, f"Verdicts for {whom}", notes, batch.subject)
        table = table.for_list(urls, weights, self._ambiguous_rows(urls, agents, moments))
        # A list's redirects are those of the day on which it was made, and not of another.
        if isinstance(urls, Table) and isinstance(agents, str | bytes) and at is None:
            judge = partial(self.check_many, user_agent=agents)
            table.notes += _redirect_notes(table, urls, judge, knows_sites(self))
        return table

    @overload
    def compare_many(
        self,
        urls: "polars.Expr",
        crawlers: str | Iterable[str],
        use: Use | None = None,
        at: LazyDates = None,
        reason: bool = False,
    ) -> "polars.Expr": ...
    @overload
    def compare_many(
        self,
        urls: Iterable[object],
        crawlers: str | Iterable[str],
        use: Use | None = None,
        at: Dates | None = None,
        reason: bool = False,
    ) -> VerdictTable: ...
    def compare_many(
        self,
        urls: Any,
        crawlers: str | Iterable[str],
        use: Use | None = None,
        at: Any = None,
        reason: bool = False,
    ) -> Any:
        """A row for each URL: url, `allowed` if all the crawlers may fetch it, and a flag for each.

        With `use`, a site's preference against that use also counts as no. For a set, `at` is the
        date to judge by, or a column with one for each URL. `reason` adds a column that says why a
        URL is not allowed, or is allowed only for want of a file. A Polars expression gives an
        expression: a struct of the columns after `url`.
        """
        names = crawler_names(crawlers, self._known_files())
        whom = crawler_list([_core.identify(name).name for name in names])
        title = f"Verdicts for {whom}"
        if use:
            title += f", for the use {use}"

        def compare(urls: Any, at: Any, with_urls: bool = False) -> VerdictTable:
            moments = None if at is None else self._moments(at)
            batch = self._input_for(urls)
            judged = _core.compare_columns(
                batch.files, batch.urls, names, use, moments, with_urls, reason
            )
            notes = [*batch.notes, *counted_notes(judged, batch.files)]
            return VerdictTable(judged.columns, title, notes, batch.subject)

        def as_struct(urls: Any, at: Any) -> Any:
            return compare(urls, at).to_polars().to_struct()

        def passes(some: _core.Columns, rows: list[int]) -> list[bool | None]:
            return compare(Table(some), moments and moments.take(rows))["allowed"]

        # Comparing no URLs checks the arguments now, and not only once a lazy query runs.
        no_rows = compare([], None)
        if is_expression(urls):
            return map_expression(as_struct, no_rows, urls, self._lazy_dates(at))
        moments = None if at is None else self._moments(at)
        ambiguous = ambiguous_rows(urls, passes)
        return compare(urls, moments, with_urls=True).for_list(urls, None, ambiguous)


def _redirect_notes(
    verdicts: Table, urls: Table, judge: Callable[[list[str]], Table], knows_sites: bool
) -> tuple[Note, ...]:
    """On the list's allowed URLs that redirect into a block."""
    from .redirects import (
        blocked_redirects,
        redirect_note,
        redirect_targets,
        unreadable_redirect_notes,
    )

    targets = redirect_targets(urls)
    if not targets:
        return ()
    allowed = verdicts["allowed"]
    found = blocked_redirects(urls["url"], targets, judge, knows_sites)
    lost = [one for one in found if allowed[one.row] is not False]
    notes = tuple(unreadable_redirect_notes(urls["url"], targets))
    if not lost:
        return notes
    weight = None
    if "weight" in verdicts.columns:
        weights = verdicts["weight"]
        lost.sort(key=lambda one: -weights[one.row])
        weight = sum(weights[one.row] for one in lost), verdicts.subject["Weight"]
    return (redirect_note(len(lost), verdicts[lost[0].row].url, lost[0], weight), *notes)


def knows_sites(files: Batches) -> bool:
    """False for a file with no `url`, which judges any site's URL by its path."""
    return not isinstance(files, _core.RobotsFile) or files.url is not None


def _readable_agents(user_agent: Any) -> Any:
    """One user agent as text or bytes, or a column of them that the core can read."""
    is_text = isinstance(user_agent, str | bytes | bytearray | memoryview)
    if not is_text and hasattr(user_agent, "__iter__"):
        return readable(user_agent, "user_agent")
    # This raises for a value that is no user agent.
    _core.identify(user_agent)
    refuse_several(user_agent)
    return user_agent if isinstance(user_agent, str) else bytes(user_agent)


@overload
def origins(urls: Sequence[object] | Iterator[object] | Table) -> list[str | None]: ...
@overload
def origins(urls: "polars.Expr") -> "polars.Expr": ...
@overload
def origins(urls: "polars.Series") -> "polars.Series": ...
@overload
def origins(urls: "pandas.Series[Any]") -> "pandas.Series[str]": ...
@overload
def origins(urls: ArrowColumn) -> ArrowColumn: ...
def origins(urls: Any) -> Any:
    """The `scheme://host[:port]` of each URL, in one spelling, or None. A bare domain means https.

    It is to join or partition by, and comes as the kind of column that `urls` is.
    """
    if is_expression(urls):
        return map_expression(origins, "origin", urls)
    return as_column_of(urls, Table(_core.origins(readable(urls))))
