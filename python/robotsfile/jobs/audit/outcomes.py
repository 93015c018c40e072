"""How one row of an audit reads."""

from ...render.blocks import Cell, Tone
from ...tables.cells import in_words
from ...tables.row import Row

_SYMBOLS: dict[str, tuple[Tone, str]] = {
    "blocked-by-name": ("bad", "✕"),
    "blocked-by-fallback": ("bad", "↳"),
    "blocked-by-global": ("bad", "✱"),
    "open": ("good", "✓"),
    "no-robots-file": ("good", "○"),
    "unreachable": ("mixed", "?"),
    "invalid-site": ("mixed", "∅"),
    "work-limit": ("mixed", "…"),
}
_CELLS = {
    reason: Cell(in_words(reason), tone, symbol=symbol)
    for reason, (tone, symbol) in _SYMBOLS.items()
}
_RESTRICTED = {
    "same": Cell("partly restricted, as Googlebot is", "plain", symbol="="),
    "worse": Cell("more restricted than Googlebot", "mixed", symbol="<"),
    "better": Cell("less restricted than Googlebot", "good", symbol=">"),
    "different": Cell("other rules than Googlebot", "mixed", symbol="≠"),
    None: Cell("partly restricted", "plain", symbol="◐"),
}
OPEN_BY_FAULT = Cell("open, but only as robots.txt is broken", "mixed", symbol="!")
NOT_ASKED = Cell("not asked", "plain", symbol="·")


def outcome(row: Row) -> Cell:
    if row.reason == "partly-restricted":
        return _RESTRICTED[row.versus_search]
    if row.access == "none" and row.versus_search == "same":
        return Cell("blocked, as Googlebot is", "bad", symbol="■")
    if row.reason == "open" and row.versus_search == "better":
        return _RESTRICTED["better"]
    return _CELLS[row.reason]
