"""What is known of one origin's robots.txt, and how each fetch changes that."""

from typing import NamedTuple

from .._core import Freshness, is_unreachable
from .headers import Caching
from .response import PROXY_FAILURE, Response


class Version(NamedTuple):
    """A file, or word that there is none, for as long as it stayed the same."""

    first_seen: float
    last_seen: float
    response: Response
    body: bytes


class State(NamedTuple):
    """`good` is the last good answer, and `caching` its headers. `failure` is any since then."""

    freshness: Freshness
    good: Version | None
    failure: Response | None
    caching: Caching
    is_public: bool


def after_fetch(
    before: State | None,
    response: Response,
    body: bytes,
    caching: Caching,
    now: float,
    is_public: bool = False,
) -> State:
    good, kept = (before.good, before.caching) if before else (None, _NO_CACHING)
    is_copy = good and good.response.is_success and _end(good.response) == _end(response)
    if good and is_copy and response.status == 304:
        response, body, caching = good.response, good.body, kept.renewed_by(caching)
    if is_unreachable(response):
        freshness = Freshness.after_failure(before and before.freshness, now, caching.retry_after)
        if before and (response.status == 407 or response.outcome.startswith(PROXY_FAILURE)):
            # The site was not asked, so it is no nearer to being given up.
            freshness = Freshness(
                now, freshness.fetch_at, freshness.failures, before.freshness.outage
            )
        return State(
            freshness, good, response, kept, is_public or bool(before and before.is_public)
        )
    freshness = Freshness.after_answer(now, caching.cache_control, caching.expires_in)
    return State(freshness, Version(now, now, response, body), None, caching, is_public)


def conditions(state: State | None, robots_url: str) -> dict[str, dict[str, str]]:
    """The headers that ask whether the copy still holds, for the URL that it came from."""
    if not (state and state.good and state.good.response.is_success):
        return {}
    return {_end(state.good.response) or robots_url: state.caching.conditions()}


def _end(response: Response) -> str | None:
    return response.redirects[-1] if response.redirects else None


_NO_CACHING = Caching()
