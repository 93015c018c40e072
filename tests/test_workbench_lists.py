"""Lists in the workbench: their counts, clicks, columns and rows, and rules learnt from them."""

import csv
import io
import zipfile

import pytest
from workbench_driver import Asker

pytest_plugins = ["workbench_driver"]
expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=20_000)
SHOP = "User-agent: *\nDisallow: /cart/\nDisallow: /sale\n"
PAGES = b"Top pages,Clicks,Note\n/shoes,900,a\n/sale/1,90,b\n/cart/1,10,c\n"


def urls_of(listing):
    return [row["cells"][0] for row in listing["window"]["rows"]]


def test_the_count_beside_a_rule_is_of_the_whole_list():
    asker = Asker(f"{SHOP}Allow: /sale/open\nUser-agent: bingbot\nDisallow: /cart/1\n")
    urls = [*(f"/cart/{number}" for number in range(1000)), "/sale/open", "/sale/x"]
    asker.list = {"text": "\n".join(urls)}
    counts = {2: "blocks 1,000 URLs", 3: "blocks 1 URL", 4: "allows 1 URL"}
    for crawlers, more in (("Googlebot", {}), ("search", {6: "blocks 111 URLs"})):
        listing = asker.listing(crawlers)
        assert {one["line"]: one["message"] for one in listing["deciders"]} == counts | more
        assert listing["counts"]["blocked"] == 1001
    verdicts = [row["verdict"] for row in listing["window"]["rows"]]
    assert verdicts[:2] == ["Partly blocked", "Blocked"]


def test_clicks_count_a_repeated_row_once_and_follow_a_redirect_into_a_block():
    asker = Asker(SHOP)
    rows = "/sale/1,90,\n/sale/1,90,\n/old,10,/sale/2\n/shoes,100,\n"
    asker.list = {"text": f"Address,Clicks,Redirect URL\n{rows}"}
    listing = asker.listing()
    assert listing["stake"]["amount"] == "100"
    assert listing["stake"]["label"] == "of 200 Clicks at stake (50%)"
    assert listing["deciders"][0]["message"] == "blocks 2 rows"
    assert "redirect into a block" in listing["messages"][0]["text"]


def test_only_a_block_that_costs_clicks_is_red():
    asker = Asker(f"{SHOP}\nUser-agent: GPTBot\nDisallow: /\n")
    asker.open_export(PAGES)

    def tones(crawlers):
        return [row["tone"] for row in asker.listing(crawlers)["window"]["rows"]]

    assert tones("Googlebot") == ["good", "bad", "plain"]
    assert tones("GPTBot") == ["plain"] * 3
    reply = asker.edit("block", who="ai-training", path="/")
    assert (reply["message"]["tone"], reply["warning"]) == ("plain", None)
    asker.list["weight"] = "none"
    assert "bad" not in tones("Googlebot")


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return archive.getvalue()


@pytest.mark.parametrize(
    ("content", "problem", "choice", "amount"),
    [
        (b"From,To,Clicks\n/a,/sale,5\n/b,/c,1\n", "ambiguous", {"column": "2"}, "5"),
        (zipped({"a.csv": PAGES, "b.csv": PAGES}), "each list", {"sheet": "b.csv"}, "100"),
        (b"URL;Klicks\n/sale/caf\xe9;7\n", "not UTF-8", {"encoding": "cp1252"}, "7"),
        (b"URL\tClicks\n/sale\t1.234\n", "1.234", {"decimal": ","}, "1,234"),
        (b"URL,Clicks,Views\n/sale,n/a,3\n", "'n/a' in 'Clicks'", {"weight": "3"}, "3"),
    ],
    ids=["column", "sheet", "encoding", "decimal", "weight"],
)
def test_an_unclear_export_is_read_once_the_user_has_chosen(content, problem, choice, amount):
    asker = Asker(SHOP)
    asker.open_export(content)
    failed = asker.listing()
    (message,) = failed["messages"]
    assert problem in message["advice"] and "--" not in message["advice"]
    assert failed["choices"]["columns"] or failed["choices"]["sheets"]
    asker.list |= choice
    assert asker.listing()["stake"]["amount"] == amount


