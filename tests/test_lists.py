"""URL and site lists, as people really save them."""

import csv
import gzip
import io
import json
import runpy
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import robotsfile
from hypothesis import given, settings
from hypothesis import strategies as st
from loopback import RULES
from robotsfile.inputs.expectations import read_expectations
from robotsfile.inputs.sheet import Reading, open_sheet
from robotsfile.inputs.whole_list import read_whole

VALUES = ["https://a.example/x,y;z", "https://a.example/é"]
ONE, TWO = VALUES
EXPORT = f'Status,Address,Canonical\n200,"{ONE}",https://a.example/\n404,{TWO},https://a.example/\n'


def read(content, **reading):
    content = content if isinstance(content, bytes) else content.encode()
    return read_whole(open_sheet(io.BytesIO(content), "list", Reading(**reading)))


def values(content, **reading):
    return read(content, **reading).urls


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def workbook(engine, **sheets):
    with pd.ExcelWriter(content := io.BytesIO(), engine=engine) as writer:
        for name, rows in sheets.items():
            cells = pd.DataFrame([dict(enumerate(row)) for row in rows])
            cells.to_excel(writer, sheet_name=name, header=False, index=False)
    return content.getvalue()


PAGES = [["Top pages", "Clicks"], [ONE, 1.234], [TWO, 2]]
SEARCH_CONSOLE = {
    "Suchanfragen.csv": "Häufigste Suchanfragen,Klicks\nshoes,5\na.example/x,1\nboots,1",
    "Seiten.csv": f'Die häufigsten Seiten,Klicks\n"{ONE}",1\n{TWO},2',
    "Darstellung in der Suche.csv": "Darstellung in der Suche,Klicks\n",
    "Filter.csv": "Filter,Wert\nSuchtyp,Web\nDatum,Letzte 3 Monate\nSeite,https://a.example/",
}


@pytest.mark.parametrize(
    "content",
    [
        f"{ONE}\n{TWO}",
        f"\ufeff\r\n  {ONE}  \r\n\r\n{TWO}\r\n",
        f"{ONE}\r{TWO}\r",
        f'URL\n"{ONE}"\n{TWO}',
        f"URL\n{ONE}\n{TWO}",
        f"My pages, all of them\n\n{ONE}\n{TWO}",
        EXPORT,
        EXPORT.replace("Address", " ADDRESS ").encode("utf-8-sig"),
        f'"Internal - All"\n,,\n{EXPORT},,\n',
        f"# Export of https://a.example/\n# ----\n{EXPORT}# The end, at last\n",
        f"# old, /x\n{ONE}  # the first\n#/y\n{TWO}",
        f'#,URL\n1,"{ONE}"\n#2,{TWO}',
        f'=HYPERLINK("{ONE}", "a")\n=hyperlink("{TWO}";"b")',
        f'Link,Clicks\n"=HYPERLINK(""{ONE}"",""a"")",1\n{TWO},2',
        f'URL,Note\n"{ONE}",a,\n{TWO},b,',
        f'URL,Note\n"{ONE}","see\nhttps://b.example/\nand more"\n{TWO},b',
        gzip.compress(EXPORT.encode("utf-16")),
        zipped(SEARCH_CONSOLE),
        workbook("openpyxl", Queries=[["Top queries"], ["shoes"]], Empty=[], Pages=PAGES),
        workbook("odf", Pages=[["My pages"], [], *PAGES]),
        pd.DataFrame({"id": [1, None], "where": VALUES}).to_parquet(),
        f'sep=;\nKlicks;Seite\n1,5;"{ONE}"\n2;{TWO}',
        f'Klicks;Seite\n1,5;"{ONE}"\n2;{TWO}',
        f"Top pages\tClicks\r\n{ONE}\t1\r\n{TWO}\t2\r\n".encode("utf-16"),
        f'1,"{ONE}"\n2,{TWO}',
    ],
    ids=lambda content: type(content).__name__,
)
def test_every_way_to_save_a_list_gives_the_same_urls(content):
    assert values(content) == VALUES


@pytest.mark.parametrize(
    "content",
    [
        "a.example\nb.example",
        "Rank;Domain\n1;a.example\n2;b.example",
        "1,a.example\n2,b.example",
        "a.example,1.5\nb.example,2",
    ],
)
def test_site_lists(content):
    assert values(content, of_sites=True) == ["a.example", "b.example"]


