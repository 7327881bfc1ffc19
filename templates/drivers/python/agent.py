# One run of the agent, and why it failed if it did.
import os
import re
from typing import NamedTuple

from .child import Job, run_child
from .events import Usage
from .files import parse_json, read_text, remove
from .output import AgentOutput
from .paths import BRIEF, PROMPT, USAGE_FILE
from .prd import Prd, Story
from .programs import Launch
from .state import run
from .table import TABLE


class AgentResult(NamedTuple):
    timed_out: bool
    # It ended by itself, with an error.
    failed: bool
    # "limit", "login" or "credit", where the failure is one of those.
    failure: str | None
    has_error_event: bool
    usage: Usage
    tail: str


def story_text(story: Story) -> str:
    return "\n".join([story["title"], story["description"], *story["acceptanceCriteria"]])


def failure_kind(error_event: str, last_lines: str, given: str, story: Story) -> str | None:
    """With no error event, words that the agent was given, or that are the story's subject, prove nothing."""
    rules: list[dict[str, str]] = TABLE["failures"]
    flags = re.IGNORECASE | re.ASCII
    for rule in rules:
        if not error_event and "topic" in rule and re.search(rule["topic"], story_text(story), flags):
            continue
        for words in re.finditer(rule["pattern"], error_event or last_lines, flags):
            if error_event or words[0].lower() not in given:
                return rule["kind"]
    return None


def run_agent(launch: Launch, prd: Prd, story: Story, timeout_seconds: float, log: str) -> AgentResult:
    given = (read_text(PROMPT) + read_text(BRIEF)).lower()
    env = {**run.env, "RALPH_STORY_ID": story["id"], "RALPH_BRIEF": os.path.abspath(BRIEF)}
    stdin_file = PROMPT if prd["runner"].get("stdin") else os.devnull
    output = AgentOutput()
    remove(USAGE_FILE)
    ended = run_child(Job(launch, env, timeout_seconds, log, output.add, stdin_file))
    output.finish()
    output.events.take({"type": "usage-file", "file": parse_json(read_text(USAGE_FILE) or "null")})

    error, usage = output.events.error, output.events.usage
    if "costUsd" in usage:
        usage["costUsd"] = round(usage["costUsd"], 8)
    timed_out = "timedOut" in ended
    failed = not timed_out and (ended["exitCode"] != 0 or error != "")
    failure = failure_kind(error, output.passed_through.lines(10), given, story) if failed else None
    return AgentResult(timed_out, failed, failure, error != "", usage, output.shown.lines(10))
