# One iteration: brief the agent, run it, judge, settle the story and record the verdict.
import time
from typing import NamedTuple

from ..core.agent import AgentCall, AgentResult, run_agent
from ..core.brief import Briefing, format_brief, format_feedback
from ..core.checks import failed_check, read_checks
from ..core.commits import hash_work
from ..core.context import at
from ..core.ending import Ending, signal_ending
from ..core.files import read_text, to_json, write_file
from ..core.journal import record
from ..core.paths import BRIEF, COMMIT_FAILURE, PROGRESS, PROMPT, RULES, RUNS
from ..core.prd import Prd, Story, settings_of
from ..core.spending import count_usage
from ..core.text import duration, one_line, seconds_since, timestamp
from ..core.verdict import costs_an_attempt
from .checkout import Checkout, look_at_tree
from .judge import Attempt, Judgement, judge
from .ownership import agents_commit_date, story_commits
from .parking import SetAside, describe_parking, refuse_stubborn_work, set_aside
from .recovery import close_iteration, commit_control_files, open_iteration
from .resume import fresh_story_state
from .self import COMMANDS, SELF
from .state import StoryState


class Iteration(NamedTuple):
    judgement: Judgement
    agent: AgentResult
    # Set when the story was blocked.
    parked: SetAside | None


def begin_attempt(checkout: Checkout, prd: Prd, story: Story, limit: int) -> Attempt:
    settings, tree = settings_of(prd), checkout.tree
    progress = checkout.state.current.get("story") or fresh_story_state(story, tree.head)
    number = progress["attempts"] + 1
    checkout.agent_runs += 1
    log = f"{RUNS}/{checkout.run_id}-{checkout.agent_runs}-{story['id']}.log"
    commands = read_checks(checkout, checkout.terminal) + story.get("checks", [])

    where = f"attempt {number} of {settings['stuckThreshold']}, {duration(seconds_since(checkout.began))} in"
    heading = f"[{checkout.tally.iterations + 1}/{limit}] {story['id']} {one_line(story['title'])} ({where})"
    checkout.terminal.say(f"\n{heading}", "bold")
    checkout.iteration_began, checkout.iteration_usage = time.time(), None
    open_iteration(checkout, progress, log, number)
    checkout.lock.update({"iteration": {"story": story["id"], "attempt": number, "log": log, "since": timestamp()}})
    briefing = Briefing(
        prd=prd,
        story=story,
        attempt=number,
        driver=SELF,
        feedback=progress.get("feedback"),
        uncommitted=tree.work,
        red_check=checkout.red_check,
        progress=read_text(at(checkout, PROGRESS)),
        rules=read_text(at(checkout, RULES)),
    )
    write_file(at(checkout, BRIEF), format_brief(briefing))
    timeout_seconds = story.get("timeoutSeconds", settings["timeoutSeconds"])
    return Attempt(prd, story, progress, log, commands, timeout_seconds, tree, hash_work(checkout, tree))


def blocking_note(attempt: Attempt, judgement: Judgement) -> str:
    if judgement.outcome != "blocked":
        return f"Blocked after attempt {attempt.progress['attempts'] + 1}: {judgement.reason}."
    return "Blocked by the agent, which gave no reason." if judgement.notes == attempt.story.get("notes") else ""


