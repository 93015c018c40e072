"""What a report advises, in what order, and how its pages look to a client."""

import base64
import csv
import io
import json
import re
import shutil
import subprocess
from collections import Counter

import demo_site
import messy_shop
import pytest
from loopback import Answer, redirect
from robotsfile import RobotsFile, diff, read_urls, report

ALL = "User-agent: *\n"
DATA = Answer(200, b"a,b", {"Content-Type": "application/octet-stream"})


@pytest.fixture(scope="module")
def messy():
    return demo_site.serve(messy_shop.SHOP, 0, messy_shop.REDIRECTS)


@pytest.fixture
def check(messy, tmp_path):
    (tmp_path / "clicks.csv").write_text(messy_shop.export(messy))
    clicks = read_urls(tmp_path / "clicks.csv")
    return lambda draft=None, **more: report(messy, draft, clicks, weights="Clicks", **more)


@pytest.fixture
def small(serve):
    def run(rules, clicks=None, routes=(), **more):
        site = serve({"/robots.txt": rules, "/": "<p>", **dict.fromkeys(clicks or (), "<p>")})
        site.routes |= {"/sitemap.xml": f"{site.url}/", **dict(routes)}
        weights = clicks and list(clicks.values())
        return report(site.url, urls=clicks and list(clicks), weights=weights, **more)

    return run


def summary(result):
    return result.json_fields()["summary"]


def clicks_of(start):
    return sum(count for path, count in messy_shop.CLICKS.items() if path.startswith(start))


def test_tasks_go_by_clicks_whatever_the_order_of_the_list(check):
    result = check()
    assert [(task.title, task.weight) for task in result.tasks[:6]] == [
        ("Narrow the rule for /sale", clicks_of("/salewa")),
        ("Decide whether /p/winter- should be hidden", clicks_of("/p/winter-")),
        ("Remove the noindex from /tents", 3_100),
        ("Let Google load the files that your pages need", None),
        ("Decide whether /archive/ should be hidden", 2_012),
        ("Narrow the rule for /cart", 1_750),
    ]
    assert summary(result).startswith("Google is kept from 27 pages that brought 30% of your")
    assert "15,083 of 50,011 clicks" in repr(result)
    assert not any("sort=" in task.title for task in result.tasks)
    (about_ahrefs,) = (task for task in result.tasks if "AhrefsBot" in task.problem)
    assert about_ahrefs.is_housekeeping


def test_without_weights_tasks_go_by_pages(messy):
    pages = [task.pages for task in report(messy).tasks if task.severity == "error" and task.pages]
    assert pages[:2] == [12, 12] and pages == sorted(pages, reverse=True)


def test_the_edited_file_opens_the_accidents_and_nothing_else(check):
    result = check()
    made = [task.is_in_edited_file for task in result.tasks[:6]]
    assert made == [True, False, False, True, False, True]
    opened = ["/salewa-tent", "/cartridge-stoves", "/static/js/gallery.js"]
    closed = ["/sale", "/sale/x", "/cart", "/cart?a", "/p/winter-hat", "/static/a.json"]
    assert result.edited.can_fetch_many(opened + closed, "Googlebot") == [True] * 3 + [False] * 6
    assert all(change.after.allowed for change in diff(result.robots, result.edited))
    assert not result.edited.can_fetch("/salewa-tent", "GPTBot")
    again = check(result.edited.content)
    assert not any(
        task.is_in_edited_file or task.title.startswith("Narrow") for task in again.tasks
    )
    assert not any("what the draft opens" in task.title for task in again.tasks)
    assert summary(again).startswith("Yes, the draft adds no harm.")
    assert "The draft opens 13 blocked pages, worth 9,196 clicks." in summary(again)


def test_a_relative_sitemap_is_one_task_and_no_gap(check):
    result = check()
    (task,) = (
        task for task in result.tasks if "sitemap" in task.title and not task.is_housekeeping
    )
    assert task.edit == f"- Sitemap: /sitemap.xml\n+ Sitemap: {result.site}/sitemap.xml"
    assert result.complete and result.sitemap


def test_a_rule_that_blocks_scripts_is_not_called_idle(check):
    idle = re.search("addresses we checked: lines (.*?)\\. ", repr(check()))[1]
    assert "15" not in idle and "16" in idle


