"""Numbers, lists, times and outside text, as a sentence has them."""

import time
from collections.abc import Sequence

from .._core import escape_for_display, without_credentials


def safe(text: str, longest: int = 700) -> str:
    """With nothing in it that could drive a terminal or hide from the eye."""
    text = without_credentials(text)
    return escape_for_display(text if len(text) <= longest else f"{text[:longest]}...")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number(value: float) -> str:
    return f"{value:,.0f}" if value % 1 == 0 else f"{value:,.2f}"


def listed(names: Sequence[str], most: int = 4, longest: int = 60) -> str:
    words = [safe(name, longest) for name in (names if len(names) <= most + 1 else names[:most])]
    if len(words) < len(names):
        words.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def moment(seconds: float | None = None) -> str:
    """Now, by default."""
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(seconds))