def test_a_list_that_cannot_be_judged_in_full_says_so():
    asker = Asker(SHOP, "https://shop.example/robots.txt")
    asker.list = {"text": "/a\nhttps://other.example/b\nnonsense"}
    listing = asker.listing(show="unjudged")
    assert [row["why"] for row in listing["window"]["rows"]] == ["on another site", "not a URL"]
    assert listing["messages"][0]["offers"][0]["label"] == "Use for any site"
    asker.list = {"key": "of an earlier run", "name": "pages.csv"}
    assert asker.listing()["messages"][0]["text"] == "pages.csv is no longer open."
    asker.open_export(zipped({"a.csv": PAGES})[:-30])
    assert "damaged" in asker.listing()["messages"][0]["advice"]
    assert "did not arrive" in asker.ask("upload", key="k", offset=9, base64="")["failure"]["text"]


def test_rows_are_filtered_and_sorted_by_any_column():
    asker = Asker(SHOP)
    asker.list = {"text": "URL\tViews\tTitle\n/a\t9\tRed\n/sale\t1,200\tred too\n/c\t30\tBlue"}
    assert urls_of(asker.listing(sort=1, isDescending=True)) == ["/sale", "/c", "/a"]
    assert urls_of(asker.listing(filter="RED")) == ["/a", "/sale"]
    assert urls_of(asker.listing(filter="red", show="allowed")) == ["/a"]
    asker.edit("block", who="everyone", path="/c")
    assert urls_of(asker.listing(show="changed")) == ["/c"]


def test_learnt_rules_spare_the_rest_of_the_list_and_say_what_they_pass_over():
    asker = Asker(SHOP)
    urls = ["/compare/a", "/compare/b", "/compare/c", "nonsense", "/compare/a", "/compare/guide"]
    asker.list = {"text": "\n".join(urls)}
    reply = asker.edit("learn", who="everyone", rows=[0, 1, 2, 3])
    assert asker.robots.can_fetch_many(urls, "Googlebot") == [*[False] * 3, None, False, True]
    assert "1 row with no verdict" in reply["message"]["advice"]
    assert "failure" in asker.edit("learn", who="everyone", rows=[3])
    assert "failure" in asker.edit("learn", who="everyone", rows=[-1])


def test_rules_for_tracked_rows_spare_ads_and_say_that_the_page_stays_open():
    asker = Asker(f"{SHOP}\nUser-agent: AdsBot-Google\nDisallow: /cart/\n")
    asker.list = {"text": "/offer?gclid=12\n/shoes"}
    message = asker.edit("learn", who="everyone", rows=[0])["message"]
    assert not asker.robots.can_fetch("/offer?gclid=12", "Googlebot")
    assert asker.robots.can_fetch("/shoes?gclid=1", "AdsBot-Google")
    assert "the page /offer itself stays open" in message["advice"]


@pytest.fixture
def list_bench(bench):
    bench.paste(bench.text, SHOP)
    bench.tab("list")
    return bench


def test_an_export_is_shown_whole_and_its_clicks_follow_each_edit(list_bench, tmp_path):
    bench = list_bench
    rows = "".join(f"/p/{number},2,1,{'x' * 50}\n" for number in range(100_000))
    (tmp_path / "pages.csv").write_text(f"Page,Views,Clicks,Title\n{rows}/sale/last,7,0,End\n")
    bench.list_picker.set_input_files(tmp_path / "pages.csv")
    expect(bench.stake).to_contain_text("0 of 100,000 Clicks at stake")
    bench.text.press("Control+End")
    bench.text.press_sequentially("Disallow: /p/9")
    expect(bench.stake).to_contain_text("11,111 more than before your edits")
    expect(bench.lines).to_contain_text("Disallow: /p/9← blocks 11,111 URLs")

    bench.sheet.press("End")
    expect(bench.sheet.locator(".rf-active")).to_contain_text(
        "/sale/last0Line 3 Disallow: /sale7End"
    )
    expect(bench.sheet.locator(".rf-active")).to_be_in_viewport()
    assert bench.sheet.get_by_role("row").count() < 40
    bench.sheet.press("Enter")
    expect(bench.text).to_be_focused()

    bench.root.get_by_label("Clicks in").select_option(label="Views")
    expect(bench.stake).to_contain_text("22,229 of 200,007 Views")
    bench.page.reload()
    expect(bench.stake).to_contain_text("22,229 of 200,007 Views")
    assert bench.downloaded("Download CSV").count(b"\n") == 100_002
    bench.click("Close the list")
    expect(bench.listing).to_be_hidden()


