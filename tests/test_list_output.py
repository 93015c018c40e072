"""What `check --urls` makes of a list's other cells, its totals, and Parquet."""

import csv
import io
import json
import random
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import robotsfile
from loopback import Answer
from robotsfile import RobotsFile, Table

RULES = "User-agent: *\nDisallow: /private\nDisallow: /*.pdf$\n"


@pytest.fixture
def run(cli, tmp_path):
    (tmp_path / "r.txt").write_text(RULES)

    def run(content, *options, command=("check", "-r", "r.txt")):
        if content is not None:
            (tmp_path / "list").write_text(content)
        return cli(*command, "--urls", "list", *options)

    return run


def test_one_unclear_line_among_plain_ones_is_no_pass(run):
    result = run("/a.pdf,Manual\n/b\n/c\n")
    assert (result.returncode, '"/a.pdf,Manual",,,,ambiguous-url' in result.out) == (2, True)
    assert run(None, command=("lint", "r.txt")).returncode == 2


def test_the_users_cells_stay_text_and_numbers_stay_numbers(run):
    result = run("URL,=Title,Change\n/a,=1+1,-12.5\n/b,\x1b[2Jred,+3\n/c,@x,-1+1\n")
    assert [row[1:3] for row in csv.reader(io.StringIO(result.out))] == [
        ["'=Title", "Change"],
        ["'=1+1", "-12.5"],
        ["\\x1b[2Jred", "+3"],
        ["'@x", "'-1+1"],
    ]


@pytest.mark.parametrize(
    "url", ["http:/me:hunter@a.example/", "/go?to=http%3A%2F%2Fme%3Ahunter%40b.example"]
)
def test_no_table_shows_a_password(run, tmp_path, url):
    assert "hunter" not in run(f"URL,Link\n{url},{url}\n", "--column", "1").out
    robots = RobotsFile(RULES)
    for table in (
        robotsfile.read_urls(tmp_path / "list", 1),
        robots.check_many([url], "a"),
        robots.check_many(pa.array([url]), "a"),
    ):
        assert "hunter" not in str(table.to_dicts())


@pytest.mark.parametrize(
    "export",
    [
        "# GA4\nLanding page,Sessions\n/a,5\n(not set),7\n/b,3\n",
        "Page path,Views\n,8,Grand total\n/a,5\n/b,3\n",
        "Page path,Users\n,6\n/a,5\n/b,3\n",
        "Page,Views\n/a,5\n/b,3\n,8\n",
        "Page,Views\n/a,5\n/b,3\nTotal,8\n",
    ],
)
def test_totals_and_unknown_pages_are_counted_in_a_note(run, tmp_path, export):
    result = run(export, "--weight", "2")
    assert (result.returncode, "0 of 8 " in result.err) == (0, True)
    assert "Passed over: 1 row" in result.err
    assert run(None, command=("diff", "r.txt", "r.txt")).returncode == 0
    table = robotsfile.read_urls(tmp_path / "list")
    assert (table["url"], table.complete, table.notes[0].code) == (["/a", "/b"], True, "not-a-page")


@pytest.mark.parametrize(
    "export",
    [
        "Page,Status\n,200\n/a,200\n/b,200\n",
        "Page,Views\n/a,5\n/b,3\n,9\n",
        "Id,URL\n1,/a\n2,/b\n3,\n",
    ],
)
def test_a_missing_url_is_no_total(run, export):
    assert run(export).returncode == 2


@pytest.mark.parametrize("first", ["mybot,private", "mybot page.html", "mybot\tprivate"])
def test_an_expectation_with_no_verdict_is_no_title(cli, tmp_path, first):
    mark = next(mark for mark in ",\t " if mark in first)
    (tmp_path / "r.txt").write_text(RULES)
    (tmp_path / "rows").write_text(f"{first}\n{mark.join(['GPTBot', '/a', 'allowed'])}\n")
    result = cli("verify", "r.txt", "rows")
    assert (result.returncode, "row 1" in result.err) == (2, True)


@pytest.mark.parametrize("remark", ["too slow", "not-a-page", "missing-url"])
def test_a_users_own_problem_column_takes_no_verdict_away(run, tmp_path, remark):
    assert run(f"url,url_problem\n/private,{remark}\n/a,\n").returncode == 1
    table = robotsfile.read_urls(tmp_path / "list")
    assert table["url"] == ["/private", "/a"]
    assert ("url_problem (2)" in table.columns) == (remark == "too slow")


@pytest.mark.parametrize("target", ["private", "?x=1", "../private"])
def test_a_redirect_that_is_no_url_is_no_pass(run, target):
    assert run(f"Address,Redirect URL\n/a,{target}\n/b,-\n").returncode == 2


