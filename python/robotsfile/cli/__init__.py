"""The `robotsfile` command: arguments and exit codes."""

import atexit
import errno
import gc
import io
import os
import re
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import click

from .._core import VERSION, escape_for_display, redact
from ..inputs.errors import why_refused

# Each command's example, by the job that it is for.
_JOBS = {
    "Test a file": {
        "serve": "robots.txt",
        "check": "/search/about --robots robots.txt -a GPTBot",
        "show": "robots.txt",
        "lint": "draft.txt --diff --unsafe-fixes",
        "crawlers": "--format csv",
    },
    "Change a file": {
        "diff": "robots.txt draft.txt --urls pages.csv --weight Clicks",
        "block": "robots.txt -a ai-training --diff",
        "unblock": "robots.txt -a GPTBot --diff",
        "allow": "robots.txt -a search --path /search/help --diff",
        "tidy": "robots.txt --diff",
        "verify": "robots.txt expectations.csv",
    },
    "Check a live site": {
        "report": "example.com -o report.html",
        "sitemap": "example.com --robots draft.txt",
        "page": "example.com/shoes",
        "logs": "access.log --robots example.com",
    },
    "Follow many sites": {
        "audit": "example.com -a ai-training",
        "watch": "example.com --store robots.db",
        "history": "example.com --store robots.db",
    },
    "Build a data set": {
        "filter": "shards/ --archive robots.warc.gz -o kept/ --at-column date",
    },
}
EXAMPLES = {name: example for job in _JOBS.values() for name, example in job.items()}
_CREDENTIALS = r"[^\s'\"(/]+:[^\s@/]*@"


class _Commands(click.Group):
    def main(self, args: Sequence[str] | None = None, *others: Any, **options: Any) -> Any:
        """On Windows, click would expand `*`, `$NAME` and `%NAME%` in every argument, rules and
        URLs included. The arguments that are files expand their own patterns."""
        if args is None and sys.platform == "win32":
            from .wildcards import with_home_folder

            args = list(map(with_home_folder, sys.argv[1:]))
        # click expands only the arguments that it reads by itself.
        return super().main(args, *others, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(EXAMPLES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """A command's module is imported only when it is run, which keeps start-up short."""
        if cmd_name not in EXAMPLES:
            return None
        module = import_module(f".{cmd_name}", __name__)
        command: click.Command = getattr(module, cmd_name)
        command.epilog = f"\b\nExample:\n  robotsfile {cmd_name} {EXAMPLES[cmd_name]}"
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for job, names in _JOBS.items():
            rows = []
            for name in names:
                if command := self.get_command(ctx, name):
                    rows.append((f"{name:8}", command.get_short_help_str(80)))
            with formatter.section(job):
                formatter.write_dl(rows)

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
        except click.UsageError as error:
            # It may quote an argument that is a URL with a password.
            message = re.sub(_CREDENTIALS, "", escape_for_display(error.format_message()))
            raise click.UsageError(message, error.ctx) from None
        except (OSError, ValueError, ImportError, MemoryError) as error:
            if _is_closed_pipe(error):
                # Python flushes once more as it exits.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                ctx.exit(141)
            click.echo(f"error: {escape_for_display(_cause(error))}", err=True)
            ctx.exit(2)
        except (click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except Exception as error:
            # Python would exit with 1, which a script takes for a finding.
            click.echo(f"error: {_own_fault(error)}", err=True)
            ctx.exit(2)


def _own_fault(error: Exception) -> str:
    """The error's message is left out, since it may quote a secret."""
    import traceback
    from pathlib import Path

    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(frame.filename).name}, line {frame.lineno}"
    return f"robotsfile {VERSION} has a bug ({type(error).__name__} in {place}). Please report it."


def _is_closed_pipe(error: Exception) -> bool:
    # Windows reports it as an invalid argument.
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return not (error.filename or error.winerror)
    return isinstance(error, BrokenPipeError)


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{redact(str(error.filename))}: {why_refused(error)}"
    # A MemoryError has no message.
    return str(error) or "out of memory"


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="robotsfile")
def main() -> None:
    """Test, validate and compare robots.txt files, deciding as Google does.

    A SOURCE is a robots.txt: a file, a site's URL, or - for standard input. For a command's options
    and an example, run robotsfile COMMAND --help.

    \b
    Exit 0: all was checked, and is allowed, clean or unchanged.
    Exit 1: blocked, findings or changed.
    Exit 2: not all could be checked, or the command could not do its job.
    """
    # Python would look for garbage once more as it exits, which takes a tenth of a short command.
    atexit.register(gc.freeze)
    # The library's warnings only repeat notes that a command shows anyway.
    warnings.filterwarnings("ignore", module="robotsfile")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal gets what it can show. A file or pipe gets UTF-8, whatever the locale is.
        if sys.stdout.isatty():
            sys.stdout.reconfigure(errors="backslashreplace")
        else:
            sys.stdout.reconfigure(
                encoding="utf-8", errors="surrogateescape", newline="", write_through=False
            )
    if isinstance(sys.stderr, io.TextIOWrapper) and not sys.stderr.isatty():
        # Both streams may go to one file, which must not mix encodings or line ends.
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
