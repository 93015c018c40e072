"""The shared opt-out from AI training, `DisallowAITraining`, and `ai-use`."""

import json

import pytest
import robotsfile
from robotsfile import RobotsFile, RobotsSet

NAME = "__usage_ai-training"
GROUP = f"User-agent: {NAME}\n"
SHOP = "User-agent: *\nCrawl-delay: 5\nDisallow: /cart/\n"
OPTED_OUT = f"{SHOP}\n{GROUP}Disallow: /\n"
PARTLY = f"{SHOP}\n{GROUP}Disallow: /articles/\n"
DIALECTS = pytest.mark.parametrize("dialect", ["google", "rfc9309"])


def training(robots, url="/", agent="mybot"):
    return robots.content_signals(agent, url).get("ai-train")


def words(text):
    return " ".join(text.split())


@pytest.fixture
def edit(cli, tmp_path):
    """Runs an editing command on the text, and gives the new file and what was said."""

    def run(text, command, *arguments):
        path = tmp_path / "robots.txt"
        path.write_text(text, newline="")
        result = cli(command, "robots.txt", *arguments)
        assert result.returncode == 0, result.err
        return RobotsFile.from_path(path), words(result.out)

    return run


@DIALECTS
@pytest.mark.parametrize("agent", ["GPTBot", "mybot", "AdsBot-Google", "*"])
def test_the_group_holds_for_every_crawler_and_blocks_none(agent, dialect):
    robots = RobotsFile(f"User-agent: GPTBot\nAllow: /\n{PARTLY}", dialect=dialect)
    assert training(robots, "/articles/a", agent) is False
    assert training(robots, "/shoes", agent) is True
    assert robots.can_fetch("/articles/a", agent)


def test_the_global_group_never_stands_in_for_it():
    robots = RobotsFile("User-agent: *\nDisallow: /\n")
    assert training(robots) is None
    assert robots.check("/", NAME).reason == "no-matching-group"


@DIALECTS
@pytest.mark.parametrize(
    ("text", "usable"),
    [
        (SHOP, [True, True]),
        (OPTED_OUT, [False, False]),
        (PARTLY, [False, True]),
        (f"{GROUP}Disallow: /\nAllow: /shoes", [False, True]),
        (f"{GROUP}DisallowAITraining: /articles/", [False, True]),
        (f"{SHOP}Content-Signal: ai-train=no\n{GROUP}Allow: /", [False, False]),
        ("User-agent: *\nDisallowAITraining: /\nAllow: /articles/", [False, False]),
        ("User-agent: *\nDisallowAITraining: /\nAllowAITraining: /shoes", [False, True]),
        ("User-agent: GPTBot\nDisallowAITraining: /a\nUser-agent: b\nAllow: /", [False, True]),
        ("User-agent: b\nDisallowAITraining: /\nUser-agent: GPTBot\nAllow: /", [True, True]),
    ],
)
def test_a_data_set_filter_drops_what_is_refused(text, usable, dialect):
    urls = ["https://a.example/articles/a", "https://a.example/shoes"]
    sites = RobotsSet({"a.example": text}, dialect=dialect)
    for source in (RobotsFile(text, dialect=dialect), sites):
        assert source.compare_many(urls, "GPTBot", use="ai-train")["allowed"] == usable


def test_a_refusal_of_training_is_none_of_search():
    assert RobotsFile(OPTED_OUT).compare_many(["/a"], "GPTBot", use="search")["allowed"] == [True]


@pytest.mark.parametrize(("answer", "permitted"), [("n", False), ("y", True)])
def test_ai_use_is_ai_input(answer, permitted):
    robots = RobotsFile(f"User-agent: *\nContent-Usage: ai-use={answer}\n")
    assert robots.content_signals("mybot") == {"ai-input": permitted}


@pytest.mark.parametrize("crawlers", ["ai-training", "ai", NAME, "all,ai-training"])
def test_block_writes_the_group_once(crawlers):
    blocked = RobotsFile(SHOP).block(crawlers)
    assert f"\n\n{GROUP}Disallow: /\n" in blocked.content.decode()
    assert blocked.block(crawlers) is blocked


@pytest.mark.parametrize("text", ["", SHOP])
@pytest.mark.parametrize("crawlers", ["ai-training", "ai", NAME])
def test_unblock_gives_back_the_same_bytes(text, crawlers):
    assert RobotsFile(text).block(crawlers, "/a").unblock(crawlers).content == text.encode()


