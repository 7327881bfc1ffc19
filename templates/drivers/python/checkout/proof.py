# Running the checks on a clean tree, and leaving it clean.
from typing import NamedTuple

from ..core.brief import format_feedback
from ..core.checks import failed_check, read_checks, run_checks
from ..core.clutter import clear_git_locks
from ..core.commits import tree_with_work
from ..core.ending import Ending, check_ending, signal_ending
from ..core.git import Change, changed_between, changes_between, files_of, is_ancestor, resolve_commit
from ..core.paths import RUNS, only
from ..core.prd import Prd, Story, settings_of
from ..core.text import indented
from ..core.verdict import CheckResult, describe_failure
from ..core.work import name_files
from .checkout import Checkout, look_at_tree
from .guard import put_back, read_guarded
from .parking import refuse_stubborn_work, set_aside
from .recovery import close_iteration, commit_control_files, open_iteration
from .resume import fresh_story_state
from .self import COMMANDS
from .unseen import agents_hidden_changes


class Proof(NamedTuple):
    checks: list[CheckResult]
    restored: list[str]
    leftovers: str | None = None
    # Why green checks do not prove the commit, if they changed it as they ran.
    repair: str | None = None


def strayed_ending(checkout: Checkout, start: str) -> Ending:
    branch, head = checkout.branch, checkout.tree.head
    if is_ancestor(checkout, start, resolve_commit(checkout, f"refs/heads/{branch}")):
        remedy = f"If a rebase is open, run git rebase --abort. Then run the loop again: it switches back to {branch}."
        return Ending("strayed", f"HEAD left {branch}. The agent started at {start}.", remedy)
    rescue = [f"git branch rescued-{head[:7]}", "git stash --include-untracked"] if head else []
    commands = indented([*rescue, f"git checkout -B {branch} {start}"])
    return Ending(
        "strayed",
        f"The history of {branch} was rewritten. The agent started at {start}.",
        f"Run the loop again, to redo any story that was lost. Or first return with:\n{commands}",
    )


def committed_since(checkout: Checkout, start: str) -> list[Change] | Ending:
    """Looks at the tree after a child has run, and gives what was committed since `start`, unless HEAD has strayed."""
    clear_git_locks(checkout)
    tree = look_at_tree(checkout)
    is_on_top = tree.branch == checkout.branch and is_ancestor(checkout, start, tree.head)
    return changes_between(checkout, start, tree.head) if is_on_top else strayed_ending(checkout, start)


def set_aside_leftovers(checkout: Checkout, story_id: str, when: str) -> str | None:
    """Takes the uncommitted work off the disk, and says where it went. `when` says how it came to be there."""
    ref, files, _ = set_aside(checkout, "leftovers", story_id, checkout.tree.head, [])
    if not ref:
        return None
    checkout.terminal.say(f"  Changed {when}, and set aside at {ref}: {name_files(files)}", "yellow")
    checkout.terminal.warn(
        "If a tool writes such a file, add it to .gitignore. If you did, git cherry-pick -n REF brings it back."
    )
    return ref


def run_guarded(checkout: Checkout, commands: list[str], timeout_seconds: float, log: str) -> Proof | Ending:
    """Runs the checks, and puts back the control files that they change. Their other changes stay on disk."""
    head, guarded = checkout.tree.head, read_guarded(checkout.root)
    checks = run_checks(checkout, commands, timeout_seconds, log)
    restored = put_back(checkout, guarded, log)
    committed = committed_since(checkout, head)
    if isinstance(committed, Ending):
        return committed
    if unchecked := only("work", files_of(committed)):
        checkout.terminal.warn(f"Committed while the checks ran, so not checked: {name_files(unchecked)}")
    return Proof(checks, restored)


def find_repair(checkout: Checkout, commands: list[str], timeout_seconds: float, log: str) -> str | Ending | None:
    """
    Checks that changed a tracked file passed on their own version of it. A second run tells such a repair, which it
    leaves as it is, from a report that every run rewrites and no commit could hold.
    """
    untracked = set(checkout.tree.untracked)
    changed = [file for file in checkout.tree.work if file not in untracked]
    if not changed:
        return None
    checkout.terminal.say(f"  Running the checks again, since they changed {name_files(changed)}")
    after_first_run = tree_with_work(checkout)
    second = run_guarded(checkout, commands, timeout_seconds, log)
    if isinstance(second, Ending):
        return second
    rewritten = set(changed_between(checkout, after_first_run, tree_with_work(checkout)))
    repaired = [file for file in changed if file not in rewritten]
    if not repaired:
        return None
    return f"the checks passed only after changing {name_files(repaired)}. Run them, and commit what they change"


