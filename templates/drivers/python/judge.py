# Judging an iteration by the repository. The agent's words prove nothing.
import os
from typing import NamedTuple

from .agent import AgentResult, story_text
from .checks import CheckResult, describe_failure, run_checks
from .ending import Ending
from .files import read_text
from .git import Tree, branch_tip, changed_between, descent, hash_work, read_tree
from .guard import put_back, read_guarded, saved_snapshot
from .parking import save_work, undo_work
from .paths import only
from .prd import Prd, Story, find_story, load_prd
from .processes import stop_if_signalled
from .recovery import work_list
from .state import Effort, run
from .terminal import warn


class Attempt(NamedTuple):
    """How things stood before the agent ran."""

    prd: Prd
    story: Story
    effort: Effort
    log: str
    commands: list[str]
    timeout: float
    start: str
    # The hash of the uncommitted work.
    work: str


class Proof(NamedTuple):
    tree: Tree
    checks: list[CheckResult]
    restored: list[str]
    leftovers: str | None = None


class Verdict(NamedTuple):
    outcome: str
    reason: str
    proof: Proof
    agent: AgentResult
    notes: str | None
    commit: str
    # Everything committed since the base, and the work alone, committed or not.
    committed: list[str]
    files: list[str]


LEFTOVERS_WARNING = "What the checks write goes to refs/ralph/leftovers/. Add it to .gitignore, or stop them writing."
MEMORY_FILES = ["CLAUDE.md", "AGENTS.md", "GEMINI.md"]


def is_real_work(files: list[str], story: Story) -> bool:
    """A note in a memory file is not a story's work, unless the story names that file."""
    names = [file.rpartition("/")[2] for file in only("work", files)]
    return any(name not in MEMORY_FILES or name in story_text(story) for name in names)


def find_nested_repository(files: list[str]) -> str | None:
    """Git commits only a pointer to a repository inside this one. Unless it is a submodule, its files are in none."""
    nested = (file for file in files if os.path.exists(f"{file}/.git"))
    return next((file for file in nested if file not in read_text(".gitmodules")), None)


def strayed(start: str, tree: Tree) -> Ending:
    tip, branch = branch_tip(), run.branch
    if tip and descent(start, tip) is not None:
        way = f"If a rebase is open, run git rebase --abort. Then run the loop again: it switches back to {branch}."
        return Ending("strayed", f"HEAD left {branch}. The agent started at {start}.", way)
    rescue = tree.head and f"git branch rescued-{tree.head[:7]} && git stash --include-untracked && "
    way = f"{rescue}git checkout -B {branch} {start}"
    return Ending(
        "strayed",
        f"The history of {branch} was rewritten. The agent started at {start}.",
        f"Return with: {way}\nOr run the loop again, to redo any story that was lost.",
    )


def committed_since(start: str, tree: Tree) -> list[str]:
    """The files committed since `start`. Ends the run if HEAD has left the branch or its history."""
    files = descent(start, tree.head) if tree.branch == run.branch else None
    if files is None:
        raise strayed(start, tree)
    return files


def prove(commands: list[str], story_id: str, before: Tree, limit: float, log: str) -> Proof:
    """Runs the checks on a clean tree, and leaves it clean."""
    if not commands:
        return Proof(before, [], [])
    guarded = read_guarded(".")
    checks = run_checks(commands, limit, log)
    proof = Proof(checks=checks, restored=put_back(guarded, log), tree=read_tree())
    if committed_since(before.head, proof.tree) or proof.tree.work:
        work = save_work("leftovers", story_id, before.head)
        undo_work(work, f"{story_id} set aside what the checks left", [])
        if work.ref:
            warn(LEFTOVERS_WARNING)
        proof = proof._replace(leftovers=work.ref, tree=read_tree())
    stop_if_signalled()
    return proof


def judge(attempt: Attempt, agent: AgentResult) -> Verdict:
    story, base = attempt.story, attempt.effort["base"]
    restored = put_back(saved_snapshot(), attempt.log, (attempt.prd, story))
    tree = read_tree()
    just_committed = committed_since(attempt.start, tree)
    committed = just_committed if base == attempt.start else changed_between(base, tree.head)
    claim = find_story(load_prd(), story["id"]) or story
    has_work = is_real_work(committed, story)
    nested = find_nested_repository(committed)
    is_claimed = claim["status"] == "passed" and not tree.work and not nested and has_work
    did_nothing = agent.failed and not only("work", just_committed) and hash_work(tree) == attempt.work
    is_locked_out = agent.has_error_event and agent.failure is not None
    proof = prove(attempt.commands if is_claimed else [], story["id"], tree, attempt.timeout, attempt.log)
    failed_check = next((check for check in proof.checks if check.get("exitCode") != 0), None)

    rows: list[tuple[str, object, str]] = [
        ("blocked", claim["status"] == "blocked", "the agent marked it blocked"),
        ("passed", is_claimed and not failed_check, ""),
        ("rate-limited", agent.failure == "limit", "the agent hit a rate or usage limit"),
        ("agent-error", did_nothing or is_locked_out, "the agent ended with an error"),
        ("timeout", agent.timed_out, "the agent ran out of time"),
        ("uncommitted", tree.work, "work was left uncommitted"),
        ("uncommitted", nested, f"{nested} has a .git of its own, so its files are in no commit"),
        ("no-change", claim["status"] == "passed" and not has_work, "it was marked passed with no work behind it"),
        ("checks-failed", failed_check, describe_failure(failed_check) if failed_check else ""),
        ("unfinished", True, "the agent ended without marking it passed"),
    ]
    outcome, _, reason = next(row for row in rows if row[1])
    proof = proof._replace(restored=list(dict.fromkeys(restored + proof.restored)))
    return Verdict(outcome, reason, proof, agent, claim.get("notes"), tree.head, committed, work_list(committed, tree))
