"""What to do about how the file is served, whom else it blocks, and its slips."""

from collections import Counter
from collections.abc import Iterator
from itertools import compress

from ... import _core
from ..._types import Severity
from ...model.diagnostics import Diagnostic
from ...model.effects import Effect
from ...model.training import opt_out_notice
from ...render.words import capitalised, counted
from .checked import CRAWLER, Checked
from .sitemap_advice import LINE_FAULTS, blocked_rows
from .stakes import Stakes, for_any_site
from .task import Advice, Stage, in_words, instruction, lines_named

_NEWS = "Googlebot-News"
# The judgement of harm tells of these in a client's words.
_TOLD_AS_HARM = (
    "site-blocked",
    "home-page-blocked",
    "all-folders-blocked",
    "common-ending-blocked",
    "commerce-crawler-blocked",
    "link-previews-blocked",
    "images-blocked",
)
_WORTH_A_TASK = {
    "wrong-location": "Move robots.txt to the top of the site",
    "file-too-large": "Shorten robots.txt",
    "crawl-delay-too-long": "Shorten the crawl delay",
}
# To block other search engines or AI assistants is mostly meant, so it is only stated.
_RARELY_MEANT = ("ad-checks", "ad-income", "shopping", "image-search", "link-previews")


def for_serving(checked: Checked) -> Iterator[Advice]:
    main, *twins = checked.served
    if main.state == "failing":
        action = "Have your host fix the server today. It must answer with the file, or with a 404."
        if checked.changes is not None:
            action += " A new file alone will not help."
        problem = (
            f"The live robots.txt is unreachable ({main.answer}), so search engines stop crawling "
            "the whole site."
        )
        yield Advice(Stage.OUTAGE, "error", "reach", "Make robots.txt reachable", problem, action)
    if main.state == "unknown":
        problem = f"The live robots.txt could not be fetched from here ({main.answer})."
        action = "Mend the proxy or its settings, and run this check again."
        title = "Run this check again"
        detail = "That says nothing of the site."
        yield Advice(Stage.OUTAGE, "warning", "reach", title, problem, action, detail)
    if _core.hides_rules(checked.robots):
        yield _for_stand_in(checked)
    for one in twins:
        place = one.url.removesuffix("/robots.txt")
        if one.state == "differs":
            problem = f"The site also answers at {place}, with a robots.txt that decides otherwise."
            action = f"Redirect {one.url} to {main.url}, or serve the same file."
            title = "Serve one robots.txt at all of the site's addresses"
            yield Advice(Stage.OTHER, "warning", "serving", title, problem, action)
        elif one.state == "failing":
            problem = f"{one.url} is unreachable ({one.answer})."
            detail = "Search engines then follow no link to that address, nor its redirects."
            action = "Have your host fix it."
            title = f"Make robots.txt reachable at {place}"
            yield Advice(Stage.OTHER, "warning", "serving", title, problem, action, detail)


def _for_stand_in(checked: Checked) -> Advice:
    """The server gave a web page or a refusal in place of the file."""
    (finding, *_) = checked.findings.worst_first()
    return Advice(
        Stage.OUTAGE,
        finding.severity,
        "file",
        "Serve a robots.txt that crawlers can read",
        "The site serves no robots.txt that crawlers can use, so any rules that it has are unseen.",
        finding.help,
        f"{capitalised(finding.message)}.",
    )


def for_effects(checked: Checked, stakes: Stakes, told: list[Effect]) -> Iterator[Advice]:
    """For blocks that are not known to catch a page of the site. `told` are a draft's own."""
    if stakes.is_shut_out:
        return
    costly = {line for cost in stakes.costs if cost.remedy for line in cost.lines}
    texts = {effect.text for effect in told}
    for effect in stakes.harm.effects:
        if effect.severity == "info" or effect.text in texts:
            continue
        if any(rule.line in costly for rule in effect.rules):
            continue
        if _is_rarely_meant(effect):
            stage = Stage.WHOLE_SITE if effect.shuts_out or effect.is_for_search else Stage.OTHER
            advice = for_block(checked, effect, stage, "traffic")
            # Only a publisher names Google News, and for a publisher it is the gravest of these.
            advice.ranks_as = 1 if _NEWS in effect.crawlers else None
            yield advice


def for_news(checked: Checked, stakes: Stakes) -> Iterator[Advice]:
    """Publishers keep Google News from some sections on purpose, but hardly from most pages."""
    robots = checked.robots
    if stakes.is_shut_out or any(
        one.shuts_out for one in stakes.harm.effects if _NEWS in one.crawlers
    ):
        return
    urls = stakes.sitemap_rows["url"] or [
        one.url for one in checked.pages if checked.governs(one.url)
    ]
    anywhere = for_any_site(robots)
    known = list(compress(urls, anywhere.can_fetch_many(urls, CRAWLER)))
    lost = blocked_rows(anywhere.check_many(known, _NEWS))
    if 2 * len(lost) <= len(known):
        return
    ((line, count),) = Counter(lost["line"]).most_common(1)
    patch = _core.delete_rule(robots, line)
    how = instruction(patch) if patch else f"have line {line} narrowed"
    live = checked.live
    is_new = live is not None and any(for_any_site(live).can_fetch_many(lost["url"], _NEWS))
    yield Advice(
        Stage.DRAFT if is_new else Stage.WHOLE_SITE,
        "warning",
        "traffic",
        "Decide whether your articles should be in Google News",
        f"Line {line} keeps Google News from {count:,} of {counted(len(known), 'known page')}.",
        f"If that is not meant, {how}.",
        "That costs the visits that Google News brings.",
        patch=patch,
        is_owners_choice=True,
    )


