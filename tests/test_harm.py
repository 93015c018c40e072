"""What a file or an edit costs its owner, in every result that shows it."""

import io
import json
import pickle

import pytest
import robotsfile
from hypothesis import given
from hypothesis import strategies as st
from loopback import RULES, Answer
from robotsfile import RobotsFile, diff, read_urls

ALL = "User-agent: *\n"
EVERYONE = "Google, Bing and most other crawlers"
UNAFFECTED = "Google and Bing search are not affected"
OPEN = "the home page and /a/"
EXPORT = """Address,Status Code,Clicks,Redirect URL
https://shop.example/,200,750,
https://shop.example/old/a,301,5020,https://shop.example/between
https://shop.example/between,301,0,https://shop.example/shop/a
https://shop.example/shop/a,200,2200,
https://shop.example/away,301,2000,https://other.example/shop/a
https://shop.example/cart,200,30,
"""


def first_line(result):
    result.write(stream := io.StringIO())
    return stream.getvalue().partition("\n")[0]


@pytest.fixture
def export(tmp_path):
    (tmp_path / "export.csv").write_text(EXPORT)
    return read_urls(tmp_path / "export.csv")


@pytest.mark.parametrize(
    ("rules", "severity", "what"),
    [
        ("Disallow: /", "error", "the whole site"),
        ("Disallow: /\nAllow: /ads.txt", "error", "the whole site except /ads.txt"),
        (
            "Disallow: /\nAllow: /v2.0",
            "error",
            "the home page and all else that is not under /v2.0",
        ),
        ("Disallow: /*/", "error", "every page that is in a folder"),
        ("Disallow: /$", "error", "the home page"),
        ("Disallow: /assets/", "warning", "stylesheets or scripts that pages need"),
        ("Disallow: /blog/", "warning", "URLs that match /blog/"),
        ("Disallow: /cart\nDisallow: /*?sort=", "info", "URLs that match /cart and /*?sort="),
    ],
)
def test_an_edit_opens_with_how_much_search_loses(rules, severity, what):
    changes = diff("", ALL + rules)
    assert first_line(changes) == f"This edit blocks {EVERYONE} from {what}."
    assert changes.effects[0].severity == severity
    assert ("Do not publish" in repr(changes)) == (severity == "error")


@pytest.mark.parametrize("crawlers", ["Nutch", "ai-training", "AhrefsBot"])
def test_a_block_that_costs_no_traffic_is_a_fact(crawlers):
    old = RobotsFile(RULES)
    changes = diff(old, old.block(crawlers), urls=["/a", "/b"], weights=[60, 40])
    assert first_line(changes).endswith(f"from the whole site; {UNAFFECTED}.")
    assert {effect.severity for effect in changes.effects} == {"info"}
    assert len(changes.lost) == 0 and "100" not in repr(changes) and "publish" not in repr(changes)


def test_nothing_is_claimed_of_crawlers_that_were_not_compared():
    assert UNAFFECTED not in repr(diff("", f"{ALL}Disallow: /", "GPTBot"))


@pytest.mark.parametrize(
    ("crawler", "audience"),
    [
        ("facebookexternalhit", "link-previews"),
        ("Googlebot-Image", "image-search"),
        ("Mediapartners-Google", "ad-income"),
        ("OAI-SearchBot", "ai-answers"),
    ],
)
def test_a_crawler_that_brings_something_is_found_in_a_block_list(crawler, audience):
    changes = diff("", f"User-agent: GPTBot\nUser-agent: {crawler}\nDisallow: /")
    assert [(one.severity, one.audience) for one in changes.effects] == [
        ("warning", audience),
        ("info", "ai-training"),
    ]


