"""`robotsfile report`."""

from pathlib import Path

import click

from ..tables.result import Format
from . import options
from .listing import Listing
from .output import finish, warn
from .saving import save_edit
from .sources import Sources


@click.command()
@click.argument("address", metavar="SITE")
@options.draft
@options.with_list("--urls", "The site's URLs, to say what each rule costs.")
@click.option(
    "--pages",
    type=click.IntRange(0),
    default=20,
    metavar="N",
    help="Fetch at most so many pages.  [default: 20]",
)
@click.option("--prepared-by", metavar="TEXT", help="Your name or agency, for the first page.")
@click.option(
    "--save-edited",
    "edited_name",
    metavar="FILE",
    help="Also write the robots.txt with the report's proven edits made, to a new file.",
)
@options.writes()
def report(
    address: str,
    draft: str | None,
    listing: Listing,
    pages: int,
    prepared_by: str | None,
    edited_name: str | None,
    form: Format,
    sources: Sources,
) -> None:
    """Check a whole site, and say what to do, the most costly first."""
    from ..jobs.report.checks import AT_A_TIME, Reporter

    if Path(address).is_file():
        raise click.UsageError(f"{address} is a file: name the site, and give it with --robots.")
    if edited_name:
        _require_new_file(edited_name, click.get_current_context().params["output"])
    robots = None if draft is None else sources.read_reachable(draft)
    whole = listing.read([])
    reporter = Reporter(address, robots, sources.new_client(concurrency=AT_A_TIME))
    urls = whole.table if whole else None
    weights = whole.weight if whole else None
    result = reporter.run(urls, weights, pages, progress=True, place=listing.placed)
    result.prepared_by = prepared_by
    if edited_name and result.edited:
        save_edit(edited_name, b"", result.edited.content)
    elif edited_name:
        warn(f"the report makes no edit, so {edited_name} was not written")
    finish(result, form)


def _require_new_file(name: str, output: str | None) -> None:
    path = Path(name)
    if path.exists():
        raise click.UsageError(f"{name} exists already: give --save-edited a new name.")
    if not path.parent.is_dir():
        raise click.UsageError(f"There is no folder {path.parent} to write to.")
    if output and Path(output).resolve() == path.resolve():
        raise click.UsageError(f"The report goes to {name}: give --save-edited another name.")
