"""The sites that `audit` and `watch` are given, in whatever way they are spelled."""

from collections.abc import Iterable
from typing import NamedTuple

from .. import _core
from .._types import Text, UrlObject
from ..tables.table import Table, dict_rows


def refuse_table(sites: object) -> None:
    if hasattr(sites, "columns"):
        raise TypeError("sites must be one column, not a whole table: pick it, as in frame['site']")


def site_list(sites: str | UrlObject | Iterable[str | UrlObject]) -> list[str]:
    """One site or many, with each URL object as its text."""
    if isinstance(sites, str) or not isinstance(sites, Iterable):
        sites = [sites]
    return [_core.plain_url(site) for site in sites]


def site_text(site: object) -> Text:
    return site if isinstance(site, str | bytes) else str(site)


def site_name(site: object) -> str:
    """The site as it may be shown, which is without its password."""
    return _core.redact(site_text(site)).strip()


def site_key(site: object) -> str:
    """One value for all the spellings of a site."""
    try:
        return _core.site(site_text(site)).origin
    except ValueError:
        return str(site)


def distinct_sites(sites: Iterable[object]) -> list[object]:
    """Each site in its first spelling, or in the first with a password."""
    chosen: dict[str, object] = {}
    for site in sites:
        key = site_key(site)
        if key not in chosen or ("@" in str(site) and "@" not in str(chosen[key])):
            chosen[key] = site
    return list(chosen.values())


class SiteDetails(NamedTuple):
    """What a list says of its sites, such as whose they are. Empty cells are left out."""

    columns: list[str]
    by_site: dict[str, dict[str, str]]


def site_details(table: Table) -> SiteDetails:
    """The table has the column `url`. A site with several rows gets the values of them all."""
    columns = [name for name in table.columns if name not in ("url", _core.PROBLEM_COLUMN)]
    values: dict[str, dict[str, list[str]]] = {}
    for row in dict_rows(table):
        cells = values.setdefault(site_key(row["url"]), {})
        for name in columns:
            if row[name] is not None and (text := str(row[name]).strip()):
                cells.setdefault(name, []).append(text)
    by_site = {
        site: {name: "; ".join(dict.fromkeys(texts)) for name, texts in cells.items()}
        for site, cells in values.items()
    }
    return SiteDetails(columns, by_site)
