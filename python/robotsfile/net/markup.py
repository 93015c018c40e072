"""What a page tells crawlers, and which files it needs."""

from collections.abc import Iterator

from .. import _core

# In `X-Robots-Tag`, any other word before a colon names a crawler.
_RULES_WITH_VALUES = ("max-image-preview", "max-snippet", "max-video-preview", "unavailable_after")
_PRELOADED = {"style": "stylesheet", "script": "script", "image": "image"}


class Markup:
    def __init__(self, html: str) -> None:
        self.meta: list[tuple[str, str]] = []
        self._base: str | None = None
        self._links: list[tuple[str, str]] = []
        for tag, values in _core.page_tags(html):
            self._read(tag, values)

    def _read(self, tag: str, values: dict[str, str]) -> None:
        relations = values.get("rel", "").lower().split()
        if tag == "base" and self._base is None:
            self._base = values.get("href")
        elif tag == "meta":
            self.meta.append((values.get("name", "").lower(), values.get("content", "")))
        elif tag == "script":
            self._add("script", values.get("src"))
        elif tag == "link" and "stylesheet" in relations:
            self._add("stylesheet", values.get("href"))
        elif tag == "link" and "modulepreload" in relations:
            self._add("script", values.get("href"))
        elif tag == "link" and "preload" in relations and values.get("as") in _PRELOADED:
            self._add(_PRELOADED[values["as"]], values.get("href"))
        elif tag in ("img", "source"):
            self._add("image", values.get("src") if tag == "img" else None)
            for url in _srcset_urls(values.get("srcset", "")):
                self._add("image", url)

    def _add(self, kind: str, url: str | None) -> None:
        if url:
            self._links.append((kind, url))

    def resources(self, page_url: str) -> dict[str, str]:
        """The kind of each file that is fetched over HTTP, by its full URL."""
        base = _core.join(page_url, self._base or "") or page_url
        found: dict[str, str] = {}
        for kind, link in self._links:
            if (url := _core.join(base, link) or "").startswith(("http://", "https://")):
                found.setdefault(url.partition("#")[0], kind)
        return found


def _srcset_urls(srcset: str) -> Iterator[str]:
    """A URL runs to the next white space and may hold commas. A size runs to the next comma."""
    expects_url = True
    for word in srcset.split():
        url = word if expects_url else word.partition(",")[2]
        if url.strip(","):
            yield url.strip(",")
        expects_url = word.endswith(",")


def says_noindex(rules: str, crawlers: set[str]) -> bool:
    """Whether a list such as "nofollow, googlebot: noindex" has a noindex for `crawlers`."""
    applies = True
    for rule in rules.lower().split(","):
        name, colon, rest = rule.partition(":")
        if colon and name.strip() not in _RULES_WITH_VALUES and " " not in name.strip():
            applies, rule = name.strip() in crawlers, rest
        words = rule.replace(";", " ").split()
        if applies and ("noindex" in words or words == ["none"]):
            return True
    return False
