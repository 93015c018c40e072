"""The page of a report that stands alone."""

from collections.abc import Iterator, Sequence
from datetime import date

from ... import _core
from ...render.blocks import (
    TONES,
    Attachment,
    Blocks,
    Figures,
    Heading,
    Link,
    Opening,
    Paragraph,
    Step,
)
from ...render.words import counted, listed
from ...tables.result import Note
from .access import who_may_crawl
from .plan import MOST_ON_FIRST_PAGE, Plan
from .summary import figures, spelled, summary
from .task import Advice, Stage, edit_lines

MORE_TO_DO = Link("More to do", "more-to-do")
HOUSEKEEPING = Link("Housekeeping", "housekeeping")
NOT_CHECKED = Link("What could not be checked", "not-checked")
THE_FILE = Link("The file", "the-file")

_WHAT_IT_IS = (
    "robots.txt is a file on your site that tells search engines which pages to leave alone. A "
    "blocked page cannot be read, so it tends to lose its place in the results."
)


def section(link: Link) -> Heading:
    return Heading(link.text, is_section=True, anchor=link.anchor)


def first_page(plan: Plan, title: str, gaps: Sequence[Note]) -> Blocks:
    checked = plan.checked
    yield Opening(title, _byline(plan), *summary(plan, not gaps))
    if found := figures(plan):
        yield Figures(found)
    if plan.that_matter:
        yield Heading("What to do", is_section=True)
        yield Paragraph([_WHAT_IT_IS + _how_to_read_edits(plan)], is_quiet=True)
        yield from steps(plan, 0, min(len(plan.that_matter), MOST_ON_FIRST_PAGE))
    yield from _edited_file(plan)
    if parts := list(_what_follows(plan, gaps)):
        yield Paragraph(parts)
    if checked.access and not _core.hides_rules(checked.robots):
        yield Heading("Who may crawl", is_section=True)
        yield who_may_crawl(checked, plan.stakes)
    if not plan.that_matter:
        yield Paragraph([_WHAT_IT_IS], is_quiet=True)


def _how_to_read_edits(plan: Plan) -> str:
    if not any(advice.patch for advice in plan.that_matter):
        return ""
    file = "that file" if plan.checked.changes is None else "the draft"
    return f" The boxes show lines of {file} to take out (-) and put in (+)."


def _byline(plan: Plan) -> list[str]:
    checked, stakes = plan.checked, plan.stakes
    day = date.fromisoformat(checked.checked_at[:10])
    parts = [f"{day.day} {day:%B %Y}"]
    if checked.prepared_by:
        parts.append(f"Prepared by {checked.prepared_by}")
    sources = ["robots.txt" if checked.changes is None else "the draft, the live robots.txt"]
    if checked.traffic is not None:
        name = checked.traffic.subject.get("List", "your list")
        sources.append(f"{counted(stakes.listed_pages, 'page')} from {file_name(name)}")
    if stakes.sitemap_rows:
        sources.append("the sitemap")
    if checked.pages:
        sources.append(f"a sample of {counted(len(checked.pages), 'page')}")
    parts.append(f"We checked {listed(sources, 4, 200)}")
    if stakes.has_only_noughts:
        parts.append(f"No page has any {stakes.unit} yet, so we count pages")
    return parts


def file_name(name: str) -> str:
    """A client has no use for the folders on the consultant's machine."""
    return name.partition(", ")[0].replace("\\", "/").rpartition("/")[2]


def steps(plan: Plan, start: int, end: int) -> Iterator[Step]:
    """The tasks between those places in the plan."""
    total = sum(_size(plan, advice) for advice in plan.that_matter)
    for number, advice in enumerate(plan.advice[start:end], start + 1):
        size = 0 if advice.is_housekeeping else _size(plan, advice)
        yield Step(
            number,
            "" if advice.is_housekeeping else advice.title,
            advice.text,
            advice.action,
            "plain" if advice.is_housekeeping else TONES[advice.severity],
            _cost(plan, advice),
            size / total if size and total else None,
            "new in the draft" if advice.stage == Stage.DRAFT else "",
            edit_lines(advice.patch) if advice.patch else (),
        )


def _size(plan: Plan, advice: Advice) -> float:
    return (advice.weight if plan.stakes.has_weights else advice.pages) or 0


def _cost(plan: Plan, advice: Advice) -> str:
    if advice.weight:
        return plan.stakes.amount(advice.weight)
    return counted(advice.pages, "page") if advice.pages else ""


def edits_named(plan: Plan) -> str:
    numbers = [str(number) for number in plan.edit_numbers]
    return f"the {'edit of task' if len(numbers) == 1 else 'edits of tasks'} {listed(numbers, 8)}"


def attachment(plan: Plan) -> list[Attachment]:
    content = plan.edited_content
    if content is None:
        return []
    return [Attachment("Save the edited robots.txt", "robots.txt", content)]


def _edited_file(plan: Plan) -> Blocks:
    if plan.edited is None:
        return
    link = Link(f"The file with {edits_named(plan)}", THE_FILE.anchor)
    text = " is at the end, for whoever looks after the site. It is proven to change nothing else."
    if any(one.patch and one.is_owners_choice for one in plan.that_matter):
        text += " The other edits wait for your decision."
    yield Paragraph([link, text, *attachment(plan)])


def _what_follows(plan: Plan, gaps: Sequence[Note]) -> Iterator[str | Link]:
    more = len(plan.that_matter) - MOST_ON_FIRST_PAGE
    if more > 0:
        yield from (f"{spelled(more, 'more thing')} {_is(more)} under ", MORE_TO_DO, ". ")
    if small := len(plan.housekeeping):
        start = spelled(small, "smaller thing" if plan.that_matter else "small thing")
        costs = "costs" if small == 1 else "cost"
        yield from (f"{start} {costs} no traffic, and {_is(small)} under ", HOUSEKEEPING, ". ")
    if gaps:
        yield from ("This check is incomplete: see ", NOT_CHECKED, ".")


def _is(count: int) -> str:
    return "is" if count == 1 else "are"
