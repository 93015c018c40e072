"""The blocks that show a diff: its worst effect first, and then the details."""

from .. import _core
from ..render.blocks import TONES, Blocks, Cell, Column, Heading, Notice, Rows, Tone, more
from ..render.words import counted, number
from ..tables.table import Table, row_blocks
from .changes import Change, RecordChange, Section
from .effects import SEARCH_UNAFFECTED, Effect
from .harm import Harm

ACTIONS = {
    "error": "Do not publish it, unless that is meant.",
    "warning": "Check that it is meant.",
}


def headline(harm: Harm, records: list[RecordChange]) -> Notice:
    notice = effect_notice(harm, harm.effects[0], "This edit")._replace(role="headline")
    if not harm.spares_search:
        return notice
    if remark := search_remark(records):
        return notice._replace(
            tone="mixed", advice=f"{notice.advice} But search is touched too. {remark}"
        )
    return notice._replace(text=f"{notice.text.removesuffix('.')}; {SEARCH_UNAFFECTED}.")


def effect_notice(harm: Harm, effect: Effect, subject: str) -> Notice:
    advice = [harm.explanation(effect)]
    if any(rule.state == "bypassed" for rule in effect.rules):
        advice.append("Repeat in that group the * rules that are still to apply.")
    if effect.severity in ACTIONS:
        advice.append(ACTIONS[effect.severity])
    text = f"{subject} {harm.clause(effect)}."
    return Notice(text, TONES[effect.severity], " ".join(advice), fold=harm.fold(effect))


def search_remark(records: list[RecordChange]) -> str:
    """What changes for Google or Bing although it decides no verdict. It is empty if nothing."""
    remarks = []
    if any(one.directive == "Sitemap" and one.before for one in records):
        remarks.append("A sitemap is no longer listed, so search may find new pages later.")
    for one in records:
        is_for_bing = any(name.lower() in ("*", "bingbot") for name in one.crawlers)
        if one.directive == "Crawl-delay" and is_for_bing:
            pace = f"wait {one.after} s" if one.after else "no longer wait"
            remarks.append(f"Bing obeys Crawl-delay, and will {pace} between pages.")
            break
    return " ".join([*remarks, ACTIONS["warning"]]) if remarks else ""


def no_longer_a_file() -> Notice:
    text = "The new version is no robots.txt that crawlers can use, so the old rules are lost."
    return Notice(text, "bad", "Do not publish it.", role="headline")


def file_is_gone(cause: str, changes_verdicts: bool) -> Notice:
    text = f"The new version has no robots.txt ({cause}), so everything is allowed."
    tone: Tone = "bad" if changes_verdicts else "mixed"
    return Notice(text, tone, "Unless that is meant, put the file back.", role="headline")


def lesser_effects(harm: Harm, effects: list[Effect], most: int) -> Blocks:
    if effects:
        yield Heading("What else it does")
        yield from harm.effect_blocks(effects, most)


def lost_blocks(lost: Table, weight: str, most: int) -> Blocks:
    if not lost:
        return
    yield Heading("The most valuable URLs lost" if weight else lost.title)
    shown = [name for name in ("url", weight, "user_agent", "blocked_url") if name in lost.columns]
    columns = lost.storage.select({name: name for name in shown})
    headings = {"user_agent": "Blocked for", "blocked_url": "Redirects to"}
    yield from row_blocks(Table(columns), most, headings=headings)


def section_blocks(
    section: Section,
    unnamed: list[str],
    most: int,
    has_urls: bool,
    weight: str,
    has_redirects: bool,
) -> Blocks:
    """Rule by rule. `unnamed` are the known crawlers that `*` stands for."""
    crawlers = [*section.crawlers, *unnamed] if "*" in section.crawlers else section.crawlers
    detail = "without redirects" if has_redirects else ""
    yield Heading(f"Rule by rule, for {_core.who(crawlers)}", detail)
    rows = []
    for cause in section.causes:
        amount = counted(cause.urls, "URL")
        if weight:
            amount += f" ({number(cause.weight or 0)} {weight})"
        rows.append(_cells(cause.example, f"{amount} ", cause.example.url))
    explained = {_lines(cause.example) for cause in section.causes}
    unlisted = [change for change in section.examples if _lines(change) not in explained]
    for change in unlisted[:most]:
        # Beside the site's real URLs, a made-up one would be taken for a page that it has.
        rows.append(
            _cells(change, "unlisted URLs ", "") if has_urls else _cells(change, "", change.url)
        )
    columns = [Column("Change"), Column("Such as", "code"), Column("Was"), Column("Now")]
    yield Rows(columns, rows[:most], "stacked")
    yield from more(most, len(section.causes) + len(unlisted), "change", "They are all in JSON.")


def _lines(change: Change) -> tuple[int | None, int | None]:
    return change.before.line, change.after.line


def _cells(change: Change, amount: str, example: str) -> list[Cell]:
    tone: Tone = "good" if change.after.allowed else "bad"
    now = Cell(f"{amount}now {'allowed' if change.after.allowed else 'blocked'}", tone)
    deciders = (
        f"line {verdict.line}, {verdict.rule}" if verdict.line else verdict.grounds
        for verdict in (change.before, change.after)
    )
    return [now, Cell(example), *map(Cell, deciders)]


def record_blocks(records: list[RecordChange], most: int) -> Blocks:
    if records:
        yield Heading("Other changes")
        for record in records[:most]:
            yield Notice(str(record), "plain")
        yield from more(most, len(records), "change", "They are all in JSON.")
