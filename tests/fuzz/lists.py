"""Fuzzes the readers that are written in Python: lists of URLs or sites, and expectations."""

import sys
from contextlib import suppress
from io import BytesIO

import atheris

with atheris.instrument_imports(include=["robotsfile"]):
    from robotsfile.inputs.expectations import read_expectations
    from robotsfile.inputs.layout import SITES, URLS
    from robotsfile.inputs.sheet import Reading, open_sheet, read_whole


def read(data):
    """Bad input may only raise ValueError."""
    for kind, reading in ((URLS, Reading()), (URLS, Reading(weight="2")), (SITES, Reading())):
        with suppress(ValueError):
            whole = read_whole(open_sheet(BytesIO(data), "list", kind, reading))
            assert len(whole.table) == len(whole.urls)
            assert None not in whole.urls or not whole.table.complete
    with suppress(ValueError):
        list(read_expectations(BytesIO(data), None, None))


atheris.Setup(sys.argv, read)
atheris.Fuzz()
