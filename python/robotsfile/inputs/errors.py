"""Why a list, or any other file, cannot be used."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from .._core import LayoutError


class ListError(ValueError):
    """The `advice` may name options of the command line, so it is kept apart from the `problem`
    for a front end that has other advice to give."""

    def __init__(self, problem: str, advice: str = "") -> None:
        super().__init__(f"{problem}: {advice}" if advice else problem)
        self.problem = problem
        self.advice = advice

    @staticmethod
    def within(name: str, error: Exception) -> "ListError":
        """The error, led by any name of the file or sheet that it arose in."""
        lead = f"{name}: " if name else ""
        if isinstance(error, LayoutError):
            problem, advice, _ = error.args
            return ListError(lead + problem, advice)
        if isinstance(error, ListError):
            return ListError(lead + error.problem, error.advice)
        return ListError(f"{lead}{error}")

    def adding(self, remark: str) -> "ListError":
        """The error, with a remark at its end."""
        if self.advice:
            return ListError(self.problem, f"{self.advice}; {remark}")
        return ListError(f"{self.problem}; {remark}")


def why_refused(error: OSError) -> str:
    """Windows gives the same error for a folder, a file in use and one that is forbidden."""
    if sys.platform == "win32" and isinstance(error, PermissionError):
        if error.filename and os.path.isdir(error.filename):  # noqa: PTH112
            return "Is a directory"
        return "Permission denied. If it is open in Excel or another program, close it there"
    return error.strerror or str(error)


@contextmanager
def reporting_damage() -> Iterator[None]:
    """Each library has errors of its own for a file that is cut short or damaged."""
    try:
        yield
    except UnicodeError as error:
        raise ValueError(
            f"it is not text in that encoding, so pass another --encoding: {error}"
        ) from None
    except (ValueError, ImportError, MemoryError):
        raise
    except Exception as error:
        raise ValueError(f"it is damaged or cut short: {error}") from None
