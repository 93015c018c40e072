"""Numbers, lists, times and outside text, as a sentence has them."""

import time
from collections.abc import Sequence

from .._core import escape_for_display, without_credentials


def safe(text: str, longest: int = 700) -> str:
    """Takes out passwords, and spells out what could drive a terminal or hide from the eye."""
    text = without_credentials(text)
    return escape_for_display(text if len(text) <= longest else f"{text[:longest]}...")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number(value: float) -> str:
    return f"{value:,.0f}" if value % 1 == 0 else f"{value:,.2f}"


def listed(names: Sequence[str], most: int = 4, longest: int = 60) -> str:
    """Joins names as in "a, b and 3 more". One name over `most` is shown rather than counted."""
    if len(names) > most + 1:
        words = [safe(name, longest) for name in names[:most]]
        words.append(f"{len(names) - most:,} more")
    else:
        words = [safe(name, longest) for name in names]
    if not words:
        return ""
    leading = ", ".join(words[:-1])
    last = words[-1]
    if leading and last:
        return f"{leading} and {last}"
    return leading or last


def percentage(part: float, whole: float) -> str:
    """Only none is 0%, and only all is 100%."""
    if 0 < part < whole / 100:
        return "under 1%"
    if whole * 0.99 < part < whole:
        return "over 99%"
    return f"{part / whole:.0%}"


def day(seconds: float) -> str:
    """Writes a date in UTC, as in 2 Mar 2026."""
    return time.strftime("%d %b %Y", time.gmtime(seconds)).lstrip("0")


def period(first: float, last: float) -> str:
    return day(first) if day(first) == day(last) else f"{day(first)} to {day(last)}"


def moment(seconds: float | None = None) -> str:
    """Writes a time in UTC, which is the present one unless it is given."""
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(seconds))