@pytest.mark.parametrize(
    ("content", "column", "cause"),
    [
        ("From,To\n/a,/b", None, "ambiguous.*'From' and 'To'"),
        ("/a,200\n/b,404", None, "add a heading row"),
        ("Name,Age\nx,1", None, "no column holds URLs"),
        ("From,To\n/a,/b", "Target", "no column 'Target'"),
        (b"PK\x03\x04", None, "damaged or cut short"),
        (gzip.compress(b"/a\n" * 99)[:-9], None, "damaged or cut short"),
        (workbook("openpyxl", Old=PAGES, New=PAGES), None, "'Old' and 'New' each.*--sheet"),
        (zipped({"a.csv": "x,y", "b.csv": "1,2"}), None, "no sheet has a column of URLs"),
        (f"Export of https://a.example/,,\n{EXPORT}", None, "holds a URL, but stands above"),
        (f"https://a.example/\n{EXPORT}", None, "holds a URL, but stands above"),
        (b"/caf\xe9", None, "--encoding cp1252"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_doubt_gets_a_message(content, column, cause):
    with pytest.raises(ValueError, match=cause):
        values(content, column=column)


def test_a_quote_that_is_never_closed_costs_no_other_row():
    assert values('URL,Title\n/a,"open\n/b,x\n/c,"y"\n"/d,z\n/e,z') == [
        "/a",
        "/b",
        "/c",
        '"/d',
        "/e",
    ]


@pytest.mark.parametrize(
    "content", ["Seite,Titel\nprivate,a\nn/a,b\n/a,c\n/b,d", "private\nn/a\n/a\n/b"]
)
def test_bad_rows_at_the_top_are_not_taken_for_titles(content):
    assert values(content) == ["private", "n/a", "/a", "/b"]


def test_a_column_can_be_chosen():
    assert values("From,To\n/a,/b", column="to") == values("/a,/b", column="2") == ["/b"]


@pytest.fixture
def check(cli, tmp_path):
    (tmp_path / "robots.txt").write_text(f"{RULES}Disallow: /search\nDisallow: /*.pdf$")
    return lambda content, *options: cli(
        "check", "--urls", "-", "-r", "robots.txt", *options, stdin=content
    )


def test_other_cells_stay_and_bad_rows_get_their_reason(check):
    result = check(
        b'Title,URL\n"caf\xe9, two\rlines",/private\nx,=cmd()\ny\nz,/caf\xe9\n-1,http://me:pw@a.example/,extra\n'
    )
    assert list(csv.reader(io.StringIO(result.out, newline=""))) == [
        ["Title", "URL", "allowed", "line", "rule", "reason"],
        ["caf\udce9, two\rlines", "/private", "false", "2", "Disallow: /private", "rule"],
        ["x", "'=cmd()", "", "", "", "invalid-url"],
        ["y", "", "", "", "", "missing-url"],
        ["z", "/caf\udce9", "", "", "", "not-utf8"],
        ["-1", "http://a.example/", "", "", "", "extra-cells", "extra"],
    ]
    assert result.returncode == 2 and "--encoding" in result.err.splitlines()[-1]


def test_added_columns_never_hide_the_files_own(check):
    (row,) = json.loads(check("url,reason\n/a,mine", "-f", "json").out)["rows"]
    assert (row["reason"], row["robots_reason"]) == ("mine", "no-matching-rule")


@pytest.mark.parametrize("form", ["csv", "json", "text", "html"])
def test_several_crawlers_in_each_format(check, form):
    result = check("/private\n/open", "-a", "GPTBot", "-a", "CCBot", "-f", form)
    assert result.returncode == 1 and "GPTBot" in result.out and "CCBot" in result.out


def test_without_robots_each_host_is_fetched_once(cli, serve):
    sites = [serve({"/robots.txt": RULES}), serve()]
    result = cli(
        "check", "--urls", "-", stdin="".join(f"{site.url}/private\n" for site in sites) * 3000
    )
    assert result.err == "3,000 blocked, 3,000 allowed\n"
    assert [len(site.hits) for site in sites] == [1, 1]


@pytest.mark.parametrize(
    "urls",
    [
        ["https://a.example/p?ids=1,2", "https://a.example/p?ids=3,4"],
        ["/maps/@52.5,13.4", "/maps/@48.1,11.5"],
        ["/story,12,a.html", "/story,13,b.html"],
        ["/a;jsessionid=1", "/b;jsessionid=2"],
    ],
)
@pytest.mark.parametrize("top", ["", "URL\n", "Top pages, by clicks\n"])
def test_a_plain_list_whose_urls_all_hold_separators(urls, top):
    assert values(top + "\n".join(urls)) == urls


@pytest.mark.parametrize(
    ("content", "code", "reasons"),
    [
        (
            "Page path and screen class,Content type,Views\n"
            "/search,page,100\n(not set),page,7\n/shoes,page,3",
            1,
            ["rule", "not-a-page", "no-matching-rule"],
        ),
        ('=HYPERLINK("https://a.example/search", "a")\n/shoes', 1, ["rule", "no-matching-rule"]),
        ("see https://a.example/search\n/shoes", 2, ["several-urls", "no-matching-rule"]),
        ("/shoes /search\n/shoes", 2, ["several-urls", "no-matching-rule"]),
        ("/a\n/b\nhttp://a.example/,http://a.example/search", 2, [None, None, "several-urls"]),
        ("//a.example/search", 1, ["rule"]),
        ("URL,Clicks\n/a,b.pdf,5\n/shoes,1", 2, ["extra-cells", "no-matching-rule"]),
        ("/a.pdf,Manual\n/b,Shoes", 2, ["ambiguous-url", "no-matching-rule"]),
        ("/a.pdf The manual", 2, ["ambiguous-url"]),
        ('URL,Title\n/a,"open\n/search,x"\n/b,y', 1, [None, "rule", None]),
        ('Title,URL\n"12 inch,/search\nTV 55",/b\nx,/c', 1, ["rule", None, None]),
        ("URL,Title\n/a,x\n/b,y\n/sea", 2, [None, None, "cut-short"]),
        ("URL,Views\n/a,1\n\nURL,Views\n/b,2", 0, [None, None]),
        ("/a.pdf\u200b\n/caf\ufffd", 1, ["rule", "damaged-url"]),
        ("URL,Clicks\n#N/A,5\n/shoes,1", 2, ["invalid-url", "no-matching-rule"]),
        ("URL\n", 2, []),
        ("", 2, []),
    ],
)
def test_nothing_passes_without_being_checked(check, content, code, reasons):
    result = check(content, "--expect", "allowed", "-f", "json")
    found = [row["reason"] for row in json.loads(result.out)["rows"]]
    assert (result.returncode, found) == (
        code,
        [reason or "no-matching-rule" for reason in reasons],
    )


def test_many_broken_quotes_cost_no_row():
    assert len(values("URL,Title\n/a,b\n" + 'url","t\n' * 20_000)) == 20_001


@pytest.fixture
def users_cell_limit():
    before = csv.field_size_limit(10)
    yield 10
    csv.field_size_limit(before)


def test_long_cells_are_read_whatever_limit_the_user_has_set(users_cell_limit, tmp_path):
    title = "a, b" * 100_000
    (tmp_path / "pages.csv").write_text(f'URL,Title\n/a,"{title}"\n')
    assert robotsfile.read_urls(tmp_path / "pages.csv")["Title"] == [title]
    rows = read_expectations(io.BytesIO(b"GPTBot,/rather/a/long/path,allowed"), None, None)
    assert rows == [(1, ["GPTBot", "/rather/a/long/path", "allowed"])]
    assert csv.field_size_limit() == users_cell_limit


WORDS = st.sampled_from(["page", "URL", "7", "a b", "(not set)", "", "#", "x, y", 'say "a"', "1;2"])
ENDINGS = st.sampled_from(["", "", ",1", ";a", "?ids=1,2", "/a b", "|x", "#top"])


@settings(max_examples=1000)
@given(st.data())
def test_every_url_put_into_a_list_comes_out_once_or_the_reading_fails(data):
    before, after = (data.draw(st.integers(0, 2)) for _ in range(2))
    start = data.draw(st.sampled_from(["/", "https://a.example/", "a.example/"]))
    urls = [f"{start}p{n}x{data.draw(ENDINGS)}" for n in range(data.draw(st.integers(1, 5)))]

    def row(cell):
        return [
            *(data.draw(WORDS) for _ in range(before)),
            cell,
            *(data.draw(WORDS) for _ in range(after)),
        ]

    rows = list(map(row, urls))
    for cell in data.draw(st.lists(WORDS, max_size=2)):
        rows.insert(data.draw(st.integers(0, len(rows))), row(cell))
    rows[:0] = map(row, data.draw(st.lists(st.sampled_from(["URL", "Seite"]), max_size=1)))
    rows[:0] = data.draw(st.lists(st.sampled_from([["My pages"], ["# note"], []]), max_size=2))
    csv.writer(text := io.StringIO(), delimiter=data.draw(st.sampled_from(",;\t"))).writerows(rows)
    try:
        whole = read(text.getvalue())
    except ValueError:
        return
    judged = robotsfile.RobotsFile("").check_many(whole.table, "a")
    readings = [{url} for url in whole.urls]
    if doubts := robotsfile._core.doubts(whole.table.storage):
        for place, other in zip(doubts.rows, doubts.otherwise.values("url"), strict=True):
            readings[place].add(other)
    assert not judged.complete or all(sum(url in found for found in readings) == 1 for url in urls)


def test_legacy_encodings_and_sheets_can_be_named():
    assert values("URL;Größe\n/café;1".encode("cp1252"), encoding="cp1252") == ["/café"]
    assert values(workbook("openpyxl", Old=[["/a"]], New=PAGES), sheet="new") == VALUES
    for encoding, cause in (("utf-8", "not text in that encoding"), ("klingon", "no encoding")):
        with pytest.raises(ValueError, match=cause):
            values(b"/caf\xe9", encoding=encoding)


@pytest.mark.parametrize(
    ("content", "weights"),
    [
        ('URL,Clicks\n/a,"1,234"\n/b,', [1234, 0]),
        ("URL;Clicks\n/a;1.234\n/b;5", [1234, 5]),
        ("URL\tClicks\n/a\t1.234,5 €\n/b\t-", [1234.5, 0]),
        ("URL,Clicks\n/a,0.125\n/b,1.234", [0.125, 1.234]),
        (workbook("openpyxl", Pages=PAGES), [1.234, 2]),
        ("URL\tClicks\n/a\t1,234", "'1,234' in 'clicks' is ambiguous.*--decimal"),
        ("URL,Clicks\n/a,n/a", "'n/a' in 'clicks' is not a number"),
        ("URL,Views\n/a,1", "no column 'clicks', only 'URL', 'Views'"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_weights_are_read_or_refused(content, weights):
    if isinstance(weights, list):
        assert read(content, weight="clicks").table["Clicks"] == weights
    else:
        with pytest.raises(ValueError, match=weights):
            read(content, weight="clicks")


def test_python_reads_a_list_as_the_command_does(tmp_path):
    (path := tmp_path / "export.zip").write_bytes(zipped(SEARCH_CONSOLE))
    table = robotsfile.read_urls(path, weight="Klicks")
    assert table.to_dicts() == [{"url": ONE, "Klicks": 1}, {"url": TWO, "Klicks": 2}]
    robots = robotsfile.RobotsFile("User-agent: *\nDisallow: /é")
    assert robots.can_fetch_many(table, "a") == [True, False]
    assert "2 of 3 Klicks (67%) blocked" in repr(robots.check_many(table, "a", weights="Klicks"))
    assert robots.coverage(table, "a", weights=[1, 5])["weight"] == [5]


def test_check_totals_the_weight_by_rule_and_crawler(check):
    export = "URL,Clicks\n/search?a,5\n/open,100\n/private,20\n/search?b,30"
    result = check(export, "--weight", "Clicks", "-a", "GPTBot,CCBot", "-f", "json")
    totals = [tuple(row.values()) for row in json.loads(result.out)["blocked_by_rule"]]
    assert totals == [
        (crawler, *rest)
        for rest in ((3, "Disallow: /search", 2, 35), (2, "Disallow: /private", 1, 20))
        for crawler in ("GPTBot", "CCBot")
    ]
    lines = check(export, "--weight", "Clicks", "-f", "text").out.splitlines()
    assert "55 of 155 Clicks (35%) blocked" in lines[0] and lines[4].split()[:2] == [
        "/search?b",
        "30",
    ]
    assert "55 of 155 Clicks" in check(export, "--weight", "Clicks").err


HOSTS = "https://a.example/private\nhttps://a.example/\nhttps://cdn.a.example/private\n/a"


@pytest.mark.parametrize("command", ["check -r r.txt", "diff r.txt r.txt", "lint r.txt"])
def test_one_file_for_several_hosts_is_ambiguous(cli, tmp_path, command):
    (tmp_path / "r.txt").write_text(RULES)
    result = cli(*command.split(), "--urls", "-", stdin=HOSTS)
    assert (result.returncode, result.out) == (2, "")
    assert "a.example (2), cdn.a.example (1)" in result.err


@pytest.mark.parametrize(("site", "third"), [("a.example", "out-of-scope"), ("any", "rule")])
def test_site_says_where_the_file_lives(check, site, third):
    rows = json.loads(check(HOSTS, "--site", site, "-f", "json").out)["rows"]
    assert [row["reason"] for row in rows] == [
        "rule",
        "no-matching-rule",
        third,
        "no-matching-rule",
    ]


def cells_workbook(cells):
    book = openpyxl.Workbook()
    for place, value in cells.items():
        book.active[place] = value
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (cells_workbook({"A1": ONE, "A2": f'=HYPERLINK("{TWO}","a")'}), "has no stored value"),
        (cells_workbook({"A1": ONE, "CV1000000": 1}), "spans more than"),
        (zipped({"a.csv": ONE, "b.csv.gz": gzip.compress(b"/b")}), "b.csv.gz: it can be read only"),
        (
            zipped({"Pages.csv": "Top pages,Clicks\n", "F.csv": f"F,V\nType,Web\nPage,{TWO}"}),
            "no sheet",
        ),
    ],
    ids=["formula", "sparse", "nested", "filters"],
)
def test_what_a_container_would_hide_is_refused(content, cause):
    with pytest.raises(ValueError, match=cause):
        read(content)


def test_a_workbooks_errors_are_rows_and_its_numbers_are_numbers():
    assert values(cells_workbook({"A1": ONE, "A2": "#REF!", "A3": TWO})) == [ONE, "#REF!", TWO]
    content = workbook("openpyxl", Pages=[*PAGES, ["/text", "1,5"]])
    assert read(content, weight="Clicks", decimal=",").table["Clicks"] == [1.234, 2, 1.5]


def test_a_hostname_column_completes_paths():
    content = "Hostname,Page path,Views\na.example,/,1\nb.example,/b,1\n(not set),/c,1"
    assert values(content) == ["a.example/", "b.example/b", "/c"]


def test_a_password_that_holds_the_separator_stays_hidden(check):
    result = check(
        "URL,Mail\nhttp://me:hunter,two@a.example/,1\nhttp://a.example:81,me@b.example\n"
    )
    assert "hunter" not in result.out
    assert "two" not in result.out
    assert "http://a.example:81,me@b.example" in result.out


def test_a_password_in_an_escaped_url_stays_hidden(check):
    result = check("URL\n/go?to=https%3A%2F%2Fme%3Ahunter%40b.example\n")
    assert "/go?to=https%3A%2F%2Fb.example,true" in result.out


def test_one_line_with_a_comma_is_not_cut_there(tmp_path):
    (tmp_path / "list.txt").write_text("/wiki/Paris, Texas.pdf\n")
    assert robotsfile.read_urls(tmp_path / "list.txt")["url"] == ["/wiki/Paris, Texas.pdf"]


def test_a_second_list_or_an_unread_one_is_no_pass(check, cli):
    assert "only once" in check("/a", "--urls", "other.csv").err
    assert cli("lint", "robots.txt", "--diff", "--urls", "-", stdin="URL\n#N/A\n/a").returncode == 2
    assert cli("lint", "robots.txt", "--diff", "--urls", "-", stdin="/a").returncode == 0


def test_two_sites_on_a_line_are_no_title(cli):
    assert values("a.example b.example\nc.example", of_sites=True) == [
        "a.example b.example",
        "c.example",
    ]
    assert cli("audit", "--sites", "-", stdin="127.0.0.1 127.0.0.2").returncode == 2


def test_a_weight_is_found_under_a_heading_with_spaces(cli, tmp_path):
    (tmp_path / "pages.csv").write_text("Page, Clicks \n/a, 7\n")
    (tmp_path / "old.txt").write_text("")
    result = cli(
        "diff",
        "old.txt",
        "-",
        "--urls",
        "pages.csv",
        "--weight",
        "Clicks",
        stdin="User-agent: *\nDisallow: /a",
    )
    assert (result.returncode, "7 of 7" in result.out) == (1, True)


def test_the_fuzz_target_reaches_every_reader():
    target = runpy.run_path(str(Path(__file__).parent / "fuzz" / "lists.py"))
    assert target["read"](b"URL,Clicks\nhttps://a.example/,3\n") == 4
