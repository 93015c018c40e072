"""Answers the front end's requests, whichever way they travel.

The front end holds the file as a `source`: its bytes as text, in which each byte that is not UTF-8
is a lone surrogate. So no edit can change a byte that it does not touch.
"""

import json
from base64 import b64decode
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from .. import _core
from .._types import Dialect
from ..model.editing.tidying import Tidying
from ..model.editing.verdict import VerdictEdit
from ..model.editing.whom import PROVEN
from ..model.file import RobotsFile, fetch_hosted
from ..model.provenance import describe, name_of, why_absent
from ..render.blocks import Notice
from ..render.words import counted, safe
from .review import draw, refusal, review

Message = dict[str, Any]

MAX_BYTES = 2 << 20
_TOO_LARGE = f"the workbench takes files of up to {MAX_BYTES >> 20} MiB"
_KEPT = "The text and the verdicts below are as they were."
_EXAMPLE = b"""\
# A made-up shop, with three mistakes to find.
User-agent: *
Disallow: /checkout/
Disallow: /search
Allow: /search/about
Dissallow: /*.pdf$
Disallow: drafts/

User-agent: bingbot
Crawl-delay: 5

User-agent: GPTBot
Disallow: /

Sitemap: https://shop.example/sitemap.xml
"""


class Session:
    """`state` is that of the view that was edited last, from which a new view starts."""

    def __init__(
        self,
        robots: RobotsFile,
        urls: str = "/",
        crawlers: str = "Googlebot",
        timeout: float = 10.0,
        user_agent: str | None = None,
    ) -> None:
        self._dialect: Dialect = robots.dialect
        self._timeout = timeout
        self._user_agent = user_agent
        self._given = robots
        self._fetched: deque[RobotsFile] = deque(maxlen=16)
        # Each view, such as a tab, names itself by a random number.
        self._last_editor = 0.0
        self.state: Message = {
            "file": _opened(robots),
            "urls": urls,
            "crawlers": crawlers,
            "editedAt": 0,
        }

    @property
    def robots(self) -> RobotsFile:
        return self._parsed(self.state["file"]["source"], self.state["file"]["site"])

    def answer(self, request: str | bytes) -> str:
        """A request and its reply are ASCII JSON, which carries lone surrogates anywhere."""
        try:
            reply = self._act(json.loads(request))
        except (ValueError, ImportError, RecursionError) as error:
            reply = {"failure": draw([refusal(error)])}
        return json.dumps(reply)

    def _act(self, request: object) -> Message:
        match request:
            case {
                "action": "review",
                "file": {
                    "source": str(source),
                    "site": str() | None as site,
                    "start": str(start),
                } as file,
                "urls": str(urls),
                "crawlers": str(crawlers),
                "editedAt": int(edited_at),
                "view": float(view),
                "seenAt": int(seen_at),
            }:
                state = {"file": file, "urls": urls, "crawlers": crawlers, "editedAt": edited_at}
                other = self._keep(state, view, seen_at)
                robots = self._parsed(source, site)
                original = self._parsed(start, site)
                return review(robots, original, urls, crawlers) | {"other": other}
            case {"action": "fetch", "address": str(address)}:
                return self._fetch(address.strip())
            case {"action": "open", "name": str(name), "base64": str(content)}:
                return {"file": _opened(RobotsFile(b64decode(content), name=name))}
            case {"action": "example"}:
                file = _opened(RobotsFile(_EXAMPLE, name="the example")) | {"isExample": True}
                return {"file": file, "urls": "/search?q=shoes"}
            case {"source": str(source), "site": str() | None as site, **edit}:
                return _edited(self._parsed(source, site), edit)
        raise ValueError("the request is not understood")

    def _keep(self, state: Message, view: float, seen_at: int) -> Message | None:
        """Gives the state of another view that has edited since this one last heard of it."""
        before = self.state
        editor = self._last_editor
        if state["editedAt"] >= before["editedAt"]:
            self.state = state
        if state["editedAt"] > before["editedAt"]:
            self._last_editor = view
        return before if editor != view and before["editedAt"] > seen_at else None

    def _parsed(self, source: str, site: str | None) -> RobotsFile:
        """Until it is edited, a file keeps its server's answer, which may be a failure."""
        content = source.encode(errors="surrogateescape")
        if len(content) > MAX_BYTES:
            raise ValueError(_TOO_LARGE)
        for robots in (*self._fetched, self._given):
            if robots.content == content and robots.url == site:
                return robots
        return RobotsFile(content, site, self._dialect)

    def _fetch(self, address: str) -> Message:
        if not address:
            raise ValueError("enter a site to fetch, such as example.com")
        whole = self._download(address)
        if whole.availability == "unreachable":
            outcome = whole.response.outcome if whole.response else None
            text = f"{whole.url} is unreachable ({outcome})."
            advice = f"While crawlers get that answer, they take that site as blocked. {_KEPT}"
            return {"failure": draw([Notice(text, "bad", advice, role="lead")])}
        robots = RobotsFile(
            whole.content, whole.url, self._dialect, whole.response, None, whole.fetched_at
        )
        file = _opened(robots)
        self._fetched.appendleft(robots)
        if robots.availability == "parsed":
            return {"file": file, "message": _success(f"Fetched {describe(robots)}.")}
        text = f"Crawlers find no file at {robots.url} ({why_absent(robots)}), so all is open."
        absent = Notice(text, "mixed", role="lead")
        return {
            "file": file,
            "message": draw([absent]),
            "ifKept": draw([absent._replace(advice=_KEPT)]),
        }

    def _download(self, address: str) -> RobotsFile:
        # This dialect reads the most, so that a download is not a part of the file.
        dialect: Dialect = "rfc9309"
        hosted = fetch_hosted(address, self._timeout, self._user_agent, dialect)
        if hosted:
            return hosted
        return RobotsFile.fetch(
            address, self._timeout, user_agent=self._user_agent, dialect=dialect
        )


