import asyncio
import gzip
import json
import subprocess
import sys
import time

import pytest
from loopback import RULES, Answer, drip, redirect
from platforms import OWN_CONSOLE, press_ctrl_c
from robotsfile import Client, RobotsFile, audit, check_page, check_sitemap


def urlset(*urls, root="urlset", entry="url"):
    return f"<{root}>{''.join(f'<{entry}><loc>{url}</loc></{entry}>' for url in urls)}</{root}>"


def index(*urls):
    return urlset(*urls, root="sitemapindex", entry="sitemap")


def test_an_audit_tells_each_case_apart_inside_a_running_loop(serve):
    answers = {
        "blocked-by-name": "User-agent: Applebot\nDisallow: /*",
        "blocked-by-fallback": "User-agent: Googlebot\nDisallow: /",
        "blocked-by-global": "User-agent: *\nDisallow: /",
        "partly-restricted": RULES,
        "open": "User-agent: *\nContent-Signal: ai-train=no\nDisallow: /\nAllow: /",
        "no-robots-file": Answer(403, "User-agent: *\nDisallow: /"),
        "unreachable": Answer(503),
    }
    sites = [serve({"/robots.txt": answer}).url for answer in answers.values()]

    async def in_loop():
        return audit([*sites, "not a site", None], ["Applebot"])

    table = asyncio.run(in_loop())
    assert table["reason"] == [*answers, "invalid-site", "invalid-site"]
    assert table["access"] == ["none"] * 3 + ["some", "all", "all", None, None, None]
    assert table["status"] == [200] * 5 + [403, 503, None, None]
    assert (table[4].content_signals, table[4].purpose, table[1].group) == (
        "ai-train=no",
        "search",
        "Googlebot",
    )


def test_an_audit_of_files_in_hand():
    table = audit({"shop": RobotsFile("User-agent: GPTBot\nDisallow: /")})
    assert [row.crawler for row in table if row.access == "none"] == ["GPTBot"]
    assert "Googlebot" not in table["crawler"]


def test_ctrl_c_keeps_the_rows_that_are_done(serve):
    quick, slow = (
        serve({"/robots.txt": RULES}),
        serve({"/robots.txt": drip(b"HTTP/1.0 200 OK\r\n\r\n")}),
    )
    command = [
        sys.executable,
        "-m",
        "robotsfile",
        "audit",
        slow.url,
        quick.url,
        "-f",
        "json",
        "--timeout",
        "60",
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **OWN_CONSOLE
    ) as process:
        while not quick.hits and process.poll() is None:
            time.sleep(0.05)
        time.sleep(1)
        press_ctrl_c(process)
        out, err = process.communicate(timeout=20)
    assert (process.returncode, err) == (130, b"")
    assert {row["site"] for row in json.loads(out)["rows"]} == {quick.url}


def test_sitemaps_of_every_kind_are_followed_and_judged_by_their_own_host(serve):
    other, site = serve({"/robots.txt": "User-agent: *\nDisallow: /open"}), serve()
    children = [
        f"{site.url}/{name}"
        for name in ("index.xml", "a.xml.gz", "b.txt", "gone.xml", "cut.xml", "page.html")
    ]
    site.routes |= {
        "/robots.txt": f"{RULES}Sitemap: {site.url}/index.xml\nSitemap: /relative.xml",
        "/index.xml": index(*children),
        "/a.xml.gz": gzip.compress(urlset(f"{site.url}/open", f"{other.url}/open").encode()),
        "/b.txt": f"\ufeff{site.url}/private?a&b\r\n\r\nnonsense\r\n",
        "/cut.xml": urlset(f"{site.url}/kept", f"{site.url}/lost")[:-25],
        "/page.html": "<html><body>Not found</body></html>",
    }
    table = check_sitemap(site.url, "a")
    assert [row[:3] for row in table] == [
        (f"{other.url}/open", False, 2),
        (f"{site.url}/private?a&b", False, 2),
        ("nonsense", None, None),
        (f"{site.url}/open", True, None),
        (f"{site.url}/kept", True, None),
    ]
    causes = ["not a full URL", "HTTP 404", "broken XML", "not a sitemap", "1 URL could not be"]
    assert [cause in note for cause, note in zip(causes, table.notes, strict=True)] == [True] * 5
    assert site.paths.count("/index.xml") == site.paths.count("/robots.txt") == 1


def test_sitemap_limits_are_stated(serve, tmp_path):
    site = serve({"/robots.txt": RULES})
    (path := tmp_path / "map.xml").write_text(urlset(*[f"{site.url}/a"] * 50_001))
    assert "limit of 50000 URLs" in check_sitemap(path, "a").notes[0]
    table = check_sitemap(str(path), "a", max_urls=10)
    assert (len(table), table.notes[-1]) == (10, "Stopped at the limit of 10 URLs.")

    site.routes["/bomb.xml.gz"] = gzip.compress(b"<urlset>" + b" " * (200 << 20), 1)
    assert "limit of 50 MiB" in check_sitemap(f"{site.url}/bomb.xml.gz", "a").notes[0]


def test_a_missing_sitemap_file_is_not_taken_for_a_host():
    with pytest.raises(FileNotFoundError):
        check_sitemap("missing-sitemap.xml", "a")


