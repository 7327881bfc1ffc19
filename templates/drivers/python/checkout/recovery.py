# An iteration is opened on disk before anything untrusted runs, so whoever comes next can close it.
from collections.abc import Sequence
from typing import Literal

from ..core.commits import commit_files, hash_work, restore_from, tree_with
from ..core.context import at
from ..core.files import link, make_runs_folder, parse_object, read_text, remove, write_file
from ..core.git import changed_between, git, is_ancestor, resolve_commit, split_lines, try_git
from ..core.journal import file_list, record
from ..core.paths import COMMIT_FAILURE, JOURNAL, PRD, only
from ..core.prd import find_story
from ..core.text import seconds_since
from .checkout import Checkout, look_at_tree
from .guard import changed_since, put_back, read_guarded
from .ownership import story_commits
from .state import Opened, State, StoryState, Unproven
from .unseen import note_agents_hidden_changes

# Why an open iteration is closed without a verdict: this run ends, or an earlier one died.
Abandonment = Literal["ending", "crashed", "lock-removed"]


def open_iteration(checkout: Checkout, story: StoryState, log: str, attempt: int | None = None) -> None:
    """With no attempt, only the checks are about to run."""
    make_runs_folder(checkout.root)
    write_file(at(checkout, log), "", append=True)
    link(at(checkout, log), f"{checkout.state_folder}/log")
    checkout.snapshot.write(read_guarded(checkout.root))
    opened: Opened = {"head": checkout.tree.head, "run": checkout.run_id, "log": log, "attempt": attempt}
    checkout.state.save({"story": story, "open": opened})


def close_iteration(checkout: Checkout, changes: State) -> None:
    tree = checkout.tree
    if not tree.work:
        remove(at(checkout, COMMIT_FAILURE))
    checkout.state.save({"open": None, "left": {"head": tree.head, "work": hash_work(checkout, tree)}, **changes})


def commit_control_files(checkout: Checkout, subject: str, runtime_files: Sequence[str] = ()) -> None:
    """Commits the control files, and any runtime files out of git, and notes the new HEAD."""
    tree = checkout.tree
    head = commit_files(checkout, tree.head, [*tree.control, *runtime_files], subject)
    checkout.tree = tree._replace(head=head, control=[])


def upgrade_state(checkout: Checkout) -> None:
    """State from before the story's commits were listed gets its list."""
    state = checkout.state.current
    story, last = state.get("story"), state.get("open") or state.get("left")
    if not story or "commits" in story:
        return
    span = f"{story.get('floor') or story['base']}..{last['head'] if last else story['base']}"
    commits = split_lines(try_git(checkout, ["rev-list", "--first-parent", "--no-merges", span, "--"]).out)
    checkout.state.save({"story": {**story, "floor": None, "commits": commits}})


def restore_control_files(checkout: Checkout, how: Abandonment, log: str) -> list[str]:
    """If a person has removed a crashed run's lock, the control files may hold their changes, and are left alone."""
    snapshot = checkout.snapshot.read()
    if how != "lock-removed":
        return put_back(checkout, snapshot, log)
    if changed := changed_since(snapshot, read_guarded(checkout.root)):
        cause = f"A run crashed, and its lock was removed. Since its agent started, {', '.join(changed)} changed."
        checkout.terminal.warn(f"{cause} Only what that agent committed is put back, so check the rest.")
    return []


def abandon_iteration(checkout: Checkout, how: Abandonment) -> None:
    """Closes an open iteration without judging it: the claim is withdrawn and the work stays."""
    opened, story = checkout.state.current.get("open"), checkout.state.current.get("story")
    if not opened or not story:
        return
    start, attempt = opened["head"], opened.get("attempt")
    restored = restore_control_files(checkout, how, opened["log"])
    found = look_at_tree(checkout)
    if attempt:
        note_agents_hidden_changes(checkout)
    strayed = found.branch != checkout.branch or not is_ancestor(checkout, start, found.head)
    can_commit = not strayed and how != "lock-removed"
    if can_commit and attempt:
        checkout.backlog.set_status(story["id"], "in_progress")
        look_at_tree(checkout)
        commit_control_files(checkout, f"record {story['id']} as interrupted")

    tip = resolve_commit(checkout, f"refs/heads/{checkout.branch}")
    commits = story_commits(checkout, checkout.identity, story["id"], start, tip) if tip and attempt else []
    # After a crash, a repo that is off the branch has most likely been used by a person, so no work is the loop's.
    work = "" if strayed and how != "ending" else hash_work(checkout, checkout.tree)
    unproven_tip = (next(iter(commits), "") if how == "lock-removed" else tip) or start
    changes: State = {
        "story": {**story, "commits": commits + story.get("commits", [])},
        "left": {"head": tip if is_ancestor(checkout, start, tip) else start, "work": work},
        "unproven": None if can_commit else {"start": start, "tip": unproven_tip},
    }
    close_iteration(checkout, changes)
    if not attempt:
        return

    committed = [] if strayed else only("work", changed_between(checkout, story["base"], found.head))
    fields = {
        "run": opened["run"],
        "story": story["id"],
        "title": story["title"],
        "attempt": attempt,
        "outcome": "strayed" if strayed else "interrupted",
        "seconds": checkout.iteration_began and seconds_since(checkout.iteration_began),
        "base": story["base"],
        "commit": found.head or None,
        "files": file_list(committed + found.work),
        "checks": [],
        "log": opened["log"],
        "usage": checkout.iteration_usage,
        "restored": restored or None,
    }
    record(checkout, "iteration", fields)


def passed_on_lost_commits(checkout: Checkout, start: str) -> list[str]:
    """The ids of the stories that passed at a commit which the branch has since lost."""
    lost = set(split_lines(git(checkout, ["rev-list", start, "--not", "HEAD"])))
    events = map(parse_object, split_lines(read_text(at(checkout, JOURNAL))))
    passes = [event for event in events if event.get("outcome") == "passed"]
    return [event.get("story") for event in passes if str(event.get("commit")) in lost]


def withdraw(checkout: Checkout, unproven: Unproven) -> None:
    """Takes back what an unjudged iteration left on the branch, and keeps what a person has changed since."""
    start, tip, terminal = unproven["start"], unproven["tip"], checkout.terminal
    tree = look_at_tree(checkout)
    edited = set(changed_between(checkout, tip, tree_with(checkout, tree.head, tree.control)))
    files = [file for file in only("control", changed_between(checkout, start, tip)) if file not in edited]
    restore_from(checkout, start, files)
    if files:
        terminal.warn(f"Put back {', '.join(files)}, from before an iteration that was never judged.")

    before = parse_object(try_git(checkout, ["cat-file", "blob", f"{start}:{PRD}"]).out)
    if not before:
        return
    lost = passed_on_lost_commits(checkout, start) if tree.head else []
    for story in checkout.backlog.load()["userStories"]:
        earlier = find_story(before, story["id"]) if story["status"] == "passed" else None
        is_lost = story["id"] in lost
        if not earlier or earlier["title"] != story["title"] or (earlier["status"] == "passed" and not is_lost):
            continue
        checkout.backlog.set_status(story["id"], "todo")
        why = "at a commit that the branch has lost" if is_lost else "in an iteration that was never judged"
        terminal.warn(f"{story['id']} was marked passed {why}, so it is todo again.")
