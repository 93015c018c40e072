"""The report on a whole site."""

import json
import socket
import threading
import time

import pytest
from loopback import RULES, Answer, redirect
from robotsfile import Client, check_page, report

NOINDEX = "<meta name=robots content=noindex>"


@pytest.fixture
def shop(serve):
    site = serve({"/": "<p>", "/a": "<script src=/private.js></script>", "/private/b": NOINDEX})
    site.routes["/robots.txt"] = f"{RULES}Disallow: /unused\nDissallow: /x\nSitemap: {site.url}/map"
    site.routes["/map"] = "\n".join(site.url + path for path in ("/", "/a", "/private/b"))
    return site


def test_it_leads_with_the_most_harmful_and_has_every_part(shop):
    urls = [f"{shop.url}/a", "/private/b", "/private/c"]
    result = report(shop.url, urls=urls, weights=[70, 20, 10])
    assert [task[:2] for task in result.tasks] == [
        ("error", "traffic"),
        ("error", "assets"),
        ("error", "pages"),
        ("warning", "file"),
    ]
    assert (result.tasks[0].weight, result.tasks[0].pages) == (30, 2)
    assert "Of the others, 1 is already closed." in result.tasks[0].problem and result.complete
    text = repr(result)
    assert "Google is kept from 2 pages that brought 30% of the weight in your list." in text
    assert "decide none of the addresses we checked: line 3." in text
    assert "could not be read (HTTP 404)" in text.partition("/private/c ")[2]


def test_odd_rows_of_a_list_stop_nothing(shop):
    result = report(shop.url, urls=iter(["", None, "junk", "//a", "ftp://a.example/private"]))
    assert result.traffic["allowed"] == [True, None, None, True, None] and result.to_html()


def test_a_draft_is_compared_and_judges_in_place_of_the_live_file(shop, cli, tmp_path):
    (tmp_path / "draft.txt").write_text("User-agent: *\nDisallow: /")
    result = cli("report", shop.url, "--robots", "draft.txt", "-f", "json")
    found = json.loads(result.out)
    assert (result.returncode, found["tasks"][0]["topic"]) == (1, "reach")
    assert found["diff"]["changed"] and found["summary"].startswith("No. The draft would keep")
    assert not any(row["allowed"] for row in found["sitemap"])


def test_a_sound_site_passes_and_one_that_is_down_does_not(shop, cli):
    shop.routes |= {"/robots.txt": f"Sitemap: {shop.url}/map", "/private/b": "<p>"}
    sound = cli("report", shop.url)
    assert (sound.returncode, "nothing to do" in sound.out) == (0, True)
    shop.routes["/map"] = Answer(500)
    assert cli("report", shop.url).returncode == 2
    shop.routes["/robots.txt"], before = Answer(503), len(shop.hits)
    down = report(shop.url)
    assert (down.has_findings, down.complete, len(shop.hits) - before) == (True, False, 1)
    drafted = report(shop.url, robots=RULES)
    assert not drafted.complete and "live robots.txt is unreachable" in drafted.tasks[0].problem
    shop.routes |= {"/robots.txt": "", "/": NOINDEX}
    assert report(shop.url).tasks[0][:2] == ("error", "reach")


def test_it_fetches_a_stated_number_of_pages_a_few_at_a_time(serve):
    active, counts, lock = set(), [], threading.Lock()

    def page(handler):
        with lock:
            active.add(handler)
            counts.append(len(active))
        time.sleep(0.05)
        active.remove(handler)
        handler._send(Answer())

    paths = ["/", *(f"/{part}{number}" for part in ("open", "private") for number in range(500))]
    site = serve({"/robots.txt": RULES, **dict.fromkeys(paths, page)})
    site.routes["/sitemap.xml"] = "\n".join(site.url + path for path in paths)
    pages = report(site.url, pages=12).pages
    assert (len(counts), max(counts) <= 4, sum(not one.verdict for one in pages)) == (12, True, 6)