def test_a_block_of_a_part_says_that_the_rest_is_permitted(edit):
    robots, said = edit(SHOP, "block", "-a", "ai-training", "--path", "/articles/")
    assert f"\n\n{GROUP}Disallow: /articles/\n" in robots.content.decode()
    assert "every crawler not to train AI on URLs that match /articles/" in said
    assert "every URL it does not cover may be used for training" in said
    assert "may be used" not in edit(SHOP, "block", "-a", "ai-training")[1]


def test_learnt_rules_reach_the_group():
    urls = ["/drafts/a", "/drafts/b", "/cart/a"]
    robots = RobotsFile(SHOP).block("ai-training", urls=urls, keep=["/shoes"])
    assert [training(robots, url) for url in [*urls, "/shoes"]] == [False, False, False, True]


@pytest.mark.parametrize("crawlers", ["all", "GPTBot", "ai-search", "*"])
@pytest.mark.parametrize("verb", ["block", "allow"])
def test_other_edits_neither_invent_nor_change_it(verb, crawlers):
    assert training(getattr(RobotsFile(SHOP), verb)(crawlers)) is None
    shared = RobotsFile(f"User-agent: *\nUser-agent: GPTBot\n{GROUP}Disallow: /a\n")
    edited = getattr(shared, verb)(crawlers)
    assert [training(edited, url) for url in ("/a", "/b")] == [False, True]


def test_allow_opens_a_group_that_is_there_and_writes_none(edit):
    robots, said = edit(OPTED_OUT, "allow", "-a", "ai-training", "--path", "/blog/")
    assert [training(robots, url) for url in ("/", "/blog/a")] == [False, True]
    assert "that it may train AI on URLs that match /blog/" in said
    assert training(RobotsFile(SHOP).allow("ai-training")) is None


@pytest.mark.parametrize(
    ("text", "command", "told"),
    [
        (OPTED_OUT, "allow", "is left as it was, and refuses AI training"),
        (PARTLY, "block", "is left as it was, and permits AI training"),
        (f"User-agent: GPTBot\nDisallow: /\n{OPTED_OUT}", "unblock", "still refuses AI training"),
    ],
)
def test_an_edit_for_all_says_that_the_group_stays(edit, text, command, told):
    robots, said = edit(text, command, "-a", "all")
    assert told in said
    assert training(robots, "/articles/a") is False


def test_an_edit_keeps_the_training_directives_of_a_crawler():
    robots = RobotsFile("User-agent: *\nDisallowAITraining: /\nAllowAITraining: /a/b\nAllow: /z\n")
    for edited in (robots.allow("GPTBot", "/a"), robots.block("GPTBot", "/a")):
        assert [training(edited, url, "GPTBot") for url in ("/a", "/a/b")] == [False, True]


def test_tidy_keeps_the_group_apart():
    text = f"User-agent: *\nDisallow: /\n\nUser-agent: a\nDisallow: /\n\n{GROUP}Disallow: /\n"
    assert RobotsFile(f"{text}Disallow: /a\n").tidy().content == text.encode()


def test_it_is_no_crawler():
    assert NAME not in robotsfile.crawlers()["crawler"]
    robots = RobotsFile(OPTED_OUT)
    for crawlers in ("all", "ai", "ai-training"):
        assert NAME not in robots.compare("/", crawlers)["crawler"]
    assert robots.verify([("all", "/shoes", "allowed")])
    changes = robotsfile.diff(SHOP, OPTED_OUT)
    assert (bool(changes), changes.effects) == (False, [])


@pytest.mark.parametrize(
    ("old", "new", "record"),
    [
        (SHOP, OPTED_OUT, (NAME, [], None, "ai-train=no")),
        (OPTED_OUT, SHOP, (NAME, [], "ai-train=no", None)),
        (SHOP, f"{SHOP}{GROUP}Disallow:", (NAME, [], None, "ai-train=yes")),
        (
            OPTED_OUT,
            PARTLY,
            (NAME, [], "ai-train=no", "ai-train=no for /articles/ and yes for the rest"),
        ),
        (SHOP, f"{SHOP}DisallowAITraining: /cart/", ("DisallowAITraining", ["*"], None, "/cart/")),
    ],
)
def test_diff_has_a_changed_preference(cli, tmp_path, old, new, record):
    assert robotsfile.diff(old, new).records == [record]
    (tmp_path / "old.txt").write_text(old)
    (tmp_path / "new.txt").write_text(new)
    assert cli("diff", "old.txt", "new.txt").returncode == 0
    assert cli("diff", "old.txt", "new.txt", "-a", "GPTBot", "--fail-on", "signals").returncode == 1


