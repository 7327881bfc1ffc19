# Getting onto the backlog's branch without leaving a change to the backlog behind.
import re

from ..core.commits import restore_from, stage, tree_with
from ..core.context import Context, WorkTree
from ..core.git import Tree, changed_between, empty_tree, git, is_ancestor, split_lines, try_git
from ..core.paths import PRD, RUNS, only
from ..core.refusal import refuse
from ..core.text import indented
from .guard import put_back, read_guarded


def validate_branch_name(repo: WorkTree, name: str) -> None:
    if name.startswith("-") or name == "HEAD" or not try_git(repo, ["check-ref-format", f"refs/heads/{name}"]).ok:
        refuse(f'prd.json: git does not accept the branchName "{name}".', "Choose another, such as ralph/my-feature.")


def find_branch(repo: WorkTree, name: str) -> str | None:
    """The local branch, else origin's, else any remote's."""
    refs = split_lines(git(repo, ["for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"]))
    preferred = [ref for ref in (f"refs/heads/{name}", f"refs/remotes/origin/{name}") if ref in refs]
    remote = [ref for ref in refs if re.sub("^refs/remotes/[^/]+/", "", ref) == name]
    return next(iter(preferred + remote), None)


def name_of_head(tree: Tree) -> str:
    return tree.head[:7] if tree.branch == "(detached)" else tree.branch


def refuse_to_leave_changes(context: Context, tree: Tree, target: str, here: str, differing: list[str]) -> None:
    fork = try_git(context, ["merge-base", tree.head, target]).out or empty_tree(context)
    changed_here = set(changed_between(context, fork, here))
    if lacking := [file for file in differing if file in changed_here]:
        commands = indented([f"git switch {context.branch}", f"git merge {name_of_head(tree)}"])
        refuse(
            f"The branch {context.branch} exists, and lacks changes made here to:\n{indented(lacking)}",
            f"Make them on that branch instead, or commit them here and run:\n{commands}\n"
            "If it is finished, start another with plop-ralph next, or change branchName in prd.json.",
        )


def switch_to_existing(context: Context, tree: Tree, target: str, put_back_from: str | None) -> None:
    before, here = read_guarded(context.root), tree_with(context, tree.head, tree.control)
    differing = only("control", changed_between(context, target, here))
    is_as_put_back = put_back_from and not only("control", changed_between(context, put_back_from, here))
    if not is_as_put_back:
        refuse_to_leave_changes(context, tree, target, here, differing)
    # Git will not switch over files that differ from the branch's, so they become the branch's first.
    stage(context, tree.control)
    restore_from(context, target, differing)
    names = [context.branch] if target.startswith("refs/heads/") else ["--create", context.branch, target]
    ok, _, error = try_git(context, ["switch", "--quiet", "--no-overwrite-ignore", *names])
    if ok:
        return
    put_back(context, before, f"{RUNS}/{context.run_id}.log")
    try_git(context, ["reset", "--quiet", "--", PRD, ".ralph"])
    refuse(f"git switch failed: {error}")


def warn_if_behind(context: Context, tree: Tree) -> None:
    count = int(try_git(context, ["rev-list", "--count", "--no-merges", f"HEAD..{tree.head}", "--"]).out or 0)
    if not count:
        return
    source = name_of_head(tree)
    lack = f"{context.branch} lacks {count} commit{'' if count == 1 else 's'} of {source}."
    context.terminal.warn(f"{lack} To build on what is there, stop the loop and run: git merge {source}")


def switch_branch(context: Context, tree: Tree, unjudged_start: str | None) -> None:
    """
    `unjudged_start` is the commit at which an iteration began that strayed from the branch. Control files that are as
    they were there are the driver's own doing, and no change to carry over.
    """
    branch, terminal = context.branch, context.terminal
    target = find_branch(context, branch)
    if not target:
        git(context, ["switch", "--quiet", "--create", branch])
        terminal.say(f"Switched to a new branch, {branch}.")
    elif not unjudged_start and tree.head and is_ancestor(context, target, tree.head):
        # Unlike `switch -C`, this refuses a branch that another worktree has.
        git(context, ["branch", "--force", "--no-track", branch, tree.head])
        git(context, ["switch", "--quiet", branch])
        terminal.say(f"Switched to {branch}, now level with {name_of_head(tree)}.")
    else:
        switch_to_existing(context, tree, target, unjudged_start)
        terminal.say(f"Switched to {branch}.")
        if tree.head and not unjudged_start:
            warn_if_behind(context, tree)