def test_a_drafts_own_harm_comes_first(check):
    rules = messy_shop.RULES
    blog = check(rules.replace("Disallow: /print/", "Disallow: /print/\nDisallow: /blog"))
    assert (blog.tasks[0].topic, blog.tasks[0].edit) == ("draft", "- Disallow: /blog")
    assert summary(blog).startswith(
        "No. The draft would keep Google from 12 pages that brought 12%"
    )
    assert [task.topic for task in blog.tasks].count("draft") == 1
    bing = check(f"{rules}User-agent: bingbot\nDisallow: /\nAllow: /$\nAllow: /tents\n")
    assert summary(bing).startswith("No. The draft would keep Bing from everything but")
    assert bing.tasks[0].severity == "error" and "76% of your clicks" in bing.tasks[0].problem


def test_a_draft_that_blocks_or_opens_unknown_addresses_is_to_be_checked(small):
    result = small(f"{ALL}Disallow: /admin/", robots=f"{ALL}Disallow: /blog/")
    assert [task.title for task in result.tasks] == [
        "Decide whether /blog/ should be hidden",
        "Check what the draft opens",
    ]
    dropped = small(f"{ALL}Disallow: /cart", {"/": 5, "/cartoons": 5}, robots=f"{ALL}Disallow:")
    assert "'Disallow: /cart'" in dropped.tasks[0].problem


def test_a_slip_that_blocks_nothing_leaves_the_site_open(small):
    result = small(f"{ALL}Disallow: admin/")
    assert summary(result).startswith("Google and Bing may crawl the whole site.")
    assert [task.is_housekeeping for task in result.tasks] == [True]


@pytest.mark.parametrize(("filtered", "paged"), [(1, 300), (300, 1)])
def test_no_advice_keeps_the_most_valuable_url_blocked(small, filtered, paged):
    clicks = {"/": 900, "/a?colour=red": filtered, "/a?page=2": paged}
    task = small(f"{ALL}Disallow: /*?\n", clicks).tasks[0]
    lines = [line[2:] for line in task.edit.splitlines() if line.startswith("+")]
    robots = RobotsFile("\n".join([ALL, "Disallow: /*?", *lines]))
    assert robots.can_fetch("/a?page=2", "a") and not robots.can_fetch("/a?sort=1", "a")
    assert robots.can_fetch("/a?colour=red", "a") == (filtered > paged)


def test_the_sample_has_the_most_valuable_pages_however_their_rows_are_split(serve):
    paths = [f"/p{number}" for number in range(500)]
    site = serve({"/robots.txt": "", **dict.fromkeys(["/", *paths], "<p>")})
    site.routes["/p77"] = "<meta name=robots content=noindex>"
    urls = [*paths, "/p77#a", "/p77#b", "/p77#c"]
    task = report(site.url, urls=urls, weights=[10] * 500 + [9, 9, 9], pages=4).tasks[0]
    assert (task.title, task.weight) == ("Decide whether /p77 should be listed in search", 37)


def test_a_page_that_leads_to_a_login_is_not_mended_by_opening_the_login(small):
    routes = {"/offer": redirect("/login"), "/login": "<p>"}
    result = small(f"{ALL}Disallow: /login", {"/": 5, "/offer": 5}, routes)
    assert [(task.weight, task.edit) for task in result.tasks] == [(5, "")]


def test_a_site_that_is_shut_out_has_one_task_and_keeps_other_crawlers_out(small):
    result = small(f"{ALL}Crawl-delay: 1\n\nUser-agent: BadBot\nDisallow: /", {"/": 5, "/a": 3})
    assert [(task.title, task.weight) for task in result.tasks] == [("Let Google and Bing in", 8)]
    assert result.edited.can_fetch("/", "bingbot") and not result.edited.can_fetch("/", "BadBot")


def test_a_password_in_a_draft_is_passed_on_in_no_form(small):
    draft = f"{ALL}Disallow: /cart\n# https://name:secret@staging.example/\n"
    result = small("", {"/": 5, "/cartoons": 5}, robots=draft)
    result.write(stream := io.StringIO(), "json")
    assert result.edited and "base64" not in result.to_html()
    assert "secret" not in result.to_html() + stream.getvalue() + repr(result)