def test_clicks_are_googles_and_each_url_counts_once():
    urls, clicks = ["/a", "/a", "/a#top", "/b"], [40, 40, 10, 50]
    both = "User-agent: Googlebot\nDisallow: /a\n\nUser-agent: bingbot\nDisallow: /"
    changes = diff("", both, urls=urls, weights=clicks)
    assert [(one.who, one.weight) for one in changes.effects] == [("Google", 50), ("Bing", None)]
    assert [(row.url, row.weight) for row in changes.lost] == [("/a", 50)]
    assert diff("", both, "bingbot", urls, clicks).effects[0].weight == 100


def test_a_page_that_redirects_into_a_block_is_lost(export, cli, tmp_path):
    new = f"{ALL}Disallow: /shop/\nDisallow: /cart"
    changes = diff("", new, urls=export, weights="Clicks")
    assert first_line(changes).endswith("3 of 6 listed URLs, with 7,220 of 10,000 Clicks (72%).")
    assert changes.lost[0].blocked_url == "https://shop.example/shop/a"
    assert pickle.loads(pickle.dumps(changes)).effects == changes.effects

    verdicts = RobotsFile(new).check_many(export, "Googlebot", "Clicks")
    assert "2 allowed URLs, with 5,020 Clicks" in verdicts.notes[-1]
    (tmp_path / "new.txt").write_text(new)
    options = ["--urls", "export.csv", "--weight", "Clicks"]
    checked = cli("check", "--robots", "new.txt", *options, "-f", "text")
    assert "7,250 of 10,000 Clicks" in checked.out.partition("\n")[0]
    assert "7,220 of 10,000 Clicks" in cli("lint", "new.txt", *options).out.partition("\n")[0]


def test_a_redirect_into_a_block_fails_a_list_whose_own_urls_are_allowed(cli, tmp_path):
    (tmp_path / "robots.txt").write_text(RULES)
    listing = "URL,Redirect URL\n/a,/private/a\n/b,\n"
    assert cli("check", "-r", "robots.txt", "--urls", "-", stdin=listing).returncode == 1
    same = cli("diff", "robots.txt", "robots.txt", "--urls", "-", stdin=listing)
    assert (same.returncode, "a redirect leads into a block from 1" in same.out) == (0, True)


def test_real_urls_are_the_only_examples(export):
    shown = repr(diff("", f"{ALL}Disallow: /*?*oseid=\nDisallow: /cart", urls=export))
    assert "https://shop.example/cart" in shown and "/x?" not in shown


def test_a_search_that_brings_many_clicks_is_no_routine():
    def severity(clicks):
        changes = diff("", f"{ALL}Disallow: /search", None, ["/search/shoes", "/"], [clicks, 1000])
        return changes.effects[0].severity

    assert (severity(5), severity(500)) == ("info", "error")


RULE_SETS = st.lists(
    st.builds(
        "{}: {}\n".format,
        st.sampled_from(["Allow", "Disallow"]),
        st.sampled_from(["/", "/$", "/*/", "/a", "/a/b", "/ads.txt", "/cart", "/css/", "/*.jpg$"]),
    ),
    max_size=4,
).map("".join)
FILES = st.builds("User-agent: *\n{}Allow:\nUser-agent: Googlebot\n{}".format, RULE_SETS, RULE_SETS)


@given(FILES, FILES)
def test_every_change_has_an_effect_and_search_is_never_wrongly_cleared(old, new):
    changes = diff(old, new)
    assert bool(changes.effects) == bool(changes)
    is_search_changed = bool(diff(old, new, ["Googlebot", "bingbot"]))
    if UNAFFECTED in first_line(changes) and changes.effects[0].extent != "images":
        assert not is_search_changed


def test_a_file_starts_with_the_line_that_costs_most():
    robots = RobotsFile(f"Disallow: /dead\n{RULES}\nUser-agent: Googlebot\nDisallow: /")
    findings = robots.diagnostics()
    assert [one.line for one in findings.worst_first()][:2] == [6, 1]
    for result in (robots, findings):
        assert first_line(result) == "This file blocks Google from the whole site."
        assert "Start with line 6" in result._repr_html_()


