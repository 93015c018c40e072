"""Tables whose rows are verdicts, or count them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self

from .. import _core
from ..render.blocks import Blocks, Heading, Rows, Tone
from ..render.words import counted, listed
from ..tables.frames import index_of
from ..tables.result import Note, gap, note_blocks
from ..tables.table import Table, row_blocks

GRAVEST_FIRST = (False, None, True)
_MOST_FLAG_COLUMNS = 6
_IF_BLOCKED = "To open a blocked URL, narrow its rule or add a longer Allow."
_COUNTED = {
    "unknown-site": ("No verdict for {}: the set has no file for the site.", ""),
    "unreachable-sites": ("{} blocked, as the stored robots.txt is a failed fetch.", ""),
    "no-verdict": (
        "{} could not be judged.",
        "Each is missing, not a URL, on another site than the file, or has no crawler.",
    ),
}


def tally(title: str, counts: Mapping[bool | None, int], notes: Sequence[Note]) -> Heading:
    words = {False: "blocked", True: "allowed", None: "with no verdict"}
    parts = [f"{counts[key]:,} {words[key]}" for key in words if counts[key] or key is False]
    gaps = {note.code for note in notes if note.is_gap}
    tone: Tone = "bad" if counts[False] else "mixed" if gaps else "good"
    if gaps and not counts[False] + counts[True]:
        return Heading(title, "nothing could be checked", tone)
    # An outage has its own remedy, which its note gives.
    advice = _IF_BLOCKED * bool(
        counts[False] and not gaps & {"robots-unreachable", "unreachable-sites"}
    )
    return Heading(title, ", ".join(parts), tone, advice=advice)


def _counted(code: str, count: int) -> list[Note]:
    text, advice = _COUNTED[code]
    note = gap(text.format(counted(count, "URL")), code, advice)
    note.rows = count
    return [note] * bool(count)


def unjudged_notes(count: int, total: int | None = None) -> list[Note]:
    return (
        [gap("The list has no URLs.", "empty-list")]
        if total == 0
        else _counted("no-verdict", count)
    )


def counted_notes(judged: _core.Judged, files: object) -> list[Note]:
    """A set has too many files for a note on each that is unreachable."""
    unreachable = judged.unreachable * isinstance(files, _core.SiteSet)
    return [
        *_counted("unknown-site", judged.unknown),
        *_counted("unreachable-sites", unreachable),
        *(
            Note(f"{habit}, so it may decide some of these URLs the other way.", "read-otherwise")
            for habit in judged.departures
        ),
    ]


def summed_notes(notes: Iterable[Note]) -> tuple[Note, ...]:
    """Each note once, and those that count rows with their totals."""
    notes = list(notes)
    totals = {code: sum(note.rows for note in notes if note.code == code) for code in _COUNTED}
    others = dict.fromkeys(note for note in notes if not note.rows)
    return (*others, *(note for code in totals for note in _counted(code, totals[code])))


def unclashing(names: list[str], taken: Iterable[str]) -> list[str]:
    """For columns that are added to a list, whose own they must not hide."""
    own = {name.strip().casefold() for name in taken}
    while own & set(map(str.casefold, names)):
        names = [f"robots_{name}" for name in names]
    return names


def renaming_notes(name: str, usual: str) -> list[Note]:
    text = f"Warning: the list has a column of ours already, so the new verdicts are in {name!r}."
    return [Note(text, "renamed-columns", "warning")] * (name != usual)


def refuse_ambiguous(urls: object, findings: Callable[[list[str]], int]) -> None:
    """A list passes only if it does however its lines are read."""
    if isinstance(urls, Table) and (pairs := urls.other_readings):
        as_read, otherwise = (findings(list(side)) for side in zip(*pairs, strict=True))
        if otherwise > as_read:
            raise ValueError(
                f"{urls.subject['List']}: it matters where the URL ends in lines such as "
                f"{_core.redact(pairs[0][0])[:100]!r}: add a heading row, "
                "or put only URLs in the list"
            )


def verdict_rows(table: Table, limit: int, hidden: Sequence[str] = ()) -> Blocks:
    """Beside a long URL there is no room for a reason that the rule already gives."""
    flags = [
        name for name, kind in table.storage.kinds.items() if kind == "flag" and name != "allowed"
    ]
    if len(flags) > _MOST_FLAG_COLUMNS:
        rows = zip(*(table[:limit][name] for name in flags), strict=True)
        whom = [_blocked_for(dict(zip(flags, row, strict=True))) for row in rows]
        column = _core.Columns({"blocked_for": "text"}, [whom + [None] * (len(table) - len(whom))])
        return row_blocks(Table(table.storage.insert(2, column)), limit, hidden=flags)
    if flags:
        names = {name: f"allowed_{name}" if name in flags else name for name in table.columns}
        return row_blocks(
            Table(table.storage.select(names)), limit, hidden, {names[name]: name for name in flags}
        )
    is_plain = {"url", "reason"} <= {*table.columns} and {*table[:limit]["reason"]} <= {
        "rule",
        "no-matching-rule",
    }
    return row_blocks(table, limit, hidden=[*hidden, *["reason"] * is_plain])


def _blocked_for(verdicts: Mapping[str, bool | None]) -> str:
    blocked, allowed = (
        [name for name in verdicts if verdicts[name] is flag] for flag in (False, True)
    )
    if len(blocked) <= len(allowed):
        return listed(blocked, 4)
    return f"all but {listed(allowed, 4)}" if allowed else "all"


def blocked_first(columns: _core.Columns) -> _core.Columns:
    return _core.Columns.concat([columns.filter("allowed", value) for value in GRAVEST_FIRST])


class VerdictTable(Table):
    """A table with a verdict in each row. It has a note if some rows have none."""

    def __init__(
        self,
        columns: _core.Columns | Sequence[tuple[str, str, Sequence[Any]]],
        title: str = "",
        notes: Iterable[str] = (),
        subject: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(columns, title, notes, subject)
        others = summed_notes(note for note in self.notes if note.code != "no-verdict")
        unknown = sum(note.rows for note in others if note.code == "unknown-site")
        self.notes = (*others, *unjudged_notes(self.storage.count("allowed", None) - unknown))

    def _with(self, columns: _core.Columns) -> Self:
        """How many of a slice's rows are of unknown sites is not known."""
        notes = [note for note in self.notes if note.code != "unknown-site"]
        return type(self)(columns, self.title, notes, self.subject)

    def for_list(self, urls: object, weights: str | Iterable[Any] | None) -> "VerdictTable":
        """With what is known of the list that was judged, and a column of its weights."""
        columns, notes, subject = self.storage, self.notes, dict(self.subject)
        if isinstance(urls, Table):
            notes, subject = (*notes, *urls.notes), subject | dict(urls.subject)
        if weights is not None:
            from ..tables.weights import weights_of

            name, values = weights_of(urls, weights, len(self))
            columns = columns.insert(
                len(self.columns), _core.Columns({"weight": "float"}, [values])
            )
            subject["Weight"] = name
        table = VerdictTable(columns, self.title, notes, subject)
        table.pandas_index = index_of(urls)
        return table

    @property
    def has_findings(self) -> bool:
        return self.storage.count("allowed", False) > 0

    def blocks(self, limit: int) -> Blocks:
        return self.verdict_blocks(limit)

    def verdict_blocks(self, limit: int, hidden: Sequence[str] = ()) -> Blocks:
        """The parts to draw, less some columns."""
        counts = {value: self.storage.count("allowed", value) for value in GRAVEST_FIRST}
        heading = tally(self.title, counts, self.notes)
        if "weight" in self.columns:
            from .losses import Losses

            losses = Losses(self.subject.get("Weight", "weight"))
            verdicts = list(zip(self["allowed"], self["line"], self["rule"], strict=True))
            losses.add(self["url"], self["weight"], [None], [verdicts])
            yield heading._replace(detail=f"{heading.detail}; {losses.share()} blocked")
            yield from losses.blocks(limit)
            heading = Heading("Every URL")
        yield heading
        # If only some rows are drawn, they must be the ones that matter.
        rows = Table(blocked_first(self.storage)) if len(self) > limit else self
        yield from verdict_rows(rows, limit, hidden) if rows else ()
        yield from note_blocks(self.notes, limit)


class Coverage(Table):
    """How many URLs each rule decides."""

    def blocks(self, limit: int) -> Blocks:
        amounts = self[self.columns[-1]]
        most = max([1, *amounts])
        for block in super().blocks(limit):
            if isinstance(block, Rows):
                bars = [
                    (*cells, last._replace(tone=cells[2].tone, share=max(amount, 0) / most))
                    for (*cells, last), amount in zip(block.rows, amounts, strict=False)
                ]
                block = block._replace(rows=bars)
            yield block