def test_a_redundant_rule_changes_no_preference():
    assert robotsfile.diff(OPTED_OUT, f"{OPTED_OUT}Disallow: /a\n").records == []


def test_watch_and_history_tell_when_it_goes(serve, cli, tmp_path):
    site = serve({"/robots.txt": OPTED_OUT})
    robotsfile.watch([site.url], store=tmp_path / "robots.db")
    site.routes["/robots.txt"] = SHOP
    alerts = robotsfile.watch([site.url], store=tmp_path / "robots.db")
    assert alerts["kind"] == ["content-signal"]
    told = words(cli("history", site.url, "--store", "robots.db").out)
    assert told.count(f"({NAME}): was ai-train=no, now none") == 1


@pytest.mark.parametrize(
    ("text", "signals"),
    [(OPTED_OUT, "ai-train=no"), (PARTLY, "ai-train=no for part of the site")],
)
def test_audit_and_show_have_it(serve, cli, text, signals):
    site = serve({"/robots.txt": text})
    assert robotsfile.audit([site.url], "GPTBot,CCBot")["content_signals"] == [signals] * 2
    assert signals in words(cli("show", site.url, env={"COLUMNS": "200"}).out)
    shown = json.loads(cli("show", site.url, "--format", "json").out)
    assert NAME not in [row["crawler"] for row in shown["crawlers"]]


@pytest.mark.parametrize("text", [OPTED_OUT, PARTLY, PARTLY.replace(NAME, NAME.upper())])
def test_the_right_name_draws_no_finding(text):
    codes = [[one.code for one in RobotsFile(one).diagnostics()] for one in (text, SHOP)]
    assert codes[0] == codes[1]


@pytest.mark.parametrize(
    "name",
    [
        "__usage_ai_training",
        "_usage_ai-training",
        "usage_ai-training",
        "__usage-ai-training",
        "__usage_ai-train",
    ],
)
def test_a_near_miss_is_caught_and_fixed(name):
    robots = RobotsFile(OPTED_OUT.replace(NAME, name))
    assert "misspelled-agent" in [one.code for one in robots.diagnostics()]
    assert robots.fix() is robots
    assert robots.fix(unsafe=True).content == OPTED_OUT.encode()
    with pytest.raises(ValueError, match=f"did you mean '{NAME}'"):
        RobotsFile(SHOP).block(name)


def test_the_name_is_freed_from_a_list():
    robots = RobotsFile(f"User-agent: GPTBot, {NAME}\nDisallow: /\n")
    assert (training(robots), training(robots.fix(unsafe=True))) == (None, False)


def test_the_group_makes_up_for_a_refusal_that_a_crawler_misses():
    text = (
        "User-agent: *\nContent-Signal: ai-train=no\nAllow: /\nUser-agent: GPTBot\nDisallow: /a\n"
    )
    (finding,) = (one for one in RobotsFile(text).diagnostics() if one.code == "group-drops-signal")
    assert NAME in finding.help
    codes = [one.code for one in RobotsFile(text).block(NAME).diagnostics()]
    assert "group-drops-signal" not in codes


DIRECTIVE = "User-agent: *\nDisallowAITraining: /\n"
SHARED = f"User-agent: *\n{GROUP}Disallow: /\n"
MERGED = f"User-agent: *\nContent-Signal: ai-train=no\n\n{GROUP}Disallow: /\n"
SIGNALLED = (
    "User-agent: *\nContent-Signal: ai-train=no\nAllow: /\n\nUser-agent: Googlebot\nAllow: /\n"
)


def findings(text, code):
    return [one for one in RobotsFile(text).diagnostics() if one.code == code]


@pytest.mark.parametrize("text", [DIRECTIVE, SHARED, MERGED])
def test_block_warns_that_search_is_shut_out(edit, text):
    robots, said = edit(text, "block", "-a", "ai-training")
    line = robots.check("/", "Googlebot").line
    assert "blocks Google and Bing from the whole site" in said
    assert f"on line {line}" in said
    assert "not affected" not in said
    assert "needs no change" not in said


@pytest.mark.parametrize("text", [DIRECTIVE, SHARED])
def test_block_warns_that_a_partial_refusal_blocks_search(edit, text):
    _, said = edit(text.replace(": /", ": /articles/"), "block", "-a", "ai-training")
    assert "blocks those URLs for search too" in said
    assert "not affected" not in said
    assert "search is not affected" in edit(SHOP, "block", "-a", "ai-training")[1]


