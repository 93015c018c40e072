"""An alert with its site and time, as a store keeps it until it has been reported."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

from ...model.alerts import Alert

ENDED = "this has since ended. The alert was: "
FAILING = "expectation-failed"
MET = "expectation-met"
# For each kind of alert that says a fault is over, the kinds that told of that fault.
_ENDS = {
    "file-back": ("file-gone", "web-page"),
    "outage-over": ("outage",),
    "search-back": ("search-shut-out",),
    MET: (FAILING,),
}


class Event(NamedTuple):
    """`seen` is when the cause was first seen. `details` are the site's cells in the list.

    `noticed` is the time of the check that gave the alert, which for a flap is later than `seen`.
    """

    site: str
    alert: Alert
    seen: float
    details: Mapping[str, str] = {}
    noticed: float = 0

    @classmethod
    def from_json(cls, values: list[Any]) -> Self:
        site, alert, seen, details, *noticed = values
        return cls(site, Alert(*alert), seen, details, noticed[0] if noticed else seen)


def worst_events_first(events: Iterable[Event]) -> list[Event]:
    return sorted(events, key=lambda event: event.alert.place)


def in_site_order(events: Mapping[int, Event]) -> dict[int, Event]:
    """The site with the worst alert comes first, and each site's alerts are in time order."""
    sites = dict.fromkeys(event.site for event in worst_events_first(events.values()))
    places = {site: place for place, site in enumerate(sites)}

    def place(number: int) -> tuple[int, float, tuple[int, int]]:
        event = events[number]
        return places[event.site], event.noticed, event.alert.place

    return {number: events[number] for number in sorted(events, key=place)}


class Present(NamedTuple):
    """The kinds of alert that were not true of a site when it was last `checked`, and the keys of
    the expectations that it `met`."""

    checked: float
    ended_kinds: set[str]
    met: Sequence[str] = ()

    def has_ended(self, event: Event) -> bool:
        alert = event.alert
        is_met = alert.kind == FAILING and alert.expectation in self.met
        return event.noticed < self.checked and (is_met or alert.kind in self.ended_kinds)


def with_ends_marked(events: Sequence[Event], present: Mapping[str, Present]) -> list[Event]:
    """An alert that is read late must not say that a fault goes on when it is over. A fault that
    has come back since has an alert of its own."""
    ends: dict[tuple[str, str, str], float] = {}
    for event in sorted(events, key=lambda event: event.noticed):
        # An older store has no keys, and one expectation must not be taken for another.
        if event.alert.kind == MET and not event.alert.expectation:
            continue
        for kind in _ENDS.get(event.alert.kind, ()):
            ends[event.site, kind, event.alert.expectation] = event.noticed

    def marked(event: Event) -> Event:
        site, alert = event.site, event.alert
        end = ends.get((site, alert.kind, alert.expectation), event.noticed)
        if end > event.noticed or (site in present and present[site].has_ended(event)):
            return event._replace(alert=alert._replace(text=ENDED + alert.text))
        return event

    return list(map(marked, events))
