"""Fetches one page, and judges it and the files that it names."""

import codecs
from collections.abc import Iterator, Mapping, Sequence
from email.message import Message

from ... import _core
from ..._types import Text, UrlObject
from ...client.across_sites import AcrossSites
from ...client.client import Client
from ...client.site_check import SiteCheck, image_crawler
from ...model.catalogue import require_one_crawler
from ...model.file import RobotsFile
from ...model.verdict_table import VerdictTable, blocked_first
from ...net.background import run
from ...net.fetch import Download
from ...render.progress import progress_bar
from ...render.words import counted, listed
from ...tables.result import Note, gap
from ...tables.table import Table
from .result import PREVIEW_FETCHERS, Page

MAX_BYTES = 2 << 20


def check_page(
    url: str | UrlObject,
    user_agent: Text,
    *,
    robots: RobotsFile | Text | None = None,
    client: Client | None = None,
    progress: bool = True,
) -> Page:
    """Fetches one page, blocked or not, and reports what robots.txt and noindex do to it.

    `robots` is a draft to try in place of the site's own file.
    """
    url = _core.plain_url(url)
    site_check = SiteCheck(client, url, robots)
    require_one_crawler(user_agent)
    with progress_bar("Checking the page", 2, progress) as advance:
        download = run(site_check.get(url, MAX_BYTES, public_only=False))
        advance(1)
        page = judge_page(site_check, download, user_agent)
    if site_check.draft and not site_check.is_home(download.url):
        text = (
            f"The draft did not judge {download.url}, where the page leads: it is another site's."
        )
        page.resources.notes += (gap(text, "unused-draft", "Check that URL with the draft."),)
    return page


def judge_page(site_check: SiteCheck, download: Download, user_agent: Text) -> Page:
    url = download.requested_url
    verdict = run(site_check.robots(url, download.is_public)).check(url, user_agent)
    for hop in download.response.redirects:
        if verdict.allowed:
            verdict = run(site_check.robots(hop, download.is_public)).check(hop, user_agent)
    now = int(download.finished_at)
    tags = _core.read_page(_html(download), download.url, dict(download.headers), user_agent, now)
    losers = _preview_losers(site_check.sites(download.is_public), tags, user_agent)
    resources = _resources(site_check, download, tags, user_agent, losers)
    lost_for = tuple(dict.fromkeys(name for names in losers.values() for name in names))
    return Page(url, verdict, download.response, tuple(tags.noindex_sources), resources, lost_for)


def _html(download: Download) -> str:
    header = Message()
    header["Content-Type"] = download.response.content_type or "text/html"
    if "html" not in header.get_content_subtype():
        return ""
    has_utf16_mark = download.body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return download.body.decode(
            "utf-16" if has_utf16_mark else header.get_content_charset("utf-8"), "replace"
        )
    except (LookupError, ValueError):
        return download.body.decode("utf-8", "replace")


def _is_empty(download: Download) -> bool:
    body = download.body.removeprefix(codecs.BOM_UTF8)
    return download.response.is_success and not body.strip()


def _leads_to_sign_in(download: Download) -> bool:
    asked, reached = (_core.site(url).path for url in (download.requested_url, download.url))
    return _core.is_sign_in(reached) and not _core.is_sign_in(asked)


def _preview_fetchers(user_agent: Text) -> list[str]:
    """The crawlers for which share images are judged in a check for this one."""
    crawler = _core.identify(user_agent)
    if crawler.purpose == "link-preview":
        return [crawler.name]
    return list(PREVIEW_FETCHERS) if crawler.purpose == "search" else []


def _preview_losers(
    sites: AcrossSites, tags: _core.PageTags, user_agent: Text
) -> dict[str, list[str]]:
    """For each share image that is blocked, the crawlers that may not fetch it."""
    urls = [file.url for file in tags.resources if file.kind == "share-image"]
    losers: dict[str, list[str]] = {}
    if urls:
        for crawler in _preview_fetchers(user_agent):
            for url, allowed in zip(urls, sites.can_fetch_many(urls, crawler), strict=True):
                if allowed is False:
                    losers.setdefault(url, []).append(crawler)
    return losers


def _fetcher(
    file: _core.Resource, user_agent: Text, preview_losers: Mapping[str, Sequence[str]]
) -> Text | None:
    """The crawler for which the file is judged, or None if the file is nothing to this check."""
    if file.kind == "share-image":
        # The image gets one row, which must show a block if any of its fetchers is blocked.
        fetchers = preview_losers.get(file.url) or _preview_fetchers(user_agent)
        return fetchers[0] if fetchers else None
    if file.kind == "favicon":
        # Only search results show a site's icon.
        has_icon = _core.identify(user_agent).purpose in ("search", None)
        return image_crawler(user_agent) if has_icon else None
    return user_agent


def _blocked_on_purpose(sites: AcrossSites, tags: _core.PageTags, user_agent: Text) -> list[str]:
    urls = [file.url for file in tags.resources if file.is_platform_file]
    if not urls:
        return []
    return [row.url for row in sites.check_many(urls, user_agent) if row.line and not row.allowed]


def _resources(
    site_check: SiteCheck,
    download: Download,
    tags: _core.PageTags,
    user_agent: Text,
    preview_losers: Mapping[str, Sequence[str]],
) -> Table:
    sites = site_check.sites(download.is_public)
    passed_over = _blocked_on_purpose(sites, tags, user_agent)
    files, agents = [], []
    for file in tags.resources:
        agent = _fetcher(file, user_agent, preview_losers)
        if agent is not None and not (file.is_platform_file and file.url in passed_over):
            files.append(file)
            agents.append(agent)
    table = sites.check_many([file.url for file in files], agents)
    kinds = _core.Columns({"kind": "category"}, [[file.kind for file in files]])
    notes = [*table.notes, *_gaps(download, tags)]
    if passed_over:
        text = (
            f"Passed over {counted(len(passed_over), 'file')} that the site's platform blocks on "
            f"purpose and that the page does not need: {listed(passed_over, 1, 120)}."
        )
        notes.append(Note(text, "platform-files"))
    columns = blocked_first(table.storage.insert(1, kinds))
    return VerdictTable(
        columns, "Files that the page names", notes, {**table.subject, **site_check.subject}
    )


def _gaps(download: Download, tags: _core.PageTags) -> Iterator[Note]:
    if _is_empty(download):
        text = (
            f"{download.url} answered {download.response.outcome} with an empty page, so its tags "
            "and files could not be checked."
        )
        advice = "See whether the page is broken, or a firewall turned this check away."
        yield gap(text, "empty-page", advice)
    if tags.is_challenge:
        text = (
            f"{download.url} answered with a firewall's challenge, so the page's own tags and "
            "files could not be checked."
        )
        yield gap(text, "challenge-page", "See that the firewall lets crawlers in.")
    if _leads_to_sign_in(download):
        text = (
            f"{download.requested_url} redirects to a sign-in page, so crawlers cannot see it, and "
            "its own tags and files could not be checked."
        )
        yield gap(text, "sign-in-page", "If it is to be found in search, open it to everyone.")
    if tags.unread_dates:
        text = f"The date in {tags.unread_dates[0][:200]} is not understood, so it may be past."
        yield gap(text, "unreadable-date", "Write it as in 2030-12-31.")
    if tags.has_more_resources:
        yield gap(f"Stopped at the limit, after {counted(len(tags.resources), 'file')}.", "limit")
    if len(download.body) > MAX_BYTES:
        yield gap(f"Only the first {MAX_BYTES >> 20} MiB of the page were read.", "limit")
