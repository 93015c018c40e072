"""What `watch` says of a file that comes back or keeps switching, and what each alert holds."""

import csv
import io
import json
import pickle
import random
import re
import time

import pytest
import robotsfile
from loopback import RULES, Answer, Clock
from robotsfile import Client
from robotsfile.jobs.watch import run as watching

DAY = 86_400
SECRET = f"{RULES}Disallow: /secret\n"
BLOG = f"{RULES}Disallow: /blog\n"
SHUT = "User-agent: *\nDisallow: /\n"
GONE, DOWN, PAGE = Answer(404), Answer(503), "<!doctype html><p>Just a moment"


@pytest.fixture
def replay(serve, tmp_path, monkeypatch):
    """Runs `watch` once for each answer, by default an hour apart, and gives each result."""
    monkeypatch.setattr(watching, "RETRY_WAITS", ())
    site, clock = serve(), Clock()

    def run(*answers, every=3_600, **options):
        results = []
        with Client(clock=clock) as client:
            for answer in answers:
                site.routes["/robots.txt"] = answer
                clock.now += every
                store = tmp_path / "robots.db"
                results.append(robotsfile.watch(site.url, store, client=client, **options))
        return results

    run.url, run.clock = site.url, clock
    return run


def kinds(results):
    return [kind for result in results for kind in result["kind"]]


@pytest.mark.parametrize("gap", [[GONE], [GONE, PAGE, GONE], [PAGE, GONE, Answer(403)]])
def test_the_same_file_after_a_gap_is_one_quiet_line(replay, gap):
    *_, (back,) = replay(SECRET, *gap, f"# Restored\n{SECRET}")
    assert (back.kind, back.severity, back.lines) == ("file-back", "info", "")
    assert back.change.endswith(", just as it was")


@pytest.mark.parametrize("gap", [[GONE], [GONE, DOWN], [PAGE, GONE]])
def test_a_file_that_returns_without_a_rule_names_it(replay, tmp_path, gap):
    *_, (opened, back, *_) = replay(SECRET, *gap, RULES, every=100 * DAY)
    assert "the removal of 'Disallow: /secret'" in opened.change and "/private" not in opened.change
    assert opened.lines == "line 1: User-agent: *\nline 3 removed: Disallow: /secret"
    assert back.change == "the file is back, but it has changed"
    with Client(store=tmp_path / "robots.db") as client:
        assert client.history(replay.url)[-1].change == f"{opened.change}; {back.change}"


def test_a_closed_site_that_returns_after_a_404_is_no_all_clear(replay):
    *_, back = replay(SHUT, GONE, SHUT)
    assert (back["kind"], back[0].lines) == (
        ["search-shut-out", "file-back"],
        "line 2: Disallow: /",
    )


@pytest.mark.parametrize(
    ("other", "severity", "words"),
    [
        (GONE, "error", "between HTTP 404 and the file"),
        (DOWN, "error", "between an outage (HTTP 503) and the file"),
        (PAGE, "error", "between a web page and the file"),
        (BLOG, "warning", "between 2 versions"),
        (SHUT, "error", "One of them blocks Google"),
        (f"{RULES}Sitemap: http://127.0.0.1/s.xml", "warning", "between 2 versions"),
    ],
)
def test_a_site_that_keeps_switching_is_reported_once_and_so_is_its_end(
    replay, other, severity, words
):
    results = replay(*[RULES, other] * 15)
    (flapping,) = results[4]
    assert (flapping.kind, flapping.severity) == ("flapping", severity)
    assert words in flapping.change and flapping.seen.hour == 2
    assert kinds(results[5:]) == []
    assert all("flapping" in [note.code for note in one.notes] for one in results[5:])
    assert kinds(replay(*[RULES] * 10)) == ["settled"]
    assert replay(RULES)[0].notes == ()


def test_timestamps_and_order_do_not_hide_that_a_few_files_take_turns(replay):
    rng = random.Random(1)
    rules = [["/a", "/b"], ["/a", "/b", "/c"], ["/a", "/d"]]
    files = [
        f"# {run}\nUser-agent: *\n" + "".join(f"Disallow: {path}\n" for path in paths)
        for run in range(30)
        for paths in [rng.sample(rules[run % 3], len(rules[run % 3]))]
    ]
    results = replay(*files)
    assert (kinds(results).count("flapping"), kinds(results[7:])) == (1, [])