def test_the_command_saves_the_edited_file_and_replaces_none(messy, cli, tmp_path):
    arguments = ["report", messy, "--prepared-by", "Example Agency", "--save-edited", "new.txt"]
    found = json.loads(cli(*arguments, "-f", "json").out)
    assert (tmp_path / "new.txt").read_text() == found["edited"]
    assert found["prepared_by"] == "Example Agency"
    counts = Counter(row["task"] for row in found["blocked_pages"])
    assert counts and all(found["tasks"][at - 1]["pages"] == counts[at] for at in counts)
    assert "exists already" in cli(*arguments).err
    rows = list(csv.DictReader(io.StringIO(cli("report", messy, "-f", "csv").out)))
    assert [row["title"] for row in rows] == [task["title"] for task in found["tasks"]]


def test_the_report_is_not_written_over_the_edited_file(cli, messy, tmp_path):
    refused = cli("report", messy, "--save-edited", "both.html", "-o", "./both.html")
    assert "give --save-edited another name" in refused.err
    assert not (tmp_path / "both.html").exists()


def test_weights_that_are_all_nought_hide_no_blocked_page(small):
    result = small(f"{ALL}Disallow: /cart\n", {"/cartoons": 0})
    first = result.tasks[0]
    assert (first.title, first.severity, first.pages) == ("Narrow the rule for /cart", "error", 1)


def test_a_figure_names_the_kinds_of_url_that_it_leaves_out(serve):
    site = serve({"/robots.txt": f"{ALL}Disallow: /img/\nDisallow: /cart/\n", "/": "<p>"})
    assert "apart from images and" in report(site.url, urls=["/", "/img/a.jpg"]).to_html()
    assert "apart from carts and" in report(site.url, urls=["/", "/cart/1"]).to_html()


def test_a_column_of_noughts_is_said_to_be_passed_over(small):
    assert "so we count pages" in small(f"{ALL}Disallow: /a", {"/a": 0}).to_html()
    assert "so we count pages" not in small(f"{ALL}Disallow: /a", {"/a": 1}).to_html()


def test_the_edited_file_opens_nothing_that_may_be_private(small):
    clicks = {"/developers": 500, "/devsite/": 1, "/devel/": 1, "/tmpx/clients.csv": 9}
    result = small(f"{ALL}Disallow: /dev\nDisallow: /tmp\n", clicks)
    assert result.edited.can_fetch_many(list(clicks), "Googlebot") == [True, False, False, False]
    titles = [task.title for task in result.tasks]
    assert "Check whether /tmpx/clients.csv should be public at all" in titles


def test_an_open_database_comes_before_lost_clicks(small):
    clicks = {"/": 500, "/cartridges": 400, "/admin/shop.sqlite": 90}
    result = small(
        f"{ALL}Disallow: /admin/\nDisallow: /cart\n", clicks, {"/admin/shop.sqlite": DATA}
    )
    assert [task.weight for task in result.tasks[:2]] == [90, 400]
    assert summary(result).startswith("One page that looks private may be open to anyone. Google")


def test_an_open_database_is_to_be_protected_before_the_site_is_opened(small):
    clicks = {"/": 500, "/customers.csv": 80, "/admin/db.sql": 5}
    routes = {"/customers.csv": Answer(403), "/admin/db.sql": DATA}
    result = small(f"{ALL}Disallow: /\n", clicks, routes)
    protect, let_in = result.tasks[:2]
    assert protect.title == "Check whether /admin/db.sql and the like should be public at all"
    assert "behind a password before you let search engines in" in protect.action
    assert "Of the others, 1 is already closed." in protect.problem
    assert let_in.title == "Let Google and Bing in"
    assert summary(result).startswith(
        "One page that looks private may be open to anyone. Google and Bing are kept from the whole"
    )


@pytest.mark.parametrize("live", ["/", "/backup/"])
def test_a_draft_that_opens_a_database_is_not_safe(small, live):
    clicks = {f"/page/{number}": 50 for number in range(40)} | {"/backup/db.sql": 0}
    draft = f"{ALL}Disallow: /cart/\n"
    result = small(f"{ALL}Disallow: {live}\n", clicks, {"/backup/db.sql": DATA}, robots=draft)
    assert summary(result).startswith("No. /backup/db.sql looks private, but your list has it, and")
    assert "We opened /backup/db.sql with no password." in result.tasks[0].problem
    assert re.findall(r"opens (\d+) blocked", summary(result)) == (["41"] if live == "/" else [])


