"""What every result has: completeness, typed notes, each format, and pickles."""

import copy
import csv
import inspect
import io
import json
import pickle
import pickletools
import re
import shutil
import subprocess
import sys
from datetime import time
from pathlib import Path

import demo_site
import pytest
import robotsfile
from loopback import RULES, Answer
from robotsfile import RobotsFile, Table
from robotsfile.cli.output import exit_code

STORED = Path(__file__).with_name("stored")
ROBOTS, DOWN = RobotsFile(RULES), RobotsFile.from_response(503)
STARS = f"User-agent: *\nDisallow: /{'*a' * 40}\nAllow: /{'*b' * 40}*\n"

# How to make it from a site, the codes of its notes, and its exit code.
RESULTS = {
    "file": (lambda _: ROBOTS, [], 0),
    "unreachable file": (lambda _: DOWN, ["robots-unreachable"], 2),
    "verdict": (lambda _: ROBOTS.check("/private", "a"), [], 1),
    "verdict by a web page": (lambda _: RobotsFile("<html>").check("/", "a"), ["html-body"], 0),
    "verdicts": (lambda _: ROBOTS.check_many(["/a", "x"], "a"), ["no-verdict"], 2),
    "comparison": (lambda _: ROBOTS.compare("/a"), [], 0),
    "coverage": (lambda _: ROBOTS.coverage(["x"], "a"), ["undecided", "no-verdict"], 2),
    "findings": (lambda _: RobotsFile("Allow: /").diagnostics(), [], 1),
    "findings past the limit": (
        lambda _: RobotsFile(f"{STARS}Allow: /{'*b' * 40}**").diagnostics(),
        ["work-limit"],
        2,
    ),
    "diff": (lambda _: robotsfile.diff("", RULES, urls=["/private"]), [], 1),
    "diff past the limit": (
        lambda _: robotsfile.diff(STARS, f"{STARS}Allow: /{'*b' * 40}**"),
        ["work-limit"],
        2,
    ),
    "audit": (lambda _: robotsfile.audit({"up": ROBOTS, "down": DOWN}), ["robots-unreachable"], 2),
    "sitemap": (
        lambda url: robotsfile.check_sitemap(f"{url}/gone", "a"),
        ["unreadable-sitemap"],
        2,
    ),
    "page": (lambda url: robotsfile.check_page(url, "a"), [], 0),
    "missing page": (lambda url: robotsfile.check_page(f"{url}/gone", "a"), ["unreadable-page"], 2),
    "report": (
        lambda url: robotsfile.report(url, RULES, ["/private"]),
        ["unreadable-sitemap", "unreadable-page"],
        1,
    ),
    "logs": (
        lambda _: robotsfile.check_logs(STORED.parent.parent / "examples/access.log", RULES),
        ["fields", "browsers", "todays-file", "unverified-agents", "waste"],
        0,
    ),
    "catalogue": (lambda _: robotsfile.crawlers(), [], 0),
}


def written(result, form):
    result.write(stream := io.StringIO(), form)
    return stream.getvalue()


@pytest.mark.parametrize("name", RESULTS)
def test_every_result_says_whether_it_is_complete_in_every_format(name, serve):
    make, codes, code = RESULTS[name]
    result = make(serve({"/": Answer(200, "<img src=a>")}).url)
    assert ([note.code for note in result.notes], exit_code(result)) == (codes, code)
    assert result.complete == (code != 2 and name != "report")
    assert all(isinstance(note, str) and note.level in ("info", "warning") for note in result.notes)

    document = json.loads(written(result, "json"))
    assert (document["complete"], document["notes"]) == (result.complete, list(result.notes))
    heading, *rows = csv.reader(io.StringIO(written(result, "csv")))
    assert (heading, len(rows)) == (result.to_table().columns, len(result.to_table()))
    assert written(result, "html").startswith("<!doctype html>") and written(result, "text")

    for protocol in (0, pickle.HIGHEST_PROTOCOL):
        twin = pickle.loads(pickle.dumps(result, protocol))
        assert json.loads(written(twin, "json")) == document and twin.subject == result.subject
        assert [vars(note) for note in twin.notes] == [vars(note) for note in result.notes]
    assert written(copy.deepcopy(result), "text") == written(result, "text")


