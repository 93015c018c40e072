"""Writes a file whole or not at all, and keeps its links, owner and mode."""

import errno
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_OUT_OF_SPACE = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)


@contextmanager
def edit_lock(name: str) -> Iterator[None]:
    """Makes other edits wait, from before the file is read until it is replaced.

    The lock is on the folder, since the file itself is replaced and may not exist yet. Where there
    are no such locks, `save_edit` still refuses a file that has changed.
    """
    folder = None
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):
            folder = os.open(Path(name).resolve().parent, os.O_RDONLY)
            fcntl.flock(folder, fcntl.LOCK_EX)
    try:
        yield
    finally:
        if folder is not None:
            os.close(folder)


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
def replacing(name: str) -> Iterator[BinaryIO]:
    """Gives a file to write, which takes the place of the named one only if nothing is raised."""
    target = Path(name).resolve()
    exists = target.exists()
    if exists and not (target.stat().st_mode & _WRITE_BITS and os.access(target, os.W_OK)):
        raise PermissionError(errno.EACCES, "it is read-only", name)
    spare = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}")
    # Nobody may read the new content who could not read the old.
    mode = 0o600 if exists else 0o666
    try:
        with open(spare, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
            yield file
        if exists:
            _replace(target, spare)
        else:
            spare.replace(target)
    except OSError as error:
        is_ours = str(error.filename).startswith(str(spare)) or error.errno in _OUT_OF_SPACE
        if is_ours:
            raise OSError(error.errno, error.strerror, name) from None
        raise
    finally:
        with suppress(OSError):
            spare.unlink()


def _replace(target: Path, spare: Path) -> None:
    """Replaces the file in one step, so that a server never sees half of it.

    If that would cost the file a link, its owner or an attribute, it is written in place, with a
    copy of the old content beside it meanwhile.
    """
    if target.stat().st_nlink == 1 and _copy_attributes(target, spare):
        spare.chmod(stat.S_IMODE(target.stat().st_mode))
        spare.replace(target)
        return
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


def _copy_attributes(source: Path, target: Path) -> bool:
    """Whether the owner, ACLs and extended attributes could all be carried over."""
    if sys.platform != "linux":
        return False
    try:
        os.chown(target, source.stat().st_uid, source.stat().st_gid)
        # A new file inherits its folder's default ACL, which the old one may not have.
        for attribute in set(os.listxattr(target)) - set(os.listxattr(source)):
            os.removexattr(target, attribute)
        for attribute in os.listxattr(source):
            os.setxattr(target, attribute, os.getxattr(source, attribute))
    except OSError:
        return False
    return True
