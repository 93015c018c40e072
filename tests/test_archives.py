"""Stored files: WARC, `--archive`, and the recipes for pipelines."""

import gzip
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import brotli
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner
from robotsfile import RobotsSet, read_captures
from robotsfile.cli import main
from warcs import BLOCKS_A, CHALLENGE, record, revisit

pytestmark = pytest.mark.filterwarnings("ignore:.*(damaged record|revisit)")
EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture
def load(tmp_path):
    def from_warc(*archives):
        paths = [tmp_path / f"{number}.warc.gz" for number in range(len(archives))]
        for path, records in zip(paths, archives, strict=True):
            path.write_bytes(b"".join(records))
        return RobotsSet.from_warc(paths)

    return from_warc


def reason(sites, host="a.example"):
    return sites.check_many([f"https://{host}/a"], "a")["reason"][0]


TO_B = {"Location": "https://b.example/robots.txt"}
CHUNKED = b"5\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n" % (BLOCKS_A[:5], len(BLOCKS_A) - 5, BLOCKS_A[5:])
CASES = {
    "plain": ([record("a.example", packed=False)], "rule"),
    "packed whole": ([gzip.compress(record("a.example", packed=False) * 2)], "rule"),
    "chunked": ([record("a.example", body=CHUNKED, Transfer_Encoding="chunked")], "rule"),
    "gzip": ([record("a.example", body=gzip.compress(BLOCKS_A), Content_Encoding="gzip")], "rule"),
    "bad brotli": (
        [record("a.example", body=b"\x1b\x00\xf8", Content_Encoding="br")],
        "unreachable",
    ),
    "cut": ([record("a.example", body=b"User", warc={"WARC-Truncated": "time"})], "unreachable"),
    "missing": ([record("a.example", 404)], "no-robots-file"),
    "redirect": ([record("b.example"), record("a.example", 301, b"", **TO_B)], "rule"),
    "relative": ([record("a.example", 302, Location="/r"), record("https://a.example/r")], "rule"),
    "lost target": ([record("a.example", 301, b"", **TO_B)], "unreachable"),
    "loop": (
        [record("a.example", 301, **TO_B), record("b.example", 301, **TO_B)],
        "no-robots-file",
    ),
    "loop and file": (
        [
            record("a.example"),
            record("a.example", 302, Location="")
            + record("a.example", 302, Location="/robots.txt"),
        ],
        "rule",
    ),
    "part": ([record("a.example", 206, b"User", Content_Range="bytes 0-3/26")], "unreachable"),
    "HTTP/2": (
        [record("a.example", protocol="HTTP/2")],
        "rule",
    ),
    "revisit": ([revisit("a.example"), record("b.example"), record("a.example", body=b"")], "rule"),
    "latest": ([record("a.example", day=2), record("a.example", body=b"")], "rule"),
    "latest good": ([record("a.example"), record("a.example", 503, day=2)], "rule"),
    "then refused": ([record("a.example"), record("a.example", 403, day=2)], "rule"),
    "then a challenge": ([record("a.example"), record("a.example", body=CHALLENGE, day=2)], "rule"),
    "then sent to a challenge": (
        [
            record("a.example"),
            record("a.example", 302, day=2, Location="/wait"),
            record("https://a.example/wait", body=CHALLENGE, day=2),
        ],
        "rule",
    ),
    "then sent to a page that is not there": (
        [
            record("a.example"),
            record("a.example", 302, day=2, Location="/blocked?next=/robots.txt"),
            record("https://a.example/blocked?next=/robots.txt", 404, day=2),
        ],
        "rule",
    ),
    "then gone": ([record("a.example"), record("a.example", 410, day=2)], "no-robots-file"),
    "later by its offset": (
        [
            record("a.example", warc={"WARC-Date": "2026-01-01T23:00:00-05:00"}),
            record("a.example", body=b"", day=2),
        ],
        "rule",
    ),
    "revisit by URL and date": (
        [
            revisit("a.example", None, of="b.example"),
            record("b.example"),
            record("b.example", 404, day=2),
        ],
        "rule",
    ),
    "revisit of a redirect": (
        [
            revisit("a.example", b"", of="c.example"),
            record("c.example", 301, b"", **TO_B),
            record("b.example"),
        ],
        "rule",
    ),
    "folded": (
        [
            record("a.example", 301, packed=False, Location="\r\n\thttps://b.example/robots.txt"),
            record("b.example", packed=False).replace(b"WARC-Type: ", b"WARC-Type:\r\n "),
        ],
        "rule",
    ),
    "zstd": ([pa.compress(record("a.example", packed=False), "zstd", asbytes=True)] * 2, "rule"),
    "brotli": (
        [record("a.example", body=brotli.compress(BLOCKS_A), Content_Encoding="br")],
        "rule",
    ),
    **{
        f"stored decoded under {coding}": ([record("a.example", Content_Encoding=coding)], "rule")
        for coding in ("gzip", "br", "zstd", "deflate")
    },
    "other scheme": ([record("http://a.example/robots.txt")], "unknown-site"),
    "other page": ([record("https://a.example/x/robots.txt"), record("b.example")], "unknown-site"),
}


