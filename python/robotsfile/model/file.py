"""One robots.txt."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Self

from .. import _core
from .._types import Dialect, Text, Url
from ..net.response import Response, failure_from
from ..render.blocks import Blocks, Heading
from ..render.words import counted
from ..tables.frames import readable
from ..tables.result import Note, Result, gap, note_blocks
from ..tables.table import Table, columns_from_rows, row_blocks
from .batches import Batches, BatchInput
from .catalogue import crawler_names
from .diagnostics import (
    Diagnostics,
    annotated_source,
    diagnose,
    known_codes,
    summary,
    where_to_start,
)
from .doubts import without_ambiguous
from .extend import extends_core_class
from .provenance import (
    describe,
    file_notes,
    file_notes_with_url,
    name_of,
    source_fields,
    work_limit_note,
)
from .records import Group, Rule
from .training import opt_out_extent, opt_out_notice
from .verdict import Verdict, caveat_of
from .verdict_table import Coverage, VerdictTable, unjudged_notes

if TYPE_CHECKING:
    from .times import RequestRate, VisitTime
    from .verification import Verification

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
_ACCESS = {
    "crawler": "text",
    "access": "text",
    "versus_search": "text",
    "group": "text",
    "purpose": "text",
    "crawl_delay": "float",
    "content_signals": "text",
    "note": "text",
}


@extends_core_class
class RobotsFile(_core.RobotsFile, Batches, Result):
    """A parsed robots.txt. It is immutable, can be shared between threads, and pickles.

    `content` is `str` or `bytes`, and no content raises. With `url`, which is any URL of the site,
    the file covers that scheme, host and port only. `dialect` is "google" or "rfc9309".
    """

    title = "What robots.txt says"

    if TYPE_CHECKING:
        # Rust defines these. The stub of the core cannot name the classes that they give.
        @property
        def response(self) -> Response | None: ...
        def check(self, url: Url, user_agent: Text) -> Verdict: ...

        can_fetch_many = Batches.can_fetch_many

    # Rust's `can_fetch_many` answers for a list and one crawler, and passes other calls to this.
    _can_fetch_any = Batches.can_fetch_many

    @classmethod
    def from_path(
        cls, path: str | os.PathLike[str], url: Url | None = None, dialect: Dialect = "google"
    ) -> Self:
        """Reads a file on disk."""
        with open(path, "rb") as file:  # noqa: PTH123 (pathlib is slow to import)
            return cls(file.read(), url, dialect, name=os.fsdecode(path))

    @classmethod
    def from_response(
        cls,
        status: int | None,
        body: Text | None = b"",
        url: Url | None = None,
        dialect: Dialect = "google",
    ) -> Self:
        """Takes what any HTTP client got for /robots.txt. A `status` of None means no answer.

        A redirect that the client did not follow counts as unreachable, as do 304 and 407.
        """
        if status is not None and status not in range(1000):
            raise ValueError(f"status must be an HTTP status or None, not {status!r}")
        response = Response(status, error=failure_from(_core.handover_failure(status)))
        return cls(body or b"", url, dialect, response)

    @classmethod
    def fetch(
        cls,
        url: Url,
        timeout: float = 10.0,
        *,
        user_agent: str | None = None,
        dialect: Dialect = "google",
    ) -> "RobotsFile":
        """Fetches the robots.txt of a site, given any of its URLs or its bare host.

        `timeout` is for the whole fetch. A network failure does not raise: the file's
        `availability` is then "unreachable", and `response.error` has the cause.
        """
        return fetch_file(url, timeout, user_agent, dialect)

    def compare(self, url: Url, crawlers: str | Iterable[str] | None = None) -> VerdictTable:
        """The verdict on one URL for each crawler.

        `crawlers` are names, headers and sets such as "ai". The default is the set "common".
        """
        rows = []
        for crawler in crawler_names("common" if crawlers is None else crawlers, [self]):
            verdict = self.check(url, crawler)
            who = _core.identify(crawler)
            decision = (verdict.allowed, verdict.line, verdict.rule, verdict.reason)
            rows.append((who.name, *decision, verdict.group, who.purpose, caveat_of(verdict)))
        title = f"Who may fetch {self.check(url, '*').path}"
        return VerdictTable(
            columns_from_rows(_COMPARISON, rows), title, file_notes(self), self.subject
        )

    def _files_for(self, urls: Any) -> BatchInput:
        return BatchInput(self, urls, file_notes_with_url(self), self.subject)

    def coverage(
        self, urls: Iterable[object], user_agent: Text, weights: str | Iterable[Any] | None = None
    ) -> Coverage:
        """A row for each rule that the crawler obeys, with how many of the URLs it decides.

        With `weights`, a number for each URL, it also has their total.
        """
        from ..tables.weights import weights_of

        list_notes: tuple[Note, ...] = ()
        if isinstance(urls, Table):
            urls = without_ambiguous(
                urls, lambda some, _: _core.allowed_list(self, some, user_agent)
            )
            list_notes = urls.notes
        column: Iterable[object] | _core.Columns = readable(urls)
        values = None
        if weights is not None:
            column = _core.snapshot(column)
            values = weights_of(urls, weights, len(column)).column
        found = _core.coverage(self, column, user_agent, values)
        notes = [
            *file_notes(self),
            *list_notes,
            Note(f"URLs that no rule decides: {found.undecided:,}", "undecided"),
        ]
        if found.skipped:
            text = f"URLs that are missing, invalid or out of scope: {found.skipped:,}"
            notes.append(gap(text, "no-verdict"))
        title = f"URLs decided by each rule for {_core.identify(user_agent).name}"
        return Coverage(found.columns, title, notes, self.subject)

    @property
    def groups(self) -> list[Group]:
        """The groups in the order of the file. An empty rule matches nothing and is left out."""
        return [
            Group(group.line, tuple(group.user_agents), tuple(map(Rule.from_core, group.rules)))
            for group in _core.groups(self)
        ]

    def rules(self) -> Table:
        """A row for each rule. `Table.concat` stacks those of many sites."""
        return Table(_core.rule_columns(self), "Rules", file_notes_with_url(self), self.subject)

    to_table = rules

    def request_rate(self, user_agent: Text) -> "RequestRate | None":
        """The crawler's `Request-rate`, or None."""
        from .times import RequestRate, hours_of

        rate = _core.request_rate(self, user_agent)
        if rate is None:
            return None
        if rate.hours is None:
            return RequestRate(rate.requests, rate.seconds)
        return RequestRate(rate.requests, rate.seconds, *hours_of(rate.hours))

    def visit_time(self, user_agent: Text) -> "VisitTime | None":
        """The crawler's `Visit-time`, or None."""
        from .times import hours_of

        hours = _core.visit_time(self, user_agent)
        return None if hours is None else hours_of(hours)

    def diagnostics(
        self, urls: Iterable[object] | None = None, *, ignore: Iterable[str] = ()
    ) -> Diagnostics:
        """What is wrong with the file, in line order, leaving out the codes in `ignore`.

        With the site's real `urls`, it also finds blocked assets and rules that miss or overreach.
        """
        if urls is None:
            return Diagnostics.from_core(self, diagnose(self, ignore))
        from .page_list import page_list

        whole = page_list(urls, None)
        pages = whole.sifted_by(self)
        findings = Diagnostics.from_core(self, diagnose(self, ignore, (whole, pages)))
        unjudged = len(_core.uncovered_rows(self, self, pages.table.storage))
        findings.notes += (*pages.table.notes, *unjudged_notes(unjudged))
        return findings

    def fix(self, unsafe: bool = False, *, ignore: Iterable[str] = ()) -> "RobotsFile":
        """A new file with the fixes that change nothing for a crawler, less the codes in `ignore`.

        With `unsafe` it also has what the author evidently meant. `diff` shows what that changes.
        """
        fixed = _core.fix(self, unsafe, known_codes(ignore))
        return self if fixed is None else self.with_content(fixed.content)

    def block(
        self,
        crawlers: str | Iterable[str],
        pattern: Text | None = None,
        *,
        urls: Iterable[object] | None = None,
        keep: Iterable[object] | None = None,
    ) -> "RobotsFile":
        """A new file in which every URL that the pattern matches is blocked for the crawlers.

        They are names and sets, and "all" is every crawler, named or not. Those that follow one of
        them by fallback go with it. It is proven that nothing else changes, and if that cannot be,
        it raises `EditError`. The pattern is "/" by default.

        The sets "ai-training" and "ai" also write the shared opt-out, `__usage_ai-training`. That
        group permits training on every path that it does not disallow, so it is left out where
        that would contradict a content signal or `DisallowAITraining` line.

        In place of a pattern, give `urls`: it learns a few general rules that block those and
        spare the ones in `keep`. A URL that is in both stays open, and a warning names it.
        """
        if urls is None:
            from .editing.verdict import VerdictEdit

            if keep is not None:
                raise ValueError("keep is for use with urls")
            edit = VerdictEdit(self, crawlers, "/" if pattern is None else pattern, allow=False)
            return self.with_content(edit.content)
        from .editing.learning import Learning

        if pattern is not None:
            raise ValueError("give a pattern or urls, but not both")
        learning = Learning(self, crawlers, urls, keep)
        for shortfall in learning.shortfalls():
            warnings.warn(shortfall, stacklevel=2)
        return self.with_content(learning.content)

    def allow(self, crawlers: str | Iterable[str], pattern: Text = "/") -> "RobotsFile":
        """As `block`, but every URL of the pattern is allowed. It adds no shared opt-out."""
        from .editing.verdict import VerdictEdit

        return self.with_content(VerdictEdit(self, crawlers, pattern, allow=True).content)

    def unblock(self, crawlers: str | Iterable[str]) -> "RobotsFile":
        """A new file that treats the crawlers as if it had never named them, so that they follow
        the `*` rules again. It is proven that nothing changes for any other crawler.

        The sets "ai-training" and "ai" also take out the shared opt-out, `__usage_ai-training`.
        """
        from .editing.whom import Whom

        return self.with_content(_core.unblock(self, Whom.of(crawlers, self)).content)

    def tidy(self) -> "RobotsFile":
        """A new file with like groups merged, and no repeated or redundant rules.

        Comments and names stay, and it is proven that nothing changes for any crawler.
        """
        return self.with_content(_core.tidy(self).content)

    def verify(self, expectations: Iterable[Sequence[Any]]) -> "Verification":
        """Holds the file to rows of a crawler or set, a URL, and "allowed" or "blocked".

        A URL with `*` or a closing `$` is a pattern, and is proven for all URLs that match it. The
        result is truthy if all hold. No rows, or one that cannot be read, raises ValueError.
        """
        from .verification import Verification, numbered_rows

        return Verification(self, numbered_rows(expectations))

    def with_content(self, content: bytes) -> "RobotsFile":
        """Other content for the same site, in the same dialect."""
        if content == self.content:
            return self
        return RobotsFile(content, self.url, self.dialect, name=self.name)

    @property
    def subject(self) -> Mapping[str, str]:
        return {"File": describe(self)}

    @property
    def notes(self) -> tuple[Note, ...]:
        """Why its verdicts may mislead, or a crawler's access to it is unknown."""
        return (*file_notes(self), *self._access_table().notes)

    def blocks(self, limit: int) -> Blocks:
        from .harm import file_headline

        findings = self.diagnostics()
        yield file_headline(self)
        if opt_out := opt_out_notice(self):
            yield opt_out._replace(role="lead")
        yield summary([findings])._replace(advice=where_to_start(findings))
        yield from annotated_source(self, findings)
        if self.availability != "parsed":
            return
        yield Heading("Access by crawler")
        table = self._access_table()
        yield from row_blocks(table, 100)
        yield from note_blocks(table.notes, limit)

    def json_fields(self) -> Mapping[str, object]:
        crawlers = [
            {name: getattr(row, name) for name in _ACCESS}
            | {
                "content_signals": self.content_signals(row.crawler),
                "refuses_training_in_part": row.refuses_training_in_part,
            }
            for row in self._access_rows()
        ]
        return {
            **source_fields(self),
            "groups": self.groups,
            "sitemaps": self.sitemaps,
            "licenses": self.licenses,
            "preferred_host": self.preferred_host,
            "training_opt_out": opt_out_extent(self),
            "crawlers": crawlers,
        }

    def _access_rows(self) -> list[_core.CrawlerAccess]:
        return _core.access_by_crawler(self, crawler_names(["common", "*"]))

    def _access_table(self) -> Table:
        found = self._access_rows()
        rows = map(attrgetter(*_ACCESS), found)
        is_unfinished = any(row.reason == "work-limit" for row in found)
        notes = [work_limit_note()] if is_unfinished else []
        return Table(columns_from_rows(_ACCESS, rows), notes=notes)

    def _source(self) -> tuple[bytes, str | None, Dialect, Response | None]:
        return self.content, self.url, self.dialect, self.response

    def __reduce__(self) -> tuple[Any, ...]:
        # Only an instance of a user's subclass has attributes of its own.
        attributes = getattr(self, "__dict__", None) or None
        return type(self), (*self._source(), self.name, self.fetched_at), attributes

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, RobotsFile):
            return NotImplemented
        return self._source() == other._source()

    def __hash__(self) -> int:
        return hash(self._source())

    def __repr__(self) -> str:
        size = _core.size(self)
        facts = f"{counted(size.groups, 'group')}, {counted(size.rules, 'rule')}"
        if self.response and self.availability != "parsed":
            facts = f"{self.availability} ({self.response.outcome})"
        place = f" {self.url}" if self.url else ""
        warning = f"; {self.warning}" if self.warning else ""
        return _core.escape_for_display(f"<RobotsFile{place}: {facts}{warning}>")


