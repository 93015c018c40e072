"""The parts of a diff, and their fields in JSON."""

from typing import NamedTuple

from .. import _core
from .._pickling import pickled_by_public_name
from .._types import Access
from ..render.words import safe
from .catalogue import crawler_list
from .verdict import Verdict, decision_fields

TRAINING_GROUP = "__usage_ai-training"
SIGNALS = (
    "Content-Signal",
    "Content-Usage",
    "DisallowAITraining",
    "AllowAITraining",
    TRAINING_GROUP,
)
"""The `directive` of each `RecordChange` that is about how content may be used."""


@pickled_by_public_name
class Change(NamedTuple):
    """A URL whose verdict for a crawler flips."""

    user_agent: str
    url: str
    before: Verdict
    after: Verdict


@pickled_by_public_name
class Cause(NamedTuple):
    """How many of the given URLs a rule flips, by being added to the file or removed from it.

    With weights, `weight` is their total, and `example` the most valuable.
    """

    urls: int
    added: bool
    line: int | None
    rule: str | None
    example: Change
    weight: float | None = None


@pickled_by_public_name
class Section(NamedTuple):
    """Crawlers with the same change. The lines in `examples` and `causes` are the first one's.

    `access` is before and after, or None if the work limit was reached first.
    """

    crawlers: list[str]
    access: tuple[Access, Access] | None
    examples: list[Change]
    causes: list[Cause]

    @property
    def shuts_out(self) -> bool:
        """Whether the crawlers are now blocked from the whole site."""
        return self.access is not None and self.access[1] == "none"


@pickled_by_public_name
class RecordChange(NamedTuple):
    """A changed record that decides no verdict, such as a sitemap, delay or content signal.

    `crawlers` is empty for a record of the whole file, and for the `__usage_ai-training` group.
    """

    directive: str
    crawlers: list[str]
    before: str | None
    after: str | None

    def __str__(self) -> str:
        return self._words(crawler_list(self.crawlers))

    def in_plain_words(self) -> str:
        """For a reader who may not know what the `*` group is."""
        return self._words(crawler_list(self.crawlers, star="crawlers that the file does not name"))

    def _words(self, crawlers: str) -> str:
        if self.directive == TRAINING_GROUP:
            before, after = (safe(value or "none", 300) for value in (self.before, self.after))
            subject = f"AI training preference for every crawler ({TRAINING_GROUP})"
            return f"{subject}: was {before}, now {after}"
        if not self.crawlers:
            action = "added" if self.after else "removed"
            return f"{self.directive} {action}: {self.after or self.before}"
        values = f"was {self.before or 'none'}, now {self.after or 'none'}"
        deaf = [name for name in self.crawlers if _core.identify(name).ignores_crawl_delay]
        if self.directive == "Crawl-delay" and deaf:
            whom = "all" if len(deaf) > 1 and deaf == self.crawlers else crawler_list(deaf)
            values += f" (ignored by {whom})"
        return f"{self.directive} for {crawlers}: {values}"


def _change_fields(change: Change) -> dict[str, object]:
    before, after = map(decision_fields, (change.before, change.after))
    return {"url": change.url, "before": before, "after": after}


def section_fields(section: Section) -> dict[str, object]:
    return {
        "crawlers": section.crawlers,
        "access": section.access and dict(zip(("before", "after"), section.access, strict=True)),
        "examples": list(map(_change_fields, section.examples)),
        "causes": [
            cause._asdict() | {"example": _change_fields(cause.example)} for cause in section.causes
        ],
    }
