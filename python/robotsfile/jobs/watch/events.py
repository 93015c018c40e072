"""An alert with its site and time, as a store keeps it until it has been reported."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

from ...model.alerts import Alert


class Event(NamedTuple):
    """`seen` is when the cause was first seen. `details` are the site's cells in the list."""

    site: str
    alert: Alert
    seen: float
    details: Mapping[str, str] = {}

    @classmethod
    def from_json(cls, values: list[Any]) -> Self:
        site, alert, seen, details = values
        return cls(site, Alert(*alert), seen, details)


def worst_events_first(events: Iterable[Event]) -> list[Event]:
    return sorted(events, key=lambda event: event.alert.place)