def settle(checkout: Checkout, attempt: Attempt, judgement: Judgement, agent: AgentResult) -> SetAside | None:
    """Makes prd.json, the branch and the saved state say what the judgement says. Gives what a block has parked."""
    story_id, progress, outcome = attempt.story["id"], attempt.progress, judgement.outcome
    if outcome == "passed":
        commit_control_files(checkout, f"record {story_id} as passed", judgement.to_untrack)
        close_iteration(checkout, {"story": None})
        checkout.red_check = None
        return None

    new_commits = story_commits(checkout, checkout.identity, story_id, attempt.before.head, checkout.tree.head)
    commits = new_commits + progress.get("commits", [])
    attempts = progress["attempts"] + 1
    if outcome == "blocked" or (costs_an_attempt(outcome) and attempts >= settings_of(attempt.prd)["stuckThreshold"]):
        parked = set_aside(checkout, "parked", story_id, progress["base"], commits)
        notes = [blocking_note(attempt, judgement), parked.ref and f"Its work is parked at {parked.ref}"]
        checkout.backlog.set_status(story_id, "blocked", " ".join(filter(None, notes)))
        look_at_tree(checkout)
        commit_control_files(checkout, f"record {story_id} as blocked", judgement.to_untrack)
        close_iteration(checkout, {"story": None})
        return parked

    checkout.backlog.set_status(story_id, "in_progress")
    look_at_tree(checkout)
    commit_control_files(checkout, f"record {story_id} as {outcome}", judgement.to_untrack)
    if outcome == "uncommitted":
        failure = {"retry": attempts, "timestamp": timestamp(), "iteration": checkout.tally.iterations + 1}
        write_file(at(checkout, COMMIT_FAILURE), f"{to_json(failure)}\n")
    story: StoryState = {**progress, "commits": commits}
    if costs_an_attempt(outcome):
        failed = failed_check(judgement.checks)
        feedback = format_feedback(judgement.reason, failed["tail"] if failed else agent.tail)
        story = {**story, "attempts": attempts, "feedback": feedback}
    close_iteration(checkout, {"story": story})
    return None


def report(checkout: Checkout, attempt: Attempt, iteration: Iteration) -> None:
    judgement, agent, parked = iteration
    story_id, outcome, reason = attempt.story["id"], judgement.outcome, judgement.reason
    seconds = seconds_since(checkout.iteration_began or checkout.began)
    fields = {
        "story": story_id,
        "title": attempt.story["title"],
        "attempt": attempt.progress["attempts"] + 1,
        "outcome": outcome,
        "seconds": seconds,
        "base": attempt.progress["base"],
        "commit": judgement.commit,
        "files": judgement.files,
        "checks": judgement.checks,
        "log": attempt.log,
        "usage": agent.usage or None,
        "tail": (outcome != "passed" and agent.tail) or None,
        "restored": judgement.restored or None,
        "ignored": judgement.ignored or None,
        "blocked": parked and True,
        "parked": parked and parked.ref,
        "leftovers": judgement.leftovers,
    }
    record(checkout, "iteration", fields)
    result = f"{outcome}: {reason}" if reason else outcome
    checkout.terminal.say(f"{story_id} {result} ({duration(seconds)})", "red" if reason else "green")
    if not parked:
        return
    checkout.terminal.say(f"{story_id} is blocked.", "red")
    for line in describe_parking(story_id, parked):
        checkout.terminal.say(line, "yellow")


def iterate(checkout: Checkout, prd: Prd, story: Story, limit: int) -> Iteration | Ending:
    """An Ending leaves the iteration open, to be abandoned."""
    attempt = begin_attempt(checkout, prd, story, limit)
    call = AgentCall(
        runner=prd["runner"],
        model=checkout.model or story.get("model"),
        prompt_file=PROMPT,
        story=story,
        timeout_seconds=attempt.timeout_seconds,
        log=attempt.log,
        env={"GIT_COMMITTER_DATE": agents_commit_date()},
    )
    agent = run_agent(checkout, call)
    checkout.tally = count_usage(checkout.tally, agent.usage)
    checkout.iteration_usage = agent.usage or None

    judgement = signal_ending(checkout.interruption, COMMANDS) or judge(checkout, attempt, agent)
    if isinstance(judgement, Ending):
        return judgement
    iteration = Iteration(judgement, agent, parked=settle(checkout, attempt, judgement, agent))
    report(checkout, attempt, iteration)
    if iteration.parked or judgement.outcome == "passed":
        refuse_stubborn_work(checkout)
    return iteration
