"""The answer for one URL and one crawler."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from .. import _core
from ..render.blocks import Blocks, Facts, Heading, Notice, Source, Tone
from ..tables.result import Note, Result, note_blocks
from ..tables.table import Table, columns_from_rows
from .catalogue import SEARCH_CRAWLERS, crawler_list, names_several
from .extend import extends_core_class
from .provenance import describe, file_notes, is_draft, source_fields
from .records import Rule
from .source import source_lines

if TYPE_CHECKING:
    from .effects import Effect
    from .file import RobotsFile

_DECISION = {
    "allowed": "flag",
    "line": "integer",
    "rule": "category",
    "reason": "category",
    "group": "category",
    "via": "category",
}
IF_BLOCKED = Notice(
    "Blocking stops crawling, not indexing: the URL can still be listed in search results. "
    "To let a crawler in, narrow the deciding rule or add a longer Allow."
)


@extends_core_class
class Verdict(_core.Verdict, Result):
    """Whether a crawler may fetch a URL, and why. It is truthy when allowed, and prints as a
    sentence.

    `RobotsFile.check` makes one. Made directly, it judges the URL's path whatever its host is.
    """

    title = "robots.txt check"

    if TYPE_CHECKING:
        # Rust defines this. The stub of the core cannot name the class that it gives.
        @property
        def robots(self) -> "RobotsFile": ...

    @property
    def matches(self) -> list[Rule]:
        """Every `Rule` of the group that matches, the winner first."""
        return list(map(Rule.from_core, _core.matching_rules(self)))

    @property
    def subject(self) -> Mapping[str, str]:
        return {"Judged by": describe(self.robots)}

    @property
    def notes(self) -> tuple[Note, ...]:
        """Why the verdict may mislead, as when the file is a web page."""
        notes = _warnings(self)
        if caveat := _core.operator_caveat(self):
            notes.append(Note(f"{caveat}.", "read-otherwise"))
        return tuple(notes)

    @property
    def has_findings(self) -> bool:
        """Whether the URL is blocked."""
        return not self.allowed

    def to_table(self) -> Table:
        """The verdict as one row."""
        row = (self.url, self.crawler, *decision_fields(self).values())
        kinds = {"url": "text", "user_agent": "category", **_DECISION}
        return Table(columns_from_rows(kinds, [row]), self.title, self.notes, self.subject)

    def blocks(self, limit: int) -> Blocks:
        heading, *explanation = verdict_blocks(self)
        yield heading
        yield from note_blocks(_warnings(self), limit)
        yield from explanation
        yield from advice_blocks([self])

    def json_fields(self) -> Mapping[str, object]:
        return {
            "url": self.url,
            "user_agent": self.crawler,
            **decision_fields(self),
            "path": self.path,
            "matches": self.matches,
            "note": caveat_of(self),
            "robots": source_fields(self.robots),
        }


def _warnings(verdict: Verdict) -> list[Note]:
    """A set or a list passes for one unknown crawler, unless the file has a group of that name."""
    notes = file_notes(verdict.robots)
    user_agent = _core.user_agent_of(verdict)
    if verdict.via != "own" and names_several(user_agent):
        text = f"Warning: {user_agent!r} names several crawlers, but was read as the name of one."
        notes.append(Note(text, "unknown-crawler", "warning", advice="Use compare, or name one."))
    return notes


def caveat_of(verdict: Verdict) -> str | None:
    """Why the crawler may not do as the verdict says."""
    caveats = _core.operator_caveat(verdict), _core.identify(verdict.crawler).caveat
    return "; ".join(filter(None, caveats)) or None


def decision_fields(verdict: Verdict) -> dict[str, object]:
    return {name: getattr(verdict, name) for name in _DECISION}


def verdict_blocks(verdict: Verdict) -> Blocks:
    """The verdict and its explanation, without notes."""
    url = verdict.url or "/"
    # A path by itself cannot be mistaken for a URL of the live site.
    in_draft = is_draft(verdict.robots) and not url.startswith("/")
    whom = crawler_list([verdict.crawler])
    if in_draft:
        whom += ", in a draft"
    tone: Tone = "good" if verdict.allowed else "bad"
    badge = "Allowed" if verdict.allowed else "Blocked"
    if (
        _core.identify(verdict.crawler).is_training_group
        and verdict.robots.availability == "parsed"
    ):
        badge = _opt_out_badge(verdict)
    yield Heading(f"{url}  for {whom}", tone=tone, badge=badge)
    yield _facts(verdict, in_draft)
    if verdict.line:
        yield _deciding_lines(verdict, verdict.line, tone)


def _opt_out_badge(verdict: Verdict) -> str:
    if not verdict.via:
        return "No opt-out"
    return "Training permitted" if verdict.allowed else "Training refused"


def _facts(verdict: Verdict, in_draft: bool) -> Facts:
    facts = {"Because": verdict.grounds}
    if verdict.via:
        facts["Group"] = _group_choice(verdict)
    if verdict.line and (effect := effect_of(verdict)):
        facts["Cost"] = _cost(verdict, effect)
    if verdict.robots.response or in_draft:
        facts["Source"] = describe(verdict.robots)
    if operator_caveat := _core.operator_caveat(verdict):
        facts["But"] = operator_caveat
    if caveat := _core.identify(verdict.crawler).caveat:
        facts["Note"] = f"{verdict.crawler}: {caveat}"
    return Facts(facts)


def effect_of(verdict: Verdict) -> "Effect | None":
    """What it costs that the URL is blocked, or None if it is allowed."""
    from .effects import effect_from

    found = _core.verdict_effect(verdict)
    return None if found is None else effect_from(found)


def blocked_engines(verdict: Verdict) -> list[str]:
    """Those of Google's and Bing's crawlers that may not fetch the verdict's URL."""
    return [name for name in SEARCH_CRAWLERS if not verdict.robots.can_fetch(verdict.path, name)]


