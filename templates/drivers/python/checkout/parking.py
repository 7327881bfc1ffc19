# Setting work aside under a ref, so that the tree is clean and nothing is lost.
import os
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from ..core.clutter import exclude
from ..core.commits import make_commit, move_head, stage_changes, stage_work, unstage, with_scratch_index
from ..core.context import Repo, at
from ..core.files import make_folder, read_text, write_file
from ..core.git import (
    Change,
    changed_between,
    changes_between,
    files_of,
    git,
    in_git_folder,
    split_lines,
    split_nul,
    try_git,
)
from ..core.paths import only
from ..core.refusal import refuse
from ..core.text import indented
from .checkout import Checkout, look_at_tree
from .ownership import files_changed_by


class SetAside(NamedTuple):
    # One commit on top of the branch, which holds just what was taken off it. None if that was nothing.
    ref: str | None
    files: list[str]
    # Files that still differ from the base, because somebody else changed them too.
    kept: list[str]


# Their names must fit on a command line.
FILES_PER_PATCH = 50

# What each operation leaves in the git folder, and the command that forgets it and touches no file.
OPEN_OPERATIONS = {
    "sequencer": ["cherry-pick", "--quit"],
    "rebase-apply/applying": ["am", "--quit"],
    "rebase-apply": ["rebase", "--quit"],
    "rebase-merge": ["rebase", "--quit"],
    "BISECT_LOG": ["bisect", "reset", "HEAD"],
}


def close_operations(repo: Repo) -> None:
    # This ends a merge, and a single cherry-pick or revert.
    git(repo, ["reset", "--quiet"])
    for trace, command in OPEN_OPERATIONS.items():
        if os.path.exists(in_git_folder(repo, trace)):
            git(repo, command)


def undoable(files: Iterable[str]) -> list[str]:
    """Taking back a .gitignore would expose the files that it hides."""
    return [file for file in only("work", files) if file.rpartition("/")[2] != ".gitignore"]


def keep_ignoring(repo: Repo, base: str, others_files: set[str]) -> None:
    """Gives back the lines that a .gitignore has lost since `base`, so what they hid is neither saved nor removed."""
    query = ["diff", "-z", "--name-only", "--no-renames", "--diff-filter=MD", base, "--", ":(glob)**/.gitignore"]
    for file in split_nul(git(repo, query)):
        if file in others_files:
            continue
        lines = read_text(at(repo, file)).split("\n")
        old_lines = re.split(r"\r?\n", git(repo, ["cat-file", "blob", f"{base}:{file}"]))
        make_folder(os.path.dirname(at(repo, file)))
        if lost := [f"{line}\n" for line in old_lines if line and line not in lines]:
            write_file(at(repo, file), ("\n" if lines[-1] else "") + "".join(lost), append=True)


def revert_lines(scratch: Repo, commit: str, files: list[str]) -> None:
    """Takes one commit's lines out of files in the index. A file where somebody has since changed them keeps them."""
    paths = [f":(literal){file}" for file in files]
    patch = git(scratch, ["diff-tree", "-p", "--binary", "--no-commit-id", commit, "--", *paths])
    if not patch or try_git(scratch, ["apply", "--cached", "--reverse", "-C1", "--whitespace=nowarn"], f"{patch}\n").ok:
        return
    # Git applies all of a patch or none of it.
    if len(files) > 1:
        for file in files:
            revert_lines(scratch, commit, [file])


def tree_without(repo: Repo, everything: str, base: str, commits: list[str], shared: set[str], spared: set[str]) -> str:
    """The tree of `everything` without what `commits` did since `base`. Files in `spared` stay as they are."""
    own_files = set(undoable(files_changed_by(repo, commits)))

    def stays(change: Change) -> bool:
        return change.file not in own_files or change.file in shared or (change.letter == "D" and change.file in spared)

    scratch = with_scratch_index(repo)
    git(scratch, ["read-tree", base])
    stage_changes(scratch, [change for change in changes_between(repo, base, everything) if stays(change)])
    if contested := own_files & shared:
        for commit in commits:
            files = sorted(files_changed_by(repo, [commit]) & contested)
            for start in range(0, len(files), FILES_PER_PATCH):
                revert_lines(scratch, commit, files[start : start + FILES_PER_PATCH])
    return git(scratch, ["write-tree"])


def check_out(repo: Repo, commit: str, leave_on_disk: list[str]) -> None:
    """Makes the index and the files what they are in `commit`, in time that grows only with their number."""
    unstage(repo, leave_on_disk)
    try_git(repo, ["update-index", "-q", "--refresh"])
    git(repo, ["read-tree", "-m", "-u", git(repo, ["write-tree"]), commit])


def set_aside(
    checkout: Checkout, kind: Literal["parked", "leftovers"], story_id: str, base: str, commits: list[str]
) -> SetAside:
    """
    Takes the uncommitted work off the disk, and the story's `commits` since `base` off the branch, by a new commit.
    Other people's commits stay, and so do ignored files.
    """
    close_operations(checkout)
    own = set(commits)
    others = [commit for commit in split_lines(git(checkout, ["rev-list", f"{base}..HEAD"])) if commit not in own]
    others_files = files_changed_by(checkout, others)
    keep_ignoring(checkout, base, others_files)
    tree = look_at_tree(checkout)
    exclude(checkout, [file for file in tree.untracked if file.endswith("/")], "a repository that cannot be set aside")

    stage_work(checkout)
    whole_tree = git(checkout, ["write-tree"])
    everything = make_commit(checkout, tree.head, whole_tree, f"keep what {story_id} left uncommitted")
    query = ["ls-files", "-z", "--cached", "--others", "--ignored", "--exclude-standard"]
    ignored = set(split_nul(git(checkout, query)))
    to_undo = commits if everything == tree.head else [everything, *commits]
    clean_tree = tree_without(checkout, everything, base, to_undo, others_files, ignored)

    what = f"the work of {story_id}" if kind == "parked" else f"what was left after {story_id}"
    clean = make_commit(checkout, tree.head, clean_tree, f"set aside {what}")
    saved = make_commit(checkout, clean, whole_tree, f"bring back {what}")
    ref = None if saved == clean else f"refs/ralph/{kind}/{story_id}-{saved[:7]}"
    if ref:
        git(checkout, ["update-ref", ref, saved])

    taken = changes_between(checkout, clean, saved)
    check_out(checkout, clean, [change.file for change in taken if change.letter == "A" and change.file in ignored])
    move_head(checkout, tree.head, clean, f"set aside {what}")
    exclude(checkout, look_at_tree(checkout).untracked, "what cannot be set aside")
    if checkout.tree.untracked:
        look_at_tree(checkout)
    return SetAside(ref, files_of(taken), kept=undoable(changed_between(checkout, base, clean)))


def describe_parking(story_id: str, parked: SetAside) -> list[str]:
    lines = []
    if parked.ref:
        lines.append(f"The work of {story_id} is parked at {parked.ref}:\n{indented(parked.files)}")
    if parked.kept:
        heading = "These changes stay on the branch, since they are not the story's alone:"
        lines.append(f"{heading}\n{indented(parked.kept)}")
    return lines


def refuse_stubborn_work(checkout: Checkout) -> None:
    """The loop never resets a submodule, and the next story must not start on one that was changed."""
    remedy = "Commit it, or reset a submodule with git submodule update. Then run the loop again."
    if checkout.tree.work:
        refuse(f"This could not be set aside:\n{indented(checkout.tree.work)}", remedy)
