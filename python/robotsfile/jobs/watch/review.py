"""Works out one site's alerts from what the store has seen of it since the last run."""

from collections.abc import Iterator

from ... import _core
from ..._types import Dialect
from ...client.history import file_of
from ...model.alerts import (
    Alert,
    Step,
    alert,
    is_real_file,
    is_web_page,
    shut_out,
    standing_alerts,
    step,
)
from ...model.file import RobotsFile
from ...model.quotes import ChangedLines
from ...net.response import Response
from ...net.state import Version
from ...net.store import Store
from ...render.words import moment
from ...tables.result import Note, gap
from . import states
from .events import Event, Present
from .flapping import Outcome, SiteState
from .ledger import Mark

SHUT_OUT_NOW = "shut-out-now"
STILL_DOWN = "robots-unreachable"


class SiteReview:
    """Fills `events` and `notes`, and moves the `mark` on. It compares every version since that
    mark, as another program may have stored some.

    `current` is the version that the site serves now, or None if it could not be fetched.
    """

    def __init__(self, store: Store, origin: str, mark: Mark, dialect: Dialect, tries: int) -> None:
        self._store = store
        self._origin = origin
        self._mark = mark
        self._dialect = dialect
        self._tries = tries
        self._versions, state = store.history(origin, mark.version)
        assert state
        self._state = state
        self.current = None if state.failure else state.good
        self.noticed = state.freshness.tried_at
        self.events: list[Event] = []
        self.notes: list[Note] = []

    def run(self) -> None:
        mark, now = self._mark, self._state.freshness.tried_at
        if not mark.serving.states:
            self._start_tracks()
        unseen = [row for row, one in enumerate(self._versions.packed) if one.id > mark.version]
        for index in unseen:
            version = self._versions[index]
            robots = self._file(version)
            has_earlier = mark.version > 0
            brought = step(robots, self._earlier(index)) if has_earlier else _NOTHING
            mark.version = self._versions.packed[index].id
            self._see(robots, brought, version.first_seen)
        if self._state.failure:
            self._see_failure(self._state.failure, now)
        elif self.current:
            robots = self._file(self.current)
            if not unseen:
                self._see(robots, _NOTHING, now)
            if _core.hides_rules(robots):
                self.notes.append(_hidden_rules_note(self._origin, robots))
        if mark.is_new and (latest := self._state.good):
            told = [event.alert for event in self.events]
            self._tell(standing_alerts(self._file(latest), True, told), latest.first_seen)
            mark.is_new = False
        starts = [one.flapping_since for one in (mark.serving, mark.rules)]
        since = min((time for time in starts if time is not None), default=None)
        if since is not None and not self.events:
            text = f"The robots.txt of {self._origin} has kept switching since {moment(since)}."
            self.notes.append(Note(text, "flapping", site=self._origin))
        if since is not None and self.current:
            self._note_shut_out(self._file(self.current))

    def _note_shut_out(self, robots: RobotsFile) -> None:
        """A site that flaps gives no alert for each shut-out, but the run must not pass."""
        block = _core.search_block(robots)
        if block is None or any(event.alert.rank == block.rank for event in self.events):
            return
        text = (
            f"Warning: the robots.txt of {self._origin} keeps switching, and the one served now "
            f"{block.clause}."
        )
        self.notes.append(Note(text, SHUT_OUT_NOW, "warning", site=self._origin))

    def present(self) -> Present:
        """Call it after `run`."""
        ended = set()
        if self._mark.down_since is None:
            ended.add("outage")
        if not (self._mark.serving.is_flapping or self._mark.rules.is_flapping):
            ended.add("flapping")
        if self._state.good:
            robots = self._file(self._state.good)
            if is_real_file(robots) and not is_web_page(robots):
                ended |= {"file-gone", "web-page"}
            if not _core.hides_rules(robots) and not shut_out(robots):
                ended.add("search-shut-out")
        return Present(self.noticed, ended)

    def _file(self, version: Version) -> RobotsFile:
        return file_of(version, self._dialect, self._origin)

    def _earlier(self, index: int) -> Iterator[RobotsFile]:
        """The files before one of the versions, the latest first."""
        yield from map(self._file, self._versions.before(index))
        every, _ = self._store.history(self._origin)
        ids = [one.id for one in every.packed]
        yield from map(self._file, every.before(ids.index(self._versions.packed[0].id)))

    def _start_tracks(self) -> None:
        """What the store had when the mark was made is where the site starts from."""
        mark = self._mark
        every, _ = self._store.history(self._origin) if mark.version else (self._versions, None)
        known = [row for row, one in enumerate(every.packed) if one.id <= mark.version]
        for index in reversed(known):
            version = every[index]
            robots = self._file(version)
            if not mark.serving.states:
                mark.serving.see(states.serving_state(robots), version.last_seen)
            if is_real_file(robots):
                mark.rules.see(
                    states.rules_state(robots, every.packed[index].id), version.last_seen
                )
                break
        if mark.down_since is not None:
            mark.serving.see(states.outage_state(None), mark.down_since)

    def _tell(self, found: list[Alert], seen: float) -> None:
        self.events += (Event(self._origin, one, seen, noticed=self.noticed) for one in found)

    def _see(self, robots: RobotsFile, brought: Step, seen: float) -> None:
        mark = self._mark
        self.noticed = seen
        start = len(self.events)
        rules = self._see_rules(robots, brought, seen) if is_real_file(robots) else "same"
        found = list(brought.serving)
        is_back = brought.is_back or mark.down_since is not None
        state = states.serving_state(robots)
        if mark.down_since is not None:
            text = f"robots.txt is reachable again, after an outage since {moment(mark.down_since)}"
            if not is_real_file(robots):
                text += f", and the answer is {state.words}"
            found.append(alert("outage-over", text))
            mark.down_since = None
        serving = self._see_serving(state, found, seen, is_news=rules == "changed")
        if serving == "changed" and rules == "still-flapping" and brought.rules:
            # The reader has just been told that the file has changed, and must hear how.
            self._tell(brought.rules, seen)
            mark.rules.note_reported()
        # Any of these would read as an all-clear for a site that is still shut to search.
        is_calming = (
            (is_back and serving in ("changed", "starts-flapping"))
            or "settled" in (serving, rules)
            or (rules == "changed" and mark.rules.is_flapping)
        )
        if is_calming and not mark.is_new:
            told = [event.alert for event in self.events[start:]]
            self._tell(standing_alerts(robots, False, told), seen)

    def _see_serving(
        self, state: SiteState, found: list[Alert], seen: float, is_news: bool = False
    ) -> Outcome:
        track = self._mark.serving
        outcome = track.see(_with_severity_of(state, found), seen, is_news)
        if outcome == "changed":
            self._tell(found, seen)
        elif outcome == "starts-flapping":
            self._tell([states.serving_flaps(track)], track.flapping_since or seen)
        elif outcome == "settled":
            self._tell([states.serving_settled(track)], track.since)
        return outcome

    def _see_rules(self, robots: RobotsFile, brought: Step, seen: float) -> Outcome:
        track = self._mark.rules
        reported = track.named(track.reported)
        was_as_reported = reported is None or reported is track.states[-1]
        state = self._known_state(robots) or states.rules_state(robots, self._mark.version)
        # After switches that were not reported, the reader knows an older file than the last one.
        known = []
        if reported and reported.name != state.name:
            if reported.shuts_out and track.open_version:
                known = [reported.version, track.open_version]
            elif not was_as_reported:
                known = [reported.version]
        outcome = track.see(_with_severity_of(state, brought.rules), seen)
        if outcome == "same":
            self._tell(brought.rules, seen)
        elif outcome == "changed":
            self._tell(self._changes_since(known, robots) if known else brought.rules, seen)
        elif outcome == "starts-flapping":
            if track.states[-1].shuts_out:
                self._tell(brought.rules, seen)
            left = self._file(self._store.version(track.states[-2].version))
            lines = ChangedLines(left, robots).quoted()
            self._tell([states.rules_flap(track, lines)], track.flapping_since or seen)
        elif outcome == "settled":
            untold = self._changes_since(known, robots) if known else []
            self._tell([*untold, states.rules_settled(track, not known)], track.since)
        return outcome

    def _changes_since(self, versions: list[int], robots: RobotsFile) -> list[Alert]:
        return step(robots, (self._file(self._store.version(one)) for one in versions)).rules

    def _known_state(self, robots: RobotsFile) -> SiteState | None:
        """The state, of those that the site has been in of late, in which it said the same."""
        version = self._mark.version
        for state in reversed(self._mark.rules.states):
            if state.version == version or states.says_the_same(
                self._file(self._store.version(state.version)), robots
            ):
                return SiteState(state.name, state.words, version=version)
        return None

    def _see_failure(self, failure: Response, now: float) -> None:
        """An outage has an alert when it starts, and a note for as long as it lasts."""
        origin, mark = self._origin, self._mark
        if failure.failure and failure.failure.is_ours:
            # This says nothing of the site, so it neither starts an outage nor ends one.
            self.notes.append(_our_failure_note(origin, failure.failure))
            return
        self.noticed = now
        if mark.down_since is None:
            mark.down_since = now
        cause = _core.why_unreachable(failure)
        text = (
            f"robots.txt is unreachable ({cause}, after {self._tries} tries). "
            "Google stops crawling the site while this lasts"
        )
        outcome = self._see_serving(states.outage_state(failure), [alert("outage", text)], now)
        if outcome == "changed":
            text = f"{origin} could not be compared, as it is unreachable ({cause})."
            self.notes.append(gap(text, "outage"))
        else:
            text = f"{origin} has been unreachable since {moment(mark.down_since)}."
            self.notes.append(gap(text, STILL_DOWN))


_NOTHING = Step(None, [], [])


def _with_severity_of(state: SiteState, found: list[Alert]) -> SiteState:
    severities = [state.severity, *(one.severity for one in found)]
    state.severity = min(severities, key=_core.rank_of)
    return state


def _our_failure_note(origin: str, cause: str) -> Note:
    text = f"Warning: {origin} was not checked, because the request failed on our side ({cause})."
    return gap(text, "not-fetched", "Mend the proxy or the network that this check goes through.")


def _hidden_rules_note(origin: str, robots: RobotsFile) -> Note:
    """A firewall may show crawlers a file that it hides from us, whose changes we would miss."""
    problem = _core.file_problem(robots)
    cause = problem.message if problem else "what it serves is no robots.txt"
    advice = "If a firewall turns this check away, let it in. If there are no rules, answer 404."
    return gap(f"Warning: the rules of {origin} cannot be seen: {cause}.", "rules-hidden", advice)
