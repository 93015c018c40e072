"""The problems of a list's rows stay with them through copies, slices and joins."""

import copy
import io
import pickle

import pytest
import robotsfile
from robotsfile import RobotsFile, Table, read_urls

ROBOTS = RobotsFile("User-agent: *\nDisallow: /*.pdf$")


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "urls.txt").write_text(text)
        return read_urls(tmp_path / "urls.txt")

    return read


@pytest.fixture(params=["/a.pdf,Manual", "/a.pdf The manual"])
def urls(request, read):
    return read(f"{request.param}\n/b\n/c /d\n")


def saved_and_read(table, read):
    table.write(text := io.StringIO(), "csv")
    return read(text.getvalue())


@pytest.mark.parametrize(
    "remake",
    [
        lambda table, _: copy.copy(table),
        lambda table, _: pickle.loads(pickle.dumps(table)),
        lambda table, _: table[::-1][::-1],
        lambda table, _: Table.concat([table[:1], table[1:]]),
        lambda table, read: Table.concat([table, read("/e")])[:3],
        saved_and_read,
    ],
)
def test_a_row_keeps_its_reason(urls, read, remake):
    table = remake(urls, read)
    verdicts = ROBOTS.check_many(table, "a")
    assert verdicts["reason"] == ["ambiguous-url", "no-matching-rule", "several-urls"]
    assert not verdicts.complete
    assert ROBOTS.can_fetch_many(table, "a") == [None, True, None]
    assert ROBOTS.can_fetch_many(table, ["a", "b", "c"]) == [None, True, None]
    assert ROBOTS.compare_many(table, "a,b")["b"] == [None, True, None]
    assert robotsfile.diff("", ROBOTS, urls=table).unjudged == 2


def test_no_result_passes_an_ambiguous_row(urls):
    for result in (ROBOTS.coverage(urls[:1], "a"), ROBOTS.diagnostics(urls[:1])):
        assert not result.complete
        assert "ambiguous-url" in [note.code for note in result.notes]


def test_a_doubt_that_changes_no_verdict_is_no_problem(read):
    urls = read("/a,b.html\n/c")
    assert ROBOTS.check_many(urls, "a").complete
    assert robotsfile.diff(ROBOTS, ROBOTS.block("*", "/x"), urls=read("/a.pdf,Manual")).complete
