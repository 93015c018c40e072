"""What to do about an alert."""

from .events import ENDED

_BY_KIND = {
    "search-shut-out": (
        "Unless the site is meant to be out of search, take that rule out now. "
        "A staging site's file may have been published."
    ),
    "file-gone": (
        "Unless that is meant, put the file back, and check that no firewall refuses it. "
        "'robotsfile history -f json' has its last content."
    ),
    "web-page": "Have the server or its firewall serve the file itself at /robots.txt.",
    "outage": "Have the server and its firewall checked now.",
}


def what_to_do(kind: str, text: str) -> str:
    """It is empty if the alert's own `text` says enough. The advice on a fault that is over still
    points to its cause."""
    advice = _BY_KIND.get(kind, "")
    return f"The advice was: {advice}" if advice and text.startswith(ENDED) else advice
