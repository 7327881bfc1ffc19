# Whose fault a failed run of the agent was. This is pure.
import re
from typing import Literal, NamedTuple, NotRequired, TypedDict

from .table import TABLE

# The provider's faults, `limit` and `outage`, are waited out. The story's costs an attempt.
# The set-up's, which are `login`, `credit` and `setup` for any other, block nothing and end the run.
Fault = Literal["limit", "outage", "story", "login", "credit", "setup"]


class FailureRule(TypedDict):
    kind: Fault
    pattern: str
    # Last lines cannot show this failure when the story matches this.
    topic: NotRequired[str]


class Symptoms(NamedTuple):
    """What was seen of one run of the agent."""

    # None at a timeout.
    exit_code: int | None
    # The text of its error event, unless it went on working after that.
    error_event: str
    # The end of the output that was no event.
    last_lines: str
    sent_final_event: bool
    was_silent: bool
    # The prompt and the brief, which it may echo.
    given: str
    story_text: str
    # The fault that one of its events named outright.
    named_fault: Fault | None = None
    # It changed a file or made a commit.
    acted: bool = False
    # It marked its story passed or blocked.
    claimed: bool = False


FAILURE_RULES: list[FailureRule] = TABLE["failures"]
ANY_CASE = re.IGNORECASE | re.ASCII


def fault_in_event(text: str) -> Fault | None:
    return next((rule["kind"] for rule in FAILURE_RULES if re.search(rule["pattern"], text, ANY_CASE)), None)


def fault_in_last_lines(symptoms: Symptoms) -> Fault | None:
    """Words that the agent was given, or that are its story's subject, prove nothing."""
    echoed = symptoms.given.lower()
    for rule in FAILURE_RULES:
        if "topic" in rule and re.search(rule["topic"], symptoms.story_text, ANY_CASE):
            continue
        if any(words[0].lower() not in echoed for words in re.finditer(rule["pattern"], symptoms.last_lines, ANY_CASE)):
            return rule["kind"]
    return None


def blame(symptoms: Symptoms) -> Fault | None:
    """Gives None if the agent did not fail."""
    # Only for an error that no rule knows does the work decide: an agent that got going is set up well enough.
    unknown_error: Fault = "story" if symptoms.acted else "setup"

    if symptoms.named_fault:
        return symptoms.named_fault
    if symptoms.error_event:
        return fault_in_event(symptoms.error_event) or unknown_error
    if symptoms.was_silent and not symptoms.acted:
        return "setup"
    if symptoms.exit_code is None:
        return None
    if symptoms.exit_code != 0:
        return fault_in_last_lines(symptoms) or unknown_error

    # Some programs exit 0 whatever happened.
    if symptoms.claimed or symptoms.sent_final_event:
        return None
    sounds_like_error = any(re.search(TABLE["errorLine"], line, ANY_CASE) for line in symptoms.last_lines.split("\n"))
    if symptoms.acted:
        return fault_in_last_lines(symptoms) if sounds_like_error else None
    return fault_in_last_lines(symptoms) or ("setup" if sounds_like_error else None)
