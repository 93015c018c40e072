"""Chooses the pages that a report fetches."""

from collections.abc import Iterable

from ... import _core
from ...tables.table import Table
from .checked import CRAWLER, Checked
from .stakes import for_any_site


def sample(checked: Checked, count: int, weights: _core.PageWeights | None) -> list[str]:
    """The home page, the most valuable pages for half, and blocked pages for half of the rest.
    Those that look private come first among them. The others are evenly spread."""
    valuable = weights.heaviest((count + 1) // 2) if weights else []
    chosen = _distinct([f"{checked.site}/", *_on_site(valuable, checked.site)])
    taken = {_page_of(url) for url in chosen}
    blocked, allowed = (
        [url for url in _candidates(checked, verdict, 4 * count) if _page_of(url) not in taken]
        for verdict in (False, True)
    )
    room = max(0, count - len(chosen))
    # If there are few allowed pages, blocked ones fill the rest of the sample.
    for_blocked = max((room + 1) // 2, room - len(allowed))
    private = [url for url in _private_pages(checked) if _page_of(url) not in taken][:for_blocked]
    taken = {_page_of(url) for url in private}
    others, allowed = (
        [url for url in some if _page_of(url) not in taken] for some in (blocked, allowed)
    )
    chosen += [*private, *_spread(others, for_blocked - len(private))]
    chosen += _spread(allowed, max(0, count - len(chosen)))
    return chosen[:count]


def _candidates(checked: Checked, allowed: bool, count: int) -> list[str]:
    """About `count` pages with that verdict from the list, and as many from the sitemaps."""
    urls = []
    for table in (checked.traffic, checked.sitemap):
        if not table:
            continue
        rows = Table(table.storage.filter("allowed", allowed))
        spread = rows[:: max(1, len(rows) // max(1, count))]
        urls += [row.url for row in spread if getattr(row, "kind", "page") == "page"]
    return _distinct(_on_site(urls, checked.site))


def _private_pages(checked: Checked) -> list[str]:
    """A page that looks private for each rule that blocks one, to see if anyone can open it.
    A draft may open such a page, so the rules of the live file count too."""
    tables = list(filter(None, (checked.sitemap, checked.traffic)))
    urls = _first_private_by_line(tables, checked.site)
    if checked.live is not None:
        live = for_any_site(checked.live)
        before = [live.check_many(table, CRAWLER) for table in tables]
        urls += _first_private_by_line(before, checked.site)
    return _distinct(urls)


def _first_private_by_line(verdicts: Iterable[Table], site: str) -> list[str]:
    by_line: dict[int | None, str] = {}
    for table in verdicts:
        rows = table.storage.filter("allowed", False)
        for url, line in zip(rows.values("url"), rows.values("line"), strict=True):
            for full in () if line in by_line else _on_site([url], site):
                if _core.looks_private(_page_of(full)):
                    by_line[line] = full
    return list(by_line.values())


def _page_of(url: str) -> str:
    """What the spellings of one page have in common."""
    return _core.site(url).path


def _distinct(urls: Iterable[str]) -> list[str]:
    first: dict[str, str] = {}
    for url in urls:
        first.setdefault(_page_of(url), url)
    return list(first.values())


def _on_site(urls: list[str], site: str) -> Iterable[str]:
    for url in urls:
        if url.startswith("/"):
            yield site + url
        elif _is_web_url(url) and _core.are_twins(_core.site(url).origin, site):
            yield url


def _is_web_url(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def _spread(urls: list[str], count: int) -> list[str]:
    return [urls[at * len(urls) // count] for at in range(count)] if len(urls) > count else urls
