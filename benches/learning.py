"""How well and how fast rules are learnt from URLs."""

import random
from collections.abc import Iterator

from inputs import Site
from robotsfile import RobotsFile
from timing import race

_LEAST_OF_EACH_KIND = 4
_LARGE = 100_000


def on_corpus(sites: list[Site], seed: int) -> Iterator[str]:
    """A Markdown table. A site's own file says which of its URLs are junk. Rules are learnt from
    half of them into an empty file, and judged on the other half."""
    yield from ("## Rules learnt from URLs", "")
    yield "| Learnt from | Unseen junk blocked | Unseen pages open | Right in all | Rules a site |"
    yield "|---|---|---|---|---|"
    halves = list(_split(sites, random.Random(seed)))
    for has_keep in (True, False):
        blocked: list[bool] = []
        spared: list[bool] = []
        rules = 0
        for junk, pages in halves:
            learnt = RobotsFile("").block(
                "*", urls=junk[::2], keep=pages[::2] if has_keep else None
            )
            blocked += (not learnt.can_fetch(url, "*") for url in junk[1::2])
            spared += (learnt.can_fetch(url, "*") for url in pages[1::2])
            rules += len(learnt.rules())
        source = f"{len(halves)} sites, {'with' if has_keep else 'without'} `keep`"
        yield (
            f"| {source} | {_share(blocked)} "
            f"| {_share(spared)} | {_share(blocked + spared)} | {rules / len(halves):.1f} |"
        )
    junk, pages = _large_lists(sites, random.Random(seed))
    (seconds,) = race(lambda: RobotsFile("").block("*", urls=junk, keep=pages), rounds=3)
    yield from ("", f"Learning from {_LARGE:,} URLs on each side takes {seconds:.2f} s.", "")


def _share(flags: list[bool]) -> str:
    return f"{sum(flags) / len(flags):.1%} of {len(flags):,}"


def _split(sites: list[Site], chance: random.Random) -> Iterator[tuple[list[str], list[str]]]:
    for site in sites:
        robots = RobotsFile(site.content)
        # URLs that differ only in a fragment are one, or the second half would not be unseen.
        verdicts = (robots.check(url, "Googlebot") for url in site.urls)
        by_path = sorted({verdict.path: verdict.allowed for verdict in verdicts}.items())
        chance.shuffle(by_path)
        junk = [path for path, allowed in by_path if not allowed]
        pages = [path for path, allowed in by_path if allowed]
        if min(len(junk), len(pages)) >= _LEAST_OF_EACH_KIND:
            yield junk, pages


def _large_lists(sites: list[Site], chance: random.Random) -> tuple[list[str], list[str]]:
    """Real paths, made distinct, and as junk the same with facets or in a folder of their own."""
    empty = RobotsFile("")
    paths = [empty.check(url, "*").path.partition("?")[0] for site in sites for url in site.urls]
    junk, pages = [], []
    for number in range(_LARGE):
        page = f"{chance.choice(paths).rstrip('/')}/{number}"
        query = chance.sample(
            [f"page={number % 9}", "lang=de", f"id={number}"], chance.randrange(3)
        )
        pages.append(f"https://a.example{page}?{'&'.join(query)}".rstrip("?"))
        query.insert(chance.randrange(3), f"{chance.choice(['shade', 'fit', 'cut'])}={number % 50}")
        path = f"/side-by-side{page}" if number % 4 == 0 else f"{page}?{'&'.join(query)}"
        junk.append(f"https://a.example{path}")
    return junk, pages
