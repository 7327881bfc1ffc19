# Every way out of the loop is an Ending: why, in a word and in a sentence, and what to do next.
import time
from collections.abc import Callable
from typing import Literal, NamedTuple

from .context import Interruption
from .decide import GivingUp, Halt, Situation, spent_budget
from .prd import Prd, Story
from .refusal import FIX_AND_RERUN, Refusal
from .text import duration, indented, indented_text, one_line, timestamp
from .verdict import CheckResult, describe_failure

EndReason = Halt | GivingUp | Literal["checks", "strayed", "signal", "error"]
NEXT_FEATURE = "Then start the next feature with plop-ralph next, or put new stories and a new branchName in prd.json."


class Ending(NamedTuple):
    """It is returned, and never raised."""

    reason: EndReason
    message: str
    next: str
    exit_code: int = 1


class Commands(NamedTuple):
    """What a person types, as the endings should quote it."""

    run: str
    # Gives a blocked story fresh attempts.
    retry: Callable[[str], str]


class LastFailure(NamedTuple):
    """What the agent's last failure said."""

    tail: str
    reset_seconds: int | None
    # How to log this agent in, if it is a preset.
    login: str | None


def carry_on(commands: Commands) -> str:
    return f"Carry on with: {commands.run}"


def describe_blocked(story: Story) -> str:
    notes = story.get("notes", "")
    return one_line(f"{story['id']} {story['title']}{notes and f': {notes}'}")


def call_for_person(reason: Halt, headline: str, prd: Prd, commands: Commands) -> Ending:
    blocked = [story for story in prd["userStories"] if story["status"] == "blocked"]
    lines = [describe_blocked(story) for story in blocked]
    story_id, notes = (blocked[0]["id"], blocked[0].get("notes", "")) if blocked else ("ID", "")
    remedy = f"Fix the cause, and run: {commands.retry(story_id)}\n"
    if "refs/ralph/parked/" in notes:
        remedy += "To start from its parked work, git cherry-pick that ref first, "
        remedy += f"or instead run: plop-ralph retry {story_id}\n"
    remedy += carry_on(commands)
    return Ending(reason, f"{headline}\n{indented(lines)}", remedy, 2)


def halt_ending(reason: Halt, situation: Situation, prd: Prd, commands: Commands) -> Ending:
    match reason:
        case "complete":
            remedy = f"Review {prd['branchName']}, and merge it.\n{NEXT_FEATURE}"
            return Ending(reason, "Every story has passed.", remedy, 0)
        case "stop-requested":
            return Ending(reason, "A stop was requested.", carry_on(commands), 0)
        case "needs-person":
            return call_for_person(reason, "The stories left are blocked, or wait on blocked ones:", prd, commands)
        case "blocked-streak":
            return call_for_person(reason, "Three stories in a row were blocked:", prd, commands)
        case "budget":
            budget = spent_budget(situation.settings, situation.tally)
            return Ending(reason, f"The budget for one run, loop.{budget}, is spent.", carry_on(commands))
        case "iteration-limit":
            return Ending(reason, f"The iteration limit of {situation.limit} was reached.", carry_on(commands))


def failure_ending(reason: GivingUp, failure: LastFailure, max_wait: float, commands: Commands) -> Ending:
    output = f" Its last lines:\n{indented_text(failure.tail)}" if failure.tail else " It printed nothing."
    again = carry_on(commands)
    match reason:
        case "login":
            how = failure.login or "see the agent's own help"
            return Ending(reason, f"The agent could not log in.{output}", f"Log in: {how}. {again}")
        case "credit":
            return Ending(reason, f"The agent's account is empty.{output}", f"Add credit to it. {again}")
        case "agent-errors":
            return Ending(reason, f"The agent failed three times in a row.{output}", f"Fix the cause. {again}")
        case "wait-limit":
            if not failure.reset_seconds:
                return Ending(reason, f"The agent was still failing after {duration(max_wait)} of waiting.", again)
            when = f"{timestamp(time.time() + failure.reset_seconds)}, in {duration(failure.reset_seconds)}"
            message = f"The agent's limit resets at {when}, which is longer than the loop may wait."
            return Ending(reason, message, f"Wait until then, or raise loop.maxWaitSeconds. {again}")


def check_ending(check: CheckResult, why: str, commands: Commands, exit_code: int = 1) -> Ending:
    """For a check that no story can be expected to get past. `why` says how the loop knows."""
    output = "\n" + indented(check["tail"].split("\n")[-10:]) if check.get("tail") else ""
    rule = "A check must end by itself, and work in /bin/sh (cmd.exe on Windows)."
    remedy = f"Fix it, or its bullet in .ralph/prompt.md. {rule}\n{carry_on(commands)}"
    return Ending("checks", f"{why}: {describe_failure(check)}.{output}", remedy, exit_code)


def signal_ending(interruption: Interruption, commands: Commands) -> Ending | None:
    """Gives None unless a signal has come."""
    if not (received := interruption.reason):
        return None
    return Ending("signal", f"Stopped by {received.name}.", f"Nothing was lost. {carry_on(commands)}", 128 + received)


def error_ending(error: Exception) -> Ending:
    return Ending("error", str(error), error.remedy if isinstance(error, Refusal) else FIX_AND_RERUN)