def test_a_draft_that_opens_a_closed_database_only_drops_a_rule(small):
    clicks, routes = {"/": 9, "/backup/db.sql": 1}, {"/backup/db.sql": Answer(403)}
    result = small(f"{ALL}Disallow: /backup/", clicks, routes, robots=f"{ALL}Disallow: /cart/")
    drafts = [task.title for task in result.tasks if task.topic == "draft"]
    assert "Check what the draft opens" in drafts and "public" not in " ".join(drafts)


@pytest.mark.parametrize("answer", [Answer(403), Answer(404), redirect("/login")])
@pytest.mark.parametrize("live", ["/", "/cart/"])
def test_nobody_is_told_to_open_or_restore_a_closed_database(serve, live, answer):
    site = serve({"/robots.txt": f"{ALL}Disallow: {live}", "/": "<p>", "/login": "<p>"})
    site.routes |= {"/sitemap.xml": f"{site.url}/backup/db.sql", "/backup/db.sql": answer}
    result = report(site.url, f"{ALL}Disallow: /cart/")
    assert [task for task in result.tasks if not task.is_housekeeping] == []
    assert result.complete and len(result.pages) == 2


def test_a_sitemap_alone_opens_nothing_under_a_rule_for_what_is_private(serve):
    site = serve({"/robots.txt": f"{ALL}Disallow: /dev", "/": "<p>", "/devadmin/": "<p>"})
    site.routes["/sitemap.xml"] = f"{site.url}/devadmin/"
    result = report(site.url)
    assert (result.tasks[0].edit, result.edited) == ("+ Allow: /devadmin/$", None)


def test_a_redirect_to_another_private_page_closes_nothing(small):
    routes = {"/staging/a": redirect("/staging/b"), "/staging/b": "<p>"}
    result = small(f"{ALL}Disallow: /staging/", {"/": 90, "/staging/a": 9}, routes)
    assert result.has_findings and "/staging/a answers with a page." in result.tasks[0].problem


@pytest.mark.parametrize("pages", [0, 20])
def test_a_draft_that_opens_the_site_and_its_invoices_is_not_safe(small, pages):
    clicks, routes = {"/": 90, "/invoices/1.pdf": 1}, {"/invoices/1.pdf": DATA}
    result = small(
        f"{ALL}Disallow: /", clicks, routes, robots=f"{ALL}Disallow: /cart/", pages=pages
    )
    assert result.has_findings and summary(result).startswith("No. /invoices/1.pdf looks private")


def test_a_lost_file_with_clicks_is_told_of_although_it_looks_private(small):
    clicks, routes = {"/": 90, "/tutorial/sample.sql": 900}, {"/tutorial/sample.sql": Answer(404)}
    task = small(f"{ALL}Disallow: /cart/", clicks, routes).tasks[0]
    assert task.title == "Decide whether /tutorial/sample.sql should be closed"
    assert (task.severity, task.weight) == ("error", 900)


def test_a_web_page_is_not_said_to_have_no_password(small):
    routes = {"/staging/a": "<input type=password>"}
    task = small(f"{ALL}Disallow: /staging/", {"/": 90, "/staging/a": 9}, routes).tasks[0]
    assert "/staging/a answers with a page. Look whether that asks for a password." in task.problem


def test_a_draft_that_shuts_search_out_hides_no_open_database(small):
    clicks, routes = {"/": 9, "/backup/db.sql": 1}, {"/backup/db.sql": DATA}
    result = small(f"{ALL}Disallow: /backup/", clicks, routes, robots=f"{ALL}Disallow: /")
    keep_live, protect = result.tasks[:2]
    assert keep_live.title == "Do not publish this draft"
    assert "We opened /backup/db.sql" in protect.problem and "let search" not in protect.action


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (redirect("/"), "It is not open to visitors (a redirect to /)."),
        ("<input type=password>", "We could not tell whether a password protects that."),
        (redirect("/store/1"), "We opened /db.sql with no password."),
    ],
)
def test_only_the_file_itself_counts_as_opened(small, answer, words):
    routes = {"/db.sql": answer, "/store/1": DATA}
    result = small(f"{ALL}Disallow: /db", {"/": 90, "/db.sql": 9}, routes)
    assert words in " ".join(task.problem for task in result.tasks)


