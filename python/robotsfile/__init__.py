"""Test, validate and compare robots.txt files, deciding as Google does.

>>> from robotsfile import RobotsFile
>>> robots = RobotsFile("User-agent: *\\nDisallow: /cart/")
>>> print(robots.check("/cart/1", "Googlebot"))
/cart/1 is blocked for Googlebot because line 2 says 'Disallow: /cart/'.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from . import _stored  # noqa: F401
from ._core import VERSION, EditError, OutOfScopeError
from ._types import Dialect
from .live.shortcuts import can_fetch, check
from .model.batches import origins
from .model.catalogue import Crawler, crawlers
from .model.diagnostics import Diagnostic, Diagnostics, Fix
from .model.file import RobotsFile
from .model.records import Group, Rule
from .model.verdict import Verdict
from .net.response import Response
from .tables.result import Note
from .tables.table import Table

__version__ = VERSION
__all__ = [
    "Change",
    "Client",
    "Crawler",
    "Diagnostic",
    "Diagnostics",
    "Dialect",
    "Diff",
    "EditError",
    "Fix",
    "Group",
    "Note",
    "OutOfScopeError",
    "Page",
    "Report",
    "RequestRate",
    "Response",
    "RobotsFile",
    "RobotsSet",
    "Rule",
    "Table",
    "Verdict",
    "Verification",
    "VisitTime",
    "audit",
    "can_fetch",
    "check",
    "check_logs",
    "check_page",
    "check_sitemap",
    "crawlers",
    "diff",
    "origins",
    "read_urls",
    "report",
    "tester",
    "watch",
]

# These load on first use, which keeps the import short.
_LAZY = {
    "Change": ".model.changes",
    "Diff": ".model.diff",
    "diff": ".model.diff",
    "RequestRate": ".model.times",
    "VisitTime": ".model.times",
    "RobotsSet": ".model.site_set",
    "Verification": ".model.verification",
    "Client": ".live.client",
    "Page": ".live.page",
    "audit": ".live.audit",
    "check_page": ".live.page",
    "check_sitemap": ".live.sitemap",
    "check_logs": ".live.logs",
    "Report": ".live.site_report",
    "report": ".live.report",
    "watch": ".live.watch",
    "read_urls": ".inputs.sheet",
    "tester": ".workbench.notebook",
}

if TYPE_CHECKING:
    from .inputs.sheet import read_urls
    from .live.audit import audit
    from .live.client import Client
    from .live.logs import check_logs
    from .live.page import Page, check_page
    from .live.report import report
    from .live.site_report import Report
    from .live.sitemap import check_sitemap
    from .live.watch import watch
    from .model.changes import Change
    from .model.diff import Diff, diff
    from .model.site_set import RobotsSet
    from .model.times import RequestRate, VisitTime
    from .model.verification import Verification
    from .workbench.notebook import tester
else:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'robotsfile' has no attribute {name!r}")
        return globals().setdefault(name, getattr(import_module(_LAZY[name], __name__), name))

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
