"""The calls to Windows that saving a file needs, and that Python does not offer."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes.wintypes import DWORD, HANDLE
from hashlib import sha256
from pathlib import Path

assert sys.platform == "win32"

_WAIT_TIMEOUT = 0x102
_POLL_MILLISECONDS = 100
_OWNER, _ACCESS_LIST = 0x1, 0x4
_NOT_SUPPORTED = (1, 50)

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateMutexW.restype = HANDLE
_security = ctypes.WinDLL("advapi32", use_last_error=True)


@contextmanager
def folder_lock(folder: Path) -> Iterator[None]:
    """A folder cannot be locked, so a mutex is named after it. It ends with its process."""
    digest = sha256(os.fsencode(os.path.normcase(folder))).hexdigest()
    mutex = HANDLE(_kernel.CreateMutexW(None, False, f"Global\\robotsfile-{digest}"))
    if not mutex:
        # Another user has made it.
        yield
        return
    try:
        # Short waits let Ctrl-C through.
        while _kernel.WaitForSingleObject(mutex, _POLL_MILLISECONDS) == _WAIT_TIMEOUT:
            pass
        yield
    finally:
        _kernel.ReleaseMutex(mutex)
        _kernel.CloseHandle(mutex)


def copy_attributes(source: Path, target: Path) -> None:
    """Copies the owner, the access list, and attributes such as "hidden"."""
    if not _kernel.SetFileAttributesW(str(target), source.stat().st_file_attributes):
        raise ctypes.WinError(ctypes.get_last_error())
    for part in (_OWNER, _ACCESS_LIST):
        wanted = _security_of(source, part)
        # Even to set the owner that a file has already takes a right that users may lack.
        if wanted == _security_of(target, part):
            continue
        if not _security.SetFileSecurityW(str(target), part, wanted):
            raise ctypes.WinError(ctypes.get_last_error())


def _security_of(path: Path, part: int) -> bytes:
    """It is empty on a file system that keeps no such thing."""
    size = DWORD()
    _security.GetFileSecurityW(str(path), part, None, 0, ctypes.byref(size))
    if ctypes.get_last_error() in _NOT_SUPPORTED:
        return b""
    descriptor = ctypes.create_string_buffer(size.value)
    if not _security.GetFileSecurityW(str(path), part, descriptor, size, ctypes.byref(size)):
        raise ctypes.WinError(ctypes.get_last_error())
    return descriptor.raw
