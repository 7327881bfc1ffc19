# .ralph/runs/brief.md: all that the agent needs, in one read, at a size that does not grow with the backlog.
import re
from itertools import takewhile
from typing import NamedTuple

from .paths import PROGRESS
from .prd import Prd, Story, find_story, settings_of
from .text import encode, filled_lines, indented, indented_text, one_line, shorten
from .verdict import CheckResult, describe_failure


class Briefing(NamedTuple):
    prd: Prd
    story: Story
    attempt: int
    # The driver's command, which `mark` follows.
    driver: str
    # Why the last attempt failed.
    feedback: str | None
    uncommitted: list[str]
    # A check that failed before this attempt began.
    red_check: CheckResult | None
    # The texts of progress.txt and rules.md.
    progress: str
    rules: str


PATTERNS_HEADING = "## Codebase Patterns"
# What follows the patterns: a heading, a rule, or a note that starts with a story's id.
END_OF_PATTERNS = re.compile("#|---|[^A-Za-z]*US-[0-9]")
# The source of a story that was piped in, which names no document to read.
PIPED_SOURCE = "standard input"
PATTERNS_BYTES = 800
PROGRESS_BYTES = 500
RED_CHECK_BYTES = 400
MOST_DEPENDENCIES = 10


def first_lines(lines: list[str], room: int) -> list[str]:
    """As many of the first lines as fit in so many bytes."""
    taken = []
    for line in map(shorten, lines):
        room -= len(encode(line)) + 1
        if room < 0:
            break
        taken.append(line)
    return taken


def last_lines(lines: list[str], room: int) -> list[str]:
    return first_lines(lines[::-1], room)[::-1]


def section(heading: str, body: str) -> str:
    """Nothing, if there is no body."""
    return heading + body if body else ""


def progress_sections(progress: str) -> list[str]:
    lines = filled_lines(progress)
    start = next((number for number, line in enumerate(lines, 1) if line.strip() == PATTERNS_HEADING), 0)
    below = lines[start:]
    all_patterns = list(takewhile(lambda line: not END_OF_PATTERNS.match(line), below)) if start else []
    patterns = first_lines(all_patterns, PATTERNS_BYTES)
    latest = last_lines(below[len(patterns) :], PROGRESS_BYTES)
    return [
        section(f"{PATTERNS_HEADING}\n\n", "\n".join(patterns)),
        f"There are more in {PROGRESS}." if len(patterns) < len(all_patterns) else "",
        section("## Latest progress\n\n", indented(latest, None)),
    ]


def story_sections(prd: Prd, story: Story) -> list[str]:
    needed = [find_story(prd, story_id) for story_id in story.get("dependsOn", [])]
    dependencies = [one_line(f"{other['id']} {other['title']}") for other in needed if other]
    source = story.get("source", "")
    has_document = source and source.partition("#")[0] != PIPED_SOURCE
    return [
        f"## {story['id']}: {story['title']}",
        "" if story["description"] == story["title"] else story["description"],
        "\n- ".join(["Acceptance criteria:", *story["acceptanceCriteria"]]),
        section("These commands must also pass:\n", indented(story.get("checks", []), None)),
        section("Milestone: ", story.get("milestone", "")),
        section("It builds on:\n", indented(dependencies, MOST_DEPENDENCIES)),
        section("Notes: ", story.get("notes", "")),
        f"This story comes from {source}. Read that document for constraints and non-goals." if has_document else "",
    ]


def format_feedback(reason: str, tail: str = "") -> str:
    """A failure's reason, and the output that goes with it."""
    return f"{reason}. The output ended:\n\n{indented_text(tail)}" if tail else f"{reason}."


def describe_red_check(check: CheckResult) -> str:
    tail = "\n".join(last_lines(check.get("tail", "").split("\n"), RED_CHECK_BYTES))
    feedback = format_feedback(describe_failure(check), tail)
    return f"The checks were already failing, and must pass for this story to: {feedback}"


def format_brief(briefing: Briefing) -> str:
    prd, story = briefing.prd, briefing.story
    sections = [
        f"# {prd['project']}",
        prd["description"],
        *story_sections(prd, story),
        f"## Attempt {briefing.attempt} of {settings_of(prd)['stuckThreshold']}",
        section("The last attempt failed: ", briefing.feedback or ""),
        section("Work on this story is uncommitted. Finish and commit it:\n", indented(briefing.uncommitted)),
        describe_red_check(briefing.red_check) if briefing.red_check else "",
        f"When the story is done, run: {briefing.driver} mark {story['id']} passed",
        *progress_sections(briefing.progress),
        section("## Project rules\n\n", briefing.rules.strip()),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"
