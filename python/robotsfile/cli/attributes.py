"""Gives a new file the owner, ACLs and attributes of the one that it is to replace."""

import os
import sys
from pathlib import Path

_COPYFILE_ACL, _COPYFILE_XATTR = 0x1, 0x4


def copy_attributes(source: Path, target: Path) -> bool:
    """Whether they could all be carried over."""
    try:
        if sys.platform == "win32":
            from . import windows

            windows.copy_attributes(source, target)
        elif sys.platform == "darwin":
            os.chown(target, source.stat().st_uid, source.stat().st_gid)
            return _copy_on_macos(source, target)
        elif sys.platform == "linux":
            os.chown(target, source.stat().st_uid, source.stat().st_gid)
            # A new file inherits its folder's default ACL, which the old one may not have.
            for attribute in set(os.listxattr(target)) - set(os.listxattr(source)):
                os.removexattr(target, attribute)
            for attribute in os.listxattr(source):
                os.setxattr(target, attribute, os.getxattr(source, attribute))
        else:
            return False
    except OSError:
        return False
    return True


def _copy_on_macos(source: Path, target: Path) -> bool:
    """Python has no calls for ACLs or extended attributes there, so this asks copyfile(3)."""
    import ctypes

    parts = _COPYFILE_ACL | _COPYFILE_XATTR
    status: int = ctypes.CDLL(None).copyfile(bytes(source), bytes(target), None, parts)
    return status == 0
