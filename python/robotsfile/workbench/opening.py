"""Lets crawlers back in. It takes away the block of the whole site, and no other rule."""

import re
from collections.abc import Sequence

from .. import _core
from ..model.changes import TRAINING_GROUP
from ..model.diff import Diff
from ..model.file import RobotsFile
from ..model.verdict import Verdict
from .access import shut_out_by

OPT_OUT_COMMENT = b"# This name is no crawler. It asks all crawlers not to train AI on the site.\n"
# Each rule that is copied to a new group takes a proof of its own.
_MOST_COPIED = 300
_EVERY_URL = re.compile(r"/|/?\*+\$?")


def opened(robots: RobotsFile, crawlers: Sequence[str]) -> RobotsFile:
    """The crawlers are names or headers, and not sets. Those who may crawl are left as they are."""
    if TRAINING_GROUP in crawlers:
        robots = _without_whole_opt_out(robots)
    if "*" in crawlers:
        robots = _without_global_block(robots)
    shut_out = [name for name in crawlers if _blocking_line(robots, name)]
    if bare := _with_nothing_of_their_own(robots, shut_out):
        robots = robots.unblock(bare)
    robots = _without_own_blocks(robots, shut_out)
    while rest := [name for name in shut_out if _blocking_line(robots, name)]:
        line = _blocking_line(robots, rest[0])
        alike = [name for name in rest if _group_of(robots, name) == _group_of(robots, rest[0])]
        robots = _in_a_new_group(robots, alike)
        if _blocking_line(robots, rest[0]):
            raise _by_hand(line)
    return robots


def rules_lost_by(old: RobotsFile, blocked: RobotsFile, crawlers: Sequence[str]) -> list[str]:
    """The rules that a block of the whole site took out, which `opened` cannot restore.

    Each is worded for the middle of a sentence.
    """
    named = (name for name in crawlers if name != TRAINING_GROUP)
    were_in = [name for name in named if not _blocking_line(old, name)]
    if not were_in:
        return []
    changes = Diff(old, opened(blocked, were_in), were_in)
    # One verdict is enough for each line, or for each group if no line decides.
    lost = {one.before.line or one.before.group: one.before for one in changes}
    return list(dict.fromkeys(rule for one in lost.values() for rule in _rules_behind(old, one)))


def _rules_behind(old: RobotsFile, verdict: Verdict) -> list[str]:
    """The rules that have to go for this verdict to be lost."""
    rules = _rules_of(old, verdict.crawler)
    decider = next((rule for rule in rules if rule.line == verdict.line), None)
    if verdict.rule is None:
        # Its own group, even one with an empty rule, is what spared it the rules for everyone.
        texts = [rule.text for rule in rules]
    elif decider and not decider.allow and _EVERY_URL.fullmatch(decider.pattern):
        # The block keeps that rule, and takes away its exceptions.
        texts = [rule.text for rule in rules if rule.allow]
    else:
        texts = [verdict.rule]
    return [f"'{text}'" for text in texts] or [f"the lines that open every page to {verdict.group}"]


def _blocking_line(robots: RobotsFile, crawler: str) -> int | None:
    if crawler == TRAINING_GROUP:
        return None
    block = shut_out_by(robots, crawler)
    return block.rules[0].line if block and block.rules else None


def _by_hand(line: int | None) -> ValueError:
    return ValueError(f"no edit could be proven safe, so change line {line} by hand")


def _without_whole_opt_out(robots: RobotsFile) -> RobotsFile:
    refusal = _core.shared_refusal(robots)
    if not (refusal and refusal.is_whole_site):
        return robots
    rules = _other_rules(robots, TRAINING_GROUP)
    robots = robots.with_content(robots.content.replace(OPT_OUT_COMMENT, b""))
    return _with_rules(robots.unblock(TRAINING_GROUP), [TRAINING_GROUP], rules)


