# From whatever the repo looks like to a tree that an iteration can start on.
import os
from typing import NoReturn

from .branch import switch_branch, validate_branch_name
from .ending import refuse
from .files import make_parent, read_text, remove, write_file
from .git import Tree, commit_files, committed_text, descent, git, hash_work, read_tree, try_git
from .paths import COMMIT_FAILURE, PRD, PROGRESS, RUNTIME_FILES, only
from .prd import Prd, load_prd, pick_story
from .recovery import withdraw
from .runner import find_runner, read_prompt, runner_args
from .state import run, save_state, use_state_of
from .terminal import indented, warn


def ensure_identity() -> None:
    if all(try_git(["var", name]).ok for name in ("GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT")):
        return
    warn("git has no user.name and user.email, so this run commits as ralph <ralph@localhost>.")
    for role in ("AUTHOR", "COMMITTER"):
        run.env |= {f"GIT_{role}_NAME": "ralph", f"GIT_{role}_EMAIL": "ralph@localhost"}


def exclude_runtime_files() -> None:
    """Keeps `git add -A` off the runtime files, even with no .gitignore, and off the loop's redirected output."""
    file = git(["rev-parse", "--git-path", "info/exclude"])
    lines = read_text(file).split("\n")
    make_parent(file)
    if missing := [f"/{name}\n" for name in [*RUNTIME_FILES, ".ralph/*.log", "nohup.out"] if f"/{name}" not in lines]:
        write_file(file, "\n" + "".join(missing), append=True)


def load_runnable_prd() -> Prd:
    """Finds out now what would otherwise fail in the middle of the night."""
    prd = load_prd()
    validate_branch_name(prd["branchName"])
    find_runner(prd)
    read_prompt()
    for story in prd["userStories"]:
        if story["status"] != "passed":
            runner_args(prd, story)
    if try_git(["check-ignore", "--quiet", PRD]).ok:
        refuse("git ignores prd.json, and the loop needs it tracked.", "Run: git add --force prd.json")
    return prd


def read_tree_at_start() -> Tree:
    """A .gitignore that only gained the ralph lines is part of the scaffold, and no one's work."""
    tree = read_tree()
    if ".gitignore" not in tree.work or not os.path.exists(".gitignore"):
        return tree
    ours = ["", "# ralph runtime files", *RUNTIME_FILES]

    def others(text: str) -> list[str]:
        return [line for line in text.split("\n") if line not in ours]

    if others(read_text(".gitignore")) != others(committed_text("HEAD", ".gitignore")):
        return tree
    work = [file for file in tree.work if file != ".gitignore"]
    return tree._replace(control=[*tree.control, ".gitignore"], work=work)


def refuse_work(tree: Tree) -> NoReturn:
    refuse(
        f"There is uncommitted work that is not this loop's to resume:\n{indented(tree.work)}",
        "Commit it, ignore it, or stash it with git stash push --include-untracked -- <files>."
        " Then run the loop again.",
    )


def move_base_past_user_work(head: str) -> None:
    """Work that the user committed since the last run is theirs, so the story starts again after it."""
    story, left = run.state.get("story"), run.state.get("left")
    if not story:
        return
    since_last_run = descent(left["head"], head) if left and descent(story["floor"], head) is not None else None
    if since_last_run is None or only("work", since_last_run):
        save_state({"story": {**story, "base": head, "floor": head}})


def settle_in(after_wait: bool = False) -> Tree:
    """Runs at the start and after each wait, since a person may have been here."""
    branch_name = load_runnable_prd()["branchName"]
    exclude_runtime_files()
    tree = read_tree_at_start()
    if after_wait and (tree.branch != run.branch or branch_name != run.branch):
        refuse(f"The repo left the branch {run.branch} during the wait.", "Run the loop again when you are done.")
    use_state_of(branch_name)
    story, left, unproven = run.state.get("story"), run.state.get("left"), run.state.get("unproven")
    if tree.work and not (story and left and hash_work(tree) == left["work"]):
        refuse_work(tree)

    # git may have pruned these commits since.
    if unproven and not try_git(["rev-list", "-1", unproven["start"], unproven["tip"]]).ok:
        unproven = None
    if tree.branch != run.branch:
        switch_branch(tree, unproven["start"] if unproven else None)
    if unproven:
        withdraw(unproven)
    prd = load_runnable_prd()
    if prd["branchName"] != run.branch:
        refuse(f"On {run.branch}, prd.json names the branch {prd['branchName']}.", "Correct its branchName.")

    tree, upcoming = read_tree_at_start(), pick_story(prd)
    if tree.work and not (upcoming and story and upcoming["id"] == story["id"]):
        refuse_work(tree)
    head = commit_files(tree.head, tree.control, "update the backlog and the loop's files")
    if unproven:
        save_state({"unproven": None})
    move_base_past_user_work(head)
    if not tree.work:
        remove(COMMIT_FAILURE)
    if not os.path.exists(PROGRESS):
        write_file(PROGRESS, "## Codebase Patterns\n")
    return tree._replace(head=head, control=[])