@pytest.mark.parametrize(
    ("other", "told", "words"),
    [
        (GONE, ["settled"], "all got HTTP 404. Every URL is allowed"),
        (DOWN, ["settled"], "Google stops crawling"),
        (SHUT, ["search-shut-out", "settled"], "now blocks Google"),
    ],
)
def test_a_site_that_settles_in_a_bad_place_is_an_error_at_the_third_check(
    replay, other, told, words
):
    replay(*[RULES, other] * 5, RULES)
    first, second, third, fourth = replay(*[other] * 4)
    assert (kinds([first, second, fourth]), third["kind"]) == ([], told)
    assert third[0].severity == "error" and words in third[0].change


def test_settling_on_the_other_file_names_its_rules_within_a_week(replay):
    replay(RULES, BLOG, RULES, *[BLOG] * 20, RULES, BLOG, RULES, every=DAY)
    *quiet, settled = replay(*[BLOG] * 8, every=DAY)
    assert (kinds(quiet), settled["kind"]) == ([], ["urls-blocked", "settled"])
    assert "line 3 added: Disallow: /blog" in settled[0].lines


@pytest.mark.parametrize("other", [GONE, DOWN, PAGE, BLOG])
@pytest.mark.parametrize(("new", "kind"), [(SECRET, "urls-blocked"), (SHUT, "search-shut-out")])
def test_a_new_file_is_told_while_a_site_flaps_and_so_is_its_end(replay, other, new, kind):
    replay(*[RULES, other] * 5)
    appears, goes = replay(new, RULES)
    assert appears["kind"][0] == kind and new.splitlines()[-1] in appears[0].lines
    assert ("search-back" if new == SHUT else "urls-opened") in goes["kind"]


@pytest.mark.parametrize(
    ("other", "new", "kind"),
    [(GONE, DOWN, "outage"), (GONE, PAGE, "web-page"), (BLOG, GONE, "file-gone")],
)
def test_a_new_kind_of_fault_is_told_while_a_site_flaps(replay, other, new, kind):
    *_, last = replay(*[RULES, other] * 5, RULES, new)
    assert last["kind"] == [kind]


@pytest.mark.parametrize("edit", ["Sitemap: http://127.0.0.1/s.xml", "Disallow: /secret"])
def test_an_edit_of_a_file_that_came_in_silence_names_all_that_was_not_told(replay, edit):
    *_, silent, edited = replay(*[RULES, BLOG] * 4, BLOG + edit)
    assert (len(silent), edited["kind"]) == (0, ["urls-blocked"])
    assert "/blog" in edited[0].change and edit in edited[0].lines


def test_a_site_that_is_shut_again_after_a_good_week_is_told_at_once(replay):
    replay(RULES, SHUT, *[RULES] * 10, SHUT, *[RULES] * 10, every=DAY)
    assert replay(SHUT)[0]["kind"] == ["search-shut-out"]


def test_faults_months_apart_are_no_flapping(replay):
    results = replay(*[RULES, GONE] * 4, every=45 * DAY)
    assert kinds(results) == ["file-gone", "file-back"] * 3 + ["file-gone"]


@pytest.mark.parametrize("seed", range(5))
def test_whatever_came_before_a_rule_that_comes_or_goes_for_good_is_told(replay, seed):
    """The reader's picture is rebuilt from the quoted lines alone."""
    rng = random.Random(seed)
    files = [RULES + "".join(f"Disallow: /{name}\n" for name in names) for names in ("a", "b", "c")]
    replay(RULES)
    for end in rng.sample(files, 3):
        noise = rng.choices([*files, GONE, DOWN, PAGE], k=12)
        results = replay(*noise, *[end] * 9, every=DAY)
        quoted = [row.lines for one in results for row in one if " added: " in row.lines]
        assert f"added: {end.splitlines()[-1]}" in quoted[-1]


def test_a_large_edit_quotes_the_lines_that_the_alert_is_about(replay):
    carts = "".join(f"Disallow: /cart/{number}\n" for number in range(40))
    _, changes = replay(RULES, f"{RULES}{carts}\nUser-agent: GPTBot\nDisallow: / # Ours\n")
    (row,) = [row for row in changes if row.kind == "ai-access"]
    *_, agent, rule, rest = row.lines.split("\n")
    assert (agent, rule) == ("line 44 added: User-agent: GPTBot", "line 45 added: Disallow: /")
    assert rest == "and 29 more changed lines"


def test_a_lost_file_quotes_its_rules_and_no_markup(replay):
    _, (row,) = replay(RULES, PAGE)
    assert row.lines == "line 1 removed: User-agent: *\nline 2 removed: Disallow: /private"


