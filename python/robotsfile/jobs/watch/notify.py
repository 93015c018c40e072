"""Sends alerts through Apprise. A recipient's URL is a secret, so no text here ever holds it."""

import logging
import re
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from hashlib import pbkdf2_hmac

from ..._extras import require
from ...render.words import counted, safe
from .advice import what_to_do
from .events import Event, worst_events_first
from .result import context

_LEVELS = {"error": "failure", "warning": "warning", "info": "info"}
_HASH_ROUNDS = 200_000
# At their debug level, all of these log the addresses or tokens of their requests.
_LOGGERS = ("apprise", "urllib3", "requests", "requests_oauthlib", "oauthlib")
_HTTP_STATUS = re.compile(r"\berror=([1-5]\d\d)\b")
_MAIL_REFUSED = re.compile(r'Sending email to ".*" failed')
_SEPARATOR = re.compile(r"[\s,;|]+(?=[a-z][a-z0-9+.-]*://)", re.IGNORECASE)
# Some services take a link or an image as an option.
_LINK_OPTION = re.compile(r"[?&][^?&=/]+=https?://", re.IGNORECASE)
# The first character of what a chat service may take for a tag, a link or a mention.
_MARKUP = re.compile(r"<(?=\S)|\](?=\()|(?<!\w)@(?=\w)|@(?=everyone|here|channel|all\b)")
_ZERO_WIDTH_SPACE = "\u200b"


class DeliveryError(Exception):
    """Its text says why, in words of our own."""

    def __init__(self, cause: str, advice: str = "Check that URL and its service.") -> None:
        super().__init__(cause)
        self.advice = advice


class Recipient:
    """`name` is safe to show: the service, and the URL's place among those that were given."""

    def __init__(self, url: str, place: int) -> None:
        apprise = require("apprise", "notify")
        # The first URL's server would be sent the second, with its secret.
        if _LINK_OPTION.sub("", url).count("://") > 1:
            raise ValueError(
                f"notify URL {place} holds a second URL: put a space between the two, or write "
                "%3A%2F%2F for a :// that is part of the first"
            )
        self._url = url
        # A redirect may lead to a login page, whose 200 would pass for a delivery.
        asset = apprise.AppriseAsset(http_redirects=False, interpret_emojis=False)
        with _logs_withheld():
            self._service = apprise.Apprise.instantiate(url, asset)
        if self._service is None:
            raise ValueError(f"notify URL {place} {_why_unusable(url)}")
        # Otherwise a message that is too long would be cut, here or by the service.
        self._service.overflow_mode = apprise.OverflowMode.SPLIT
        self.name = f"notify URL {place} ({self._service.service_name})"

    def key(self, salt: bytes) -> bytes:
        """Stands for the recipient in a store. It is slow to make, so no password is guessed from
        it."""
        return pbkdf2_hmac("sha256", self._url.encode(errors="replace"), salt, _HASH_ROUNDS)

    def deliver(self, events: Mapping[int, Event]) -> Iterator[list[int]]:
        """Gives the ids in each message as it is accepted. It raises at the first that is not."""
        for message in self._messages(events):
            self._send([events[number] for number in message], "\n\n".join(message.values()))
            yield list(message)

    def _messages(self, events: Mapping[int, Event]) -> Iterator[dict[int, str]]:
        """As many whole alerts as fit go in one message."""
        service = self._service
        # The rest is left for the title, and for what escaping adds.
        room = service.body_maxlen * 3 // 4
        message: dict[int, str] = {}
        used = 0
        for number, event in events.items():
            text = _as_text(event)
            if message and used + len(text) > room:
                yield message
                message, used = {}, 0
            message[number] = text
            used += len(text) + 2
        if message:
            yield message

    def _send(self, events: list[Event], body: str) -> None:
        severity = worst_events_first(events)[0].alert.severity
        count = counted(len(events), "alert")
        title = _without_markup(f"robots.txt {severity}: {count} for {_whose(events)}")
        # Apprise drops the lines that are over a service's limit.
        if self._service.body_max_line_count:
            body = " ".join(body.split("\n"))
        level = _LEVELS[severity]
        with _logs_withheld() as warnings:
            try:
                is_sent = self._service.notify(
                    body=body, title=title, notify_type=level, body_format="text"
                )
            # A plugin may raise anything, and quote the URL in it.
            except Exception:
                is_sent = False
        if not is_sent:
            raise _failure(" ".join(warnings))


