"""One pass over some sites, which tells what has changed since the last pass."""

import os
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from ... import _core
from ..._types import UrlObject
from ...client.client import Client, JobAccess
from ...client.record import fetch_limit, record
from ...inputs.expectations import read_expectations
from ...model.verification import numbered_rows
from ...net.background import concurrently
from ...net.fetch import Download
from ...net.store import Store
from ...render.progress import progress_bar
from ...render.words import counted, listed
from ...tables.result import Note, gap
from ...tables.table import Table
from ..sites import SiteDetails, distinct_sites, refuse_table, site_details, site_list
from .events import Event, Present, in_site_order, with_ends_marked, worst_events_first
from .expectations import Expectations
from .ledger import ADDRESSED, SHOWN, Ledger, Mark
from .notify import DeliveryError, Recipient, recipients
from .result import SiteChanges, changes_of
from .review import SiteReview

RETRY_WAITS = (1.0, 3.0)
NOT_DELIVERED = "not-delivered"
STILL_WAITING = "still-waiting"


class Watch:
    """An alert stays in the store until each recipient has accepted it and the block of `run` has
    ended. So a run that dies, or a service that is down, loses none."""

    def __init__(
        self,
        store: str | os.PathLike[str],
        client: Client | None = None,
        expectations: Expectations | None = None,
        notify: str | Iterable[str] = (),
    ) -> None:
        self._recipients = recipients(notify)
        self._store = Store(store)
        self._client = client or Client()
        self._expectations = expectations
        self._details = SiteDetails([], {})
        self._subject: dict[str, str] = {}
        self._present: dict[str, Present] = {}
        self.ledger = Ledger(self._store)
        self.notes: list[Note] = []

    def add_list(self, table: Table) -> None:
        """Each alert will have the other cells of its site's row in this list."""
        self._details = site_details(table)
        self.notes += table.notes

    @contextmanager
    def run(self, sites: Iterable[object], progress: bool) -> Iterator[list[Event]]:
        """Gives the alerts, the worst first, having sent them to the recipients."""
        sites = distinct_sites(sites)
        if not sites:
            raise ValueError("there are no sites to watch")
        origins = list(self._origins(sites))
        self._subject = {"Sites": listed(origins, 3), "Store": self._store.path.name}
        if self._expectations:
            self.notes += self._expectations.assign(set(origins))
        with closing(self._store), self._store.one_watch_at_a_time():
            marks = self.ledger.marks(origins)
            self._fetch_all(origins, progress)
            events = [event for one in origins for event in self._review(one, marks[one])]
            self.ledger.post(marks, events)
            queued = self.ledger.queued(origins)
            if self._recipients:
                waiting = self._deliver_to_all(queued)
            else:
                waiting = self._keep_for_recipients(queued)
                for number in waiting & self.ledger.delivered_to(SHOWN):
                    del queued[number]
            yield worst_events_first(queued.values())
            self.ledger.note_delivery(SHOWN, waiting)
            self.ledger.close_alerts(queued.keys() - waiting)

    def result(self, events: Sequence[Event], earlier: Sequence[Event] = ()) -> SiteChanges:
        every = with_ends_marked([*events, *earlier], self._present)
        new = every[: len(events)]
        old = list(in_site_order(dict(enumerate(every[len(events) :]))).values())
        return changes_of(new, old, self._details.columns, self.notes, self._subject)

    def _origins(self, sites: list[object]) -> Iterator[str]:
        for name in map(str, sites):
            try:
                yield _origin_to_watch(name)
            except ValueError as error:
                self.notes.append(gap(f"Warning: {error}.", "invalid-site"))

    def _fetch_all(self, origins: list[str], progress: bool) -> None:
        fetcher = JobAccess(self._client).fetcher
        limit = fetch_limit(self._client.dialect, self._store)

        async def fetch(origin: str) -> Download:
            return await fetcher.get_named(origin, limit)

        with progress_bar("Fetching robots.txt files", len(origins), progress) as advance:
            # The last round has no wait after it, and keeps whatever it gets.
            for wait in (*RETRY_WAITS, None):
                failed = []
                for index, download in concurrently(fetch, origins, self._client.concurrency):
                    if wait is not None and _core.is_unreachable(download.response):
                        failed.append(origins[index])
                    else:
                        self._keep(origins[index], download)
                        advance(1)
                if wait is None or not failed:
                    return
                origins = failed
                time.sleep(wait)

    def _keep(self, origin: str, download: Download) -> None:
        before = self._store.get(origin)
        record(self._store, origin, before, download.as_fetch(), self._client.clock())

    def _review(self, origin: str, mark: Mark) -> list[Event]:
        dialect = self._client.dialect
        review = SiteReview(self._store, origin, mark, dialect, tries=len(RETRY_WAITS) + 1)
        review.run()
        self._present[origin] = review.present()
        events = review.events
        self.notes += review.notes
        if self._expectations:
            checked = self._expectations.check(origin, review.current, mark, dialect)
            self.notes += checked.notes
            self._present[origin] = self._present[origin]._replace(met=checked.met)
            events = [
                event._replace(alert=checked.with_what_was_asked(event.alert))
                for event in events
                if not checked.explains(event.alert)
            ]
            if review.current:
                seen = review.current.first_seen
                events += (
                    Event(origin, one, seen, noticed=review.noticed) for one in checked.alerts
                )
        details = self._details.by_site.get(origin, {})
        return [event._replace(details=details) for event in events]

    def _deliver_to_all(self, queued: dict[int, Event]) -> set[int]:
        """Gives the ids of the alerts that some recipient still lacks."""
        self.ledger.note_delivery(ADDRESSED, queued)
        waiting: set[int] = set()
        for recipient in self._recipients if queued else ():
            waiting |= queued.keys() - self._deliver(recipient, queued)
        return waiting

    def _keep_for_recipients(self, queued: dict[int, Event]) -> set[int]:
        """Gives the ids of the alerts that an earlier run failed to deliver."""
        waiting = queued.keys() & self.ledger.delivered_to(ADDRESSED)
        if waiting:
            count = counted(len(waiting), "alert")
            text = f"Warning: the store keeps {count} that an earlier run could not deliver."
            advice = "The next run that has a notify URL will try again."
            self.notes.append(Note(text, STILL_WAITING, "warning", advice=advice))
        return waiting

    def _deliver(self, recipient: Recipient, queued: dict[int, Event]) -> set[int]:
        """Sends what the recipient has not had yet. Gives the ids of all that it has now had."""
        key = recipient.key(self.ledger.salt())
        delivered = self.ledger.delivered_to(key)
        marked = zip(queued, with_ends_marked(list(queued.values()), self._present), strict=True)
        due = {one: event for one, event in marked if one not in delivered}
        try:
            for accepted in recipient.deliver(in_site_order(due)):
                self.ledger.note_delivery(key, accepted)
                delivered.update(accepted)
        except DeliveryError as error:
            count = counted(len(queued.keys() - delivered), "alert")
            text = f"Warning: {count} could not be delivered to {recipient.name}: {error}."
            advice = f"{error.advice} The next run will try again."
            self.notes.append(gap(text, NOT_DELIVERED, advice))
        return delivered


