"""What every result has: notes, completeness, and a way into each format."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, Self, TextIO

from .._pickling import pickled_by_public_name
from ..render.blocks import Blocks, Notice, Tone, more

Format = Literal["text", "html", "json", "csv"]

_REST_IN_PYTHON = "to_html() shows more, and to_table().to_pandas() has them all."
_REST_IN_A_FILE = "JSON and CSV have them all."


@pickled_by_public_name
class Note(str):
    """Something that a reader of a result must know.

    `level` is "info" or "warning", and `code` names its kind. `is_gap` means that something was
    not checked. `advice` says what to do, and `site` which of many sites it is about. `rows` is
    how many rows it counts, if it does.
    """

    level: Literal["info", "warning"]
    code: str
    is_gap: bool
    advice: str
    site: str | None
    rows = 0

    def __new__(
        cls,
        text: str,
        code: str = "note",
        level: Literal["info", "warning"] = "info",
        is_gap: bool = False,
        advice: str = "",
        site: str | None = None,
    ) -> Self:
        note = super().__new__(cls, text)
        note.code = code
        note.level = level
        note.is_gap = is_gap
        note.advice = advice
        note.site = site
        return note

    @property
    def statement(self) -> str:
        """The text without its leading "Warning: ", for where it is plain that it is one."""
        return self.removeprefix("Warning: ")


def gap(text: str, code: str, advice: str = "", site: str | None = None) -> Note:
    """A note that something was not checked."""
    return Note(text, code, "warning", is_gap=True, advice=advice, site=site)


def result_tone(has_findings: bool, complete: bool) -> Tone:
    if has_findings:
        return "bad"
    return "good" if complete else "mixed"


def note_blocks(notes: Iterable[Note], limit: int) -> Blocks:
    """Warnings come first, and each piece of advice is given once."""
    notes = sorted(notes, key=lambda note: note.level != "warning")
    most = min(limit, 50)
    given_advice = set()
    for note in notes[:most]:
        if note.level == "warning":
            advice = "" if note.advice in given_advice else note.advice
            yield Notice(note, "mixed", advice, role="lead")
            given_advice.add(note.advice)
        else:
            yield Notice(note)
    yield from more(most, len(notes), "note", "They are all in `notes`, in Python or in JSON.")


@pickled_by_public_name
class Result:
    """The base of everything that a check returns: files, verdicts, tables, diffs and reports.

    A result says what it is made of, and the renderers decide how that looks.
    """

    __slots__ = ()

    def __init_subclass__(cls) -> None:
        """Gives an override the docstring of the member that it replaces, for `help()`."""
        for name, member in vars(cls).items():
            if name in vars(Result) and not name.startswith("_") and not member.__doc__:
                member.__doc__ = vars(Result)[name].__doc__

    @property
    def title(self) -> str:
        """What the result is."""
        raise NotImplementedError

    @property
    def subject(self) -> Mapping[str, str]:
        """What was checked, by label."""
        raise NotImplementedError

    @property
    def notes(self) -> tuple[Note, ...]:
        """What a reader must know, such as a limit that was reached."""
        raise NotImplementedError

    @property
    def complete(self) -> bool:
        """False if anything that was asked for was not checked. `notes` then say what."""
        return not any(note.is_gap for note in self.notes)

    @property
    def has_findings(self) -> bool:
        """Whether something is blocked, wrong or changed, for which a command exits with 1."""
        return False

    def blocks(self, limit: int) -> Blocks:
        """The parts to draw, with about `limit` entries of a long list."""
        raise NotImplementedError

    def json_fields(self) -> Mapping[str, object]:
        """The fields of its JSON. A long list is an iterator."""
        raise NotImplementedError

    def to_table(self) -> Any:
        """Its rows, as a `Table`."""
        raise NotImplementedError

    def csv_parts(self, is_terminal: bool) -> Iterator[bytes]:
        """Its CSV, some rows at a time."""
        table: Result = self.to_table()
        return table.csv_parts(is_terminal)

    def write(self, stream: TextIO, format: Format = "text") -> None:
        """Writes what the command line would, as "text", "html", "json" or "csv"."""
        from ..render import data

        if not hasattr(stream, "write"):
            raise TypeError("stream must be an open text file, as from open(name, 'w')")
        if format == "text":
            from ..render.terminal import write_text

            write_text(self.blocks(50), stream, "--format csv and json have them all.")
        elif format == "html":
            stream.write(self.to_html() + "\n")
        elif format == "json":
            data.write_json(self._all_json_fields(), stream)
        elif format == "csv":
            data.write_parts(self.csv_parts(stream.isatty()), stream)
        else:
            raise ValueError(f"format must be 'text', 'html', 'json' or 'csv', not {format!r}")

    def _all_json_fields(self) -> Iterator[tuple[str, object]]:
        yield from self.json_fields().items()
        # A result that streams its rows knows these only now.
        yield "complete", self.complete
        yield "notes", self.notes
        yield "note_kinds", [{"level": note.level, "code": note.code} for note in self.notes]

    def to_html(self) -> str:
        """A page that stands alone, and says what was checked and when."""
        from ..render.html import page

        blocks = list(self.blocks(1_000))
        return page(self.title, self.subject, blocks, _REST_IN_A_FILE)

    def _repr_html_(self) -> str:
        from ..render.html import fragment

        return fragment(self.blocks(25), _REST_IN_PYTHON)

    def __repr__(self) -> str:
        from ..render.terminal import as_repr

        return as_repr(self.blocks(20), _REST_IN_PYTHON)
