"""The states that a site can switch between, and the words for a site that does."""

from ... import _core
from ...model.alerts import Alert, alert, alerts, is_real_file, is_web_page
from ...model.diff import Diff
from ...model.file import RobotsFile
from ...net.response import Response
from ...render.words import listed
from .flapping import SiteState, Track

_FILE = "file"
_OUTAGE = "outage"
_WHAT_NEXT = "You will hear again when it settles, or if anything else changes"


def serving_state(robots: RobotsFile) -> SiteState:
    if is_real_file(robots):
        return SiteState(_FILE, "the file")
    if is_web_page(robots):
        words = "a web page"
    elif robots.availability == "parsed" or robots.response is None:
        words = "something that is no robots.txt"
    else:
        words = robots.response.outcome
    return SiteState("hidden" if _core.hides_rules(robots) else "missing", words)


def outage_state(failure: Response | None) -> SiteState:
    return SiteState(_OUTAGE, f"an outage ({failure.outcome})" if failure else "an outage", "error")


def rules_state(robots: RobotsFile, version: int) -> SiteState:
    """Its words say what it blocks, if it shuts out search."""
    block = _core.search_block(robots)
    if block is None:
        return SiteState(str(version), "", version=version)
    return SiteState(str(version), block.clause, block.severity, version, shuts_out=True)


def says_the_same(one: RobotsFile, other: RobotsFile) -> bool:
    """Whether a change from either file to the other is worth no alert."""
    if _core.fingerprint(one.content) == _core.fingerprint(other.content):
        return True
    forth = Diff(one, other)
    return not (forth or alerts(forth) or alerts(Diff(other, one)))


def serving_flaps(track: Track) -> Alert:
    states = track.flaps_between
    text = (
        f"robots.txt keeps switching between {listed([one.words for one in states], 4, 200)}, "
        f"and the last check got {states[-1].words}."
    )
    if any(one.name == _OUTAGE for one in states):
        text += " Google stops crawling the site during each outage."
    if any(one.name not in (_FILE, _OUTAGE) for one in states):
        text += " Whenever a crawler gets no file, every URL is allowed."
    return _flapping(f"{text} Have the server, its cache and its firewall checked", track)


def rules_flap(track: Track, lines: str) -> Alert:
    states = track.flaps_between
    # A file that was served only once was an incident, and is no part of the pattern.
    states = [one for one in states if one.has_recurred]
    text = f"robots.txt keeps switching between {len(states)} versions."
    if states[-1].shuts_out:
        text += f" The one served now {states[-1].words}."
    elif shut := [one.words for one in states if one.shuts_out]:
        text += f" One of them {shut[0]}."
    text += " Check that all the site's servers have the same file"
    if any(one.shuts_out for one in states):
        text += ", and that no deployment publishes that of a staging site"
    return _flapping(text, track, lines)


def _flapping(text: str, track: Track, lines: str = "") -> Alert:
    severity = min((one.severity for one in track.flaps_between), key=_core.rank_of)
    return alert("flapping", f"{text}. {_WHAT_NEXT}", lines, severity)


def serving_settled(track: Track) -> Alert:
    state = track.states[-1]
    text = f"robots.txt has stopped switching, and the last {track.checks:,} checks all got "
    if state.name == _FILE:
        return alert("settled", text + state.words)
    cost = (
        "Google stops crawling while this lasts"
        if state.name == _OUTAGE
        else "Every URL is allowed"
    )
    return alert("settled", f"{text}{state.words}. {cost}", severity=state.severity)


def rules_settled(track: Track, is_as_reported: bool) -> Alert:
    which = (
        "the one that was last reported"
        if is_as_reported
        else "the same one, which has changed since the last alert"
    )
    text = f"robots.txt has stopped switching between versions. The last {track.checks:,} checks"
    return alert("settled", f"{text} all got {which}")
