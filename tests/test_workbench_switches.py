"""The workbench's switches take away a block of the whole site, and nothing else."""

import re

import pytest
from workbench_driver import Asker

SHOP = "User-agent: *\nDisallow: /cart/\n"
CLOSED = "User-agent: *\nDisallow: /\n"
OWN = (
    f"{SHOP}\nUser-agent: Googlebot\nDisallow: /secret/\n"
    "\nUser-agent: GPTBot\nDisallow: /members/\n"
)


@pytest.mark.parametrize(
    ("text", "who"),
    [
        (OWN, "ai-training"),
        (OWN, "search"),
        (OWN, "GPTBot/1"),
        (f"{SHOP}Crawl-delay: 2\n", "search"),
        (f"{SHOP}\nUser-agent: __usage_ai-training\nDisallow: /articles/\n", "ai-training"),
    ],
)
def test_off_and_on_gives_the_same_text(text, who):
    asker = Asker(text)
    assert "bring back" not in asker.edit("block", who=who, path="/")["message"]["advice"]
    assert asker.file["source"] != text
    asker.edit("unblock", who=who)
    assert asker.file["source"] == text


def test_everyone_keeps_their_own_rules():
    asker = Asker(OWN)
    asker.edit("block", who="everyone", path="/")
    asker.edit("unblock", who="everyone")
    assert asker.file["source"] == OWN


def test_those_who_were_never_shut_out_are_left_alone():
    asker = Asker(f"{OWN}\nUser-agent: CCBot\nDisallow: /\n")
    asker.edit("unblock", who="ai-training")
    assert asker.file["source"] == OWN


def test_a_delay_outlasts_the_block():
    asker = Asker(f"{SHOP}\nUser-agent: bingbot\nCrawl-delay: 5\nDisallow: /\n")
    asker.edit("unblock", who="search")
    assert asker.robots.can_fetch("/", "bingbot")
    assert asker.robots.crawl_delay("bingbot") == 5


@pytest.mark.parametrize("names", ["User-agent: GPTBot\nUser-agent: mybot", "User-agent: *"])
def test_leaving_a_shared_block_takes_the_other_rules_along(names):
    asker = Asker(f"{names}\nDisallow: /members/\nDisallow: /\n")
    asker.edit("unblock", who="GPTBot/1")
    pages = ["/", "/members/"]
    assert asker.robots.can_fetch_many(pages, "GPTBot") == [True, False]
    assert asker.robots.can_fetch_many(pages, "mybot") == [False, False]


@pytest.mark.parametrize(
    ("group", "rule"),
    [
        ("User-agent: GPTBot\nDisallow: /a/\nAllow: /a/b", "Allow: /a/b"),
        ("User-agent: GPTBot\nUser-agent: mybot\nDisallow: /a/", "Disallow: /a/"),
        ("User-agent: GPTBot\nAllow: /", "Allow: /"),
        ("User-agent: GPTBot\nAllow: /blog/\nDisallow: /", "Allow: /blog/"),
        ("User-agent: GPTBot\nUser-agent: mybot\nAllow: /blog/\nDisallow: /", "Allow: /blog/"),
    ],
)
def test_a_block_names_the_rules_that_it_takes_the_place_of(group, rule):
    reply = Asker(f"{SHOP}\n{group}\n").edit("block", who="ai-training", path="/")
    assert f"takes the place of '{rule}', which" in reply["message"]["advice"]
    assert reply["message"]["tone"] == "mixed"


@pytest.mark.parametrize("who", ["Googlebot/1", "search", "everyone"])
@pytest.mark.parametrize("others", ["", "User-agent: mybot\n"])
def test_switching_google_off_warns_that_its_empty_rule_goes(who, others):
    asker = Asker(f"{SHOP}\n{others}User-agent: Googlebot\nDisallow:\n")
    advice = asker.edit("block", who=who, path="/")["message"]["advice"]
    assert "the lines that open every page to Googlebot" in advice and "not bring back" in advice


