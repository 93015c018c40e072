"""The parts that a result is made of. Any text in them may come from a file or a server."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from .._types import Severity

Tone: TypeAlias = Literal["bad", "mixed", "plain", "good"]
TONES: dict[Severity, Tone] = {"error": "bad", "warning": "mixed", "info": "plain"}


class Heading(NamedTuple):
    """`badge` is a word to set before the heading, in the colour of its tone. If `text` is the
    title of the page, the page opens with the `detail` and `advice` in its place. A section is a
    large part of a long page, and a `Link` can lead to its `anchor`."""

    text: str
    detail: str = ""
    tone: Tone | None = None
    badge: str = ""
    advice: str = ""
    is_section: bool = False
    anchor: str = ""


class Facts(NamedTuple):
    by_label: Mapping[str, str]
    tones: Mapping[str, Tone] = {}


class Figure(NamedTuple):
    """`label` reads on from the `value`, as in "12 against the rules"."""

    value: str
    label: str
    tone: Tone | None = None


class Figures(NamedTuple):
    """The few numbers that matter most, set large."""

    figures: Sequence[Figure]


class Notice(NamedTuple):
    """Something that is so, and what to do about it. With no tone it is an aside.

    `quote` is a line's number and text. A headline opens any display. A page goes on with the other
    notices that have a role. A terminal ends with the summary, since that is where the eye rests.
    If there is a `snippet`, a terminal
    calls it with whether to use colour, and shows what it returns in place of the notice.
    """

    text: str
    tone: Tone | None = None
    advice: str = ""
    badge: str = ""
    role: Literal["headline", "summary", "lead"] | None = None
    quote: tuple[int, str] | None = None
    snippet: Callable[[bool], str] | None = None
    fold: tuple[str, str] | None = None
    """A label, and details that HTML keeps behind it. A terminal leaves them out."""
    keeps_place: bool = False
    """A page sorts neighbouring notices by tone, unless their order has a meaning."""


class Cell(NamedTuple):
    """`code` is the value as a program sees it, if `text` puts that in other words. `share`, from
    0 to 1, is drawn as a bar. `symbol` stands for the cell in a grid."""

    text: str
    tone: Tone | None = None
    code: str | None = None
    share: float | None = None
    symbol: str = ""


class Column(NamedTuple):
    heading: str
    style: Literal["text", "code", "number"] = "text"


class Rows(NamedTuple):
    """A table. A terminal gives each cell of a "stacked" row, after the first two, its own line.
    A "grid" has a label and many symbols in each row."""

    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    layout: Literal["table", "stacked", "grid"] = "table"


class Line(NamedTuple):
    number: int
    text: str
    comment: str = ""
    is_bold: bool = False
    starts_section: bool = False
    tone: Tone | None = None
    remark: str = ""
    notices: Sequence[Notice] = ()


class Source(NamedTuple):
    """Lines of a file, in order. A jump in their numbers is drawn as a gap."""

    lines: Sequence[Line]


class Series(NamedTuple):
    """`parts` are each a part of the total at the same place."""

    label: str
    totals: Sequence[int]
    parts: Sequence[int]


class Timeline(NamedTuple):
    """Bars over time, a row for each series. `part` says what the parts of the bars are, and
    `ticks` has the labels of the axis, by the place of their bar."""

    times: Sequence[str]
    series: Sequence[Series]
    part: str
    ticks: Mapping[int, str]


class More(NamedTuple):
    """A list was cut. The renderer says how to get the rest, unless `how` does."""

    shown: int
    total: int
    noun: str
    how: str = ""


class Opening(NamedTuple):
    """Starts a document for a reader who is no expert. `emphasis` is the part of the `sentence` to
    set in the colour of the tone, and `rest` follows in smaller type."""

    title: str
    byline: Sequence[str]
    sentence: str
    emphasis: str
    tone: Tone
    rest: str


class Link(NamedTuple):
    text: str
    anchor: str


class Attachment(NamedTuple):
    """A file that a page holds, and offers to save. Paper and terminals leave it out."""

    text: str
    name: str
    content: bytes


class Paragraph(NamedTuple):
    parts: Sequence[str | Link | Attachment]
    is_quiet: bool = False


class Contents(NamedTuple):
    """On paper, it follows the first page."""

    links: Sequence[Link]


class EditLine(NamedTuple):
    """A line that an edit keeps, takes out or puts in. A new line has no number."""

    sign: Literal["", "-", "+"]
    number: int | None
    text: str


class Listing(NamedTuple):
    """A whole file, with its edits marked."""

    lines: Sequence[EditLine]


class Step(NamedTuple):
    """A numbered thing to do. `share`, from 0 to 1, is its `cost` drawn as a bar. One with no
    title is a small thing, and is drawn so."""

    number: int
    title: str
    text: str
    action: str
    tone: Tone
    cost: str = ""
    share: float | None = None
    badge: str = ""
    lines: Sequence[EditLine] = ()


class Fold(NamedTuple):
    """Rows that only a screen shows, when they are asked for."""

    label: str
    rows: Rows


Block: TypeAlias = (
    Heading
    | Facts
    | Figures
    | Notice
    | Rows
    | Source
    | Timeline
    | More
    | Opening
    | Paragraph
    | Contents
    | Listing
    | Step
    | Fold
)
Blocks: TypeAlias = Iterator[Block]


def more(shown: int, total: int, noun: str, how: str = "") -> Blocks:
    if total > shown:
        yield More(shown, total, noun, how)
