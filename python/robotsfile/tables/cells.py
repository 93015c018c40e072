"""How a table's values read to a person, by the name of their column."""

from typing import Any

from ..render.blocks import Cell, Column, Tone
from ..render.words import capitalised, moment, number

WORDS = {
    "rule": "a rule matches",
    "no-matching-rule": "no rule matches",
    "no-matching-group": "no group applies",
    "no-robots-file": "no robots.txt",
    "robots-file-itself": "robots.txt itself",
    "missing-url": "no URL given",
    "invalid-url": "not a URL",
    "invalid-site": "not a site",
    "out-of-scope": "on another site",
    "not-json": "the line is no JSON object",
    "not-utf8": "not UTF-8",
    "line-break-in-url": "a line break in the URL",
    "unknown-site": "site not in the set",
    "parsed": "with a file",
    "use-refused": "the site refuses the use",
    "not-a-robots-file": "something else in place of robots.txt",
    "unclear-opt-out": "an opt-out that is misplaced or malformed",
    "no-capture-yet": "no capture by that date",
    "missing-date": "no date given",
    "invalid-date": "not a date",
    "several-urls": "several URLs in one",
    "ambiguous-url": "unclear where the URL ends",
    "extra-cells": "more cells than headings",
    "not-checked": "past the limit of hosts",
    "work-limit": "too intricate to tell",
    "blocked-by-name": "blocked by name",
    "blocked-by-fallback": "blocked with another crawler",
    "blocked-by-global": "blocked through *",
    "control-token": "AI opt-out name",
    "user-fetch": "fetches for a user",
    "seo": "SEO tool",
    "legacy": "retired",
}
_HEADINGS = {
    "allow": "Kind",
    "ignores_global": "Skips *",
    "ignores_robots": "Disobeys",
    "first_hand": "Confirmed",
    "allowed": "Verdict",
    "url": "URL",
    "urls": "URLs",
    "robots_url": "File",
    "versus_search": "Beside Googlebot",
    "robots_fetches": "Read robots.txt",
    "lastmod": "Last modified",
}
_ACCESS: dict[str, Tone] = {"all": "good", "some": "mixed", "none": "bad"}


def column_of(name: str, kind: str) -> Column:
    words = name.replace("allowed_", "verdict_").replace("_", " ")
    heading = _HEADINGS.get(name, capitalised(words))
    if kind in ("integer", "float"):
        return Column(heading, "number")
    is_code = name.startswith(("rule", "url", "pattern", "example"))
    return Column(heading, "code" if is_code else "text")


def in_words(code: str) -> str:
    return WORDS.get(code) or code.replace("ai-", "AI ").replace("-", " ")


def cell_of(name: str, value: Any) -> Cell:
    """The first word of the column's name decides how the value is shown."""
    match name.partition("_")[0], value:
        case "allowed", None:
            return Cell("no verdict", "plain", "None")
        case _, None:
            return Cell("")
        case "allowed", bool():
            return Cell("allowed", "good") if value else Cell("blocked", "bad")
        case "allow", bool():
            return Cell("Allow" if value else "Disallow", code=str(value))
        case _, bool():
            return Cell("yes" if value else "no")
        case "access", "all" | "some" | "none":
            return Cell(value, _ACCESS[value])
        case "versus", str():
            return Cell(value, "mixed" if value in ("worse", "different") else None)
        case "reason" | "purpose" | "availability", str():
            return Cell(in_words(value), code=value)
        case "crawler", "*":
            return Cell("any other (*)", code=value)
        case "crawl", float():
            return Cell(f"{value:g} s")
        case "first" | "last", _ if hasattr(value, "timestamp"):
            return Cell(moment(value.timestamp()))
        case _, int() | float() if not name.startswith(("line", "status")):
            return Cell(number(value))
    return Cell(value.decode(errors="replace") if isinstance(value, bytes) else str(value))
