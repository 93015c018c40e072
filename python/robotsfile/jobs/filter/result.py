"""How many rows a filter kept, and why it dropped the others."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ...render.blocks import Blocks, Cell, Column, Facts, Heading, Rows
from ...render.words import counted
from ...tables.cells import in_words
from ...tables.result import Note, Result, gap, note_blocks
from ...tables.table import Table, columns_from_rows, dict_rows
from .receipt import ALLOWED, KEPT_REASONS, UNCLEAR
from .run import Outcome

_WHY = {
    ALLOWED: "robots.txt allows it",
    "no-robots-file": "the site has no robots.txt, or would not show it (any 4xx but 429)",
    "not-a-robots-file": "the site sent something else for its robots.txt, such as a web page",
    "rule": "a rule blocks one of the crawlers",
    "use-refused": "the site opts out of the use",
    UNCLEAR: "the site means to opt out, in a line that is misplaced or malformed",
    "unreachable": "the site's robots.txt could not be fetched or read",
    "unknown-site": "no verdict: the archive lacks the site",
    "no-capture-yet": "no verdict: the site's first capture is later than the date",
}
# What to do when many rows are dropped for a reason that is no wish of a site's.
_ADVICE = {
    "unknown-site": "Add the archive of the crawl that the rows came from. A subdomain is another "
    "site, and so is http beside https.",
    "no-capture-yet": "Add an archive from before those dates.",
    "unreachable": "A redirect's target may be in another file of the archive, so give them all.",
    "missing-url": "Check the URL's column, and name it with --column.",
    "invalid-url": "Check the URL's column, and name it with --column.",
    "not-json": "Write one JSON object on each line.",
    "missing-date": "Check the column that --at-column names.",
    "invalid-date": "Write each date as in 2026-06-01 or 2026-06-01T12:00:00Z.",
}
_SHARE_WORTH_ADVICE = 0.1
_WITH_VERDICT = {*KEPT_REASONS, "rule", "use-refused", UNCLEAR}


class Filtered(Result):
    """The counts cover the shards that an earlier run wrote, too."""

    title = "Filtered shards"

    def __init__(
        self, outcomes: Sequence[Outcome], subject: Mapping[str, str], notes: Sequence[Note]
    ) -> None:
        self.outcomes = outcomes
        self._subject = subject
        self._archive_notes = notes
        self._receipts = [outcome.receipt for outcome in outcomes if outcome.receipt]
        self.counts: Counter[str] = sum((one.rows_by_reason for one in self._receipts), Counter())
        self.kept = sum(receipt.kept for receipt in self._receipts)
        self.failed = len(outcomes) - len(self._receipts)

    @property
    def subject(self) -> Mapping[str, str]:
        columns = sorted({receipt.url_column for receipt in self._receipts})
        return {**self._subject, "URLs from": "; ".join(columns[:5])} if columns else self._subject

    @property
    def notes(self) -> tuple[Note, ...]:
        notes = list(self._archive_notes)
        if self.failed:
            text = f"Warning: {self.failed:,} of {counted(len(self.outcomes), 'shard')} failed."
            advice = (
                "Mend the cause and run the command again, which skips the shards that are done."
            )
            notes.insert(0, gap(text, "shard-failed", advice))
        told = {note.code for note in notes}
        for code in sorted({code for one in self._receipts for code in one.archive_gaps} - told):
            text = f"Warning: the archive was incomplete when the shards were written ({code})."
            notes.append(gap(text, code))
        total = self.counts.total()
        for reason, count in self.counts.most_common():
            if reason in _ADVICE and count > _SHARE_WORTH_ADVICE * total:
                text = (
                    f"Warning: {_share(count, total)} of the rows were dropped although their "
                    f"sites may allow them ({in_words(reason)})."
                )
                notes.append(Note(text, reason, "warning", advice=_ADVICE[reason]))
        return tuple(notes)

    @property
    def complete(self) -> bool:
        return super().complete and _WITH_VERDICT.issuperset(self.counts)

    def to_table(self) -> Table:
        """A row for each reason: kept, reason and rows."""
        rows = [(reason in KEPT_REASONS, reason, count) for reason, count in self.counts.items()]
        rows.sort(key=lambda row: (not row[0], -row[2], row[1]))
        kinds = {"kept": "flag", "reason": "text", "rows": "integer"}
        return Table(columns_from_rows(kinds, rows), self.title, self.notes, self.subject)

    def json_fields(self) -> Mapping[str, object]:
        return {
            "kept": self.kept,
            "dropped": self.counts.total() - self.kept,
            "rows": dict_rows(self.to_table()),
            "shards": map(_shard_fields, self.outcomes),
        }

    def blocks(self, limit: int) -> Blocks:
        total = self.counts.total()
        detail = f"kept {self.kept:,} of {counted(total, 'row')}"
        if total:
            detail += f" ({_share(self.kept, total)})"
        detail += f", in {counted(len(self._receipts), 'shard')}"
        if done := sum(outcome.was_done for outcome in self.outcomes):
            detail += f", {done:,} of them done before"
        if not self._receipts:
            detail = "none could be written"
        yield Heading(self.title, detail, "bad" if self.failed else "good")
        yield Facts(self.subject)
        columns = [Column(""), Column("Rows", "number"), Column("Share", "number"), Column("Why")]
        rows = [
            (
                Cell("kept", "good") if row.kept else Cell("dropped", "plain"),
                Cell(f"{row.rows:,}"),
                Cell(_share(row.rows, total)),
                Cell(_WHY.get(row.reason, f"no verdict: {in_words(row.reason)}"), code=row.reason),
            )
            for row in self.to_table()
        ]
        if rows:
            yield Rows(columns, rows)
        yield from note_blocks(self.notes, limit)


def _share(part: int, total: int) -> str:
    """It is never rounded to none or to all."""
    if 0 < part / total < 0.001:
        return "<0.1%"
    return ">99.9%" if 0.999 < part / total < 1 else f"{part / total:.1%}"


def _shard_fields(outcome: Outcome) -> dict[str, object]:
    receipt = outcome.receipt
    return {
        "name": outcome.shard.name,
        "done_before": outcome.was_done,
        "rows": receipt and receipt.rows_by_reason.total(),
        "kept": receipt and receipt.kept,
        "url_column": receipt and receipt.url_column,
        "error": outcome.error,
    }
