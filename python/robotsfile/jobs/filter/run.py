"""Filters shards, several at a time. Each is written whole or not at all."""

import glob
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from queue import SimpleQueue
from threading import Event
from typing import IO, Any, NamedTuple

from ... import _core
from ..._waiting import next_in
from ...inputs.containers import parts_of
from ...inputs.errors import ListError, why_refused
from ...model.batches import Use
from ...model.dates import moments_of
from ...model.site_set import RobotsSet
from ...render.progress import Advance
from .format import Fields, Format
from .receipt import ALLOWED, UNCLEAR, Origin, Receipt, write_beside
from .shards import Shard
from .text import TextShard

# Each holds a few batches of up to 64 MiB.
_MOST_AT_A_TIME = 8


class Criteria(NamedTuple):
    """`at` is the one date for all rows, if there is one."""

    crawlers: list[str]
    use: Use | None
    at: str | None
    fields: Fields


class Outcome(NamedTuple):
    """A shard has a receipt if it is written, by this run or an earlier one. Otherwise `error`
    says why not."""

    shard: Shard
    receipt: Receipt | None = None
    was_done: bool = False
    error: str | None = None


class _StoppedError(Exception):
    pass


class Filter:
    def __init__(self, sites: RobotsSet, criteria: Criteria, advance: Advance) -> None:
        self._sites = sites
        self._criteria = criteria
        self._advance = advance
        self._stop = Event()
        # Judging no rows checks the options once, and not for each shard.
        sites.compare_many(
            [], criteria.crawlers, criteria.use, [] if criteria.fields.date else criteria.at
        )

    def run(self, shards: Sequence[Shard], settings: str) -> Iterator[Outcome]:
        """The outcomes come as the shards end. One that fails does not hold up the others."""
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_AT_A_TIME)) as workers:
            try:
                ended: SimpleQueue[Future[Outcome]] = SimpleQueue()
                for shard in shards:
                    workers.submit(self._outcome, shard, settings).add_done_callback(ended.put)
                for _ in shards:
                    yield next_in(ended).result()
            finally:
                self._stop.set()
                workers.shutdown(cancel_futures=True)

    def _outcome(self, shard: Shard, settings: str) -> Outcome:
        try:
            receipt = self._write(shard, Origin.of(settings, shard.source))
        except OSError as error:
            cause = why_refused(error)
            # Any other failure in reading is a ValueError by now.
            if str(error.filename) != str(shard.source):
                cause = f"{shard.output} cannot be written: {cause}"
            return Outcome(shard, error=cause)
        except (ValueError, TypeError, NotImplementedError, ImportError) as error:
            return Outcome(shard, error=str(ListError.within("", error)))
        return Outcome(shard, receipt)

    def _write(self, shard: Shard, origin: Origin) -> Receipt:
        gaps = [note.code for note in self._sites.notes if note.is_gap]
        shard.output.parent.mkdir(parents=True, exist_ok=True)
        partial = _fresh_partial(shard.output)
        try:
            with ExitStack() as stack:
                source = stack.enter_context(shard.source.open("rb"))
                form = _format_of(source, shard.source.name, self._criteria)
                receipt = Receipt(origin, Counter(), gaps, form.url_column)
                write = form.start_writing(stack.enter_context(partial.open("xb")), stack)
                self._copy_allowed(form, write, receipt.rows_by_reason)
                has_receipt = form.put_in_footer(receipt)
            if not has_receipt:
                write_beside(shard.output, receipt, partial)
            partial.replace(shard.output)
        finally:
            partial.unlink(missing_ok=True)
        return receipt

    def _copy_allowed(
        self, form: Format, write: Callable[[object], object], counts: Counter[str]
    ) -> None:
        """One batch is written while the next is read and judged."""
        crawlers, use, at, fields = self._criteria
        with ThreadPoolExecutor(1) as writer:
            writing = None
            for rows in form.batches():
                if self._stop.is_set():
                    raise _StoppedError
                dates: Any = at
                if fields.date:
                    dates = moments_of(rows.dates, f"the column {fields.date!r}")
                verdicts = self._sites.compare_many(rows.urls, crawlers, use, dates, True).storage
                by_reason = verdicts.label_counts("reason")
                for reason, count in by_reason.items():
                    counts[reason or ALLOWED] += count
                if UNCLEAR in by_reason:
                    verdicts = _without_unclear(verdicts)
                kept = rows.allowed_part(verdicts)
                if writing:
                    writing.result()
                writing = writer.submit(write, kept)
                self._advance(len(verdicts))
            if writing:
                writing.result()


def _without_unclear(verdicts: _core.Columns) -> _core.Columns:
    """By the letter such a row is allowed, but its site plainly meant to opt out."""
    reasons = enumerate(verdicts.values("reason"))
    return verdicts.blanked("allowed", {row for row, reason in reasons if reason == UNCLEAR})


def _fresh_partial(output: Path) -> Path:
    """A hidden name to write under. What a killed run left under such a name is removed."""
    stem = f".{output.name}"
    for left in output.parent.glob(f"{glob.escape(stem)}.{'[0-9a-f]' * 8}.partial"):
        left.unlink(missing_ok=True)
    return output.with_name(f"{stem}.{os.urandom(4).hex()}.partial")


def _format_of(file: IO[bytes], name: str, criteria: Criteria) -> Format:
    start = file.read(4)
    file.seek(0)
    # Even with no rows, a file of these kinds has a header.
    if not start and name.lower().endswith((".parquet", ".gz", ".zst")):
        raise ValueError("it has no bytes at all, as after a download that failed")
    parts = parts_of(file, criteria.fields.encoding, ".")
    if len(parts) != 1 or parts[0].name:
        raise ValueError("a shard must be Parquet, JSON lines or text, not a workbook or a zip")
    (part,) = parts
    if part.text:
        return TextShard(part.text(), start, name, criteria.fields)
    from .parquet import ParquetShard

    assert part.table
    return ParquetShard(part.table, criteria.fields)
