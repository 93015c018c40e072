"""The validator's findings, for the editor's margin and for the list of problems."""

from .. import _core
from ..model.diagnostics import Diagnostics, summary, unreported
from ..model.file import RobotsFile
from ..render.blocks import TONES
from ..render.words import counted, safe
from .fields import Json
from .messages import Message, advised, from_note, sentence
from .wording import plainly

_MOST_LISTED = 100


def findings_of(robots: RobotsFile, are_listed: bool) -> Json:
    """The worst come first. Only while they `are_listed` do they carry their advice."""
    found = _core.diagnose(robots, None, [])
    findings = Diagnostics.from_core(robots, found)
    ranked = sorted(enumerate(found.listed), key=lambda entry: entry[1].rank)
    entries = [
        _entry(index, finding, are_listed and place < _MOST_LISTED)
        for place, (index, finding) in enumerate(ranked)
    ]
    total = len(findings) + sum(findings.omitted.values())
    notes = list(map(from_note, unreported(findings)))
    if total > min(len(findings), _MOST_LISTED):
        text = f"These are the worst of {counted(total, 'problem')}."
        notes.append(Message(text, advice="The next ones show as you fix these."))
    overall = summary([findings])
    return {"entries": entries, "notes": notes, "count": total, "tone": overall.tone}


def _entry(index: int, finding: _core.Finding, is_listed: bool) -> Json:
    tone = TONES[finding.severity]
    entry = {
        "index": index,
        "line": finding.line,
        "columns": [finding.column, finding.end_column],
        "tone": tone,
        "text": safe(plainly(finding.message), 200),
        "fix": safe(finding.fix) if finding.fix else None,
        "isSafe": finding.fix_is_safe,
    }
    if not is_listed:
        return entry
    details = [f"The code of this check is {finding.code}."]
    return entry | {"message": advised(sentence(finding.message), tone, finding.help, details)}
