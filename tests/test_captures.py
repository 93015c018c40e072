"""Captures as rows, the versions of a site over time, and the recipes for clusters."""

import ast
import os
import pickle
import re
import shutil
import subprocess
import sys
from collections import Counter
from datetime import UTC, date, datetime, timedelta, timezone
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from loopback import Answer
from robotsfile import Client, RobotsFile, RobotsSet, Table, read_captures
from warcs import BLOCKS_A, CHALLENGE, OPTS_OUT, record, write_crawl

EXAMPLES = Path(__file__).parent.parent / "examples"
URL = "https://a.example/a"


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    return write_crawl(tmp_path_factory.mktemp("crawl"))


def reasons(sites, urls, at=None):
    return sites.compare_many(urls, "ai-training", "ai-train", at, reason=True)["reason"]


def through_parquet(table, folder):
    pq.write_table(pa.table(table), folder / "rows.parquet")
    return pq.read_table(folder / "rows.parquet")


MERGES = {
    "Table": lambda parts, _: Table.concat(parts[::-1]),
    "pandas": lambda parts, _: pd.concat(one.to_pandas() for one in parts).sample(frac=1),
    "Polars": lambda parts, _: pl.concat(one.to_polars() for one in parts).reverse(),
    "Parquet": lambda parts, folder: through_parquet(Table.concat(parts), folder),
    "pickles, twice": lambda parts, _: Table.concat(pickle.loads(pickle.dumps(parts * 2))),
}


@pytest.mark.parametrize("merge", MERGES)
def test_rows_that_are_read_apart_give_what_one_load_gives(crawl, merge, tmp_path):
    paths, pages = crawl
    whole = RobotsSet.from_warc(paths)
    merged = RobotsSet(MERGES[merge]([read_captures(path) for path in paths], tmp_path))
    assert merged.versions().to_dicts() == whole.versions().to_dicts()
    assert reasons(merged, pages["url"], pages["date"]) == reasons(whole, *pages.values())
    assert len(set(reasons(whole, *pages.values()))) == 10


def test_a_date_gives_what_the_captures_up_to_it_give(crawl):
    paths, pages = crawl
    rows = read_captures(paths).to_polars()
    sites = pickle.loads(pickle.dumps(RobotsSet(rows)))
    for day in (3, 9, 15):
        moment = datetime(2026, 1, day, tzinfo=UTC)
        earlier = RobotsSet(rows.filter(pl.col("seen") <= moment))
        verdicts = sites.can_fetch_many(pages["url"], "a", at=moment)
        assert verdicts == earlier.can_fetch_many(pages["url"], "a")
        assert verdicts == sites.check_many(pages["url"], "a", at=moment)["allowed"]


def test_nothing_is_resolved_in_the_rows(tmp_path):
    (tmp_path / "one").write_bytes(record("HTTPS://A.example:443/robots.txt", 301, Location="/r#x"))
    (row,) = read_captures(tmp_path / "one")
    moment = datetime(2026, 1, 1, tzinfo=UTC)
    assert row[:5] == ("https://a.example/robots.txt", moment, 301, "https://a.example/r", None)


def test_damage_is_in_the_rows_so_that_no_frame_loses_it(tmp_path):
    (tmp_path / "cut").write_bytes(record("a.example") + record("b.example")[:-30])
    rows = read_captures(tmp_path / "cut")
    for table in (rows, rows.to_pandas()):
        with pytest.warns(UserWarning, match="1 damaged record could not be read, the first in"):
            assert [note.code for note in RobotsSet(table).notes] == ["damaged-record"]


def test_a_body_that_was_cut_for_one_dialect_is_not_whole_in_the_other(tmp_path):
    (tmp_path / "long").write_bytes(record("a.example", body=b"#\n" * 300_000 + BLOCKS_A))
    for dialect, reason in (("google", "unreachable"), ("rfc9309", "rule")):
        sites = RobotsSet(read_captures(tmp_path / "long", dialect), "rfc9309")
        assert reasons(sites, [URL]) == [reason]


