"""What tests must do differently on Windows and macOS."""

import ctypes
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

IS_WINDOWS = sys.platform == "win32"
windows_only = pytest.mark.skipif(not IS_WINDOWS, reason="only Windows behaves so")
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows has no fork")
# On Windows, this signal ends a process at once unless it has a handler, and Scrapy sets none.
SIGKILL = signal.SIGABRT if IS_WINDOWS else signal.SIGKILL
START_METHODS = ["spawn", pytest.param("fork", marks=needs_fork)]

# Windows sends Ctrl-C to a whole console, so the process must not share the tests' own.
OWN_CONSOLE = {"creationflags": subprocess.CREATE_NO_WINDOW} if IS_WINDOWS else {}
_CTRL_C_ON_WINDOWS = """
import ctypes, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
assert kernel.AttachConsole(int(sys.argv[1]))
kernel.SetConsoleCtrlHandler(None, True)
assert kernel.GenerateConsoleCtrlEvent(0, 0)
"""


def unix_only(reason):
    return pytest.mark.skipif(IS_WINDOWS, reason=f"Windows has no {reason}")


def press_ctrl_c(process):
    """The process must have been started with `OWN_CONSOLE`."""
    if IS_WINDOWS:
        subprocess.run([sys.executable, "-c", _CTRL_C_ON_WINDOWS, str(process.pid)], check=True)
    else:
        process.send_signal(signal.SIGINT)


def heed_ctrl_c():
    """A program that runs the tests may have turned Ctrl-C off, which its children inherit."""
    if IS_WINDOWS:
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)


def make_link(link, target):
    try:
        link.symlink_to(target)
    except OSError:
        if not IS_WINDOWS:
            raise
    if not link.is_symlink():
        pytest.skip("this account may not make symbolic links")


@contextmanager
def held_open(path, lets_others_read=True):
    """Holds the file as Excel does on Windows: nobody else may write or replace it."""
    import _winapi

    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    handle = _winapi.CreateFile(
        str(path), access, int(lets_others_read), 0, _winapi.OPEN_EXISTING, 0, 0
    )
    try:
        yield
    finally:
        _winapi.CloseHandle(handle)
