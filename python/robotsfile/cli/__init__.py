"""The `robotsfile` command: arguments and exit codes."""

import io
import os
import re
import sys
from importlib import import_module

import click

from .._core import VERSION, escape_for_display, redact

# A command's module is imported only when it is run, which keeps start-up short.
_COMMANDS = {name: name for name in ("check", "show", "lint", "diff")}
_COMMANDS |= dict.fromkeys(("block", "allow", "tidy"), "edit")
_COMMANDS |= {name: name for name in ("verify", "audit", "sitemap", "page", "crawlers")}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = _COMMANDS.get(cmd_name)
        return getattr(import_module(f".{module}", __name__), cmd_name) if module else None

    def invoke(self, ctx: click.Context) -> None:
        """click would exit with 1 on Ctrl-C or a closed pipe, which here means "blocked"."""
        if not sys.stdout:
            raise click.UsageError("Standard output is closed.")
        try:
            try:
                super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except KeyboardInterrupt:
            ctx.exit(130)
        except BrokenPipeError:
            # Python flushes once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(141)
        except click.UsageError as error:
            # It may quote an argument that is a URL with a password.
            message = re.sub(
                r"[^\s'\"(/]+:[^\s@/]*@", "", escape_for_display(error.format_message())
            )
            raise click.UsageError(message, error.ctx) from None
        except (OSError, ValueError, ImportError, MemoryError) as error:
            click.echo(f"error: {escape_for_display(_cause(error))}", err=True)
            ctx.exit(2)


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{redact(str(error.filename))}: {error.strerror}"
    return str(error) or "out of memory"


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="robotsfile")
def main() -> None:
    """Test, validate and compare robots.txt files, deciding as Google does.

    A SOURCE is a file, - for standard input, or a site's URL.

    \b
    Exit 0: all was checked, and is allowed, clean or unchanged.
    Exit 1: blocked, findings or changed.
    Exit 2: not all could be checked, or the command could not do its job.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal gets what it can show. A file or pipe gets UTF-8, whatever the locale is.
        if sys.stdout.isatty():
            sys.stdout.reconfigure(errors="backslashreplace")
        else:
            sys.stdout.reconfigure(
                encoding="utf-8", errors="surrogateescape", newline="", write_through=False
            )
