"""A file that gathers alerts until its reader deletes, moves or empties it."""

import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from hashlib import file_digest
from itertools import count
from pathlib import Path

from .events import Event
from .ledger import Ledger


class AlertFile:
    """`unread` are the alerts that it holds, which the next version of it must hold too.

    They come from the store, so that no format has to be read back. If the store does not know the
    file as it is, `keep_unknown` saves it.
    """

    def __init__(self, ledger: Ledger, name: str) -> None:
        self._ledger = ledger
        self._path = Path(name).resolve()
        is_filled = self._path.is_file() and self._path.stat().st_size > 0
        known = ledger.alerts_in(self._path, self._digest()) if is_filled else []
        self._is_unknown = known is None
        self.unread = known or []

    def _digest(self) -> bytes:
        with self._path.open("rb") as file:
            return file_digest(file, "sha256").digest()

    def keep_unknown(self) -> Path | None:
        """Copies the file to a name with its date, if it may hold alerts that would be lost."""
        if not self._is_unknown:
            return None
        path = self._path
        date = time.strftime("%Y-%m-%d", time.gmtime(path.stat().st_mtime))
        labels = (date if number == 1 else f"{date}-{number}" for number in count(1))
        names = (path.with_name(f"{path.stem}.{label}{path.suffix}") for label in labels)
        copy = next(name for name in names if not name.exists())
        shutil.copy2(path, copy)
        return copy

    def note_written(self, events: Sequence[Event]) -> None:
        # A reader may have taken the file away already.
        with suppress(FileNotFoundError):
            self._ledger.note_output(self._path, self._digest(), events)