def test_a_block_that_cloudflare_manages_is_lifted_too():
    managed = "# BEGIN Cloudflare Managed content\n{}# END Cloudflare Managed Content\n"
    asker = Asker(managed.format("User-agent: GPTBot\nDisallow: /\n") + OWN)
    assert (
        "Cloudflare settings" not in asker.edit("block", who="Bing", path="/a")["message"]["advice"]
    )
    message = asker.edit("switch-on", who="GPTBot/1")["message"]
    assert message["tone"] == "mixed" and "Cloudflare settings" in message["advice"]
    assert asker.robots.can_fetch_many(["/", "/members/"], "GPTBot") == [True, False]


def test_a_closed_site_is_opened_in_one_step_that_spares_the_choice_about_ai():
    no_ai = "\nUser-agent: GPTBot\nDisallow: /\n"
    asker = Asker(CLOSED + no_ai)
    (offer,) = asker.ask("review")["headline"]["offers"]
    assert asker.page("/hat")["outcomes"][0]["offers"] == [offer]
    assert "still blocks GPTBot" in asker.edit(offer["action"])["message"]["advice"]
    assert asker.file["source"] == f"User-agent: *\nDisallow:\n{no_ai}"
    assert asker.ask("review")["headline"]["offers"] == []


def test_letting_only_search_in_says_that_the_others_stay_out():
    asker = Asker(CLOSED)
    message = asker.edit("unblock", who="search")["message"]
    assert "still shut out" in message["advice"]
    asker.edit(message["offers"][0]["action"])
    assert asker.robots.access("*") == "all"


@pytest.mark.parametrize("who", ["search", "everyone"])
def test_switching_search_back_on_is_calm(who):
    asker = Asker(OWN)
    asker.edit("block", who=who, path="/")
    assert asker.edit("switch-on", who=who)["message"]["tone"] == "plain"


def test_a_group_is_counted_in_one_way_only():
    asker = Asker(SHOP)
    message = asker.edit("block", who="ai-training", path="/")["message"]
    assert not re.search(r"\d+ more", " ".join(message["details"]))
    assert not any(
        re.search(r"\d", row["fold"]) for row in asker.ask("review", tab="access")["access"]
    )
    assert asker.page("/", "ai-training")["outcomes"][0]["whom"].endswith(" and others")


@pytest.mark.parametrize("blocked", ["ai-training", "AhrefsBot", "Baiduspider"])
def test_everyone_off_and_on_keeps_the_owners_blocks(blocked):
    asker = Asker(SHOP)
    asker.edit("block", who=blocked, path="/")
    text = asker.file["source"]
    asker.edit("block", who="everyone", path="/")
    assert "still blocks" in asker.edit("switch-on", who="everyone")["message"]["advice"]
    assert asker.file["source"] == text


def test_a_costly_block_that_outlasts_the_switch_for_everyone_is_amber():
    asker = Asker(f"{SHOP}\nUser-agent: DuckDuckBot\nDisallow: /a\n")
    asker.edit("block", who="everyone", path="/")
    message = asker.edit("switch-on", who="everyone")["message"]
    assert message["tone"] == "mixed" and "still blocks DuckDuckBot" in message["advice"]


def test_letting_them_all_in_names_those_who_were_blocked_by_name():
    asker = Asker(f"{CLOSED}\nUser-agent: AhrefsBot\nDisallow: /\n")
    message = asker.edit("unblock", who="everyone")["message"]
    assert message["tone"] == "mixed" and "lets in AhrefsBot" in message["advice"]


def test_letting_them_all_in_says_that_the_opt_out_stays():
    asker = Asker(SHOP)
    asker.edit("block", who="ai-training", path="/")
    message = asker.edit("unblock", who="everyone")["message"]
    assert "still asks all crawlers not to train AI" in message["advice"]
    (offer,) = message["offers"]
    asker.edit(offer["action"], who=offer["value"])
    assert asker.file["source"] == SHOP
