"""Tells when our own machine has run out of something, which says nothing of a site."""

import errno
import socket
from contextlib import ExitStack

_WINDOWS_OUT_OF_SOCKETS = 10024
_NUMBERS = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM, _WINDOWS_OUT_OF_SOCKETS)
# A lookup may hold a socket for each of three name servers, and read a file.
_DESCRIPTORS_FOR_A_LOOKUP = 4


class ShortageError(OSError):
    def __str__(self) -> str:
        return (
            f"this machine cannot open another connection ({self.strerror}): "
            "close some files, or raise the limit on open files"
        )


def raise_if_shortage(number: object, words: object) -> None:
    """Takes the number and the words of an error of the system."""
    if number in _NUMBERS:
        raise ShortageError(number, words) from None


def require_spare_descriptors() -> None:
    """A resolver that can open no socket says that the name is unknown, and OpenSSL that can open
    no file says that the certificate is. Only trying to open some tells such failures apart."""
    try:
        with ExitStack() as sockets:
            for _ in range(_DESCRIPTORS_FOR_A_LOOKUP):
                sockets.enter_context(socket.socket())
    except OSError as error:
        raise_if_shortage(error.errno, error.strerror)