def test_each_spelling_of_the_site_is_asked(serve, monkeypatch):
    def no_such_name(*_, **__):
        raise socket.gaierror("stubbed")

    def resolve(host, *others, real=socket.getaddrinfo, **options):
        return (real if host == "127.0.0.1" else no_such_name)(host, *others, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    bare, www = (f"http://{name}shop.example/robots.txt" for name in ("", "www."))
    proxy = serve({bare: redirect(www), www: RULES})

    def survey():
        result = report("http://shop.example", pages=0, client=Client(proxy=proxy.url))
        return result, [(one.url, one.state) for one in result.served if one.url in (bare, www)]

    result, states = survey()
    assert (result.site, states) == (
        "http://www.shop.example",
        [(www, "main"), (bare, "redirects")],
    )
    assert len(result.served) == 4 and "https://shop.example/robots.txt could not" in repr(result)
    proxy.routes[bare] = "User-agent: *\nDisallow: /other"
    result, states = survey()
    assert states == [(bare, "main"), (www, "differs")]
    assert any(task.topic == "serving" for task in result.tasks)


def test_an_empty_list_or_a_draft_that_is_no_robots_txt_is_no_pass(shop):
    assert "empty-list" in [note.code for note in report(shop.url, urls=[]).notes]
    with pytest.raises(ValueError, match="is no robots"):
        report(shop.url, robots="url,clicks\n/a,5\n/b,7\n")


@pytest.mark.parametrize(
    ("routes", "summary", "task"),
    [
        ({"/": redirect("/private/x")}, "The home page leads to a URL", ("error", "reach")),
        ({"/a": redirect("/private/x")}, "kept from 1 page", ("error", "sitemap")),
        (
            {"/a": "<link rel=canonical href=/private/x>"},
            "/a names a blocked address",
            ("error", "pages"),
        ),
        ({"/robots.txt": f"{RULES}Disallow: /$"}, "from the home page", ("error", "reach")),
        (
            {"/robots.txt": f"{RULES}Disallow: /a"},
            "1 page that your sitemap asks it to visit",
            ("error", "sitemap"),
        ),
        ({"/": redirect("/in"), "/in": NOINDEX}, "leads to a page that tells", ("error", "reach")),
        ({"/": Answer(403)}, "home page could not be read (HTTP 403)", ("warning", "reach")),
    ],
)
def test_the_summary_and_the_first_task_name_the_worst(serve, routes, summary, task):
    site = serve({"/robots.txt": RULES, "/": "<p>", "/a": "<p>", "/private/x": "<p>"} | routes)
    site.routes["/sitemap.xml"] = f"{site.url}/a"
    result = report(site.url)
    assert summary in result.json_fields()["summary"] and [one[:2] for one in result.tasks] == [
        task
    ]


def test_urls_that_were_not_judged_count_for_nothing(shop):
    other = "https://other.example/private"
    result = report(shop.url, RULES, [other, "/private"], weights=[5000, 7], pages=0)
    assert "7 of 7 weight are to pages blocked for Google" in repr(result)
    assert "decide none" not in repr(report(shop.url, urls=[other], pages=0))


def test_a_redirect_to_a_site_whose_file_is_down_names_the_outage(serve):
    other = serve({"/robots.txt": Answer(503), "/": "<p>"})
    result = report(serve({"/robots.txt": RULES, "/": redirect(other.url)}).url)
    assert "HTTP 503" in result.tasks[0].action
    assert "robots-unreachable" in [note.code for note in result.notes]


CHALLENGE = f"<title>Just a moment...</title>{NOINDEX}"


@pytest.mark.parametrize(
    ("routes", "summary", "task"),
    [
        ({"/": CHALLENGE}, "The home page answers with a firewall's challenge", "reach"),
        ({"/": ""}, "The home page answers with an empty page", "reach"),
        (
            {"/": redirect("/login"), "/login": NOINDEX},
            "The home page answers with a sign-in page",
            "reach",
        ),
        (
            {"/robots.txt": Answer(403)},
            "The site serves no robots.txt that crawlers can",
            "file",
        ),
    ],
)
def test_what_hides_a_page_or_the_rules_is_no_pass(serve, routes, summary, task):
    result = report(serve({"/robots.txt": RULES, "/": "<p>"} | routes).url)
    assert result.json_fields()["summary"].startswith(summary) and not result.complete
    assert result.tasks[0].topic == task and result.tasks[0].problem.startswith(summary)


@pytest.mark.parametrize(
    ("rules", "summary"),
    [
        (
            "User-agent: *\nDisallow: /\nAllow: /$\nAllow: /blog/",
            "Google and Bing are kept from everything but",
        ),
        ("User-agent: bingbot\nDisallow: /a", "Bing is kept from 1 page"),
    ],
)
def test_a_lesser_loss_in_search_is_in_the_summary_and_the_tasks(serve, rules, summary):
    site = serve({"/robots.txt": rules, "/": "<p>"})
    result = report(site.url, urls=["/", "/a"] if "bingbot" in rules else None, pages=1)
    assert result.json_fields()["summary"].startswith(summary)
    assert result.tasks[0].title.startswith("Decide whether")


def test_a_cart_in_the_sitemap_is_to_be_taken_out_and_not_allowed(serve):
    site = serve({"/": "<p>"})
    site.routes["/robots.txt"] = f"User-agent: *\nDisallow: /cart\nSitemap: {site.url}/map"
    site.routes["/map"] = f"{site.url}/\n{site.url}/cart"
    (task,) = report(site.url, pages=1).tasks
    assert task.severity == "warning" and "Take them out of the sitemap" in task.action


def test_a_proxy_that_fails_is_no_fault_of_the_site(serve, no_dns):
    site = "http://shop.example"
    paths = ("/robots.txt", "/", "/map")
    proxy = serve({f"{site}{path}": Answer(407) for path in paths})
    result = report(site, client=Client(proxy=proxy.url))
    assert (result.has_findings, result.complete) == (False, False)
    assert "Mend the proxy" in result.tasks[0].action
    drafted = report(site, RULES, client=Client(proxy=proxy.url))
    assert "Mend the proxy" in drafted.tasks[0].action and "opens the site" not in repr(drafted)
    page = check_page(f"{site}/", "Googlebot", client=Client(proxy=proxy.url))
    assert (page.has_findings, page.complete, "Blocked" in repr(page)) == (False, False, False)

    proxy.routes[f"{site}/robots.txt"] = f"Sitemap: {site}/map"
    result = report(site, client=Client(proxy=proxy.url))
    assert (result.tasks, result.complete) == ([], False)


def test_a_draft_does_not_hide_a_live_file_that_cannot_be_seen(serve):
    result = report(serve({"/robots.txt": Answer(403), "/": "<p>"}).url, RULES)
    assert not result.complete and "could not be seen" in result.tasks[0].problem


def test_nobody_is_told_to_allow_a_sign_in_page(serve):
    rules = "User-agent: *\nDisallow: /login"
    site = serve({"/robots.txt": rules, "/": redirect("/login"), "/login": "<p>"})
    (task,) = (task for task in report(site.url).tasks if task.severity == "error")
    assert "open it to everyone" in task.action


def test_the_summary_names_an_engine_that_is_shut_out_beside_lost_clicks(serve):
    rules = "User-agent: bingbot\nDisallow: /\nUser-agent: *\nDisallow: /blog/"
    site = serve({"/robots.txt": rules, "/": "<p>"})
    result = report(site.url, urls=["/", "/blog/a"], weights=[9, 1], pages=1)
    assert "Bing is kept from the whole site" in result.json_fields()["summary"]


def test_a_blocked_sitemap_is_one_task(serve):
    site = serve({"/": "<p>"})
    site.routes["/robots.txt"] = f"User-agent: *\nDisallow: /map\nSitemap: {site.url}/map"
    site.routes["/map"] = f"{site.url}/"
    result = report(site.url, pages=1)
    assert [task.topic for task in result.tasks] == ["sitemap"]
    assert result.json_fields()["summary"].startswith("Google may not read your sitemap")


def test_a_file_is_not_taken_for_a_site(cli, tmp_path):
    (tmp_path / "draft.txt").touch()
    assert "give it with --robots" in cli("report", "draft.txt").err