def _failure(log: str) -> DeliveryError:
    """Apprise gives only one yes or no for a URL, so the cause must be read from its warnings."""
    if status := _HTTP_STATUS.search(log):
        return DeliveryError(f"it answered HTTP {status[1]}")
    if _MAIL_REFUSED.search(log):
        return DeliveryError(
            "the mail server refused one of its addresses, or the message",
            "If the URL has several addresses, the good ones get the alert again in each run: "
            "correct the bad one, or give each address a URL of its own.",
        )
    return DeliveryError("it could not be reached, or it refused the login or the message")


def recipients(urls: str | Iterable[str]) -> list[Recipient]:
    given = [urls] if isinstance(urls, str) else list(urls)
    if not all(isinstance(url, str) for url in given):
        raise TypeError("each notify URL must be a str")
    distinct = dict.fromkeys(url for text in given for url in separate_urls(text))
    return [Recipient(url, place) for place, url in enumerate(distinct, 1)]


def separate_urls(text: str) -> list[str]:
    """It splits only where a scheme follows, since one URL may list addresses with commas."""
    return _SEPARATOR.split(text.strip())


def _why_unusable(url: str) -> str:
    if not url:
        return "is empty: is a variable not set?"
    if url.lower().startswith(("http://", "https://")):
        return (
            "is not that of a service that Apprise knows: for a webhook of your own, write "
            "jsons:// in place of https://, or json:// in place of http://"
        )
    return (
        "cannot be read by Apprise: check its scheme and its parts, as in "
        "slack://TOKEN/TOKEN/TOKEN or jsons://HOST/PATH. It is not shown, since it is a secret"
    )


def _whose(events: list[Event]) -> str:
    """One site is named by the first other column of its list too, which is often the client."""
    sites = {event.site for event in events}
    if len(sites) > 1:
        return counted(len(sites), "site")
    latest = events[-1]
    name = next(iter(latest.details.values()), "")
    return f"{safe(name, 60)} ({latest.site})" if name else latest.site


def _as_text(event: Event) -> str:
    alert = event.alert
    lines = [
        safe(f"{alert.severity.capitalize()}: {event.site}: {alert.text}.", 5_000),
        what_to_do(alert.kind, alert.text),
        context(event.seen, event.details),
        *(f"  {safe(line)}" for line in alert.lines.split("\n") if line),
    ]
    return _without_markup("\n".join(line for line in lines if line))


def _without_markup(text: str) -> str:
    """A site or a list may hold markup, and not every service can be told to leave that alone."""
    return _MARKUP.sub(lambda found: found[0] + _ZERO_WIDTH_SPACE, text)


@contextmanager
def _logs_withheld() -> Iterator[list[str]]:
    """Keeps what this thread logs through those libraries from all handlers. Gives its warnings."""
    thread = threading.get_ident()
    warnings: list[str] = []

    def is_passed_on(record: logging.LogRecord) -> bool:
        is_ours = threading.get_ident() == thread
        if is_ours and record.levelno >= logging.WARNING:
            warnings.append(record.getMessage())
        return not is_ours

    names = [
        name for name in list(logging.root.manager.loggerDict) if name.split(".")[0] in _LOGGERS
    ]
    loggers = list(map(logging.getLogger, names))
    for logger in loggers:
        logger.addFilter(is_passed_on)
    try:
        yield warnings
    finally:
        for logger in loggers:
            logger.removeFilter(is_passed_on)
