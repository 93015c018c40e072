"""The options that several commands share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from .sources import Sources

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

DEFAULT_AGENT = "Googlebot"


def output_format(*others: str, default: str | None = "text") -> Decorator:
    choice = click.Choice(["text", "json", "csv", "html", *others])
    return click.option(
        "-f", "--format", "form", type=choice, default=default, help="What to write."
    )


agent = click.option(
    "-a", "--agent", default=DEFAULT_AGENT, show_default=True, help="A crawler's name or header."
)
column = click.option("--column", metavar="NAME|N", help="Which column of the list to read.")


def url_list(purpose: str) -> Decorator:
    urls = click.option("--urls", "listing", metavar="FILE", help=purpose)
    return lambda command: urls(column(command))


def with_sources(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the options on how files are fetched and read, and passes them on as `sources`."""

    @click.option(
        "--dialect",
        type=click.Choice(["google", "rfc9309"]),
        default="google",
        show_default=True,
        help="How rules are read.",
    )
    @click.option("--timeout", default=10.0, show_default=True, help="Seconds for one whole fetch.")
    @click.option("--fetch-as", metavar="HEADER", help="The User-Agent header to send.")
    @wraps(command)
    def wrapper(dialect: Any, timeout: float, fetch_as: str | None, **options: Any) -> Any:
        return command(sources=Sources(dialect, timeout, fetch_as), **options)

    return wrapper