def _without_global_block(robots: RobotsFile) -> RobotsFile:
    while line := _blocking_line(robots, "*"):
        if (lifted := _without_rule(robots, line)) is None:
            patch = _core.let_in(robots, ["*"])
            if patch is None:
                raise _by_hand(line)
            lifted = robots.with_content(_core.apply_patches(robots, [patch]))
        robots = lifted
    return robots


def _without_rule(robots: RobotsFile, line: int) -> RobotsFile | None:
    """The line stays, with no value, if it has a comment or its group needs it."""
    patch = _core.empty_rule(robots, line)
    if patch is None:
        return None
    emptied = robots.with_content(_core.apply_patches(robots, [patch]))
    lines = emptied.content.splitlines(keepends=True)
    if b"#" in lines.pop(line - 1) or len(_group_at(robots, line).rules) == 1:
        return emptied
    shorter = robots.with_content(b"".join(lines))
    changes = Diff(emptied, shorter)
    return emptied if changes or changes.records else shorter


def _group_at(robots: RobotsFile, line: int) -> _core.GroupLines:
    return next(group for group in reversed(_core.groups(robots)) if group.line <= line)


def _group_of(robots: RobotsFile, crawler: str) -> str:
    return (robots.check("/", crawler).group or "").lower()


def _names_in(group: _core.GroupLines) -> set[str]:
    return {agent.partition("/")[0].strip().lower() for agent in group.user_agents}


def _rules_of(robots: RobotsFile, crawler: str) -> list[_core.RuleLine]:
    name, line = _group_of(robots, crawler), _blocking_line(robots, crawler)
    return [
        rule
        for group in _core.groups(robots)
        if name in _names_in(group) or any(rule.line == line for rule in group.rules)
        for rule in group.rules
    ]


def _other_rules(robots: RobotsFile, crawler: str) -> list[_core.RuleLine]:
    """The rules that the crawler obeys, apart from those for the whole site."""
    rules = _rules_of(robots, crawler)
    return [rule for rule in rules if rule.pattern and not _EVERY_URL.fullmatch(rule.pattern)]


def _with_nothing_of_their_own(robots: RobotsFile, crawlers: list[str]) -> list[str]:
    """Those whose group is only there to block them. They can go back to the rules for everyone."""
    bare = [name for name in crawlers if not _other_rules(robots, name)]
    if not bare:
        return []
    unnamed = robots.unblock(bare)
    with_settings = {
        name.lower()
        for record in Diff(robots, unnamed, bare).records
        if record.before and record.directive != TRAINING_GROUP
        for name in record.crawlers
    }
    return [name for name in bare if _core.identify(name).name.lower() not in with_settings]


def _without_own_blocks(robots: RobotsFile, crawlers: list[str]) -> RobotsFile:
    """Deletes the block from each group that names none but these crawlers."""
    ours = {_core.identify(name).name.lower() for name in crawlers}
    for name in crawlers:
        while line := _blocking_line(robots, name):
            is_ours = _names_in(_group_at(robots, line)) <= ours
            lifted = _without_rule(robots, line) if is_ours else None
            if lifted is None:
                break
            robots = lifted
    return robots


def _in_a_new_group(robots: RobotsFile, crawlers: list[str]) -> RobotsFile:
    """They share a block with others, who stay out. `allow` alone would also open the cart."""
    rules = _other_rules(robots, crawlers[0])
    if len(rules) > _MOST_COPIED:
        raise _by_hand(_blocking_line(robots, crawlers[0]))
    return _with_rules(robots.allow(crawlers), crawlers, rules)


def _with_rules(robots: RobotsFile, crawlers: list[str], rules: list[_core.RuleLine]) -> RobotsFile:
    # Each edit overrides those before it, as a longer rule overrides a shorter one.
    for rule in sorted(rules, key=lambda rule: (len(rule.pattern), rule.allow)):
        edit = robots.allow if rule.allow else robots.block
        robots = edit(crawlers, rule.pattern)
    return robots
