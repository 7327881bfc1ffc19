# The loop's own commits. They are made with plumbing, so no hook or signing key can hold them up.
import os
import re
import shutil
from typing import NamedTuple

from .context import Repo, WorkTree
from .files import remove
from .git import DIFF_TREE, Change, Tree, empty_tree, git, in_git_folder, join_nul, try_git
from .paths import WORK_PATHS, kind_of, only
from .terminal import Terminal


class Identity(NamedTuple):
    # The committer's name, and the author's address.
    name: str
    email: str


def ensure_identity(repo: WorkTree, terminal: Terminal) -> Identity:
    """Who commits. Where git knows nobody, this puts a name into the repo's environment."""
    author = try_git(repo, ["var", "GIT_AUTHOR_IDENT"])
    committer = try_git(repo, ["var", "GIT_COMMITTER_IDENT"])
    if author.ok and committer.ok:
        return Identity(committer.out.partition(" <")[0], re.sub(".*<|>.*", "", author.out))
    identity = Identity("ralph", "ralph@localhost")
    terminal.warn("git has no user.name and user.email, so this run commits as ralph <ralph@localhost>.")
    for role in ("AUTHOR", "COMMITTER"):
        repo.env.update({f"GIT_{role}_NAME": identity.name, f"GIT_{role}_EMAIL": identity.email})
    return identity


def with_scratch_index(repo: Repo) -> Repo:
    """The same repo with an empty index of the loop's own, for making trees without touching the user's."""
    index = f"{repo.state_folder}/index"
    for file in (index, f"{index}.lock"):
        remove(file)
    return Repo(repo.root, {**repo.env, "GIT_INDEX_FILE": index}, repo.state_folder)


def unstage(repo: WorkTree, files: list[str]) -> None:
    if files:
        git(repo, ["update-index", "--force-remove", "-z", "--stdin"], join_nul(files))


def stage(repo: WorkTree, files: list[str]) -> None:
    """Stages files as they are on disk. A runtime file is taken out of the index instead."""
    if tracked := [file for file in files if kind_of(file) != "runtime"]:
        git(repo, ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], join_nul(tracked))
    unstage(repo, only("runtime", files))


def stage_work(repo: WorkTree) -> None:
    """Stages all the work that git can take. What it cannot, such as an unreadable file, stays uncommitted."""
    try_git(repo, ["add", "--all", "--ignore-errors", "--", *WORK_PATHS])


def stage_changes(repo: WorkTree, changes: list[Change]) -> None:
    if entries := [f"{change.mode} {change.hash}\t{change.file}" for change in changes]:
        git(repo, ["update-index", "-z", "--index-info"], join_nul(entries))


def restore_from(repo: WorkTree, commit: str, files: list[str]) -> None:
    """Makes a few files, on disk and in the index, what they are in `commit`."""
    restore = ["restore", f"--source={commit}", "-SW", "--pathspec-from-file=-", "--pathspec-file-nul"]
    if files:
        git(repo, restore, join_nul(f":(literal){file}" for file in files))


def tree_with(repo: Repo, head: str, files: list[str]) -> str:
    """The tree of `head` with these files as they are on disk."""
    scratch = with_scratch_index(repo)
    git(scratch, ["read-tree", head or "--empty"])
    stage(scratch, files)
    return git(scratch, ["write-tree"])


def tree_with_work(repo: Repo) -> str:
    """The tree of the index, with all work as it is on disk."""
    index, scratch = in_git_folder(repo, "index"), with_scratch_index(repo)
    if os.path.exists(index):
        # The index's own time, which this keeps, tells git which files may have changed since it looked.
        shutil.copy2(index, f"{repo.state_folder}/index")
    stage_work(scratch)
    return git(scratch, ["write-tree"])


def hash_work(repo: Repo, tree: Tree) -> str:
    """Tells one state of uncommitted work from another. It is empty for a clean tree."""
    if not tree.work:
        return ""
    changes = git(repo, [*DIFF_TREE, tree.head or empty_tree(repo), tree_with_work(repo), "--", *WORK_PATHS])
    return git(repo, ["hash-object", "--stdin"], changes + join_nul(file for file in tree.work if file.endswith("/")))


def make_commit(repo: WorkTree, parent: str, tree: str, subject: str) -> str:
    """Makes a commit on top of `parent`, on no branch. With nothing to commit, gives `parent`."""
    if parent and tree == git(repo, ["rev-parse", f"{parent}^{{tree}}"]):
        return parent
    return git(repo, ["commit-tree", tree, *(["-p", parent] if parent else [])], f"chore(ralph): {subject}\n")


def move_head(repo: WorkTree, old: str, new: str, subject: str) -> None:
    if old != new:
        git(repo, ["update-ref", "-m", f"chore(ralph): {subject}", "HEAD", new, old])


def commit_files(repo: Repo, head: str, files: list[str], subject: str) -> str:
    """Commits these files alone, whatever else is staged, and gives the new HEAD."""
    if not files:
        return head
    stage(repo, files)
    commit = make_commit(repo, head, tree_with(repo, head, files), subject)
    move_head(repo, head, commit, subject)
    return commit
