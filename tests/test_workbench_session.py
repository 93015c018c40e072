"""What the workbench answers, without a browser: fetches, starter files, edits and words."""

import re
import socket
import ssl

import pytest
import trustme
from loopback import RULES, Answer, redirect
from robotsfile import RobotsFile, _core
from robotsfile.workbench.messages import advised
from robotsfile.workbench.replacing import comparison
from robotsfile.workbench.starters import AI_CHOICES, STARTERS
from workbench_driver import Asker

SHOP = "User-agent: *\nDisallow: /cart/\n"
CHALLENGE = "<!doctype html><html><head><title>Just a moment...</title></head><body></body></html>"
JARGON = re.compile(r"\[[a-z]+-[a-z-]+\]|control.token|[A-Z]+_[A-Z]+|'robotsfile |(?<!\S)--[a-z]")


@pytest.fixture
def shop_tls(monkeypatch, tmp_path):
    """A trusted certificate for shop.example and its www, which both resolve to loopback."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("shop.example", "www.shop.example").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))

    def resolve(host, port, *_, **__):
        if not host.endswith("shop.example"):
            raise socket.gaierror(-2, "Name or service not known")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", port))]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return context


def shown(message):
    return f"{message['text']} {message['advice']}"


def test_a_page_with_no_scheme_is_fetched_over_tls_and_tested(serve, shop_tls):
    host = f"shop.example:{serve({'/robots.txt': RULES}, tls=shop_tls).server_port}"
    asker = Asker()
    reply = asker.fetch(f"{host}/private/1")
    assert (reply["page"], reply["message"]) == (f"https://{host}/private/1", None)
    (outcome,) = asker.page(reply["page"])["outcomes"]
    assert (outcome["isAllowed"], outcome["line"]) == (False, 2)
    assert [asker.fetch(host + path)["page"] for path in ("", "/", "/robots.txt")] == [""] * 3


def test_a_failure_is_in_plain_words_with_its_code_among_the_details(serve, shop_tls):
    secure, plain = serve({"/robots.txt": RULES}, tls=shop_tls), serve({"/robots.txt": RULES})
    for address, words, detail in (
        (f"other.shop.example:{secure.server_port}", "No secure connection", "mismatch"),
        (f"shop.example:{plain.server_port}", "put http:// before", "TLS failure"),
        ("gone.example", "No site was found at gone.example", "DNS failure"),
    ):
        failure = Asker().fetch(address)["failure"]
        assert words in shown(failure) and not JARGON.search(shown(failure))
        assert detail in failure["details"][0]


def test_a_redirect_to_www_is_followed_and_told(serve, shop_tls):
    www = f"www.shop.example:{serve({'/robots.txt': RULES}, tls=shop_tls).server_port}"
    bare = serve({"/robots.txt": redirect(f"https://{www}/robots.txt", 301)}, tls=shop_tls)
    asker = Asker()
    reply = asker.fetch(f"shop.example:{bare.server_port}/private")
    assert f"on to the file of {www}" in reply["message"]["text"]
    assert asker.page(reply["page"])["outcomes"][0]["line"] == 2
    (message,) = asker.page(f"https://{www}/private")["messages"]
    any_site, its_own = message["offers"]
    assert any_site["label"] == "Use for any site"
    assert asker.page(asker.fetch(its_own["value"])["page"])["outcomes"][0]["line"] == 2


@pytest.mark.parametrize("status", [200, 401, 403, 429, 503])
def test_a_bot_wall_gives_no_verdict_and_no_offer_of_a_new_file(serve, status):
    reply = Asker().fetch(serve({"/robots.txt": Answer(status, CHALLENGE)}).url)
    assert "file" not in reply
    assert "firewall" in reply["failure"]["advice"]
    assert reply["failure"]["offers"] == []


@pytest.mark.parametrize(
    "answer", [Answer(404), Answer(200, "<html><body>Not found</body></html>")]
)
def test_a_site_with_no_file_gets_the_offer_of_one(serve, answer):
    reply = Asker().fetch(serve({"/robots.txt": answer}).url)
    assert [offer["action"] for offer in reply["message"]["offers"]] == ["start"]


@pytest.mark.parametrize("ai", AI_CHOICES)
@pytest.mark.parametrize("kind", STARTERS)
def test_each_starter_file_is_clean_and_does_what_it_says(kind, ai):
    reply = Asker().ask("start", kind=kind, ai=ai, site="shop.example/some/page")
    robots = RobotsFile(reply["file"]["source"], reply["file"]["site"])
    assert list(robots.diagnostics()) == []
    assert robots.tidy() is robots
    assert "https://shop.example/robots.txt" in reply["message"]["advice"]

    pages = ["/", "/product/cart/", "/cartoons/", "/shop/?paged=2", "/wp-admin/admin-ajax.php"]
    pages += ["/wp-content/themes/a/style.css?ver=1", "/wp-includes/js/a.js", *robots.sitemaps]
    assert all(robots.can_fetch_many(pages, "Googlebot"))
    assert robots.can_fetch_many(["/wp-admin/", "/?s=a"], "bingbot") == [kind == "plain"] * 2
    carts = ["/cart/", "/checkout/", "/my-account/", "/?add-to-cart=1", "/shop/?a=1&orderby=price"]
    assert robots.can_fetch_many(carts, "bingbot") == [kind != "woocommerce"] * 5
    assert robots.can_fetch("/", "GPTBot") == (ai == "allow")
    assert robots.can_fetch("/", "OAI-SearchBot") == (ai != "no-ai")


@pytest.mark.parametrize(
    ("typed", "sitemap"),
    [
        ("sitemap_index.xml", "https://shop.example/sitemap_index.xml"),
        ("/maps/a.xml", "https://shop.example/maps/a.xml"),
        ("maps/a.xml", "https://shop.example/maps/a.xml"),
        ("shop.example/a.xml", "https://shop.example/a.xml"),
        ("https://user:secret@cdn.example/a.xml", "https://cdn.example/a.xml"),
        ("/a.xml\nDisallow: /", None),
        ("/wp-admin/a.xml", None),
    ],
)
def test_a_starter_takes_the_sitemap_as_people_write_it(typed, sitemap):
    reply = Asker().ask("start", kind="wordpress", ai="allow", site="shop.example", sitemap=typed)
    if sitemap:
        assert RobotsFile(reply["file"]["source"]).sitemaps == [sitemap]
    else:
        assert "sitemap" in reply["failure"]["text"]


@pytest.mark.parametrize(
    ("typed", "is_exact", "pattern"),
    [
        ("/old/", False, "/old/"),
        ("https://shop.example/hat?utm_source=mail#top", False, "/hat"),
        ("/hat?gclid=1&size=2&utm_medium=a", True, "/hat?size=2$"),
        ("https://shop.example/?utm_source=mail", False, "/$"),
        ("/*?utm_source=mail", False, "/*?utm_source=mail"),
        ("https://shop.example/hat?mc_cid=1&utm_id=1*abc*_ga*MTIz", True, "/hat$"),
        ("/?utm_campaign=spring*", False, "/?utm_campaign=spring*"),
        ("/?utm_source=a&utm_id=*", False, "/?utm_source=a&utm_id=*"),
        ("/?utm_source=", False, "/?utm_source="),
        ("/my page/é#top", False, "/my%20page/%C3%A9"),
        ("/a%20b", False, "/a%20b"),
        ("/a /b", False, None),
        ("#top", False, None),
        ("old/", False, "/old/"),
        (" https://shop.example/old/café?a=1#top ", True, "/old/caf%C3%A9?a=1$"),
        ("shop.example/old", False, "/old"),
        ("/*.pdf$", True, "/*.pdf$"),
        ("https://other.example/old", False, None),
        ("shop.example", False, None),
        ("", False, None),
    ],
)
def test_where_is_a_path_or_an_address(typed, is_exact, pattern):
    asker = Asker(SHOP, "https://shop.example/robots.txt")
    reply = asker.edit("block", who="everyone", path=typed, isExact=is_exact)
    assert asker.file["source"] == (f"{SHOP}Disallow: {pattern}\n" if pattern else SHOP)
    assert ("failure" in reply) == (pattern is None)


def test_everyone_takes_in_named_crawlers_but_not_those_that_check_ads():
    asker = Asker(f"{SHOP}\nUser-agent: Googlebot\nUser-agent: Googelbot\nDisallow: /g\n")
    asker.edit("block", who="everyone", path="/old/")
    assert asker.file["source"].count("User-agent") == 3
    verdicts = asker.robots.compare("/old/", "Googlebot,Googlebot-Image,GPTBot,AdsBot-Google")
    assert verdicts["allowed"] == [False, False, False, True]


def switches(asker):
    return {row["who"]: row["isOn"] for row in asker.ask("review", tab="access")["access"]}


@pytest.mark.parametrize("who", ["search", "ai-answers", "ai-training", "everyone"])
def test_each_switch_goes_off_and_on_and_the_cart_stays_blocked(who):
    asker = Asker(SHOP)
    reply = asker.edit("block", who=who, path="/")
    assert bool(reply["warning"]) == (who in ("search", "everyone"))
    assert switches(asker) == {key: who not in (key, "everyone") for key in switches(asker)}
    asker.edit("unblock", who=who)
    assert all(switches(asker).values())
    assert set(asker.robots.compare("/")["allowed"]) == {True}
    assert set(asker.robots.compare("/cart/")["allowed"]) == {False}


def test_a_closed_site_is_opened_to_one_group_or_to_everyone():
    closed = "User-agent: *\r\nDisallow: /* # Until launch\r\n\r\nUser-agent: a\r\nDisallow: /a\r\n"
    asker = Asker(closed)
    asker.edit("unblock", who="search")
    assert [asker.robots.access(name) for name in ("bingbot", "GPTBot")] == ["all", "none"]
    asker = Asker(closed)
    asker.edit("unblock", who="everyone")
    assert asker.file["source"] == closed.replace(" /*", "")


def test_a_group_that_is_partly_blocked_names_who_is():
    asker = Asker(f"{SHOP}\nUser-agent: bingbot\nUser-agent: mybot\nDisallow: /\n")
    search, *_, everyone = asker.ask("review", tab="access")["access"]
    assert (search["tone"], search["isPartly"]) == ("bad", True)
    assert "blocked for Bing" in search["status"]
    (mine,) = [row for row in everyone["crawlers"] if not row["isOn"]]
    asker.edit("unblock", who=mine["who"])
    assert [asker.robots.access(name) for name in ("mybot", "bingbot")] == ["some", "none"]


@pytest.mark.parametrize(
    ("url", "crawlers", "tone"),
    [
        ("/cart/1", "Googlebot", "plain"),
        ("/shoes", "Googlebot", "mixed"),
        ("/a", "bingbot", "bad"),
        ("/a", "Google-Extended", "plain"),
    ],
)
def test_a_verdict_has_the_colour_of_its_harm_and_no_jargon(url, crawlers, tone):
    shut = "User-agent: bingbot\nUser-agent: Google-Extended\nDisallow: /"
    (outcome,) = Asker(f"{SHOP}Disallow: /shoes\n{shut}").page(url, crawlers)["outcomes"]
    assert (outcome["isAllowed"], outcome["tone"]) == (False, tone)
    assert not JARGON.search(" ".join(outcome["remarks"]))


@pytest.mark.parametrize("url", ["/https://shop.example/cart/1", "//cart/1"])
def test_a_slash_too_many_is_pointed_out(url):
    assert "slash" in Asker(SHOP).page(url)["messages"][0]["text"]


def test_no_finding_shows_a_code_or_a_command_unasked():
    listed = set()
    for check in _core.checks():
        findings = Asker(check.example).ask("review", tab="problems")["findings"]
        for message in (entry["message"] for entry in findings["entries"]):
            assert not JARGON.search(shown(message)), check.code
            listed.add(message["details"][-1])
    assert "The code of this check is rule-outside-group." in listed


def test_advice_for_a_terminal_becomes_a_control_or_a_detail():
    advice = "Run 'robotsfile unblock FILE -a a,b'. Or list the pages with --keep. That is all."
    message = advised("A", "plain", advice)
    assert message.advice == "Use the Crawlers tab to unblock a, b. That is all."
    assert message.details == ["Or list the pages with --keep."]


def test_findings_that_are_not_listed_are_counted():
    findings = Asker("User-agent: *\n" + "Dissallow: /a\n" * 150).ask("review")["findings"]
    assert f"worst of {findings['count']} problems" in findings["notes"][0]["text"]
    assert findings["count"] >= 150


@pytest.mark.parametrize(
    "fields",
    [
        {"action": "review", "list": {"text": "/a", "decimal": "x"}},
        {"action": "review", "list": [1]},
        {"action": "rows"},
        {"action": "edit", "edit": "learn", "rows": [0]},
        {"action": "edit", "edit": "fix", "index": -1},
        {"action": "start", "kind": "other", "ai": "allow", "site": "a.example"},
        {"action": "keep-draft", "draft": {"id": "a", "savedAt": 1}},
        {"action": "open", "name": "a", "base64": "x"},
    ],
)
def test_a_malformed_request_is_refused(fields):
    assert Asker(SHOP).ask(**fields)["failure"]["text"]


def test_a_new_file_keeps_the_sites_sitemaps_and_names_the_rules_that_go():
    sitemaps = ["https://shop.example/a.xml", "https://shop.example/b.xml"]
    live = f"{SHOP}Disallow: /old/\n\nUser-agent: GPTBot\nDisallow: /\n"
    live += "".join(f"Sitemap: {url}\n" for url in sitemaps)
    asker = Asker(live, "https://shop.example/robots.txt")
    before = asker.ask("before-start", site="shop.example")
    assert (before["ai"], before["sitemap"]) == ("no-training", sitemaps[0])
    reply = asker.ask("start", kind="woocommerce", ai=before["ai"], site="shop.example")
    assert RobotsFile(reply["file"]["source"]).sitemaps == sitemaps
    assert reply["message"]["tone"] == "mixed"
    assert reply["message"]["text"].endswith("1 rule of the site's own: 'Disallow: /old/'.")

    assert asker.ask("before-start", site="other.example") == {}
    other = asker.ask("start", kind="plain", ai="allow", site="other.example")
    assert "shop.example" not in other["file"]["source"]


@pytest.mark.parametrize("ai", AI_CHOICES)
def test_the_choice_about_ai_is_read_back_from_a_file(ai):
    file = Asker().ask("start", kind="plain", ai=ai, site="shop.example")["file"]
    assert Asker(file["source"], file["site"]).ask("before-start", site="shop.example")["ai"] == ai


@pytest.mark.parametrize(
    ("typed", "blocked"),
    [
        ("Google", ["Googlebot"]),
        ("chatgpt", ["GPTBot", "ChatGPT-User"]),
        ("Google, Bing", ["Googlebot", "bingbot"]),
        ("Search engines", ["Googlebot", "bingbot"]),
    ],
)
def test_a_brand_stands_for_its_crawlers(typed, blocked):
    asker = Asker(SHOP)
    asker.edit("block", who=typed, path="/a/")
    names = ["Googlebot", "bingbot", "GPTBot", "ChatGPT-User"]
    assert [name for name in names if not asker.robots.can_fetch("/a/", name)] == blocked
    assert [one["isAllowed"] for one in asker.page("/a/", typed)["outcomes"]] == [False]


def test_a_misspelt_crawler_is_not_guessed_at():
    failure = Asker(SHOP).edit("block", who="Gogglebot", path="/a/")["failure"]
    assert "did you mean 'Googlebot'?" in failure["text"]


def test_the_stars_that_pad_a_rule_are_explained():
    reply = Asker(f"{SHOP}Allow: /search/about\n").edit("block", who="everyone", path="*.pdf")
    assert "The extra stars in 'Disallow: *.pdf***" in reply["message"]["advice"]


def test_the_starter_explains_the_opt_out_and_that_comment_goes_with_it():
    allowing, refusing = (
        Asker().ask("start", kind="plain", ai=ai, site="shop.example")["file"]["source"]
        for ai in ("allow", "no-training")
    )
    assert "not to train AI on the site.\nUser-agent: __usage_ai-training\n" in refusing
    assert Asker(refusing).edit("unblock", who="ai-training")["source"] == allowing


@pytest.mark.parametrize("verb", ["block", "allow"])
@pytest.mark.parametrize(
    ("path", "is_told"),
    [
        ("/cart/?ref_no=1&gclid=1", True),
        ("/hat?size=2", True),
        ("/hat?gclid=1", False),
        ("/*?a=1", False),
    ],
)
def test_a_rule_that_keeps_a_query_says_that_the_page_is_not_covered(verb, path, is_told):
    message = Asker(SHOP).edit(verb, who="everyone", path=path, isExact=True)["message"]
    assert ("is not covered" in message["advice"]) == is_told


def test_the_test_moves_to_the_address_that_the_rule_is_for():
    tracked = "https://shop.example/hat/?utm_source=mail"
    edit = {"who": "everyone", "path": tracked, "isExact": True}
    asker = Asker(SHOP)
    reply = asker.edit("block", url=tracked, **edit)
    assert reply["page"] == "/hat/" and "Test a page now shows" in reply["message"]["advice"]
    assert asker.edit("block", url=tracked, **edit)["page"] == "/hat/"
    assert asker.edit("allow", url="/other", **edit)["page"] is None


def test_a_file_for_an_unseen_site_warns_and_is_compared_on_request(serve):
    site = serve({"/robots.txt": f"{SHOP}Sitemap: https://shop.example/a.xml\n"})
    asker = Asker()
    reply = asker.ask("start", kind="plain", ai="allow", site=site.url)
    assert reply["message"]["tone"] == "mixed" and "may already have" in reply["message"]["text"]
    (offer,) = reply["message"]["offers"]
    compared = asker.ask(offer["action"], file=reply["file"])
    assert compared["start"].startswith(SHOP)
    assert "'Disallow: /cart/'" in compared["message"]["text"]
    assert "https://shop.example/a.xml" in compared["message"]["text"]


@pytest.mark.parametrize(("status", "is_known"), [(404, True), (503, False)])
def test_only_a_site_that_is_known_to_have_no_file_gets_no_warning(serve, status, is_known):
    site = serve({"/robots.txt": Answer(status)})
    asker = Asker()
    asker.fetch(site.url)
    reply = asker.ask("start", kind="plain", ai="allow", site=site.url)
    assert (reply["message"]["tone"] == "good") == is_known
    assert ("failure" not in asker.ask("compare", file=reply["file"])) == is_known


@pytest.mark.parametrize(("is_exact", "tone"), [(True, "plain"), (False, "mixed")])
def test_freeing_one_page_is_calm(is_exact, tone):
    asker = Asker(f"{SHOP}Disallow: /sale\n")
    reply = asker.edit("allow", who="everyone", path="/sale-boots", isExact=is_exact)
    assert reply["message"]["tone"] == tone


def test_an_edit_for_one_page_names_it_as_a_browser_does():
    asker = Asker(SHOP)
    message = asker.edit("block", who="everyone", path="/café", isExact=True)["message"]
    assert shown(message).count("the page /café") == 2
    assert not re.search("[$%]", shown(message))
    assert asker.page("/caf%C3%A9")["page"] == "/café"
    assert asker.page("/a%2F%E2%80%AE%E9")["page"] == "/a%2F%E2%80%AE%E9"
    asker.edit("block", who="everyone", path="/tea", isExact=True)
    assert "the page" not in asker.ask("review", tab="changes")["changes"]["messages"][0]["text"]


def test_a_redirect_loop_is_told_in_plain_words(serve):
    site = serve({"/robots.txt": redirect("/robots.txt", 302)})
    failure = Asker().fetch(site.url)["failure"]
    (finding,) = RobotsFile.fetch(site.url).diagnostics()
    told = advised(finding.message, "mixed", shown(failure))
    assert "never reach" in told.advice and not re.search("HTTP|hops", told.text + told.advice)
    assert "HTTP 302" in failure["details"][0]


def test_opening_the_site_says_that_it_lifts_a_block_of_bing_by_name():
    asker = Asker("User-agent: *\nDisallow: /\n\nUser-agent: Bingbot\nDisallow: /\n")
    message = asker.edit("switch-on", who="everyone")["message"]
    assert "That lets in Bing, which the file blocked by name." in message["advice"]


@pytest.mark.parametrize(
    "answer", [Answer(202), redirect("/login?next=/robots.txt"), redirect("/robots.txt")]
)
def test_a_login_or_a_loop_is_not_taken_for_a_site_with_no_file(serve, answer):
    site = serve({"/robots.txt": answer, "/login?next=/robots.txt": "<!doctype html><form>"})
    failure = Asker().fetch(site.url)["failure"]
    assert failure["tone"] == "mixed" and not failure["offers"]


def test_rules_to_copy_over_name_their_crawlers_and_are_not_cloudflares():
    managed = "User-agent: GPTBot\nDisallow: /ai\n"
    live = RobotsFile(
        f"# BEGIN Cloudflare Managed content\n{managed}# END Cloudflare Managed Content\n"
        "User-agent: BadBot\nDisallow: /\n",
        "https://shop.example/",
    )
    message = comparison(live, RobotsFile(SHOP))
    assert message.text.endswith("1 rule of the site's own: 'Disallow: /' (only for BadBot).")
    assert "Cloudflare adds rules of its own" in message.advice
