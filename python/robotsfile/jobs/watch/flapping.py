"""Tells a site that has changed from one that keeps switching between the same few states."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

from ... import _core
from ..._types import Severity

_DAY = 86_400
_MEMORY_SECONDS = 60 * _DAY
_MOST_STATES = 8
_RETURNS_TO_FLAP = 3
_CHECKS_TO_SETTLE = 5
_CHECKS_TO_SETTLE_ON_ERROR = 3
_LONGEST_SILENCE_SECONDS = 7 * _DAY

Outcome = Literal["same", "changed", "starts-flapping", "still-flapping", "settled"]


@dataclass
class SiteState:
    """A way to answer, such as a 404, or one of a site's files, which `version` then names.

    `words` describe it, and `severity` is that of the worst alert that it has caused.
    `longest_stay` counts checks. `has_recurred` means that the site has come back to it before.
    """

    name: str
    words: str
    severity: Severity = "info"
    version: int = 0
    shuts_out: bool = False
    last_seen: float = 0
    longest_stay: int = 0
    was_left: bool = False
    has_recurred: bool = False


@dataclass
class Track:
    """The states that a site has been in of late, the present one last.

    It has been in that one `since` a time, for so many `checks`. `returns` has the start of each
    absence from a state that it came back to. `reported` names the state that was last reported,
    and `open_version` is the last reported version that did not shut out search.
    """

    states: list[SiteState] = field(default_factory=list)
    since: float = 0
    checks: int = 0
    has_returned: bool = False
    returns: list[float] = field(default_factory=list)
    flapping_since: float | None = None
    reported: str = ""
    open_version: int = 0

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> Self:
        track = cls(**fields)
        track.states = [SiteState(**state) for state in fields.get("states", [])]
        return track

    @property
    def is_flapping(self) -> bool:
        return self.flapping_since is not None

    @property
    def flaps_between(self) -> list[SiteState]:
        since = self.flapping_since
        return [] if since is None else [one for one in self.states if one.last_seen >= since]

    def named(self, name: str) -> SiteState | None:
        return next((state for state in self.states if state.name == name), None)

    def see(self, found: SiteState, now: float, is_news: bool = False) -> Outcome:
        """Notes one check. A move that `is_news` for another reason is never taken for flapping."""
        self._forget(now)
        state = self.named(found.name) or found
        state.words, state.version = found.words, found.version
        state.severity = min(state.severity, found.severity, key=_core.rank_of)
        if self.states and state is self.states[-1]:
            outcome = self._stay(state, now)
        else:
            outcome = self._move(state, now, is_return=state is not found and not is_news)
        state.last_seen = now
        if outcome not in ("same", "still-flapping"):
            self.note_reported()
        return outcome

    def note_reported(self) -> None:
        """The reader has been told of the present state."""
        state = self.states[-1]
        self.reported = state.name
        if not state.shuts_out:
            self.open_version = state.version

    def _forget(self, now: float) -> None:
        start = now - _MEMORY_SECONDS
        self.returns = [time for time in self.returns[-_RETURNS_TO_FLAP:] if time >= start]
        recent = [state.name for state in self.states[-_MOST_STATES:] if state.last_seen >= start]
        kept = {*recent, self.reported, *(state.name for state in self.states[-1:])}
        self.states = [state for state in self.states if state.name in kept]

    def _move(self, state: SiteState, now: float, is_return: bool) -> Outcome:
        outcome = self._return(state, now) if is_return else "changed"
        if state.was_left:
            state.has_recurred = True
        if self.states:
            left = self.states[-1]
            left.was_left = True
            # The calm before a site began to switch says nothing of its rhythm.
            if self.has_returned:
                left.longest_stay = max(left.longest_stay, self.checks)
        self.states = [*(one for one in self.states if one is not state), state]
        self.since, self.checks, self.has_returned = now, 1, is_return
        return outcome

    def _return(self, state: SiteState, now: float) -> Outcome:
        self.returns.append(self.since)
        # The end of a state that was seen only once may be an edit that was taken back.
        if not self.states[-1].was_left:
            return "changed"
        # To lose search traffic again, after a good week, is too costly to pass over.
        if state.shuts_out and now - state.last_seen > _LONGEST_SILENCE_SECONDS:
            return "changed"
        # A second shut-out is an incident of its own, whatever else the site switches between.
        if state.shuts_out and not state.has_recurred:
            return "changed"
        if self.is_flapping:
            return "still-flapping" if state in self.flaps_between else "changed"
        if len(self.returns) < _RETURNS_TO_FLAP:
            return "changed"
        # Returns after unrelated faults add up too, so both ends of this switch must be habits.
        if not (state.has_recurred and self.states[-1].has_recurred):
            return "changed"
        self.flapping_since = self.returns[-_RETURNS_TO_FLAP]
        return "starts-flapping"

    def _stay(self, state: SiteState, now: float) -> Outcome:
        """A site has settled when it stays far longer than it did while it was switching."""
        self.checks += 1
        if not self.is_flapping:
            return "same"
        least = _CHECKS_TO_SETTLE_ON_ERROR if state.severity == "error" else _CHECKS_TO_SETTLE
        is_known = state.name == self.reported
        patience = _MEMORY_SECONDS if is_known else _LONGEST_SILENCE_SECONDS
        if self.checks < max(least, 3 * state.longest_stay) and now - self.since < patience:
            return "same"
        self.flapping_since = None
        # The next move is reported in full, and a return after that is flapping again.
        self.returns = [now]
        return "settled"