def test_a_table_is_not_taken_for_an_audit_by_its_title():
    assert "a" in Table([("x", "text", ["a"])], "Crawler access by site").to_html()


def stored(name):
    """In a process that has imported nothing yet, and then here."""
    code = f"import pickle; pickle.load(open({str(STORED / name)!r}, 'rb'))"
    subprocess.run([sys.executable, "-c", code], check=True)
    return pickle.loads((STORED / name).read_bytes())


def test_pickles_of_the_first_format_still_open():
    robots, verdict, table, groups, findings, changes = stored("format-1.pickle")
    assert (robots.dialect, robots.response.status, len(robots.content)) == ("rfc9309", 200, 296)
    assert (verdict.line, table["allowed"], groups[1].line) == (6, [False, None], 9)
    assert findings[0].code == "rule-outside-group"
    assert {change.url for change in changes} == {"/a"}


def shape(value, path=""):
    """Each field's path, with the kind of value that it has."""
    if isinstance(value, dict):
        return {item for key in value for item in shape(value[key], f"{path}.{key}")}
    if isinstance(value, list):
        return {item for one in value for item in shape(one, path)}
    return set() if value is None else {(path, type(value))}


def test_json_reports_keep_every_field_of_the_first_format(cli, tmp_path):
    site = demo_site.serve()
    shutil.copytree(Path(demo_site.__file__).parent, tmp_path, dirs_exist_ok=True)
    for command, old in json.loads((STORED / "format-1.json").read_text()).items():
        new = json.loads(cli(*command.replace("SITE", site).split(), "--format", "json").out)
        # The only delay in the sample is Googlebot's, which ignores it.
        assert shape(old) - shape(new) <= {(".crawlers.crawl_delay", float)}
        assert new["format_version"] == old["format_version"]


def test_every_class_of_the_first_format_still_opens_and_draws():
    old = stored("format-1-more.pickle")
    assert (old["page"].conflict, old["page"].blocked_resources["kind"]) == (True, ["script"])
    assert (old["row"].line, old["rate"].start_time, old["time"].end_time) == (4, time(1), time(6))
    changes = old["diff"]
    assert (list(changes), changes.records) == (old["changes"], old["records"])
    assert changes.sections == old["sections"] and len(old["plain diff"]) == 2
    results = {name: result for name, result in old.items() if hasattr(result, "to_html")}
    assert all(result.to_html() and repr(result) for result in results.values())
    incomplete = {name for name, result in results.items() if not result.complete}
    assert incomplete == {"audit", "sitemap", "table"}


def test_pickles_of_the_second_format_still_open_and_draw():
    old = stored("format-2.pickle")
    assert (old["file"].response.outage, old["verdict"].line) == ("HTTP 503", 2)
    assert (old["set"].can_fetch("shop.example/private", "a"), old["set"].complete) == (
        False,
        False,
    )
    assert old["comparison"]["allowed"] == [False, True, False, None]
    assert (old["history"]["status"], old["diff"].lost["weight"]) == ([404, 200], [5])
    assert old.pop("client").dialect == "rfc9309"
    assert all(result.to_html() and repr(result) for result in old.values())


def test_pickles_of_reports_changes_and_visits_still_open():
    old = stored("format-2-sites.pickle")
    assert (old["report"].tasks[0].topic, old["report"].traffic["allowed"]) == ("reach", [False])
    assert (old["changes"]["kind"][0], old["crawler"].fallbacks) == ("search-shut-out", ("oldbot",))
    assert (old["visits"]["blocked"], old["visits"].broken_rules["line"]) == ([3, 1, 0], [10, 4])
    assert all(old[name].to_html() for name in ("report", "changes", "visits"))


def test_every_other_class_of_the_second_format_still_opens():
    old = stored("format-2-more.pickle")
    assert (old["row"].line, old["row"]["pattern"], old["rate"].seconds) == (2, "/private", 5)
    assert (old["failures"], old["tasks"]) == (old["verification"].failures, old["report"].tasks)
    assert (old["sections"][0].causes[0].weight, old["records"]) == (4, old["diff"].records)
    assert old["down"].check("/", "a").reason == "unreachable"
    assert all(one.to_html() for one in old.values() if isinstance(one, robotsfile.Result))


