"""What a new file keeps of the one that its site has, and what it leaves out."""

from .. import _core
from ..model.file import RobotsFile
from ..render.words import counted, listed
from .access import shut_out_by
from .addresses import host_of
from .groups import members
from .messages import Message

COPY_OVER = "Copy over any that you still need, each under the same User-agent line."


def is_file_of(robots: RobotsFile, site: str) -> bool:
    """Whether it is that site's, and has anything to lose."""
    if not (robots.url and (_core.groups(robots) or robots.sitemaps)):
        return False
    try:
        return host_of(site) == host_of(robots.url)
    except ValueError:
        return False


def ai_choice_of(robots: RobotsFile) -> str:
    """The starter's choice that comes nearest. A block of everyone is no choice about AI."""

    def blocked_by_name(group: str) -> list[bool]:
        return [
            bool(shut_out_by(robots, name)) and robots.check("/", name).via == "own"
            for name in members(group, robots)
        ]

    answers = blocked_by_name("ai-answers")
    if sum(answers) > len(answers) / 2:
        return "no-ai"
    refusal = _core.shared_refusal(robots)
    if any(blocked_by_name("ai-training")) or (refusal and refusal.is_whole_site):
        return "no-training"
    return "allow"


def forewarning(robots: RobotsFile) -> Message:
    kept = " Its sitemaps are kept." if robots.sitemaps else ""
    return Message(
        f"{host_of(robots.url or '')} already has a robots.txt.",
        "mixed",
        f"A new file replaces its rules.{kept} To keep the rules too, cancel and edit that file.",
    )


def comparison(live: RobotsFile, new: RobotsFile) -> Message:
    host = host_of(live.url or "")
    if not is_file_of(live, live.url or ""):
        return Message(f"{host} has no rules yet, so your file loses none.", "good")
    losses = [rules_left_out(live, new)]
    if sitemaps := [url for url in live.sitemaps if url not in new.sitemaps]:
        count = counted(len(sitemaps), "sitemap")
        losses.append(f"The new file lacks {count} of the site's own: {listed(sitemaps, 3, 200)}.")
    if not any(losses):
        text = f"Your file has every rule that {host} has now."
        return Message(text, "good", cloudflare_note(live))
    advice = f"{COPY_OVER} {cloudflare_note(live)}".rstrip()
    return Message(" ".join(filter(None, losses)), "mixed", advice)


def cloudflare_note(live: RobotsFile) -> str:
    if not range(*_core.managed_lines(live.content)):
        return ""
    return (
        "Cloudflare adds rules of its own to this site's file, and will add them to the new one "
        "too. Change those in your Cloudflare settings."
    )


def rules_left_out(old: RobotsFile, new: RobotsFile) -> str:
    """A sentence that names them, and whom they are for, if there are any."""
    kept = _rules_by_crawler(new)
    gone: dict[str, list[str]] = {}
    for key, (text, agent) in _rules_by_crawler(old).items():
        if key not in kept:
            gone.setdefault(text, []).append(agent)
    if not gone:
        return ""
    # Copied among the rules for everyone, another crawler's `Disallow: /` would shut out Google.
    named = [
        f"'{text}'" if "*" in agents else f"'{text}' (only for {listed(agents, 3)})"
        for text, agents in gone.items()
    ]
    rules = listed(named, 5, 240)
    return f"The new file leaves out {counted(len(gone), 'rule')} of the site's own: {rules}."


def _rules_by_crawler(robots: RobotsFile) -> dict[tuple[str, bool, str], tuple[str, str]]:
    """The text of each, and the crawler as it is written. Cloudflare's are not the site's own."""
    managed = range(*_core.managed_lines(robots.content))
    return {
        (agent.lower(), rule.allow, rule.pattern): (rule.text, agent)
        for group in _core.groups(robots)
        for agent in group.user_agents
        for rule in group.rules
        if rule.pattern and rule.line not in managed
    }
