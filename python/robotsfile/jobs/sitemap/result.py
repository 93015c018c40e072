"""The result of `check_sitemap`, and how it is shown."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Self

from ... import _core
from ...model.verdict_table import VerdictTable, blocked_first
from ...render.blocks import Blocks, Notice
from ...render.words import counted, listed
from ...tables.result import Note

_EXTRAS = {
    "sitemap": "sitemap",
    "image": "image",
    "video": "video file",
    "hreflang": "hreflang URL",
}
_MOST_UNREADABLE_SHOWN = 3


class SitemapUrls(VerdictTable):
    """The result of `check_sitemap`: a row for each listed page, and for other blocked URLs."""

    skipped_sitemaps: tuple[str, ...] = ()
    """The sitemaps that were never asked for, because the check gave up on their hosts."""

    def _with(self, columns: _core.Columns) -> Self:
        part = super()._with(columns)
        part.skipped_sitemaps = self.skipped_sitemaps
        return part

    def _take_details_of(self, parts: Sequence[Any]) -> None:
        skipped = (url for part in parts for url in part.skipped_sitemaps)
        self.skipped_sitemaps = tuple(dict.fromkeys(skipped))

    def __reduce__(self) -> tuple[Any, ...]:
        make, arguments, state = super().__reduce__()
        return make, arguments, state | {"skipped_sitemaps": self.skipped_sitemaps}

    def json_fields(self) -> Mapping[str, object]:
        return {**super().json_fields(), "skipped_sitemaps": iter(self.skipped_sitemaps)}

    def blocks(self, limit: int) -> Blocks:
        kinds = Counter(self.storage.filter("allowed", False).values("kind"))
        if extras := [counted(kinds[kind], noun) for kind, noun in _EXTRAS.items() if kinds[kind]]:
            advice = "A crawler never reads a sitemap that is blocked." if kinds["sitemap"] else ""
            yield Notice(f"Blocked, beside pages: {listed(extras)}.", "bad", advice, role="lead")
        head = blocked_first(self.storage).slice(0, limit)
        # A column in which all the drawn rows agree is left out.
        same = [name for name in ("kind", "sitemap") if len(set(head.values(name))) < 2]
        shown = VerdictTable(self.storage, self.title, self._notes_to_show(), self.subject)
        yield from shown.verdict_blocks(limit, same)

    def _notes_to_show(self) -> list[Note]:
        """The failures that led to giving up are alike, so a few stand for them all."""
        notes = list(self.notes)
        unreadable = [note for note in notes if note.code == "unreadable-sitemap"]
        hidden = set(unreadable[_MOST_UNREADABLE_SHOWN:])
        if not (self.skipped_sitemaps and hidden):
            return notes
        text = (
            f"{counted(len(hidden), 'more sitemap')} could not be read. In Python and JSON, "
            "`notes` names those, and `skipped_sitemaps` has the ones that were not checked."
        )
        return [*(note for note in notes if note not in hidden), Note(text)]