def _opened(robots: RobotsFile) -> Message:
    if len(robots.content) > MAX_BYTES:
        raise ValueError(_TOO_LARGE)
    source = robots.content.decode(errors="surrogateescape")
    name = safe(name_of(robots), 200) if robots.name or robots.url or source else "an empty file"
    return {"source": source, "site": robots.url, "start": source, "startName": name}


def _success(text: str, others: Iterable[Notice] = ()) -> str:
    return draw([Notice(text, "good", " ".join(one.text for one in others), role="lead")])


class _Edit(NamedTuple):
    """The file's new content, and what to tell the user of it."""

    content: bytes
    summary: str
    notices: Sequence[Notice] = ()


def _edited(robots: RobotsFile, request: object) -> Message:
    match request:
        case {"action": "block" | "allow" as verb, "crawlers": str(crawlers), "path": str(path)}:
            edit = _block_or_allow(robots, verb, crawlers, path.strip())
        case {"action": "tidy"}:
            edit = _tidy(robots)
        case {"action": "fix", "index": int(index)}:
            edit = _fix_one(robots, index)
        case {"action": "fix"}:
            edit = _fix_all(robots)
        case _:
            raise ValueError("the request is not understood")
    summary = "The file needs no change." if edit.content == robots.content else edit.summary
    return {
        "source": edit.content.decode(errors="surrogateescape"),
        "message": _success(summary, edit.notices),
    }


def _block_or_allow(robots: RobotsFile, verb: str, crawlers: str, path: str) -> _Edit:
    if not (crawlers.strip() and path):
        raise ValueError(f"name the crawlers to {verb}, and a path: / is the whole site")
    done = VerdictEdit(robots, crawlers, path, verb == "allow")
    return _Edit(done.content, f"Done. {PROVEN}", list(done.blocks()))


def _tidy(robots: RobotsFile) -> _Edit:
    done = Tidying(robots)
    return _Edit(done.content, f"Tidied. {PROVEN}", list(done.blocks()))


def _fix_one(robots: RobotsFile, index: int) -> _Edit:
    findings = _core.diagnose(robots, None, []).listed
    content = findings[index].fixed_content() if 0 <= index < len(findings) else None
    if content is None:
        raise ValueError("that fix could not be proven, so the text is as it was")
    finding = findings[index]
    effect = "changes nothing for crawlers" if finding.fix_is_safe else "changes what crawlers read"
    return _Edit(content, f"Fixed line {finding.line}: {finding.fix}. That {effect}.")


def _fix_all(robots: RobotsFile) -> _Edit:
    fixed = _core.fix(robots, False, [])
    content = fixed.content if fixed else robots.content
    count = fixed.count if fixed else 0
    return _Edit(content, f"Fixed {counted(count, 'finding')}. Nothing changes for crawlers.")