def prove(checkout: Checkout, commands: list[str], story_id: str, timeout_seconds: float, log: str) -> Proof | Ending:
    if not commands:
        return Proof([], [])
    proof = run_guarded(checkout, commands, timeout_seconds, log)
    if isinstance(proof, Ending):
        return proof
    opened = checkout.state.current.get("open")
    would_pass = (
        opened and opened.get("attempt") and not failed_check(proof.checks) and not checkout.interruption.aborted
    )
    repair = find_repair(checkout, commands, timeout_seconds, log) if would_pass else None
    if isinstance(repair, Ending):
        return repair
    leftovers = set_aside_leftovers(checkout, story_id, "while the checks ran") if checkout.tree.work else None
    return signal_ending(checkout.interruption, COMMANDS) or proof._replace(leftovers=leftovers, repair=repair)


def check_between_stories(
    checkout: Checkout, commands: list[str], story: Story, timeout_seconds: float, name: str
) -> CheckResult | Ending | None:
    """Runs checks outside any attempt, and gives the one that failed."""
    log = f"{RUNS}/{checkout.run_id}-{name}.log"
    begun = checkout.state.current.get("story")
    open_iteration(checkout, begun or fresh_story_state(story, checkout.tree.head), log)
    proof = prove(checkout, commands, name, timeout_seconds, log)
    if isinstance(proof, Ending):
        return proof
    close_iteration(checkout, {"story": begun})
    refuse_stubborn_work(checkout)
    return failed_check(proof.checks)


def check_baseline(checkout: Checkout, prd: Prd, story: Story) -> Ending | None:
    """Finds out whether the project's checks fail before `story` has touched anything, and sets `red_check`."""
    terminal = checkout.terminal
    checkout.red_check = None
    commands = read_checks(checkout, terminal)
    if not commands:
        terminal.warn("The prompt lists no checks, so a pass proves only that work was committed.")
    if not commands or checkout.tree.work or agents_hidden_changes(checkout):
        return None
    terminal.say("Running the checks before the next story.")
    failed = check_between_stories(checkout, commands, story, settings_of(prd)["timeoutSeconds"], "baseline")
    if isinstance(failed, Ending):
        return failed
    checkout.red_check = failed
    begun = checkout.state.current.get("story")
    may_be_the_storys_doing = begun and begun.get("commits")
    if failed and failed.get("timedOut") and not may_be_the_storys_doing:
        return check_ending(failed, "No story could pass", COMMANDS)
    if failed:
        terminal.warn("The checks already fail. The agent will be told.")
    return None


def reopen_story(checkout: Checkout, story: Story, failed: CheckResult) -> None:
    failure = describe_failure(failed)
    checkout.terminal.say(f"{story['id']} is open again: {failure}", "red")
    feedback = format_feedback(f"it had passed, but after later work {failure}", failed.get("tail", ""))
    checkout.backlog.set_status(story["id"], "in_progress")
    look_at_tree(checkout)
    commit_control_files(checkout, f"open {story['id']} again")
    fresh = fresh_story_state(story, checkout.tree.head)
    close_iteration(checkout, {"story": {**fresh, "feedback": feedback, "reopened": True}})


def recheck_stories(checkout: Checkout, prd: Prd, just_proven: list[str]) -> Story | Ending | None:
    """A later story can break an earlier one's own checks. The first such story is opened again, and given back."""
    proven = set(just_proven)
    for story in prd["userStories"]:
        commands = [command for command in story.get("checks", []) if command not in proven]
        if not commands:
            continue
        checkout.terminal.say(f"Running the checks of {story['id']} again.")
        timeout_seconds = story.get("timeoutSeconds", settings_of(prd)["timeoutSeconds"])
        failed = check_between_stories(checkout, commands, story, timeout_seconds, "final")
        if isinstance(failed, Ending):
            return failed
        if failed:
            reopen_story(checkout, story, failed)
            return story
        proven.update(commands)
    return None
