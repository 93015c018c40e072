"""The edits that the workbench makes for its user, and what it says of each."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .. import _core
from ..model.catalogue import crawler_names
from ..model.diff import Diff
from ..model.editing.learning import Learning
from ..model.editing.tidying import Tidying
from ..model.editing.verdict import VerdictEdit
from ..model.file import RobotsFile
from ..render.blocks import Block, Notice, Rows
from ..render.words import counted, listed
from ..tables.table import Table
from .access import shut_out_by
from .addresses import Place, place_of, without_tracking
from .changes import diff_of, headline_of
from .fields import NOT_UNDERSTOOD, Fields, Json
from .groups import ENGINES, EVERYONE, for_edit, meant, members, noun_of, spoken
from .messages import OPEN_THE_SITE, Message, Offer, advised, sentence
from .one_page import other_site
from .opening import opened, rules_lost_by
from .url_list import UrlList
from .wording import place_called

_COUNTED_REST = re.compile(r" and [\d,]+ more\b")
_MANAGED = (
    "This changes the part of the file that Cloudflare writes. Make the same change in your "
    "Cloudflare settings, or it will put the old lines back."
)


class _Edit(NamedTuple):
    """The file's new content, what was done, and the library's full account of that.

    The `remarks` are shown with the summary, and the account only among the details. The
    `surprises` are remarks on what the user would not expect, and turn the message amber.
    """

    content: bytes
    summary: str
    account: Sequence[Block] = ()
    remarks: Sequence[str] = ()
    offers: Sequence[Offer] = ()
    surprises: Sequence[str] = ()
    page: str | None = None
    """The page to test from now on, if the edit is for another address than the tested one."""


def edit(robots: RobotsFile, request: Fields, urls: UrlList | None) -> Json:
    """An edit that does harm comes with a `warning`, for the user to answer before it is made."""
    try:
        done = _made(robots, request, urls)
    except _core.OutOfScopeError:
        return {"failure": other_site(robots, request.text("path").strip())}
    notices = [block for block in done.account if isinstance(block, Notice)]
    faults = " ".join(notice.text for notice in notices if notice.tone == "bad")
    cautions = [_as_detail(notice) for notice in notices if notice.tone == "mixed"]
    others = (_as_detail(notice) for notice in notices if notice.tone != "mixed")
    # The names that an edit writes include retired ones, which the count of its effect leaves out.
    others = (_COUNTED_REST.sub(" and others", detail) for detail in others)
    details = [*cautions, *_rules_in(done.account), *others]
    source = done.content.decode(errors="surrogateescape")
    if done.content == robots.content:
        text = "The file is as it was." if faults else "The file needs no change for that."
        advice = " ".join(filter(None, [faults, *done.remarks]))
        message = Message(
            text, "mixed" if faults else "plain", advice, details, cautions=len(cautions)
        )
        return {"source": source, "message": message, "page": done.page}
    changes = diff_of(robots, robots.with_content(done.content), urls)
    cost = headline_of(changes)
    price = changes.effects[0].cost if changes.effects and cost.tone != "plain" else ""
    tone = cost.tone
    if _asks_to_open(request) and _only_opens(changes):
        tone = "plain"
    surprises = list(done.surprises)
    if _core.changes_managed_block(robots.content, done.content):
        surprises.append(_MANAGED)
    if (faults or surprises) and tone != "bad":
        tone = "mixed"
    stars = _why_stars(robots, done.content) if done.account else ""
    parts = [cost.text, price, faults, *surprises, stars, *done.remarks]
    advice = " ".join(filter(None, parts))
    details += [cost.advice, *cost.details]
    message = Message(done.summary, tone, advice, details, done.offers, len(cautions))
    warning = cost if tone == "bad" else None
    return {"source": source, "message": message, "warning": warning, "page": done.page}


def _why_stars(old: RobotsFile, new: bytes) -> str:
    _, padded = _core.rule_changes(old, new)
    if not padded:
        return ""
    return (
        f"The extra stars in '{padded[0]}' are meant. They match nothing more, but the longest "
        "rule wins, and this one has to win over another."
    )


def _asks_to_open(request: Fields) -> bool:
    """To allow more than one page may open what the user has not thought of."""
    if request.text("edit") == "allow":
        return request.flag("isExact") and "*" not in request.text("path").partition("?")[0]
    return request.text("edit") in ("unblock", "switch-on", "open-site")


def _only_opens(changes: Diff) -> bool:
    """Whoever asks to let crawlers in needs no warning that they are let in."""
    for effect in changes.effects:
        is_new_block = effect.blocks and not effect.remains
        if effect.severity == "error" or (is_new_block and effect.severity == "warning"):
            return False
    return _core.opt_out_loss(changes.old, changes.new) is None


def _as_detail(notice: Notice) -> str:
    """Advice for the command line is left out, since the details are still for this user."""
    return f"{notice.text} {advised('', 'plain', notice.advice).advice}".strip()


def _rules_in(account: Iterable[Block]) -> list[str]:
    tables = (block for block in account if isinstance(block, Rows))
    return [
        f"{rule.text} catches {caught.text}: {example.text}"
        for table in tables
        for rule, caught, example in table.rows
    ]


def _made(robots: RobotsFile, request: Fields, urls: UrlList | None) -> _Edit:
    who = meant(request.text("who"), robots)
    match request.text("edit"):
        case "block" | "allow" as verb:
            place = place_of(robots, request.text("path"), request.flag("isExact"))
            made = _set_verdict(robots, who, place, verb == "allow")
            is_tested = request.text("path").strip() == request.text("url").strip()
            return _with_test_moved(made, place) if is_tested and place.tracking else made
        case "switch-on" if who == EVERYONE:
            return _open_site(robots)
        case "unblock" | "switch-on":
            return _let_in(robots, who)
        case "open-site":
            return _open_site(robots)
        case "learn" if urls:
            return _learn(robots, who, urls, request.required("rows", list))
        case "tidy":
            done = Tidying(robots)
            return _Edit(done.content, "Tidied.", list(done.blocks()))
        case "fix":
            return _fix_one(robots, request.required("index", int))
        case "fix-all":
            return _fix_all(robots)
    raise ValueError(NOT_UNDERSTOOD)


def _set_verdict(robots: RobotsFile, who: str, place: Place, allow: bool) -> _Edit:
    pattern = place.pattern
    crawlers, noun = for_edit(who, robots), noun_of(who, robots)
    if allow and who == EVERYONE and pattern != "/" and not shut_out_by(robots, "*"):
        # To open a page must not undo a choice such as that against AI training.
        welcome = [name for name in crawlers if not shut_out_by(robots, name)]
        if welcome != crawlers:
            crawlers, noun = welcome, "everyone but those who are blocked from the whole site"
    done = VerdictEdit(robots, crawlers, pattern, allow)
    summary = f"{'Allowed' if allow else 'Blocked'} {place_called(pattern)} for {noun}."
    remarks, surprises = [], []
    if pattern == "/" and not allow:
        surprises = _rules_that_go(robots, robots.with_content(done.content), crawlers)
    if place.tracking:
        remarks.append(f"The part that tracks visitors ({listed(place.tracking, 3)}) was left out.")
    if place.query:
        remarks.append(
            f"The rule is only for the address with '?{place.query}' in it. The page without "
            "that part is not covered. To cover it, take that part off and do this again."
        )
    return _Edit(done.content, summary, list(done.blocks()), remarks, surprises=surprises)


def _with_test_moved(done: _Edit, place: Place) -> _Edit:
    """The rule need not match the tracked address, whose verdict would then seem to be stuck."""
    remark = "Test a page now shows the address without the tracking part, as the rule has it."
    return done._replace(page=place.pattern.removesuffix("$"), remarks=[*done.remarks, remark])


def _rules_that_go(old: RobotsFile, blocked: RobotsFile, crawlers: list[str]) -> list[str]:
    try:
        lost = rules_lost_by(old, blocked, crawler_names(crawlers, [old], for_edit=True))
    except ValueError:
        # The block is sound all the same. Whoever tries to lift it is told what is in the way.
        return []
    if not lost:
        return []
    rules = listed(lost, 5, 120)
    return [
        f"The block takes the place of {rules}, which switching on later may not bring back. "
        "That changes which pages they may fetch then. Undo restores the old rules."
    ]


def _let_in(robots: RobotsFile, who: str) -> _Edit:
    crawlers = crawler_names(for_edit(who, robots), [robots], for_edit=True)
    new = opened(robots, crawlers)
    let_in = [name for name in crawlers if shut_out_by(robots, name)]
    remarks = []
    own = [name for name in let_in if new.check("/", name).via == "own"]
    if named := [name for name in own if name != "*" and new.access(name) != "all"]:
        remarks.append(f"The file has rules for {spoken(named)} by name, and those still apply.")
    offers = []
    if shut_out_by(new, "*"):
        remarks.append("All crawlers that the file does not name are still shut out.")
        offers.append(Offer("Open it to them too", OPEN_THE_SITE.action))
    if (refusal := _core.shared_refusal(new)) and _has_training_crawler(let_in):
        where = "the site" if refusal.is_whole_site else "a part of the site"
        remarks.append(f"The file still asks all crawlers not to train AI on {where}.")
        if refusal.is_whole_site and who == EVERYONE:
            offers.append(Offer("Allow AI training too", "unblock", "ai-training"))
    summary = f"Opened the site to {noun_of(who, robots)}."
    surprises = _let_in_despite_name(robots, let_in) if who == EVERYONE else []
    return _Edit(new.content, summary, remarks=remarks, offers=offers, surprises=surprises)


def _has_training_crawler(crawlers: list[str]) -> bool:
    training = set(crawler_names("ai-training"))
    return any(_core.identify(name).name in training for name in crawlers)


def _open_site(robots: RobotsFile) -> _Edit:
    """A block of other crawlers by name, such as of those for AI, is a choice that stays."""
    new = opened(robots, ["*", *ENGINES])
    remarks = _let_in_despite_name(robots, [one for one in ENGINES if shut_out_by(robots, one)])
    surprises: list[str] = []
    blocks = {name: block for name in members(EVERYONE, new) if (block := shut_out_by(new, name))}
    if others := sorted(blocks, key=lambda name: blocks[name].rank):
        told = remarks if blocks[others[0]].severity == "info" else surprises
        told.append(
            f"The file still blocks {spoken(others)} by name. The Crawlers tab has their switches."
        )
    return _Edit(new.content, "Opened the site.", remarks=remarks, surprises=surprises)


def _let_in_despite_name(old: RobotsFile, let_in: list[str]) -> list[str]:
    by_name = [name for name in let_in if name != "*" and old.check("/", name).via == "own"]
    return [f"That lets in {spoken(by_name)}, which the file blocked by name."] if by_name else []


def _learn(robots: RobotsFile, who: str, urls: UrlList, selected: list[object]) -> _Edit:
    """The rules block the selected rows, and spare every other URL of the list."""
    listed_urls = urls.table["url"]
    rows = [row for row in selected if isinstance(row, int) and 0 <= row < len(listed_urls)]
    if len(rows) != len(selected):
        raise ValueError(NOT_UNDERSTOOD)
    verdicts = robots.can_fetch_many(urls.table, "*")
    junk = {listed_urls[row]: None for row in rows if verdicts[row] is not None}
    if not junk:
        raise ValueError("none of the selected rows has a URL that this file can block")
    others = [row for row, url in enumerate(listed_urls) if url not in junk]
    kept = [row for row in others if verdicts[row] is not None]
    keep = Table(urls.table.storage.take(kept)) if kept else None
    crawlers, noun = for_edit(who, robots), noun_of(who, robots)
    untracked = [page for url in junk if (page := without_tracking(robots.check(url, "*").path))]
    if untracked and who == EVERYONE:
        # The address of every ad's landing page is tracked.
        others_than_ads = [name for name in crawlers if not _checks_ads(name)]
        if others_than_ads != crawlers:
            crawlers, noun = others_than_ads, "everyone but the crawlers that check ads"
    done = Learning(robots, crawlers, list(junk), keep)
    account = list(done.blocks())
    if passed_over := sum(verdicts[row] is None for row in rows):
        account.append(
            Notice(f"Passed over: {counted(passed_over, 'row')} with no verdict.", "bad")
        )
    rules = [row[0].text for block in account if isinstance(block, Rows) for row in block.rows]
    new, crawler = robots.with_content(done.content), members(who, robots)[0]
    surprises = []
    if still_open := next((page for page in untracked if new.can_fetch(page, crawler)), None):
        surprises.append(
            f"That blocks addresses with a tracking part, but the page {still_open} itself stays "
            "open. To block a page, enter its address under Crawlers."
        )
    summary = f"Added {listed(rules, 3)} for {noun}."
    return _Edit(done.content, summary, account, surprises=surprises)


def _checks_ads(crawler: str) -> bool:
    return _core.audience(_core.identify(crawler).name) == "ad-checks"


def _fix_one(robots: RobotsFile, index: int) -> _Edit:
    findings = _core.diagnose(robots, None, []).listed
    content = findings[index].fixed_content() if 0 <= index < len(findings) else None
    if content is None:
        raise ValueError("that fix could not be proven, so the text is as it was")
    finding = findings[index]
    place = f"line {finding.line}" if finding.line else "the file"
    return _Edit(content, sentence(f"Fixed {place}: {finding.fix}"))


def _fix_all(robots: RobotsFile) -> _Edit:
    fixed = _core.fix(robots, False, [])
    if fixed is None:
        return _Edit(robots.content, "")
    return _Edit(fixed.content, f"Fixed {counted(fixed.count, 'problem')}.")
