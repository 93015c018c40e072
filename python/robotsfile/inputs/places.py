"""Tells the name of a site from the name of a file."""

import os

from .. import _core

# A missing `robots.txt` is a slip, not a site in a domain called `txt`.
_FILE_ENDINGS = (".txt", ".xml", ".gz", ".bak", ".old", ".orig", ".draft", ".html", ".csv")


def is_site(source: str) -> bool:
    if _has_drive(source):
        return False
    if "://" in source:
        return True
    if source == "-" or os.path.lexists(source) or source.startswith("."):
        return False
    host = source.partition("/")[0].lower()
    # These belong to a path on Windows, or to a pattern for files.
    if "\\" in host or "*" in host:
        return False
    try:
        _core.site(source)
    except ValueError:
        return False
    return not (host.endswith(_FILE_ENDINGS) or host.startswith("robots."))


def _has_drive(source: str) -> bool:
    return source[:1].isalpha() and source[1:3] in (":/", ":\\")
