"""Fuzzes the readers of lists, of URLs or of sites, and of expectations."""

import sys
from contextlib import suppress
from io import BytesIO

from robotsfile.inputs.expectations import read_expectations
from robotsfile.inputs.sheet import Reading, open_sheet
from robotsfile.inputs.whole_list import read_whole


def read(data):
    """Bad input may only raise ValueError. Returns how many of the readers took it."""
    taken = 0
    for reading in (Reading(), Reading(weight="2"), Reading(of_sites=True)):
        with suppress(ValueError):
            whole = read_whole(open_sheet(BytesIO(data), "list", reading))
            assert len(whole.table) == len(whole.urls)
            assert None not in whole.urls or not whole.table.complete
            taken += 1
    with suppress(ValueError):
        read_expectations(BytesIO(data), None, None)
        taken += 1
    return taken


if __name__ == "__main__":
    import atheris

    atheris.instrument_all()
    atheris.Setup(sys.argv, read)
    atheris.Fuzz()
