"""Carries the workbench's requests over a notebook's connection to its kernel."""

import json
from threading import Thread
from typing import Any

import anywidget
import traitlets

from ..model.file import RobotsFile
from . import assets
from .session import Session


class Tester(anywidget.AnyWidget):
    """The result of `tester`."""

    _esm = assets.script("widget.js")
    _css = assets.style()
    _markup = traitlets.Unicode(assets.markup()).tag(sync=True)
    _state = traitlets.Unicode().tag(sync=True)

    def __init__(self, session: Session) -> None:
        super().__init__(_state=json.dumps(session.state))
        self._session = session
        self.on_msg(self._receive)

    @property
    def robots(self) -> RobotsFile:
        """The file as it now stands in the editor."""
        return self._session.robots

    def _receive(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        # A slow site must not hold up the answers to keystrokes.
        if message["isSlow"]:
            Thread(target=self._answer, args=[message], daemon=True).start()
        else:
            self._answer(message)
            self._state = json.dumps(self._session.state)

    def _answer(self, message: dict[str, Any]) -> None:
        self.send({"id": message["id"], "reply": self._session.answer(message["request"])})

    def __repr__(self) -> str:
        return f"<robotsfile.tester of {self.robots!r}>"
