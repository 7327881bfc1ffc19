# What the checks can see and a commit lacks, although `git status` calls the tree clean.
import os
import re
from itertools import zip_longest

from ..core.context import Context, Repo, WorkTree, at
from ..core.git import Change, Tree, git, hash_files, split_nul, try_git
from ..core.refusal import refuse
from ..core.work import name_files, pointers_in
from .checkout import Checkout

# Lower case is assume-unchanged, and S is skip-worktree.
OVERLOOKED = re.compile(r"\0([a-zS]) 100\d+ (\w+) \d\t([^\0]+)(?=\0)")


def is_sparse(repo: WorkTree) -> bool:
    return try_git(repo, ["config", "--bool", "core.sparseCheckout"]).out == "true"


def overlooked_edits(repo: WorkTree) -> list[str]:
    missing, present = {}, {}
    for flag, staged, file in OVERLOOKED.findall("\0" + git(repo, ["ls-files", "-z", "-v", "--stage"])):
        if os.path.exists(at(repo, file)):
            present[file] = staged
        else:
            missing[file] = flag
    # A sparse checkout leaves its skip-worktree files out.
    left_out = "sS" if missing and is_sparse(repo) else ""
    deleted = [f"deleted {file}" for file, flag in missing.items() if flag not in left_out]
    pairs = zip_longest(present, hash_files(repo, present), fillvalue="unreadable")
    return deleted + [f"{actual} {file}" for file, actual in pairs if actual != present[file]]


def hidden_changes(repo: Repo, tree: Tree) -> list[str]:
    """
    Edits to files that git was told to overlook, and untracked files in submodules.
    Each is a word that stands for its content, a space, and its path.
    """
    in_submodules = [
        f"untracked {folder}/{file}"
        for folder in tree.untidy_submodules
        for file in split_nul(git(repo, ["-C", folder, "ls-files", "-z", "--others", "--exclude-standard"]))
    ]
    return overlooked_edits(repo) + in_submodules


def name_hidden(changes: list[str]) -> str:
    return name_files([change.partition(" ")[2] for change in changes])


def note_agents_hidden_changes(checkout: Checkout) -> list[str]:
    """After an agent has run, what is hidden and is not the user's is the agent's. Saves that, and gives it."""
    hidden = checkout.state.current.get("hidden")
    # The first release did not note which are the user's.
    if not hidden:
        return []
    users = set(hidden["users"])
    agents = [change for change in hidden_changes(checkout, checkout.tree) if change not in users]
    if agents or hidden["agents"]:
        checkout.state.save({"hidden": {**hidden, "agents": agents}})
    return agents


def agents_hidden_changes(checkout: Checkout) -> list[str]:
    """Those that are still as an agent left them."""
    hidden = checkout.state.current.get("hidden")
    noted = set(hidden["agents"] if hidden else [])
    return [change for change in hidden_changes(checkout, checkout.tree) if change in noted] if noted else []


def accept_hidden_changes(checkout: Checkout) -> None:
    """What git overlooks now is the user's, and is held against no story, unless an agent left it."""
    agents = agents_hidden_changes(checkout)
    # Parking cannot take them, since the same file may hold a hidden edit of the user's.
    if agents and not checkout.state.current.get("story"):
        refuse(
            f"An agent left changes that git overlooks: {name_hidden(agents)}",
            "Undo or commit them, and run the loop again. "
            "To make git show one: git update-index --no-assume-unchanged FILE, or --no-skip-worktree.",
        )
    users = [change for change in hidden_changes(checkout, checkout.tree) if change not in agents]
    checkout.state.save({"hidden": {"users": users, "agents": agents}})
    if users:
        checkout.terminal.warn(f"The checks see changes that git overlooks, and no commit holds: {name_hidden(users)}")


def newly_ignored(context: Context, before: Tree, after: Tree) -> list[str]:
    """An ignore rule may be hiding source, but mostly it hides build output, so these are only named."""
    known = set(before.ignored)
    ignored = [file for file in after.ignored if file not in known]
    if ignored:
        context.terminal.say(f"  New, and in no commit since git ignores it: {name_files(ignored)}", "yellow")
    return ignored


def warn_of_unpushed_submodules(context: Context, changes: list[Change]) -> None:
    for folder in pointers_in(changes):
        if try_git(context, ["-C", folder, "rev-list", "-1", "HEAD", "--not", "--remotes"]).out:
            warning = f"The submodule {folder} is at a commit that only this clone has. Push it with the branch."
            context.terminal.warn(warning)
