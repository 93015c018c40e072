"""What to check in a draft, beside the known pages that it blocks."""

from collections.abc import Iterator

from ... import _core
from ...model.alerts import record_alerts
from ...model.catalogue import SEARCH_CRAWLERS
from ...model.diff import Diff
from ...model.effects import Effect, EffectRule
from ...model.file import RobotsFile
from ...render.words import listed
from .checked import CRAWLER, Checked
from .file_advice import for_block
from .private_pages import for_private_pages_opened
from .stakes import Stakes, harmful, losses
from .task import Advice, Stage, lines_named

_CHECK_IT = "Check that it is meant."


def new_blocks(checked: Checked) -> list[Effect]:
    if checked.changes is None or checked.live is None:
        return []
    effects = checked.changes.effects
    return [one for one in effects if one.blocks and not one.remains and one.severity != "info"]


def for_draft(checked: Checked, stakes: Stakes, others: list[Advice]) -> Iterator[Advice]:
    """What the `others` already tell of is left out."""
    changes, live = checked.changes, checked.live
    if changes is None or live is None:
        return
    if _core.hides_rules(live):
        problem = "The live robots.txt could not be seen, so the draft may drop rules that it has."
        action = "Get the live file, and compare the two."
        title = "Compare the draft with the real file"
        yield Advice(Stage.DRAFT, "warning", "draft", title, problem, action)
    if live.groups and not checked.robots.groups and (unusable := _for_unusable(checked)):
        yield unusable
        return
    if not stakes.is_shut_out:
        yield from _for_new_blocks(checked, stakes, others)
    yield from for_private_pages_opened(checked, stakes)
    bypassed = _bypassed_rules(changes)
    if bypassed:
        yield _for_new_group(stakes, changes, bypassed)
    told = {f"'{rule.rule}'" for rule in bypassed}
    if opened := [one for one in _opened_rules(checked, stakes, changes, live) if one not in told]:
        yield Advice(
            Stage.DRAFT,
            "warning",
            "draft",
            "Check what the draft opens",
            f"The draft opens addresses that {listed(opened, 3)} kept from search engines.",
            "If any of those is private or not worth a visit, put its rule back.",
            "They may then be listed in search.",
        )
    yield from _for_records(changes)


def _for_unusable(checked: Checked) -> Advice | None:
    """A draft with no working rule was most likely saved wrongly, which causes all the rest."""
    error = next((one for one in checked.findings if one.severity == "error"), None)
    if error is None and checked.robots.content.strip():
        return None
    cause = error.message if error else "it is empty"
    action = error.help if error else "Check that the right file was saved."
    problem = f"No rule of the draft works: {cause}."
    advice = Advice(Stage.DRAFT, "error", "draft", "Do not publish this draft", problem, action)
    advice.detail = "All that the live file blocks would be opened."
    advice.finding = error.code if error else ""
    return advice


def _for_records(changes: Diff) -> Iterator[Advice]:
    gone = [one.before for one in changes.records if one.directive == "Sitemap" and one.before]
    only_corrects = not any("://" in sitemap for sitemap in gone)
    for alert in record_alerts(changes):
        if alert.kind == "sitemap-gone" and only_corrects:
            continue
        problem = f"With the draft, {alert.text}."
        title = "Check a setting that the draft changes"
        advice = Advice(Stage.DRAFT, alert.severity, "draft", title, problem, _CHECK_IT)
        if alert.kind == "crawl-delay":
            advice.finding = "crawl-delay-too-long"
        yield advice


def _bypassed_rules(changes: Diff) -> list[EffectRule]:
    """The rules under `*` that Google or Bing would no longer follow."""
    rules = (rule for one in changes.effects if one.is_for_search for rule in one.rules)
    by_line = {rule.line: rule for rule in rules if rule.state == "bypassed"}
    return [by_line[line] for line in sorted(by_line)]


def _for_new_group(stakes: Stakes, changes: Diff, bypassed: list[EffectRule]) -> Advice:
    engines = [
        name for one in changes.effects if set(one.rules) & set(bypassed) for name in one.crawlers
    ]
    who = _core.who([name for name in engines if name in SEARCH_CRAWLERS])
    return Advice(
        Stage.DRAFT,
        "warning",
        "draft",
        "Repeat your rules in the draft's new group",
        f"The draft gives {who} rules of its own, which cancel your general rules for it, such as "
        f"'{bypassed[0].rule}'.",
        f"Copy {lines_named([rule.line for rule in bypassed], 12)} into the new group.",
        "What those rules hide may then be listed in search.",
        ranks_as=stakes.as_much_as(1) or 1,
        finding="group-drops-global-rules",
    )


def _for_new_blocks(checked: Checked, stakes: Stakes, others: list[Advice]) -> Iterator[Advice]:
    told = {line for cost in harmful(stakes.costs) for line in cost.lines}
    for advice in others:
        if advice.patch and advice.stage == Stage.DRAFT:
            told |= {number for number, _ in (*advice.patch.removed, *advice.patch.added)}
    for effect in new_blocks(checked):
        rules = [rule for rule in effect.rules if not (rule.urls or rule.line in told)]
        if effect.is_for_search and effect.rules and not rules:
            continue
        if effect.is_for_search and len(rules) < len(effect.rules):
            patterns = [rule.rule.partition(":")[2].strip() for rule in rules]
            text = f"blocks {effect.who} from URLs that match {listed(patterns, 3)}"
            effect = effect._replace(rules=rules, text=text)
        yield for_block(checked, effect, Stage.DRAFT, "draft")


def _opened_rules(checked: Checked, stakes: Stakes, changes: Diff, live: RobotsFile) -> list[str]:
    """The live rules that search no longer meets in full, unless the draft only mends them."""
    searches = {
        name.lower() for one in changes.effects if one.is_for_search for name in one.crawlers
    }
    opened = [
        change
        for section in changes.sections
        if searches.intersection(name.lower() for name in section.crawlers)
        for change in section.examples
        if change.after.allowed and change.before.rule
    ]
    if not opened:
        return []
    needed = [
        row.url for page in checked.pages for row in page.resources if checked.governs(row.url)
    ]
    before, _ = stakes.before_and_after
    mended = {line for cost in losses(before) for line in cost.lines}
    mended |= {live.check(_core.site(url).path, CRAWLER).line or 0 for url in needed}
    return list(
        dict.fromkeys(
            f"'{change.before.rule}'"
            for change in opened
            if change.before.line not in mended
            or _is_cart_or_the_like(change.url, change.after.rule)
        )
    )


def _is_cart_or_the_like(path: str, allow: str | None) -> bool:
    """An `Allow` opens only what it names, but a rule that is gone opens its carts too."""
    return allow is None and (_core.is_routine(path) or path.endswith("?"))