def test_pickles_of_the_third_format_still_open():
    old = stored("format-3.pickle")
    # A diff works its effects out anew, for the crawlers that are known by now.
    assert [one.text for one in old["effects"]] == [one.text for one in old["diff"].effects]
    assert old["tasks"] == old["report"].tasks
    assert (old["effects"][0].weight, old["failure"].kind) == (4, "timeout")
    assert all(one.to_html() for one in old.values() if isinstance(one, robotsfile.Result))


def test_a_pickled_report_keeps_its_advice():
    old = stored("format-3-report.pickle")
    assert (old.prepared_by, old.tasks[0].weight) == ("Example Agency", 7_446)
    assert old.edited.can_fetch("/salewa-tent", "a") and "15,083 of 50,011" in repr(old)


def test_a_pickled_set_keeps_its_versions():
    sites = stored("format-3-versions.pickle")
    dates = ["2026-06-01", "2026-12-01"]
    verdicts = sites.compare_many(["https://blog.example/"] * 2, "GPTBot", "ai-train", dates)
    assert (len(sites), verdicts["allowed"]) == (4, [True, False])


class PublicNamesOnly(pickle.Unpickler):
    def find_class(self, module, name):
        assert not module.startswith("robotsfile."), f"{module}.{name} may move"
        return super().find_class(module, name)


@pytest.mark.parametrize("sample", sorted(path.name for path in STORED.glob("*.pickle")))
def test_a_new_pickle_names_no_private_module(sample):
    content = pickle.dumps(pickle.loads((STORED / sample).read_bytes()))
    names = re.findall(r"robotsfile:(\w+)", " ".join(strings_in(content)))
    assert names and set(names) <= set(robotsfile.__all__)
    assert PublicNamesOnly(io.BytesIO(content)).load()


def strings_in(content):
    return [value for _, value, _ in pickletools.genops(content) if isinstance(value, str)]


class OwnTable(Table):
    pass


def test_copies_and_a_users_subclass_keep_their_types():
    for value in (OwnTable([("x", "text", ["a"])]), ROBOTS.diagnostics(), ROBOTS.groups[0]):
        twins = (copy.copy(value), pickle.loads(pickle.dumps(value)))
        assert [(type(twin), list(twin)) for twin in twins] == [(type(value), list(value))] * 2


def test_types_are_at_run_time_what_a_type_checker_is_told():
    assert isinstance(ROBOTS, robotsfile.Result)
    assert isinstance(ROBOTS.check("/", "a"), robotsfile.Result)
    assert isinstance(ROBOTS.rules()[0], robotsfile.Row)
    for name in set(robotsfile.__all__) - {"EditError", "OutOfScopeError"}:
        if inspect.isclass(member := getattr(robotsfile, name)):
            assert f"class {name}" in inspect.getsource(member)


@pytest.mark.parametrize("name", RESULTS)
def test_the_class_of_every_result_is_exported(name, serve):
    kind = type(RESULTS[name][0](serve().url))
    assert getattr(robotsfile, kind.__name__) is kind


@pytest.mark.slow
def test_users_get_real_types(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "user.py").write_text("""
from typing import assert_type
import polars, robotsfile
dialect: robotsfile.Dialect = "google"
robots = robotsfile.RobotsFile("", dialect=dialect)
assert_type(robots.can_fetch_many(["/"], "a"), list[bool | None])
assert_type(robots.can_fetch_many(polars.Series(["/"]), "a"), polars.Series)
assert_type(robots.rules().to_polars(), polars.DataFrame)
assert_type(robots.check("/", "a").notes[0].code, str)
assert_type(robots.check("/", "a").robots, robotsfile.RobotsFile)
assert_type(robots.response, robotsfile.Response | None)
result: robotsfile.Result = robots
""")
    result = subprocess.run(
        [sys.executable, "-m", "mypy", "user.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout
