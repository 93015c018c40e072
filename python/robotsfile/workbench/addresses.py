"""The addresses that people type, and how they are shown."""

from .. import _core
from ..model.file import RobotsFile


def host_of(url: str) -> str:
    """The host and any port. The scheme is left out only if it is the usual one."""
    return _core.site(url).origin.removeprefix("https://")


def may_be_address(typed: str) -> bool:
    """With a dot or a colon it may start with a host, so no slash is put before it on a guess."""
    return bool(set(typed.partition("/")[0]) & set(".:"))


def page_url(typed: str) -> str:
    """Nothing at all means the home page, and a host with www means that site's."""
    typed = typed.strip()
    if not typed:
        return "/"
    if "/" not in typed and typed.lower().startswith("www."):
        return f"{typed}/"
    return typed


def pattern_of(robots: RobotsFile, typed: str, is_exact: bool) -> str:
    """The pattern of a rule, from a path, a folder's name or the address of a page."""
    typed = typed.strip()
    if not typed:
        raise ValueError("enter a path such as /cart/, or paste the address of a page")
    if not typed.startswith(("/", "*")):
        typed = _path_of(robots, page_url(typed))
    if is_exact and not typed.endswith("$"):
        return f"{typed}$"
    return typed


def _path_of(robots: RobotsFile, typed: str) -> str:
    try:
        return robots.check(typed, "*").path
    except _core.OutOfScopeError:
        raise
    except ValueError:
        if may_be_address(typed):
            raise
        return f"/{typed}"
