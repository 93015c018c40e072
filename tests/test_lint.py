import re
from pathlib import Path

import pytest
from robotsfile import RobotsFile, _core
from robotsfile.model.diagnostics import diagnose
from robotsfile.model.page_list import page_list

PAGE = Path(__file__).parent.parent / "docs/diagnostics.md"
SNAPSHOT = Path(__file__).with_name("snapshots") / "findings.txt"
ALL = "User-agent: *\n"


def test_the_page_is_generated_from_the_checks(snapshot):
    introduction = PAGE.read_text(encoding="utf-8").partition("<!-- generated -->")[0]
    entries = (
        f"\n### {check.code}\n\n**{check.severity.capitalize()}.** {check.explanation}\n\n"
        f"```robots\n{check.example}```\n\nMended:\n\n```robots\n{check.mended}```\n"
        for check in _core.checks()
    )
    snapshot(PAGE, f"{introduction}<!-- generated -->\n{''.join(entries)}")


def as_described(text):
    setting, text = re.fullmatch(r"(?:# \((.*?)\)\n)?(.*)", text, re.S).groups("")
    match setting.split():
        case ["served", "with", "HTTP", status]:
            return RobotsFile.from_response(int(status), text)
        case ["served", "at", url]:
            return RobotsFile(text, url)
        case ["saved", "as", encoding]:
            return RobotsFile(text.encode(encoding))
        case ["after", size, "KiB", *_]:
            return RobotsFile(f"#{'-' * 1022}\n" * int(size) + text)
        case ["with", size, "KiB", *_]:
            return RobotsFile(text.rstrip() + "x" * 1024 * int(size))
    return RobotsFile(text)


def diagnose_example(text):
    robots, lists = as_described(text), None
    if urls := re.findall(r"given the URL (.*)\)", text):
        whole = page_list(urls, None)
        lists = whole, whole.sifted_by(robots)
    return diagnose(robots, [], lists).listed


def examples():
    pattern = r"### ([\w-]+)\n.*?```robots\n(.*?)```.*?```robots\n(.*?)```"
    return re.findall(pattern, PAGE.read_text(encoding="utf-8"), re.S)


def findings(content, **options):
    return [
        (found.code, found.severity, found.line)
        for found in RobotsFile(content).diagnostics(**options)
    ]


@pytest.mark.parametrize(
    ("code", "example", "mended"), examples(), ids=[entry[0] for entry in examples()]
)
def test_each_example_fires_and_its_mended_form_does_not(code, example, mended):
    assert code in {finding.code for finding in diagnose_example(example)}
    assert [
        found
        for found in diagnose_example(mended)
        if found.code == code or found.severity != "info"
    ] == []


def test_snippets(snapshot):
    parts = []
    for code, example, _ in examples():
        parts += [
            f"=== {code}",
            *(found.snippet("robots.txt", False) for found in diagnose_example(example)),
        ]
    assert len(parts) > 60
    snapshot(SNAPSHOT, "\n\n".join(parts) + "\n")


@pytest.mark.parametrize(
    ("content", "code", "severity", "line"),
    [
        ("User-agent: Googlebot\nDisallow: /", "site-blocked", "error", 2),
        (f"{ALL}Disallow: /*\nAllow: /favicon.ico\nAllow: /$", "site-blocked", "error", 2),
        (
            f"{ALL}Disallow: /\nUser-agent: Googlebot\nUser-agent: bingbot\n"
            "User-agent: Storebot-Google\nAllow: /",
            "site-blocked",
            "warning",
            2,
        ),
        (
            "User-agent: a\nSitemap: https://a.example/s\nUser-agent: b\nDisallow:",
            "merged-groups",
            "info",
            2,
        ),
        (
            f"{ALL}Disallow: /a\nUser-agent: bingbot\nAllow: /",
            "group-drops-global-rules",
            "warning",
            3,
        ),
        (f"{ALL}Disallow: /*.css$", "assets-blocked", "warning", 2),
        (f"{ALL}Disallow: /js/", "assets-blocked", "warning", 2),
        (f"{ALL}Alow: /a", "misspelled-directive", "error", 2),
        (f"{ALL}Sitemap https://a.example/s", "missing-colon", "error", 2),
        (f"{ALL}Disallow: a.com/b", "full-url-rule", "error", 2),
        (f"{ALL}Disallow:\u00a0/a", "invisible-character", "error", 2),
        (f"{ALL}Disallow: /a\u200b", "invisible-character", "error", 2),
        (f"{ALL}Disallow: \u201c/a\u201d", "invisible-character", "error", 2),
        (f"{ALL}Disallow: /a\0b", "invisible-character", "error", 2),
        (b"User-agent: *\nDisallow: /caf\xe9\nDisallow: /th\xe9", "not-utf8", "error", 2),
        (b"# caf\xe9\nUser-agent: *\nDisallow: /a", "not-utf8", "info", 1),
        ("User-agent: Googlebot Images\nDisallow: /a", "agent-name-cut", "warning", 1),
        ('User-agent: "*"\nDisallow: /a', "agent-name-cut", "warning", 1),
        (f"{ALL}Disallow: /admin/.*", "regex-syntax", "warning", 2),
        (b"\x1f\x8b\x08\0", "not-utf8", "error", None),
        ("User-agent: a, b\nDisallow: /a", "agent-name-cut", "warning", 1),
        (f"{ALL}Disallow: /$metadata", "dialects-disagree", "info", 2),
        (f"{ALL}Content-Signal: ai-train=maybe", "invalid-value", "warning", 2),
        ("<html>\n<p>a: b\n<p>c\n</html>", "html-body", "error", 1),
    ],
)
def test_one_mistake_gives_one_finding(content, code, severity, line):
    assert findings(content) == [(code, severity, line)]


