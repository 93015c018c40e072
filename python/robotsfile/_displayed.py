"""Lets a result show itself, without importing what draws it until then."""


class Displayed:
    __slots__ = ()

    def __repr__(self) -> str:
        from .display.terminal import plain

        return plain(self)

    def _repr_html_(self) -> str:
        from .display.html import fragment

        return fragment(self)
