"""`unblock`, and what it opens."""

from collections.abc import Iterable

from .. import _core
from ..model.changes import TRAINING_GROUP, Section
from ..model.diff import diff
from ..model.editing import opt_out
from ..model.editing.whom import Whom, best_known_first, followers_notices, naming
from ..model.file import RobotsFile
from ..render.blocks import Blocks, Notice
from ..render.words import listed


class Unblocking:
    def __init__(self, robots: RobotsFile, crawlers: str | Iterable[str]) -> None:
        self._old = robots
        self._whom = Whom.of(crawlers, robots)
        self._done = _core.unblock(robots, self._whom)
        self.content = self._done.content

    def blocks(self, is_done: bool = True) -> Blocks:
        new = self._old.with_content(self.content)
        removed = self._done.removed
        unnamed = [name for name in self._whom.names if name not in removed]
        if removed:
            yield naming(f"The file {'no longer names' if is_done else 'is not to name'}", removed)
            yield from followers_notices(self._done.followers)
            yield from _what_they_follow(new, removed)
            yield from self._changes(new)
            yield from self._narrow_rules_lost()
        elif unnamed:
            yield naming("The file does not name", unnamed)
            yield from _what_they_follow(new, unnamed)
        yield from opt_out.unblock_notices(self._done, self._whom.has_opt_out, is_done)

    def _narrow_rules_lost(self) -> Blocks:
        """Whoever undoes a block of the whole site may not expect older rules to go with it."""
        removed, _ = _core.rule_changes(self._old, self.content)
        texts = [f"'{text}' (line {line})" for line, text in removed if not _is_for_all(text)]
        if texts:
            yield Notice(f"Their own rules go too: {listed(texts, 4, 120)}.", "mixed")

    def _changes(self, new: RobotsFile) -> Blocks:
        # As headers, names that only the old file vouches for are taken as they are.
        headers = [f"{name}/1" for name in (*self._done.removed, *self._done.followers)]
        changes = diff(self._old, new, headers)
        for section in changes.sections:
            yield from _section_notices(section)
        for record in changes.records:
            # The opt-out has a notice of its own.
            if record.directive != TRAINING_GROUP:
                yield Notice(f"{record}.", "plain")
        if not changes.complete:
            yield Notice("Not all that changes for them could be listed.", "mixed")
        elif not changes.sections:
            yield Notice("No URL opens or closes for them.", "plain")


def _is_for_all(rule: str) -> bool:
    return rule.partition(":")[2].strip() in ("/", "/*", "*")


def _section_notices(section: Section) -> Blocks:
    whom = best_known_first(section.crawlers, 3)
    before, after = section.access or (None, None)
    opened = [change.url for change in section.examples if change.after.allowed]
    closed = [change.url for change in section.examples if not change.after.allowed]
    if after == "all":
        yield Notice(f"The whole site is open to {whom}.", "plain")
    elif before == "none":
        yield Notice(f"The site opens to {whom}, apart from what those rules block.", "plain")
    elif opened:
        yield Notice(f"URLs such as {listed(opened[:3])} open to {whom}.", "plain")
    if closed and after != "none":
        text = (
            f"URLs such as {listed(closed[:3])} close to {whom}, as only their group let them in."
        )
        yield Notice(text, "mixed")


def _what_they_follow(new: RobotsFile, names: list[str]) -> Blocks:
    by_group: dict[str | None, list[str]] = {}
    for name in names:
        by_group.setdefault(new.check("/", name).group, []).append(name)
    for group, members in by_group.items():
        whom = best_known_first(members, 3)
        if group is None:
            yield Notice(f"No group applies to {whom}.", "plain")
        elif new.access(members[0]) == "none":
            text = f"The rules for {group} apply to {whom}, and they block the whole site."
            yield Notice(text, "mixed", "To let a crawler in all the same, use 'allow'.")
        else:
            yield Notice(f"The rules for {group} apply to {whom}.", "plain")
