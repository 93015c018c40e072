"""Puts the library's technical phrases in words for someone who has never written a robots.txt."""

import re
from urllib.parse import unquote

# An ASCII escape stays, since decoding it would hide a space or change what the address means.
_ESCAPED_LETTERS = re.compile(r"(?:%[89A-F][0-9A-F])+", re.IGNORECASE)
_ONE_PAGE = re.compile(r"URLs that match (/[^\s*]*)\$(?=[.,;:]?(?: |$))(?!(?:,| and) [/*\d])")
_ENDLESS_REDIRECTS = re.compile(r"(?<=[Rr]edirects) do not reach a file within \d+ hops")


def readable(text: str) -> str:
    """Shows the letters of an address as a browser does."""
    return _ESCAPED_LETTERS.sub(_letters, text)


def _letters(escapes: re.Match[str]) -> str:
    letters = unquote(escapes[0])
    return letters if letters.isalnum() else escapes[0]


def plainly(text: str) -> str:
    text = _ONE_PAGE.sub(lambda match: page_called(match[1]), text)
    return _ENDLESS_REDIRECTS.sub(" lead on and on, and never to the file", text)


def page_called(path: str) -> str:
    return "the home page" if path == "/" else f"the page {readable(path)}"


def place_called(pattern: str) -> str:
    """What a rule with this pattern is for."""
    if pattern == "/":
        return "the whole site"
    if pattern.endswith("$") and "*" not in pattern:
        return page_called(pattern.removesuffix("$"))
    return readable(pattern)