@pytest.mark.parametrize(("more", "line"), [("", 2), ("Disallow: /admin/", 3)])
def test_a_private_file_of_a_closed_site_is_told_of_by_its_own_rule(small, more, line):
    rules, clicks = f"{ALL}Disallow: /\n{more}", {"/": 90, "/admin/pay.xlsx": 9}
    protect = small(rules, clicks, {"/admin/pay.xlsx": DATA}).tasks[0]
    assert f"Line {line} only asks" in protect.problem
    tasks = small(rules, clicks, {"/admin/pay.xlsx": Answer(403)}).tasks
    (closed,) = (task for task in tasks if task.title == "Keep /admin/pay.xlsx closed")
    assert ("The rule can stay" in closed.action) == bool(more)


def test_a_look_alike_is_asked_about_apart_from_the_private_folder(small):
    clicks = {"/": 500, "/developers/sdk.zip": 40, "/dev/": 30, "/devbackup/": 20, "/devtest/a": 9}
    result = small(f"{ALL}Disallow: /dev\n", clicks)
    (task,) = (task for task in result.tasks if "sdk.zip" in task.edit)
    assert (task.edit, result.edited) == ("+ Allow: /developers/sdk.zip$", None)
    assert "names /dev, but also keeps Google from /developers/sdk.zip" in task.problem


def test_a_report_is_shown_once_the_only_private_file_is_protected(small):
    path = "/admin/customers.xlsx"
    result = small(f"{ALL}Disallow: /admin/\n", {"/": 900, path: 80}, {path: Answer(403)})
    assert f"Keep {path} closed" in [task.title for task in result.tasks]
    html = result.to_html()
    assert result.complete and "What could not be checked" not in html
    assert "is not open to visitors (HTTP 403)" in html and "pages that matter" not in html


def test_private_pages_are_to_leave_the_sitemap(serve):
    site = serve({"/robots.txt": f"{ALL}Disallow: /rechnungen/", "/": "<p>"})
    site.routes |= {"/sitemap.xml": f"{site.url}/rechnungen/1.pdf", "/rechnungen/1.pdf": "%PDF"}
    result = report(site.url, urls=["/"], weights=[9])
    task = result.tasks[0]
    assert summary(result).startswith("One page that looks private may be open to anyone.")
    assert "take it out of the sitemap, and put it behind a password" in task.action
    assert "clicks" not in task.problem


@pytest.mark.parametrize("status", [401, 404])
def test_a_private_page_that_is_closed_is_not_called_open(serve, status):
    site = serve({"/robots.txt": f"{ALL}Disallow: /invoices/", "/": "<p>"})
    site.routes |= {"/sitemap.xml": f"{site.url}/invoices/1", "/invoices/1": Answer(status)}
    result = report(site.url)
    (task,) = (task for task in result.tasks if not task.is_housekeeping)
    assert (task.title, task.severity) == ("Take /invoices/ out of the sitemap", "warning")
    assert f"is not open to visitors (HTTP {status})" in task.problem
    assert "open to anyone" not in summary(result) and "password" not in task.action


def test_a_page_of_each_private_rule_is_tried_and_an_open_one_is_named(serve):
    paths = [*(f"/private/{number}" for number in range(60)), "/staging/a", "/backup/a.sql"]
    rules = f"{ALL}Disallow: /private/\nDisallow: /staging/\nDisallow: /backup/"
    site = serve({"/robots.txt": rules, "/": "<p>", **dict.fromkeys(paths, Answer(401))})
    site.routes |= {"/sitemap.xml": "\n".join(site.url + path for path in paths), paths[-1]: DATA}
    (error,) = (task for task in report(site.url, pages=6).tasks if task.severity == "error")
    assert "We opened /backup/a.sql with no password." in error.problem


def test_the_edited_file_opens_the_pages_of_a_list_that_two_rules_block(small):
    clicks = {"/cartridges": 500, "/cartridges?page=2": 90, "/paper?page=2": 20}
    edited = small(f"{ALL}Disallow: /cart\nDisallow: /*?\n", clicks).edited
    paths = [*clicks, "/cartridges?page=6", "/cart?page=2", "/cartridges?page=2&sort=a"]
    assert edited.can_fetch_many(paths, "Googlebot") == [True] * 4 + [False] * 2


