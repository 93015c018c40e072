"""Answers the front end's requests, whichever way they travel.

The front end holds the file as a `source`: its bytes as text, in which each byte that is not UTF-8
is a lone surrogate. So no edit can change a byte that it does not touch.
"""

import json
from base64 import b64decode
from collections import deque

from .. import _core
from .._types import Dialect
from ..model.file import RobotsFile
from ..model.provenance import is_draft, name_of
from ..render.words import safe
from . import replacing, starters
from .drafts import Drafts
from .edits import edit
from .exports import Exports
from .fetching import fetch
from .fields import NOT_UNDERSTOOD, Fields, Json
from .groups import members
from .list_view import ListView
from .messages import refusal
from .review import review
from .url_list import UrlList

MAX_BYTES = 2 << 20
_TOO_LARGE = f"the workbench takes files of up to {MAX_BYTES >> 20} MiB"
_STATE = ("file", "url", "list", "crawlers", "tab", "tested", "editedAt")


class Session:
    """`state` is that of the view that was edited last, from which a new view starts."""

    def __init__(
        self,
        robots: RobotsFile,
        url: str = "",
        crawlers: str = "Googlebot",
        timeout: float = 10.0,
        user_agent: str | None = None,
    ) -> None:
        self._dialect: Dialect = robots.dialect
        self._timeout = timeout
        self._user_agent = user_agent
        self._given = robots
        self._fetched: deque[RobotsFile] = deque(maxlen=16)
        self._exports = Exports()
        self._drafts = Drafts()
        self.state: Json = {
            "file": _opened(robots),
            "urls": url,
            "crawlers": crawlers,
            "editedAt": 0,
        }

    @property
    def robots(self) -> RobotsFile:
        return self._parsed(Fields(self.state["file"]), "source")

    def answer(self, request: str | bytes) -> str:
        """A request and its reply are ASCII JSON, which carries lone surrogates anywhere."""
        try:
            reply = self._act(Fields(json.loads(request)))
        except (ValueError, ImportError, RecursionError) as error:
            reply = {"failure": refusal(error)}
        return json.dumps(reply, default=vars)

    def _act(self, request: Fields) -> Json:
        match request.text("action"):
            case "review":
                return self._review(request)
            case "edit":
                robots = self._parsed(request.part("file"), "source")
                return edit(robots, request, self._urls(request))
            case "rows":
                return self._view(request).window()
            case "row-numbers":
                rows = self._view(request).rows[request.number("from") : request.number("to")]
                return {"numbers": list(rows)}
            case "count-shown":
                return {"count": self._view(request).count_shown(request.required("rows", list))}
            case "list-text":
                view = self._view(request)
                text = view.as_text("\t" if request.flag("isForClipboard") else ",")
                return {"text": text, "count": len(view.rows)}
            case "upload":
                self._exports.receive(request)
                return {}
            case "fetch":
                return self._fetch(request.text("address").strip())
            case "open":
                content = b64decode(request.required("base64", str))
                return {"file": _opened(RobotsFile(content, name=request.required("name", str)))}
            case "example":
                file = _opened(RobotsFile(starters.EXAMPLE, name="the example"))
                return {"file": file | {"isExample": True}, "page": starters.EXAMPLE_PAGE}
            case "before-start":
                return self._before_start(request)
            case "start":
                return self._start(request)
            case "compare":
                return self._compare(request.part("file"))
            case "keep-draft":
                self._drafts.keep(request.part("draft"))
                return {}
            case "forget-draft":
                self._drafts.forget(request.required("source", str))
                return {}
            case "drafts":
                return {"drafts": self._drafts.listed()}
        raise ValueError(NOT_UNDERSTOOD)

    def _review(self, request: Fields) -> Json:
        file = request.part("file")
        file.required("source", str)
        # The text is kept even if it cannot be reviewed, as when it is too long.
        if request.required("editedAt", int) >= self.state["editedAt"]:
            self.state = {name: request.json.get(name) for name in _STATE}
        robots, start = self._parsed(file, "source"), self._parsed(file, "start")
        return review(robots, start, self._exports.open(request.part("list")), request)

    def _urls(self, request: Fields) -> UrlList | None:
        opened = self._exports.open(request.part("list"))
        return opened.urls if opened else None

    def _view(self, request: Fields) -> ListView:
        urls = self._urls(request)
        if urls is None:
            raise ValueError("the list is no longer open, so open it again")
        file = request.part("file")
        robots, start = self._parsed(file, "source"), self._parsed(file, "start")
        crawlers = members(request.text("crawlers"), robots)
        return ListView(urls, robots, start, crawlers, request.part("view"))

    def _parsed(self, file: Fields, version: str) -> RobotsFile:
        """Until it is edited, a file keeps its server's answer, which may be a failure."""
        content = file.required(version, str).encode(errors="surrogateescape")
        site = file.optional("site", str)
        if len(content) > MAX_BYTES:
            raise ValueError(_TOO_LARGE)
        for robots in (*self._fetched.copy(), self._given):
            if robots.content == content and robots.url == site:
                return robots
        return RobotsFile(content, site, self._dialect)

    def _fetch(self, address: str) -> Json:
        robots, message, page, site = fetch(address, self._dialect, self._timeout, self._user_agent)
        if robots is None:
            return {"failure": message, "page": page, "site": site}
        file = _opened(robots)
        self._fetched.appendleft(robots)
        has_no_rules = robots.availability != "parsed" or _core.hides_rules(robots)
        return {"file": file, "message": message, "page": page, "isAbsent": has_no_rules}

    def _to_be_replaced(self, request: Fields) -> RobotsFile | None:
        """The file in hand, if a new one is being started for its site."""
        file = request.part("file")
        if not file.text("site") or file.flag("isStarter"):
            return None
        robots = self._parsed(file, "source")
        return robots if replacing.is_file_of(robots, request.text("site").strip()) else None

    def _before_start(self, request: Fields) -> Json:
        old = self._to_be_replaced(request)
        if old is None:
            return {}
        return {
            "message": replacing.forewarning(old),
            "ai": replacing.ai_choice_of(old),
            "sitemap": safe(old.sitemaps[0], 200) if old.sitemaps else None,
        }

    def _start(self, request: Fields) -> Json:
        kind, ai = request.text("kind"), request.text("ai")
        site, sitemap = request.text("site").strip(), request.text("sitemap").strip()
        old = self._to_be_replaced(request)
        kept = [] if old is None else old.sitemaps
        robots = starters.starter_file(kind, ai, site, sitemap, kept, self._dialect)
        file = _opened(robots) | {"startName": "the new file", "isOnlyHere": True}
        in_hand = request.part("file")
        is_site_known = in_hand.flag("isLive") and in_hand.text("site") == robots.url
        return {
            "file": file | {"isStarter": old is None},
            "message": starters.next_steps(robots, kind, old, is_site_known),
            "isReplacement": old is not None,
        }

    def _compare(self, file: Fields) -> Json:
        """Fetches the site's own file, for the text in hand to be compared with."""
        fetched = self._fetch(file.required("site", str))
        if "failure" in fetched:
            return fetched
        live = Fields(fetched["file"])
        message = replacing.comparison(self._parsed(live, "source"), self._parsed(file, "source"))
        return {
            "start": live.text("start"),
            "startName": live.text("startName"),
            "message": message,
        }


def _opened(robots: RobotsFile) -> Json:
    """An empty file `exists` if it is some site's, or has a name. Otherwise there is none yet."""
    if len(robots.content) > MAX_BYTES:
        raise ValueError(_TOO_LARGE)
    source = robots.content.decode(errors="surrogateescape")
    exists = bool(robots.name or robots.url or robots.response or source)
    name = safe(name_of(robots), 200) if exists else "an empty file"
    return {
        "source": source,
        "site": robots.url,
        "start": source,
        "startName": name,
        "exists": exists,
        "isLive": not is_draft(robots),
    }
