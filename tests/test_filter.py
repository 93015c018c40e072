"""`robotsfile filter`."""

import csv
import gzip
import io
import json
import os
import subprocess
import sys
import time
from datetime import datetime

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from platforms import OWN_CONSOLE, make_link, press_ctrl_c, unix_only
from robotsfile import Client, read_captures
from warcs import CHALLENGE, OPTS_OUT, record

ROWS = {
    "https://open.example/b": "allowed",
    "https://me:pw@open.example/é": "allowed",
    "https://none.example/": "no-robots-file",
    "https://walled.example/": "not-a-robots-file",
    "https://open.example/a": "rule",
    "https://out.example/": "use-refused",
    "https://down.example/": "unreachable",
    "https://other.example/": "unknown-site",
    "page.html": "invalid-url",
}
URLS = list(ROWS)
KEPT = URLS[:4]
TEXT = 'He said "no".\nhttps://open.example/b,and so on\n' + "more\n" * 1500


@pytest.fixture(autouse=True)
def archive(tmp_path):
    records = [
        record("open.example"),
        record("none.example", 404),
        record("walled.example", body=CHALLENGE),
        record("down.example", 503),
        record("out.example", body=b""),
        record("out.example", body=OPTS_OUT, day=10),
        record("out.example", 403, day=20),
    ]
    (tmp_path / "robots").mkdir()
    (tmp_path / "robots/1.warc.gz").write_bytes(b"".join(records[::2]))
    (tmp_path / "robots/2.warc.gz").write_bytes(b"".join(records[1::2]))
    (tmp_path / "in").mkdir()


@pytest.fixture
def run(cli):
    def filtered(*arguments, shards=("in",), archive=("robots",)):
        result = cli(
            "filter", *shards, "--archive", *archive, "-o", "out", "-f", "json", *arguments
        )
        result.summary = json.loads(result.out) if result.out else None
        return result

    return filtered


def write_shard(path, urls=URLS, **columns):
    path.parent.mkdir(exist_ok=True)
    pq.write_table(pa.table({"url": pa.array(urls, pa.string()), **columns}), path)


def counts(result):
    assert result.summary, result.err
    return {row["reason"]: row["rows"] for row in result.summary["rows"]}


def test_parquet_keeps_its_types_and_the_summary_counts_each_reason(run, tmp_path):
    table = pa.table(
        {
            "tags": [[number] for number in range(len(URLS) + 1)],
            "url": pa.array([*URLS, None]).dictionary_encode(),
            "text": pa.array([TEXT] * (len(URLS) + 1), pa.string_view()),
        }
    )
    table = table.replace_schema_metadata({"huggingface": "{}"})
    pq.write_table(table, tmp_path / "in/a.parquet", compression="zstd")
    result = run()
    written = pq.ParquetFile(tmp_path / "out/a.parquet")
    assert (result.returncode, result.summary["kept"], result.summary["dropped"]) == (0, 4, 6)
    assert counts(result) == dict.fromkeys([*ROWS.values(), "missing-url"], 1) | {"allowed": 2}
    assert written.read().to_pylist() == table.slice(0, 4).to_pylist()
    assert written.schema_arrow == pq.read_schema(tmp_path / "in/a.parquet")
    assert written.schema_arrow.metadata[b"huggingface"] == b"{}"
    assert written.metadata.row_group(0).column(0).compression == "ZSTD"
    assert pl.read_parquet(tmp_path / "out")["url"].to_list() == KEPT


def as_csv(urls, **options):
    writer = csv.writer(text := io.StringIO(), **options)
    writer.writerows([["URL", "text"], *([url, TEXT] for url in urls)])
    return text.getvalue().encode()


def as_json_lines(urls):
    rows = ({"text": TEXT, "n": 1.0e30, "metadata": {"url": url}} for url in urls)
    return "".join(json.dumps(row) + "\r\n" for row in rows).encode()


TEXT_FORMATS = {
    "a.csv": as_csv,
    "semicolons.csv": lambda urls: b"My pages\n" + as_csv(urls, delimiter=";"),
    "a.jsonl": as_json_lines,
    "a.txt": lambda urls: "".join(f"{url}\n" for url in urls).encode(),
    "a.tsv": lambda urls: "".join(f'"Unclosed\t{url}\n' for url in urls).encode(),
}
PACKINGS = {"": None, ".gz": "gzip", ".zst": "zstd"}