def _origin_to_watch(name: str) -> str:
    scheme, has_scheme, _ = name.strip().partition("://")
    if has_scheme and scheme.isalnum() and scheme.lower() not in ("http", "https"):
        # It may be a notify URL that was given as a site, so the rest is not quoted.
        raise ValueError(f"a site must start with http:// or https://, and not with {scheme}://")
    site = _core.site(name)
    if site.credentials:
        raise ValueError(f"{site.origin} has a password, and a store keeps no such file")
    return site.origin


def _expectations(expect: str | os.PathLike[str] | Iterable[Sequence[Any]]) -> Expectations:
    if isinstance(expect, str | os.PathLike):
        with open(expect, "rb") as file:  # noqa: PTH123
            return Expectations(read_expectations(file, None, None))
    return Expectations(numbered_rows(expect))


def watch(
    sites: str | UrlObject | Iterable[str | UrlObject] | Table,
    store: str | os.PathLike[str],
    *,
    expect: str | os.PathLike[str] | Iterable[Sequence[Any]] | None = None,
    notify: str | Iterable[str] = (),
    client: Client | None = None,
    progress: bool = True,
) -> SiteChanges:
    """Fetches each site's robots.txt, and gives a row for each change that matters, worst first.

    The columns are site, severity, change, kind, seen, lines and is_new. If `sites` is a table from
    `read_urls`, its other columns follow. Each change is given once. The first sight of a site
    gives a row only if it is shut to search. An outage is tried again, and has a row when it starts
    and when it ends. A site that keeps switching has one row for that, and one when it settles.

    `expect` is a file, or the rows that `RobotsFile.verify` takes. A full URL is checked on its own
    site, and a path on all. `notify` has Apprise URLs to send the alerts to. An alert that one of
    them does not accept gives a Python warning, and comes again in the next run with
    `notify`.

    The table is not `complete` then, nor during an outage, while a site hides its rules, or if our
    own proxy fails. `store` is an SQLite file, which is made if it is missing, and `client` says
    how to fetch.
    """
    if not (isinstance(sites, Table) and "url" in sites.columns):
        refuse_table(sites)
    one_pass = Watch(store, client, None if expect is None else _expectations(expect), notify)
    if isinstance(sites, Table):
        one_pass.add_list(sites)
        sites = [url for url in sites["url"] if url]
    with one_pass.run(site_list(sites), progress) as events:
        changes = one_pass.result(events)
    for note in changes.notes:
        if note.code == NOT_DELIVERED:
            warnings.warn(note.statement, stacklevel=2)
    return changes
