"""Writes a fixed file to disk."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path


def replace_file(name: str, content: bytes) -> None:
    """In one step, so that a server never sees half a file. A symbolic link stays one."""
    target = Path(name).resolve()
    status = target.stat()
    handle, draft = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(handle)
        with suppress(AttributeError, PermissionError):
            os.chown(draft, status.st_uid, status.st_gid)
        shutil.copymode(target, draft)
        Path(draft).replace(target)
    except BaseException:
        Path(draft).unlink(missing_ok=True)
        raise
