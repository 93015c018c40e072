"""Holds a file to what is expected of it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from math import inf
from typing import Any, NamedTuple

from .. import _core
from .._pickling import pickled_by_public_name
from ..render.blocks import Blocks, Notice, more
from ..render.words import counted
from ..tables.cells import in_words
from ..tables.result import Note, Result, gap, note_blocks
from ..tables.table import Table, columns_from_rows, dict_rows
from .catalogue import crawler_list, crawler_names, means_everyone
from .provenance import absence_blocks, describe, file_notes
from .verdict import Verdict, blocked_engines, effect_of

# Each word that an expectation may have, and whether it means that the URL is allowed.
EXPECTED = {
    "allowed": True,
    "allow": True,
    "blocked": False,
    "block": False,
    "disallowed": False,
    "disallow": False,
}
_KINDS = {
    "row": "integer",
    "crawler": "text",
    "url": "text",
    "expect": "text",
    "holds": "flag",
    "example": "text",
    "line": "integer",
    "rule": "text",
}


@pickled_by_public_name
class Outcome(NamedTuple):
    """For one row and crawler. `holds` is None if that is not known. `example` is the path that
    breaks the expectation, and `line` and `rule` decide it."""

    row: int
    crawler: str
    url: str
    expect: str
    holds: bool | None
    example: str | None = None
    line: int | None = None
    rule: str | None = None


@pickled_by_public_name
class Failure(NamedTuple):
    """The crawlers that break a row in the same way."""

    first: Outcome
    crawlers: list[str]

    def __str__(self) -> str:
        one = self.first
        found = "blocked" if one.expect == "allowed" else "allowed"
        why = f"line {one.line} says '{one.rule}'" if one.line else "no rule matches it"
        subject = "it" if one.example == one.url else one.example
        return (
            f"Row {one.row}: {one.url} is to be {one.expect}, but {subject} is {found} for "
            f"{crawler_list(self.crawlers)}, because {why}."
        )


class Verification(Result):
    """The result of `RobotsFile.verify`. It is truthy only if every expectation is known to hold.

    `outcomes` has one for each row and crawler, and `failures` those that do not hold.
    """

    title = "Expectations of robots.txt"

    def __init__(self, robots: _core.RobotsFile, rows: Iterable[tuple[int, Sequence[Any]]]) -> None:
        self.robots = robots
        self.outcomes: list[Outcome] = []
        crawlers_of = cache(partial(_crawlers, robots))
        for number, row in rows:
            try:
                expected = _read_row(robots, number, row)
                self.outcomes += _outcomes(robots, expected, crawlers_of(expected.whom))
            except ValueError as error:
                raise ValueError(f"row {number}: {error}") from None
        if not self.outcomes:
            raise ValueError("there are no expectations, so nothing was verified")
        if self._is_other_content:
            self.outcomes = [
                one._replace(holds=None) if one.holds else one for one in self.outcomes
            ]

    @property
    def _is_other_content(self) -> bool:
        """Whether what was read is not the site's robots.txt, so that a pass would be chance."""
        problem = _core.file_problem(self.robots)
        is_web_page = problem is not None and problem.code == "html-body"
        return is_web_page or _core.hides_rules(self.robots)

    @property
    def failures(self) -> list[Failure]:
        """The outcomes that do not hold, with like crawlers together.

        Blocks of Google or Bing search come first, the most harmful first. The rest are by row.
        """
        alike: dict[Outcome, Failure] = {}
        for one in self.outcomes:
            if one.holds is False:
                failure = alike.setdefault(one._replace(crawler=""), Failure(one, []))
                failure.crawlers.append(one.crawler)
        return sorted(alike.values(), key=self._rank)

    def _rank(self, failure: Failure) -> float:
        path = failure.first.example
        if failure.first.expect != "allowed" or path is None:
            return inf
        engines = blocked_engines(Verdict(self.robots, path, failure.first.crawler))
        verdicts = (
            Verdict(self.robots, path, name) for name in engines if name in failure.crawlers
        )
        return min((effect.rank for effect in map(effect_of, verdicts) if effect), default=inf)

    def __bool__(self) -> bool:
        return self.complete and not self.has_findings

    @property
    def has_findings(self) -> bool:
        return any(one.holds is False for one in self.outcomes)

    @property
    def subject(self) -> Mapping[str, str]:
        return {"File": describe(self.robots)}

    @property
    def notes(self) -> tuple[Note, ...]:
        notes = file_notes(self.robots)
        if self._is_other_content:
            text = "Warning: the site's rules were not seen, so no expectation counts as met."
            notes.append(gap(text, "rules-not-seen"))
        # No outcome is known for an unreachable file, and its own note says why.
        elif self.robots.availability != "unreachable":
            for row in dict.fromkeys(one.row for one in self.outcomes if one.holds is None):
                text = f"Warning: row {row} could not be proven within the work limit."
                notes.append(gap(text, "work-limit"))
        return tuple(notes)

    def summary(self) -> Notice:
        """The counts, in a sentence."""
        rows = counted(len({one.row for one in self.outcomes}), "expectation")
        failed = len({one.row for one in self.outcomes if one.holds is False})
        if failed:
            cause = ", and no robots.txt was read" if self._is_other_content else ""
            return Notice(f"{failed:,} of {rows} failed{cause}.", "bad", role="summary")
        if self._is_other_content:
            text = f"{rows} could not be verified, because no robots.txt was read."
            return Notice(text, "mixed", role="summary")
        if self.complete:
            return Notice(f"{rows} met.", "good", role="summary")
        return Notice(f"Of {rows}, not all were checked.", "mixed", role="summary")

    def blocks(self, limit: int) -> Blocks:
        yield self.summary()
        # What is wrong with the file as a whole is the cause of the failures, so it comes first.
        yield from note_blocks(self.notes, limit)
        if not self._is_other_content:
            yield from absence_blocks(self.robots)
        failures = self.failures
        yield from (Notice(str(failure), "bad") for failure in failures[:limit])
        yield from more(limit, len(failures), "failure")

    def to_table(self) -> Table:
        """A row for each outcome."""
        return Table(columns_from_rows(_KINDS, self.outcomes), self.title, self.notes, self.subject)

    def json_fields(self) -> Mapping[str, object]:
        return {"holds": bool(self), "rows": dict_rows(self.to_table())}


