"""Reads the fields of a request, which may have any shape."""

from typing import Any, TypeAlias, TypeVar

Json: TypeAlias = dict[str, Any]
_Value = TypeVar("_Value")

NOT_UNDERSTOOD = "the request is not understood"


class Fields:
    def __init__(self, value: object) -> None:
        if not isinstance(value, dict):
            raise ValueError(NOT_UNDERSTOOD)
        self.json: Json = value

    def optional(self, name: str, kind: type[_Value]) -> _Value | None:
        value = self.json.get(name)
        if value is not None and not isinstance(value, kind):
            raise ValueError(NOT_UNDERSTOOD)
        return value

    def required(self, name: str, kind: type[_Value]) -> _Value:
        value = self.optional(name, kind)
        if value is None:
            raise ValueError(NOT_UNDERSTOOD)
        return value

    def text(self, name: str) -> str:
        return self.optional(name, str) or ""

    def number(self, name: str) -> int:
        return max(0, self.optional(name, int) or 0)

    def flag(self, name: str) -> bool:
        return bool(self.optional(name, bool))

    def part(self, name: str) -> "Fields":
        return Fields(self.json.get(name) or {})