def test_a_home_page_comes_before_an_error_that_costs_nothing():
    assert "Start with line 3" in RobotsFile(f"Disallow: /dead\n{ALL}Disallow: /$").to_html()


def test_lint_reports_on_the_files_that_it_can_read(cli, tmp_path):
    (tmp_path / "good.txt").write_text(RULES)
    (tmp_path / "shut.txt").write_text(f"{ALL}Disallow: /")
    result = cli("lint", "good.txt", "missing.txt", "shut.txt")
    assert result.returncode == 1 and result.out.startswith("shut.txt") and "missing" in result.out
    for options in ([], ["--diff"], ["-f", "sarif"]):
        quiet = cli("lint", "good.txt", "missing.txt", *options)
        assert (quiet.returncode, "missing.txt" in quiet.err) == (2, True)


def test_check_says_what_a_block_costs(cli):
    robots = f"{RULES}User-agent: GPTBot\nDisallow: /"
    choice = cli("check", "/a", "-a", "GPTBot", "-r", "-", stdin=robots).out
    assert UNAFFECTED in choice and "narrow the deciding rule" not in choice
    both = cli("check", "/a", "/private", "-a", "GPTBot,Googlebot", "-r", "-", stdin=robots).out
    assert both.startswith("robots.txt blocks Google from /private.")


def test_an_audit_leads_with_a_site_that_is_shut_to_search():
    files = {"open.example": "User-agent: GPTBot\nDisallow: /", "shut.example": f"{ALL}Disallow: /"}
    assert "1 site blocks Google or Bing search" in first_line(robotsfile.audit(files))
    del files["shut.example"]
    assert "Google and Bing search may crawl" in first_line(robotsfile.audit(files))


@pytest.fixture
def watch(tmp_path):
    return lambda site: robotsfile.watch(site.url, store=tmp_path / "robots.db")


def test_watch_ranks_by_harm_and_quotes_the_rule(serve, watch):
    site = serve({"/robots.txt": [f"{ALL}Disallow: /wp-login.php", f"{ALL}Disallow: /*/"]})
    watch(site)
    blocked, opened = watch(site)
    assert (blocked.severity, opened.severity) == ("error", "warning")
    assert "'Disallow: /*/' on line 2" in blocked.change and "/x/" not in blocked.change


def test_watch_tells_once_of_a_site_that_is_shut_from_the_start(serve, watch, tmp_path):
    site = serve({"/robots.txt": f"{ALL}Disallow: /\nAllow: /ads.txt"})
    robotsfile.Client(store=tmp_path / "robots.db").robots(site.url)
    assert [watch(site)["kind"] for _ in range(2)] == [["search-shut-out"], []]


@pytest.mark.parametrize("wall", [Answer(403), "<!doctype html><title>Just a moment...</title>"])
def test_watch_never_passes_a_site_that_hides_its_rules(serve, cli, wall):
    site = serve({"/robots.txt": [wall, wall, RULES, RULES]})
    runs = [cli("watch", site.url, "--store", "robots.db") for _ in range(4)]
    assert [run.returncode for run in runs] == [2, 2, 1, 0]
    assert all(f"the rules of {site.url} cannot be seen" in run.err for run in runs[:2])


def test_a_report_puts_clicks_before_syntax_and_names_the_costly_rule_first(serve):
    rules = "User-agent: AhrefsBot\nCrawl-delay: 5\nUser-agent: MJ12bot\nDisallow: /\n"
    rules += f"{ALL}Disallow: /cart\nDisallow: /a\nDisallow: /z"
    site = serve({"/robots.txt": rules, "/": "<p>Hello"})
    result = robotsfile.report(site.url, urls=["/a", "/cart", "/z"], weights=[1, 9, 90], pages=1)
    first = result.tasks[0]
    assert first.topic == "traffic" and first.title == "Decide whether /z should be hidden"
    assert not any("/cart" in task.title for task in result.tasks)


