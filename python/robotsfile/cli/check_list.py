"""`robotsfile check --urls`."""

import sys
from collections.abc import Iterator
from typing import cast

import click

from .. import _core
from .._extras import require
from ..inputs.sheet import Batch, Sheet
from ..inputs.whole_list import NOT_A_PAGE, NOT_UTF8
from ..jobs.lists.checked import CheckedList
from ..jobs.lists.judge import Judge
from ..model.file import RobotsFile
from ..model.redirects import redirect_column
from ..render.progress import progress_bar
from ..tables.cells import in_words
from ..tables.result import Format, note_blocks
from .listing import Listing
from .output import warn, write


def check_list(listing: Listing, judge: Judge, form: str, is_live: bool) -> CheckedList:
    """`is_live` says that each site's file is fetched."""
    if form == "parquet":
        require("pyarrow", "parquet")
        judge = judge._replace(is_combined=len(judge.crawlers) > 1 or judge.use is not None)
        if judge.is_combined and listing.reading["weight"]:
            raise click.UsageError("With Parquet output, --weight takes one crawler and no --use.")
    # Rows that scroll by on the terminal are progress enough.
    with (
        listing.open() as sheet,
        progress_bar("Checking URLs", None, not sys.stdout.isatty()) as advance,
    ):

        def advancing() -> Iterator[Batch]:
            for batch in sheet.batches(_needed_columns(sheet) if form == "parquet" else None):
                advance(len(batch.rows))
                yield batch

        files = [judge.files] if isinstance(judge.files, RobotsFile) else []
        result = CheckedList(sheet, listing.of_one_host(advancing(), sheet.name, files), judge)
        if form == "parquet":
            _write_parquet(result)
        else:
            write(result, cast("Format", form))
    _sum_up(result, form)
    if any(note.code == "not-utf8" for note in result.notes):
        raise ValueError(f"{sheet.name}: {NOT_UTF8}")
    if is_live and 0 < result.counts.total() == result.counts[None]:
        raise ValueError(
            f"{sheet.name} has no URL that could be checked: a bare path needs --robots"
        )
    return result


def _needed_columns(sheet: Sheet) -> list[int] | None:
    """Parquet output copies the columns that play no part. With weights all do, to find repeats."""
    if sheet.reader.weight_column is not None:
        return None
    redirect = redirect_column(sheet.reader.names)
    return sheet.reader.read_columns + ([] if redirect is None else [redirect])


def _write_parquet(result: CheckedList) -> None:
    from pyarrow import ArrowException

    from ..jobs.lists.parquet import write_parquet

    try:
        write_parquet(result, sys.stdout.buffer)
    except ArrowException as error:
        raise ValueError(f"{result.sheet.name}: {error}") from None


def _sum_up(result: CheckedList, form: str) -> None:
    """Says on standard error what a file of rows has no place for."""
    if form == "text":
        return
    click.echo(_core.escape_for_display(result.summary().detail), err=True)
    if reasons := result.unjudged_reasons.most_common():
        counts = ", ".join(f"{in_words(reason)} ({count:,})" for reason, count in reasons)
        click.echo(f"Why some have no verdict: {counts}.", err=True)
    for note in result.notes:
        if form == "csv" and note.code == NOT_A_PAGE:
            click.echo(note, err=True)
        elif form == "json" and note.code == "redirect-blocked":
            warn(note.statement)
    blocks = list(result.losses.blocks(50)) if result.losses and form in ("csv", "parquet") else []
    if form == "parquet":
        blocks += note_blocks(result.notes, 50)
    if blocks:
        from ..render.terminal import write_text

        write_text(blocks, sys.stderr, "JSON has them all.")
