"""`robotsfile audit`, `sitemap`, `page` and `crawlers`."""

import sys

import click

from .. import _catalogue
from ..display import data, terminal
from . import options
from .layout import SITES
from .output import write_html, write_table, write_text
from .sources import Sources, label


@click.command()
@click.argument("sites", metavar="SITE...", nargs=-1)
@click.option("--sites", "listing", metavar="FILE", help="Audit a list, CSV or TSV of sites.")
@options.column
@click.option(
    "--crawlers",
    "choice",
    default="ai",
    show_default=True,
    help="ai, search, common, all, or names with commas between.",
)
@options.output_format("csv", "html")
@options.with_sources
def audit(
    sites: tuple[str, ...],
    listing: str | None,
    column: str | None,
    choice: str,
    form: str,
    sources: Sources,
) -> None:
    """Report which crawlers each site blocks."""
    from .._audit import Audit

    names = [*sites, *(sources.listed(listing, column, SITES) or ())]
    if not names:
        raise click.UsageError(
            f"{label(listing)} lists no site."
            if listing
            else "Give at least one SITE, or --sites FILE."
        )
    crawlers = [name.strip() for name in choice.split(",") if name.strip()]
    run = Audit(crawlers, sources.client)
    try:
        run.run(names, progress=True)
    finally:
        table = run.table()
        if form == "text":
            terminal.emit(*terminal.audit(table))
        else:
            write_table(table, form)
    if set(table["reason"]) <= {"invalid-site"}:
        raise ValueError("none of these is a site: write a domain such as example.com, or a URL")


@click.command()
@click.argument("url")
@options.agent
@options.output_format("csv", "html")
@options.with_sources
def sitemap(url: str, agent: str, form: str, sources: Sources) -> None:
    """Find the blocked URLs in sitemaps.

    URL is a site, a sitemap or a local file.
    """
    from ..net.sitemap import check_sitemap

    table = check_sitemap(url, agent, client=sources.client)
    has_gaps = any(note.startswith(("Warning", "Stopped")) for note in table.notes)
    if has_gaps and not len(table):
        raise ValueError(
            " ".join(["no URL could be read.", *table.notes[:5]]).replace("Warning: ", "")
        )
    if form == "text":
        # The reason says something new only for a row with no verdict.
        columns = table.columns if None in table["allowed"] else table.columns[:-1]
        terminal.emit(*terminal.table(table, columns=columns))
    else:
        write_table(table, form)
    verdicts = set(table["allowed"])
    if False not in verdicts and (has_gaps or None in verdicts):
        raise ValueError("no blocked URL was found, but not all could be checked")
    sys.exit(1 if False in verdicts else 0)


@click.command()
@click.argument("url")
@options.agent
@options.output_format("html")
@options.with_sources
def page(url: str, agent: str, form: str, sources: Sources) -> None:
    """Check a page's verdict, its noindex and the files it needs."""
    from ..net.page import check_page

    result = check_page(url, agent, client=sources.client)
    if form == "json":
        data.write_json(data.page(result))
    elif form == "html":
        write_html("Page check", [result])
    else:
        write_text(result)
    if not result.was_read:
        raise ValueError(f"the page could not be read ({result.response.outcome})")
    sys.exit(1 if not result.verdict or result.blocked_resources else 0)


@click.command()
@options.output_format("csv", "html")
def crawlers(form: str) -> None:
    """List the known crawlers."""
    table = _catalogue.crawlers()
    if form != "text":
        return write_table(table, form)
    columns = [
        "crawler",
        "operator",
        "purpose",
        "fallbacks",
        "ignores_global",
        "ignores_robots",
        "first_hand",
    ]
    return terminal.emit(*terminal.table(table, len(table), columns))
