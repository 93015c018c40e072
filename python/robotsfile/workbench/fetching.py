"""Fetches a site's file, and says in plain words what came of that."""

from typing import NamedTuple

from .. import _core
from .._types import Dialect
from ..model.file import RobotsFile, fetch_hosted
from ..model.provenance import describe
from ..net.response import Response
from .addresses import host_of
from .messages import START_A_FILE, Message
from .wording import plainly

_AS_BLOCKED = "If crawlers get the same answer, they take the whole site as blocked."
_CHECK_ADDRESS = "Check the spelling of the address, and that you are online."
# What happened, and what to do about it. The site's name goes into the braces.
_FAILURES = {
    "dns": ("No site was found at {}.", _CHECK_ADDRESS),
    "refused": ("{} takes no connections.", f"{_CHECK_ADDRESS} {_AS_BLOCKED}"),
    "timeout": ("{} did not answer in time.", f"Try again. {_AS_BLOCKED}"),
    "tls": (
        "No secure connection to {} could be made.",
        "Its certificate may be out of date, or for another name. If the site has no https, put "
        f"http:// before its address. {_AS_BLOCKED}",
    ),
    "private-address": ("{} sent us on to a private address, which we do not follow.", ""),
}
_BROKEN_OFF = ("{} gave no whole answer.", f"Try again. {_AS_BLOCKED}")
_OUR_PROXY = ("Your proxy did not let us reach {}.", "That says nothing of the site itself.")
_SERVER_FAULT = (
    "{} answered with an error.",
    f"The site may be down, or its firewall may be turning us away. {_AS_BLOCKED}",
)


class Fetched(NamedTuple):
    """There is no `robots` if the site's rules could not be learnt. `page` is the URL to test,
    and `site` that of the file."""

    robots: RobotsFile | None
    message: Message | None
    page: str
    site: str | None


def fetch(address: str, dialect: Dialect, timeout: float, user_agent: str | None) -> Fetched:
    if not address:
        raise ValueError("enter the address of a page or a site, such as example.com")
    site = _core.site(address)
    # This dialect reads the most, so that a download is not a part of the file.
    hosted = fetch_hosted(address, timeout, user_agent, "rfc9309")
    whole = hosted or RobotsFile.fetch(address, timeout, user_agent=user_agent, dialect="rfc9309")
    is_page = not hosted and site.path.partition("?")[0] != "/robots.txt"
    page = site.origin + site.path if is_page and site.path not in ("", "/") else ""
    robots = RobotsFile(whole.content, whole.url, dialect, whole.response, None, whole.fetched_at)
    response = robots.response or Response(None)
    host, details = host_of(address), [describe(robots)]
    if robots.availability == "unreachable":
        text, advice = _words_for(response)
        return Fetched(None, Message(text.format(host), "mixed", advice, details), page, robots.url)
    if _core.hides_rules(robots) and response.status in range(300, 400):
        text = f"The redirects of {host} never reach a robots.txt."
        advice = (
            "Crawlers then fetch every page, whatever rules the site has. Ask whoever runs the "
            "server to serve the file directly."
        )
        return Fetched(None, Message(text, "mixed", advice, details), page, robots.url)
    if _is_walled_off(robots):
        advice = (
            f"A firewall or a login is in the way, so its rules are unknown. Open {robots.url} in "
            "your browser, and paste what it shows into the editor."
        )
        return Fetched(
            None, Message(f"{host} turned us away.", "mixed", advice, details), page, robots.url
        )
    return Fetched(robots, _remark(robots, response, host), page, robots.url)


def _words_for(response: Response) -> tuple[str, str]:
    if response.failed_on_our_side:
        return _OUR_PROXY
    if response.failure:
        return _FAILURES.get(response.failure.kind, _BROKEN_OFF)
    return _SERVER_FAULT


def _is_walled_off(robots: RobotsFile) -> bool:
    if not _core.hides_rules(robots):
        return False
    redirects = robots.response.redirects if robots.response else ()
    is_at_login = any(_core.is_sign_in(url.partition("?")[0]) for url in redirects)
    if is_at_login or not robots.content.strip():
        return True
    return _core.read_page(robots.content, robots.url or "", {}, "*", 0).is_challenge


def _remark(robots: RobotsFile, response: Response, host: str) -> Message | None:
    details = [describe(robots)]
    if robots.availability != "parsed":
        problem = _core.file_problem(robots)
        text = f"{host} has no robots.txt, so crawlers may fetch every page."
        advice = f"That is because {plainly(problem.message)}." if problem else ""
        return Message(text, "mixed" if problem else "plain", advice, details, [START_A_FILE])
    if _core.hides_rules(robots):
        text = f"{host} sent something else in place of a robots.txt."
        advice = "Crawlers find no rules in it. Most likely, the site has no such file."
        return Message(text, "mixed", advice, details, [START_A_FILE])
    if response.redirects and host_of(response.redirects[-1]) != host:
        text = f"{host} sends crawlers on to the file of {host_of(response.redirects[-1])}."
        return Message(text, advice=f"They obey it for {host} too.", details=details)
    return None
