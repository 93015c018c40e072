"""Holds each watched site to the expectations that are for it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from ... import _core
from ..._types import Dialect
from ...client.history import file_of
from ...model.alerts import Alert, alert
from ...model.file import RobotsFile
from ...model.quotes import quoted_lines
from ...model.verification import Failure, Outcome, Verification
from ...net.state import Version
from ...render.words import counted, listed
from ...tables.result import Note, gap
from .events import FAILING, MET
from .ledger import Mark

NumberedRow = tuple[int, Sequence[Any]]


class Checked(NamedTuple):
    """`met` has the keys of the expectations that hold. `demanded` has the paths and patterns from
    which Googlebot is to be blocked, and with this version is again."""

    alerts: list[Alert]
    notes: list[Note]
    met: Sequence[str] = ()
    demanded: Sequence[str] = ()

    def explains(self, change: Alert) -> bool:
        """Whether it tells only of a block that was asked for, which is no loss to warn of."""
        return bool(change.new_blocks) and self._asked_for(change) == list(change.new_blocks)

    def with_what_was_asked(self, change: Alert) -> Alert:
        """Tells the blocks that were asked for from the others in the same alert."""
        asked = self._asked_for(change)
        if not asked:
            return change
        others = listed([path for path in change.new_blocks if path not in asked])
        text = f"Your expectations ask for the block of {listed(asked)}, but not of {others}"
        return change._replace(text=f"{change.text}. {text}")

    def _asked_for(self, change: Alert) -> list[str]:
        paths = change.new_blocks
        return [path for path in paths if any(_covers(wanted, path) for wanted in self.demanded)]


def _covers(wanted: str, path: str) -> bool:
    """Whether a rule with this path is the plain way to block what is `wanted`, or blocks less."""
    return path == wanted or (wanted.endswith("*") and path.startswith(wanted.rstrip("*")))


class Expectations:
    """A row with a full URL is for that site, and one with a path for all. A row that cannot be
    read raises ValueError at once."""

    def __init__(self, rows: Iterable[NumberedRow]) -> None:
        self._rows = dict(rows)
        self._urls = {
            outcome.row: outcome.url
            for outcome in Verification(RobotsFile(b""), self._rows.items()).outcomes
        }
        self._for_all: list[int] = []
        self._by_site: dict[str, list[int]] = defaultdict(list)

    def assign(self, origins: Collection[str]) -> list[Note]:
        """Finds each row's site, and gives a note for each site that is not watched."""
        strays = defaultdict(list)
        for row, url in self._urls.items():
            if _is_path(url):
                self._for_all.append(row)
                continue
            # A URL with no scheme is for whichever of the two is watched.
            spellings = [url, f"http://{url}", f"https://{url}"] if _lacks_scheme(url) else [url]
            sites = dict.fromkeys(_core.site(one).origin for one in spellings)
            watched = [site for site in sites if site in origins]
            for site in watched:
                self._by_site[site].append(row)
            if not watched:
                strays[next(iter(sites))].append(row)
        advice = "Watch that site too, or spell it as the list does, with the same scheme and www."
        return [
            gap(
                f"Warning: {_rows(rows)} of the expectations could not be checked, because "
                f"{site} is not watched.",
                "expectation-unchecked",
                advice,
                site,
            )
            for site, rows in strays.items()
        ]

    def check(self, origin: str, current: Version | None, mark: Mark, dialect: Dialect) -> Checked:
        """A failure has an alert when it starts, and a note for as long as it lasts."""
        rows = sorted([*self._for_all, *self._by_site.get(origin, [])])
        if not rows:
            return Checked([], [])
        robots = None if current is None else file_of(current, dialect)
        if robots is None or _core.hides_rules(robots):
            return Checked([], [_unchecked(origin, rows, "its rules could not be read")])
        result = Verification(robots, ((row, self._rows[row]) for row in rows))
        alerts, notes, repeated = [], [], []
        reported = dict(mark.failing)
        for failure in result.failures:
            key = self._key(failure.first)
            if set(failure.crawlers) <= set(reported.get(key, ())):
                repeated.append(failure.first.row)
            else:
                alerts.append(_failure_alert(failure, robots)._replace(expectation=key))
                mark.failing[key] = sorted({*mark.failing.get(key, ()), *failure.crawlers})
        # While a site switches to and fro, so would these alerts.
        if not (mark.serving.is_flapping or mark.rules.is_flapping):
            alerts += self._mended(result.outcomes, mark)
        if repeated:
            text = f"Warning: {origin} still fails {_rows(repeated)} of the expectations."
            notes.append(Note(text, FAILING, "warning", site=origin))
        if unknown := [one.row for one in result.outcomes if one.holds is None]:
            cause = "it serves a web page, or the work limit was reached"
            notes.append(_unchecked(origin, unknown, cause))
        keys = [self._key(one) for one in result.outcomes]
        still_open = {key for key, one in zip(keys, result.outcomes, strict=True) if not one.holds}
        met = sorted(set(keys) - still_open - mark.failing.keys())
        mended = {one.expectation for one in alerts if one.kind == MET}
        demanded = [
            _path_of(one.url)
            for key, one in zip(keys, result.outcomes, strict=True)
            if key in mended and (one.crawler.lower(), one.expect) == ("googlebot", "blocked")
        ]
        return Checked(alerts, notes, met, demanded)

    def _mended(self, outcomes: list[Outcome], mark: Mark) -> list[Alert]:
        """Forgets each failure that is over, so that it is reported if it comes back."""
        by_key = defaultdict(list)
        for outcome in outcomes:
            by_key[self._key(outcome)].append(outcome)
        alerts = []
        for key in [key for key in by_key if key in mark.failing]:
            open_for = {one.crawler for one in by_key[key] if not one.holds}
            mark.failing[key] = [name for name in mark.failing[key] if name in open_for]
            if not open_for:
                one = by_key[key][0]
                text = f"row {one.row} of the expectations is met again: {one.url} is {one.expect}"
                alerts.append(alert(MET, text)._replace(expectation=key))
        mark.failing = {key: mark.failing[key] for key in by_key if mark.failing.get(key)}
        return alerts

    def _key(self, outcome: Outcome) -> str:
        """It stays the same when rows are added above."""
        whom, *_ = self._rows[outcome.row]
        names = whom if isinstance(whom, str) else ",".join(whom)
        return f"{names} {outcome.url} {outcome.expect}"


def _is_path(url: str) -> bool:
    return url.startswith(("/", "*"))


def _path_of(url: str) -> str:
    return url if _is_path(url) else _core.site(url).path


def _lacks_scheme(url: str) -> bool:
    return not url.lower().startswith(("http://", "https://"))


def _rows(numbers: Iterable[int]) -> str:
    names = [str(number) for number in sorted(set(numbers))]
    return f"{'row' if len(names) == 1 else 'rows'} {listed(names, 5)}"


def _unchecked(origin: str, rows: list[int], cause: str) -> Note:
    count = counted(len(set(rows)), "expectation")
    text = f"Warning: {count} could not be checked for {origin}, because {cause}."
    return gap(text, "expectation-unchecked", site=origin)


def _failure_alert(failure: Failure, robots: RobotsFile) -> Alert:
    line = failure.first.line
    text = f"an expectation is not met. {str(failure).removesuffix('.')}"
    if robots.availability == "no-robots-file":
        text += ". The site has no robots.txt"
    return alert(FAILING, text, quoted_lines(robots, [line] if line else []))
