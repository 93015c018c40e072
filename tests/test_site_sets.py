"""`RobotsSet`, `compare_many` and `origins`."""

import base64
import pickle
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import robotsfile
from hypothesis import given
from hypothesis import strategies as st
from robotsfile import RobotsFile, RobotsSet

BLOCKS_A = "User-agent: *\nDisallow: /a"
ROWS = {
    "site": ["one.example", "https://two.example/x", "three.example", "four.example"],
    "body": [BLOCKS_A, BLOCKS_A, BLOCKS_A, None],
    "status": [200, None, 404, 503],
}
VERDICTS = {
    "http://one.example/a": (False, "rule"),
    "HTTPS://ONE.example:443/b": (True, "no-matching-rule"),
    "https://two.example/a": (False, "rule"),
    "http://two.example/b": (None, "unknown-site"),
    "https://www.one.example/b": (None, "unknown-site"),
    "https://one.example:8443/b": (None, "unknown-site"),
    "https://three.example/a": (True, "no-robots-file"),
    "https://four.example/b": (False, "unreachable"),
    "not a url": (None, "invalid-url"),
    None: (None, "missing-url"),
}
URLS, ALLOWED = list(VERDICTS), [allowed for allowed, _ in VERDICTS.values()]

AGENTS = ["GPTBot", "Googlebot", "Googlebot-Image", "AdsBot-Google", "other"]
lines = st.one_of(
    st.sampled_from([*AGENTS[:3], "*"]).map("User-agent: {}".format),
    st.from_regex(r"(A|Disa)llow: [/*][ab/*é]{0,3}\$?", fullmatch=True),
)
bodies = st.lists(lines, max_size=8).map("\n".join)
hosts = st.sampled_from(["a.example", "b.example", "a.example:81", "bücher.example", "[::1]"])
origins = st.builds("{}://{}".format, st.sampled_from(["http", "https"]), hosts)
urls = st.tuples(origins, st.from_regex(r"/[ab/é?]{0,4}", fullmatch=True), st.sampled_from(AGENTS))


@given(
    st.dictionaries(origins, st.tuples(st.sampled_from([200, 200, 200, 401, 404, 500]), bodies)),
    st.lists(urls, max_size=30),
    st.sampled_from(["google", "rfc9309"]),
)
def test_a_set_answers_as_its_single_files_do(answers, questions, dialect):
    files = {
        site: RobotsFile.from_response(*answer, dialect=dialect) for site, answer in answers.items()
    }
    rows = [(site, status, body) for site, (status, body) in answers.items()]
    table = pd.DataFrame(rows, columns=["site", "status", "body"])
    full, agents = [site + path for site, path, _ in questions], [row[2] for row in questions]

    def single(site, path, agent):
        if site not in files:
            return None, None, "unknown-site"
        verdict = files[site].check(path, agent)
        return verdict.allowed, verdict.line, verdict.reason

    expected = [single(*question) for question in questions]
    for sites in (RobotsSet(files, dialect), RobotsSet(table, dialect)):
        found = sites.check_many(full, agents)
        assert [(row.allowed, row.line, row.reason) for row in found] == expected
        assert list(map(sites.can_fetch, full, agents)) == found["allowed"]
        compared = sites.compare_many(full, AGENTS)
        for agent in AGENTS:
            assert compared[agent] == [single(site, path, agent)[0] for site, path, _ in questions]
        assert compared["allowed"] == [row[2] and all(row[2:]) for row in compared]


def test_real_sites_in_threads_get_googles_verdicts(sites):
    files = RobotsSet({f"site{at}.example": site["content"] for at, site in enumerate(sites)})
    urls, expected = [], []
    for at, site in enumerate(sites):
        paths = RobotsFile("").check_many(site["urls"], "a")
        for index, row in enumerate(paths):
            if row.allowed and len(parts := row.url.split("/", 3)) == 4:
                urls.append(f"https://site{at}.example/{parts[3]}")
                expected.append(str(index) not in site["blocked"])
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(files.can_fetch_many, [pa.array(urls)] * 3, ["Googlebot"] * 3))
    assert len(urls) > 40_000
    assert [column.to_pylist() for column in found] == [expected] * 3


def binary(rows):
    return pa.table(rows).cast(
        pa.schema({"site": pa.large_string(), "body": pa.binary(), "status": pa.int16()})
    )


@pytest.mark.parametrize(
    "load",
    [
        lambda: RobotsSet(pd.DataFrame(ROWS)),
        lambda: RobotsSet(pl.DataFrame(ROWS)),
        lambda: RobotsSet(pa.concat_tables([binary(ROWS)[:1], binary(ROWS)[1:]])),
        lambda: RobotsSet(
            pa.table(ROWS).rename_columns(list("abc")), site="a", body="b", status="c"
        ),
        lambda: RobotsSet(RobotsSet(binary(ROWS)).to_table().to_polars()),
        lambda: pickle.loads(pickle.dumps(RobotsSet(binary(ROWS)))),
    ],
)
def test_each_source_gives_the_same_set(load):
    sites = load()
    table = sites.check_many(URLS, "a")
    assert [(row.allowed, row.reason) for row in table] == list(VERDICTS.values())
    assert (len(sites), table.complete) == (4, False)
    assert {note.code: note.rows for note in table.notes} == {
        "unknown-site": 3,
        "unreachable-sites": 1,
        "no-verdict": 2,
    }
    assert sites.get("http://one.example/x").content == BLOCKS_A.encode()
    assert sites.get("nine.example") is None