def test_json_has_the_summary_and_every_crawler_of_an_effect():
    diff("", f"{ALL}Disallow: /").write(stream := io.StringIO(), "json")
    document = json.loads(stream.getvalue())
    assert document["summary"] == f"This edit blocks {EVERYONE} from the whole site."
    assert {"Googlebot", "GPTBot", "*"} <= set(document["effects"][0]["crawlers"])
    assert document["effects"][0]["rules"][0]["line"] == 2


def test_a_launch_tells_what_stays_blocked():
    changes = diff(f"{ALL}Disallow: /", f"{ALL}Disallow: /shop/", None, ["/a", "/shop/b"], [1, 9])
    assert first_line(changes).startswith(f"This edit opens the site, but still blocks {EVERYONE}")
    assert (changes.effects[0].remains, changes.effects[0].weight) == (True, 9)


def test_a_rule_that_a_new_group_bypasses_is_not_called_removed():
    old = f"{ALL}Disallow: /private/\n"
    (rule,) = diff(old, f"{old}User-agent: Googlebot\nAllow: /x").effects[0].rules
    assert (rule.line, rule.state) == (2, "bypassed")


@pytest.mark.parametrize(
    ("old", "new", "remark"),
    [
        ("Sitemap: https://a.example/map\n", "", "A sitemap is no longer listed"),
        ("", f"{ALL}Crawl-delay: 30\n", "will wait 30 s between pages"),
    ],
)
def test_search_is_not_cleared_when_its_records_change(old, new, remark):
    text = repr(diff(old, f"User-agent: GPTBot\nDisallow: /\n{new}"))
    assert remark in text and UNAFFECTED not in text


def test_harm_to_search_is_told_to_one_who_asks_about_other_crawlers():
    asked = diff("", f"{ALL}Disallow: /blog/", "GPTBot", ["/a", "/blog/b"], [85, 15])
    assert f"this edit blocks {EVERYONE} from 1 of 2 listed URLs" in asked.json_fields()["summary"]
    assert "It blocks GPTBot" in repr(asked) and asked.json_fields()["unasked_loss"].weight == 15
    assert first_line(diff("", "User-agent: GPTBot\nDisallow: /", "GPTBot")).startswith("This edit")
    assert first_line(diff("", f"{ALL}Disallow: /", "Googlebot")).startswith("This edit")


@pytest.mark.parametrize(
    ("rules", "left"),
    [
        ("User-agent: Googlebot\nDisallow: /", "Google from the whole site"),
        ("User-agent: bingbot\nDisallow: /", "Bing from the whole site"),
        (f"{ALL}Disallow: /\nAllow: /$\nAllow: /a/", f"{EVERYONE} from everything except {OPEN}"),
        (f"{ALL}Disallow: /cart\nDisallow: /shop/", f"{EVERYONE} from URLs that match /shop/"),
    ],
)
def test_a_launch_needs_no_list_to_tell_what_stays_blocked(rules, left):
    expected = f"This edit opens the site, but still blocks {left}."
    assert first_line(diff(f"{ALL}Disallow: /", rules)) == expected


def test_a_repeated_row_counts_once_in_every_total(cli, tmp_path):
    (tmp_path / "robots.txt").write_text(f"{ALL}Disallow: /b")
    (tmp_path / "list.csv").write_text("url,Clicks\n/a,600\n/b,400\n/b,400\n")
    changes = diff("", f"{ALL}Disallow: /b", None, read_urls(tmp_path / "list.csv"), "Clicks")
    (cause,) = changes.sections[0].causes
    assert (cause.urls, cause.weight, changes.effects[0].weight) == (1, 400, 400)
    run = cli("check", "-r", "robots.txt", "--urls", "list.csv", "--weight", "Clicks", "-f", "text")
    by_rule = run.out.partition("blocked, by rule")[2].splitlines()[2]
    assert by_rule.split()[-2:] == ["1", "400"]