@pytest.mark.parametrize(
    "body",
    ["", "Disallow:", "Content-Signal: ai-train=no", "Content-Usage: train-ai=n", "Allow: /blog/"],
)
def test_lint_finds_a_group_that_says_yes_by_accident(body):
    (finding,) = findings(f"{SHOP}\n{GROUP}{body}\n", "opt-out-permits-training")
    assert (finding.severity, finding.line) == ("warning", 5)
    assert not findings(f"{SHOP}\n{GROUP}{body}\nAllow: /\n", "opt-out-permits-training")


@DIALECTS
@pytest.mark.parametrize("line", ["Content-Signal: {}ai-train=no", "Content-Usage: {}train-ai=n"])
@pytest.mark.parametrize(("path", "usable"), [("", [False, False]), ("/a ", [False, True])])
def test_a_refusing_signal_in_the_group_holds_for_every_crawler(line, path, usable, dialect):
    text = f"{SHOP}\n{GROUP}{line.format(path)}\n"
    urls = ["https://a.example/a", "https://a.example/b"]
    robots = RobotsFile(text, dialect=dialect)
    assert [training(robots, url) for url in urls] == usable
    sites = RobotsSet({"a.example": text}, dialect=dialect)
    assert sites.compare_many(urls, "GPTBot", use="ai-train")["allowed"] == usable


def test_a_signal_in_the_group_survives_an_edit_and_shows_in_a_diff():
    text = f"User-agent: a\n{GROUP}Content-Signal: ai-train=no\nDisallow: /a\n"
    assert training(RobotsFile(text).block(NAME, "/b"), "/c") is False
    (record,) = robotsfile.diff(f"{GROUP}Content-Signal: ai-train=no\n", GROUP).records
    assert (record.directive, record.after) == ("Content-Signal", None)


@pytest.mark.parametrize(
    "refusal",
    ["Content-Signal: ai-train=no", "Content-Usage: /about train-ai=n", "DisallowAITraining: /ab"],
)
def test_a_block_of_a_part_invents_no_yes(edit, refusal):
    text = SIGNALLED.replace("Content-Signal: ai-train=no", refusal)
    robots, said = edit(text, "block", "-a", "ai-training", "--path", "/articles/")
    assert "is left out. It would permit AI training on all other URLs" in said
    learnt = RobotsFile(text).block("ai-training", urls=["/articles/a"], keep=["/shoes"])
    for edited in (robots, learnt):
        assert training(edited, "/about", "Googlebot") is None
        assert not edited.can_fetch("/articles/a", "GPTBot")
    with pytest.raises(robotsfile.EditError, match="would permit AI training"):
        RobotsFile(text).block(NAME, "/articles/")


def test_a_block_as_wide_as_the_refusal_writes_the_group():
    assert training(RobotsFile(SIGNALLED).block("ai-training"), "/about", "Googlebot") is False
    robots = RobotsFile(SIGNALLED.replace("ai-train=", "/articles/a ai-train="))
    assert training(robots.block(NAME, "/articles/"), "/articles/b", "Googlebot") is False


def test_allow_does_not_contradict_a_signal(edit):
    text = f"{SIGNALLED}\n{GROUP}Disallow: /\n"
    robots, said = edit(text, "allow", "-a", "ai-training", "--path", "/blog/")
    assert training(robots, "/blog/a", "Googlebot") is False
    assert "change that line" in said


@pytest.mark.parametrize(
    ("text", "where"), [(OPTED_OUT, "any of the site"), (PARTLY, "part of the site")]
)
def test_summaries_tell_of_the_opt_out(serve, cli, text, where):
    site = serve({"/robots.txt": text, "/": "<html><title>Shop</title><p>Shoes</p></html>"})
    for command in ("report", "show"):
        said = words(cli(command, site.url).out)
        assert f"asks every crawler not to train AI on {where}." in said
        assert "block the training crawlers by name too" in said
    site.routes["/robots.txt"] = RobotsFile(text).block("ai-training").content.decode()
    assert "by name too" not in words(cli("show", site.url).out)


@pytest.mark.parametrize(
    ("text", "extent", "in_part"),
    [
        (SHOP, None, False),
        (OPTED_OUT, "whole-site", False),
        (PARTLY, "part-of-site", True),
        (f"{SHOP}Content-Signal: ai-train=yes\nContent-Signal: /a ai-train=no\n", None, True),
    ],
)
def test_the_json_of_show_says_how_much_is_refused(cli, tmp_path, text, extent, in_part):
    (tmp_path / "robots.txt").write_text(text)
    shown = json.loads(cli("show", "robots.txt", "--format", "json").out)
    assert shown["training_opt_out"] == extent
    assert {row["refuses_training_in_part"] for row in shown["crawlers"]} == {in_part}


