# One run of the agent.
import math
import time
from typing import NamedTuple

from .blame import Symptoms
from .child import Job, run_child
from .context import Context, at
from .events import Usage, value_at
from .files import parse_json, parse_object, read_text, remove
from .output import AgentOutput
from .paths import BRIEF, PRD, USAGE_FILE
from .prd import Runner, Story, story_text
from .reset import seconds_until_reset
from .runner import agent_launch


class AgentCall(NamedTuple):
    runner: Runner
    model: str | None
    prompt_file: str
    story: Story
    timeout_seconds: float
    log: str
    env: dict[str, str]


class AgentResult(NamedTuple):
    # All that `blame` needs, but for `acted` and `claimed`, which only the repo can tell.
    symptoms: Symptoms
    timed_out: bool
    # The time until a limit resets, if the agent gave one.
    reset_seconds: int | None
    usage: Usage
    # The last lines that were shown.
    tail: str


def reset_seconds_of(resets_at: float | None, words: str) -> int | None:
    now = int(time.time())
    if resets_at is None:
        return seconds_until_reset(words, now, time.localtime(now).tm_gmtoff)
    return math.ceil(resets_at - now) if resets_at > now else None


def is_marked(context: Context, story_id: str) -> bool:
    stories = parse_object(read_text(at(context, PRD))).get("userStories")
    return not isinstance(stories, list) or not any(
        value_at(story, "id") == story_id and value_at(story, "status") in ("todo", "in_progress") for story in stories
    )


def run_agent(context: Context, call: AgentCall) -> AgentResult:
    given = read_text(at(context, call.prompt_file)) + read_text(at(context, BRIEF))
    output = AgentOutput(context.terminal)
    events = output.events
    remove(at(context, USAGE_FILE))
    job = Job(
        launch=agent_launch(context, call.runner, call.model, call.prompt_file),
        env={"RALPH_STORY_ID": call.story["id"], "RALPH_BRIEF": at(context, BRIEF), **call.env},
        stdin_file=call.prompt_file if call.runner.get("stdin") else None,
        timeout_seconds=call.timeout_seconds,
        log=call.log,
        on_output=output.add,
        # One that ends its turn with no answer and no error, and stays, is waiting for a task in the background.
        has_finished=lambda: events.sent_final_event and (bool(events.error) or is_marked(context, call.story["id"])),
    )
    ended = run_child(context, job)
    output.finish()
    events.take({"type": "usage-file", "file": parse_json(read_text(at(context, USAGE_FILE)) or "null")})

    symptoms = Symptoms(
        exit_code=ended.get("exitCode"),
        named_fault=events.fault,
        error_event=events.error,
        last_lines=output.passed_through.lines(10),
        sent_final_event=events.sent_final_event,
        was_silent=output.is_silent,
        given=given,
        story_text=story_text(call.story),
    )
    return AgentResult(
        symptoms=symptoms,
        timed_out=ended.get("timedOut", False),
        reset_seconds=reset_seconds_of(events.resets_at, events.error or symptoms.last_lines),
        usage=events.usage(),
        tail=output.shown.lines(10),
    )