def fetch_file(
    url: Url, timeout: float, user_agent: str | None, dialect: Dialect, path: str = "/robots.txt"
) -> RobotsFile:
    from ..net import background, fetch

    fetcher = fetch.Fetcher(user_agent, timeout)
    download = background.run(fetcher.get_named(url, _core.size_limit(dialect), path))
    return RobotsFile(
        download.body,
        download.requested_url,
        dialect,
        download.response,
        None,
        download.finished_at,
    )


def fetch_hosted(
    url: str, timeout: float, user_agent: str | None, dialect: Dialect
) -> RobotsFile | None:
    """The URL of a text file, such as a hosted draft, means that very file. Others give None."""
    path = _core.site(url).path
    if path == "/robots.txt" or not path.partition("?")[0].lower().endswith(".txt"):
        return None
    robots = fetch_file(url, timeout, user_agent, dialect, path)
    if robots.response and robots.availability != "parsed":
        cause = _core.why_unreachable(robots.response)
        raise ValueError(f"{robots.url} could not be read ({cause})")
    return robots


def placed_at(robots: RobotsFile, site: str | None, dialect: Dialect) -> RobotsFile:
    """The file as if it were the site's, or no site's in particular."""
    url = f"{_core.site(site).origin}/robots.txt" if site else site
    if url == robots.url and dialect == robots.dialect:
        return robots
    return RobotsFile(
        robots.content, url, dialect, robots.response, name_of(robots), robots.fetched_at
    )


def as_file(content: RobotsFile | Text, dialect: Dialect = "google") -> RobotsFile:
    """Parses an argument that may be a file or its content.

    A path or URL is refused, because as the content of a file it would allow everything.
    """
    if isinstance(content, RobotsFile):
        return content
    if isinstance(content, str) and _is_path_or_url(content):
        raise ValueError(
            f"{_core.redact(content)!r} names a file, but its content is wanted: "
            "use RobotsFile.from_path or RobotsFile.fetch"
        )
    return RobotsFile(content, dialect=dialect)


def _is_path_or_url(text: str) -> bool:
    is_one_word = len(text) < 2_000 and len(text.split(None, 1)) == 1
    if not is_one_word:
        return False
    is_url = text.lower().startswith(("http://", "https://"))
    return is_url or (text.endswith(".txt") and ":" not in text)


_core.install_fast_call(RobotsFile(b""))