def test_the_last_good_row_of_a_site_counts():
    rows = {"site": ["a.example"] * 3, "body": ["", BLOCKS_A, ""], "status": [200, 200, 500]}
    assert RobotsSet(pa.table(rows)).can_fetch_many(["a.example/a", "a.example/b"], "a") == [
        False,
        True,
    ]


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="no column 'site', only 'host'"):
        RobotsSet(pd.DataFrame({"host": [], "body": []}))
    with pytest.raises(ValueError, match="'not a site' is neither"):
        RobotsSet({"not a site": ""})
    with pytest.raises(TypeError, match="from_warc takes paths"):
        RobotsSet("robots.warc.gz")
    with pytest.warns(UserWarning, match="1 row with no site"):
        sites = RobotsSet(pa.table({"site": ["a.example", None], "body": ["", ""]}))
    assert not sites.check_many(["a.example/"], "a").complete
    with pytest.raises(ValueError, match="ai-train"):
        sites.compare_many([], "ai", use="training")
    with pytest.raises(ValueError, match="2 URLs"):
        sites.check_many(["/a", "/b"], ["a"])


def test_a_use_is_refused_by_either_signal():
    sites = RobotsSet(
        {
            "signal.example": "User-agent: *\nContent-Signal: search=yes, ai-train=no\nAllow: /",
            "usage.example": "User-agent: *\nContent-Usage: /a train-ai=n\nAllow: /",
            "own.example": "User-agent: GPTBot\nContent-Signal: ai-train=no\nAllow: /",
        }
    )
    urls = ["signal.example/", "usage.example/a", "usage.example/b", "own.example/"]
    table = sites.compare_many(urls, "GPTBot,CCBot", use="ai-train")
    assert (table["GPTBot"], table["CCBot"]) == (
        [False, False, True, False],
        [False, False, True, True],
    )
    assert all(sites.compare_many(urls, "GPTBot", use="search")["allowed"])
    assert all(sites.compare_many(urls, "GPTBot")["allowed"])


def test_more_crawlers_than_a_word_has_bits():
    names = [f"bot{'x' * length}y" for length in range(150)]
    robots = RobotsFile(
        "".join(f"User-agent: {name}\nDisallow: /{at}$\n" for at, name in enumerate(names))
    )
    table = robots.compare_many([f"/{at}" for at in range(151)], names)
    assert [table[name].index(False) for name in names] == list(range(150))
    assert table["allowed"] == [False] * 150 + [True]


@pytest.mark.parametrize("engine", ["in-memory", "streaming"])
def test_polars_expressions(engine, tmp_path):
    sites, url = RobotsSet(pl.DataFrame(ROWS)), pl.col("url")
    pl.DataFrame({"url": URLS * 999, "agent": "a"}).write_parquet(
        tmp_path / "u", row_group_size=999
    )
    query = pl.scan_parquet(tmp_path / "u").select(
        one=sites.can_fetch_many(url, "a"),
        each=sites.can_fetch_many(url, pl.col("agent")),
        every=sites.compare_many(url, "a,b").struct.field("b"),
    )
    assert query.collect_schema().dtypes() == [pl.Boolean] * 3
    assert query.collect(engine=engine).rows() == [(allowed,) * 3 for allowed in ALLOWED] * 999


def test_origins_have_one_spelling():
    urls = ["HTTP://me:pw@A.example:80/x", "a.example", "https://bücher.example:8443", "/a", None]
    expected = ["http://a.example", "https://a.example", "https://xn--bcher-kva.example:8443"]
    expected += [None, None]
    assert robotsfile.origins(urls) == expected
    assert (
        pl.DataFrame({"u": urls}).select(robotsfile.origins(pl.col("u"))).to_series().to_list()
        == expected
    )
    assert robotsfile.origins(pd.Series(urls, index=list("abcde")))["b"] == expected[1]


def test_slips_that_would_allow_everything_are_refused_or_noted():
    with pytest.warns(UserWarning):
        sites = RobotsSet({"a.example": BLOCKS_A.encode("utf-16")})
    assert "1 site, such as a.example" in sites.check_many(["a.example/a"], "a").notes[0]
    for name in ("ai-training", "GPTBot,CCBot"):
        with pytest.raises(ValueError, match="use compare_many"):
            sites.can_fetch_many(["a.example/"], name)
    with pytest.raises(ValueError, match="'status_code' has the HTTP status"):
        RobotsSet(pd.DataFrame(ROWS).rename(columns={"status": "status_code"}))


def test_a_comparison_keeps_a_pandas_index():
    urls = pd.Series(["one.example/a", "one.example/b"], index=[1, 0])
    allowed = RobotsSet(pl.DataFrame(ROWS)).compare_many(urls, "a").to_pandas()["allowed"]
    assert list(urls[allowed]) == ["one.example/b"]


@pytest.mark.parametrize(
    "mangle",
    [str, base64.b64encode, base64.encodebytes, bytes.hex, lambda one: b" ".join(one.split())],
)
def test_mangled_bodies_are_no_quiet_pass(mangle):
    body = b"User-agent: *\nDisallow: /private/\n" * 3
    files = {f"{number}.example": body + b"#%d" % number for number in range(20)}
    others = RobotsSet(files | {"a.example": mangle(body)})
    assert others.complete and others.notes[0].level == "warning"
    with pytest.warns(UserWarning, match="3 sites, such as a.example"):
        sites = RobotsSet(files | {f"{name}.example": mangle(body) for name in "abc"})
    assert not sites.check_many(["https://a.example/private/"], "bot").complete