def test_many_sites_that_lead_to_one_changing_file_share_its_versions():
    count = 20_000
    target = "https://host.example/robots.txt"
    rows = {
        "url": [f"https://{number}.example/robots.txt" for number in range(count)]
        + [target] * count,
        "seen": pa.array([0] * count + list(range(count)), pa.timestamp("s")),
        "status": [301] * count + [200] * count,
        "location": [target] * count + [None] * count,
        "body": [None] * count + [f"User-agent: *\nDisallow: /{day}$" for day in range(count)],
    }
    at = pa.array([7, 8], pa.timestamp("s"))
    verdicts = RobotsSet(pa.table(rows)).can_fetch_many(["https://5.example/7"] * 2, "a", at)
    assert verdicts == [False, True]


@pytest.fixture
def dated():
    """It allowed all, then opted out, and then put up a wall."""
    return RobotsSet(
        pa.table(
            {
                "site": ["a.example"] * 5,
                "seen": [
                    "2026-09-01",
                    "2026-03-01T02:00:00+02:00",
                    "2026-01-01",
                    "2026-10-01",
                    "2026-02-01",
                ],
                "status": [403, 200, 200, 200, 200],
                "body": [None, OPTS_OUT, b"", CHALLENGE, b""],
            }
        )
    )


MARCH = datetime(2026, 3, 1)
MOMENTS = [datetime(2025, 12, 31), MARCH - timedelta(seconds=1), MARCH, None]
COLUMNS = {
    "list": lambda: MOMENTS,
    "text": lambda: pa.array([one and one.isoformat() + "Z" for one in MOMENTS]),
    "Arrow": lambda: pa.chunked_array([MOMENTS[:1], MOMENTS[1:]], pa.timestamp("ms")),
    "days": lambda: pa.array([one and one.date() for one in MOMENTS]),
    "NumPy": lambda: np.array(MOMENTS, "datetime64[s]"),
    "pandas": lambda: pd.Series(MOMENTS).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
    "pandas objects": lambda: pd.Series(MOMENTS).astype(object),
    "pandas on Arrow": lambda: pd.Series(MOMENTS, dtype=pd.ArrowDtype(pa.timestamp("us"))),
    "Polars": lambda: pl.Series(MOMENTS, dtype=pl.Datetime("ns")),
    "categories": lambda: pl.Series([one and str(one) for one in MOMENTS], dtype=pl.Categorical),
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_each_url_is_judged_as_of_its_own_date(dated, kind):
    verdicts = dated.compare_many([URL] * 4, "GPTBot", "ai-train", COLUMNS[kind](), reason=True)
    assert verdicts["allowed"] == [None, True, False, None]
    assert verdicts["reason"] == ["no-capture-yet", None, "use-refused", "missing-date"]
    assert [note.code for note in verdicts.notes] == ["no-capture-yet", "no-date"]


@pytest.mark.parametrize(
    ("at", "reason"),
    [
        (None, "use-refused"),
        (date(2026, 3, 1), "use-refused"),
        ("2026-02-28", None),
        (datetime(2026, 3, 1, 0, 30, tzinfo=timezone(timedelta(hours=1))), None),
        (pd.Timestamp("2026-03-01"), "use-refused"),
        (np.datetime64("2026-02-15"), None),
    ],
)
def test_one_date_holds_for_all(dated, at, reason):
    assert reasons(dated, [URL], at) == [reason]
    assert dated.get(URL, at).content == (OPTS_OUT if reason else b"")


def test_only_distinct_versions_are_kept_and_a_wall_is_none(dated):
    versions = [(row.site, row.seen.month, row.body) for row in dated.versions()]
    assert versions == [("a.example", 1, b""), ("a.example", 3, OPTS_OUT)]


def test_dates_in_a_lazy_query(dated):
    pages = pl.LazyFrame({"url": [URL] * 4, "date": MOMENTS})
    judged = pages.select(
        dated.compare_many(pl.col("url"), "GPTBot", "ai-train", pl.col("date"), reason=True),
        then=dated.can_fetch_many(pl.col("url"), "a", at="2025-01-01"),
    )
    judged = judged.collect(engine="streaming").unnest("robots")
    assert judged["reason"].to_list() == ["no-capture-yet", None, "use-refused", "missing-date"]
    assert judged["then"].to_list() == [None] * 4


def test_what_is_no_date_is_never_taken_for_one(dated):
    assert reasons(dated, [URL] * 2, ["01/02/2026", 1767312000]) == ["invalid-date"] * 2
    for error, cause, at in [
        (ValueError, "must be a date", "yesterday"),
        (ValueError, "must be a date", 2026),
        (ValueError, "1 rows but 2 dates", [MARCH, MARCH]),
        (TypeError, "must hold dates.*Int64", pa.array([1])),
    ]:
        with pytest.raises(error, match=cause):
            reasons(dated, [URL], at)
    with pytest.raises(ValueError, match="row 1 of the column 'when' is no date"):
        RobotsSet(
            pa.table({"site": ["a.example"] * 2, "body": ["", ""], "when": [None, "x"]}),
            seen="when",
        )


def test_files_with_no_dates_cannot_be_asked_about_one():
    with pytest.raises(ValueError, match="have no dates"):
        RobotsSet({"a.example": ""}).can_fetch_many([URL], "a", at=MARCH)
    with pytest.raises(ValueError, match="needs a RobotsSet"):
        RobotsFile("").can_fetch_many([URL], "a", at=MARCH)


def test_a_row_with_no_date_is_the_oldest_and_holds_at_no_date():
    rows = {"site": ["a.example", "b.example"] * 2, "body": [BLOCKS_A] * 2 + [b"", CHALLENGE]}
    sites = RobotsSet(pa.table(rows | {"seen": [None, None, MARCH, MARCH]}))
    urls = [URL, "https://b.example/a"]
    assert sites.can_fetch_many(urls, "a") == [True, False]
    assert sites.can_fetch_many(urls, "a", at="2026-06-01") == [True, None]
    assert "no date for 2 captures" in sites.notes[0]


def test_the_reason_holds_for_more_crawlers_than_one_pass_takes():
    sites = RobotsSet({"a.example": "User-agent: bot70\nDisallow: /a"})
    crawlers = [f"bot{number}/1" for number in range(80)]
    verdicts = sites.compare_many([URL, "https://a.example/b"], crawlers, reason=True)
    assert (verdicts["allowed"], verdicts["reason"]) == ([False, True], ["rule", None])


def test_a_store_keeps_its_versions(serve, cli, tmp_path):
    server = serve({"/robots.txt": b""})
    url, moments = f"{server.url}/a", []
    for answer in (b"", BLOCKS_A, Answer(403)):
        server.routes["/robots.txt"] = answer
        cli("watch", server.url, "--store", "robots.db")
        moments.append(datetime.now(UTC))
    with Client(store=tmp_path / "robots.db") as client:
        sites = client.snapshot()
    assert sites.can_fetch_many([url] * 3, "a", at=moments) == [True, False, False]
    assert cli("check", "--urls", "-", "--archive", "robots.db", stdin=url).returncode == 1


@pytest.fixture
def cluster_job(crawl, tmp_path):
    """The arguments of a recipe, and the reason that one process gives for each row."""
    paths, pages = crawl
    (tmp_path / "pages").mkdir()
    table = pa.table(pages | {"number": range(len(pages["url"]))})
    for start in range(0, len(table), 200):
        pq.write_table(table.slice(start, 200), tmp_path / f"pages/{start}.parquet")
    expected = reasons(RobotsSet.from_warc(paths), *pages.values())
    return [paths[0].parent / "*.warc.gz", "pages", "kept", "4", "date"], expected


def kept_rows(reasons):
    kept = (None, "no-robots-file", "not-a-robots-file")
    return [number for number, reason in enumerate(reasons) if reason in kept]


@pytest.mark.slow
def test_the_dask_recipe_gives_what_one_process_gives(cluster_job, tmp_path):
    arguments, expected = cluster_job
    command = [sys.executable, EXAMPLES / "dask_filter.py", *arguments]
    out = subprocess.check_output(command, cwd=tmp_path, text=True, timeout=300)
    assert ast.literal_eval(out) == Counter(reason or "allowed" for reason in expected)
    assert sorted(pq.read_table(tmp_path / "kept")["number"].to_pylist()) == kept_rows(expected)
    assert len(list((tmp_path / "kept").iterdir())) == 4


@pytest.mark.slow
def test_the_spark_recipe_gives_what_one_process_gives(cluster_job, tmp_path):
    pytest.importorskip("pyspark", reason="the dependency group spark is not installed")
    if not shutil.which("java"):
        pytest.skip("Spark needs Java")
    arguments, expected = cluster_job
    options = (
        "--master local[2] --conf spark.ui.enabled=false --conf spark.sql.shuffle.partitions=2"
    )
    environment = os.environ | {
        "PYSPARK_PYTHON": sys.executable,
        "PYSPARK_SUBMIT_ARGS": f"{options} pyspark-shell",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
    }
    command = [sys.executable, EXAMPLES / "spark_filter.py", *arguments]
    out = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True, timeout=600)
    assert re.search(f"Kept {len(kept_rows(expected))} of {len(expected)} rows", out)
    assert sorted(pq.read_table(tmp_path / "kept")["number"].to_pylist()) == kept_rows(expected)


