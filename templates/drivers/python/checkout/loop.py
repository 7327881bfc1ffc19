# The loop: decide, attempt, judge, settle, and wait when the agent could not work.
import os

from ..core.checks import failed_check, still_cannot_start
from ..core.clock import wait_until
from ..core.context import at
from ..core.decide import Situation, count_iteration, count_wait, decide, decide_retry, needs_retry, ready_stories
from ..core.ending import Ending, LastFailure, check_ending, failure_ending, halt_ending, signal_ending
from ..core.files import write_file
from ..core.journal import record
from ..core.paths import COMPLETE, RUNS, STOP
from ..core.prd import Prd, Story, settings_of
from ..core.runner import preset_of
from ..core.signing import refuse_if_signing_fails, signs_commits
from ..core.spending import warn_of_blind_budget
from ..core.text import duration, timestamp
from .checkout import Checkout
from .iteration import Iteration, iterate
from .proof import check_baseline, recheck_stories
from .resume import adopt_picked_back_work
from .self import COMMANDS
from .start import prepare
from .unseen import accept_hidden_changes


def run_loop(checkout: Checkout, limit: int) -> Ending:
    must_sign = signs_commits(checkout)
    last: Iteration | None = None
    while True:
        prd = checkout.backlog.load()
        story = next_story(checkout, limit)
        if isinstance(story, Ending):
            if story.reason != "complete":
                return story
            just_proven = [check["command"] for check in last.judgement.checks] if last else []
            reopened = recheck_stories(checkout, prd, just_proven)
            if isinstance(reopened, Ending):
                return reopened
            if reopened:
                continue
            write_file(at(checkout, COMPLETE), f"{timestamp()}\n")
            return story

        # The signing key may expire, so test it before each iteration.
        if must_sign:
            refuse_if_signing_fails(checkout, f"{RUNS}/{checkout.run_id}-signing.log")
        adopt_picked_back_work(checkout, story)
        if not last or last.parked:
            if ending := refresh_baseline(checkout, prd, story, last):
                return ending
            accept_hidden_changes(checkout)

        iteration = iterate(checkout, prd, story, limit)
        if isinstance(iteration, Ending):
            return iteration
        last, outcome = iteration, iteration.judgement.outcome
        checkout.tally = count_iteration(
            checkout.tally, outcome, iteration.parked is not None, iteration.judgement.advanced
        )
        failed = failed_check(iteration.judgement.checks)
        if failed and still_cannot_start(checkout.red_check, failed):
            return check_ending(failed, "A check could not start before the story, and still cannot", COMMANDS)
        if not needs_retry(outcome):
            warn_of_blind_budget(checkout.terminal, settings_of(prd), iteration.agent.usage)
        elif ending := wait_to_retry(checkout, prd, iteration, limit):
            return ending


def is_stop_requested(checkout: Checkout) -> bool:
    return os.path.exists(at(checkout, STOP))


def next_story(checkout: Checkout, limit: int) -> Story | Ending:
    """The next story, unless the run is over."""
    prd = checkout.backlog.load()
    ready = ready_stories(prd["userStories"])
    situation = Situation(
        all_passed=all(story["status"] == "passed" for story in prd["userStories"]),
        has_ready_story=bool(ready),
        stop_requested=is_stop_requested(checkout),
        limit=limit,
        settings=settings_of(prd),
        tally=checkout.tally,
    )
    decision = decide(situation)
    if ending := signal_ending(checkout.interruption, COMMANDS):
        return ending
    return ready[0] if decision == "go" else halt_ending(decision, situation, prd, COMMANDS)


def wait_to_retry(checkout: Checkout, prd: Prd, last: Iteration, limit: int) -> Ending | None:
    """After a fault of the provider's or the set-up's."""
    settings = settings_of(prd)
    fault = last.judgement.fault or "setup"
    reset_seconds = last.agent.reset_seconds if fault == "limit" else None
    retry = decide_retry(fault, reset_seconds, settings, checkout.tally)
    if retry["kind"] == "end":
        failure = LastFailure(last.agent.tail, reset_seconds, preset_of(prd["runner"]).get("login"))
        return failure_ending(retry["reason"], failure, settings["maxWaitSeconds"], COMMANDS)
    if isinstance(next_story(checkout, limit), Ending):
        return None

    checkout.tally = count_wait(checkout.tally, retry["seconds"])
    checkout.lock.update({"iteration": None})
    record(checkout, "wait", {"seconds": retry["seconds"], "reason": last.judgement.outcome})
    why = "for the limit to reset" if reset_seconds else "before trying again"
    checkout.terminal.say(f"Waiting {duration(retry['seconds'])} {why}.", "yellow")
    wait_until(retry["seconds"], lambda: checkout.interruption.aborted or is_stop_requested(checkout))
    if not isinstance(next_story(checkout, limit), Ending):
        prepare(checkout, after_wait=True)
    return None


def refresh_baseline(checkout: Checkout, prd: Prd, story: Story, last: Iteration | None) -> Ending | None:
    """Before the first story, and after a block that may have changed whether the checks pass."""
    was_red = checkout.red_check
    if last and not was_red and not (last.parked and last.parked.kept):
        return None
    ending = check_baseline(checkout, prd, story)
    red = checkout.red_check
    if ending or not was_red or not red:
        return ending
    if not (last and last.judgement.outcome == "checks-failed") and not still_cannot_start(was_red, red):
        return None
    why = "A story was blocked by checks that fail without it, and the next would be too"
    return check_ending(red, why, COMMANDS, 2)
