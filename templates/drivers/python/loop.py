# The loop: what comes next, when to wait, and when to end.
import os
import time
from typing import NoReturn

from .ending import Ending
from .events import Usage
from .files import write_file
from .git import Tree
from .iteration import check_baseline, iterate
from .journal import record, totals
from .judge import Verdict
from .lock import write_lock
from .paths import COMPLETE, SELF, STOP
from .prd import Prd, Story, load_prd, pick_story, settings_of
from .processes import interruption, stop_if_signalled
from .runner import preset_of
from .start import settle_in
from .state import run, timestamp
from .terminal import duration, indented, say, warn


class Streak:
    blocked = 0
    errors = 0
    waits = 0
    waited_seconds: float = 0


LONGEST_WAIT_SECONDS = 900
AGAIN = f"Carry on with: {SELF}"
streak = Streak()


def needs_person(prd: Prd, reason: str, headline: str) -> Ending:
    blocked = [story for story in prd["userStories"] if story["status"] == "blocked"]
    lines = [
        f"{story['id']} {story['title']}{': ' + story['notes'] if story.get('notes') else ''}".replace("\n", " ")
        for story in blocked
    ]
    next_step = f"Mend the cause, then: {SELF} mark {blocked[0]['id'] if blocked else 'ID'} todo && {SELF}"
    return Ending(reason, f"{headline}\n{indented(lines)}", next_step, 2)


def next_story(prd: Prd, limit: int) -> Story:
    """The next story, unless the run is over."""
    stop_if_signalled()
    if all(story["status"] == "passed" for story in prd["userStories"]):
        write_file(COMPLETE, f"{timestamp()}\n")
        raise Ending("complete", "Every story has passed.", f"Review {run.branch}, and merge it.", 0)
    if os.path.exists(STOP):
        raise Ending("stop-requested", "A stop was requested.", AGAIN, 0)
    story = pick_story(prd)
    if not story:
        raise needs_person(prd, "needs-person", "The stories left are blocked, or wait on blocked ones:")
    if streak.blocked >= 3:
        raise needs_person(prd, "blocked-streak", "Three stories in a row were blocked:")
    for budget, spent in (("budgetUsd", totals.cost_usd), ("budgetTokens", totals.tokens)):
        if spent >= settings_of(prd).get(budget, float("inf")):
            raise Ending("budget", f"The budget for one run, loop.{budget}, is spent.", AGAIN)
    if totals.iterations >= limit:
        raise Ending("iteration-limit", f"The iteration limit of {limit} was reached.", AGAIN)
    return story


def stop_if_agent_cannot_work(prd: Prd, verdict: Verdict) -> None:
    if verdict.outcome != "agent-error":
        return
    agent = verdict.agent
    last_lines = agent.tail and " Its last lines:\n" + indented(agent.tail.split("\n"))
    if agent.failure == "login":
        login = preset_of(prd).get("login", "see the agent's own help")
        raise Ending("login", f"The agent could not log in.{last_lines}", f"Log in: {login}. {AGAIN}")
    if agent.failure == "credit":
        raise Ending("credit", f"The agent's account is empty.{last_lines}", f"Add credit to it. {AGAIN}")
    if streak.errors >= 3:
        raise Ending("agent-errors", f"The agent failed three times in a row.{last_lines}", f"Mend the cause. {AGAIN}")


def warn_of_blind_budget(prd: Prd, usage: Usage) -> None:
    settings = settings_of(prd)
    if "budgetUsd" in settings and not usage.get("costUsd"):
        warn("The agent reported no cost, so loop.budgetUsd cannot stop this run.")
    if "budgetTokens" in settings and not usage.get("inputTokens") and not usage.get("outputTokens"):
        warn("The agent reported no tokens, so loop.budgetTokens cannot stop this run.")


def wait(prd: Prd, reason: str) -> None:
    retry_seconds, most = settings_of(prd)["retrySeconds"], settings_of(prd)["maxWaitSeconds"]
    remaining = most - streak.waited_seconds
    if remaining < 0.001:
        raise Ending("wait-limit", f"The agent was still failing after {duration(most)} of waiting.", AGAIN)
    # A higher power would overflow a float.
    seconds = round(min(retry_seconds * 2 ** min(streak.waits, 1000), LONGEST_WAIT_SECONDS, remaining), 3)
    streak.waits += 1
    streak.waited_seconds += seconds
    write_lock(iteration=None)
    record("wait", {"seconds": seconds, "reason": reason})
    say(f"Waiting {duration(seconds)} before trying again.", "yellow")
    deadline = time.time() + seconds
    while time.time() < deadline and not interruption and not os.path.exists(STOP):
        time.sleep(min(seconds, 0.1))


def run_loop(start: Tree, limit: int) -> NoReturn:
    """Ends only by raising an Ending."""
    tree = check_baseline(load_prd(), next_story(load_prd(), limit), start)
    while True:
        prd = load_prd()
        verdict, tree, blocked, _ = iterate(prd, next_story(prd, limit), tree, totals.iterations + 1, limit)
        outcome = verdict.outcome
        if outcome != "rate-limited":
            totals.iterations += 1
        streak.errors = streak.errors + 1 if outcome == "agent-error" else 0
        streak.blocked = 0 if outcome == "passed" else streak.blocked + blocked
        stop_if_agent_cannot_work(prd, verdict)
        if outcome in ("rate-limited", "agent-error"):
            next_story(load_prd(), limit)
            wait(prd, outcome)
            next_story(load_prd(), limit)
            tree = settle_in(after_wait=True)
        else:
            streak.waits = streak.waited_seconds = 0
            warn_of_blind_budget(prd, verdict.agent.usage)