@pytest.mark.parametrize(
    ("old", "new", "severities"),
    [
        ("*\nCrawl-delay: 5", "*\nCrawl-delay: 60", ["warning"]),
        ("*\nCrawl-delay: 60", "*\nCrawl-delay: 6000", ["warning"]),
        ("*\nCrawl-delay: 600", "*\nCrawl-delay: 60", []),
        ("bingbot", "bingbot\nCrawl-delay: 60", ["warning"]),
        ("AhrefsBot", "AhrefsBot\nCrawl-delay: 60", ["info"]),
        ("Googlebot", "Googlebot\nCrawl-delay: 60", []),
    ],
)
def test_a_delay_is_reported_if_it_grows_too_long_for_a_crawler_that_obeys(
    replay, old, new, severities
):
    _, changes = replay(*(f"User-agent: {one}\nDisallow: /a" for one in (old, new)))
    assert changes["severity"] == severities
    assert all(f"added: {new.splitlines()[1]}" in lines for lines in changes["lines"])


HEADING = "Website,Client,severity,severity (2),access"
CLIENT = "=1+1 <b>Acme</b> [red]\x1b[2J"


@pytest.mark.parametrize("form", ["text", "html", "csv", "json"])
def test_an_alert_has_its_lines_its_time_and_the_cells_of_the_list(serve, cli, tmp_path, form):
    site = serve({"/robots.txt": [RULES, f"{RULES}Disallow: /<i>\n"]})
    rows = [HEADING, f"{site.url},{CLIENT},gold,two,", f"{site.url}/shop,Beta,gold,,"]
    (tmp_path / "sites.csv").write_text("\n".join(rows))
    command = ["watch", "--sites", "sites.csv", "--store", "robots.db", "-f", form]
    assert cli(*command).returncode == 0
    result = cli(*command)
    assert (result.returncode, "\x1b" in result.out) == (1, False)
    if form == "json":
        (row,) = json.loads(result.out)["rows"]
        assert (row["Client"], row["severity"]) == (f"{CLIENT}; Beta", "warning")
        assert (row["severity (3)"], row["severity (2)"], row["access"]) == ("gold", "two", None)
    elif form == "csv":
        (row,) = csv.DictReader(io.StringIO(result.out))
        assert row["Client"].startswith("'=1+1")
        assert row["lines"] == "line 1: User-agent: * | line 3 added: Disallow: /<i>"
    elif form == "html":
        assert "&lt;b&gt;Acme" in result.out and "<i>" not in result.out
    else:
        assert " UTC | Client: =1+1 <b>Acme</b> [red]" in result.out
        assert "> 3 | Disallow: /<i>  <- added" in result.out


def test_python_takes_a_list_with_its_columns(serve, tmp_path):
    site = serve({"/robots.txt": SHUT})
    (tmp_path / "sites.csv").write_text(f"Client,URL\nAcme,{site.url}\n")
    changes = robotsfile.watch(robotsfile.read_urls(tmp_path / "sites.csv"), tmp_path / "robots.db")
    copy = pickle.loads(pickle.dumps(changes))
    assert (copy["Client"], repr(copy), copy.has_findings) == (["Acme"], repr(changes), True)


def test_a_result_without_the_newer_columns_is_still_shown(replay):
    (changes,) = replay(SHUT)
    older = robotsfile.SiteChanges(changes._as_values()[:5], changes.title)
    assert older.has_findings and "already blocks Google" in repr(older)


EXPECT = [("Googlebot", "/secret", "blocked"), ("search", "/blog/*", "allowed")]


def test_a_failed_expectation_has_one_alert_and_is_a_finding_until_it_is_met(replay):
    results = replay(SECRET, RULES, RULES, SECRET, SECRET, expect=EXPECT)
    assert [(one["kind"], one.has_findings) for one in results] == [
        ([], False),
        (["expectation-failed", "urls-opened"], True),
        ([], True),
        (["expectation-met"], True),
        ([], False),
    ]
    assert "/secret is to be blocked, but it is allowed for Googlebot" in results[1][0].change
    assert "still fails row 1" in results[2].notes[0]


def test_an_expectation_is_known_by_what_it_says_and_by_whom_it_fails_for(replay):
    bing = f"{SECRET}User-agent: bingbot\nDisallow: /blog/\n"
    (first,) = replay(bing, expect=EXPECT)
    (moved,) = replay(bing, expect=EXPECT[::-1])
    (worse,) = replay(f"{bing}User-agent: Googlebot\nDisallow: /blog/", expect=EXPECT[1:])
    assert (first["lines"], len(moved)) == (["line 5: Disallow: /blog/"], 0)
    assert any("for Googlebot" in row.change for row in worse if row.kind == "expectation-failed")