def test_copied_and_downloaded_rows_are_those_shown_and_stay_text(list_bench):
    bench = list_bench
    bench.urls.fill('URL,Verdict\n/sale/é,=1+1\n/a,x\n/cart/,"a,""b"""')
    bench.click("Blocked 2")
    expect(bench.shown).to_contain_text("2 of 3 URLs")
    rows = [
        ["URL", "Verdict", "robots_Verdict", "robots_Line", "robots_Rule"],
        ["/sale/é", "'=1+1", "Blocked", "3", "Disallow: /sale"],
        ["/cart/", 'a,"b"', "Blocked", "2", "Disallow: /cart/"],
    ]
    text = bench.downloaded("Download CSV").decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(text))) == rows
    bench.click("Copy rows")
    expect(bench.edit_status).to_contain_text("Copied 2 rows")
    assert list(csv.reader(io.StringIO(bench.clipboard()), delimiter="\t")) == rows


def test_rules_are_learnt_from_selected_rows(list_bench):
    bench = list_bench
    junk = [f"/p/{number}?colour=red" for number in range(300)]
    bench.urls.fill("\n".join(["/compare/a", "/compare/b", "/compare/c", "/p/1", *junk]))
    expect(bench.counts).to_contain_text("All 304")
    for key in ("Space", "Shift+ArrowDown", "Shift+ArrowDown"):
        bench.sheet.press(key)
    expect(bench.selected).to_have_text("3 rows selected")
    bench.filter.fill("colour")
    expect(bench.sheet).not_to_contain_text("/compare/")
    expect(bench.selected).to_have_text("3 rows selected, none of them shown")
    bench.sheet.get_by_role("checkbox").click()
    expect(bench.selected).to_have_text("303 rows selected, only 300 of them shown")
    bench.sheet.get_by_text("/p/2?colour=red").click()
    expect(bench.selected).to_have_text("302 rows selected, only 299 of them shown")
    bench.sheet.get_by_text("/p/2?colour=red").click()
    bench.click("Write the rules")
    learnt = "Disallow: /*?colour=\nDisallow: /*?*&colour=\nDisallow: /compare/\n"
    expect(bench.edit_status).to_contain_text("1 thing to know")
    expect(bench.counts).to_contain_text("Blocked 303")
    expect(bench.text).to_have_value(f"{SHOP}{learnt}")
    expect(bench.selection).to_be_hidden()
    assert bench.red_texts() == []


@pytest.mark.parametrize("count", [3, 20_000])
def test_lines_that_are_pasted_as_a_page_become_a_list(bench, count):
    bench.text.fill(SHOP)
    bench.paste(bench.url, "\n".join(f"/cart/{number}" for number in range(count)))
    expect(bench.counts).to_contain_text(f"Blocked {count:,}")


def test_a_line_that_may_be_a_row_gets_no_verdict_as_one_page(bench):
    bench.text.fill("User-agent: *\nDisallow: /*.pdf$")
    bench.url.fill("/a b?ids=1,2")
    expect(bench.verdicts).to_contain_text("Google may fetch /a%20b?ids=1,2")
    for line in ("/a.pdf,940,7200", "/a /b.pdf"):
        bench.url.fill(line)
        bench.settle()
        expect(bench.verdicts).to_contain_text("several URLs, or a row")
    bench.click("Test it as a list")
    expect(bench.sheet).to_contain_text("several URLs in one")


