# What an attempt came to, from the facts about it. This is pure.
from typing import Literal, NamedTuple, NotRequired, TypedDict

from .blame import Fault
from .prd import Status

Outcome = Literal[
    "passed",
    "blocked",
    "rate-limited",
    "outage",
    "agent-error",
    "timeout",
    "uncommitted",
    "no-change",
    "checks-failed",
    "unfinished",
]


class CheckResult(TypedDict):
    command: str
    # Left out when the check timed out.
    exitCode: NotRequired[int]
    timedOut: NotRequired[bool]
    seconds: float
    # The end of a failed check's output.
    tail: NotRequired[str]


class Facts(NamedTuple):
    # What the agent left its story marked as.
    status: Status
    timed_out: bool
    # The story has committed work, from this attempt or an earlier one.
    has_work: bool
    fault: Fault | None = None
    # Why some of the work is in no commit, if some is not.
    uncommitted: str | None = None
    failed_check: CheckResult | None = None


class Verdict(NamedTuple):
    outcome: Outcome
    # In words that follow "failed: ". Empty for a pass.
    reason: str


FAILED_ATTEMPTS: list[Outcome] = ["timeout", "uncommitted", "no-change", "checks-failed", "unfinished"]


def costs_an_attempt(outcome: Outcome) -> bool:
    return outcome in FAILED_ATTEMPTS


def describe_failure(check: CheckResult) -> str:
    how = "timed out" if check.get("timedOut") else f"exited {check['exitCode']}"
    return f"the check `{check['command']}` {how}"


def is_ready_for_checks(facts: Facts) -> bool:
    """Only the checks now stand between this attempt and a pass."""
    return facts.status == "passed" and facts.has_work and not facts.uncommitted


def verdict(facts: Facts) -> Verdict:
    """The first row that applies decides."""
    if facts.status == "blocked":
        return Verdict("blocked", "the agent marked it blocked")
    if is_ready_for_checks(facts) and not facts.failed_check:
        return Verdict("passed", "")
    if facts.fault == "limit":
        return Verdict("rate-limited", "the agent hit a rate or usage limit")
    if facts.fault == "outage":
        return Verdict("outage", "the agent's provider is down or out of reach")
    if facts.fault and facts.fault != "story":
        return Verdict("agent-error", "the agent could not work")
    if facts.timed_out:
        return Verdict("timeout", "the agent ran out of time")
    if facts.uncommitted:
        return Verdict("uncommitted", facts.uncommitted)
    if facts.failed_check:
        return Verdict("checks-failed", describe_failure(facts.failed_check))
    if facts.status == "passed":
        return Verdict("no-change", "it was marked passed with no work behind it")
    if facts.fault:
        return Verdict("unfinished", "the agent ended with an error")
    return Verdict("unfinished", "the agent ended without marking it passed")
