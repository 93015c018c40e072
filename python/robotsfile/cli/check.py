"""`robotsfile check`."""

from collections.abc import Mapping, Sequence
from itertools import chain

import click
from click.core import ParameterSource

from ..model.batches import Use
from ..model.catalogue import crawler_list, crawler_names
from ..model.provenance import describe, file_notes
from ..model.verdict import IF_BLOCKED, Verdict, verdict_blocks
from ..model.verdict_table import GRAVEST_FIRST, tally
from ..render.blocks import Blocks, Heading, Notice, Source, Tone
from ..render.words import counted
from ..tables.result import Note, Result, note_blocks
from ..tables.table import Table, row_blocks
from . import options
from .listing import Listing
from .output import destination, leave, write
from .sources import Sources

_MOST_EXPLAINED = 6
_OTHERWISE = "read-otherwise"
_CRAWLERS_FOR_USE = {"ai-train": ("ai-training",), "ai-input": ("ai-search", "user-fetch")}


class _Checks(Result):
    """The verdicts that were asked for and, if all are on one URL, those of the common crawlers."""

    title = Verdict.title

    def __init__(self, verdicts: list[Verdict], wanted: bool) -> None:
        self._verdicts, self._wanted, first = verdicts, wanted, verdicts[0]
        self._files = list(dict.fromkeys(verdict.robots for verdict in verdicts))
        is_one_url = len({verdict.url for verdict in verdicts}) == 1
        self._others = first.robots.compare(first.url) if is_one_url else None

    @property
    def subject(self) -> Mapping[str, str]:
        crawlers = list(dict.fromkeys(verdict.crawler for verdict in self._verdicts))
        files = describe(self._files[0]) if not self._files[1:] else "each site's live robots.txt"
        return {"Crawlers": crawler_list(crawlers, 20), "Judged by": files}

    @property
    def notes(self) -> tuple[Note, ...]:
        prefixed = ((file, f"{file.url}: " * bool(self._files[1:])) for file in self._files)
        on_files = (note for file, prefix in prefixed for note in file_notes(file, prefix))
        others = (note for one in self._verdicts for note in one.notes if note.code == _OTHERWISE)
        return (*on_files, *dict.fromkeys(others))

    @property
    def has_findings(self) -> bool:
        return any(verdict.allowed != self._wanted for verdict in self._verdicts)

    def to_table(self) -> Table:
        return Table.concat(verdict.to_table() for verdict in self._verdicts)

    def json_fields(self) -> Mapping[str, object]:
        verdicts = [verdict.json_fields() for verdict in self._verdicts]
        return {"verdicts": verdicts, "crawlers": self._others and self._others.to_dicts()}

    def blocks(self, limit: int) -> Blocks:
        verdicts = sorted(self._verdicts, key=lambda verdict: verdict.allowed == self._wanted)
        if verdicts[1:] or not self._wanted:
            count = sum(verdict.allowed != self._wanted for verdict in verdicts)
            text = f"{count:,} of {counted(len(verdicts), 'verdict')}: blocked."
            if not self._wanted:
                text = f"{len(verdicts) - count:,} of {len(verdicts):,} blocked, where all must be."
            tone: Tone = "bad" if count else "good" if self.complete else "mixed"
            yield Notice(text, tone, role="summary")
        if len(verdicts) > _MOST_EXPLAINED:
            yield Heading("Verdicts")
            yield from row_blocks(
                Table.concat(one.to_table() for one in verdicts), 20 * limit, ("via", "group")
            )
        else:
            seen = []
            for block in chain.from_iterable(map(verdict_blocks, verdicts)):
                if not (isinstance(block, Source) and block in seen):
                    seen.append(block)
                    yield block
        if self._wanted and any(verdict.line and not verdict for verdict in verdicts):
            yield IF_BLOCKED
        if (
            self._others
            and len(verdicts) <= _MOST_EXPLAINED
            and self._files[0].availability == "parsed"
        ):
            counts = {key: self._others["allowed"].count(key) for key in GRAVEST_FIRST}
            yield tally(self._others.title, counts, ())._replace(tone=None)
            yield from row_blocks(self._others, limit, hidden=("rule", "reason"))
        is_said = len(verdicts) <= _MOST_EXPLAINED
        yield from note_blocks(
            (one for one in self.notes if not (is_said and one.code == _OTHERWISE)), limit
        )


@click.command()
@click.argument("urls", metavar="URL...", nargs=-1)
@options.crawlers("Googlebot")
@options.single(
    "-r",
    "--robots",
    "source",
    metavar="SOURCE",
    help="Use this robots.txt instead of fetching each host's.",
)
@options.with_list("--urls", "Check the URLs of this list, and write it back with verdicts.")
@click.option(
    "--expect",
    type=click.Choice(["allowed", "blocked"]),
    default="allowed",
    help="The verdict that passes. An outage never does.  [default: allowed]",
)
@options.archives
@click.option(
    "--use",
    type=click.Choice(["ai-train", "ai-input", "search"]),
    help="With --urls, a content signal that refuses this use counts as a block. The crawlers for "
    "that use become the default.",
)
@options.format_and_output("parquet")
def check(
    urls: Sequence[str],
    agents: tuple[str, ...],
    source: str | None,
    listing: Listing,
    expect: str,
    archives: tuple[str, ...],
    use: Use | None,
    form: str | None,
    output: str | None,
    sources: Sources,
) -> None:
    """Say whether a crawler may fetch each URL, and why."""
    if not listing.name and (archives or use):
        raise click.UsageError("--archive and --use need --urls FILE.")
    if archives and source:
        raise click.UsageError("Give either --robots or --archive.")
    if listing.site and source is None:
        raise click.UsageError("--site says where the file of --robots lives, so it needs one.")
    if (
        use
        and click.get_current_context().get_parameter_source("agents") is ParameterSource.DEFAULT
    ):
        agents = _CRAWLERS_FOR_USE.get(use, agents)
    robots = None if source is None else listing.placed(sources.read(source))
    crawlers = (
        crawler_names(agents, [robots])
        if robots
        else sources.crawlers(agents, () if archives else urls)
    )
    stored, urls = sources.stored(archives, urls) if archives else (None, urls)
    if bool(urls) == bool(listing.name):
        raise click.UsageError("Give either URLs or --urls FILE.")
    wanted = expect == "allowed"
    with destination(output, form, "csv" if listing.name else "text", ["parquet"]) as chosen:
        if listing.name or chosen == "parquet":
            from .check_list import check_list, check_parquet

            job = (
                listing,
                robots or sources.client if stored is None else stored,
                crawlers,
                use,
                wanted,
            )
            result = check_parquet(*job) if chosen == "parquet" else check_list(*job, chosen)
        else:
            judge = (robots or sources.client).check
            result = _Checks([judge(url, agent) for url in urls for agent in crawlers], wanted)
            write(result, chosen)
    leave(result)