@pytest.mark.parametrize("name", CASES)
def test_what_an_archive_says_of_a_site(load, name):
    records, expected = CASES[name]
    together, apart = load(records), load(*([one] for one in records))
    assert (reason(together), reason(apart), together.notes) == (expected, expected, ())


@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.parametrize("damage", [lambda one: one[:-40], lambda one: one[:-60] + b"\xff" * 200])
def test_a_damaged_record_is_counted_and_the_rest_are_read(load, packed, damage):
    first, second, third = (record(f"{host}.example", packed=packed) for host in "abc")
    sites = load([first, damage(second), third], [first, third[:-20]])
    assert [reason(sites, f"{host}.example") for host in "abc"] == ["rule", "unknown-site", "rule"]
    assert "2 damaged records" in sites.notes[0]
    assert not sites.check_many(["https://a.example/"], "a").complete


def test_what_is_no_archive_is_refused(load):
    with pytest.raises(ValueError, match="holds no WARC record"):
        load([BLOCKS_A])
    with pytest.raises(FileNotFoundError):
        RobotsSet.from_warc("absent.warc.gz")


def test_an_archive_with_no_robots_file_is_refused(load, tmp_path):
    with pytest.raises(ValueError, match=r"there is no robots\.txt in .*0\.warc\.gz"):
        load([record("https://a.example/page")])
    with pytest.raises(ValueError, match=r"there is no robots\.txt in the table"):
        RobotsSet(read_captures(tmp_path / "0.warc.gz"))


@pytest.mark.parametrize("dropped", [b"WARC-Block-Digest", b"WARC-Payload-Digest"])
def test_a_record_that_fails_its_digest_allows_nothing(load, dropped):
    whole = re.sub(dropped + b".*\n", b"", record("a.example", packed=False))
    assert load([whole]).complete
    sites = load([whole.replace(b"Disallow", b"Dxsallow")])
    assert (reason(sites), "1 damaged record" in sites.notes[0]) == ("unreachable", True)


def test_a_file_that_is_read_in_parts_loses_no_record(load):
    filler = BLOCKS_A * 4000
    records = [record(f"{number}.example", body=filler, packed=False) for number in range(50)]
    sites = load(records)
    assert (len(sites), sites.complete) == (50, True)


@pytest.mark.skipif(not shutil.which("wget"), reason="it needs Wget")
def test_what_wget_writes_is_read(serve, tmp_path):
    server = serve({"/robots.txt": BLOCKS_A})
    for name, option in (("first", "--warc-cdx"), ("again", "--warc-dedup=first.cdx")):
        command = ["wget", "-q", "-O", "body", f"--warc-file={name}", option]
        subprocess.run([*command, f"{server.url}/robots.txt"], cwd=tmp_path, check=True)
    paths = sorted(tmp_path.glob("*.warc.gz"))
    assert read_captures(paths)["body"] == [None, BLOCKS_A]
    sites = RobotsSet.from_warc(paths)
    assert (sites.can_fetch(f"{server.url}/a", "a"), sites.notes) == (False, ())


