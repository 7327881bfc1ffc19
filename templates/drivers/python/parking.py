# Setting work aside under a ref, so that the tree is clean and nothing is lost.
import os
from typing import Literal, NamedTuple

from .files import make_parent, read_text, write_file
from .git import (
    changed_between,
    commit_tree,
    committed_text,
    git,
    join_nul,
    make_commit,
    read_tree,
    restore_from,
    split_nul,
    stage,
    tree_with,
    try_git,
)
from .paths import only


class SavedWork(NamedTuple):
    head: str
    floor: str
    uncommitted: list[str]
    commit: str
    # None when there was nothing to save.
    ref: str | None


def to_undo(floor: str, commit: str, *flags: str) -> list[str]:
    """Taking back a .gitignore would expose the files that it hides."""
    files = only("work", changed_between(floor, commit, *flags))
    return [file for file in files if file.rpartition("/")[2] != ".gitignore"]


def keep_ignoring(floor: str) -> None:
    """Gives back the lines that a .gitignore has lost since `floor`, so what they hid is neither saved nor removed."""
    changed = ["diff", "-z", "--name-only", "--no-renames", "--diff-filter=MD", floor, "--", ":(glob)**/.gitignore"]
    for file in split_nul(git(changed)):
        lines = read_text(file).split("\n")
        make_parent(file)
        if lost := [f"{line}\n" for line in committed_text(floor, file).split("\n") if line and line not in lines]:
            write_file(file, ("\n" if lines[-1] else "") + "".join(lost), append=True)


def save_work(kind: Literal["parked", "leftovers"], story_id: str, since: str) -> SavedWork:
    """Saves all work after the commit `since`, untracked files included, under refs/ralph/."""
    # Undoing a merge would undo other people's commits.
    floor = git(["rev-list", "-1", "--first-parent", "--merges", f"{since}..HEAD"]) or since
    # This also ends a merge that was left open.
    git(["reset", "--quiet"])
    keep_ignoring(since)
    tree = read_tree()
    commit = make_commit(tree.head, tree_with(tree.head, tree.work), f"{story_id} {kind}")
    ref = f"refs/ralph/{kind}/{story_id}-{commit[:7]}" if to_undo(floor, commit) else None
    if ref:
        git(["update-ref", ref, commit])
    return SavedWork(tree.head, floor, tree.work, commit, ref)


def undo_work(work: SavedWork, subject: str, also_commit: list[str]) -> None:
    """Returns saved work to the floor, by a new commit if one is needed. Ignored files stay on disk."""
    added, deleted, modified = (to_undo(work.floor, work.commit, f"--diff-filter={kind}") for kind in ("A", "D", "ad"))
    candidates = join_nul(f"./{file}" for file in added + deleted)
    ignored = split_nul(try_git(["check-ignore", "--no-index", "-z", "--stdin"], candidates).out)
    spared = {file[2:] for file in ignored if os.path.exists(file)}
    stage(work.uncommitted + also_commit)
    if spared:
        git(["update-index", "--force-remove", "-z", "--stdin"], join_nul(spared))
    # Added files go first, since one may stand where a folder has to come back, or the reverse.
    for files in (added, deleted + modified):
        restore_from(work.floor, [file for file in files if file not in spared])
    commit_tree(work.head, git(["write-tree"]), subject)
