"""The changes between two versions of a site's file that somebody should hear of."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple
from urllib.parse import urlsplit

from .. import _core
from .._types import Severity
from ..render.words import listed
from .changes import SIGNALS, TRAINING_GROUP, RecordChange
from .diagnostics import Diagnostic
from .diff import Diff
from .effects import Effect, cited_rules, effect_from
from .file import RobotsFile
from .provenance import why_absent
from .quotes import ChangedLines, Cited, quoted_lines
from .source import source_lines

# Among alerts of one rank, the worst first. An alert may have a severity of its own.
KINDS: dict[str, Severity] = {
    "search-shut-out": "error",
    "outage": "error",
    "file-gone": "error",
    "web-page": "error",
    "new-error": "error",
    "expectation-failed": "error",
    "flapping": "warning",
    "urls-blocked": "warning",
    "urls-opened": "warning",
    "ai-access": "warning",
    "sitemap-gone": "warning",
    "sitemap-elsewhere": "warning",
    "crawl-delay": "warning",
    "content-signal": "warning",
    "not-compared": "warning",
    "other-crawlers": "info",
    "search-back": "info",
    "file-back": "info",
    "outage-over": "info",
    "settled": "info",
    "expectation-met": "info",
}
_NO_LINES = RobotsFile(b"")


class Alert(NamedTuple):
    """The lowest `rank` is the worst. `lines` quotes the file.

    `expectation` is the key of the one that fails or is met. `new_blocks` has the paths of the
    rules behind a block of some URLs, if no other change has a part in it.
    """

    kind: str
    text: str
    severity: Severity
    rank: int
    lines: str = ""
    expectation: str = ""
    new_blocks: Sequence[str] = ()

    @property
    def place(self) -> tuple[int, int]:
        return self.rank, list(KINDS).index(self.kind)


def alert(kind: str, text: str, lines: str = "", severity: Severity | None = None) -> Alert:
    """For anything but an effect. Unless a severity is given, it follows from the kind."""
    severity = severity or KINDS[kind]
    # An outage stops Google's crawl as a block of the whole site does.
    rank = 0 if kind == "outage" else _core.rank_of(severity)
    return Alert(kind, text, severity, rank, lines)


def worst_first(found: Iterable[Alert]) -> list[Alert]:
    return sorted(found, key=lambda one: one.place)


def _effect_alert(effect: Effect, lines: str, subject: str = "robots.txt now") -> Alert:
    if effect.is_for_search and effect.shuts_out:
        kind = "search-shut-out"
    elif effect.audience in ("ai-answers", "ai-training"):
        kind = "ai-access"
    elif effect.audience in ("seo-tools", "others"):
        kind = "other-crawlers"
    else:
        kind = "urls-blocked" if effect.blocks else "urls-opened"
    text = f"{subject} {effect.text}"
    if rules := cited_rules(effect):
        text += f", through {rules}"
    text += f". {effect.cost.removesuffix('.')}"
    paths = _new_blocks(effect) if kind == "urls-blocked" else ()
    return Alert(kind, text, effect.severity, effect.rank, lines, new_blocks=paths)


def _new_blocks(effect: Effect) -> Sequence[str]:
    if any(rule.state != "applies" for rule in effect.rules):
        return ()
    return [rule.rule.partition(":")[2].strip() for rule in effect.rules]


def is_real_file(robots: RobotsFile) -> bool:
    """Whether the site served its rules, and not a 404, a refusal or something else."""
    return robots.availability == "parsed" and not _core.hides_rules(robots)


def alerts(changes: Diff) -> list[Alert]:
    """The worst first. Where the file as a whole is lost, what follows from that is left out."""
    old, new = changes.old, changes.new
    # The markup of a web page is not worth quoting.
    lines = ChangedLines(*(_NO_LINES if _core.hides_rules(one) else one for one in (old, new)))
    had_file = old.availability == "parsed" and not is_web_page(old)
    if new.availability != "parsed":
        gone = f"the file is gone ({why_absent(new)}), so every URL is allowed"
        text = why_absent(new) if _core.file_problem(new) else gone
        return [alert("file-gone", text, lines.quoted())] if had_file else []
    found = []
    if is_web_page(new) and not is_web_page(old):
        text = "the site now serves a web page in place of the file"
        found.append(alert("web-page", text, lines.quoted()))
        if not new.groups:
            return found
    elif not had_file and not is_web_page(new):
        found.append(alert("file-back", "there is now a file", lines.quoted()))
    for effect in changes.effects:
        cited = {Cited(rule.state != "removed", rule.line) for rule in effect.rules}
        found.append(_effect_alert(effect, lines.quoted(cited)))
    found += record_alerts(changes)
    # The alerts above have told of these.
    found += _error_alerts(old, new, lines, ignored=["html-body", "site-blocked"])
    if any(note.code == "work-limit" for note in changes.notes):
        text = "the file changed, and is too intricate to compare"
        found.append(alert("not-compared", text, lines.quoted()))
    return worst_first(found)


class Step(NamedTuple):
    """What a version brings. `changes` is None if no earlier one can be compared with it.

    `serving` is about whether there is a file, and `rules` about what it says. `is_back` means
    that a file follows an answer that was none.
    """

    changes: Diff | None
    serving: list[Alert]
    rules: list[Alert]
    is_back: bool = False


def step(new: RobotsFile, earlier: Iterable[RobotsFile]) -> Step:
    """Compares a version with the `earlier` ones, the latest first, and reads no more than it must.

    A 404 or a firewall's page says nothing of the rules that a site means to have. So a file is
    compared with the last real one, however long ago that was. The same goes for a shut-out.
    """
    earlier = iter(earlier)
    previous = next(earlier)
    since_hidden = (one for one in chain([previous], earlier) if not _core.hides_rules(one))
    readable = previous if _core.hides_rules(new) else next(since_hidden, None)
    if not is_real_file(new):
        changes = None if readable is None else Diff(readable, new)
        return Step(changes, [] if changes is None else alerts(changes), [])
    if readable is None:
        found = [alert("file-back", "the file can now be read")]
        return Step(None, found, standing_alerts(new, is_first=True), is_back=True)
    real = next(filter(is_real_file, chain([readable], since_hidden)), None)
    changes = Diff(readable if real is None else real, new)
    found = alerts(changes)
    if real is not None and (block := shut_out(real)):
        open_files = (one for one in since_hidden if is_real_file(one) and not shut_out(one))
        changes, found = _after_shut_out(block, changes, found, open_files)
    if real is None or real is previous:
        return Step(changes, [], found)
    text = "the file can now be read" if _core.hides_rules(previous) else "the file is back"
    if not any(one.kind == "search-back" for one in found):
        text += _how_it_compares(changes, found)
    others = [one for one in found if one.kind != "file-back"]
    return Step(changes, [alert("file-back", text)], others, is_back=True)


def shut_out(robots: RobotsFile) -> Effect | None:
    """How the file keeps Google or Bing from all of the site, or nearly all, if it does."""
    block = _core.search_block(robots)
    return effect_from(block) if block and block.shuts_out else None


def _after_shut_out(
    block: Effect, changes: Diff, found: list[Alert], open_files: Iterator[RobotsFile]
) -> tuple[Diff, list[Alert]]:
    """A file that blocks everything hides which rules were lost meanwhile. So the one that ends
    the `block` is compared with the last of the files that were open to search."""
    remaining = shut_out(changes.new)
    if remaining and set(block.crawlers) <= set(remaining.crawlers):
        return changes, found
    before = next(open_files, None)
    if before is None:
        return changes, found
    since_before = Diff(before, changes.new)
    news = alerts(since_before)
    if remaining:
        opened = [one for one in news if one.kind == "urls-opened"]
        return changes, worst_first([*found, *opened])
    text = f"robots.txt no longer shuts out {block.who}"
    if since_before.has_findings or news:
        text += ", but it differs from the file before the block"
    else:
        text += ", and allows and blocks the same as before"
    return since_before, [*news, alert("search-back", text)]


def _how_it_compares(changes: Diff, found: list[Alert]) -> str:
    if changes.has_findings or found:
        return ", but it has changed"
    if _core.fingerprint(changes.old.content) == _core.fingerprint(changes.new.content):
        return ", just as it was"
    return ", and allows and blocks what it did before"


def standing_alerts(robots: RobotsFile, is_first: bool, told: Iterable[Alert] = ()) -> list[Alert]:
    """Whether a site is shut to search, unless one of the alerts that are `told` says so.

    It is for the first sight of a site's rules, and for when they come back into sight, which
    would otherwise read as an all-clear.
    """
    found = _core.search_block(robots)
    if found is None or any(one.rank == found.rank for one in told):
        return []
    subject = "at the first check, robots.txt already" if is_first else "robots.txt still"
    effect = effect_from(found)
    lines = quoted_lines(robots, (rule.line for rule in effect.rules))
    return [_effect_alert(effect, lines, subject)]


def is_web_page(robots: RobotsFile) -> bool:
    problem = _core.file_problem(robots)
    return problem is not None and problem.code == "html-body"


def record_alerts(changes: Diff) -> Iterator[Alert]:
    """For what matters although it decides no verdict."""
    lines = ChangedLines(changes.old, changes.new)
    sitemaps = [one for one in changes.records if one.directive == "Sitemap"]
    added = [one.after for one in sitemaps if one.after]
    if gone := [one.before for one in sitemaps if one.before]:
        text = f"the sitemap {listed(gone, 2, 200)} is no longer listed"
        if added:
            text += f" (new: {listed(added, 2, 200)})"
        yield alert("sitemap-gone", text, lines.quoted_with(*gone, *added))
    if elsewhere := _on_other_hosts(added, changes):
        text = (
            f"a new sitemap is on another host: {listed(elsewhere, 2, 200)}. Whoever runs that "
            "host can now tell search engines which pages the site has, so check that it is meant"
        )
        yield alert("sitemap-elsewhere", text, lines.quoted_with(*elsewhere))
    # Thousands of crawlers may each have a record of their own, and the quote is the same for all.
    quoted = cache(lines.quoted_with)
    for change in changes.records:
        if change.directive in SIGNALS:
            # The training group's preference is in its rules, which do not hold its name.
            texts = [] if change.directive == TRAINING_GROUP else [change.directive]
            yield alert("content-signal", change.in_plain_words(), quoted(*texts))
        elif change.directive == "Crawl-delay" and (finding := _long_delay(change)):
            text = f"{change.in_plain_words()}. That is slow: {finding.message}"
            if "*" in change.crawlers:
                text += ". Google ignores Crawl-delay, but some other crawlers obey it"
            yield alert("crawl-delay", text, quoted(change.directive), finding.severity)


def _on_other_hosts(sitemaps: list[str], changes: Diff) -> list[str]:
    """Those on a host that is not the site's, nor one at which it had a sitemap before."""
    if not sitemaps:
        return []
    own = [changes.new.url, changes.old.url, *changes.old.sitemaps]
    if changes.new.response:
        own += changes.new.response.redirects
    known = {host for host in map(_host, own) if host}
    if not known:
        return []
    return [url for url in sitemaps if (host := _host(url)) and host not in known]


