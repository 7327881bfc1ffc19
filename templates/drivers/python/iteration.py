# One iteration: brief the agent, run it, judge, settle the story and record the verdict.
import time
from typing import NamedTuple

from .agent import run_agent
from .brief import write_brief
from .checks import read_checks
from .ending import refuse
from .events import Usage
from .files import to_json, write_file
from .git import Tree, commit_files, hash_work, read_tree
from .journal import add_usage, record
from .judge import Attempt, Verdict, judge, prove
from .lock import write_lock
from .parking import save_work, undo_work
from .paths import COMMIT_FAILURE, PRD, RUNS, only
from .prd import Prd, Story, set_status, settings_of
from .processes import stop_if_signalled
from .recovery import close_iteration, open_iteration
from .runner import agent_launch
from .state import Effort, run, seconds_since, timestamp
from .terminal import duration, indented, say, warn


class Settled(NamedTuple):
    verdict: Verdict
    tree: Tree
    blocked: bool
    parked: str | None


class InHand:
    """For the journal, which also gets an iteration that ends unjudged."""

    count = 0
    began = 0.0
    usage: Usage | None = None


NOT_ATTEMPTS = ["passed", "blocked", "rate-limited", "agent-error"]
in_hand = InHand()


def effort_for(story: Story, head: str) -> Effort:
    effort = run.state.get("story")
    if effort and effort["id"] == story["id"] and effort["title"] == story["title"]:
        return effort
    return Effort(id=story["id"], title=story["title"], attempts=0, base=head, floor=head)


def refuse_stubborn_work(tree: Tree) -> None:
    remedy = "Move a nested repository out, or reset a submodule with git submodule update. Then run the loop again."
    if tree.work:
        refuse(f"This could not be set aside:\n{indented(tree.work)}", remedy)


def check_baseline(prd: Prd, story: Story, before: Tree) -> Tree:
    commands = read_checks()
    if not commands:
        warn("The prompt lists no checks, so a pass proves only that work was committed.")
    if not commands or before.work:
        return before
    say("Running the checks before any story.")
    log = f"{RUNS}/{run.id}-baseline.log"
    open_iteration(effort_for(story, before.head), before.head, log)
    proof = prove(commands, "baseline", before, settings_of(prd)["timeoutSeconds"], log)
    run.checks_were_failing = any(check.get("exitCode") != 0 for check in proof.checks)
    if run.checks_were_failing:
        warn("The checks already fail. The agent will be told.")
    close_iteration(proof.tree, {})
    refuse_stubborn_work(proof.tree)
    return proof.tree


def block(effort: Effort, note: str) -> str | None:
    """Blocks the story and parks its work, so that it cannot break the next."""
    work = save_work("parked", effort["id"], effort["floor"])
    set_status(effort["id"], "blocked", f"{note} Its work is parked at {work.ref}".lstrip() if work.ref else note)
    undo_work(work, f"{effort['id']} blocked", [PRD, *read_tree().control])
    return work.ref


def settle(attempt: Attempt, verdict: Verdict, iteration: int) -> Settled:
    """Makes prd.json, the branch and the saved state say what the verdict says."""
    story, effort, outcome, reason = attempt.story, attempt.effort, verdict.outcome, verdict.reason
    is_attempt = outcome not in NOT_ATTEMPTS
    attempts = effort["attempts"] + 1
    blocked = outcome == "blocked" or (is_attempt and attempts >= settings_of(attempt.prd)["stuckThreshold"])
    unexplained = "Blocked by the agent, which gave no reason." if verdict.notes == story.get("notes") else ""
    note = f"Blocked after attempt {attempts}: {reason}." if is_attempt else unexplained
    parked = block(effort, note) if blocked else None
    is_over = blocked or outcome == "passed"
    if not is_over:
        set_status(story["id"], "in_progress")

    tree = verdict.proof.tree if outcome == "passed" else read_tree()
    to_commit = tree.control + only("runtime", verdict.committed)
    tree = tree._replace(control=[], head=commit_files(tree.head, to_commit, f"{story['id']} {outcome}"))
    if outcome == "uncommitted" and not blocked:
        write_file(
            COMMIT_FAILURE, to_json({"retry": attempts, "timestamp": timestamp(), "iteration": iteration}) + "\n"
        )
    if is_attempt:
        checks = verdict.proof.checks
        tail = checks[-1].get("tail", verdict.agent.tail) if checks else verdict.agent.tail
        ending = tail and " The output ended:\n\n" + indented(tail.split("\n"), None)
        effort = {**effort, "attempts": attempts, "feedback": f"{reason}.{ending}"}
    close_iteration(tree, {"story": None if is_over else effort})
    if outcome == "passed":
        run.checks_were_failing = False
    return Settled(verdict, tree, blocked, parked)


def report(attempt: Attempt, settled: Settled) -> None:
    story, effort, verdict, proof = attempt.story, attempt.effort, settled.verdict, settled.verdict.proof
    seconds, reason, parked = seconds_since(in_hand.began), verdict.reason, settled.parked
    fields: dict[str, object] = {
        "story": story["id"],
        "title": story["title"],
        "attempt": effort["attempts"] + 1,
        "outcome": verdict.outcome,
        "seconds": seconds,
        "base": effort["base"],
        "commit": verdict.commit,
        "files": verdict.files,
        "checks": proof.checks,
        "log": attempt.log,
        "usage": in_hand.usage,
        "tail": (verdict.outcome != "passed" and verdict.agent.tail) or None,
        "restored": proof.restored or None,
        "blocked": settled.blocked or None,
        "parked": parked,
        "leftovers": proof.leftovers,
    }
    record("iteration", fields)
    why = reason and f": {reason}"
    say(f"{story['id']} {verdict.outcome}{why} ({duration(seconds)})", "red" if reason else "green")
    if settled.blocked:
        say(f"{story['id']} is blocked.{f' Its work is parked at {parked}' if parked else ''}", "red")


def iterate(prd: Prd, story: Story, before: Tree, number: int, limit: int) -> Settled:
    settings = settings_of(prd)
    timeout = story.get("timeoutSeconds", settings["timeoutSeconds"])
    effort = effort_for(story, before.head)
    in_hand.count += 1
    log = f"{RUNS}/{run.id}-{in_hand.count}-{story['id']}.log"
    commands = read_checks() + story.get("checks", [])
    attempt = Attempt(prd, story, effort, log, commands, timeout, before.head, hash_work(before))
    launch = agent_launch(prd, story)

    in_hand.began, in_hand.usage = time.time(), None
    nth, title = effort["attempts"] + 1, story["title"].replace("\n", " ")
    progress = f"attempt {nth} of {settings['stuckThreshold']}, {duration(seconds_since(run.began))} in"
    say(f"\n[{number}/{limit}] {story['id']} {title} ({progress})", "bold")
    open_iteration(effort, before.head, log, nth)
    write_brief(prd, story, effort, before.work)
    write_lock(iteration={"story": story["id"], "attempt": nth, "log": log, "since": timestamp()})
    agent = run_agent(launch, prd, story, timeout, log)
    add_usage(agent.usage)
    in_hand.usage = agent.usage or None
    stop_if_signalled()

    settled = settle(attempt, judge(attempt, agent), number)
    report(attempt, settled)
    if settled.blocked or settled.verdict.outcome == "passed":
        refuse_stubborn_work(settled.tree)
    return settled