def advice_blocks(verdicts: Sequence[Verdict]) -> Blocks:
    """How to lift a block, unless each is a choice that costs nothing."""
    blocked = (verdict for verdict in verdicts if verdict.line and not verdict.allowed)
    if any(_core.has_value(verdict.crawler) or blocked_engines(verdict) for verdict in blocked):
        yield IF_BLOCKED


def _cost(verdict: Verdict, effect: "Effect") -> str:
    from .effects import SEARCH_UNAFFECTED

    cost = effect.cost
    if effect.is_for_search:
        return f"The rule {effect.text}. {cost}" if effect.shuts_out else cost
    engines = blocked_engines(verdict)
    if not engines:
        return f"{cost} {SEARCH_UNAFFECTED}."
    if effect.extent in ("images", "routine"):
        return cost
    return f"The URL is blocked for {_core.who(engines)} too, which may cost search traffic."


def _group_choice(verdict: Verdict) -> str:
    """Which group the crawler obeys, and why."""
    if _core.other_name_used(verdict):
        return f"{verdict.group}, another name in the header, as no group names {verdict.crawler}"
    if _core.identify(verdict.crawler).is_training_group:
        return f"{verdict.group}, the shared opt-out from AI training, which is for every crawler"
    if verdict.via == "own":
        return f"{verdict.group}, which names the crawler"
    if verdict.via == "fallback":
        return f"{verdict.group}, the fallback for {verdict.crawler}, which has no group of its own"
    return "*" if verdict.crawler == "*" else f"*, as no group names {verdict.crawler}"


def _deciding_lines(verdict: Verdict, decider: int, tone: Tone) -> Source:
    """The deciding line among its neighbours, its group's first line, and the rules that lost."""
    losers = [rule.line for rule in verdict.matches[1:9]]
    around = (_core.deciding_group_line(verdict) or 0, decider - 1, decider, decider + 1)
    lines = source_lines(verdict.robots, [*around, *losers])
    for number in losers:
        lines[number] = lines[number]._replace(tone="plain", remark="matches, but is outranked")
    lines[decider] = lines[decider]._replace(tone=tone, remark="decides")
    return Source([line for line in lines.values() if line.text or line.comment])