@pytest.mark.parametrize("name", TEXT_FORMATS)
def test_the_rows_of_a_text_stay_as_they_were_written(run, tmp_path, name):
    for ending, packing in PACKINGS.items():
        with pa.output_stream(tmp_path / f"in/{name}{ending}", packing) as file:
            file.write(TEXT_FORMATS[name](URLS))
    result = run()
    assert (result.returncode, result.summary["kept"], result.summary["dropped"]) == (0, 12, 15)
    for ending, packing in PACKINGS.items():
        written = pa.input_stream(tmp_path / f"out/{name}{ending}", packing).read()
        assert written == TEXT_FORMATS[name](KEPT)
    assert all(shard["done_before"] for shard in run().summary["shards"])


def test_a_line_that_is_no_json_is_dropped_and_counted(run, tmp_path):
    whole = as_json_lines(KEPT[:1])
    (tmp_path / "in/a.jsonl").write_bytes(whole + b"\n" + whole[:-9] + b'\n{"url": 7}\n{}')
    assert counts(run()) == {"allowed": 1, "not-json": 1, "invalid-url": 1, "missing-url": 1}


def test_each_row_is_judged_as_of_its_date(run, tmp_path):
    dates = ["2025-12-01T00:00:00Z", "2026-01-09T23:00:00Z", "2026-01-09T23:00:00-02:00", "soon"]
    rows = [{"url": "https://out.example/", "date": date} for date in dates]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "in/a.parquet")
    pl.DataFrame(rows).write_csv(tmp_path / "in/a.csv")
    pl.DataFrame(rows).write_ndjson(tmp_path / "in/a.jsonl")
    expected = ["no-capture-yet", "allowed", "use-refused", "invalid-date"]
    assert counts(run("--at-column", "date")) == dict.fromkeys(expected, 3)
    assert counts(run("--at", "2026-01-05")) == {"allowed": 12}
    assert counts(run()) == {"use-refused": 12}
    assert counts(run("--use", "none", "-a", "GPTBot")) == {"allowed": 12}


def test_a_url_and_a_date_inside_a_struct(run, tmp_path):
    rows = [{"text": "a", "metadata": {"url": url, "date": "2026-01-05"}} for url in URLS]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "in/a.parquet")
    assert run("--at-column", "metadata.date").summary["kept"] == 5


def test_only_what_has_changed_is_done_again(run, tmp_path):
    def done_before(*arguments):
        summary = run(*arguments).summary
        assert summary["kept"] == sum(shard["kept"] for shard in summary["shards"]) > 0
        return [shard["done_before"] for shard in summary["shards"]]

    for name in "ab":
        write_shard(tmp_path / f"in/{name}.parquet")
    assert (done_before(), done_before()) == ([False, False], [True, True])
    write_shard(tmp_path / "in/b.parquet", KEPT)
    assert done_before() == [True, False]
    assert done_before("-a", "CCBot") == [False, False]
    (tmp_path / "robots/3.warc.gz").write_bytes(record("none.example", body=OPTS_OUT, day=2))
    assert done_before("-a", "CCBot") == [False, False]
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["a.parquet", "b.parquet"]


def test_a_shard_that_fails_leaves_nothing_and_holds_up_no_other(run, tmp_path):
    write_shard(tmp_path / "in/good.parquet")
    write_shard(tmp_path / "in/empty.parquet", [])
    (tmp_path / "in/cut.parquet").write_bytes((tmp_path / "in/good.parquet").read_bytes()[:-9])
    (tmp_path / "in/cut.jsonl.gz").write_bytes(gzip.compress(as_json_lines(URLS * 900))[:-900])
    (tmp_path / "in/quotes.csv").write_bytes(as_csv(URLS)[:-20])
    (tmp_path / "in/headless.csv").write_bytes(as_csv(URLS, delimiter=";").partition(b"\n")[2])
    (tmp_path / "in/other.jsonl").write_text('{"link": "https://open.example/"}')
    result = run()
    errors = {shard["name"]: shard["error"] for shard in result.summary["shards"] if shard["error"]}
    assert (result.returncode, result.summary["complete"], len(errors)) == (2, False, 5)
    assert "cut short" in errors["cut.jsonl.gz"] and "--column" in errors["other.jsonl"]
    assert "quote" in errors["quotes.csv"] and "cut.parquet" in result.err
    assert sorted(os.listdir(tmp_path / "out")) == ["empty.parquet", "good.parquet"]  # noqa: PTH208