def test_lint_has_a_finding_for_what_bing_alone_loses():
    (found,) = RobotsFile("User-agent: bingbot\nDisallow: /shop/").diagnostics(["/", "/shop/a"])
    assert (found.code, found.severity) == ("listed-urls-blocked", "warning")


def test_an_edit_that_leaves_a_web_page_says_so_first():
    assert "no robots.txt" in first_line(diff(RULES, "<!DOCTYPE html><html>500</html>"))


@pytest.mark.parametrize(("clicks", "severity"), [(400, "error"), (1, "warning")])
def test_lint_weighs_a_rule_by_its_clicks(cli, tmp_path, clicks, severity):
    (tmp_path / "robots.txt").write_text(f"{ALL}Disallow: /guides/")
    (tmp_path / "list.csv").write_text(f"url,Clicks\n/a,600\n/guides/b,{clicks}\n")
    run = cli("lint", "robots.txt", "--urls", "list.csv", "--weight", "Clicks", "-f", "json")
    (finding,) = json.loads(run.out)["files"][0]["diagnostics"]
    assert (finding["code"], finding["severity"]) == ("listed-urls-blocked", severity)


@pytest.mark.parametrize("rules", ["/*/", "/$", "*/$", "/\nAllow: /$"])
def test_lint_fails_a_wide_block_that_costs_clicks(cli, tmp_path, rules):
    (tmp_path / "robots.txt").write_text(f"{ALL}Disallow: {rules}")
    (tmp_path / "list.csv").write_text("url,Clicks\n/,100\n/blog/a,500\n/p,400\n")
    assert cli("lint", "robots.txt", "--urls", "list.csv", "--weight", "Clicks").returncode == 1


def test_a_rule_for_every_last_slash_is_more_than_a_blocked_home_page():
    codes = {found.code for found in RobotsFile(f"{ALL}Disallow: */$").diagnostics()}
    assert {"home-page-blocked", "common-ending-blocked"} <= codes


@pytest.mark.parametrize("target", ["http://[bad", "shop.example/shop/a"])
def test_a_redirect_that_cannot_be_followed_is_no_pass(cli, tmp_path, target):
    (tmp_path / "robots.txt").write_text(f"{ALL}Disallow: /shop/")
    (tmp_path / "list.csv").write_text(f"Address,Redirect URL\n/a,{target}\n/b,N/A\n")
    for command in ("check -r robots.txt", "lint robots.txt", "diff robots.txt robots.txt"):
        run = cli(*command.split(), "--urls", "list.csv")
        assert run.returncode == 2 and "1 redirect in the list" in run.out + run.err
    assert not RobotsFile(RULES).check_many(read_urls(tmp_path / "list.csv"), "a").complete


def test_lint_follows_redirects_in_a_list_with_no_weights(cli, tmp_path):
    (tmp_path / "robots.txt").write_text(f"{ALL}Disallow: /shop/")
    (tmp_path / "list.csv").write_text("Address,Redirect URL\n/a,/shop/a\n")
    run = cli("lint", "robots.txt", "--urls", "list.csv")
    assert run.returncode == 1 and "error[listed-urls-blocked]" in run.out


@pytest.mark.parametrize("old", ["", "<html>500</html>"])
def test_a_diff_with_a_web_page_is_no_pass(cli, tmp_path, old):
    (tmp_path / "old.txt").write_text(old)
    (tmp_path / "new.txt").write_text("<html>500</html>")
    run = cli("diff", "old.txt", "new.txt")
    assert run.returncode == 2 and "No verdict changes" not in run.out


def test_weights_that_are_all_nought_hide_no_listed_page():
    changes = diff("", "User-agent: *\nDisallow: /shoes", urls=["/shoes", "/a"], weights=[0, 0])
    assert (changes.effects[0].severity, changes.effects[0].extent) == ("error", "listed-pages")