@pytest.mark.parametrize("fault", [DOWN, PAGE, Answer(403), Answer(407)])
def test_a_site_that_cannot_be_read_meets_no_expectation(replay, fault):
    _, *unread, again = replay(RULES, fault, fault, RULES, expect=EXPECT)
    for one in unread:
        assert not one.complete and "2 expectations could not be checked" in one.notes[-1]
    assert not {"expectation-met", "expectation-failed"} & set(kinds([*unread, again]))
    assert again.has_findings


def test_expectations_do_not_flap_with_the_site(replay):
    results = replay(*[SECRET, GONE] * 10, expect=EXPECT)
    assert kinds(results[5:]) == [] and results[-1].has_findings
    assert kinds(replay(*[SECRET] * 6, expect=EXPECT)) == ["settled", "expectation-met"]


def test_a_full_url_is_for_its_site_and_a_path_for_all(serve, cli, tmp_path):
    one, other = serve({"/robots.txt": SECRET}), serve({"/robots.txt": RULES})
    path = tmp_path / "expect.csv"
    rows = f"*,/private,blocked\nGooglebot,{one.url}/secret*,blocked\n"
    path.write_text(f"{rows}Googlebot,{other.url.removeprefix('http://')}/secret,allowed\n")
    command = ["watch", one.url, other.url, "--store", "robots.db", "--expect", path]
    passed = cli(*command)
    assert (passed.returncode, passed.out, passed.err) == (0, "", "")
    path.write_text(f"{rows}Googlebot,http://127.0.0.1:1/secret,blocked\n")
    stray = cli(*command)
    assert stray.returncode == 2 and "row 3" in stray.err and ":1 is not watched" in stray.err
    path.write_text("Googlebot,/secret,blocked\n")
    failed, still = cli(*command), cli(*command)
    assert (failed.returncode, other.url in failed.out, one.url in failed.out) == (1, True, False)
    assert (still.returncode, still.out, "still fails row 1" in still.err) == (1, "", True)
    assert robotsfile.watch(other.url, tmp_path / "other.db", expect=path).has_findings


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "there are no expectations"),
        (b"Googlbot,/a,allowed", "row 1: .*Googlebot"),
        (b"Googlebot,/a,allowed\nGooglebot,/b,maybe", "row 2: "),
        (b"Googlebot,/caf\xe9,allowed", "--expect-encoding cp1252"),
    ],
)
def test_bad_expectations_stop_the_command_before_it_fetches(serve, cli, tmp_path, content, cause):
    site = serve()
    (tmp_path / "expect.csv").write_bytes(content)
    result = cli("watch", site.url, "--store", "robots.db", "--expect", "expect.csv")
    assert (result.returncode, site.hits) == (2, [])
    assert re.search(f"expect.csv: .*{cause}", result.err)


@pytest.mark.parametrize("between", [[SHUT], [SHUT, f"{SHUT}Allow: /$"], [GONE, SHUT]])
def test_the_same_file_after_a_shut_out_is_one_quiet_line(replay, between):
    *_, (back,) = replay(SECRET, *between, SECRET)
    assert (back.kind, back.severity, back.lines) == ("search-back", "info", "")
    assert back.change == (
        "robots.txt no longer shuts out Google and Bing, and allows and blocks the same as before"
    )


@pytest.mark.parametrize("between", [[SHUT], [SHUT, GONE], [SHUT, DOWN], [SHUT, PAGE, SHUT]])
def test_a_file_that_ends_a_shut_out_is_compared_with_the_one_before(replay, tmp_path, between):
    *_, changes = replay(SECRET, *between, BLOG)
    assert changes["kind"][:3] == ["urls-blocked", "urls-opened", "search-back"]
    assert "/blog" in changes[0].change and "/secret" in changes[1].change
    assert "/private" not in str(changes.to_dicts())
    with Client(store=tmp_path / "robots.db") as client:
        assert changes[1].change in client.history(replay.url)[-1].change


def test_a_shut_out_that_ends_for_google_alone_names_the_lost_rule(replay):
    *_, changes = replay(SECRET, SHUT, f"{RULES}User-agent: bingbot\nDisallow: /\n")
    assert "search-back" not in changes["kind"]
    assert any("the removal of 'Disallow: /secret'" in text for text in changes["change"])


def test_a_shut_out_does_not_hide_a_switch_that_came_in_silence(replay):
    *_, changes = replay(*[RULES, BLOG] * 4, SHUT, BLOG)
    assert changes["kind"] == ["urls-blocked", "search-back"] and "/blog" in changes[0].change


