# Getting onto the backlog's branch without leaving a change to the backlog behind.
import re

from .ending import refuse
from .git import Tree, changed_between, empty_tree, git, restore_from, stage, tree_with, try_git
from .guard import put_back, read_guarded
from .paths import PRD, RUNS, only
from .state import run
from .terminal import indented, say


def validate_branch_name(name: str) -> None:
    if name.startswith("-") or name == "HEAD" or not try_git(["check-ref-format", f"refs/heads/{name}"]).ok:
        refuse(f'prd.json: git does not accept the branchName "{name}".', "Choose another, such as ralph/my-feature.")


def find_branch(name: str) -> str | None:
    """The local branch, else origin's, else any remote's."""
    refs = git(["for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"]).split("\n")
    preferred = [ref for ref in (f"refs/heads/{name}", f"refs/remotes/origin/{name}") if ref in refs]
    return next(iter(preferred or (ref for ref in refs if re.sub("^refs/remotes/[^/]+/", "", ref) == name)), None)


def refuse_to_leave_changes(tree: Tree, target: str, here: str, differing: list[str]) -> None:
    fork = try_git(["merge-base", tree.head, target]).out or empty_tree()
    changed_here = set(changed_between(fork, here))
    if lacking := [file for file in differing if file in changed_here]:
        source = "<that commit>" if tree.branch == "(detached)" else tree.branch
        merge = f"git switch {run.branch} && git merge {source}"
        refuse(
            f"The branch {run.branch} exists, and lacks changes made here to:\n{indented(lacking)}",
            f"Make them on that branch instead, or commit them here and run: {merge}",
        )


def switch_to_existing(tree: Tree, target: str, put_back_from: str | None) -> None:
    before, here = read_guarded("."), tree_with(tree.head, tree.control)
    differing = only("control", changed_between(target, here))
    is_as_put_back = put_back_from and not only("control", changed_between(put_back_from, here))
    if not is_as_put_back:
        refuse_to_leave_changes(tree, target, here, differing)
    # Git will not switch over files that differ from the branch's, so they become the branch's first.
    stage(tree.control)
    restore_from(target, differing)
    names = [run.branch] if target.startswith("refs/heads/") else ["--create", run.branch, target]
    ok, _, error = try_git(["switch", "--quiet", *names])
    if ok:
        return
    put_back(before, f"{RUNS}/{run.id}.log")
    try_git(["reset", "--quiet", "--", PRD, ".ralph"])
    refuse(f"git switch failed: {error}", "Mend that, then run the loop again.")


def switch_branch(tree: Tree, put_back_from: str | None) -> None:
    """Control files that are as at the commit `put_back_from` are the driver's own doing, and no change to carry."""
    if target := find_branch(run.branch):
        switch_to_existing(tree, target, put_back_from)
    else:
        git(["switch", "--quiet", "--create", run.branch])
    say(f"Switched to {'' if target else 'a new branch, '}{run.branch}.")
