# What the checks can see and a commit lacks, although `git status` calls the tree clean.
import os
import re
from itertools import zip_longest

from ..core.context import Context, WorkTree, at
from ..core.git import Change, Tree, git, split_lines, split_nul, try_git
from ..core.work import name_files, pointers_in

# Lower case is assume-unchanged, and S is skip-worktree.
OVERLOOKED = re.compile(r"\0([a-zS]) 100\d+ (\w+) \d\t([^\0\n]+)(?=\0)")


def overlooked_edits(repo: WorkTree) -> list[str]:
    deleted, present = [], {}
    for flag, staged, file in OVERLOOKED.findall("\0" + git(repo, ["ls-files", "-z", "-v", "--stage"])):
        if os.path.exists(at(repo, file)):
            present[file] = staged
        # A sparse checkout leaves its skip-worktree files out.
        elif flag.lower() != "s":
            deleted.append(f"deleted {file}")
    paths = "".join(f"{file}\n" for file in present)
    hashes = split_lines(try_git(repo, ["hash-object", "--stdin-paths"], paths).out) if paths else []
    pairs = zip_longest(present, hashes, fillvalue="unreadable")
    return deleted + [f"{actual} {file}" for file, actual in pairs if actual != present[file]]


def hidden_changes(repo: WorkTree, tree: Tree) -> list[str]:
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