def _host(url: str | None) -> str | None:
    """Without `www` and the port. It is None for anything but a full URL."""
    if not url or "://" not in url:
        return None
    try:
        return (urlsplit(_core.site(url).origin).hostname or "").removeprefix("www.")
    except ValueError:
        return None


def _long_delay(change: RecordChange) -> Diagnostic | None:
    """The validator's finding on a delay that has grown, since it decides what is too long."""
    if change.after is None or float(change.after) <= float(change.before or 0):
        return None
    agents = "".join(f"User-agent: {name}\n" for name in reversed(change.crawlers))
    findings = RobotsFile(f"{agents}Crawl-delay: {change.after}").diagnostics()
    return next((one for one in findings if one.code == "crawl-delay-too-long"), None)


def _errors(robots: RobotsFile, ignored: list[str]) -> dict[tuple[str, str], Diagnostic]:
    """By what is wrong, wherever in the file that now stands."""
    errors = [one for one in robots.diagnostics(ignore=ignored) if one.severity == "error"]
    lines = source_lines(robots, (one.line or 0 for one in errors))
    texts = {number: "".join(line.text.lower().split()) for number, line in lines.items()}
    return {(one.code, texts.get(one.line or 0, "")): one for one in errors}


def _error_alerts(
    old: RobotsFile, new: RobotsFile, lines: ChangedLines, ignored: list[str]
) -> Iterator[Alert]:
    errors = _errors(new, ignored)
    known = _errors(old, ignored) if errors else {}
    by_code: dict[str, list[Diagnostic]] = {}
    for key in (key for key in errors if key not in known):
        by_code.setdefault(key[0], []).append(errors[key])
    for code, (first, *others) in by_code.items():
        place = f" on line {first.line}" if first.line else ""
        text = f"new error{place}: {first.message} [{code}]"
        if others:
            text += f", and {len(others):,} more like it"
        cited = {Cited(True, one.line or 0) for one in (first, *others)}
        yield alert("new-error", text, lines.quoted(cited))
