"""What an edit changes."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from . import _core
from ._catalogue import crawler_names
from ._core import Verdict
from ._displayed import Displayed
from ._file import RobotsFile, as_file
from ._frames import readable
from ._records import Access, Dialect, Text
from ._table import Table

_CHANGES = {
    "user_agent": "category",
    "url": "text",
    "allowed_before": "flag",
    "line_before": "integer",
    "rule_before": "category",
    "allowed_after": "flag",
    "line_after": "integer",
    "rule_after": "category",
}


class Change(NamedTuple):
    """A URL whose verdict for a crawler flips."""

    user_agent: str
    url: str
    before: Verdict
    after: Verdict


class Cause(NamedTuple):
    """How many of the given URLs a rule flips, by being added to the file or removed from it."""

    urls: int
    added: bool
    line: int | None
    rule: str | None
    example: Change


class Section(NamedTuple):
    """Crawlers with the same change. The lines in `examples` and `causes` are the first one's.

    `access` is before and after, or None if the work limit was reached first.
    """

    crawlers: list[str]
    access: tuple[Access, Access] | None
    examples: list[Change]
    causes: list[Cause]


class RecordChange(NamedTuple):
    """A changed sitemap, delay or content signal. `crawlers` is empty for a sitemap."""

    directive: str
    crawlers: list[str]
    before: str | None
    after: str | None


class Diff(Displayed):
    """The result of `diff`. It is falsy when no verdict can differ, and iterates over `Change`s.

    `complete` is False if the work limit was reached, and then it is never falsy. `sections` has
    the changes by crawler, and `records` the changed sitemaps, delays and content signals.
    """

    __module__ = "robotsfile"

    def __init__(
        self,
        old: RobotsFile,
        new: RobotsFile,
        crawlers: list[str] | None = None,
        urls: Iterable[object] | None = None,
    ) -> None:
        self.old, self.new = old, new
        self.has_crawlers, self.has_urls = crawlers is not None, urls is not None
        self._rows, records, self.complete = _core.diff(old, new, crawlers)
        self.records = [RecordChange(*record) for record in records]
        self._flips = [
            [] if urls is None else _core.flipped(old, new, urls, names[0])
            for names, _, _ in self._rows
        ]

    def _change(self, crawler: str, url: str) -> Change:
        return Change(
            crawler, url, Verdict(self.old, url, crawler), Verdict(self.new, url, crawler)
        )

    def _urls(self) -> Iterator[tuple[list[str], list[str]]]:
        for (names, _, examples), flips in zip(self._rows, self._flips, strict=True):
            yield names, [flip[0] for flip in flips] if self.has_urls else examples

    def __iter__(self) -> Iterator[Change]:
        for names, urls in self._urls():
            yield from (self._change(name, url) for name in names for url in urls)

    def __len__(self) -> int:
        return sum(len(names) * len(urls) for names, urls in self._urls())

    def __bool__(self) -> bool:
        return bool(self._rows) or not self.complete

    @property
    def sections(self) -> list[Section]:
        """The changes with like crawlers together, the gravest first."""
        sections: dict[object, Section] = {}
        for (names, access, paths), flips in zip(self._rows, self._flips, strict=True):
            examples = [self._change(names[0], path) for path in paths]
            causes = self._causes(names[0], flips)
            likeness = (
                access,
                tuple((change.url, change.before.rule, change.after.rule) for change in examples),
                tuple((cause.urls, cause.added, cause.rule) for cause in causes),
            )
            if examples or causes:
                section = sections.setdefault(likeness, Section([], access, examples, causes))
                section.crawlers.extend(names)
        return list(sections.values())

    def _causes(self, crawler: str, flips: list[tuple[str, bool, bool, int | None]]) -> list[Cause]:
        first_urls = {flip[1:]: flip[0] for flip in reversed(flips)}
        causes = []
        for key, count in Counter(flip[1:] for flip in flips).most_common():
            _, added, line = key
            example = self._change(crawler, first_urls[key])
            rule = (example.after if added else example.before).rule
            causes.append(Cause(count, added, line, rule, example))
        return causes

    def to_table(self) -> Table:
        """A row for each change."""
        rows = (
            (agent, url, old.allowed, old.line, old.rule, new.allowed, new.line, new.rule)
            for agent, url, old, new in self
        )
        return Table._from_rows(_CHANGES, rows, "Changed verdicts")


def diff(
    old: RobotsFile | Text,
    new: RobotsFile | Text,
    crawlers: str | Iterable[str] | None = None,
    urls: Iterable[object] | None = None,
) -> Diff:
    """Exactly which verdicts differ between two files, with an example URL for each change.

    It covers every crawler that either file names, known crawlers that follow those by fallback,
    and "*" for all others, unless `crawlers` names some. With `urls`, the changes are those of the
    given URLs that flip.
    """
    parsed = [file for file in (old, new) if isinstance(file, RobotsFile)]
    dialect: Dialect = parsed[0].dialect if parsed else "google"
    old, new = as_file(old, dialect), as_file(new, dialect)
    names = None if crawlers is None else crawler_names(crawlers)
    return Diff(old, new, names, None if urls is None else readable(urls))