@pytest.mark.parametrize(
    "content",
    [
        "",
        f"\ufeff{ALL}Allow: /\r\n",
        f"{ALL}Disallow: /wp-admin/\nAllow: /wp-admin/admin-ajax.php",
        f"{ALL}Disallow: /\nAllow: /$\nAllow: /blog/\nAllow: /*.css\nAllow: /*.js",
        f"{ALL}Disallow: /assets/\nAllow: /assets/*.css\nAllow: /assets/*.js",
        f"{ALL}Disallow: /wiki/Sitemap:Old\nDisallow: /\u0645\u06cc\u200c\u062e",
        f"{ALL}Disallow: /a\n\nUser-agent: Twitterbot\nAllow: /a",
        "User-agent: MJ12bot\nUser-agent: Sogou web spider\n\nUser-agent: GPTBot/1.2\nDisallow: /",
        f"{ALL}Content-Signal: search=yes, use=reference\nContent-Usage: /a/ train-ai=n",
        "License: https://a.example/l\nClean-param: a&b /c",
    ],
)
def test_a_well_made_file_has_no_findings(content):
    assert findings(content) == []


@pytest.mark.parametrize(
    ("status", "expected"),
    [(404, []), (403, ["warning"]), (302, ["error"]), (429, ["error"]), (None, ["error"])],
)
def test_answers_that_are_findings(status, expected):
    assert [found.severity for found in RobotsFile.from_response(status).diagnostics()] == expected


def test_real_urls_show_a_case_mismatch():
    content = f"{ALL}Disallow: /Orders/\nDisallow: /Both/"
    assert findings(content) == []
    assert findings(content, urls=["/orders/1", "/both/", "/Both/", None]) == [
        ("case-mismatch", "warning", 2),
        ("listed-urls-blocked", "info", 3),
    ]


def test_a_comment_silences_one_code_on_one_line():
    comment = "# robotsfile: ignore[no-leading-slash, other]"
    content = f"{ALL}Disallow: a {comment}\n{comment}\nDisallow: b\nDisallow: c\nAlow: /d {comment}"
    assert [line for _, _, line in findings(content)] == [5, 6]


def test_like_info_is_folded_but_silenced_and_fixed_line_by_line():
    silenced = "Disallow: /a # robotsfile: ignore[redundant-rule]\n"
    kept = f"{ALL}Disallow: /a\n{silenced}Disallow: /a # why\n"
    robots = RobotsFile(kept + "Disallow: /a\n" * 150)
    found = robots.diagnostics()
    assert [(one.line, one.fix.safe) for one in found] == [(5, True)] and not found.omitted
    assert found[0].message.endswith("(and 150 more lines like it)")
    assert found[0].help.endswith("See also lines 4, 6, 7, 8, 9 and others.")
    (folded,) = _core.diagnose(robots, None, []).listed
    assert robots.fix().content == folded.fixed_content() == kept.encode()


@pytest.mark.parametrize(
    "content",
    [
        "User-agent: GPTBot\nUser-agent: ChatGPT-User\nDisallow: /",
        "User-agent: ChatGPT-User\nAllow: /",
        f"{ALL}Crawl-delay: 5\nDisallow: /a",
        f"{ALL}Allow: /blog/\nDisallow: /checkout\nDisallow: /checkouts/",
        f"{ALL}Disallow: /*/feed\nDisallow: /blog/feed",
        f"{ALL}Disallow: /a\nUser-agent: Twitterbot\nDisallow:",
        "User-agent: CCBot\nDisallow: /\nUser-agent: CCBot\nUser-agent: GPTBot\nDisallow: /",
        f"# BEGIN Cloudflare Managed content\n{ALL}Content-Signal: ai-train=no\nAllow: /\n"
        f"User-agent: GPTBot\nDisallow: /\n# END Cloudflare Managed Content\n{ALL}Disallow: /a",
    ],
)
def test_what_asks_for_nothing_is_no_finding(content):
    assert findings(content) == []


def test_a_code_has_at_most_a_hundred_findings_and_keeps_the_gravest():
    found = RobotsFile(ALL + "Dissallow:\n" * 150 + "Alow: /a").diagnostics()
    assert (len(found), found[-1].severity) == (100, "error")
    assert found.omitted == {("misspelled-directive", "warning"): 51}


def test_real_files_get_few_findings(sites):
    lists = [RobotsFile(site["content"]).diagnostics() for site in sites]
    assert (
        0
        < sum(found.count_of("error") + found.count_of("warning") for found in lists)
        <= 3 * len(sites)
    )