@pytest.mark.parametrize(
    "shards", [["in"], ["in/*/*.parquet"], ["in/x/0.parquet", "in/y/0.parquet"], ["in/**"]]
)
def test_shards_of_one_name_keep_their_folders(run, tmp_path, shards):
    for folder in "xy":
        write_shard(tmp_path / f"in/{folder}/0.parquet")
    (tmp_path / "in/_SUCCESS").touch()
    (tmp_path / "in/README.md").write_text("# Pages")
    result = run(shards=shards, archive=["robots/1.warc.gz", "robots/2.warc.gz"])
    assert [shard["name"] for shard in result.summary["shards"]] == ["x/0.parquet", "y/0.parquet"]
    assert result.summary["kept"] == 8


def test_captures_that_were_saved_serve_as_the_archive(run, tmp_path):
    write_shard(tmp_path / "in/a.parquet")
    read_captures(tmp_path / "robots/1.warc.gz").to_polars().write_parquet(tmp_path / "1.parquet")
    read_captures(tmp_path / "robots/2.warc.gz").to_pandas().to_parquet(tmp_path / "2.parquet")
    for options in ([], ["--at", "2026-01-05"]):
        assert counts(run(*options, archive=["?.parquet"])) == counts(run(*options))


def test_no_file_but_its_own_is_overwritten(cli, run, tmp_path):
    write_shard(tmp_path / "in/a.parquet")
    write_shard(tmp_path / "out/a.parquet", KEPT[:1])
    before = [path.read_bytes() for path in tmp_path.glob("*/a.parquet")]
    assert "is not as this command writes it" in run().err
    for shard in ("in", "in/a.parquet"):
        assert cli("filter", shard, "--archive", "robots", "-o", "in").returncode == 2
    assert [path.read_bytes() for path in tmp_path.glob("*/a.parquet")] == before


def test_a_damaged_archive_is_refused_or_else_told_of_on_every_run(run, tmp_path):
    write_shard(tmp_path / "in/a.parquet", KEPT)
    (tmp_path / "robots/3.warc.gz").write_bytes(record("other.example")[:-30])
    refused = run()
    assert refused.returncode == 2 and "3.warc.gz" in refused.err
    assert not any((tmp_path / "out").iterdir())
    for result in (run("--allow-damage"), run("--allow-damage")):
        assert (result.returncode, result.summary["complete"]) == (0, False)
        assert result.summary["note_kinds"][0] == {"level": "warning", "code": "damaged-record"}
    again = run()
    assert again.returncode == 2 and "--allow-damage" in again.err and not again.out


def test_an_opt_out_that_is_meant_but_malformed_is_honoured(run, tmp_path):
    body = b"User-agent: *\nContent-Signal: search=yes; ai-train=no"
    (tmp_path / "robots/3.warc.gz").write_bytes(record("other.example", body=body))
    write_shard(tmp_path / "in/a.parquet")
    assert counts(result := run())["unclear-opt-out"] == 1
    assert pq.read_table(tmp_path / "out")["url"].to_pylist() == KEPT
    assert (
        "For 1 site, the latest capture is a bot wall or cannot be read"
        in result.summary["notes"][0]
    )


@pytest.mark.parametrize("write", [pl.DataFrame.write_parquet, pl.DataFrame.write_csv])
def test_the_urls_column_is_told_by_its_name_and_never_guessed(run, tmp_path, write):
    rows = pl.DataFrame({"license": KEPT[:1] * 300, "url": [None] * 299 + ["https://out.example/"]})
    write(rows, tmp_path / "in/a")
    write(rows.rename({"url": "target", "license": "link"}), tmp_path / "in/b")
    summary = run().summary
    named, other = summary["shards"]
    assert (summary["kept"], named["url_column"], "--column" in other["error"]) == (0, "url", True)


