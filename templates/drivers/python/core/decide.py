# What comes next: a story, a wait or the end. This is pure.
import math
from typing import Literal, NamedTuple, TypedDict

from .blame import Fault
from .prd import Settings, Story
from .verdict import Outcome


class Tally(NamedTuple):
    """What one run has used so far."""

    iterations: int = 0
    tokens: float = 0
    cost_usd: float = 0
    blocked_in_a_row: int = 0
    errors_in_a_row: int = 0
    # These two count since the agent last worked.
    waits: int = 0
    waited_seconds: float = 0


class Situation(NamedTuple):
    all_passed: bool
    has_ready_story: bool
    stop_requested: bool
    # The most iterations for this run.
    limit: int
    settings: Settings
    tally: Tally


Halt = Literal["complete", "stop-requested", "needs-person", "blocked-streak", "budget", "iteration-limit"]
GivingUp = Literal["login", "credit", "agent-errors", "wait-limit"]


class Wait(TypedDict):
    kind: Literal["wait"]
    seconds: float


class GiveUp(TypedDict):
    kind: Literal["end"]
    reason: GivingUp


LONGEST_STREAK = 3
LONGEST_BACKOFF_SECONDS = 900
PROVIDERS_OUTCOMES: list[Outcome] = ["rate-limited", "outage"]


def ready_stories(stories: list[Story]) -> list[Story]:
    """The stories that can start, in the order to take them: one in progress, then by priority and place."""
    passed = {story["id"] for story in stories if story["status"] == "passed"}
    todo = [story for story in stories if story["status"] == "todo"]
    unblocked = [story for story in todo if passed.issuperset(story.get("dependsOn", ()))]
    in_progress = [story for story in stories if story["status"] == "in_progress"]
    return in_progress + sorted(unblocked, key=lambda story: story["priority"])


def spent_budget(settings: Settings, tally: Tally) -> Literal["budgetUsd", "budgetTokens"] | None:
    if tally.cost_usd >= settings.get("budgetUsd", math.inf):
        return "budgetUsd"
    return "budgetTokens" if tally.tokens >= settings.get("budgetTokens", math.inf) else None


def decide(situation: Situation) -> Halt | Literal["go"]:
    if situation.all_passed:
        return "complete"
    if situation.stop_requested:
        return "stop-requested"
    if not situation.has_ready_story:
        return "needs-person"
    if situation.tally.blocked_in_a_row >= LONGEST_STREAK:
        return "blocked-streak"
    if spent_budget(situation.settings, situation.tally):
        return "budget"
    if situation.tally.iterations >= situation.limit:
        return "iteration-limit"
    return "go"


def needs_retry(outcome: Outcome) -> bool:
    return outcome == "agent-error" or outcome in PROVIDERS_OUTCOMES


def count_iteration(tally: Tally, outcome: Outcome, blocked: bool, advanced: bool) -> Tally:
    """`advanced` says that the agent changed the story's work, even if it was then cut off."""
    is_stalled = needs_retry(outcome) and not advanced
    return tally._replace(
        iterations=tally.iterations + (0 if outcome in PROVIDERS_OUTCOMES else 1),
        blocked_in_a_row=0 if outcome == "passed" else tally.blocked_in_a_row + (1 if blocked else 0),
        errors_in_a_row=tally.errors_in_a_row + 1 if outcome == "agent-error" else 0,
        waits=tally.waits if is_stalled else 0,
        waited_seconds=tally.waited_seconds if is_stalled else 0,
    )


def count_wait(tally: Tally, seconds: float) -> Tally:
    return tally._replace(waits=tally.waits + 1, waited_seconds=tally.waited_seconds + seconds)


def decide_retry(fault: Fault, reset_seconds: int | None, settings: Settings, tally: Tally) -> Wait | GiveUp:
    """After a fault that was not the story's. `reset_seconds` is the time until a limit resets, if it is known."""
    if fault == "login" or fault == "credit":
        return {"kind": "end", "reason": fault}
    if tally.errors_in_a_row >= LONGEST_STREAK:
        return {"kind": "end", "reason": "agent-errors"}
    remaining = settings["maxWaitSeconds"] - tally.waited_seconds
    if remaining < max(reset_seconds or 0, 0.001):
        return {"kind": "end", "reason": "wait-limit"}

    # A float cannot hold a much higher power of two.
    backoff = min(settings["retrySeconds"] * 2 ** min(tally.waits, 1000), LONGEST_BACKOFF_SECONDS)
    # A reset time that did not hold the first time is not trusted to be long enough.
    wanted = backoff if reset_seconds is None else max(reset_seconds + 1, backoff if tally.waits else 0)
    return {"kind": "wait", "seconds": round(min(wanted, remaining), 3)}