def with_garbled_head(tmp_path, url, sound, garbled):
    """An older capture allows everything, and the head of the later record is changed."""
    request, mark, answer = record(url, day=2, packed=False).rpartition(b"WARC/1.0")
    assert sound in answer
    older = record("a.example", body=b"", packed=False)
    (path := tmp_path / "a.warc").write_bytes(
        older + request + mark + answer.replace(sound, garbled)
    )
    return path


@pytest.mark.parametrize("change", [(b"2026-01-", b"2026-O1-"), (b": response", b": respnnse")])
def test_a_record_whose_date_or_type_is_garbled_is_damaged(tmp_path, change):
    with pytest.warns(UserWarning, match="1 damaged record"):
        assert not RobotsSet.from_warc(with_garbled_head(tmp_path, "a.example", *change)).complete


@pytest.mark.parametrize(("url", "kind"), [(URL, b": snapshot"), ("a.example", b": Metadata")])
def test_other_types_of_record_are_no_damage(tmp_path, url, kind):
    assert RobotsSet.from_warc(with_garbled_head(tmp_path, url, b": response", kind)).complete


@pytest.mark.filterwarnings("ignore:.*damaged record")
@pytest.mark.parametrize("rows", [RobotsSet.to_table, RobotsSet.versions])
def test_a_saved_set_still_tells_of_the_damage_in_its_archive(tmp_path, rows):
    paths = [tmp_path / f"{name}.warc.gz" for name in "ab"]
    for path in paths:
        path.write_bytes(record("a.example") + record("b.example")[:-30])
    sites = RobotsSet.from_warc(paths)
    with pytest.warns(UserWarning, match="2 damaged records"):
        loaded = RobotsSet(through_parquet(rows(sites), tmp_path))
    for copy in (loaded, pickle.loads(pickle.dumps(loaded))):
        assert (list(copy), copy.notes, copy.complete) == (list(sites), sites.notes, False)
        assert rows(copy).to_dicts() == rows(sites).to_dicts()
