"""The lists that a user opens or pastes, and which of their columns count."""

import re
from base64 import b64decode
from collections import OrderedDict
from contextlib import suppress
from functools import lru_cache
from io import BytesIO
from threading import Lock
from typing import NamedTuple

from ..inputs.containers import parts_of
from ..inputs.errors import ListError
from ..inputs.sheet import Reading, Sheet, open_sheet
from ..inputs.whole_list import read_whole
from ..render.words import safe
from ..tables.weights import means_clicks
from .fields import NOT_UNDERSTOOD, Fields, Json
from .messages import Message, Offer, advised, sentence
from .url_list import UrlList

MAX_EXPORT_BYTES = 128 << 20
_MOST_KEPT = 4
_NO_WEIGHT = "none"
_NO_URLS = re.compile("no column holds URLs|no sheet has a column of URLs")


class Opened(NamedTuple):
    """`choices` are the options for reading the list. There are some even if it has a `failure`."""

    urls: UrlList | None
    choices: Json
    failure: Message | None = None


class Exports:
    """Holds the last few files, so that a keystroke need not send its list again."""

    def __init__(self) -> None:
        self._files: OrderedDict[str, bytes] = OrderedDict()
        self._lock = Lock()
        self._opened = lru_cache(_MOST_KEPT)(_opened)

    def receive(self, request: Fields) -> None:
        """A file comes in pieces, since a notebook's connection takes no large message."""
        key, offset = request.required("key", str), request.number("offset")
        piece = b64decode(request.required("base64", str))
        with self._lock:
            before = self._files.pop(key, b"")
            if offset != len(before):
                raise ValueError("a part of the list did not arrive, so open it again")
            if offset + len(piece) > MAX_EXPORT_BYTES:
                raise ValueError(f"the workbench takes lists of up to {MAX_EXPORT_BYTES >> 20} MiB")
            self._files[key] = before + piece
            while len(self._files) > _MOST_KEPT:
                self._files.popitem(last=False)

    def open(self, choice: Fields) -> Opened | None:
        """None if the user has given no list."""
        name = choice.text("name") or "the list"
        if key := choice.text("key"):
            content = self._files.get(key)
            if content is None:
                offers = [Offer("Open it again", "open-list")]
                return Opened(None, {}, Message(f"{name} is no longer open.", offers=offers))
        elif choice.text("text").strip():
            content = choice.text("text").encode(errors="surrogateescape")
        else:
            return None
        options = ("column", "sheet", "encoding", "weight", "decimal")
        column, sheet, encoding, weight, decimal = (choice.text(one) or None for one in options)
        if decimal not in (None, ".", ","):
            raise ValueError(NOT_UNDERSTOOD)
        return self._opened(content, name, Reading(column, sheet, encoding, weight, decimal))


def _opened(content: bytes, name: str, reading: Reading) -> Opened:
    """Columns go by their number. With no `weight`, a column of clicks is looked for."""
    choices: Json = {"sheets": _sheet_names(content, reading)}
    unweighted = reading._replace(weight=None)
    try:
        sheet = _sheet(content, name, unweighted)
        reader = sheet.reader
        weight = _weight_column(reader.names, reader.url_column, reading.weight)
        choices |= {
            "sheet": next(
                (one for one in choices["sheets"] if sheet.name == f"{name} ({one})"), ""
            ),
            "columns": [safe(column, 60) for column in reader.names],
            "column": str(reader.url_column + 1),
            "weight": weight or _NO_WEIGHT,
        }
        # An error quotes the column as it was asked for, and its heading says more than a number.
        numbered = {str(place): heading for place, heading in enumerate(reader.heading, 1)}
        heading = numbered.get(weight or "")
        if heading and heading in reader.names and reader.heading.count(heading) == 1:
            weight = heading
        whole = read_whole(_sheet(content, name, reading._replace(weight=weight)))
    except (ValueError, ImportError) as error:
        if "columns" not in choices:
            choices["columns"] = _column_names(content, name, unweighted)
        problem = error.problem if isinstance(error, ListError) else str(error)
        choices["hasNoUrls"] = bool(_NO_URLS.search(problem))
        return Opened(None, choices, _failure(problem, choices))
    return Opened(UrlList(whole.table, whole.weight), choices)


def _sheet(content: bytes, name: str, reading: Reading) -> Sheet:
    return open_sheet(BytesIO(content), name, reading)


def _weight_column(names: list[str], url_column: int, chosen: str | None) -> str | None:
    if chosen is not None:
        return None if chosen in (_NO_WEIGHT, str(url_column + 1)) else chosen
    for index, name in enumerate(names):
        if index != url_column and (means_clicks(name) or name.strip().lower() == "sessions"):
            return str(index + 1)
    return None


def _sheet_names(content: bytes, reading: Reading) -> list[str]:
    """A file that cannot be opened has none, and reading it will say why."""
    with suppress(ValueError, ImportError):
        parts = parts_of(BytesIO(content), reading.encoding, ".")
        return [part.name for part in parts if part.name]
    return []


def _column_names(content: bytes, name: str, reading: Reading) -> list[str]:
    """If the URL column cannot be told, any other will do to learn what there is to choose from."""
    with suppress(ValueError, ImportError):
        names = _sheet(content, name, reading._replace(column="1")).reader.names
        return [safe(column, 60) for column in names]
    return []


def _failure(problem: str, choices: Json) -> Message:
    if choices["hasNoUrls"]:
        advice = (
            "Open an export that lists pages. From Search Console, that is Pages.csv or the sheet "
            "Pages, and not Queries. If a column does hold addresses, choose it above."
        )
        return Message(
            "We found no addresses of pages in this list.", "mixed", advice, [sentence(problem)]
        )
    if choices["sheets"] and not choices["columns"]:
        return advised("Choose above which sheet lists your pages.", "mixed", sentence(problem))
    if choices["columns"]:
        advice = "Choose above how it is to be read."
    else:
        advice = "Put one URL on a line, or a heading above each column."
    return advised("The list cannot be read.", "mixed", f"{sentence(problem)} {advice}")
