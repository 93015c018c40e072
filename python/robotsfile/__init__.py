"""Test, validate and compare robots.txt files, deciding as Google does.

>>> from robotsfile import RobotsFile
>>> robots = RobotsFile("User-agent: *\\nDisallow: /cart/")
>>> print(robots.check("/cart/1", "Googlebot"))
/cart/1 is blocked for Googlebot because line 2 says 'Disallow: /cart/'.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._catalogue import crawlers
from ._core import VERSION, OutOfScopeError, Verdict
from ._diagnostics import Diagnostic, Diagnostics, Fix
from ._diff import Change, Diff, diff
from ._file import RobotsFile
from ._records import Group, RequestRate, Response, Rule, VisitTime
from ._shortcuts import can_fetch, check
from ._table import Table

__version__ = VERSION
__all__ = [
    "Change",
    "Client",
    "Diagnostic",
    "Diagnostics",
    "Diff",
    "Fix",
    "Group",
    "OutOfScopeError",
    "Page",
    "RequestRate",
    "Response",
    "RobotsFile",
    "Rule",
    "Table",
    "Verdict",
    "VisitTime",
    "audit",
    "can_fetch",
    "check",
    "check_page",
    "check_sitemap",
    "crawlers",
    "diff",
    "tester",
]

# These need packages that are slow to import, so they load on first use.
_LAZY = {
    "Client": ".net.client",
    "Page": ".net.page",
    "audit": "._audit",
    "check_page": ".net.page",
    "check_sitemap": ".net.sitemap",
    "tester": ".display.widget",
}

if TYPE_CHECKING:
    from ._audit import audit
    from .display.widget import tester
    from .net.client import Client
    from .net.page import Page, check_page
    from .net.sitemap import check_sitemap
else:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'robotsfile' has no attribute {name!r}")
        return getattr(import_module(_LAZY[name], __name__), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
