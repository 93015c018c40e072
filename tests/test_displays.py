from pathlib import Path

import pytest
import robotsfile
from robotsfile import RobotsFile

EXAMPLES = Path(__file__).parent.parent / "examples"
ATTACK = "\"'></code></td></style><img/src=x/onerror=alert(1)><script>alert(1)</script>{{7*7}}"
HOSTILE = f"""User-agent: {ATTACK}
User-agent: *
Disallow: /{ATTACK} # {ATTACK}
Disallow: {ATTACK}
{ATTACK}: {ATTACK}
Sitemap: javascript:alert(1)
"""
OWN_LINKS = "a[href^='#'], a[download='robots.txt'][href^='data:text/plain;base64,']"


def hostile_results(serve):
    site = serve(
        {
            "/robots.txt": HOSTILE,
            "/": f"<img src='/{ATTACK[2:]}'><meta name=robots content='noindex,{ATTACK[2:]}'>",
        }
    )
    site.routes["/map.txt"] = f"{site.url}/{ATTACK}\njavascript:alert(1)"
    robots, urls = RobotsFile(HOSTILE), [f"/{ATTACK}"]
    return [
        robots,
        robots.check(urls[0], ATTACK),
        robots.compare(urls[0], [ATTACK]),
        robots.check_many(urls, "a"),
        robots.coverage(urls, "a"),
        robots.diagnostics(),
        robotsfile.diff("", robots),
        robotsfile.diff("", robots, urls=urls),
        robotsfile.audit({ATTACK: robots}, [ATTACK]),
        robotsfile.check_sitemap(f"{site.url}/map.txt", "a"),
        robotsfile.check_page(site.url, "a"),
        robotsfile.report(site.url, HOSTILE + "Disallow: /a", urls, prepared_by=ATTACK),
    ]


def test_hostile_text_stays_text_in_a_browser(serve, page):
    events = []
    page.on("dialog", lambda dialog: (events.append(dialog), dialog.dismiss()))
    page.on("request", events.append)
    results = hostile_results(serve)
    for html in (html for result in results for html in (result._repr_html_(), result.to_html())):
        page.set_content(html)
        assert page.locator(f"img, script, [onerror], [src], [href]:not({OWN_LINKS})").count() == 0
        assert "<img/src=x" in page.inner_text("body")
    assert events == []


def test_displays_do_not_restyle_the_notebook(page):
    page.set_content(RobotsFile("")._repr_html_())
    selectors = page.evaluate(
        "[...document.styleSheets[0].cssRules].map(one => (one.cssRules[0] ?? one).selectorText)"
    )
    assert len(selectors) > 20 and all(selector.startswith(".robotsfile") for selector in selectors)


def test_displays_stay_small():
    robots = RobotsFile("User-agent: *\n" + "".join(f"Disallow: x{n}\n" for n in range(30_000)))
    fixed = robots.fix(unsafe=True)
    audit = robotsfile.audit({f"site{number}": "" for number in range(2_000)})
    for result in (
        robots,
        robots.diagnostics(),
        fixed.check_many(["/x1"] * 1_000_000, "a"),
        robotsfile.diff(robots, fixed),
        audit,
    ):
        assert len(result._repr_html_()) < 150_000 and len(repr(result)) < 15_000


@pytest.mark.slow
def test_the_example_notebook_runs_in_a_real_kernel():
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbformat.read(EXAMPLES / "seo-audit.ipynb", 4)
    nbclient.NotebookClient(
        notebook, timeout=120, resources={"metadata": {"path": EXAMPLES}}
    ).execute()
    answers = [cell.outputs[-1].data for cell in notebook.cells if cell.cell_type == "code"]
    assert all("text/html" in answer for answer in answers[:-1])
    html = "".join(answer.get("text/html", "") for answer in answers)
    for part in (
        "merged-groups",
        "This edit blocks",
        "2 blocked, 3 allowed",
        "blocked by name",
        "Who may crawl",
        "robots.txt now blocks Google",
        "went against the rules",
    ):
        assert part in html