def test_block_warns_when_only_the_global_rules_keep_crawlers_out(edit):
    staging = "User-agent: *\nDisallow: /\n"
    assert "Only the rules for * keep out" in edit(staging, "block", "-a", "ai-training")[1]
    assert "Only the rules for *" not in edit(SHOP, "block", "-a", "ai-training")[1]
    assert "Only the rules for *" not in edit(SHOP, "block", "-a", "*,GPTBot")[1]


@pytest.mark.parametrize(
    ("text", "instruction"),
    [
        (DIRECTIVE, f"put 'Disallow: /' in a group of its own, under 'User-agent: {NAME}'"),
        (SHARED, "Move 'User-agent: *' to a separate group, with an empty 'Disallow:'"),
        (f"User-agent: *\n{GROUP}DisallowAITraining: /\n", "in a group of its own"),
        (f"{SHARED}Allow: /blog/\n", "Move 'User-agent: *' to a separate group"),
    ],
)
def test_the_first_advice_keeps_both_search_and_the_opt_out(text, instruction):
    first, *_ = RobotsFile(text).diagnostics().worst_first()
    assert instruction in first.help


def test_commands_do_not_take_it_for_a_crawler(cli, tmp_path):
    with pytest.raises(ValueError, match="not a crawler"):
        robotsfile.audit({"a.example": OPTED_OUT}, NAME)
    (tmp_path / "robots.txt").write_text(OPTED_OUT)
    result = cli("check", "/a", "--robots", "robots.txt", "-a", NAME)
    said = words(result.out)
    assert result.returncode == 1
    assert "the shared opt-out from AI training" in said
    assert "names the crawler" not in said
    assert "That is a choice" not in said


@pytest.mark.parametrize("name", ["__usage_ai_training", "ai-training", "__usage_ai"])
def test_a_missed_name_is_a_fault_and_no_choice(cli, tmp_path, name):
    (tmp_path / "robots.txt").write_text(OPTED_OUT.replace(NAME, name))
    said = words(cli("lint", "robots.txt").out)
    assert "so this group refuses nothing" in said
    assert "That is a choice" not in said


@pytest.mark.parametrize(
    ("new", "loss"),
    [
        (SHOP, "The site loses its shared opt-out from AI training."),
        (f"{SHOP}\n{GROUP}Allow: /", "The site loses its shared opt-out from AI training."),
        (PARTLY, "The shared opt-out now permits AI training on URLs where it refused it."),
    ],
)
def test_diff_leads_with_a_lost_opt_out(cli, tmp_path, new, loss):
    (tmp_path / "old.txt").write_text(OPTED_OUT)
    (tmp_path / "new.txt").write_text(new)
    shown = json.loads(cli("diff", "old.txt", "new.txt", "--format", "json").out)
    assert shown["summary"].startswith(loss)
    assert words(cli("diff", "old.txt", "new.txt").out).count(loss) == 1
    as_csv = cli("diff", "old.txt", "new.txt", "--format", "csv")
    assert (as_csv.returncode, as_csv.err) == (0, f"warning: {loss}\n")
    assert robotsfile.diff(new, OPTED_OUT).notes == ()


def test_a_misplaced_refusal_is_not_contradicted_by_a_partial_opt_out():
    robots = RobotsFile("Content-Signal: ai-train=no\nUser-agent: *\nAllow: /\n")
    assert robots.block("ai-training", "/p/").content_signals("Googlebot", "/about") == {}
    assert robots.block("ai-training").content_signals("Googlebot", "/") == {"ai-train": False}


def test_a_directive_that_says_true_is_taken_for_the_whole_site():
    findings = RobotsFile("User-agent: *\nDisallowAITraining: true\n").diagnostics()
    (finding,) = (one for one in findings if one.code == "ai-training-directive")
    assert "'Disallow: /'" in finding.help and "blocked for search" not in finding.message


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("AllowAITraining: false", "put 'Disallow: /' in a group of its own"),
        ("DisallowAITraining: false", "Write 'Content-Signal: ai-train=yes'"),
        ("Disallow-AI-Training: /a", "put 'Disallow: /a' in a group of its own"),
        ("User-agent: __usage_ai-training\nDisallow: true", "To match the whole site, write '/'"),
    ],
)
def test_advice_on_a_malformed_opt_out_keeps_its_meaning(line, advice):
    findings = RobotsFile(f"User-agent: *\nDisallow: /admin\n{line}\n").diagnostics()
    assert any(advice in finding.help for finding in findings)
