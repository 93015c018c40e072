"""What the benchmark runs on."""

import base64
import gzip
import json
import os
import random
from itertools import cycle
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

AGENT = "Googlebot"
HEADER = (
    "Mozilla/5.0 (Linux; Android 6.0.1; Nexus 5X Build/MMB29P) AppleWebKit/537.36 "
    "(KHTML, like Gecko) Chrome/131.0.0.0 Mobile Safari/537.36 "
    "(compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
)


class Site(NamedTuple):
    content: bytes
    text: str
    urls: list[str]
    blocked: set[int]


def corpus() -> list[Site]:
    """Real files with real URLs, and which of those Google's parser blocks."""
    if not (folder := os.environ.get("ROBOTSFILE_TEST_DATA")):
        raise SystemExit("Set ROBOTSFILE_TEST_DATA to the folder that holds corpus/sites.jsonl.gz.")
    with gzip.open(Path(folder, "corpus/sites.jsonl.gz")) as lines:
        rows = [json.loads(line) for line in lines]
    contents = (base64.b64decode(row["robots_b64"]) for row in rows)
    return [
        Site(content, content.decode(errors="replace"), row["urls"], set(map(int, row["blocked"])))
        for row, content in zip(rows, contents, strict=True)
    ]


def recent_files() -> list[bytes]:
    """The latest version of each file of the second corpus, which has no URLs."""
    with gzip.open(Path(os.environ["ROBOTSFILE_TEST_DATA"], "corpus/recent.jsonl.gz")) as lines:
        return [base64.b64decode(json.loads(line)["versions"][-1]["robots_b64"]) for line in lines]


def recent(sites: list[Site]) -> list[Site]:
    """Those files, each with the URLs of one of the sites."""
    return [
        Site(content, content.decode(errors="replace"), site.urls, set())
        for content, site in zip(recent_files(), cycle(sites))
    ]


def word(chance: random.Random) -> str:
    return "".join(chance.choices("etaoinshrdlucmfwyp", k=chance.randint(3, 9)))


def generated(seed: int, count: int = 300) -> list[Site]:
    """Made-up sites that are harder than the corpus: more wildcards, queries and escapes."""
    chance = random.Random(seed)
    return [_site(chance) for _ in range(count)]


def _site(chance: random.Random) -> Site:
    words = [word(chance) for _ in range(60)]

    def path() -> str:
        return "/" + "/".join(chance.choices(words, k=chance.randint(1, 4)))

    def rule() -> str:
        forms = [path(), path() + "/", f"/*{chance.choice(words)}=", f"{path()}/*.{word(chance)}$"]
        return f"{chance.choice(['Allow', *['Disallow'] * 5])}: {chance.choice(forms)}\n"

    def url() -> str:
        endings = ["", "/", ".html", f"?{word(chance)}=1&{chance.choice(words)}=2", quote("/größe")]
        return f"https://www.{words[0]}.example{path()}{chance.choice(endings)}"

    rules = "".join(rule() for _ in range(int(chance.lognormvariate(2.7, 1.2)) + 1))
    text = f"User-agent: {word(chance)}bot\nDisallow: /\n\nUser-agent: *\n{rules}"
    return Site(text.encode(), text, [url() for _ in range(100)], set())
