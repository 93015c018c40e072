"""Files made to be slow or large. Each blocks `/0` for Googlebot."""

from collections.abc import Callable
from itertools import islice, product

START = b"User-agent: *\nDisallow: /0\n"


def numbered(form: str, count: int) -> bytes:
    """`{0}` is the number in digits, and `{1}` in letters."""
    letters = str.maketrans("0123456789", "abcdefghij")
    return "".join(
        form.format(number, str(number).translate(letters)) for number in range(count)
    ).encode()


FILES: dict[str, Callable[[], bytes]] = {
    "a 100 MB body": lambda: START + b"Disallow: /a\n" * 7_700_000,
    "one 500 KiB line": lambda: START + b"Disallow: /" + b"a*" * 255_000,
    "NUL bytes": lambda: START + b"Allow: /\0a\0\n\0" * 39_000,
    "250,000 unknown lines": lambda: START + b"x\n" * 250_000,
    "25,000 rules": lambda: START + numbered("Disallow: /{1}/\n", 25_000),
    "10,000 rules like `/*aaab*aaa`": lambda: START + numbered("Disallow: /*aaab*aaa{0}\n", 10_000),
    "1,000 stars in a rule": lambda: START + b"Allow: /" + b"*a" * 1_000 + b"b\n",
    "26,000 overlapping wildcards": lambda: (
        START + numbered("Allow: /*a*{0}*b*\nDisallow: /*{0}*a\n", 13_000)
    ),
    "16,000 pairs like `/*a*b*c`": lambda: (
        b"User-agent: *\n"
        + b"".join(
            b"Disallow:/*%c*%c*%c\nAllow:/*%c*%c*%c\n" % (2 * letters)
            for letters in islice(product(b"abcdefghijklmnopqrstuvwxyz", repeat=3), 16_000)
        )
        + b"User-agent: Googlebot\nDisallow: /0"
    ),
    "10,000 agents sharing 10,000 rules": lambda: (
        numbered("User-agent: {1}\n", 10_000) + START + numbered("Disallow: /{0}/\n", 10_000)
    ),
    "15,000 groups": lambda: START + numbered("User-agent: {1}\nDisallow: /{0}\n", 15_000),
}
