# An iteration is opened on disk before anything untrusted runs, so whoever comes next can close it.
from typing import Literal

from .files import link, make_runs_folder, parse_object, read_text, remove, write_file
from .git import (
    Tree,
    branch_tip,
    changed_between,
    commit_files,
    committed_text,
    descent,
    git,
    hash_work,
    read_tree,
    restore_from,
    tree_with,
)
from .guard import put_back, saved_snapshot, take_snapshot
from .journal import record
from .paths import COMMIT_FAILURE, JOURNAL, PRD, only
from .prd import load_prd, set_status
from .state import Effort, Left, Opened, State, Unproven, run, save_state
from .terminal import warn


def open_iteration(story: Effort, head: str, log: str, attempt: int | None = None) -> None:
    """With no attempt, only the checks are about to run."""
    make_runs_folder()
    write_file(log, "")
    link(log, f"{run.state_folder}/log")
    take_snapshot()
    save_state({"story": story, "open": Opened(head=head, run=run.id, log=log, attempt=attempt)})


def close_iteration(tree: Tree, changes: State) -> None:
    if not tree.work:
        remove(COMMIT_FAILURE)
    save_state({"open": None, "left": Left(head=tree.head, work=hash_work(tree)), **changes})


def work_list(committed: list[str], tree: Tree) -> list[str]:
    """Work since the base, committed or not, as the journal lists it."""
    return sorted({*only("work", committed), *tree.work})[:200]


def last_foreign_commit(start: str, story_id: str) -> str:
    """Nobody saw who made the commits after a crash. One that is not named as the story's may be the user's."""
    return git(["rev-list", "-1", "--invert-grep", "-E", f"--grep=^[^ ]+: {story_id}( |$)", f"{start}..HEAD"])


def abandon_iteration(how: Literal["ending", "crashed", "lock-removed"], **fields: object) -> None:
    """Closes an open iteration without judging it: the claim is withdrawn and the work stays.

    If a person has removed a crashed run's lock, the control files may hold their changes, and are left alone.
    """
    opened, story, branch = run.state.get("open"), run.state.get("story"), run.state.get("branch")
    if not opened or not story or not branch:
        return
    run.branch, start, attempt, log = branch, opened["head"], opened.get("attempt"), opened["log"]
    restored = [] if how == "lock-removed" else put_back(saved_snapshot(), log)
    tree = read_tree()
    strayed = tree.branch != run.branch or descent(start, tree.head) is None
    commit = tree.head or None
    files = work_list([] if strayed else changed_between(story["base"], tree.head), tree)
    can_commit = not strayed and how != "lock-removed"
    floor = (how != "ending" and not strayed and last_foreign_commit(start, story["id"])) or story["floor"]
    if can_commit and attempt:
        set_status(story["id"], "in_progress")
        tree = tree._replace(head=commit_files(tree.head, read_tree().control, f"{story['id']} interrupted"))
    tip = branch_tip()
    # After a crash, a repo that is off the branch has most likely been used by a person, so no work is the loop's.
    left = Left(head=start, work="") if strayed and how != "ending" else Left(head=tip, work=hash_work(tree))
    unproven = None if can_commit else Unproven(start=start, tip=tip if tip and how != "lock-removed" else start)
    close_iteration(tree, {"story": {**story, "floor": floor}, "left": left, "unproven": unproven})
    if not attempt:
        return
    outcome = "strayed" if strayed else "interrupted"
    facts = {"run": opened["run"], "story": story["id"], "title": story["title"], "attempt": attempt}
    evidence = {"outcome": outcome, "base": story["base"], "commit": commit, "files": files, "checks": [], "log": log}
    record("iteration", {**facts, **evidence, "restored": restored or None, **fields})


def passed_on_lost_commits(start: str) -> set[object]:
    """The ids of the stories that passed at a commit which the branch has since lost."""
    lost = set(git(["rev-list", start, "--not", "HEAD"]).split())
    events = map(parse_object, read_text(JOURNAL).split("\n") if lost else ())
    return {event.get("story") for event in events if event.get("outcome") == "passed" and event.get("commit") in lost}


def withdraw(unproven: Unproven) -> None:
    """Takes back what an unjudged iteration left on the branch, and keeps what a person has changed since."""
    start, tip, tree = unproven["start"], unproven["tip"], read_tree()
    edited = changed_between(tip, tree_with(tree.head, tree.control))
    files = [file for file in only("control", changed_between(start, tip)) if file not in edited]
    restore_from(start, files)
    if files:
        warn(f"Put back {', '.join(files)}, from before an iteration that was never judged.")

    before = {story["id"]: story for story in parse_object(committed_text(start, PRD)).get("userStories", ())}
    lost = passed_on_lost_commits(start) if tree.head else set()
    for story in load_prd()["userStories"] if before else ():
        earlier, is_lost = before.get(story["id"], {}), story["id"] in lost
        is_claimed = story["status"] == "passed" and earlier.get("title") == story["title"]
        if is_claimed and (earlier["status"] != "passed" or is_lost):
            set_status(story["id"], "todo")
            why = "at a commit that the branch has lost" if is_lost else "in an iteration that was never judged"
            warn(f"{story['id']} was marked passed {why}, so it is todo again.")
