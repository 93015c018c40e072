"""`robotsfile filter`."""

import signal
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from .. import _core
from .._types import Dialect
from ..inputs.archives import archive_files, read_archives
from ..inputs.paths import refuse_url
from ..jobs.filter.earlier import earlier_outputs, stale_notes
from ..jobs.filter.format import Fields
from ..jobs.filter.receipt import Receipt, fingerprint
from ..jobs.filter.result import Filtered
from ..jobs.filter.run import Criteria, Filter, Outcome
from ..jobs.filter.shards import Shard, find_shards
from ..model.captures import DAMAGE_ADVICE, DAMAGED_RECORD
from ..model.catalogue import crawler_list, crawler_names
from ..model.dates import one_moment
from ..model.site_set import outdated_notes
from ..render.progress import progress_bar
from ..render.words import counted, listed
from ..tables.result import Format, Note
from . import options
from .output import write

_TO_GO_ON = "Or pass --allow-damage to go on."


class _TakesManyArchives(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, list(_with_each_archive_marked(args)))


def _with_each_archive_marked(arguments: Sequence[str]) -> Iterator[str]:
    """A shell turns `--archive *.gz` into many arguments, where click reads one. So all up to the
    next option are archives."""
    is_among_archives = False
    for previous, argument in zip([None, *arguments], arguments, strict=False):
        if argument.startswith("-"):
            is_among_archives = argument.partition("=")[0] == "--archive"
        elif is_among_archives and previous != "--archive":
            yield "--archive"
        yield argument


@click.command("filter", cls=_TakesManyArchives)
@click.argument("names", metavar="SHARD...", nargs=-1)
@click.option(
    "--archive",
    "archives",
    metavar="PATH...",
    multiple=True,
    required=True,
    help="The stored robots.txt files: WARC files, Parquet files or stores, or folders or globs.",
)
@options.single(
    "-o", "--output", metavar="FOLDER", required=True, help="Where to write the filtered shards."
)
@options.crawler_option(
    help="All of these must be allowed: names and sets, repeated or with commas between.  "
    "[default: those for the use]"
)
@click.option(
    "--use",
    type=click.Choice(["ai-train", "ai-input", "search", "none"]),
    default="ai-train",
    show_default=True,
    help="Also drop the rows of sites that opt out of this use.",
)
@options.single("--at", metavar="DATE", help="Judge by the files of this date, not the latest.")
@options.single("--at-column", metavar="NAME", help="Judge each row as of the date in this column.")
@options.single("--column", metavar="NAME", help="The URL's column or field, such as metadata.url.")
@click.option(
    "--allow-damage",
    is_flag=True,
    help="Go on if records of the archive cannot be read, though an opt-out may be among them.",
)
@options.READING["encoding"]
@options.dialect
@click.option(
    "-f",
    "--format",
    "form",
    type=click.Choice(["text", "json", "csv", "html"]),
    default="text",
    show_default=True,
    help="How to print the summary.",
)
def filter(
    names: tuple[str, ...],
    archives: tuple[str, ...],
    output: str,
    agents: tuple[str, ...],
    use: Any,
    at: str | None,
    at_column: str | None,
    column: str | None,
    allow_damage: bool,
    encoding: str | None,
    dialect: Dialect,
    form: Format,
) -> None:
    """Keep the rows of a data set that its sites allow.

    A SHARD is a Parquet, JSON lines or CSV file, a folder of them, or a glob. Each one's kept rows
    are written to FOLDER under the same name. A row with no verdict is dropped. Nothing is fetched.

    Shards that are done are skipped, so a run that was stopped can be run again. It exits with 0
    when every shard is written.
    """
    if not names:
        raise click.UsageError("Name the shards first: all that follows --archive is an archive.")
    if at is not None and at_column is not None:
        raise click.UsageError("Give either --at or --at-column.")
    if at is not None:
        one_moment(at, "--at")
    if at_column == "":
        raise click.UsageError("--at-column needs the name of a column.")
    if not agents and use == "none":
        raise click.UsageError("With --use none, name the crawlers with -a.")
    if "://" in output:
        refuse_url(output)
    if Path(output).exists() and not Path(output).is_dir():
        raise click.UsageError(f"{output} is a file, and --output names a folder.")
    crawlers = crawler_names(agents or options.CRAWLERS_FOR_USE[use])
    fields = Fields(column, at_column, encoding)
    criteria = Criteria(crawlers, None if use == "none" else use, at, fields)
    stored = list(map(Path, archive_files(archives)))
    shards = find_shards(names, Path(output), stored)
    # Ending as Ctrl-C does leaves no partial file behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    settings = fingerprint([_core.VERSION, criteria, dialect], stored)
    Path(output).mkdir(parents=True, exist_ok=True)
    outcomes, notes = _filtered(shards, stored, criteria, dialect, settings, allow_damage)
    notes += stale_notes(Path(output), shards, settings)
    result = Filtered(outcomes, _subject(criteria, archives, output), notes)
    write(result, form)
    sys.exit(2 if result.failed else 0)


