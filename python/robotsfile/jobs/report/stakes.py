"""What the file costs a site: the pages that each rule blocks, and what they are worth."""

from collections.abc import Iterable
from functools import cached_property

from ... import _core
from ...model.diff import pages_of
from ...model.file import RobotsFile, placed_at
from ...model.harm import Harm
from ...model.page_list import NO_PAGES, PageList, page_list
from ...render.words import number, percentage
from ...tables.table import Table
from ...tables.weights import means_clicks
from ..page.result import Page
from .checked import CRAWLER, Checked

Source = tuple[_core.RobotsFile, _core.Pages]


class Stakes:
    """`costs` are those of the report's own file. If the list is of another spelling of the site,
    whose file decides otherwise, then that is the `other_file` and has the `other_costs`."""

    def __init__(self, checked: Checked) -> None:
        self._checked = checked
        self.robots = checked.robots
        list_file, self._list = checked.judged_list() or _list_of_old_pickle(checked)
        is_own = list_file.url is None or checked.governs(list_file.url)
        self._list_site = list_file.url
        self.other_file = None if is_own else list_file
        self.harm = Harm(None, checked.robots)
        self.listed_pages, self.total = Harm(None, list_file, [CRAWLER], self._list).totals
        self.has_weights = bool(self._list.weight) and self.total > 0
        self.costs = self.costs_of(checked.robots, checked.live)
        self.other_costs: list[_core.RuleCost] = []
        if self.other_file:
            source = self.other_file, self._list.for_core
            self.other_costs = _core.rule_costs(self.other_file, None, source, None)

    def costs_of(self, robots: RobotsFile, live: RobotsFile | None = None) -> list[_core.RuleCost]:
        """For the report's file, or for an edit of it that blocks nothing more."""
        listed: Source | None = None
        if self._list.table and not self.other_file:
            listed = placed_at(robots, self._list_site, robots.dialect), self._list.for_core
        in_sitemap = for_any_site(robots), self._sitemap_list.for_core
        return _core.rule_costs(robots, live, listed, in_sitemap)

    @cached_property
    def before_and_after(self) -> list[list[_core.RuleCost]]:
        """The harm to Google of the live file, and of the draft, on the same pages."""
        changes, live = self._checked.changes, self._checked.live
        assert changes is not None and live is not None
        harms = []
        for robots in (live, self.robots):
            anywhere = for_any_site(robots)
            listed = placed_at(robots, self._list_site, robots.dialect), pages_of(changes).for_core
            in_sitemap = anywhere, PageList(self.sitemap_rows).sifted_by(anywhere).for_core
            costs = _core.rule_costs(robots, None, listed, in_sitemap)
            harms.append(harm_to_google(costs))
        return harms

    def as_much_as(self, share: float) -> float:
        """The weight of that share of the list or, without weights, of the known pages."""
        return share * (
            self.total if self.has_weights else max(self.listed_pages, self.sitemap_pages)
        )

    @cached_property
    def sitemap_rows(self) -> Table:
        """The pages in the sitemaps that the report's file decides."""
        if not self._checked.sitemap:
            return NO_PAGES.table
        rows = self._checked.sitemap.storage
        origins = _core.origins(rows).values("origin")
        own = {origin for origin in set(origins) if origin and self._checked.governs(origin)}
        pairs = enumerate(zip(origins, rows.values("kind"), strict=True))
        places = [at for at, (origin, kind) in pairs if kind == "page" and origin in own]
        return Table(rows.select({"url": "url"}).take(places))

    @cached_property
    def sitemap_pages(self) -> int:
        """How many distinct pages those are."""
        count, _ = Harm(None, for_any_site(self.robots), [CRAWLER], self._sitemap_list).totals
        return count

    @cached_property
    def _sitemap_list(self) -> PageList:
        pages = PageList(self.sitemap_rows, seen_redirects=self._checked.seen_redirects())
        return pages.sifted_by(for_any_site(self.robots))

    @property
    def of_google(self) -> list[_core.RuleCost]:
        """All that Google is kept from, with or without harm."""
        return [cost for cost in (*self.costs, *self.other_costs) if cost.is_googles]

    @property
    def is_shut_out(self) -> bool:
        """Whether Google is blocked from the whole site, or from all but a few of its files."""
        return any(cost.shuts_out and cost.is_googles for cost in self.costs)

    def weight_of(self, pages: Iterable[Page]) -> float | None:
        weights = self._checked.page_weights
        if not (weights and self.has_weights):
            return None
        return sum(weights.get(page.url, 0.0) for page in pages)

    @property
    def unit(self) -> str:
        """What the weights count, as a sentence has it."""
        name = self._list.weight.strip()
        if means_clicks(name):
            return "clicks"
        return name.lower() if name.istitle() else name

    @property
    def has_only_noughts(self) -> bool:
        """Whether the list has a column of weights that tells no page from another."""
        return bool(self._list.weight and self.listed_pages) and not self.has_weights

    def amount(self, weight: float) -> str:
        """Such as "7,432 clicks"."""
        is_one_click = weight == 1 and self.unit == "clicks"
        return "1 click" if is_one_click else f"{number(weight)} {self.unit}"

    def share(self, weight: float, is_googles: bool = True) -> str:
        """Such as "26% of your search clicks". What Bing brings is not known."""
        whole = f"the {self.unit} in your list"
        if self.unit == "clicks":
            whole = "your search clicks" if is_googles else "your clicks from Google"
        return f"{percentage(weight, self.total)} of {whole}"


def harmful(costs: Iterable[_core.RuleCost]) -> list[_core.RuleCost]:
    return [cost for cost in costs if cost.remedy]


def losses(costs: Iterable[_core.RuleCost]) -> list[_core.RuleCost]:
    """The harmful ones, less those whose pages look private and so should stay blocked."""
    return [cost for cost in harmful(costs) if cost.remedy != "protect"]


def harm_to_google(costs: Iterable[_core.RuleCost]) -> list[_core.RuleCost]:
    return [cost for cost in harmful(costs) if cost.is_googles]


def for_any_site(robots: RobotsFile) -> RobotsFile:
    """A sitemap may spell the site in several ways, and its rows are the file's own already."""
    return placed_at(robots, None, robots.dialect)


def _list_of_old_pickle(checked: Checked) -> tuple[RobotsFile, PageList]:
    """A pickle of format 2 has the list, if there was one, only as `traffic`."""
    if not checked.traffic:
        return checked.robots, NO_PAGES
    weights = "weight" if "weight" in checked.traffic.columns else None
    return checked.robots, page_list(checked.traffic, weights).sifted_by(checked.robots)