def numbered_rows(expectations: Iterable[Sequence[Any]]) -> Iterable[tuple[int, Sequence[Any]]]:
    if hasattr(expectations, "columns") and not isinstance(expectations, Table):
        raise TypeError("expectations must be rows, as from frame.itertuples(index=False)")
    return enumerate(expectations, 1)


class _Expectation(NamedTuple):
    """One row, once read. `pattern` is None if the URL stands only for itself."""

    row: int
    whom: tuple[str, ...]
    url: str
    pattern: str | None
    allow: bool


def _read_row(robots: _core.RobotsFile, number: int, row: Sequence[Any]) -> _Expectation:
    if isinstance(row, str | Mapping) or len(row) != 3:
        raise ValueError("it must be a crawler, a URL, and 'allowed' or 'blocked'")
    whom, url, expect = row
    url = _core.plain_url(url)
    allow = expect if isinstance(expect, bool) else EXPECTED.get(str(expect).strip().lower())
    if allow is None or not isinstance(url, str) or not url.strip():
        raise ValueError(f"it must have a URL, and then 'allowed' or 'blocked', unlike {expect!r}")
    url = url.strip()
    _, fault = _core.read_url_cell(url, False)
    if fault:
        raise ValueError(f"it must have one URL ({in_words(fault)})")
    names = (whom,) if isinstance(whom, str) else tuple(whom)
    return _Expectation(number, names, url, _pattern(robots, url), allow)


class _Crawler(NamedTuple):
    """`judged_as` is the header of the first crawler of its row that obeys the same groups."""

    name: str
    judged_as: str


def _crawlers(robots: _core.RobotsFile, whom: tuple[str, ...]) -> list[_Crawler]:
    headers = crawler_names(whom, [robots])
    if means_everyone(whom):
        headers = crawler_names([*headers, *_core.distinct_crawlers(robots)], [robots])
    firsts = _core.first_alike(robots, headers)
    return [
        _Crawler(_core.identify(header).name, headers[first])
        for header, first in zip(headers, firsts, strict=True)
    ]


def _outcomes(
    robots: _core.RobotsFile, expected: _Expectation, crawlers: list[_Crawler]
) -> list[Outcome]:
    """Each distinct choice of groups is judged once."""
    headers = dict.fromkeys(crawler.judged_as for crawler in crawlers)
    findings = {header: _outcome(robots, expected, header)[2:] for header in headers}
    return [Outcome(expected.row, name, *findings[header]) for name, header in crawlers]


def _outcome(robots: _core.RobotsFile, expected: _Expectation, crawler: str) -> Outcome:
    outcome = Outcome(
        row=expected.row,
        crawler=_core.identify(crawler).name,
        url=_core.redact(expected.url),
        expect="allowed" if expected.allow else "blocked",
        holds=True,
    )
    # Only one URL needs checking: the row's own, or one that would disprove its pattern.
    url: str | None = expected.url
    is_certain = True
    if expected.pattern:
        url, is_certain = _core.counterexample(robots, crawler, expected.pattern, expected.allow)
    verdict = None if url is None else robots.check(url, crawler)
    if robots.availability == "unreachable" or not (url or is_certain):
        return outcome._replace(holds=None)
    if verdict is not None and verdict.allowed != expected.allow:
        return outcome._replace(
            holds=False, example=verdict.path, line=verdict.line, rule=verdict.rule
        )
    return outcome


def _pattern(robots: _core.RobotsFile, url: str) -> str | None:
    if "*" not in url and not url.endswith("$"):
        return None
    if url.startswith(("/", "*")):
        return url
    site = _core.site(url)
    # This raises if the file is another site's.
    robots.check(site.origin, "*")
    return site.path
