"""Writes a file whole or not at all, and keeps its links, owner and mode."""

import errno
import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ..inputs.errors import why_refused
from .attributes import copy_attributes

_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_OUT_OF_SPACE = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)
_PAUSES_FOR_A_BUSY_FILE = (0.01, 0.04, 0.15, 0.3, 0.5, 1.0) if sys.platform == "win32" else ()


@contextmanager
def edit_lock(name: str) -> Iterator[None]:
    """Makes other edits wait, from before the file is read until it is replaced.

    The lock is on the folder, since the file itself is replaced and may not exist yet. Where there
    are no such locks, `save_edit` still refuses a file that has changed.
    """
    folder = Path(name).resolve().parent
    with ExitStack() as held:
        if sys.platform == "win32":
            from .windows import folder_lock

            held.enter_context(folder_lock(folder))
        else:
            import fcntl

            with suppress(OSError):
                descriptor = os.open(folder, os.O_RDONLY)
                held.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def save_edit(name: str, old: bytes, new: bytes) -> None:
    """A file that is missing counts as empty."""
    path = Path(name)
    if path.exists() and not path.is_file():
        raise ValueError(f"{name} is no regular file, so it cannot be rewritten: use --diff")
    with replacing(name) as file:
        file.write(new)
        file.flush()
        os.fsync(file.fileno())
        if (path.read_bytes() if path.exists() else b"") != old:
            raise ValueError(f"{name} was changed by another program meanwhile: try again")


@contextmanager
def replacing(name: str, keeps_refused: bool = False) -> Iterator[BinaryIO]:
    """Gives a file to write, which takes the place of the named one only if nothing is raised.

    That is one step, so a server never sees half of it. But if it would cost the file a link, its
    owner or an attribute, the file is written in place. With `keeps_refused`, content that may not
    take the file's place in the end is kept beside it.
    """
    target = Path(name).resolve()
    exists = target.exists()
    if exists:
        _require_writable(name, target)
    spare = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}")
    # Nobody may read the new content who could not read the old.
    mode = 0o600 if exists else 0o666
    try:
        with open(spare, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
            is_in_place = exists and (
                target.stat().st_nlink > 1 or not copy_attributes(target, spare)
            )
            yield file
        try:
            if is_in_place:
                _write_in_place(target, spare)
                return
            if exists:
                spare.chmod(stat.S_IMODE(target.stat().st_mode))
            _once_free(lambda: spare.replace(target))
        except PermissionError as error:
            if not keeps_refused:
                raise
            kept = spare.rename(target.with_stem(f"{target.stem[:100]}{spare.suffix}"))
            raise ValueError(f"{name}: {why_refused(error)}. The result is in {kept}") from None
    except OSError as error:
        is_ours = str(error.filename).startswith(str(spare)) or error.errno in _OUT_OF_SPACE
        if is_ours:
            raise OSError(error.errno, error.strerror, name) from None
        raise
    finally:
        with suppress(OSError):
            spare.unlink()


def _require_writable(name: str, target: Path) -> None:
    if not (target.stat().st_mode & _WRITE_BITS and os.access(target, os.W_OK)):
        raise OSError(f"{name}: it is read-only")
    if sys.platform == "win32":
        # Only a try shows that Excel has the file open, which is best known before the work.
        _once_free(lambda: Path(name).open("r+b").close())


def _once_free(change: Callable[[], object]) -> None:
    """Windows refuses to change a file while a web server or a virus scanner reads it."""
    for pause in _PAUSES_FOR_A_BUSY_FILE:
        with suppress(PermissionError):
            change()
            return
        time.sleep(pause)
    change()


def _write_in_place(target: Path, spare: Path) -> None:
    """A copy of the old content lies beside the file meanwhile."""
    # A file that cannot even be opened needs no copy.
    _once_free(lambda: target.open("r+b").close())
    backup = spare.with_name(f"{spare.name}.old")
    try:
        backup.touch(0o600, exist_ok=False)
        _overwrite(backup, target)
    except BaseException:
        backup.unlink(missing_ok=True)
        raise
    try:
        _overwrite(target, spare)
    except OSError as error:
        raise OSError(
            error.errno, f"{error.strerror}; its old content is in {backup}", target
        ) from None
    backup.unlink()


def _overwrite(path: Path, source: Path) -> None:
    from shutil import copyfileobj

    with path.open("r+b") as file, source.open("rb") as content:
        copyfileobj(content, file)
        file.truncate()
        file.flush()
        os.fsync(file.fileno())