def test_the_rows_of_one_url_add_up(run):
    export = "Page,Day,Clicks\n/private,1,30\n/private,2,30\n/a.pdf,1,50\n"
    result = run(export, "--weight", "Clicks", "-f", "json")
    totals = json.loads(result.out)["blocked_by_rule"]
    assert [(row["urls"], row["weight"]) for row in totals] == [(1, 60), (1, 50)]
    changes = robotsfile.diff("", RULES, "Googlebot", ["/private"] * 2, [1, 2])
    assert changes.sections[0].causes[0].urls == 1


@pytest.mark.parametrize(
    ("kind", "value", "text"),
    [
        (pa.date32(), 2932897, "10000-01-01"),
        (pa.timestamp("ns"), 1_700_000_000_000_000_001, "2023-11-14 22:13:20.000000001"),
        (pa.list_(pa.date32()), [2932897], "['10000-01-01']"),
        (pa.struct({"end": pa.date32()}), {"end": 2932897}, "{'end': '10000-01-01'}"),
        (pa.map_(pa.int8(), pa.date32()), [(1, 2932897)], "\"[(1, '10000-01-01')]\""),
    ],
)
def test_a_date_that_python_cannot_hold_is_carried_through(tmp_path, kind, value, text):
    (tmp_path / "r.txt").write_text(RULES)
    pq.write_table(pa.table({"url": ["/a"], "until": pa.array([value], kind)}), tmp_path / "list")
    # With pandas at hand, pyarrow would give its timestamps.
    (tmp_path / "pandas.py").write_text("raise ImportError")
    command = [sys.executable, "-m", "robotsfile", "check", "-r", "r.txt", "--urls", "list"]
    assert f"/a,{text},true" in subprocess.check_output(command, cwd=tmp_path, text=True)


def test_site_is_advised_only_for_another_sites_urls(run, serve):
    command = ("check", "-r", serve({"/robots.txt": RULES}).url)
    assert "--site" not in run("url\n/c\nfoo bar\n/d\n", command=command).err
    assert "--site" in run("url\n/c\nhttps://a.example/d\n", command=command).err


def test_a_refusal_is_told_of_the_server_that_gave_it(run, serve):
    staging = serve({"/robots.txt": Answer(403)}).url
    result = run("url\n/c\n", "--site", "a.example", command=("check", "-r", staging))
    assert f"{staging}/robots.txt: robots.txt is refused" in result.err


def test_parquet_and_csv_output_agree(run, tmp_path):
    columns = {"Hostname": ["a.example"] * 2, "Page path": ["/private", "/a /b"], "Views": [1, 2]}
    pq.write_table(pa.table(columns), tmp_path / "list")
    for name in ("o.csv", "o.parquet"):
        assert run(None, "-o", name, "--site", "a.example").returncode == 1
    as_csv = list(csv.DictReader(io.StringIO((tmp_path / "o.csv").read_text())))
    as_parquet = pq.read_table(tmp_path / "o.parquet").to_pylist()
    for rows in (as_csv, as_parquet):
        assert [row["reason"] for row in rows] == ["rule", "several-urls"]
    assert as_parquet[0]["Views"] == 1


def test_any_list_can_be_written_as_parquet(run, tmp_path):
    assert run("URL,Title\n/private,=1\n", "-o", "o.parquet").returncode == 1
    (row,) = pq.read_table(tmp_path / "o.parquet").to_pylist()
    assert (row["Title"], row["allowed"]) == ("=1", False)


def test_a_flipped_bit_in_parquet_is_found_by_its_checksum(tmp_path):
    path = tmp_path / "list"
    pq.write_table(
        pa.table({"url": ["/private"]}), path, compression=None, write_page_checksum=True
    )
    path.write_bytes(path.read_bytes().replace(b"/private", b"/qrivate", 1))
    with pytest.raises(ValueError, match="damaged"):
        robotsfile.read_urls(path)


def test_a_parquet_footer_that_would_abort_pyarrow_is_refused(run, tmp_path):
    pq.write_table(pa.table({"url": ["/private"]}), tmp_path / "list")
    # The schema now says that the column has no nulls, and its statistics count them.
    damaged = (tmp_path / "list").read_bytes().replace(b"%\x02\x18\x03url", b"%\x00\x18\x03url")
    (tmp_path / "list").write_bytes(damaged)
    result = run(None)
    assert (result.returncode, "it is damaged" in result.err) == (2, True)


def test_a_parquet_footer_whose_counts_disagree_is_refused(tmp_path):
    path = tmp_path / "list.parquet"
    pq.write_table(pa.table({"url": [f"/{number}" for number in range(9)]}), path)
    # In the footer's encoding, these bytes are a count of nine. The last is the row group's.
    before, _, after = path.read_bytes().rpartition(b"\x16\x12")
    path.write_bytes(before + b"\x16\x10" + after)
    with pytest.raises(ValueError, match="counts both 9 and 8 rows"):
        robotsfile.read_urls(path)


