"""unblock, and the sets, signals and comments of an edit."""

import pytest
import robotsfile
from robotsfile import EditError, RobotsFile

CLOUDFLARE = (
    "# BEGIN Cloudflare Managed content\nUser-agent: GPTBot\nDisallow: /\n"
    "# END Cloudflare Managed Content\n\n"
)
SHOP = "User-agent: *\nDisallow: /cart/\n"


@pytest.mark.slow
@pytest.mark.parametrize("pattern", ["/", "/a/"])
def test_unblock_gives_back_the_bytes_of_real_files(sites, recent_files, pattern):
    files = [RobotsFile(content) for content in [site["content"] for site in sites] + recent_files]
    files = [robots for robots in files if not robots.warning]
    refused = 0
    for robots in files:
        try:
            blocked = robots.block(["NewBot", "Other2Bot"], pattern)
        except EditError:
            refused += 1
        else:
            assert blocked.unblock(["NewBot", "Other2Bot"]) == robots
    assert refused < len(files) / 100


def test_unblock_says_what_opens(cli, tmp_path):
    path = tmp_path / "robots.txt"
    path.write_text(SHOP)
    assert cli("block", "robots.txt", "-a", "ai-training").returncode == 0
    preview = cli("unblock", "robots.txt", "-a", "GPTBot", "--diff")
    assert (preview.returncode, "-User-agent: GPTBot" in preview.out) == (1, True)
    assert "The site opens to GPTBot" in preview.err
    assert cli("unblock", "robots.txt", "-a", "ai-training").returncode == 0
    assert path.read_text() == SHOP
    again = cli("unblock", "robots.txt", "-a", "GPTBot")
    assert (again.returncode, "does not name GPTBot" in again.out) == (0, True)
    assert cli("unblock", "missing.txt", "-a", "GPTBot").returncode == 2


def test_unblock_says_when_the_global_rules_keep_the_crawler_out(cli, tmp_path):
    (tmp_path / "r.txt").write_text("User-agent: *\nDisallow: /\n\nUser-agent: GPTBot\nAllow: /\n")
    assert "they block the whole site" in " ".join(
        cli("unblock", "r.txt", "-a", "GPTBot").out.split()
    )


def test_unblock_leaves_no_delay_or_rule_to_the_group_above():
    robots = RobotsFile(f"{SHOP}\nUser-agent: GPTBot\nCrawl-delay: 60\nDisallow: /\n")
    assert robots.unblock("GPTBot").content == SHOP.encode()
    with pytest.raises(EditError, match="use 'allow'"):
        robots.unblock("*")


@pytest.mark.parametrize("words", ["all crawlers", "search engines", "bots", "everyone"])
def test_a_description_is_not_written_as_a_name(cli, tmp_path, words):
    result = cli("block", "robots.txt", "-a", words)
    assert (result.returncode, "is no crawler's name: write '" in result.err) == (2, True)
    assert not (tmp_path / "robots.txt").exists()


def test_a_set_takes_every_crawler_of_its_purpose():
    training, every_ai = RobotsFile("").block("ai-training"), RobotsFile("").block("ai")
    for row in robotsfile.crawlers():
        if row.purpose == "ai-training":
            assert not training.can_fetch("/", row.crawler), row.crawler
        if row.purpose.startswith("ai-"):
            assert not every_ai.can_fetch("/", row.crawler), row.crawler
        if row.purpose in ("link-preview", "search-support"):
            assert every_ai.can_fetch("/", row.crawler), row.crawler
    assert every_ai.can_fetch("/", "Google-Site-Verification")
    assert training.can_fetch("/", "OAI-SearchBot")


def test_new_names_of_a_set_join_the_group_of_the_old_ones():
    earlier = RobotsFile(SHOP).block("GPTBot,CCBot")
    _, crawlers, opt_out = earlier.block("ai-training").groups
    assert {"GPTBot", "ClaudeBot"} < set(crawlers.user_agents)
    assert opt_out.user_agents == ("__usage_ai-training",)


def test_a_block_for_the_global_group_says_whom_it_misses(cli, tmp_path):
    (tmp_path / "r.txt").write_text(f"{SHOP}\nUser-agent: Googlebot\nDisallow: /tmp/\n")
    assert "do not apply to Googlebot," in cli("block", "r.txt", "-a", "*", "--path", "/x").out


def test_a_block_by_cloudflare_alone_is_told(cli, tmp_path):
    (tmp_path / "r.txt").write_text(CLOUDFLARE + SHOP)
    said = " ".join(cli("block", "r.txt", "-a", "GPTBot,CCBot").out.split())
    assert "Only the block that Cloudflare manages keeps out GPTBot." in said
    assert (tmp_path / "r.txt").read_text().startswith(CLOUDFLARE)


def test_an_invitation_to_train_is_told_and_not_copied(cli, tmp_path):
    path = tmp_path / "r.txt"
    path.write_text("User-agent: *\nContent-Signal: search=yes, ai-train=yes\nAllow: /\n")
    said = " ".join(cli("block", "r.txt", "-a", "GPTBot").out.split())
    assert "Line 2, 'Content-Signal: search=yes, ai-train=yes', invites AI training" in said
    assert path.read_text().endswith(
        "User-agent: GPTBot\nContent-Signal: search=yes\nDisallow: /\n"
    )


def test_the_comment_of_a_removed_rule_stands_over_no_other():
    robots = RobotsFile(
        "User-agent: *\nDisallow: /old/\n# until May\nDisallow: /old/blog/\nDisallow: /cart/\n"
    )
    assert robots.tidy().content.decode() == (
        "User-agent: *\nDisallow: /old/\nDisallow: /cart/\n\n"
        "# The line for /old/blog/ was removed. It had this comment:\n# until May\n"
    )


def test_tidy_says_why_each_line_went(cli, tmp_path):
    (tmp_path / "r.txt").write_text("User-agent: *\nDisallow: /a/\nDisallow: /a/b\nDisallow: /a/\n")
    said = " ".join(cli("tidy", "r.txt").out.split())
    assert "Line 3, 'Disallow: /a/b': Line 2, 'Disallow: /a/', already blocks all" in said
    assert "Line 4, 'Disallow: /a/': It repeats line 2." in said


def test_rules_that_go_with_a_crawlers_group_are_named(cli, tmp_path):
    (tmp_path / "robots.txt").write_text("User-agent: GPTBot\nDisallow: /premium/\n")
    result = cli("unblock", "robots.txt", "-a", "GPTBot")
    assert "'Disallow: /premium/' (line 2)" in " ".join((result.out + result.err).split())
