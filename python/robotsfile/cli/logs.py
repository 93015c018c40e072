"""`robotsfile logs`."""

import click

from ..tables.result import Format
from . import options
from .listing import Listing, at_site
from .output import finish
from .sources import Sources
from .wildcards import matching_files


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, callback=matching_files)
@options.single(
    "-r",
    "--robots",
    "source",
    metavar="SOURCE",
    required=True,
    help="Today's robots.txt, or a draft to see what it would have saved.",
)
@click.option(
    "--verify", is_flag=True, help="Fetch the addresses that operators publish, to find impostors."
)
@click.option(
    "--ranges",
    metavar="CRAWLER=FILE",
    multiple=True,
    help="Take a crawler's addresses from a file. It can be repeated.",
)
@options.single(
    "--log-format", metavar="FORMAT", help="The server's own log_format or LogFormat string."
)
@options.single("--keep", metavar="FILE", help="The pages that no proposed rule may block.")
@options.SITE
@options.store("Judge each request by the version of its time, from this store.", required=False)
@options.writes()
@options.with_sources
def logs(
    files: tuple[str, ...],
    source: str,
    verify: bool,
    ranges: tuple[str, ...],
    log_format: str | None,
    keep: str | None,
    site: str | None,
    store: str | None,
    form: Format,
    sources: Sources,
) -> None:
    """Find which crawlers came, who broke the rules, and where crawling is wasted.

    A FILE is the access log of a server or CDN, as lines, JSON or CSV. It may be compressed with
    gzip or Zstandard, and - is standard input.
    """
    from ..jobs.logs.check import check_logs

    if "-" in files and "-" in (source, keep):
        raise ValueError("standard input can be read only once")
    robots = at_site(sources.read_reachable(source), site)
    kept = Listing(sources, keep, site, {}).read([robots])
    result = check_logs(
        files,
        robots,
        verify=verify,
        ranges=_files_by_crawler(ranges),
        log_format=log_format,
        keep=kept.table if kept else None,
        store=store,
        client=sources.client if verify else None,
    )
    host_notes = [note for note in result.notes if note.code == "several-hosts"]
    if host_notes and site is None:
        raise ValueError(f"{host_notes[0]} Say which is its site with --site, or pass --site any")
    result.notes = tuple(note for note in result.notes if note not in host_notes)
    finish(result, form)


def _files_by_crawler(ranges: tuple[str, ...]) -> dict[str, list[str]]:
    files: dict[str, list[str]] = {}
    for value in ranges:
        crawler, _, file = value.partition("=")
        if not (crawler and file):
            raise click.UsageError("--ranges takes CRAWLER=FILE, as in Googlebot=googlebot.json.")
        files.setdefault(crawler, []).append(file)
    return files