def shared_text(rows):
    return pa.DictionaryArray.from_arrays(pa.array([0] * rows, pa.int32()), ["/" + "a" * (4 << 20)])


@pytest.mark.parametrize(
    "column",
    [
        lambda: shared_text(3000),
        lambda: pa.ListArray.from_arrays([0, 3000], shared_text(3000)),
        lambda: pa.ListArray.from_arrays([0, 30_000_000], pa.nulls(30_000_000, pa.int8())),
    ],
)
def test_a_small_parquet_file_that_unpacks_to_gigabytes_is_refused(cli, run, tmp_path, column):
    table = pa.table({"body": (body := column()), "site": ["a.example/"] * len(body)})
    pq.write_table(table, tmp_path / "list", compression="zstd", store_schema=False)
    for result in (run(None, "--column", "site"), cli("audit", "--archive", "list")):
        assert (result.returncode, "unpacks to more than the limit" in result.err) == (2, True)


def test_a_table_is_written_as_python_would_write_its_values():
    rng = random.Random(0)
    texts = ["".join(rng.choices('ab ,"\\\n\x00é😀', k=rng.randrange(20))) for _ in range(9000)]
    numbers = [rng.choice([None, 0.0, -2.5, 1e20, 1 / 3, 7.0]) for _ in texts]
    table = Table([("text", "text", texts), ("label", "category", texts), ("x", "float", numbers)])
    table.write(written := io.StringIO(), "json")
    assert json.loads(written.getvalue())["rows"] == table.to_dicts()
    table.write(written := io.StringIO(), "csv")
    rows = list(csv.reader(io.StringIO(written.getvalue())))[1:]
    assert [row[0] for row in rows] == list(map(robotsfile._core.escape_for_display, texts))
    assert [float(row[2]) if row[2] else None for row in rows] == numbers


@pytest.mark.parametrize("seed", range(40))
def test_a_diff_loses_no_row_by_sifting_its_list(seed):
    rng = random.Random(seed)
    paths = ["/", "/a", "/a/b", "/b", "/b.pdf", "/c?x=1"]
    names = ["*", "Googlebot", "GPTBot", "ChatGPT-User", "other"]

    def text():
        rules = [f"{key}: {path}" for key in ("Allow", "Disallow") for path in [*paths, "/*.pdf"]]
        groups = ([f"User-agent: {name}", *rng.sample(rules, 2)] for name in rng.sample(names, 3))
        return "\n".join(line for group in groups for line in group) + "\n"

    shared = text()
    old, new = RobotsFile(shared + text()), RobotsFile(shared + text())
    changes = robotsfile.diff(old, new, names, paths, [1] * len(paths))
    flips = {
        (name, path)
        for name in names
        for path in paths
        if old.can_fetch(path, name) != new.can_fetch(path, name)
    }
    assert {(change.user_agent, change.url) for change in changes} == flips


def test_stacked_logs_keep_their_broken_rules(tmp_path):
    line = '1.2.3.4 - - [01/Jan/2026:00:00:00 +0000] "GET /private HTTP/1.1" 200 1 "-" "{}/1.0"\n'
    parts = []
    for name in ("GPTBot", "CCBot"):
        (tmp_path / name).write_text(line.format(name))
        parts.append(robotsfile.check_logs(tmp_path / name, RobotsFile(RULES)))
    assert Table.concat(parts).broken_rules["crawler"] == ["GPTBot", "CCBot"]
    assert len(Table.concat([parts[0][:1], parts[0][1:]]).broken_rules) == 1


def test_no_advice_keeps_the_most_valuable_url_blocked(run, serve):
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /*?\n", "/": "<p>Shoes</p>"}).url

    def advice(filtered, paged):
        rows = f"url,Clicks\n/,900\n/a?colour=red,{filtered}\n/a?page=2,{paged}\n"
        return " ".join(run(rows, "--weight", "Clicks", command=("lint", site)).out.split())

    assert "Disallow: /*?colour=" in advice(filtered=1, paged=300)
    assert "Disallow: /*?colour=" not in advice(filtered=300, paged=1)


def test_parquet_keeps_no_password_in_any_column_of_text(cli, tmp_path):
    url = "https://name:secret@shop.example/a"
    came_from = pa.array([f"see {url}", "me@shop.example"]).dictionary_encode()
    pq.write_table(pa.table({"url": [url, url], "from": came_from}), tmp_path / "in.parquet")
    (tmp_path / "robots.txt").touch()
    cli("check", "--urls", "in.parquet", "-r", "robots.txt", "-o", "out.parquet")
    written = pq.read_table(tmp_path / "out.parquet")["from"]
    assert written.to_pylist() == ["see https://shop.example/a", "me@shop.example"]
    assert written.type == came_from.type