@pytest.mark.parametrize("folder", ["/clients/", "/customers/", "/members/", "/dev/"])
def test_a_stray_click_is_no_reason_to_open_what_may_be_private(small, folder):
    result = small(f"{ALL}Disallow: {folder}", {"/": 900, f"{folder}jane": 2})
    assert result.tasks[0].action.startswith("The rule's name suggests something private.")
    assert result.edited is None


def test_a_download_is_to_be_looked_at_before_it_is_opened(small):
    task = small(f"{ALL}Disallow: /files/", {"/files/a.pdf": 9}).tasks[0]
    assert task.action.endswith("First see that those files hold nothing private.")


def test_a_name_that_starts_with_the_rules_word_is_asked_about(small):
    result = small(f"{ALL}Disallow: /search\n", {"/": 9, "/search-for-a-hiker/": 5})
    task = result.tasks[0]
    assert task.title == "Decide whether the rule for /search blocks too much"
    assert ("+ Disallow: /search?" in task.edit, result.edited) == (True, None)


def test_pictures_that_only_google_images_loses_are_a_task(small):
    rules = "User-agent: Googlebot-Image\nDisallow: /media/\n"
    (task,) = small(rules, routes={"/": '<img src="/media/shop/a.jpg">'}).tasks
    assert task.title == "Decide whether your pictures should be in Google Images"
    assert not small(rules, routes={"/": '<img src="/media/dot.gif">'}).tasks
    for closing in ("/", "/*.jpg$"):
        rules = f"User-agent: Googlebot-Image\nDisallow: {closing}\n"
        assert len(small(rules, routes={"/": '<img src="/media/a.jpg">'}).tasks) == 1


def test_pictures_come_before_small_losses_and_are_told_of_once(small):
    page = '<meta property="og:image" content="/m/uploads/a.jpg"><img src="/m/uploads/a.jpg">'
    rules = f"{ALL}Disallow: /m/\nDisallow: /old/\n"
    pictures, old = small(rules, {"/": 900, "/old/a": 2}, {"/": page}).tasks
    assert "Links that people share also get no picture." in pictures.problem
    assert "holds nothing private" in pictures.action
    assert old.weight == 2


@pytest.mark.parametrize(("section", "tasks"), [("/news/", 1), ("/shop/", 0), ("/", 1)])
def test_google_news_is_a_task_if_it_loses_most_pages(serve, section, tasks):
    paths = ["/news/1", "/news/2", "/news/3", "/shop/1", "/"]
    rules = f"User-agent: Googlebot-News\nDisallow: {section}\n"
    site = serve({"/robots.txt": rules, **dict.fromkeys(paths, "<p>")})
    site.routes["/sitemap.xml"] = "\n".join(site.url + path for path in paths)
    result = report(site.url)
    assert ["Google News" in task.title for task in result.tasks] == [True] * tasks
    assert "Googlebot-News" in result.to_html().partition("Other search engines")[2][:200]


def test_a_block_of_bing_alone_has_a_figure(small):
    result = small("User-agent: bingbot\nDisallow: /a\n", {"/a": 5})
    assert "page is blocked for Bing" in result.to_html()


def test_faulty_sitemap_lines_without_a_task_are_counted(small):
    result = small("".join(f"Sitemap: /map{number}.xml\n" for number in range(5)))
    tasks = [task for task in result.tasks if task.title == "Correct the sitemap's address"]
    assert ["2 others" in task.problem for task in tasks] == [False, False, True]


def test_pages_that_were_given_up_are_not_called_broken(serve):
    paths = [f"/p{number}" for number in range(40)]
    site = serve({"/robots.txt": "", "/": "<p>", **dict.fromkeys(paths, Answer(503))})
    result = report(site.url, urls=paths, pages=40)
    assert len(result.pages) == sum(path.startswith("/p") for path in site.paths) + 1 < 40
    assert "host-given-up" in [note.code for note in result.notes]


def printed(page, path):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    page.pdf(path=path, prefer_css_page_size=True)
    text = subprocess.check_output(["pdftotext", "-layout", path, "-"], text=True)
    return [" ".join(sheet.split()) for sheet in text.split("\f")[:-1]]


