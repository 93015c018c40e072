"""All that the workbench shows of a file. Only the tab in view gets its details."""

from .. import _core
from ..model.effects import cited_rules, effect_from
from ..model.file import RobotsFile
from ..model.harm import file_headline
from ..model.page_list import NO_PAGES, PageList
from .access import access_rows, shut_out_by
from .changes import changes_of
from .exports import Opened
from .fields import Fields, Json
from .findings import findings_of
from .groups import ENGINES, members
from .list_view import ListView
from .messages import OPEN_THE_SITE, Message, from_notice, refusal
from .one_page import judge_page
from .starters import where_to_put


def review(robots: RobotsFile, start: RobotsFile, opened: Opened | None, asked: Fields) -> Json:
    tab = asked.text("tab")
    urls = opened.urls if opened else None
    pages = urls.pages.sifted_by(robots) if urls and urls.weight else NO_PAGES
    headline = _headline(robots, pages)
    loses_clicks = pages.weight and headline.tone == "bad"
    reply = {
        "headline": headline,
        "warning": _search_block(robots) or (headline if loses_clicks else None),
        "whereToPut": where_to_put(robots.url),
        "findings": findings_of(robots, tab == "problems"),
        "changes": changes_of(start, robots, urls, tab == "changes"),
        "access": access_rows(robots) if tab == "access" else None,
    }
    # The editor goes on marking the lines for whichever of the two was tested last.
    if asked.text("tested") == "list":
        return reply | {"list": _list(robots, start, opened, asked, tab == "list")}
    return reply | {"page": judge_page(robots, asked.text("url"), asked.text("crawlers"))}


def _headline(robots: RobotsFile, pages: PageList) -> Message:
    if robots.availability == "no-robots-file":
        if _core.file_problem(robots):
            return Message("Crawlers get no robots.txt, so nothing is blocked.")
        return Message("With no robots.txt, nothing is blocked.")
    headline = from_notice(file_headline(robots, pages))
    blocks = (shut_out_by(robots, engine) for engine in ENGINES)
    if any(block and block.rules for block in blocks):
        headline.offers = [OPEN_THE_SITE]
    return headline


def _search_block(robots: RobotsFile) -> Message | None:
    found = _core.search_block(robots)
    if found is None:
        return None
    effect = effect_from(found)
    cause = f" It comes from {cited_rules(effect)}." if effect.rules else ""
    return Message(f"This file {effect.text}.", "bad", effect.cost + cause)


def _list(
    robots: RobotsFile, start: RobotsFile, opened: Opened | None, asked: Fields, is_shown: bool
) -> Json:
    if opened is None:
        return {}
    if opened.urls is None:
        return {"choices": opened.choices, "messages": [opened.failure]}
    try:
        crawlers = members(asked.text("crawlers"), robots)
        view = ListView(opened.urls, robots, start, crawlers, asked.part("view"))
    except ValueError as error:
        return {"choices": opened.choices, "messages": [refusal(error)]}
    reply = {"choices": opened.choices, "deciders": view.now.deciders}
    return reply | view.summary() | {"window": view.window()} if is_shown else reply
