"""Test, validate and compare robots.txt files, deciding as Google does.

>>> from robotsfile import RobotsFile
>>> robots = RobotsFile("User-agent: *\\nDisallow: /cart/")
>>> print(robots.check("/cart/1", "Googlebot"))
/cart/1 is blocked for Googlebot because line 2 says 'Disallow: /cart/'.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._core import VERSION, EditError, OutOfScopeError
from ._extras import require
from ._stored import install_former_modules
from ._types import Dialect, FailureKind
from .client.shortcuts import can_fetch, check
from .model.batches import origins
from .model.catalogue import Catalogue, Crawler, crawlers
from .model.diagnostics import Diagnostic, Diagnostics, Fix
from .model.file import RobotsFile
from .model.records import Group, Rule
from .model.verdict import Verdict
from .model.verdict_table import Coverage, VerdictTable
from .net.response import FetchFailure, Response
from .tables.result import Note, Result
from .tables.row import Row
from .tables.table import Table

__version__ = VERSION
__all__ = [
    "Audit",
    "Catalogue",
    "Cause",
    "Change",
    "Client",
    "Coverage",
    "Crawler",
    "CrawlerVisits",
    "Diagnostic",
    "Diagnostics",
    "Dialect",
    "Diff",
    "EditError",
    "Effect",
    "EffectRule",
    "Failure",
    "FailureKind",
    "FetchFailure",
    "Fix",
    "Group",
    "History",
    "Note",
    "OutOfScopeError",
    "Outcome",
    "Page",
    "RecordChange",
    "Report",
    "RequestRate",
    "Response",
    "Result",
    "RobotsFile",
    "RobotsSet",
    "Row",
    "Rule",
    "Section",
    "Served",
    "SiteChanges",
    "SitemapUrls",
    "Table",
    "Task",
    "Verdict",
    "VerdictTable",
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
    "read_captures",
    "read_urls",
    "report",
    "tester",
    "watch",
]

# These load on first use, which keeps the import short.
_LAZY = {
    "Cause": ".model.changes",
    "Change": ".model.changes",
    "RecordChange": ".model.changes",
    "Section": ".model.changes",
    "Diff": ".model.diff",
    "diff": ".model.diff",
    "Effect": ".model.effects",
    "EffectRule": ".model.effects",
    "RequestRate": ".model.times",
    "VisitTime": ".model.times",
    "RobotsSet": ".model.site_set",
    "read_captures": ".model.captures",
    "Failure": ".model.verification",
    "Outcome": ".model.verification",
    "Verification": ".model.verification",
    "read_urls": ".inputs.whole_list",
    "Client": ".client.client",
    "History": ".client.history",
    "audit": ".jobs.audit.auditor",
    "Audit": ".jobs.audit.result",
    "check_logs": ".jobs.logs.check",
    "CrawlerVisits": ".jobs.logs.result",
    "Page": ".jobs.page.result",
    "check_page": ".jobs.page.check",
    "report": ".jobs.report.checks",
    "Report": ".jobs.report.result",
    "Served": ".jobs.report.serving",
    "Task": ".jobs.report.task",
    "SitemapUrls": ".jobs.sitemap.result",
    "check_sitemap": ".jobs.sitemap.walk",
    "SiteChanges": ".jobs.watch.result",
    "watch": ".jobs.watch.run",
    "tester": ".workbench.notebook",
    # It needs the notebook extra, so `from robotsfile import *` leaves it out.
    "Tester": ".workbench.widget",
}

if TYPE_CHECKING:
    from .client.client import Client
    from .client.history import History
    from .inputs.whole_list import read_urls
    from .jobs.audit.auditor import audit
    from .jobs.audit.result import Audit
    from .jobs.logs.check import check_logs
    from .jobs.logs.result import CrawlerVisits
    from .jobs.page.check import check_page
    from .jobs.page.result import Page
    from .jobs.report.checks import report
    from .jobs.report.result import Report
    from .jobs.report.serving import Served
    from .jobs.report.task import Task
    from .jobs.sitemap.result import SitemapUrls
    from .jobs.sitemap.walk import check_sitemap
    from .jobs.watch.result import SiteChanges
    from .jobs.watch.run import watch
    from .model.captures import read_captures
    from .model.changes import Cause, Change, RecordChange, Section
    from .model.diff import Diff, diff
    from .model.effects import Effect, EffectRule
    from .model.site_set import RobotsSet
    from .model.times import RequestRate, VisitTime
    from .model.verification import Failure, Outcome, Verification
    from .workbench.notebook import tester
    from .workbench.widget import Tester as Tester
else:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'robotsfile' has no attribute {name!r}")
        if name == "Tester":
            require("anywidget", "notebook")
        member = getattr(import_module(_LAZY[name], __name__), name)
        globals()[name] = member
        return member

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]


install_former_modules()
