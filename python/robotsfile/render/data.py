"""JSON and CSV, written as they are produced."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from io import TextIOWrapper
from itertools import chain
from typing import TextIO

from .. import _core

FORMAT_VERSION = 1
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')


class JsonRows:
    """A list of objects as the core spells them, each with a comma before it."""

    def __init__(self, parts: Iterator[bytes]) -> None:
        self.parts = parts


def write_json(fields: Iterable[tuple[str, object]], stream: TextIO) -> None:
    """A field that is an iterator is written an item a line. The text is all printable ASCII."""
    stream.write(f'{{\n  "format_version": {FORMAT_VERSION}')
    encode = json.JSONEncoder(default=_as_text).encode
    for name, value in fields:
        stream.write(f',\n  "{name}": ')
        if isinstance(value, JsonRows):
            first = next(value.parts, b"").removeprefix(b",")
            write_parts(chain([b"[", first], value.parts, [b"\n  ]"]), stream)
        elif isinstance(value, Iterator):
            stream.write("[")
            comma = ""
            for item in value:
                stream.write(f"{comma}\n    {_without_passwords(encode(item))}")
                comma = ","
            stream.write("\n  ]")
        else:
            text = json.dumps(_as_plain_data(value), indent=2, default=_as_text)
            stream.write(_without_passwords(text).replace("\n", "\n  "))
    stream.write("\n}\n")


def _without_passwords(document: str) -> str:
    """Each string is edited by itself, so that no edit can run from one into the next."""
    if "@" not in document and "%40" not in document:
        return document
    return _STRING.sub(
        lambda found: json.dumps(_core.without_credentials(json.loads(found[0]))), document
    )


def _as_text(value: object) -> str:
    return value.decode(errors="surrogateescape") if isinstance(value, bytes) else str(value)


def _as_plain_data(value: object) -> object:
    """Turns each named tuple into a dict, since JSON would make a list of it."""
    if isinstance(value, JsonRows):
        return json.loads(b"[%b]" % b"".join(value.parts).removeprefix(b","))
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {key: _as_plain_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple | Iterator):
        return [_as_plain_data(item) for item in value]
    return value


def csv_line(cells: Iterable[object], is_users: bool = False) -> str:
    """One row, in which no spreadsheet runs a cell and no terminal acts on one."""
    texts = (
        cell if isinstance(cell, str | bytes) else "" if cell is None else str(cell)
        for cell in cells
    )
    return ",".join(_core.csv_cell(text, is_users) for text in texts) + "\n"


def write_parts(parts: Iterable[bytes], stream: TextIO) -> None:
    """The parts are UTF-8, so a file in that encoding takes them as they are."""
    is_utf8_file = type(stream) is TextIOWrapper and stream.encoding.lower() in ("utf-8", "utf8")
    if is_utf8_file and not stream.isatty():
        stream.flush()
        stream.buffer.writelines(parts)
    else:
        stream.writelines(part.decode(errors="surrogateescape") for part in parts)
