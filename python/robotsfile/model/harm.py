"""What a file or an edit costs the site's owner. The core judges it, and this shows it."""

from collections.abc import Sequence
from functools import cached_property

from .. import _core
from .._types import Severity
from ..render.blocks import TONES, Blocks, Notice, more
from ..render.words import counted, number
from ..tables.result import Note
from ..tables.table import Table
from .catalogue import SEARCH_CRAWLERS
from .effects import Effect, cited_rules, effect_from
from .losses import share_of
from .page_list import NO_PAGES, PageList
from .redirects import redirect_targets, unreadable_redirect_notes

_BADGES: dict[Severity, str] = {"error": "harmful", "warning": "check", "info": "fact"}
_MOST_CRAWLERS_NAMED = 3


class Harm:
    """The effects of the edit from `old` to `new` or, with no `old`, of the file as it stands.

    The weights of the `pages` count for Googlebot, unless `crawlers` says whose they are. The
    list must have been sifted by these files.
    """

    def __init__(
        self,
        old: _core.RobotsFile | None,
        new: _core.RobotsFile,
        crawlers: Sequence[str] | None = None,
        pages: PageList = NO_PAGES,
    ) -> None:
        self._pages = pages
        self.weight_name = pages.weight
        self._targets = redirect_targets(pages.table)
        self._found = _core.judge_harm(old, new, crawlers, pages.for_core)
        self._covers_all_crawlers = crawlers is None
        self.effects = [effect_from(one, pages) for one in self._found.effects]

    @property
    def totals(self) -> tuple[int, float]:
        """The count and weight of the listed pages that could be judged."""
        return self._found.pages, self._found.weight

    @property
    def spares_search(self) -> bool:
        """Whether it is certain that no effect is on Google's or Bing's web search."""
        is_certain = self._found.complete and self._covers_all_crawlers
        is_touched = self._found.touches_search or any(one.is_for_search for one in self.effects)
        return is_certain and not is_touched

    @cached_property
    def lost(self) -> Table:
        """The listed URLs that are lost, each once, the most valuable first."""
        found, weight = self._found, self._pages.weight
        columns = self._pages.table.storage.take(found.lost_rows)
        if weight:
            # The rows of one URL are added up.
            others = {name: name for name in columns.kinds if name != weight}
            totals = _core.Columns({weight: "float"}, [found.lost_weights])
            columns = columns.select(others).insert(1, totals)
        columns = columns.insert(1, _core.Columns({"user_agent": "category"}, [found.lost_for]))
        if self._targets:
            urls = [_core.redact(url) if url else None for url in found.lost_redirects]
            blocked = _core.Columns({"blocked_url": "text"}, [urls])
            columns = columns.insert(len(columns.kinds), blocked)
        return Table(columns, "URLs that are now blocked")

    @property
    def notes(self) -> list[Note]:
        unread = unreadable_redirect_notes(self._pages.table.storage, self._targets)
        return [*self._notes_on_older_losses(), *unread]

    def _notes_on_older_losses(self) -> list[Note]:
        """An edit is not to blame for these pages, but they are lost all the same."""
        found = self._found
        if not found.pages_lost_already:
            return []
        text = "Warning: before and after the edit, a redirect leads into a block from "
        text += counted(found.pages_lost_already, "listed URL")
        if self._pages.weight:
            text += f", with {number(found.weight_lost_already)} {self._pages.weight}"
        advice = "Checking the list against the new file shows which."
        return [Note(f"{text}.", "redirect-blocked", "warning", advice=advice)]

    def clause(self, effect: Effect) -> str:
        """The effect's text, with what the listed URLs show of it."""
        text = effect.text
        if effect.extent == "listed-pages":
            verb = "opens the site, but still blocks" if effect.remains else "blocks"
            text = f"{verb} {effect.who} from {self._share_of_urls(effect)}"
        elif effect.urls:
            text += f": {self._share_of_urls(effect)}"
        if effect.urls and effect.weight is not None:
            text += f", with {share_of(effect.weight, self._found.weight, self._pages.weight)}"
        return text

    def _share_of_urls(self, effect: Effect) -> str:
        return f"{effect.urls:,} of {counted(self._found.pages, 'listed URL')}"

    def explanation(self, effect: Effect) -> str:
        """What the effect costs, and which rules it comes from."""
        rules = cited_rules(effect, self._pages.weight)
        return f"{effect.cost} It comes from {rules}." if rules else effect.cost

    def fold(self, effect: Effect) -> tuple[str, str] | None:
        """The names of its crawlers, if its text has no room for them all."""
        names = [name for name in effect.crawlers if name != "*"]
        if len(names) <= _MOST_CRAWLERS_NAMED:
            return None
        return f"The {len(names):,} known crawlers that this is true of", ", ".join(names)

    def effect_blocks(self, effects: list[Effect], most: int) -> Blocks:
        for effect in effects[:most]:
            text = f"It {self.clause(effect)}."
            badge = _BADGES[effect.severity]
            advice = self.explanation(effect)
            yield Notice(text, TONES[effect.severity], advice, badge, fold=self.fold(effect))
        yield from more(most, len(effects), "effect", "They are all in JSON.")


def file_headline(
    robots: _core.RobotsFile, pages: PageList = NO_PAGES, subject: str = "This file"
) -> Notice:
    """One sentence on the worst that a file does as it stands."""
    if robots.availability == "unreachable":
        return _outage_headline(robots)
    if robots.availability == "no-robots-file":
        outcome = robots.response.outcome if robots.response else ""
        text = f"Crawlers find no robots.txt ({outcome}), so nothing is blocked."
        return Notice(text, "plain", role="headline")
    if _core.hides_rules(robots):
        return Notice("This is no robots.txt that crawlers can use.", "mixed", role="headline")
    harm = Harm(None, robots, None, pages)
    # Only a loss in search leads. A block of any other crawler is mentioned under the headline.
    for effect in harm.effects:
        if effect.severity != "info" and (effect.is_for_search or effect.extent == "images"):
            text = f"{subject} {harm.clause(effect)}."
            return Notice(text, TONES[effect.severity], harm.explanation(effect), role="headline")
    is_open = all(robots.access(crawler) == "all" for crawler in SEARCH_CRAWLERS)
    reach = "the whole site" if is_open else "the site, apart from the URLs that its rules name"
    text = f"Google and Bing search may crawl {reach}."
    others = [effect for effect in harm.effects if not effect.is_for_search]
    if not others:
        return Notice(text, "plain", role="headline")
    aside = f"{subject} {harm.clause(others[0])}. {others[0].cost}"
    return Notice(text, "plain", aside, role="headline", fold=harm.fold(others[0]))


def _outage_headline(robots: _core.RobotsFile) -> Notice:
    response = robots.response
    cause = _core.why_unreachable(response) if response else "no answer"
    if response and response.failed_on_our_side:
        text = f"robots.txt could not be fetched from here ({cause}), so nothing is known of it."
        return Notice(text, "mixed", role="headline")
    text = f"robots.txt is unreachable ({cause}), so Google stops crawling the whole site."
    return Notice(text, "bad", role="headline")
