"""`robotsfile serve`."""

from contextlib import suppress

import click

from ..model.file import RobotsFile
from . import options
from .sources import Sources


@click.command()
@click.argument("source", required=False)
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", help="[default: 7626, or any free one]"
)
@click.option("--no-browser", is_flag=True, help="Print the address, and do not open it.")
@options.with_sources
def serve(source: str | None, port: int | None, no_browser: bool, sources: Sources) -> None:
    """Edit and test a robots.txt in your browser.

    It listens on this machine only, and writes no file. Ctrl-C stops it.
    """
    import threading
    import webbrowser

    from ..workbench.server import listen
    from ..workbench.session import Session

    empty = RobotsFile(b"", dialect=sources.dialect)
    robots = empty if source is None else sources.read_reachable(source)
    session = Session(robots, timeout=sources.timeout, user_agent=sources.user_agent)
    with listen(session, port) as server, suppress(KeyboardInterrupt):
        click.echo(f"The workbench is at {server.url}")
        click.echo("Ctrl-C stops it.", err=True)
        if not no_browser:
            # A browser that runs in the terminal would be waited for.
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()
