"""What the workbench tells its user, who has no terminal and has not asked for codes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..render.blocks import Notice, Tone
from ..render.words import capitalised, safe
from ..tables.result import Note
from .wording import plainly

_LONGEST = 5000
_LONGEST_DETAIL = 20_000
# The library's advice is also for the command line. These commands have controls here.
_EDIT_COMMAND = re.compile(r"(?:[Rr]un )?'robotsfile (block|allow|unblock) FILE -a ([^' ]+)'")
_OTHER_COMMAND = re.compile(r"'robotsfile [a-z]|(?<!\S)--[a-z]{3}")
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z'])")


@dataclass
class Offer:
    """A button under a message. The front end knows what each `action` does with its `value`."""

    label: str
    action: str
    value: str = ""


@dataclass
class Message:
    """The front end shows all of it as text, and the `details` only if the user asks for them."""

    text: str
    tone: Tone = "plain"
    advice: str = ""
    details: Sequence[str] = ()
    offers: Sequence[Offer] = ()
    cautions: int = 0
    """How many of the details the user would do well to read."""

    def __post_init__(self) -> None:
        self.text = safe(self.text, _LONGEST)
        self.advice = safe(self.advice, _LONGEST)
        self.details = [safe(detail, _LONGEST_DETAIL) for detail in self.details if detail]


ANY_SITE = Offer("Use for any site", "any-site")
OPEN_THE_SITE = Offer("Open the site", "open-site")
START_A_FILE = Offer("Start a file", "start")


def sentence(text: str) -> str:
    text = text.rstrip(".")
    first_word = text.partition(" ")[0]
    # A URL or a quoted name must keep its case.
    if first_word.isalpha() and first_word.islower():
        text = capitalised(text)
    return text if text.endswith("?") else f"{text}."


def refusal(error: Exception) -> Message:
    """It is not red, since input that cannot be used does the site no harm."""
    return Message(sentence(str(error)), "mixed")


def advised(text: str, tone: Tone, advice: str, details: Iterable[str] = ()) -> Message:
    """Advice that takes a terminal goes among the details."""
    advice = _EDIT_COMMAND.sub(_as_control, advice)
    shown, technical = [], []
    for part in _SENTENCE_END.split(advice):
        if _OTHER_COMMAND.search(part):
            technical.append(part)
        else:
            shown.append(part)
    return Message(plainly(text), tone, " ".join(shown), [*technical, *details])


def _as_control(command: re.Match[str]) -> str:
    verb, names = command.groups()
    control = f"the Crawlers tab to {verb} {names.replace(',', ', ')}"
    if command[0].startswith("'"):
        return control
    return f"{'Use' if command[0].startswith('Run') else 'use'} {control}"


def from_notice(notice: Notice) -> Message:
    details = [": ".join(notice.fold)] if notice.fold else []
    return advised(notice.text, notice.tone or "plain", notice.advice, details)


def from_note(note: Note) -> Message:
    tone: Tone = "mixed" if note.level == "warning" else "plain"
    return advised(sentence(note.statement), tone, note.advice)