def test_the_messy_shop_fits_six_sheets_and_the_first_stands_alone(check, page, tmp_path):
    result = check(prepared_by="Example Agency")
    page.set_content(result.to_html())
    sheets = printed(page, tmp_path / "report.pdf")
    assert len(sheets) <= 6
    assert all(f"Page {at} of {len(sheets)}" in sheet for at, sheet in enumerate(sheets, 1))
    for part in ("Prepared by Example Agency", "5. Decide", "Who may crawl", "Link previews and"):
        assert part in sheets[0]
    assert "6. Narrow" not in sheets[0] and "AhrefsBot" not in sheets[0]

    urls = page.locator("td.rf-code:first-child").all_text_contents()
    assert len(urls) == len(set(urls)) > 27
    for link in page.locator("a[href^='#']").all():
        assert page.locator(link.get_attribute("href")).count() == 1
    with page.expect_download() as download:
        page.locator("a[download]").first.click()
    assert download.value.path().read_bytes() == result.edited.content
    assert base64.b64encode(result.edited.content).decode() in result._repr_html_()


def test_a_sound_site_gets_one_calm_sheet(small, page, tmp_path):
    result = small(f"{ALL}Disallow: /cart/\nUser-agent: GPTBot\nDisallow: /", {"/": 9, "/a": 1})
    page.set_content(result.to_html())
    (sheet,) = printed(page, tmp_path / "report.pdf")
    assert "There is nothing to do." in sheet and page.locator(".rf-bad, .rf-mixed").count() == 0


LIVE = f"{ALL}Disallow: /admin/\nDisallow: /invoices/\n"


@pytest.mark.parametrize(
    ("draft", "answer", "title"),
    [
        (f"{ALL}Disallow: /", "No.", "Do not publish this draft"),
        (f"{LIVE}User-agent: Googlebot\nDisallow: /tmp/", "Not yet.", "Repeat your rules in the"),
        (f"{ALL}Disallow: /admin/", "Not yet.", "Check what the draft opens"),
    ],
)
def test_a_draft_that_loses_live_rules_is_not_called_safe(small, draft, answer, title):
    result = small(LIVE, robots=draft)
    assert summary(result).startswith(answer) and result.tasks[0].title.startswith(title)
    assert result.edited is None


def test_bing_is_let_in_no_further_than_google(small):
    edited = small(f"{ALL}Disallow: /\nUser-agent: Googlebot\nDisallow: /admin/").edited
    assert edited.can_fetch_many(["/", "/admin/"], "bingbot") == [True, False]
    assert not edited.can_fetch("/", "GPTBot")


def test_blocked_scripts_on_most_pages_outrank_a_small_loss(small):
    page = "<script src=/js/app.js></script>"
    clicks = {"/": 900, "/a": 80, "/old/x": 20}
    result = small(f"{ALL}Disallow: /js/\nDisallow: /old/", clicks, {"/": page, "/a": page})
    assert [task.topic for task in result.tasks] == ["assets", "traffic"]


def test_pages_that_fail_in_different_ways_are_told_apart(small):
    routes = {"/a": Answer(404), "/b": Answer(500), "/thank-you": "<meta name=robots content=none>"}
    result = small("", {"/": 5, "/a": 3, "/b": 2, "/thank-you": 1}, routes)
    assert [task.problem.split(".")[0] for task in result.tasks] == [
        "The page /a is gone (HTTP 404)",
        "The page /b could not be read (HTTP 500)",
    ]
    assert "The check is incomplete" in summary(result)


def test_a_publisher_hears_that_google_news_is_blocked(small):
    (task,) = small("User-agent: Googlebot-News\nDisallow: /").tasks
    assert task.title == "Decide whether to let in Google News"


def test_a_page_that_names_no_real_url_stops_nothing(small):
    routes = {"/": "<img src='http://a b:x/'><script src='//:0'></script><img src=ftp://a/b>"}
    assert small(LIVE, routes=routes, robots=f"{ALL}Disallow: /admin/").to_html()


@pytest.mark.parametrize(
    ("draft", "cause"),
    [("", "it is empty"), ("{\\rtf1\\cf0 User-agent: *\\\nDisallow: /admin/\\\n}", "rich text")],
)
def test_a_draft_with_no_working_rule_leads_with_the_cause(small, draft, cause):
    result = small(LIVE, robots=draft)
    assert result.has_findings and cause in summary(result).partition(". ")[2].partition(". ")[0]