@pytest.mark.parametrize("tab", ["page", "list", "access", "problems", "changes"])
def test_a_typed_loss_of_clicks_is_red_on_every_tab_and_is_asked_about(tab):
    asker = Asker("User-agent: *\nDisallow: /cart/\n")
    asker.open_export(b"Top pages,Clicks\n/product/1,990\n/blog/1,10\n/cart/1,0\n")
    assert asker.ask("review", tab=tab)["warning"] is None
    asker.file["source"] += "Disallow: /product/\n"
    review = asker.ask("review", tab=tab)
    assert (review["headline"]["tone"], review["changes"]["tone"]) == ("bad", "bad")
    assert "990" in review["warning"]["text"]


def test_rows_of_the_files_site_show_as_paths():
    asker = Asker(SHOP, "https://shop.example/robots.txt")
    others = ["https://shop.example.org/b", "https://shop.example:8443/c"]
    asker.list = {"text": "\n".join(["https://shop.example/a", *others])}
    assert urls_of(asker.listing()) == ["/a", *others]


def test_the_clicks_are_in_view_on_a_phone(bench):
    bench.page.set_viewport_size({"width": 390, "height": 844})
    bench.text.fill(SHOP)
    bench.tab("list")
    bench.urls.fill(PAGES.decode())
    clicks = bench.sheet.get_by_role("columnheader", name="Clicks").bounding_box()
    sheet = bench.sheet.bounding_box()
    assert clicks["x"] + clicks["width"] <= sheet["x"] + sheet["width"]


@pytest.mark.parametrize(
    ("crawlers", "is_free"),
    [
        ("ai-training", True),
        ("ai-answers", True),
        ("AhrefsBot", True),
        ("DuckDuckBot", False),
        ("GPTBot,Googlebot", False),
    ],
)
def test_a_block_that_costs_no_search_clicks_says_so(crawlers, is_free):
    asker = Asker(SHOP)
    asker.edit("block", who=crawlers, path="/")
    asker.open_export(PAGES)
    label = asker.listing(crawlers)["stake"]["label"]
    assert ("no clicks from search" in label, "at stake" in label) == (is_free, not is_free)


QUERIES = b"Top queries,Clicks,Impressions\nred boots,50,100\nhats,20,300\n"


@pytest.mark.parametrize(
    "content",
    [QUERIES, zipped({"Queries.csv": QUERIES, "Devices.csv": QUERIES})],
    ids=["csv", "zip"],
)
def test_an_export_with_no_addresses_points_to_that_of_pages(content):
    asker = Asker(SHOP)
    asker.open_export(content)
    listing = asker.listing()
    (message,) = listing["messages"]
    assert "no addresses" in message["text"] and "Pages.csv" in message["advice"]
    assert listing["choices"]["hasNoUrls"]


def test_the_sheet_that_was_found_is_named_and_stays_when_a_column_is_chosen(list_bench, tmp_path):
    bench = list_bench
    pages = b"Top pages,Clicks,Other\n/shoes,9,a\n/sale/1,1,b\n"
    (tmp_path / "export.zip").write_bytes(zipped({"Queries.csv": QUERIES, "Pages.csv": pages}))
    bench.list_picker.set_input_files(tmp_path / "export.zip")
    expect(bench.list_choices.get_by_label("Sheet")).to_have_value("Pages.csv")
    bench.list_choices.get_by_label("URLs in").select_option(label="Other")
    expect(bench.counts).to_contain_text("No verdict 2")


def test_a_loss_of_clicks_gets_no_all_clear_below_it(list_bench):
    bench = list_bench
    bench.text.fill("User-agent: *\nDisallow: /shoes/\n")
    bench.urls.fill("Page,Clicks\n/shoes/1,900\n/hats,10")
    bench.tab("problems")
    expect(bench.findings).to_contain_text("written correctly")
    expect(bench.findings).not_to_contain_text("no mistakes")
