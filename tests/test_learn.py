"""block, given URLs to learn its rules from."""

import random

import pytest
import robotsfile
from robotsfile import EditError, RobotsFile

SHOP = "User-agent: *\nDisallow: /cart/\n"


def shop(seed, count):
    """The junk has one of two facets in any position, or lies under /compare/."""
    rng = random.Random(seed)
    junk, pages = [], []
    for _ in range(count):
        page = f"/{rng.choice(['shoes', 'bags', 'hats'])}/item{rng.randrange(10**6)}"
        harmless = rng.sample(["page=2", "tone=dark", "subtone=1", "id=7"], rng.randint(0, 2))
        pages.append(f"{page}?{'&'.join(harmless)}".rstrip("?"))
        query = [*harmless, rng.choice(["shade=red", "fit=wide"])]
        rng.shuffle(query)
        junk.append(f"/compare{page}" if rng.random() < 0.3 else f"{page}?{'&'.join(query)}")
    return junk, pages


@pytest.mark.parametrize("has_keep", [True, False])
def test_five_rules_hold_for_urls_that_were_not_seen(has_keep):
    junk, pages = shop(1, 2000)
    new = RobotsFile(SHOP).block("*", urls=junk, keep=pages if has_keep else None)
    assert len(new.rules()) == 1 + 5
    other_junk, other_pages = shop(2, 2000)
    assert not any(new.can_fetch_many(junk + other_junk, "Googlebot"))
    spared = [*pages, *other_pages, "/", "/a?outfit=1", "/a?x=1&misfit=1", "/compared", "/app.css"]
    assert all(new.can_fetch_many(spared, "Googlebot"))
    assert new.block("*", urls=junk, keep=pages if has_keep else None) is new


def test_an_allow_is_outranked_only_if_it_keeps_listed_junk_open():
    robots = RobotsFile("User-agent: *\nDisallow: /shop/\nAllow: /shop/shoes/\n")
    junk = ["/a?sort=1", "/b?sort=2"]
    new = robots.block("*", urls=junk, keep=["/"])
    assert new.content == robots.content + b"Disallow: /*?sort=\nDisallow: /*?*&sort=\n"
    new = robots.block("*", urls=[*junk, "/shop/shoes/a?sort=1"], keep=["/"])
    assert not new.can_fetch("/shop/shoes/a?sort=1", "Googlebot")
    assert len(new.rules()) == len(robots.rules()) + 2
    assert new.can_fetch("/shop/shoes/a", "Googlebot")


def test_a_kept_page_counts_under_any_spelling_of_the_site():
    robots = RobotsFile("", "https://www.a.example")
    junk = [f"/offers/{number}" for number in range(12)]
    new = robots.block("*", urls=junk, keep=["/", "http://a.example/offers/real"])
    assert new.can_fetch("/offers/real", "Googlebot")


def test_lint_starts_with_the_rule_that_costs_most(cli, tmp_path):
    (tmp_path / "r.txt").write_text("User-agent: *\nDisallow: /a/\nDisallow: /b/\n")
    (tmp_path / "pages.csv").write_text("URL,Clicks\n/a/x,30\n/b/x,70\n")
    assert (
        "Start with line 3" in cli("lint", "r.txt", "--urls", "pages.csv", "--weight", "Clicks").out
    )


def test_a_url_in_both_lists_stays_open_and_is_named():
    with pytest.warns(UserWarning, match="cannot be told from the kept ones: /b"):
        new = RobotsFile("").block("*", urls=["/a", "/b"], keep=["https://a.example/b#top"])
    assert new.can_fetch_many(["/a", "/b"], "Googlebot") == [False, True]


@pytest.mark.parametrize(
    ("urls", "keep", "cause"),
    [
        ([], None, "no URLs to block"),
        (["/a"], [], "no URLs to keep"),
        (["/a"], ["/b", "page.html"], "among the URLs to keep, 'page.html'"),
        ([f"/{number}x" for number in range(5001)], None, "too little in common"),
    ],
)
def test_lists_that_prove_nothing_are_refused(urls, keep, cause):
    with pytest.raises(EditError, match=cause):
        RobotsFile(SHOP).block("*", urls=urls, keep=keep)


def test_the_command_shows_what_each_rule_catches(cli, tmp_path):
    junk, pages = shop(3, 300)
    (tmp_path / "junk.csv").write_text("\n".join(["URL;Hits", *(f"{url};1" for url in junk)]))
    (tmp_path / "pages.txt").write_text("\n".join(pages))
    command = ("block", "robots.txt", "-a", "*", "--urls", "junk.csv")
    assert "No pages to keep were given" in cli(*command, "--diff").err
    result = cli(*command, "--keep", "pages.txt")
    caught = sum(url.startswith("/compare/") for url in junk)
    assert result.returncode == 0
    assert f"Disallow: /compare/ {caught}" in " ".join(result.out.split())

    (tmp_path / "junk.csv").write_text(pages[0])
    result = cli(*command, "--keep", "pages.txt")
    assert (result.returncode, "cannot be told" in " ".join(result.out.split())) == (1, True)


def test_urls_of_another_site_are_no_quiet_pass(cli, tmp_path):
    (tmp_path / "junk.txt").write_text("https://a.example/x\nhttps://b.example/y\n")
    command = ("block", "robots.txt", "-a", "*", "--urls", "junk.txt")
    assert "2 hosts" in cli(*command).err
    result = cli(*command, "--site", "https://a.example")
    assert (result.returncode, "https://b.example/y" in result.out) == (1, True)


def test_lint_proposes_narrower_rules_that_do_the_job():
    urls = ["/a?page=2", "/b?page=3", "/a?sort=price", "/b?page=2&sort=new"]
    (finding,) = (
        one
        for one in RobotsFile("User-agent: *\nDisallow: /*?\n").diagnostics(urls)
        if one.code == "listed-urls-blocked"
    )
    assert "with 'Disallow: /*?sort=' and 'Disallow: /*?*&sort='" in finding.help


def test_rules_learnt_on_half_of_a_real_site_judge_the_other_half(sites):
    right = total = 0
    for site in sites:
        urls = sorted(set(site["urls"]))
        random.Random(0).shuffle(urls)
        allowed = robotsfile.RobotsFile(site["content"]).can_fetch_many(urls, "Googlebot")
        junk = [url for url, verdict in zip(urls, allowed, strict=True) if verdict is False]
        pages = [url for url, verdict in zip(urls, allowed, strict=True) if verdict]
        if min(len(junk), len(pages)) < 10:
            continue
        learnt = RobotsFile("").block("*", urls=junk[::2], keep=pages[::2])
        assert not any(learnt.can_fetch_many(junk[::2], "Googlebot"))
        assert all(learnt.can_fetch_many(pages[::2], "Googlebot"))
        right += learnt.can_fetch_many(junk[1::2], "Googlebot").count(False)
        total += len(junk[1::2])
    assert right > 0.75 * total > 0
