"""How an audit of many sites is shown: the counts, the crawlers by rank, and then each site."""

from collections.abc import Collection, Sequence

from ...model.catalogue import crawler_list
from ...render.blocks import Blocks, Cell, Column, Figure, Figures, Heading, Notice, Rows, more
from ...render.words import counted, listed
from ...tables.cells import in_words
from ...tables.table import Table
from .outcomes import NOT_ASKED, OPEN_BY_FAULT, outcome
from .tally import Counts, Tally, known

_FEW_CRAWLERS = 12
_FEW_SITES = 12
_SITES_IN_A_CELL = 15


def figure_blocks(tally: Tally) -> Blocks:
    """The figures add up to all the sites."""
    groups = tally.groups
    if len(tally.by_crawler) == 1:
        (crawler,) = tally.by_crawler
        figures = [
            _figure(groups.blocking_all, f"blocks {crawler}", f"block {crawler}"),
            _figure(groups.blocking_none, "does not", "do not"),
        ]
    else:
        every = "both" if len(tally.by_crawler) == 2 else f"all {len(tally.by_crawler):,}"
        figures = [
            _figure(groups.blocking_all, f"blocks {every} crawlers", f"block {every} crawlers"),
            _figure(groups.blocking_some, "blocks some of them", "block some of them"),
            _figure(groups.blocking_none, "blocks none of them", "block none of them"),
        ]
    if groups.unchecked:
        unchecked = _figure(groups.unchecked, "could not be checked", "could not be checked")
        figures.append(unchecked._replace(tone="mixed"))
    yield Figures(figures)


def _figure(sites: Sequence[str], of_one: str, of_many: str) -> Figure:
    return Figure(f"{len(sites):,}", f"site {of_one}" if len(sites) == 1 else f"sites {of_many}")


def _main_and_others(tally: Tally) -> tuple[list[str], list[str]]:
    """In a short list, each crawler was asked for by name, and so is a main one."""
    crawlers = [name for name, counts in tally.by_crawler.items() if counts.checked]
    is_short = len(crawlers) <= _FEW_CRAWLERS
    main = [name for name in crawlers if is_short or known(name).is_main]
    others = [name for name in crawlers if name not in main]
    return tally.ranked_crawlers(main), tally.ranked_crawlers(others)


def ranking_blocks(tally: Tally) -> Blocks:
    main, others = _main_and_others(tally)
    if main:
        title = "The main crawlers" if others else "The crawlers"
        yield Heading(title, "by operator, the most blocked first")
        yield _row_for_each(tally, main)
    if others:
        yield Heading("The other crawlers" if main else "The crawlers", "the most blocked first")
        yield _rows_of_those_alike(tally, others)
    yield Notice("To block a crawler is to keep it from every page of the site.")
    stricter = [
        f"{crawler_list([name])} on {counted(count, 'site')}"
        for name in (*main, *others)
        if (count := tally.by_crawler[name].stricter)
    ]
    if stricter:
        yield Notice(f"Let in, but to fewer pages than Googlebot: {listed(stricter, 12)}.", "plain")


def _row_for_each(tally: Tally, crawlers: list[str]) -> Rows:
    """These three columns fit a terminal that is 80 wide."""
    rows = []
    for name in crawlers:
        counts = tally.by_crawler[name]
        operator, label = known(name).operator, crawler_list([name])
        rows.append(
            [
                Cell(f"{operator}: {label}" if operator else label),
                _blocked_cell(counts, f"{counts.checked:,}"),
                Cell(in_words(known(name).purpose)),
            ]
        )
    columns = [Column("Crawler"), Column("Sites that block it", "number"), Column("Purpose")]
    return Rows(columns, rows)


def _rows_of_those_alike(tally: Tally, crawlers: list[str]) -> Rows:
    alike: dict[tuple[float, int], list[str]] = {}
    for name in crawlers:
        counts = tally.by_crawler[name]
        alike.setdefault((counts.share, counts.checked), []).append(name)
    rows = []
    for _, names in sorted(alike.items(), reverse=True):
        counts = tally.by_crawler[names[0]]
        blocked = _blocked_cell(counts, counted(counts.checked, "site"))
        rows.append([blocked, Cell(crawler_list(names, 6))])
    return Rows([Column("Each is blocked by", "number"), Column("Crawlers")], rows)


def _blocked_cell(counts: Counts, total: str) -> Cell:
    # To block a crawler is often a choice, so the bar sounds no alarm.
    return Cell(f"{counts.blocked:,} of {total}", "plain", share=counts.share)


def site_blocks(audit: Table, tally: Tally, faulty: Collection[str | None], limit: int) -> Blocks:
    """`faulty` has the sites whose robots.txt has a fault as a whole."""
    ranked = tally.ranked_sites()
    main, others = _main_and_others(tally)
    crawlers = [*main, *others]
    grid = []
    alike: dict[Cell, list[str]] = {}
    signals: dict[str, dict[str, None]] = {}
    for site in ranked[:limit]:
        by_crawler = {}
        for row in Table(audit.storage.take(list(tally.rows[site].values()))):
            is_fault = row.access == "all" and site in faulty
            by_crawler[row.crawler] = OPEN_BY_FAULT if is_fault else outcome(row)
            if row.content_signals:
                signals.setdefault(row.content_signals, {})[site] = None
        cells = [by_crawler.get(name, NOT_ASKED) for name in crawlers]
        counts = tally.by_site[site]
        stands_out = counts.blocked or counts.stricter or len(set(cells)) > 1
        if stands_out or len(ranked) <= _FEW_SITES:
            grid.append([Cell(site), *cells])
        else:
            alike.setdefault(cells[0], []).append(site)
    if grid:
        yield Heading("The sites", "the strictest first")
        yield Rows([Column("Site"), *map(Column, crawlers)], grid, "grid")
    if alike:
        yield Heading("The other sites" if grid else "The sites", "each lets all these crawlers in")
        yield _sites_by_outcome(alike)
    yield from more(limit, len(ranked), "site")
    for signal, senders in signals.items():
        yield Notice(f"Content signals of {listed(list(senders), 20)}: {signal}")


def _sites_by_outcome(alike: dict[Cell, list[str]]) -> Rows:
    """A long list goes on in further rows, since a display cuts a long cell short."""
    rows = [
        [cell, Cell(", ".join(sites[at : at + _SITES_IN_A_CELL]))]
        for cell, sites in alike.items()
        for at in range(0, len(sites), _SITES_IN_A_CELL)
    ]
    return Rows([Column("Access"), Column("Sites")], rows)
