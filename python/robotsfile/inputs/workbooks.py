"""Refuses the workbooks that cannot be read whole, or not in bounded memory."""

import re
from functools import partial
from zipfile import ZipFile

_LARGEST = 512 << 20
# A sheet is held as a full grid, however few of its cells are filled.
_MOST_CELLS = 30_000_000
_LETTERS = 26

_row_numbers = re.compile(rb'<row r="(\d{1,9})"').findall
_far_columns = re.compile(rb'<c r="([A-Z]{2,3})\d').findall
# A formula that gave empty text is marked as text, and has the same empty value.
_formulas_without_value = re.compile(
    rb'<c (?![^<>]*t="str")[^<>]*><f[^<>]*>([^<]*)</f>(?:<v ?/>|<v></v>)?</c>'
).findall


def is_workbook(archive: ZipFile) -> bool:
    return not {"[Content_Types].xml", "mimetype"}.isdisjoint(archive.namelist())


def refuse_unreadable(archive: ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > _LARGEST:
        raise ValueError(f"the workbook unpacks to more than {_LARGEST >> 20} MiB: save it as CSV")
    for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
        height, width, last = 0, _LETTERS, b""
        for piece in iter(partial(archive.open(name).read, 4 << 20), b""):
            text, last = last + piece, piece[-20_000:]
            if b"</f>" in text and (formulas := _formulas_without_value(text)):
                raise ValueError(
                    f"the formula ={formulas[0][:60].decode(errors='replace')} has no stored "
                    "value: open the workbook in a spreadsheet program, and save it"
                )
            height = max([height, *map(int, _row_numbers(text))])
            width = max([width, *map(_column_number, set(_far_columns(text)))])
        if height * width > _MOST_CELLS:
            raise ValueError(f"a sheet spans more than {_MOST_CELLS:,} cells: save it as CSV")


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * _LETTERS + letter - ord("A") + 1
    return number
