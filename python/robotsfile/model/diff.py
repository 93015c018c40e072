"""What an edit changes."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from .. import _core
from .._types import Access, Dialect, Text
from ..render.blocks import Blocks, Cell, Column, Heading, Notice, Rows, more
from ..render.words import counted
from ..tables.frames import readable
from ..tables.result import Note, Result, gap, note_blocks
from ..tables.table import Table, dict_rows
from .catalogue import crawler_list, crawler_names
from .file import RobotsFile, as_file
from .provenance import describe, file_notes, source_fields
from .verdict import Verdict, decision_fields

_WORK_LIMIT = gap(
    "Warning: the work limit was reached, so there may be more changes than these.", "work-limit"
)
_NO_URLS = Table(_core.url_columns([]))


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


class _Group(NamedTuple):
    """Crawlers that obey the same groups, and paths that flip for them."""

    crawlers: list[str]
    access: tuple[Access, Access] | None
    examples: list[str]


class Diff(Result):
    """The result of `diff`. It is falsy when no verdict can differ, and iterates over `Change`s.

    `complete` is False if the work limit was reached, and then it is never falsy. `sections` has
    the changes by crawler, and `records` the changed sitemaps, delays and content signals.
    """

    __module__ = "robotsfile"
    title = "What the edit to robots.txt changes"

    def __init__(
        self,
        old: RobotsFile,
        new: RobotsFile,
        crawlers: list[str] | None = None,
        urls: Iterable[object] | None = None,
    ) -> None:
        self.old, self.new = old, new
        self.has_crawlers, self.has_urls = crawlers is not None, urls is not None
        found = _core.diff(old, new, crawlers)
        self._is_certain, self._by_fallback = found.complete, set(found.by_fallback)
        self.records = [
            RecordChange(one.directive, one.crawlers, one.before, one.after)
            for one in found.settings
        ]
        self._groups = [
            _Group(one.crawlers, one.access and (one.access.before, one.access.after), one.examples)
            for one in found.groups
        ]
        self._urls = _NO_URLS if urls is None else Table(_core.url_columns(urls))

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Format 1 kept the groups as tuples, and of the URLs only those that flip.
        if "_rows" in state:
            urls = dict.fromkeys(flip[0] for flips in state.pop("_flips") for flip in flips)
            state["_urls"] = Table(_core.url_columns(list(urls)))
            state["_groups"] = list(map(_Group._make, state.pop("_rows")))
            state |= {"_is_certain": state.pop("complete"), "_by_fallback": ()}
        vars(self).update(state)

    def _change(self, crawler: str, url: str) -> Change:
        return Change(
            crawler, url, Verdict(self.old, url, crawler), Verdict(self.new, url, crawler)
        )

    def _tables(self) -> Iterator[Table]:
        """The changes of each crawler in turn. Those of one group share their memory."""
        for group in self._groups or [_Group(["*"], None, [])]:
            urls = (
                self._urls.storage
                if self.has_urls and self._groups
                else _core.url_columns(group.examples)
            )
            flips = _core.flipped(self.old, self.new, urls, group.crawlers[0])
            columns = urls.take(flips.rows).insert(1, flips.columns)
            for name in group.crawlers:
                yield Table(columns.labelled("user_agent", name))

    def __iter__(self) -> Iterator[Change]:
        for table in self._tables():
            yield from map(self._change, table["user_agent"], table["url"])

    def __len__(self) -> int:
        return sum(map(len, self._tables()))

    def __bool__(self) -> bool:
        return bool(self._groups) or not self._is_certain

    @cached_property
    def sections(self) -> list[Section]:
        """The changes with like crawlers together, the gravest first."""
        sections: dict[object, Section] = {}
        for group in self._groups:
            examples = [self._change(group.crawlers[0], path) for path in group.examples]
            causes = self._causes(group) if self.has_urls else []
            key = (
                group.access,
                tuple((change.url, change.before.rule, change.after.rule) for change in examples),
                tuple((cause.urls, cause.added, cause.rule) for cause in causes),
            )
            if examples or causes:
                section = sections.setdefault(key, Section([], group.access, examples, causes))
                section.crawlers.extend(group.crawlers)
        return list(sections.values())

    def _causes(self, group: _Group) -> list[Cause]:
        causes = []
        for found in _core.flipped(
            self.old, self.new, self._urls.storage, group.crawlers[0]
        ).causes:
            example = self._change(group.crawlers[0], self._urls[found.first_row].url)
            decider = example.after if found.added else example.before
            causes.append(Cause(found.urls, found.added, decider.line, decider.rule, example))
        return causes

    def to_table(self) -> Table:
        """A row for each change."""
        columns = Table.concat(self._tables()).storage
        return Table(columns, "Changed verdicts", self.notes, self.subject)

    @cached_property
    def subject(self) -> dict[str, str]:
        """What was compared, by label."""
        whom = "those that were named" if self.has_crawlers else "all"
        return {"Before": describe(self.old), "After": describe(self.new), "Crawlers": whom}

    @property
    def notes(self) -> tuple[Note, ...]:
        """Whether the work limit was reached, and what is wrong with either file as a whole."""
        return (
            *[_WORK_LIMIT] * (not self._is_certain),
            *file_notes(self.old, "in the old version, "),
            *file_notes(self.new, "in the new version, "),
        )

    @property
    def has_findings(self) -> bool:
        """Whether some verdict is known to change."""
        return any(group.examples for group in self._groups) or bool(self.sections)

    def json_fields(self) -> Mapping[str, object]:
        return {
            "changed": bool(self),
            "old": source_fields(self.old),
            "new": source_fields(self.new),
            "changes": list(map(_section_fields, self.sections)),
            "records": self.records,
            "flipped_urls": chain.from_iterable(map(dict_rows, self._tables()))
            if self.has_urls
            else None,
        }

    def blocks(self, limit: int) -> Blocks:
        yield self._summary()
        yield from note_blocks(self.notes, limit)
        most = min(limit, 100)
        for section in self.sections[:most]:
            yield from self._section_blocks(section, max(10, most // 2))
        yield from more(most, len(self.sections), "crawler set")
        if self.records:
            yield Heading("Other changes")
            yield from (Notice(_record_text(record), "plain") for record in self.records[:most])
            yield from more(most, len(self.records), "change", "They are all in JSON.")

    def _summary(self) -> Notice:
        if not self:
            whom = "of these crawlers" if self.has_crawlers else "crawler"
            return Notice(f"No verdict changes, for any URL or any {whom}.", "good", role="summary")
        shut_out = [
            name
            for section in self.sections
            if section.access and section.access[1] == "none"
            for name in section.crawlers
        ]
        if shut_out:
            text = f"This edit shuts {crawler_list(shut_out, 3)} out of the whole site."
            advice = "Unless that is meant, do not publish it."
            return Notice(text, "bad", advice, role="summary")
        text = "This edit changes what crawlers may fetch."
        if not self.has_findings:
            text = "It is not known whether this edit changes a verdict."
        elif self.has_urls and not any(section.causes for section in self.sections):
            text = "None of the given URLs changes, but others can."
        return Notice(text, "mixed", "Check that each change is meant.", role="summary")

    def _section_blocks(self, section: Section, most: int) -> Blocks:
        named = [name for name in section.crawlers if name not in self._by_fallback]
        followers = [name for name in section.crawlers if name in self._by_fallback]
        if "*" in named and not self.has_crawlers:
            unnamed = _core.unnamed_crawlers(self.old, self.new)
            named[:0] = [name for name in ("Googlebot", "bingbot") if name in unnamed]
        leading = (named or followers)[:4]
        is_grave = section.access and section.access[1] == "none"
        effect = _effect(section) + " (none of the given URLs changes)" * (
            self.has_urls and not section.causes
        )
        yield Heading(crawler_list(leading), effect, "bad" if is_grave else None)
        columns = [Column("Change"), Column("Such as", "code"), Column("Was"), Column("Now")]
        rows = [_change_cells(cause.example, cause.urls) for cause in section.causes[:most]]
        yield Rows(columns, rows or list(map(_change_cells, section.examples[:most])), "stacked")
        yield from more(most, len(section.causes or section.examples), "change")
        if others := [*named, *followers][len(leading) :]:
            yield Notice(f"The same for {crawler_list(others, 30)}.")


def _effect(section: Section) -> str:
    before, after = section.access or (None, None)
    directions = {change.after.allowed for change in section.examples}
    if after == "none":
        return "now blocked from the whole site"
    if before == "none":
        return f"no longer blocked from the whole site, and may fetch {after} of it"
    if len(directions) == 1:
        return f"some URLs are now {'allowed' if True in directions else 'blocked'}"
    return "some URLs are now blocked, and others allowed"


def _change_cells(change: Change, urls: int = 0) -> list[Cell]:
    count = f"{counted(urls, 'URL')} " * bool(urls)
    now = (
        Cell(f"{count}now allowed", "good") if change.after else Cell(f"{count}now blocked", "bad")
    )
    deciders = (
        f"line {verdict.line}, {verdict.rule}" if verdict.line else verdict.grounds
        for verdict in (change.before, change.after)
    )
    return [now, Cell(change.url), *map(Cell, deciders)]


def _record_text(change: RecordChange) -> str:
    if not change.crawlers:
        action = "added" if change.after else "removed"
        return f"{change.directive} {action}: {change.after or change.before}"
    values = f"was {change.before or 'none'}, now {change.after or 'none'}"
    return f"{change.directive} for {crawler_list(change.crawlers)}: {values}"


def _change_fields(change: Change) -> dict[str, object]:
    before, after = map(decision_fields, (change.before, change.after))
    return {"url": change.url, "before": before, "after": after}


def _section_fields(section: Section) -> dict[str, object]:
    return {
        "crawlers": section.crawlers,
        "access": section.access and dict(zip(("before", "after"), section.access, strict=True)),
        "examples": list(map(_change_fields, section.examples)),
        "causes": [
            cause._asdict() | {"example": _change_fields(cause.example)} for cause in section.causes
        ],
    }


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
