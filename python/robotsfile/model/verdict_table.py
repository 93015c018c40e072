"""Tables whose rows are verdicts, or count them."""

from collections.abc import Iterable, Mapping

from .. import _core
from ..render.blocks import Blocks, Heading, Rows, Tone
from ..render.words import counted
from ..tables.result import Note, gap, note_blocks
from ..tables.table import Table, row_blocks

GRAVEST_FIRST = (False, None, True)
_IF_BLOCKED = "To open a blocked URL, narrow its rule or add a longer Allow."


def tally(title: str, counts: Mapping[bool | None, int], complete: bool) -> Heading:
    words = {False: "blocked", True: "allowed", None: "with no verdict"}
    parts = [f"{counts[key]:,} {words[key]}" for key in words if counts[key] or key is False]
    tone: Tone = "bad" if counts[False] else "good" if complete else "mixed"
    return Heading(title, ", ".join(parts), tone, advice=_IF_BLOCKED * bool(counts[False]))


def unjudged_notes(count: int) -> list[Note]:
    if not count:
        return []
    text = f"{counted(count, 'URL')} could not be judged."
    return [gap(text, "no-verdict", "Each is missing, not a URL, or on another site.")]


def verdict_rows(table: Table, limit: int) -> Blocks:
    """Beside a long URL there is no room for a reason that the rule already gives."""
    is_plain = "url" in table.columns and {*table[:limit]["reason"]} <= {"rule", "no-matching-rule"}
    return row_blocks(table, limit, hidden=["reason"] * is_plain)


def blocked_first(columns: _core.Columns) -> _core.Columns:
    return _core.Columns.concat([columns.filter("allowed", value) for value in GRAVEST_FIRST])


class VerdictTable(Table):
    """A table with a verdict in each row."""

    @classmethod
    def of(
        cls, columns: _core.Columns, title: str, notes: Iterable[Note], subject: Mapping[str, str]
    ) -> "VerdictTable":
        """With a note if some rows have no verdict."""
        return cls(
            columns, title, [*notes, *unjudged_notes(columns.count("allowed", None))], subject
        )

    @property
    def has_findings(self) -> bool:
        return self.storage.count("allowed", False) > 0

    def blocks(self, limit: int) -> Blocks:
        counts = {value: self.storage.count("allowed", value) for value in GRAVEST_FIRST}
        yield tally(self.title, counts, self.complete)
        # If only some rows are drawn, they must be the ones that matter.
        rows = Table(blocked_first(self.storage)) if len(self) > limit else self
        yield from verdict_rows(rows, limit)
        yield from note_blocks(self.notes, limit)


class Coverage(Table):
    """How many URLs each rule decides."""

    def blocks(self, limit: int) -> Blocks:
        busiest = max([1, *self["urls"]])
        for block in super().blocks(limit):
            if isinstance(block, Rows):
                bars = [
                    (*cells, count._replace(tone=cells[-1].tone, share=urls / busiest))
                    for (*cells, count), urls in zip(block.rows, self[:limit]["urls"], strict=True)
                ]
                block = block._replace(rows=bars)
            yield block
