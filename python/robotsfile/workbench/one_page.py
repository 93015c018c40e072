"""The verdict on one page, for the crawlers that the user has chosen."""

from .. import _core
from ..model.file import RobotsFile
from ..model.provenance import file_notes
from ..model.verdict import Verdict, effect_of, verdict_blocks
from ..render.blocks import TONES, Facts, Tone
from ..render.words import safe
from .addresses import host_of, page_url
from .fields import Json
from .groups import ENGINES, GROUPS, members, spoken
from .messages import ANY_SITE, OPEN_THE_SITE, Message, Offer, from_note, refusal, sentence
from .wording import readable


def judge_page(robots: RobotsFile, typed: str, choice: str) -> Json:
    """A fault in the URL or the crawlers takes away the verdict, and nothing else."""
    url = page_url(typed)
    try:
        crawlers = members(choice, robots)
        if _may_be_row(robots, url, crawlers):
            text = "That may be several URLs, or a row of a table."
            advice = "If it is one URL, write each space in it as %20."
            offers = [Offer("Test it as a list", "as-list")]
            return {"messages": [Message(text, "mixed", advice, offers=offers)]}
        outcomes = _outcomes(robots, url, crawlers)
    except _core.OutOfScopeError:
        return {"messages": [other_site(robots, url)]}
    except ValueError as error:
        return {"messages": [refusal(error)]}
    path = outcomes[0][0].path
    return {
        "messages": [*_doubts(path), *map(from_note, file_notes(robots))],
        "page": "the home page" if path == "/" else safe(readable(path), 300),
        "outcomes": list(map(_card, outcomes)),
        "groups": [_group_row(robots, url, key) for key in GROUPS],
        "deciders": [_decider(alike) for alike in outcomes if alike[0].line],
    }


def other_site(robots: RobotsFile, url: str) -> Message:
    ours, theirs = host_of(robots.url or url), host_of(url)
    return Message(
        f"That page is on {theirs}, but this file is for {ours}.",
        "mixed",
        "Each site has a robots.txt of its own. If this file is meant for that site, as a staging "
        "site's may be, use it for any site.",
        offers=[ANY_SITE, Offer(f"Fetch the file of {theirs}", "fetch", url)],
    )


def _may_be_row(robots: RobotsFile, line: str, crawlers: list[str]) -> bool:
    """Whether the line has several URLs, or cells behind one that would change its verdict."""
    readings, fault = _core.read_url_cell(line, True)
    if readings == [line]:
        return False
    readings = [line, "(no URL)"] if fault else [line, *readings]
    return any(len(set(robots.can_fetch_many(readings, name))) > 1 for name in crawlers)


def _doubts(path: str) -> list[Message]:
    """Such a path is valid, and so is judged, but it mostly comes of typing after a slash."""
    if path.startswith("//"):
        return [Message("That path starts with two slashes. Most pages have one.", "mixed")]
    if path.lower().startswith(("/http://", "/https://")):
        return [Message("That address has a slash before it, so it was taken for a path.", "mixed")]
    return []


def _outcomes(robots: RobotsFile, url: str, crawlers: list[str]) -> list[list[Verdict]]:
    """The verdicts, with those that one line decides together. Blocks come first."""
    by_line: dict[tuple[bool, int | None], list[Verdict]] = {}
    for crawler in crawlers:
        verdict = robots.check(url, crawler)
        by_line.setdefault((verdict.allowed, verdict.line), []).append(verdict)
    return sorted(by_line.values(), key=lambda alike: alike[0].allowed)


def _worst(verdicts: list[Verdict]) -> tuple[Tone, str]:
    """The tone and the cost of the most harmful of these verdicts."""
    effects = [effect for effect in map(effect_of, verdicts) if effect]
    if not effects:
        return "good" if verdicts[0].allowed else "plain", ""
    worst = min(effects, key=lambda effect: effect.rank)
    if worst.shuts_out:
        return TONES[worst.severity], f"That rule blocks the whole site. {worst.cost}"
    return TONES[worst.severity], worst.cost


