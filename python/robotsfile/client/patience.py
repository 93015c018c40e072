"""When one check of a site gives up on a host, and what it then leaves unfetched."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from .. import _core
from ..net.response import Response
from ..render.words import counted, listed
from ..tables.result import Note, gap

SLOW_SECONDS = 1.0
_FAILURES_IN_A_ROW = 12
_FAILURES_IN_A_ROW_OF_A_SOUND_HOST = 24
_SLOW_FAILURES_OF_A_HOST = 40
_SLOW_FAILURES_OF_SILENT_HOSTS = 64
# These fault one document or one link, and say nothing of the host's health.
_NOT_THE_HOSTS_FAULT = ("private-address", "undecodable", "partial-content")


@dataclass
class _Host:
    answers: int = 0
    failures: int = 0
    slow_failures: int = 0
    failures_in_a_row: int = 0


def host_failed(response: Response) -> bool:
    """A 404 or a 403 is an answer, and shows that the host is alive."""
    if failure := response.failure:
        return failure.kind not in _NOT_THE_HOSTS_FAULT
    return response.status == 429 or (response.status or 0) >= 500


class Patience:
    """Tallies the fetches of one kind of document, which `noun` names, by origin.

    Each kind has its own tally, since a site whose sitemaps hang may serve its pages well.
    """

    def __init__(self, noun: str, is_home: Callable[[str], bool]) -> None:
        self._noun = noun
        self._is_home = is_home
        self._hosts: defaultdict[str, _Host] = defaultdict(_Host)
        self._slow_failures_of_silent_hosts = 0
        self._failures: list[Response] = []
        self.skipped: list[str] = []
        """The URLs that were never asked for."""

    def record(self, origin: str, response: Response, seconds: float) -> None:
        host = self._hosts[origin]
        if not host_failed(response):
            host.answers += 1
            host.failures_in_a_row = 0
            return
        self._failures.append(response)
        host.failures += 1
        host.failures_in_a_row += 1
        failure = response.failure
        if seconds >= SLOW_SECONDS or (failure and failure.kind == "timeout"):
            host.slow_failures += 1
            if self._is_silent(origin):
                self._slow_failures_of_silent_hosts += 1

    def failures_in_a_row(self, origin: str) -> int:
        return self._hosts[origin].failures_in_a_row

    def allows(self, origin: str, under_way: Mapping[str, int]) -> bool:
        """Whether to ask the host for more. `under_way` counts the unfinished fetches by origin.

        Those count as failures until they end, so a limit is never overshot by another wait.
        """
        host = self._hosts[origin]
        is_mostly_sound = host.answers > host.failures
        most = _FAILURES_IN_A_ROW_OF_A_SOUND_HOST if is_mostly_sound else _FAILURES_IN_A_ROW
        if host.failures_in_a_row + under_way.get(origin, 0) >= most:
            return False
        hangs_often = 4 * host.slow_failures >= host.answers + host.failures
        if hangs_often and host.slow_failures >= _SLOW_FAILURES_OF_A_HOST:
            return False
        # No one host fails often if an index spreads its sitemaps over hundreds that hang.
        room = _SLOW_FAILURES_OF_SILENT_HOSTS - self._slow_failures_of_silent_hosts
        return room > sum(under_way.values()) or not self._is_silent(origin)

    def _is_silent(self, origin: str) -> bool:
        """Whether it has never answered. The user's own site is never lost for others' faults."""
        return not (self._hosts[origin].answers or self._is_home(origin))

    def notes(self) -> list[Note]:
        """One note for all that was skipped, however many hosts it is on."""
        if not self.skipped:
            return []
        origins = list(dict.fromkeys(_core.site(url).origin for url in self.skipped))
        outcomes = Counter(response.outcome for response in self._failures)
        commonest, count = outcomes.most_common(1)[0]
        cause = commonest if count == len(self._failures) else f"most often {commonest}"
        were = "was" if len(self.skipped) == 1 else "were"
        text = (
            f"Warning: gave up on {listed(origins, 2, 100)} after {len(self._failures):,} failed "
            f"fetches ({cause[:300]}), so {counted(len(self.skipped), self._noun)} {were} not "
            f"checked: {listed(self.skipped, 1, 200)}."
        )
        if all(response.failed_on_our_side for response in self._failures):
            advice = "This says nothing of the site. Fix the proxy or its settings, and try again."
        elif any(response.status == 429 for response in self._failures):
            advice = "The server limits how fast it is asked. Have it let this check through."
        else:
            advice = "Fix the server, or try again later. If it is only slow, raise the timeout."
        return [gap(text, "host-given-up", advice)]
