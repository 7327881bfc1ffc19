# From whatever the repo looks like to a tree that an iteration can start on.
import os
import time
from typing import NoReturn

from ..core.clutter import exclude
from ..core.commits import hash_work
from ..core.context import at
from ..core.files import read_text, remove
from ..core.git import Tree, try_git
from ..core.paths import COMMIT_FAILURE
from ..core.refusal import refuse
from ..core.text import indented
from .branch import switch_branch
from .checkout import Checkout, look_at_tree
from .recovery import commit_control_files, upgrade_state, withdraw
from .resume import resume_story
from .scaffold import ensure_progress_file, refuse_unless_runnable, with_scaffold_gitignore
from .unseen import accept_hidden_changes

TEE_DELAY_SECONDS = 0.2


def opening_line(run_id: str) -> str:
    """The first line of output. A file that holds it is where the output goes."""
    return f"Run {run_id}"


def is_own_log(checkout: Checkout, name: str) -> bool:
    file = at(checkout, name)
    if not os.path.isfile(file):
        return False
    stats = os.stat(file)
    is_open_here = any(os.path.samestat(os.fstat(fd), stats) for fd in (1, 2))
    is_recent = stats.st_mtime >= checkout.began - 2
    return is_open_here or (is_recent and opening_line(checkout.run_id) in read_text(file))


def exclude_own_log(checkout: Checkout) -> None:
    """For `ralph >night.log` and `ralph | tee night.log`."""
    if all(file == ".gitignore" for file in look_at_tree(checkout).untracked):
        return
    time.sleep(TEE_DELAY_SECONDS)
    logs = [file for file in look_at_tree(checkout).untracked if is_own_log(checkout, file)]
    exclude(checkout, logs, "this run's output")


def refuse_work(tree: Tree) -> NoReturn:
    refuse(
        f"There is uncommitted work that is not this loop's to resume:\n{indented(tree.work)}",
        "Commit it, ignore it, or stash it with git stash push --include-untracked -- <files>. "
        "Then run the loop again.",
    )


def look_at_scaffold(checkout: Checkout) -> Tree:
    checkout.tree = with_scaffold_gitignore(checkout, look_at_tree(checkout))
    return checkout.tree


def prepare(checkout: Checkout, after_wait: bool = False) -> None:
    """Runs at the start and after each wait, since a person may have been here."""
    state, backlog = checkout.state, checkout.backlog
    refuse_unless_runnable(checkout, backlog.load(), checkout.model)
    branch_name = backlog.load()["branchName"]
    tree = look_at_scaffold(checkout)
    if after_wait and (tree.branch != checkout.branch or branch_name != checkout.branch):
        refuse(f"The repo left the branch {checkout.branch} during the wait.", "Run the loop again when you are done.")
    checkout.branch = branch_name
    state.use_branch(branch_name)
    upgrade_state(checkout)
    story, left, unproven = state.current.get("story"), state.current.get("left"), state.current.get("unproven")
    if tree.work and not (story and left and hash_work(checkout, tree) == left["work"]):
        refuse_work(tree)

    # Git may have pruned these commits since.
    still_exists = unproven and try_git(checkout, ["rev-list", "-1", unproven["start"], unproven["tip"]]).ok
    to_withdraw = unproven if still_exists else None
    if tree.branch != branch_name:
        switch_branch(checkout, tree, to_withdraw["start"] if to_withdraw else None)
    if to_withdraw:
        withdraw(checkout, to_withdraw)
    prd = backlog.load()
    if tree.branch != branch_name or to_withdraw:
        refuse_unless_runnable(checkout, prd, checkout.model)
        look_at_scaffold(checkout)
    if prd["branchName"] != branch_name:
        refuse(f"On {branch_name}, prd.json names the branch {prd['branchName']}.", "Correct its branchName.")

    commit_control_files(checkout, "update the backlog and the loop's files")
    if unproven:
        state.save({"unproven": None})
    resume_story(checkout, prd)
    if checkout.tree.work and not state.current.get("story"):
        refuse_work(checkout.tree)
    if not checkout.tree.work:
        remove(at(checkout, COMMIT_FAILURE))
    ensure_progress_file(checkout)
    if after_wait:
        accept_hidden_changes(checkout)
