"""An alert with its site and time, as a store keeps it until it has been reported."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

from ...model.alerts import Alert

ENDED = "this has since ended. The alert was: "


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
    """The kinds of alert that were not true of a site when it was last `checked`."""

    checked: float
    ended_kinds: set[str]

    def update(self, event: Event) -> Event:
        """An alert that is read late must not say that a fault goes on when it is over."""
        if event.noticed >= self.checked or event.alert.kind not in self.ended_kinds:
            return event
        return event._replace(alert=event.alert._replace(text=ENDED + event.alert.text))
