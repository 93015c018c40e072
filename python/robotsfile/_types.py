"""The type aliases that all layers share."""

from typing import Literal, TypeAlias

Text: TypeAlias = str | bytes
Dialect: TypeAlias = Literal["google", "rfc9309"]
Access: TypeAlias = Literal["all", "some", "none"]
Severity: TypeAlias = Literal["error", "warning", "info"]
