"""One robots.txt."""

from collections.abc import Iterable
from datetime import time
from os import PathLike
from typing import Any, Self

from . import _core
from ._catalogue import crawler_names
from ._diagnostics import Diagnostics, known_codes, lint
from ._displayed import Displayed
from ._frames import column_like, is_column, readable
from ._records import Dialect, Group, RequestRate, Response, Rule, Text, VisitTime
from ._table import Table

_COMPARISON = {
    "crawler": "text",
    "allowed": "flag",
    "line": "integer",
    "rule": "category",
    "reason": "category",
    "group": "category",
    "purpose": "category",
    "note": "text",
}
_RULES = {
    "robots_url": "category",
    "group": "integer",
    "user_agents": "category",
    "line": "integer",
    "allow": "flag",
    "pattern": "text",
}


class RobotsFile(_core.File, Displayed):
    """A parsed robots.txt. It is immutable, can be shared between threads, and pickles.

    `content` is `str` or `bytes`, and no content raises. With `url`, which is any URL of the site,
    the file covers that scheme, host and port only. `dialect` is "google" or "rfc9309".
    """

    __slots__ = ("__weakref__",)
    __module__ = "robotsfile"

    @classmethod
    def from_path(
        cls, path: str | PathLike[str], url: Text | None = None, dialect: Dialect = "google"
    ) -> Self:
        """Reads a file on disk."""
        with open(path, "rb") as file:  # noqa: PTH123 (pathlib is slow to import)
            return cls(file.read(), url, dialect)

    @classmethod
    def from_response(
        cls,
        status: int | None,
        body: Text | None = b"",
        url: Text | None = None,
        dialect: Dialect = "google",
    ) -> Self:
        """Takes what any HTTP client got for /robots.txt. A `status` of None means no answer."""
        if status is not None and status not in range(1000):
            raise ValueError(f"status must be an HTTP status or None, not {status!r}")
        return cls(body or b"", url, dialect, Response(status))

    @classmethod
    def fetch(
        cls,
        url: Text,
        timeout: float = 10.0,
        *,
        user_agent: str | None = None,
        dialect: Dialect = "google",
    ) -> "RobotsFile":
        """Fetches the robots.txt of a site, given any of its URLs or its bare host.

        `timeout` is for the whole fetch. A network failure does not raise: the file's
        `availability` is then "unreachable", and `response.error` has the cause.
        """
        from .net.fetch import Fetcher

        return Fetcher(user_agent, timeout).robots(url, dialect)[0]

    def compare(self, url: Text, crawlers: str | Iterable[str] | None = None) -> Table:
        """The verdict on one URL for each crawler.

        `crawlers` is a list, or "common" (the default), "search", "ai" or "all".
        """
        rows = []
        for crawler in crawler_names("common" if crawlers is None else crawlers):
            verdict = self.check(url, crawler)
            name, purpose, caveat = _core.identify(crawler)
            decision = (verdict.allowed, verdict.line, verdict.rule, verdict.reason)
            rows.append((name, *decision, verdict.group, purpose, caveat))
        title = f"Who may fetch {self.check(url, '*').path}"
        return Table._from_rows(_COMPARISON, rows, title, self._notes())

    def can_fetch_many(self, urls: Iterable[object], user_agent: Text) -> Any:
        """`can_fetch` for each URL, with None for one that is missing, invalid or out of scope.

        A pandas, Polars or Arrow column gives the same kind of column, and anything else a list.
        """
        if type(urls) is list:
            return _core.allowed_list(self, urls, user_agent)
        if not is_column(urls):
            return _core.allowed_list(self, readable(urls), user_agent)
        return column_like(urls, Table(_core.allowed_column(self, readable(urls), user_agent)))

    def check_many(self, urls: Iterable[object], user_agent: Text) -> Table:
        """A row for each URL: url, allowed, line, rule and reason.

        Where there is no verdict, the reason is "missing-url", "invalid-url" or "out-of-scope".
        """
        columns = _core.check_column(self, readable(urls), user_agent)
        return Table(columns, f"Verdicts for {_core.identify(user_agent)[0]}", self._notes())

    def coverage(self, urls: Iterable[object], user_agent: Text) -> Table:
        """A row for each rule that the crawler obeys, with how many of the URLs it decides."""
        columns, undecided, skipped = _core.coverage(self, readable(urls), user_agent)
        notes = [*self._notes(), f"URLs that no rule decides: {undecided:,}"]
        if skipped:
            notes.append(f"URLs that are missing, invalid or out of scope: {skipped:,}")
        return Table(
            columns, f"URLs decided by each rule for {_core.identify(user_agent)[0]}", notes
        )

    @property
    def groups(self) -> list[Group]:
        """The groups in the order of the file. An empty rule matches nothing and is left out."""
        return [
            Group(line, tuple(agents), tuple(map(Rule._make, rules)))
            for line, agents, rules in self._groups()
        ]

    def rules(self) -> Table:
        """A row for each rule. `Table.concat` stacks those of many sites."""
        url = self.url
        groups = ((", ".join(agents), rules) for _, agents, rules in self._groups())
        rows = (
            (url, number, agents, *rule[:3])
            for number, (agents, rules) in enumerate(groups, 1)
            for rule in rules
        )
        return Table._from_rows(_RULES, rows, "Rules", self._notes())

    def request_rate(self, user_agent: Text) -> RequestRate | None:
        """The crawler's `Request-rate`, or None."""
        if (rate := self._request_rate(user_agent)) is None:
            return None
        requests, seconds, window = rate
        return RequestRate(requests, seconds, *(time(*clock) for clock in window or ()))

    def visit_time(self, user_agent: Text) -> VisitTime | None:
        """The crawler's `Visit-time`, or None."""
        window = self._visit_time(user_agent)
        return window and VisitTime(time(*window[0]), time(*window[1]))

    def diagnostics(
        self, urls: Iterable[object] | None = None, *, ignore: Iterable[str] = ()
    ) -> Diagnostics:
        """What is wrong with the file, in line order, leaving out the codes in `ignore`.

        The site's real `urls` let it find rules that miss by letter case.
        """
        return lint(self, urls, ignore)[0]

    def fix(self, unsafe: bool = False, *, ignore: Iterable[str] = ()) -> "RobotsFile":
        """A new file with the fixes that change no verdict, leaving out the codes in `ignore`.

        With `unsafe` it also has what the author evidently meant. `diff` shows what that changes.
        """
        content = _core.fix(self, unsafe, known_codes(ignore))
        if content is None:
            return RobotsFile(*self._source())
        return RobotsFile(content, self.url, self.dialect)

    def _notes(self) -> list[str]:
        return [f"Warning: {warning}."] if (warning := self.warning) else []

    def _source(self) -> tuple[bytes, str | None, Dialect, Response | None]:
        return self.content, self.url, self.dialect, self.response

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._source()

    def __eq__(self, other: object) -> bool:
        return (
            self._source() == other._source() if isinstance(other, RobotsFile) else NotImplemented
        )

    def __hash__(self) -> int:
        return hash(self._source())

    def __repr__(self) -> str:
        _, groups, rules = self._counts()
        facts = f"{groups} group{'s' * (groups != 1)}, {rules} rule{'s' * (rules != 1)}"
        if self.response and self.availability != "parsed":
            facts = f"{self.availability} ({self.response.outcome})"
        place = f" {self.url}" if self.url else ""
        warning = f"; {self.warning}" if self.warning else ""
        return _core.shown(f"<RobotsFile{place}: {facts}{warning}>")


def as_file(content: RobotsFile | Text, dialect: Dialect = "google") -> RobotsFile:
    """For arguments that take either. A file's name, read as its content, would allow all."""
    if isinstance(content, RobotsFile):
        return content
    if isinstance(content, str) and content.endswith(".txt") and len(content.split(None, 1)) == 1:
        is_record = ":" in content and content.partition(":")[0].lower() not in ("http", "https")
        if not is_record:
            raise ValueError(
                f"{_core.redact(content)!r} names a file, but its content is wanted: "
                "use RobotsFile.from_path or RobotsFile.fetch"
            )
    return RobotsFile(content, dialect=dialect)


_core.speed_up_can_fetch(RobotsFile(b""))
