"""URL and site lists, as people really save them."""

import csv
import io
import json

import pytest
from loopback import RULES
from robotsfile.inputs.layout import SITES, URLS
from robotsfile.inputs.sheet import NOT_UTF8, Sheet

VALUES = ["https://a.example/x,y;z", "https://a.example/é"]
ONE, TWO = VALUES
EXPORT = f'Status,Address,Canonical\n200,"{ONE}",https://a.example/\n404,{TWO},https://a.example/\n'


def values(content, kind=URLS, column=None):
    content = content if isinstance(content, bytes) else content.encode()
    return Sheet(io.BufferedReader(io.BytesIO(content)), "list", kind, column).values()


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
        f"Export of https://a.example/,,\n{EXPORT}",
        f"https://a.example/\n{EXPORT}",
        f'sep=;\nKlicks;Seite\n1,5;"{ONE}"\n2;{TWO}',
        f'Klicks;Seite\n1,5;"{ONE}"\n2;{TWO}',
        f"Top pages\tClicks\r\n{ONE}\t1\r\n{TWO}\t2\r\n".encode("utf-16"),
        f'1,"{ONE}"\n2,{TWO}',
    ],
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
    assert values(content, SITES) == ["a.example", "b.example"]


@pytest.mark.parametrize(
    ("content", "column", "cause"),
    [
        ("From,To\n/a,/b", None, "ambiguous.*'From' and 'To'"),
        ("/a,200\n/b,404", None, "add a heading row"),
        ("Name,Age\nx,1", None, "no column holds URLs"),
        ("From,To\n/a,/b", "Target", "no column 'Target'"),
        (b"PK\x03\x04", None, "save it as CSV"),
    ],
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
    (tmp_path / "robots.txt").write_text(RULES)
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
        ["-1", "http://a.example/", "true", "", "", "no-matching-rule", "extra"],
    ]
    assert result.returncode == 2 and result.err.endswith(f"error: {NOT_UTF8}\n")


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
