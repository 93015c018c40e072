"""Finds the file of each of many sites, and judges what it lets each crawler fetch."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ... import _core
from ..._types import Text, UrlObject
from ...client.client import Client, JobAccess
from ...model.catalogue import crawler_list, crawler_names
from ...model.effects import cited_rules, effect_from
from ...model.file import RobotsFile, as_file
from ...model.provenance import file_notes, work_limit_note
from ...model.site_set import RobotsSet
from ...net.background import concurrently
from ...render.progress import progress_bar
from ...render.words import listed, moment
from ...tables.result import Note, gap
from ..sites import distinct_sites, refuse_table, site_key, site_list, site_name, site_text
from .result import SEARCH_BLOCKED, Audit
from .tally import known

_SITES_AT_A_TIME = 512


class _Site(NamedTuple):
    """`file` is the site's robots.txt, or a message that says why none could be looked up."""

    name: str
    file: RobotsFile | str


class Auditor:
    """An audit under way, whose finished rows outlive an interruption."""

    def __init__(self, crawlers: list[str]) -> None:
        for who in map(_core.identify, crawlers):
            if who.is_training_group:
                raise ValueError(
                    f"{who.name} is the shared opt-out from AI training, not a crawler. Audit "
                    "ai-training instead: each row's content signals show the opt-out"
                )
        self._crawlers = crawlers
        self._total = 0
        # Files are kept only until all the sites before them are done too.
        self._waiting: dict[int, _Site] = {}
        self._ready: list[_Site] = []
        self._names: list[str] = []
        self._parts: list[_core.Columns] = []
        self.notes: list[Note] = []
        names = [_core.identify(name).name for name in crawlers]
        names.sort(key=lambda name: not known(name).is_main)
        self.subject = {"Crawlers": crawler_list(names)}

    def fetch(self, sites: Iterable[object], client: Client | None, progress: bool) -> None:
        # Each site is asked once, so a large cache would only hold memory.
        client = client or Client(max_sites=256)
        access = JobAccess(client)

        async def find(site: object) -> _Site:
            try:
                return _Site(site_name(site), await access.find(site_text(site)))
            except ValueError as error:
                return _Site(site_name(site), str(error))

        sites = distinct_sites(sites)
        self.subject["Fetched"] = moment()
        self._add_all(concurrently(find, sites, client.concurrency), len(sites), progress)

    def add_stored(self, stored: RobotsSet, sites: Iterable[object] | None, progress: bool) -> None:
        def find(site: object) -> _Site:
            try:
                robots = stored.get(site_text(site))
            except ValueError as error:
                return _Site(site_name(site), str(error))
            name = site_name(site)
            if robots is None:
                return _Site(name, f"{name!r} is not among the stored sites")
            return _Site(name, robots)

        sites = list(stored) if sites is None else distinct_sites(sites)
        self.subject |= stored.subject
        self.notes += stored.notes
        self._add_all(enumerate(map(find, sites)), len(sites), progress)

    def add_files(self, files: Mapping[str, RobotsFile]) -> None:
        distinct: dict[object, _Site] = {}
        for name, file in files.items():
            distinct.setdefault((site_key(name), file), _Site(_core.redact(str(name)), file))
        self.subject["Files"] = "given, not fetched for this audit"
        self._add_all(enumerate(distinct.values()), len(distinct), progress=False)

    def _add_all(self, found: Iterable[tuple[int, _Site]], total: int, progress: bool) -> None:
        """The sites may come in any order, each with its place in the list."""
        self._total = total
        with progress_bar("Auditing sites", total, progress) as advance:
            for index, site in found:
                self._waiting[index] = site
                while (first := len(self._names) + len(self._ready)) in self._waiting:
                    self._ready.append(self._waiting.pop(first))
                if len(self._ready) >= _SITES_AT_A_TIME:
                    self._judge_ready()
                advance(1)

    def _judge_ready(self) -> None:
        names = [site.name for site in self._ready]
        files = [site.file for site in self._ready]
        audited = _core.audit_columns(names, files, self._crawlers)
        self._parts.append(audited.columns)
        self._ready = []
        self._names += names
        self.notes += map(work_limit_note, audited.unfinished)
        for name, file in zip(names, files, strict=True):
            if isinstance(file, str):
                self.notes.append(gap(f"Warning: {file}.", "invalid-site", site=name))
            else:
                self.notes += file_notes(file, f"{name}: ", name)
                self.notes += _search_notes(name, file)

    def result(self) -> Audit:
        self._ready += (self._waiting.pop(index) for index in sorted(self._waiting))
        self._judge_ready()
        if len(self._names) < self._total:
            text = f"Interrupted after {len(self._names):,} of {self._total:,} sites."
            self.notes.insert(0, gap(text, "interrupted"))
        subject = {"Sites": listed(self._names, 3), **self.subject}
        columns = _core.Columns.concat(self._parts)
        result = Audit(columns, "Crawler access by site", self.notes, subject)
        result.is_search_checked = True
        return result


def _file_of(name: object, file: RobotsFile | Text) -> RobotsFile:
    try:
        return as_file(file)
    except TypeError as error:
        raise TypeError(f"{site_name(name)}: {error}") from None


def _search_notes(name: str, robots: RobotsFile) -> list[Note]:
    """A site that is shut to search is the worst news, whichever crawlers were asked about."""
    found = _core.search_block(robots) if robots.availability == "parsed" else None
    if found is None:
        return []
    effect = effect_from(found)
    text = f"Warning: {name} {effect.text}, through {cited_rules(effect)}."
    return [Note(text, SEARCH_BLOCKED, "warning", advice=effect.cost, site=name)]


def audit(
    sites: UrlObject | Iterable[str | UrlObject] | Mapping[str, RobotsFile | Text] | RobotsSet,
    crawlers: str | Iterable[str] = "ai",
    *,
    client: Client | None = None,
    progress: bool = True,
) -> Audit:
    """A row for each site and crawler, saying how much the crawler may fetch, and why.

    `sites` are domains or URLs, which are fetched concurrently, a `RobotsSet`, or a mapping from a
    name to a file in hand.
    A site counts once, however it is spelled. `crawlers` are names, headers and sets.

    `reason` is "blocked-by-name", "blocked-by-fallback", "blocked-by-global", "partly-restricted",
    "open", "no-robots-file", "unreachable", "invalid-site" or "work-limit". For the last three
    `access` is None, because it is not known what the site has chosen. `versus_search` compares
    what the crawler may fetch with what Googlebot may: "same", "worse", "better" or "different".
    """
    refuse_table(sites)
    files = {}
    if isinstance(sites, Mapping):
        files = {name: _file_of(name, file) for name, file in sites.items()}
    auditor = Auditor(crawler_names(crawlers, list(files.values())))
    if isinstance(sites, RobotsSet):
        auditor.add_stored(sites, None, progress)
    elif isinstance(sites, Mapping):
        auditor.add_files(files)
    else:
        auditor.fetch(site_list(sites), client, progress)
    return auditor.result()
