"""A robots.txt tester as a notebook panel."""

from typing import Any

from .._extras import require
from .._types import Text
from ..model.catalogue import crawler_names
from ..model.file import RobotsFile, as_file
from ..render.blocks import Notice, Tone
from ..render.html import fragment
from ..tables.result import Result

_EXAMPLE = "User-agent: *\nDisallow: /cart/\n"


def tester(
    robots: RobotsFile | Text | None = None, url: str = "/", user_agent: str = "Googlebot"
) -> Any:
    """A panel in which to fetch or paste a file, and test URLs against it as it is edited.

    It needs the `notebook` extra. The arguments are what it starts with.
    """
    robots = as_file(_EXAMPLE if robots is None else robots)
    return _Tester(require("ipywidgets", "notebook"), robots, url, user_agent).panel


class _Tester:
    def __init__(self, widgets: Any, robots: RobotsFile, url: str, user_agent: str) -> None:
        wide = {"width": "auto", "flex": "1 1 auto"}
        self._site = widgets.Text(description="Site", placeholder="example.com", layout=wide)
        self._source = widgets.Textarea(description="robots.txt", rows=10, layout={"width": "auto"})
        self._url = widgets.Text(url, description="URL or path", layout=wide)
        self._crawler = widgets.Combobox(
            user_agent, description="Crawler", options=crawler_names("all")
        )
        self._result = widgets.HTML()
        fetch = widgets.Button(description="Fetch")
        rows = [
            widgets.HBox([self._site, fetch]),
            self._source,
            widgets.HBox([self._url, self._crawler]),
        ]
        self.panel = widgets.VBox([*rows, self._result])

        self._load(robots)
        fetch.on_click(self._fetch)
        for field in (self._source, self._url, self._crawler):
            field.observe(self._update, "value")

    def _load(self, robots: RobotsFile) -> None:
        self._loaded = robots
        self._loaded_text = self._source.value = robots.content.decode(errors="replace")
        self._update()

    def _fetch(self, _: object) -> None:
        self._result.value = _notice("Fetching...", "plain")
        try:
            self._load(
                RobotsFile.fetch(self._site.value or self._url.value, dialect=self._loaded.dialect)
            )
        except ValueError as error:
            self._result.value = _notice(str(error), "bad")

    def _update(self, _: object = None) -> None:
        # Until it is edited, the file keeps its own bytes and its server's answer.
        robots = self._loaded
        if self._source.value != self._loaded_text:
            robots = RobotsFile(self._source.value, dialect=robots.dialect)
        findings = robots.diagnostics()
        try:
            verdict = robots.check(self._url.value, self._crawler.value)
            self._result.value = _drawn(verdict, findings, robots.compare(self._url.value))
        except ValueError as error:
            self._result.value = _notice(str(error), "bad") + _drawn(findings)


def _notice(text: str, tone: Tone) -> str:
    return fragment([Notice(text, tone)], "")


def _drawn(*results: Result) -> str:
    return "".join(fragment(result.blocks(25), "") for result in results)
