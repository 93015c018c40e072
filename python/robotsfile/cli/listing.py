"""The list that `--urls` or `--sites` names, and the site that a file is to be taken for."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from .. import _core
from ..model.file import RobotsFile, placed_at
from .sources import Sources, label

if TYPE_CHECKING:
    from ..inputs.sheet import Batch, Sheet, WholeList
    from ..model.diff import Diff


def at_site(robots: RobotsFile, site: str | None) -> RobotsFile:
    """The file as if it were at `--site`."""
    if site is None:
        return robots
    return placed_at(robots, None if site.lower() == "any" else site, robots.dialect)


class Listing(NamedTuple):
    sources: Sources
    name: str | None
    site: str | None
    reading: dict[str, str | None]

    def placed(self, robots: RobotsFile) -> RobotsFile:
        return at_site(robots, self.site)

    @contextmanager
    def open(self, of_sites: bool = False) -> Iterator["Sheet"]:
        from ..inputs.layout import SITES, URLS
        from ..inputs.sheet import Reading, open_sheet

        name, kind = self.name or "-", SITES if of_sites else URLS
        with self.sources.open(name) as file:
            yield open_sheet(file, label(name), kind, Reading(**self.reading))

    def read(self, files: Sequence[RobotsFile], of_sites: bool = False) -> "WholeList | None":
        """The whole list, which the files are to judge."""
        if self.name is None:
            return None
        from ..inputs.sheet import read_whole

        with self.open(of_sites) as sheet:
            whole = read_whole(sheet)
        if self._needs_one_host(files):
            _refuse_several(Counter(_core.host_counts(whole.urls)), sheet.name)
        return whole

    def compare(
        self,
        whole: "WholeList | None",
        old: RobotsFile,
        new: RobotsFile,
        crawlers: Sequence[str] | None = None,
    ) -> "Diff":
        from ..model.diff import diff

        return diff(old, new, crawlers, whole and whole.table, whole and whole.weight)

    def batches(self, sheet: "Sheet", files: Sequence[RobotsFile]) -> Iterator["Batch"]:
        """They stop before the first that would make the list ambiguous."""
        hosts: Counter[str] = Counter()
        for batch in sheet.batches():
            if self._needs_one_host(files):
                hosts.update(_core.host_counts(batch.urls))
            if len(hosts) < 2:
                yield batch
        _refuse_several(hosts, sheet.name)

    def _needs_one_host(self, files: Sequence[RobotsFile]) -> bool:
        return bool(files) and self.site is None and not any(file.url for file in files)


def _refuse_several(hosts: Counter[str], name: str) -> None:
    if len(hosts) > 1:
        counts = ", ".join(f"{host} ({count:,})" for host, count in hosts.most_common(10))
        raise ValueError(
            f"{name} has URLs of {len(hosts):,} hosts, but a robots.txt covers only one: "
            f"{counts}{', ...' * (len(hosts) > 10)}. Say where the file lives, as in "
            f"--site https://{hosts.most_common(1)[0][0]}, or judge them all by it with --site any"
        )