@pytest.fixture
def sample(tmp_path):
    subprocess.run([sys.executable, EXAMPLES / "sample_data.py"], cwd=tmp_path, check=True)
    return tmp_path


USABLE = [False, True, False, False, True, None]


@pytest.mark.slow
@pytest.mark.parametrize("archive", ["robots.warc.gz", "robots.parquet"])
def test_parquet_to_parquet_keeps_the_columns(cli, sample, archive):
    urls = pq.read_table(sample / "urls.parquet")["url"].to_pylist() * 30_000
    table = pa.table({"tags": [[1]] * len(urls), "url": urls, "allowed": range(len(urls))})
    pq.write_table(table, sample / "in.parquet")
    options = ("--archive", archive, "-a", "GPTBot,CCBot", "--use", "ai-train")
    result = cli("check", "--urls", "in.parquet", *options, "-o", "out.parquet")
    written = pq.read_table(sample / "out.parquet")
    assert (result.returncode, "30,000 URLs" in result.err) == (1, True)
    assert written.select(range(3)) == pq.read_table(sample / "in.parquet")
    assert written["robots_allowed"].to_pylist() == USABLE * 30_000


def test_a_failed_run_leaves_the_old_output(cli, sample):
    (sample / "out.parquet").write_text("old")
    (sample / "urls.parquet").write_bytes((sample / "urls.parquet").read_bytes()[:-9])
    result = cli(
        "check", "--urls", "urls.parquet", "--archive", "robots.parquet", "-o", "out.parquet"
    )
    assert (result.returncode, (sample / "out.parquet").read_text()) == (2, "old")


def test_a_list_against_an_archive(cli, sample):
    options = ("--archive", "robots.warc.gz", "-a", "CCBot", "--use", "ai-train", "-f", "json")
    result = cli("check", "--urls", "-", *options, stdin="blog.example/\nother.example/")
    assert [row["reason"] for row in json.loads(result.out)["rows"]] == [
        "use-refused",
        "unknown-site",
    ]
    assert cli("check", "--urls", "-", *options, stdin="other.example/").returncode == 2
    assert cli("check", "--urls", "-", *options, stdin="wiki.example/").returncode == 0


def test_audit_reads_an_archive(cli, sample):
    options = ("--archive", "robots.warc.gz", "-a", "GPTBot", "-f", "json")
    rows = json.loads(cli("audit", *options).out)["rows"]
    assert [row["access"] for row in rows] == ["all", "none", "some", "all"]
    result = cli("audit", "other.example", *options)
    assert (result.returncode, json.loads(result.out)["complete"]) == (2, False)


@pytest.mark.slow
def test_the_datatrove_example_in_a_pipeline(sample, monkeypatch):
    pytest.importorskip("datatrove")
    from datatrove.executor import LocalPipelineExecutor
    from datatrove.pipeline.readers import ParquetReader
    from datatrove.pipeline.writers import JsonlWriter
    from datatrove_filter import RobotsFilter

    urls = pq.read_table(sample / "urls.parquet")["url"]
    pq.write_table(pa.table({"text": urls, "url": urls}), sample / "documents")
    monkeypatch.chdir(sample)
    steps = [
        ParquetReader(str(sample), glob_pattern="documents*"),
        RobotsFilter(["robots.warc.gz"]),
        JsonlWriter("kept", compression=None),
    ]
    counts = LocalPipelineExecutor(steps, logging_dir="logs").run().stats[1]
    kept = [
        json.loads(line)["text"] for line in (sample / "kept/00000.jsonl").read_text().splitlines()
    ]
    assert kept == urls.filter(USABLE).to_pylist()
    assert (counts["dropped_opted_out"].total, counts["dropped_no_verdict"].total) == (3, 1)


def test_a_revisit_of_a_record_that_is_not_there_is_counted(load):
    sites = load([record("a.example", body=b""), revisit("a.example")])
    assert "the body of 1 revisit is in a record that the archive lacks" in sites.notes[0]
    assert not RobotsSet(sites.to_table()).complete
    assert load([record("a.example", body=b""), revisit("https://a.example/logo.png")]).complete