def _card(alike: list[Verdict]) -> Json:
    first = alike[0]
    tone, cost = _worst(alike)
    remarks = [cost if first.line else "", _group_choice(alike), *_caveats(alike)]
    facts = next(block for block in verdict_blocks(first) if isinstance(block, Facts)).by_label
    details = [f"{label}: {fact}" for label, fact in facts.items() if label != "Cost"]
    details += (f"Also matches: line {rule.line}, {rule.text}" for rule in first.matches[1:9])
    if len(alike) > 1:
        details.append(f"Crawlers: {', '.join(verdict.crawler for verdict in alike)}")
    return {
        "isAllowed": first.allowed,
        "tone": tone,
        "whom": spoken([verdict.crawler for verdict in alike]),
        "line": first.line,
        "rule": safe(first.rule or "", 300),
        "reason": "" if first.line else _reason(first),
        "remarks": [safe(remark) for remark in remarks if remark],
        "details": [safe(detail, 5000) for detail in details],
        "offers": [OPEN_THE_SITE] if any(map(_shuts_search_out, alike)) else [],
    }


def _shuts_search_out(verdict: Verdict) -> bool:
    effect = effect_of(verdict) if verdict.line and verdict.crawler in ENGINES else None
    return bool(effect and effect.shuts_out)


def _reason(verdict: Verdict) -> str:
    if verdict.reason in ("no-matching-rule", "no-matching-group"):
        return "No rule in the file applies to it, and what is not blocked is allowed."
    if verdict.reason == "no-robots-file":
        return "The site has no robots.txt, so nothing is blocked."
    return safe(sentence(verdict.grounds))


def _group_choice(alike: list[Verdict]) -> str:
    """Few people expect that a crawler with rules of its own skips those for everyone."""
    first = alike[0]
    if len(alike) > 1 or first.via in (None, "global"):
        return ""
    if first.via == "fallback":
        return f"{first.crawler} follows the rules for {first.group}."
    return f"The file has rules for {first.group} by name, so it skips those for everyone."


def _caveats(alike: list[Verdict]) -> list[str]:
    if len(alike) > 1:
        return []
    (verdict,) = alike
    who = _core.identify(verdict.crawler)
    caveats = [f"{caveat}." for caveat in [_core.operator_caveat(verdict)] if caveat]
    if who.purpose == "control-token":
        caveats.append(f"{who.name} fetches nothing. It says whether pages may be used for AI.")
    elif who.caveat:
        caveats.append(f"{who.name}: {who.caveat.removesuffix(' (second-hand)')}.")
    return caveats


def _group_row(robots: RobotsFile, url: str, key: str) -> Json:
    verdicts = [robots.check(url, name) for name in members(key, robots)]
    blocked = [verdict for verdict in verdicts if not verdict.allowed]
    allowed = [verdict.crawler for verdict in verdicts if verdict.allowed]
    if not blocked:
        status = "Allowed"
    elif not allowed:
        status = "Blocked"
    elif len(blocked) <= len(allowed):
        status = f"Blocked for {spoken([verdict.crawler for verdict in blocked], 2)} only"
    else:
        status = f"Blocked for all but {spoken(allowed, 2)}"
    # Those that one line blocks are alike, and the best known of them comes first.
    tone, _ = _worst(list({one.line: one for one in reversed(blocked)}.values()) or verdicts[:1])
    return {"who": key, "label": GROUPS[key].label, "status": status, "tone": tone}


def _decider(alike: list[Verdict]) -> Json:
    first = alike[0]
    verb = "allows" if first.allowed else "blocks"
    whom = spoken([verdict.crawler for verdict in alike], 1)
    message = f"{verb} {safe(first.path, 40)} for {whom}"
    return {"line": first.line, "tone": _worst(alike)[0], "message": message}
