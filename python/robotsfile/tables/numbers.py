"""Reads a column of numbers that people or spreadsheets have written."""

import re
from collections.abc import Sequence

_NUMBER = (
    r"[-+]?(\d*|[1-9]\d{{0,2}}(\{group}\d{{2,3}})*\{group}\d{{3}})(\{point}\d+)?([eE][-+]?\d\d?)?"
)
_GROUP_MARKS = {".": ",", ",": "."}
_DECORATION = str.maketrans("", "", "$€£¥%' \t\u00a0\u202f\u2019")


class NumberReader:
    """The decimal mark is the one under which every cell is a number. An empty cell is 0."""

    def __init__(self, name: str, decimal: str | None = None, separator: str | None = None) -> None:
        if decimal not in (None, *_GROUP_MARKS):
            raise ValueError(f"the decimal mark must be '.' or ',', not {decimal!r}")
        self._name, self._marks = name, [decimal] if decimal else list(_GROUP_MARKS)
        self._usual = {",": ".", ";": ","}.get(separator or "")

    def read(self, cells: Sequence[str]) -> list[float]:
        if "".join(cells).isdecimal():
            return [float(cell or 0) for cell in cells]
        readings = {mark: [_number(cell, mark) for cell in cells] for mark in self._marks}
        whole = {mark: numbers for mark, numbers in readings.items() if None not in numbers}
        if not whole:
            best = min(readings.values(), key=lambda numbers: numbers.count(None))
            raise ValueError(f"{cells[best.index(None)][:50]!r} in {self._name!r} is not a number")
        first, *others = whole.values()
        if others and others[0] != first:
            # With commas between cells, "1,234" is a count and not a fraction.
            if not (self._usual and all((number or 0) % 1 == 0 for number in whole[self._usual])):
                doubtful = next(cell for cell in cells if _number(cell, ".") != _number(cell, ","))
                raise ValueError(
                    f"{doubtful!r} in {self._name!r} is ambiguous: "
                    "name the decimal mark with --decimal, or in read_urls with decimal="
                )
            whole = {self._usual: whole[self._usual]}
        self._marks = list(whole)
        return [number or 0.0 for number in whole[self._marks[0]]]


def _number(cell: str, point: str) -> float | None:
    text, group = cell.translate(_DECORATION), _GROUP_MARKS[point]
    if text in ("", "-"):
        return 0.0
    if (
        not re.fullmatch(_NUMBER.format(point=point, group=group), text)
        or not text.lstrip("+-.,")[:1].isdecimal()
    ):
        return None
    return float(text.replace(group, "").replace(point, "."))