def _filtered(
    shards: list[Shard],
    archives: list[Path],
    criteria: Criteria,
    dialect: Dialect,
    settings: str,
    allow_damage: bool,
) -> tuple[list[Outcome], list[Note]]:
    """The outcome of each shard, and the notes on the archive if it had to be read."""
    done, outdated = earlier_outputs(shards, settings)
    if not allow_damage:
        _refuse_earlier_damage(done)
    if done:
        _tell(f"Skipping {counted(len(done), 'shard')}, already done.")
    if outdated:
        _tell(f"Redoing {counted(outdated, 'shard')}: the rows, archive or options have changed.")
    outcomes = {shard: Outcome(shard, receipt, was_done=True) for shard, receipt in done.items()}
    notes = []
    if left := [shard for shard in shards if shard not in done]:
        _tell(f"Reading {counted(len(archives), 'archive file')}...")
        sites = read_archives(list(map(str, archives)), dialect)
        if not allow_damage:
            _refuse_damage(sites.notes)
        notes = [*sites.notes, *outdated_notes(sites)]
        _tell(f"Filtering {counted(len(left), 'shard')} for {counted(len(sites), 'site')}...")
        with progress_bar("Rows", None) as advance:
            for outcome in Filter(sites, criteria, advance).run(left, settings):
                outcomes[outcome.shard] = outcome
                _tell(f"[{len(outcomes)}/{len(shards)}] {_in_words(outcome)}")
    return [outcomes[shard] for shard in shards], notes


def _refuse_damage(notes: Sequence[Note]) -> None:
    """With a site's latest file lost, an older one would let its pages be kept."""
    for note in notes:
        if note.code == DAMAGED_RECORD:
            raise ValueError(f"{note.statement} {note.advice} {_TO_GO_ON}")


def _refuse_earlier_damage(done: Mapping[Shard, Receipt]) -> None:
    """Shards count as done only while the archive is unchanged, so it is damaged still."""
    if count := sum(DAMAGED_RECORD in receipt.archive_gaps for receipt in done.values()):
        raise ValueError(
            "the archive has damaged records, and an earlier run filtered "
            f"{counted(count, 'shard')} by it. {DAMAGE_ADVICE} {_TO_GO_ON}"
        )


def _in_words(outcome: Outcome) -> str:
    if receipt := outcome.receipt:
        rows = counted(receipt.rows_by_reason.total(), "row")
        return f"{outcome.shard.name}: kept {receipt.kept:,} of {rows}"
    text = f"error: {outcome.shard.source}: {outcome.error}"
    if outcome.shard.output.exists():
        text += f". {outcome.shard.output} is still that of an earlier run."
    return text


def _tell(text: str) -> None:
    # A progress bar puts its own stream here, so that lines go above it.
    print(_core.escape_for_display(text), file=sys.stderr, flush=True)


def _subject(criteria: Criteria, archives: Sequence[str], output: str) -> dict[str, str]:
    as_of = criteria.at or "each site's latest capture"
    if criteria.fields.date:
        as_of = f"the date in each row's {criteria.fields.date!r}"
    return {
        "Crawlers": crawler_list([_core.identify(name).name for name in criteria.crawlers], 4),
        "Use": criteria.use or "none, so only the rules count",
        "As of": as_of,
        "Archive": listed(list(archives), 3, 200),
        "Written to": output,
    }