def test_a_login_reaches_the_sites_own_sitemaps_only(serve):
    other, site = serve({"/map.txt": ""}), serve()
    site.routes |= {
        "/robots.txt": f"Sitemap: {site.url}/map.txt\nSitemap: {other.url}/map.txt",
        "/map.txt": f"{site.url}/a",
    }
    assert check_sitemap(site.url.replace("//", "//me:pw@"), "a")["allowed"] == [True]
    assert {hit.headers["Authorization"] for hit in site.hits} == {"Basic bWU6cHc="}
    assert other.hits[0].headers["Authorization"] is None


def test_a_page_reports_its_conflict_and_its_blocked_files(serve):
    cdn = serve({"/robots.txt": "User-agent: *\nDisallow: /*.js"})
    html = f"""<!-- <script src="/private/no.js"></script> -->
        <BASE href="/private/"><meta name=ROBOTS content="follow,NOINDEX">
        <link rel="Stylesheet" href="/a//b?c&copy=1">
        <script src="{cdn.url}/app.js">"<img src=no.png>"</script>
        <img src="data:image/png;base64,AA" srcset="a,1.png 1x,/b.png 2x">"""
    site = serve({"/robots.txt": RULES, "/old": redirect("/private/page"), "/private/page": html})
    page = check_page(f"{site.url}/old", "Googlebot")
    assert (page.verdict.path, page.noindex, page.conflict) == ("/private/page", True, True)
    assert [row[:3] for row in page.resources] == [
        (f"{cdn.url}/app.js", "script", False),
        (f"{site.url}/private/a,1.png", "image", False),
        (f"{site.url}/a//b?c&copy=1", "stylesheet", True),
        (f"{site.url}/b.png", "image", True),
    ]
    assert len(page.blocked_resources) == 2
    assert (site.paths, cdn.paths) == (["/old", "/private/page", "/robots.txt"], ["/robots.txt"])


@pytest.mark.parametrize(
    ("html", "header", "noindex"),
    [
        ('<meta name="googlebot" content="none">', "", True),
        ('<meta name="bingbot" content="noindex">', "", False),
        ('<meta name="robots" content="max-image-preview: none">', "", False),
        ('<![ endif ]--><!--><meta name="robots" content="noindex">', "", True),
        ('<meta name="robots" content="noindex">'.encode("utf-16"), "", True),
        ('<textarea><meta name="robots" content="noindex"></textarea>', "", False),
        ("", "max-snippet: 5, noindex", True),
        ("", "bingbot: nofollow, noindex", False),
        ("", "bingbot: nofollow, Googlebot: noindex", True),
    ],
)
def test_noindex_is_general_or_for_the_crawler(serve, html, header, noindex):
    page = check_page(serve({"/": Answer(200, html, {"X-Robots-Tag": header})}).url, "Googlebot")
    assert (page.noindex, page.conflict) == (noindex, False)


@pytest.mark.slow
def test_the_commands_exit_as_documented(serve, cli):
    site = serve({"/robots.txt": RULES, "/": "<p>", "/private": "<p>"})
    site.routes["/sitemap.xml"] = urlset(f"{site.url}/private")
    site.routes["/cut.xml"] = urlset(f"{site.url}/", "a&b")
    commands = {
        ("page", "/"): 0,
        ("page", "/private"): 1,
        ("page", "/gone"): 2,
        ("sitemap", ""): 1,
        ("sitemap", "/gone.xml"): 2,
        ("sitemap", "/cut.xml"): 2,
        ("audit", ""): 0,
    }
    for (command, path), code in commands.items():
        assert {
            cli(command, site.url + path, "-f", form).returncode
            for form in ("text", "json", "html")
        } == {code}


def test_an_audit_counts_a_site_once_and_shows_no_password(serve):
    site = serve({"/robots.txt": RULES})
    spellings = [site.url, f"{site.url.upper()}/page", site.url.replace("http://", "me:secret@")]
    assert (audit(spellings, "GPTBot")["site"], len(site.hits)) == ([site.url[7:]], 1)
    files = {"https://me:secret@a.example": RULES, "a.example": RULES, "before": ""}
    assert audit(files, "GPTBot")["site"] == ["https://a.example", "before"]


def test_a_url_past_the_limit_of_hosts_is_not_called_invalid(serve, tmp_path, monkeypatch):
    monkeypatch.setattr("robotsfile.jobs.sitemap.walk.MAX_HOSTS", 1)
    (path := tmp_path / "map.xml").write_text(urlset(serve().url, serve().url, "nonsense"))
    assert check_sitemap(path, "a")["reason"] == ["not-checked", "invalid-url", "no-robots-file"]


def test_a_list_that_changes_meanwhile_keeps_its_verdicts(serve):
    def reverse_and_answer(handler):
        urls.reverse()
        handler._send(Answer(200, RULES))

    site = serve({"/robots.txt": reverse_and_answer})
    urls = [f"{site.url}/private", f"{site.url}/open"]
    assert [row[:2] for row in Client().check_many(urls, "a")] == [
        (urls[1], False),
        (urls[0], True),
    ]