def _is_rarely_meant(effect: Effect) -> bool:
    if effect.is_for_search:
        # The sample shows what Google's blocked files cost, but is not judged for Bing.
        is_bings_alone = "Googlebot" not in effect.crawlers
        return effect.extent == "common-ending" or (
            effect.extent == "page-files" and is_bings_alone
        )
    return effect.audience in _RARELY_MEANT or bool({"*", _NEWS} & set(effect.crawlers))


def for_block(checked: Checked, effect: Effect, stage: Stage, topic: str) -> Advice:
    """The owner must say whether it is meant, so its edit is only shown."""
    lines = [rule.line for rule in effect.rules if rule.state == "applies"]
    subject = "robots.txt" if checked.changes is None else "The draft"
    problem = f"{subject} {effect.text}"
    problem += f" ({lines_named(lines)})." if lines else "."
    if effect.shuts_out:
        title = f"Decide whether to let in {effect.who}"
        crawlers = ["*"] if "*" in effect.crawlers else effect.crawlers
        patch = _core.let_in(checked.robots, crawlers)
    elif effect.extent == "page-files":
        title = f"Let {effect.who} load the files that your pages need"
        needed = [row.url for page in checked.pages for row in page.resources]
        paths = [_core.site(url).path for url in needed if checked.governs(url)]
        patch = _core.open_urls(checked.robots, effect.crawlers[0], paths)
    else:
        patterns = effect.rules[0].rule.partition(":")[2].strip() if effect.rules else ""
        title = f"Decide whether {in_words(patterns) or 'that'} should be hidden"
        patch = _core.delete_rule(checked.robots, lines[0]) if len(lines) == 1 else None
    if patch:
        how = instruction(patch)
    elif effect.shuts_out and lines:
        how = f"give them the same rules as Google, in place of {lines_named(lines)}"
    elif lines:
        how = f"have {lines_named(lines)} narrowed"
    else:
        how = f"put back '{effect.rules[0].rule}'" if effect.rules else "undo that change"
    action = f"If that is not meant, {how}."
    advice = Advice(stage, effect.severity, topic, title, problem, action, effect.cost)
    advice.patch, advice.is_owners_choice = patch, True
    return advice


def for_findings(checked: Checked, others: list[Advice]) -> Iterator[Advice]:
    """One task for the findings of each kind, unless one of the `others` tells of them."""
    findings = checked.findings
    if _core.hides_rules(checked.robots):
        return
    told = [*_TOLD_AS_HARM, *LINE_FAULTS, "robots-unreachable", *(one.finding for one in others)]
    is_shut_out = any(one.cost and one.cost.shuts_out for one in others)
    alike: dict[tuple[str, Severity], list[Diagnostic]] = {}
    for one in findings.worst_first():
        is_told = one.code in told or (is_shut_out and findings.blocks_search(one))
        if one.severity != "info" and not is_told:
            alike.setdefault((one.code, one.severity), []).append(one)
    for key, (first, *rest) in alike.items():
        yield _for_finding(checked, first, len(rest) + findings.omitted.get(key, 0))
    notice = opt_out_notice(checked.robots)
    if notice and notice.advice:
        problem = "Training crawlers may still fetch pages that the shared opt-out covers."
        title = "Block the AI training crawlers by name"
        yield Advice(Stage.HOUSEKEEPING, "info", "file", title, problem, notice.advice)


def _for_finding(checked: Checked, finding: Diagnostic, more: int) -> Advice:
    problem = f"{capitalised(finding.message)}."
    if finding.line:
        problem = f"Line {finding.line}: {finding.message}."
    title = f"Correct line {finding.line}" if finding.line else "Correct the file"
    detail = f"There {'is' if more == 1 else 'are'} {more:,} more like it." if more else ""
    advice = Advice(
        Stage.HOUSEKEEPING, finding.severity, "file", title, problem, finding.help, detail
    )
    if finding.code in _WORTH_A_TASK:
        advice.stage, advice.title = Stage.OTHER, _WORTH_A_TASK[finding.code]
    elif finding.code == "assets-blocked":
        advice.topic = "assets"
        if any(page.was_read for page in checked.pages):
            advice.detail = "None of the pages that we sampled needs them."
        else:
            advice.stage, advice.title = Stage.PAGE_FILES, "Check that Google can load your styles"
    return advice