def test_a_launch_names_what_stays_blocked(replay):
    _, changes = replay(SHUT, RULES)
    assert changes["kind"] == ["urls-blocked", "urls-opened"]


def test_unrelated_incidents_are_no_flapping(replay):
    results = replay(RULES, SHUT, RULES, BLOG, RULES, GONE, RULES, SHUT)
    assert results[-1]["kind"] == ["search-shut-out"] and "flapping" not in kinds(results)


def test_an_earlier_incident_is_no_part_of_a_flap(replay):
    *_, (flapping,) = replay(RULES, SHUT, RULES, BLOG, RULES, BLOG, RULES)
    assert flapping.severity == "warning" and "between 2 versions. Check" in flapping.change


def test_a_shut_out_leads_when_it_starts_a_flap(replay):
    *_, changes = replay(SHUT, RULES, SHUT, RULES, SHUT)
    assert changes["kind"] == ["search-shut-out", "flapping"]


def test_a_second_shut_out_is_told_while_other_files_take_turns(replay):
    *_, changes = replay(*[RULES, BLOG] * 3, SHUT, RULES, SHUT)
    assert changes["kind"] == ["search-shut-out"]


@pytest.mark.parametrize("other", [SHUT, GONE])
def test_a_flapping_site_is_a_finding_while_it_is_shut(replay, other):
    answers = [RULES if other == SHUT else SHUT, other] * 3
    results = replay(*answers, *answers)[6:]
    assert kinds(results) == []
    assert [one.has_findings for one in results] == [answer == SHUT for answer in answers]


@pytest.mark.parametrize("options", [[], ["-f", "json"], ["-o", "alerts.html"]])
@pytest.mark.parametrize(
    ("other", "code", "words"), [(SHUT, 1, "served now blocks Google"), (DOWN, 2, "unreachable")]
)
def test_the_command_names_a_flapping_site_that_google_cannot_crawl(
    replay, cli, options, other, code, words
):
    replay.clock.now = time.time() - DAY
    replay(RULES, other, RULES, other, RULES, RULES, other)
    result = cli("watch", replay.url, "--store", "robots.db", *options)
    assert result.returncode == code and replay.url in result.err and words in result.err
    assert "search-shut-out" not in result.out


@pytest.mark.parametrize(
    ("new", "words"),
    [
        (f"{SECRET}User-agent: Googlebot\nAllow: /\n", "their own group"),
        ("User-agent: *\nDisallow:\n", "the removal of"),
    ],
)
def test_a_cause_that_rules_share_is_said_once(replay, new, words):
    _, (row, *_) = replay(SECRET, new)
    assert row.change.count(words) == 1 and row.change.count("'Disallow: /") == 2


def test_a_delay_for_all_is_in_plain_words_and_says_that_google_ignores_it(replay):
    _, (row,) = replay(RULES, f"{RULES}Crawl-delay: 600")
    assert row.change.startswith("Crawl-delay for crawlers that the file does not name: ")
    assert "Google ignores Crawl-delay" in row.change


def test_an_outage_says_why_the_site_was_not_compared(replay):
    (changes,) = replay(DOWN)
    assert changes.notes[0].endswith("could not be compared, as it is unreachable (HTTP 503).")


def test_a_flap_quotes_the_rule_that_shuts_the_site(replay):
    *_, (flapping,) = replay(RULES, SHUT, RULES, SHUT, RULES)
    assert "line 2 removed: Disallow: /\n" in flapping.lines


@pytest.mark.parametrize(
    ("crawler", "rules", "warns"),
    [
        ("Googlebot", "Disallow: /secret\n", False),
        ("Googlebot", "Disallow: /s\n", True),
        ("Googlebot", "Disallow: /secret\nDisallow: /blog\n", True),
        ("GPTBot", "Disallow: /secret\n", True),
    ],
)
def test_a_block_that_is_expected_is_no_loss_to_warn_of(replay, crawler, rules, warns):
    *_, restored = replay(RULES, RULES + rules, expect=[(crawler, "/secret*", "blocked")])
    assert "expectation-met" in restored["kind"]
    assert ("urls-blocked" in restored["kind"]) == warns


def test_an_alert_tells_the_block_that_is_expected_from_the_others(replay):
    *_, mixed = replay(RULES, f"{SECRET}Disallow: /blog\n", expect=EXPECT[:1])
    (warning,) = (row.change for row in mixed if row.kind == "urls-blocked")
    assert "Your expectations ask for the block of /secret, but not of /blog" in warning
