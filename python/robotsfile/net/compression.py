"""Unpacks gzip with the gzip module, which, unlike urllib3 and Scrapy, notices a cut stream."""

import gzip
import zlib
from io import IOBase

GZIP_ENCODINGS = ("gzip", "x-gzip")
GZIP_ERRORS = (OSError, EOFError, zlib.error)


def gunzip(source: IOBase, most: int) -> bytes:
    return gzip.GzipFile(fileobj=source, mode="rb").read(most)