def test_a_change_in_a_store_that_is_open_is_seen(run, serve, tmp_path):
    server, now = serve({"/robots.txt": [b"", OPTS_OUT]}), time.time()
    write_shard(tmp_path / "in/a.parquet", [f"{server.url}/"])
    make_link(tmp_path / "link.db", "robots.db")
    with Client(store=tmp_path / "robots.db", clock=lambda: now) as client:
        for kept in (1, 0):
            client.robots(server.url)
            assert run(archive=["link.db"]).summary["kept"] == kept
            now += 100_000


def test_the_outputs_of_other_runs_are_neither_lost_nor_passed_over(run, tmp_path):
    write_shard(tmp_path / "in/x/0.parquet")
    write_shard(tmp_path / "in/y/0.parquet", KEPT[:1])
    assert run("--use", "none", "-a", "a", shards=["in/x"]).returncode == 0
    assert "was made from another shard" in run(shards=["in/y"]).err
    summary = run(shards=["in"]).summary
    assert "also has 1 shard from a run with other options" in " ".join(summary["notes"])


def test_the_times_that_spark_writes_stay_as_they_were(run, tmp_path):
    table = pa.table({"url": KEPT[:2], "when": [datetime(1, 1, 1), datetime(2026, 1, 2)]})
    pq.write_table(table, tmp_path / "in/a", use_deprecated_int96_timestamps=True)
    run()
    assert pq.read_table(tmp_path / "out/a", coerce_int96_timestamp_unit="us") == table


def test_what_is_not_supported_is_named(cli, run, tmp_path):
    (tmp_path / "in/a.jsonl.xz").write_bytes(b"\xfd7zXZ\0")
    (tmp_path / "in/b.json").write_text(json.dumps([{"url": KEPT[0]}], indent=1))
    packed, array = (shard["error"] for shard in run().summary["shards"])
    assert "compressed with xz" in packed and "not an array" in array
    for arguments in (["in", "-o", "s3://me:secret@b/"], ["s3://me:secret@b/", "-o", "out"]):
        error = cli("filter", *arguments, "--archive", "robots").err
        assert "s3:// is not read or written" in error and "secret" not in error


@pytest.mark.slow
@pytest.mark.parametrize(
    "stop", ["Ctrl-C", "kill", pytest.param("terminate", marks=unix_only("SIGTERM"))]
)
def test_a_run_that_is_stopped_leaves_no_half_shard(run, tmp_path, stop):
    write_shard(tmp_path / "in/a.parquet", pa.concat_arrays([pa.array(URLS * 1000)] * 600))
    command = [
        sys.executable,
        "-m",
        "robotsfile",
        "filter",
        "in",
        "--archive",
        "robots",
        "-o",
        "out",
    ]
    with subprocess.Popen(
        command, cwd=tmp_path, stderr=subprocess.DEVNULL, **OWN_CONSOLE
    ) as process:
        while not any(tmp_path.glob("out/.*")) and process.poll() is None:
            time.sleep(0.005)
        if stop == "Ctrl-C":
            press_ctrl_c(process)
        else:
            getattr(process, stop)()
    left = [path.suffix for path in (tmp_path / "out").iterdir()]
    assert left == ([".partial"] if stop == "kill" else [])
    assert run().summary["kept"] == 4 * 600_000
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["a.parquet"]


@pytest.mark.parametrize("name", ["b.parquet", "b.jsonl.gz"])
def test_a_shard_that_a_failed_download_left_empty_is_no_pass(run, tmp_path, name):
    write_shard(tmp_path / "in/a.parquet")
    (tmp_path / "in" / name).touch()
    result = run()
    assert result.returncode == 2 and "no bytes" in result.err
    assert not (tmp_path / "out" / name).exists()


@pytest.mark.parametrize(("cut", "end", "code"), [(0, "", 0), (5, "", 2), (5, "\n", 0)])
def test_json_lines_that_end_within_a_line_are_a_cut_download(run, tmp_path, cut, end, code):
    text = "\n".join(json.dumps({"url": url}) for url in KEPT)
    (tmp_path / "in/a.jsonl").write_text(text[: len(text) - cut] + end)
    result = run()
    assert result.returncode == code and ("cut short" in result.err) == bool(code)
    assert (tmp_path / "out/a.jsonl").exists() != bool(code)
