"""What an edit changes."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from .. import _core
from .._types import Access, Dialect, Text
from ..render.blocks import Blocks, Notice, more
from ..render.words import counted
from ..tables.result import Note, Result, gap, note_blocks
from ..tables.table import Table, json_rows_of
from ..tables.weights import WeightsArgument
from . import diff_display
from .catalogue import crawler_list, crawler_names
from .changes import Cause, Change, RecordChange, Section, section_fields
from .effects import Effect
from .file import RobotsFile, as_file
from .harm import Harm
from .page_list import NO_PAGES, PageList, page_list
from .provenance import describe, file_notes, source_fields, unseen_rules_notes, why_absent
from .redirects import redirect_column
from .training import OPT_OUT_LOST, opt_out_loss_note
from .verdict import Verdict
from .verdict_table import unjudged_notes

_WORK_LIMIT = gap(
    "Warning: the work limit was reached, so there may be more changes than these.", "work-limit"
)


class _Group(NamedTuple):
    """Crawlers that obey the same groups, and paths that flip for them."""

    crawlers: list[str]
    access: tuple[Access, Access] | None
    examples: list[str]

    @classmethod
    def of(cls, change: _core.GroupChange) -> "_Group":
        access = (change.access.before, change.access.after) if change.access else None
        return cls(change.crawlers, access, change.examples)


class Diff(Result):
    """The result of `diff`. It is falsy when no verdict can differ, and iterates over `Change`s.

    `effects` says what the edit costs, the worst first.
    `sections` has the changes by crawler, and `records` the changed sitemaps, delays and so on.
    `complete` is False if some of the given URLs could not be judged, as `unjudged` counts, or if
    the work limit was reached or a file was unreachable. In those two cases it is never falsy.
    """

    title = "What the edit to robots.txt changes"
    unjudged = 0
    _urls = NO_PAGES.table
    _weight = ""
    _open = NO_PAGES.open
    _headers: Mapping[str, str] = {}
    _asked = "those that were named"

    def __init__(
        self,
        old: RobotsFile,
        new: RobotsFile,
        crawlers: list[str] | None = None,
        urls: Iterable[object] | None = None,
        weights: WeightsArgument = None,
    ) -> None:
        self.old = old
        self.new = new
        self.has_crawlers = crawlers is not None
        self.has_urls = urls is not None
        self._headers = {_core.identify(header).name: header for header in crawlers or ()}
        self._asked = crawler_list(list(self._headers), 20) if crawlers else "all"
        found = _core.diff(old, new, crawlers)
        self._is_certain = found.complete
        self.records = [
            RecordChange(one.directive, one.crawlers, one.before, one.after)
            for one in found.settings
        ]
        self._groups = [_Group.of(one) for one in found.groups]
        if urls is not None:
            self._urls, self._weight, self._open, _ = page_list(urls, weights).sifted(
                old, new, crawlers or (), self._stay
            )
            self.unjudged = len(_core.uncovered_rows(old, new, self._urls.storage))
        elif weights is not None:
            raise ValueError("weights are those of URLs, so they need urls")

    def _stay(self, urls: _core.Columns, _rows: list[int]) -> list[bool]:
        """For each URL, whether no crawler's verdict on it flips."""
        flipped = {row for group in self._groups for row in self._flips(group, urls).rows}
        return [row not in flipped for row in range(len(urls))]

    @property
    def _pages(self) -> PageList:
        return PageList(self._urls, self._weight, self._open)

    def __getstate__(self) -> dict[str, Any]:
        derived = ("_harm", "_unasked_loss", "_opt_out_loss")
        state = {name: value for name, value in vars(self).items() if name not in derived}
        return state | {"_groups": [tuple(group) for group in self._groups]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Format 1 kept the groups as tuples, and of the URLs only those that flip.
        if "_rows" in state:
            urls = dict.fromkeys(flip[0] for flips in state.pop("_flips") for flip in flips)
            state["_urls"] = Table(_core.url_columns(list(urls)))
            state["_groups"] = state.pop("_rows")
            state |= {"_is_certain": state.pop("complete"), "_list_notes": ()}
        vars(self).update(state)
        self._groups = [_Group(*group) for group in state["_groups"]]

    def _change(self, crawler: str, url: str) -> Change:
        header = self._headers.get(crawler, crawler)
        before, after = (Verdict(robots, url, header) for robots in (self.old, self.new))
        return Change(crawler, url, before, after)

    def _flips(self, group: _Group, urls: _core.Columns) -> _core.Flips:
        header = self._headers.get(group.crawlers[0], group.crawlers[0])
        return _core.flipped(self.old, self.new, urls, header, self._weight or None)

    def _tables(self) -> Iterator[Table]:
        """The changes of each crawler in turn. Those of one group share their memory."""
        for group in self._groups or [_Group(["*"], None, [])]:
            urls = self._urls.storage if self.has_urls else _core.url_columns(group.examples)
            flips = self._flips(group, urls if self._groups else urls.slice(0, 0))
            columns = urls.take(flips.rows).insert(1, flips.columns)
            for name in group.crawlers:
                yield Table(columns.labelled("user_agent", name))

    def __iter__(self) -> Iterator[Change]:
        for table in self._tables():
            yield from map(self._change, table["user_agent"], table["url"])

    def __len__(self) -> int:
        return sum(map(len, self._tables()))

    def __bool__(self) -> bool:
        is_unreachable = "unreachable" in (self.old.availability, self.new.availability)
        return bool(self._groups) or not self._is_certain or is_unreachable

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
                tuple((cause.urls, cause.added, cause.rule, cause.weight) for cause in causes),
            )
            if examples or causes:
                section = sections.setdefault(key, Section([], group.access, examples, causes))
                section.crawlers.extend(group.crawlers)
        return self._worst_first(sections.values())

    def _worst_first(self, sections: Iterable[Section]) -> list[Section]:
        """Each goes by the worst effect on any of its crawlers."""
        ranks: dict[str, int] = {}
        for effect in self.effects:
            for name in effect.crawlers:
                ranks.setdefault(name.lower(), effect.rank)
        last = _core.rank_of("info")

        def rank(section: Section) -> int:
            return min(ranks.get(name.lower(), last) for name in section.crawlers)

        return sorted(sections, key=rank)

    @cached_property
    def _harm(self) -> Harm:
        """The judgement behind `effects`, `lost` and the display."""
        crawlers = None
        if self.has_crawlers:
            # A pickle of format 1 has no headers, but it has the names of those that change.
            changed = [name for group in self._groups for name in group.crawlers]
            crawlers = list(self._headers.values()) or changed
        return Harm(self.old, self.new, crawlers, self._pages)

    @property
    def effects(self) -> list[Effect]:
        """Who loses or gains access, to how much, and what that costs. The worst comes first."""
        return self._harm.effects if self._groups else []

    def _causes(self, group: _Group) -> list[Cause]:
        causes = []
        for found in self._flips(group, self._urls.storage).causes:
            (url,) = self._urls[found.first_row : found.first_row + 1]["url"]
            example = self._change(group.crawlers[0], url)
            decider = example.after if found.added else example.before
            weight = found.weight if self._weight else None
            causes.append(
                Cause(found.urls, found.added, decider.line, decider.rule, example, weight)
            )
        return causes

    @cached_property
    def lost(self) -> Table:
        """The given URLs that Googlebot, or else the crawlers that were named, can no longer reach.

        Each is there once, the most valuable first. If the list says where its URLs redirect, so
        are those that lead into a block, and `blocked_url` says where.
        """
        return self._harm.lost

    def to_table(self) -> Table:
        """A row for each change, with the list's own columns if `urls` was a table."""
        columns = _core.Columns.concat([table.storage for table in self._tables()])
        return Table(columns, "Changed verdicts", self.notes, self.subject)

    @property
    def subject(self) -> Mapping[str, str]:
        """What was compared, by label."""
        files = {"Before": describe(self.old), "After": describe(self.new)}
        return {**files, "Crawlers": self._asked, **self._urls.subject}

    @cached_property
    def _list_notes(self) -> tuple[Note, ...]:
        if not self.has_urls:
            return ()
        unjudged = unjudged_notes(self.unjudged, self._pages.row_count)
        has_redirects = redirect_column(self._urls.columns) is not None
        return (*self._urls.notes, *unjudged, *(self._harm.notes if has_redirects else ()))

    @property
    def notes(self) -> tuple[Note, ...]:
        """What was not compared, what is wrong with either file as a whole, and a lost opt-out."""
        limits = [] if self._is_certain else [_WORK_LIMIT]
        losses = [self._opt_out_loss] if self._opt_out_loss else []
        return (
            *limits,
            *losses,
            *file_notes(self.old, "in the old version, "),
            *file_notes(self.new, "in the new version, "),
            *self._unseen_rules_notes(),
            *self._list_notes,
        )

    @cached_property
    def _opt_out_loss(self) -> Note | None:
        return opt_out_loss_note(self.old, self.new)

    def _unseen_rules_notes(self) -> list[Note]:
        """Two saved web pages decide alike, but one beside a real file may hide a change."""
        notes = [*unseen_rules_notes(self.old), *unseen_rules_notes(self.new)]
        return notes if len(notes) == 1 else []

    @property
    def has_findings(self) -> bool:
        """Whether some verdict is known to change."""
        return any(group.examples for group in self._groups) or bool(self.sections)

    @cached_property
    def unnamed_crawlers(self) -> list[str]:
        """The known crawlers that change because `*` does."""
        changes = not self.has_crawlers and any("*" in one.crawlers for one in self.sections)
        return _core.unnamed_crawlers(self.old, self.new) if changes else []

    def json_fields(self) -> Mapping[str, object]:
        return {
            "changed": bool(self),
            "summary": self._headline().text,
            "effects": self.effects,
            "unasked_loss": self._unasked_loss[1] if self._unasked_loss else None,
            "old": source_fields(self.old),
            "new": source_fields(self.new),
            "changes": list(map(section_fields, self.sections)),
            "unnamed_crawlers": self.unnamed_crawlers,
            "records": self.records,
            "unjudged_urls": self.unjudged,
            "flipped_urls": json_rows_of(self._tables()) if self.has_urls else None,
        }

    def blocks(self, limit: int) -> Blocks:
        most = min(limit, 100)
        yield self._headline()
        # The headline has told of a lost opt-out.
        yield from note_blocks([note for note in self.notes if note.code != OPT_OUT_LOST], limit)
        if self._groups:
            untold = self.effects if self._overriding_notice() else self.effects[1:]
            yield from diff_display.lesser_effects(self._harm, untold, max(5, most // 4))
            yield from diff_display.lost_blocks(self.lost, self._weight, max(10, limit // 2))
        for section in self.sections[:most]:
            unnamed = self.unnamed_crawlers
            # Clicks are Google's, unless the user has said whose they are.
            followers = unnamed if "*" in section.crawlers else []
            names = {name.lower() for name in (*section.crawlers, *followers)}
            weight = self._weight if self.has_crawlers or "googlebot" in names else ""
            rows = max(10, most // 2)
            yield from diff_display.section_blocks(
                section, unnamed, rows, self.has_urls, weight, "blocked_url" in self.lost.columns
            )
        yield from more(most, len(self.sections), "crawler set")
        yield from diff_display.record_blocks(self.records, most)

    @cached_property
    def _unasked_loss(self) -> tuple[Harm, Effect] | None:
        """Someone who asks about other crawlers must still hear of a graver loss in search."""
        if not self.has_crawlers:
            return None
        harm = Harm(self.old, self.new, None, self._pages)
        worst_asked = self.effects[0].rank if self.effects else _core.rank_of("info")
        for effect in harm.effects:
            is_loss = effect.is_for_search and effect.blocks and effect.severity != "info"
            if is_loss and effect.rank < worst_asked:
                return harm, effect
        return None

    def _overriding_notice(self) -> Notice | None:
        """News that is graver than any of the `effects`, and so takes the headline."""
        if _core.hides_rules(self.new) and not _core.hides_rules(self.old):
            return diff_display.no_longer_a_file()
        if (self.old.availability, self.new.availability) == ("parsed", "no-robots-file"):
            return diff_display.file_is_gone(why_absent(self.new), self.has_findings)
        if self._unasked_loss is None:
            return None
        subject = "Beyond the crawlers that you asked about, this edit"
        return diff_display.effect_notice(*self._unasked_loss, subject)._replace(role="headline")

    def _headline(self) -> Notice:
        notice = self._verdicts_headline()
        if self._opt_out_loss is None:
            return notice
        loss = self._opt_out_loss.statement
        # A block that costs traffic is graver news, and keeps the first place.
        is_graver = self._overriding_notice() or any(one.severity != "info" for one in self.effects)
        text = f"{notice.text} {loss}" if is_graver else f"{loss} {notice.text}"
        return notice._replace(text=text, tone="bad" if notice.tone == "bad" else "mixed")

    def _verdicts_headline(self) -> Notice:
        if notice := self._overriding_notice():
            return notice
        if self.effects:
            notice = diff_display.headline(self._harm, self.records)
            return notice._replace(advice=f"{notice.advice}{self._list_remark()}")
        if self.has_findings:
            return Notice("This edit changes what crawlers may fetch.", "mixed", role="headline")
        if self or self._unseen_rules_notes():
            text = "It is not known whether this edit changes a verdict."
            return Notice(text, "mixed", role="headline")
        if not self.complete:
            text = "The two files decide alike, but the list was not checked in full."
            return Notice(text, "mixed", role="headline")
        whom = "of these crawlers" if self.has_crawlers else "crawler"
        text = f"No verdict changes, for any URL or any {whom}."
        if self.records:
            usual = (
                diff_display.ACTIONS["warning"]
                if self._opt_out_loss
                else "Other records do change."
            )
            advice = diff_display.search_remark(self.records) or usual
            return Notice(text, "mixed", advice, role="headline")
        return Notice(text, "good", role="headline")

    def _list_remark(self) -> str:
        """What the list shows, if that is nothing. It starts with a space."""
        if not self.has_urls or any(effect.urls for effect in self.effects):
            return ""
        judged = self._pages.row_count - self.unjudged
        if self.unjudged or not judged:
            given = counted(self._pages.row_count, "URL")
            return f" Only {judged:,} of the {given} given could be judged."
        if any(section.causes for section in self.sections):
            return ""
        return " None of the given URLs changes, but others can."


def harm_of(changes: Diff) -> Harm:
    """For results that tell of a diff's effects in their own words."""
    return changes._harm  # noqa: SLF001


def pages_of(changes: Diff) -> PageList:
    """The rows of a diff's list that either file could cost."""
    return changes._pages  # noqa: SLF001


def diff(
    old: RobotsFile | Text,
    new: RobotsFile | Text,
    crawlers: str | Iterable[str] | None = None,
    urls: Iterable[object] | None = None,
    weights: WeightsArgument = None,
) -> Diff:
    """Exactly which verdicts differ between two files, with an example URL for each change.

    It covers every crawler that either file names, known crawlers that follow those by fallback,
    and "*" for all others, unless `crawlers` names some. With `urls`, the changes are those of the
    given URLs that flip. `weights` has a number for each of those, such as its clicks, or names a
    column of the table that `read_urls` gives.
    """
    parsed = [file for file in (old, new) if isinstance(file, RobotsFile)]
    dialect: Dialect = parsed[0].dialect if parsed else "google"
    old, new = as_file(old, dialect), as_file(new, dialect)
    names = None if crawlers is None else crawler_names(crawlers, [old, new])
    return Diff(old, new, names, urls, weights)
