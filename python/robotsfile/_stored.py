"""Lets pickles of format 1 find the classes that have moved since."""

import sys
from functools import partial
from importlib import import_module
from types import ModuleType

_MOVED = {
    "_records": (".model.records", ".model.times", ".net.response"),
    "_diagnostics": (".model.diagnostics",),
    "_diff": (".model.changes",),
    "_table": (".tables.table",),
    "net.page": (".live.page",),
}


def _find(homes: tuple[str, ...], name: str) -> object:
    for home in homes if not name.startswith("__") else ():
        if member := getattr(import_module(home, __package__), name.lstrip("_"), None):
            return member
    raise AttributeError(name)


for _name, _homes in _MOVED.items():
    _module = sys.modules[f"{__package__}.{_name}"] = ModuleType(f"{__package__}.{_name}")
    vars(_module)["__getattr__"] = partial(_find, _homes)
