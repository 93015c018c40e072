"""The front end's files, put together for a page or a widget."""

import re
from importlib.resources import files

import jinja2

from .. import _core
from ..model.catalogue import crawler_names
from ..render import html
from .drafts import MOST_DRAFTS
from .exports import MAX_EXPORT_BYTES
from .groups import ENGINES, EVERYONE, GROUPS
from .list_view import WINDOW
from .session import MAX_BYTES
from .starters import AI_CHOICES, STARTERS

_STATIC = files(__package__) / "static"
_ENTRIES = ("page.js", "widget.js")
_STYLES = ("controls.css", "layout.css", "editor.css", "results.css")


def _read(name: str) -> str:
    return (_STATIC / name).read_text("utf-8")


def script(entry: str) -> str:
    """Joins the scripts into one module, since a widget cannot import others by name.

    So no two of them may declare the same name, and only the entry may run anything at once.
    """
    names = sorted(file.name for file in _STATIC.iterdir() if file.name.endswith(".js"))
    modules = [name for name in names if name not in _ENTRIES]
    text = "\n".join(map(_read, (*modules, entry)))
    return re.sub(r"^import [^;]*;\n", "", text, flags=re.M)


def style() -> str:
    return "\n".join([html.style(), *map(_read, _STYLES)])


def render(name: str, **values: object) -> str:
    return jinja2.Environment(autoescape=True).from_string(_read(name)).render(values)


def markup() -> str:
    groups = {key: group.label for key, group in GROUPS.items()}
    return render(
        "workbench.html",
        names=[*crawler_names("all"), *_core.SETS],
        tested=ENGINES | groups,
        edited={EVERYONE: "Everyone"} | groups,
        starters=STARTERS,
        ai_choices=AI_CHOICES,
        limits={
            "max-bytes": MAX_BYTES,
            "max-export-bytes": MAX_EXPORT_BYTES,
            "most-drafts": MOST_DRAFTS,
            "window": WINDOW,
        },
    )
