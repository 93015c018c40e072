"""Checks one page: its verdict, its noindex, and the files that it needs."""

import codecs
from dataclasses import dataclass
from email.message import Message

from .. import _core
from .._core import Verdict
from .._displayed import Displayed
from .._records import Response, Text
from .._table import Table
from .client import Client
from .fetch import Download, is_success
from .markup import Markup, says_noindex
from .redirects import absolute
from .visit import Visit

MAX_BYTES = 2 << 20
MAX_RESOURCES = 1_000


@dataclass(frozen=True, repr=False)
class Page(Displayed):
    """The result of `check_page`.

    `verdict` is for the page or, if it redirects, for the first blocked URL on the way or else the
    last. `noindex_sources` quotes each tag and header that keeps the crawler from indexing it.
    `resources` has a row for each stylesheet, script and image, blocked ones first.
    """

    url: str
    verdict: Verdict
    response: Response
    noindex_sources: tuple[str, ...]
    resources: Table

    @property
    def was_read(self) -> bool:
        """Whether the page itself could be fetched. If not, `response` says why."""
        return is_success(self.response)

    @property
    def noindex(self) -> bool:
        """Whether a meta tag or header tells the crawler not to index the page."""
        return bool(self.noindex_sources)

    @property
    def conflict(self) -> bool:
        """Whether the page has a noindex that the crawler is blocked from ever seeing."""
        return self.noindex and not self.verdict.allowed

    @property
    def blocked_resources(self) -> Table:
        """The rows of `resources` that the crawler may not fetch."""
        return self.resources[: self.resources["allowed"].count(False)]


def check_page(url: str, user_agent: Text, *, client: Client | None = None) -> Page:
    """Fetches one page, blocked or not, and reports what robots.txt and noindex do to it."""
    visit, page_url = Visit(client, url), absolute(url)
    _core.identify(user_agent)
    verdict = visit.robots(page_url, public_only=False).check(page_url, user_agent)
    download = visit.get(page_url, MAX_BYTES, public_only=False)
    for hop in download.response.redirects:
        if verdict.allowed:
            verdict = visit.robots(hop, download.is_public).check(hop, user_agent)

    markup = Markup(_html(download))
    crawlers = _names(verdict.crawler)
    sources = [
        f'<meta name="{name}" content="{rules}">'
        for name, rules in markup.meta
        if name in {"robots", *crawlers} and says_noindex(rules, crawlers)
    ]
    headers = download.headers.getlist("X-Robots-Tag")
    sources += [f"X-Robots-Tag: {rules}" for rules in headers if says_noindex(rules, crawlers)]
    resources = _resources(visit, download, markup.resources(download.url), user_agent)
    return Page(page_url, verdict, download.response, tuple(sources), resources)


def _html(download: Download) -> str:
    header = Message()
    header["Content-Type"] = download.response.content_type or "text/html"
    if "html" not in header.get_content_subtype():
        return ""
    is_marked = download.body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return download.body.decode(
            "utf-16" if is_marked else header.get_content_charset("utf-8"), "replace"
        )
    except (LookupError, ValueError):
        return download.body.decode("utf-8", "replace")


def _names(crawler: str) -> set[str]:
    """A crawler heeds tags for itself and for those whose robots.txt rules it would follow."""
    known = {row["crawler"].lower(): row["fallbacks"].lower() for row in _core.catalogue()}
    return {crawler.lower(), *known.get(crawler.lower(), "").split(", ")} - {""}


def _resources(visit: Visit, download: Download, kinds: dict[str, str], user_agent: Text) -> Table:
    urls = list(kinds)[:MAX_RESOURCES]
    table = visit.client._check_many(
        urls, user_agent, lambda site: visit.robots(site, download.is_public), blocked_first=True
    )
    kinds = {_core.redact(url): kind for url, kind in kinds.items()}
    columns = table._slice(0, len(table))
    columns.insert(1, ("kind", "category", [kinds.get(url) for url in table["url"]]))
    notes = list(table.notes)
    if len(kinds) > MAX_RESOURCES:
        notes.append(f"Stopped at the limit of {MAX_RESOURCES:,} files.")
    if len(download.body) > MAX_BYTES:
        notes.append(f"Only the first {MAX_BYTES >> 20} MiB of the page were read.")
    return Table(columns, "Files that the page needs", notes)