def test_an_input_is_never_overwritten(cli, sample):
    before = (sample / "robots.parquet").read_bytes()
    for command in (["audit"], ["check", "--urls", "urls.parquet"]):
        result = cli(*command, "--archive", "robots.parquet", "-o", "./robots.parquet")
        assert (result.returncode, (sample / "robots.parquet").read_bytes()) == (2, before)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [pa.string(), pa.binary(), pa.dictionary(pa.int32(), pa.string())])
def test_parquet_cells_are_read_and_shown_as_any_others(cli, sample, kind):
    urls = [
        "https://me:pw@wiki.example/",
        "wiki.example/ https://news.example/",
        None,
        "news.example/é",
    ]
    pq.write_table(pa.table({"url": pa.array(urls).cast(kind)}), sample / "in")
    cli(
        "check",
        "--urls",
        "in",
        "--archive",
        "robots.parquet",
        "--use",
        "ai-train",
        "-o",
        "o.parquet",
    )
    written = pq.read_table(sample / "o.parquet")
    assert (written["url"].type, written["allowed"].to_pylist()) == (
        kind,
        [True, None, None, False],
    )
    assert written["url"].cast(pa.string()).to_pylist() == ["https://wiki.example/", *urls[1:]]


def test_documents_that_start_with_a_url_are_no_url_column(cli, sample):
    pq.write_table(
        pa.table({"text": ["https://wiki.example/ is a fine site"], "id": [1]}), sample / "in"
    )
    assert "--column" in cli("check", "--urls", "in", "--archive", "robots.parquet").err


def test_a_null_in_parquet_is_a_row_with_no_verdict(cli, sample):
    pq.write_table(pa.table({"url": ["https://wiki.example/", None]}), sample / "in")
    result = cli("check", "--urls", "in", "--archive", "robots.parquet")
    assert (result.returncode, "missing-url" in result.out) == (2, True)


def test_each_shard_is_read_by_itself_and_the_lists_own_columns_stay(cli, tmp_path):
    import pandas as pd

    def write(name, index=None, **columns):
        pd.DataFrame(columns, index).to_parquet(tmp_path / f"{name}.parquet")

    write("a", site=pd.Categorical(["a.example"]), body=[""], status=["503"])
    write("b", site=["b.example"], body=[b""], status=[200])
    write("c", site=["c.example"], body=[""], status_code=[503])
    write("urls", [7, 9], url=["https://a.example/", "https://b.example/"], allowed=[True, True])
    command = ["check", "--urls", "urls.parquet", "-o", "out.parquet", "--archive", "a.parquet"]
    for others, verdicts in ((["b.parquet"], [False, True]), ([], [False, None])):
        assert "'robots_allowed'" in cli(*command, *others).err
        judged = pd.read_parquet(tmp_path / "out.parquet")["robots_allowed"]
        assert list(judged.items()) == list(zip([7, 9], verdicts, strict=True))
    assert "c.parquet: if the column 'status_code'" in cli(*command, "c.parquet").err
    assert "--urls takes one file" in cli(*command, "urls.parquet").err


def test_a_damaged_archive_warns_a_program_that_reads_no_notes(tmp_path):
    (tmp_path / "cut.warc.gz").write_bytes(record("https://a.example/robots.txt") * 2 + b"\x1f\x8b")
    with pytest.warns(UserWarning, match="1 damaged record"):
        RobotsSet.from_warc(tmp_path / "cut.warc.gz")


def test_pyarrows_threads_never_hold_a_python_file(sample, monkeypatch):
    """To drop one while Python exits would abort the process, in a few runs of a hundred."""
    sources_read = []

    class WatchedFile(pq.ParquetFile):
        def __init__(self, source, **options):
            super().__init__(source, **options)
            self.source = source

        def read(self):
            sources_read.append(type(self.source))
            return super().read()

    monkeypatch.setattr(pq, "ParquetFile", WatchedFile)
    result = CliRunner().invoke(main, ["audit", "--archive", str(sample / "robots.parquet")])
    assert (result.exit_code, sources_read) == (0, [pa.OSFile])
