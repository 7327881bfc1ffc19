# Asking git, and the driver's own commits.
import os
import re
import subprocess
from collections.abc import Iterable
from typing import NamedTuple

from .ending import refuse
from .files import as_text, decode, remove
from .paths import kind_of, only
from .state import run


class Tree(NamedTuple):
    # Empty when there is no commit yet.
    head: str
    branch: str
    # Uncommitted changes.
    control: list[str]
    work: list[str]


class Answer(NamedTuple):
    ok: bool
    out: str
    error: str


GIT_SETTINGS = ["-c", "core.hooksPath=/dev/null", "-c", "submodule.recurse=false"]


def try_git(args: list[str], stdin: str = "", env: dict[str, str] | None = None) -> Answer:
    try:
        result = subprocess.run(
            ["git", *GIT_SETTINGS, *args],
            # With surrogateescape, a file name that is not UTF-8 goes back to git as it came.
            input=stdin.encode(errors="surrogateescape") or None,
            stdin=None if stdin else subprocess.DEVNULL,
            capture_output=True,
            env=env or run.env,
            # In its own process group, Ctrl-C cannot stop git halfway.
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        return Answer(False, "", str(error))
    out = result.stdout.decode(errors="surrogateescape").removesuffix("\n")
    return Answer(result.returncode == 0, out, decode(result.stderr).strip())


def git(args: list[str], stdin: str = "", env: dict[str, str] | None = None) -> str:
    ok, out, error = try_git(args, stdin, env)
    return out if ok else refuse(f"git {args[0]} failed: {error}", "Mend that, then run the loop again.")


def split_nul(text: str) -> list[str]:
    return [part for part in text.split("\0") if part]


def join_nul(files: Iterable[str]) -> str:
    return "".join(f"{file}\0" for file in files)


def locate_state() -> None:
    ok, out, error = try_git(["rev-parse", "--show-prefix", "--git-path", "ralph"])
    prefix, _, folder = out.partition("\n")
    if not ok:
        refuse(f"This is not a git repository that git can use: {error}", "Install git, or run git init.")
    if prefix:
        refuse(f".ralph/ is in {prefix}, not at the top of the repository.", "Move it and prd.json there.")
    run.state_folder = os.path.abspath(folder)
    os.makedirs(run.state_folder, exist_ok=True)


def read_tree() -> Tree:
    flags = ["--branch", "--no-ahead-behind", "--no-renames", "-uall", "--ignore-submodules=untracked", "-z"]
    entries = split_nul(git(["--no-optional-locks", "status", "--porcelain=v2", *flags]))
    headers = dict(entry.split(" ", 2)[1:] for entry in entries if entry[0] == "#")
    changes = [entry for entry in entries if entry[0] != "#"]
    files = dict.fromkeys(re.sub(r"^(1( \S+){7}|u( \S+){9}|\?) ", "", entry) for entry in changes)
    head = headers["branch.oid"].replace("(initial)", "")
    return Tree(head, headers.get("branch.head", ""), only("control", files), only("work", files))


def changed_between(older: str, newer: str, *flags: str) -> list[str]:
    return [] if older == newer else split_nul(git(["diff-tree", "-r", "-z", "--name-only", *flags, older, newer]))


def descent(older: str, newer: str) -> list[str] | None:
    """The files changed from `older` to `newer`, or None if `older` is not an ancestor of it."""
    if older == newer:
        return []
    # Mostly there is one new commit, and then one call answers both questions.
    last = try_git(["diff-tree", "-r", "-z", "--name-only", "--format=%P", newer]).out
    if last.startswith(f"{older}\0\n"):
        return split_nul(last[len(older) + 2 :])
    return changed_between(older, newer) if try_git(["merge-base", "--is-ancestor", older, newer]).ok else None


def stage(files: list[str], env: dict[str, str] | None = None) -> None:
    """Stages files as they are on disk. A runtime file is taken out of the index instead."""
    if track := [file for file in files if kind_of(file) != "runtime"]:
        git(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], join_nul(track), env)
    if untrack := only("runtime", files):
        git(["update-index", "--force-remove", "-z", "--stdin"], join_nul(untrack), env)


def restore_from(commit: str, files: list[str]) -> None:
    """Makes these files, on disk and in the index, what they are in `commit`."""
    restore = ["restore", f"--source={commit}", "-SW", "--pathspec-from-file=-", "--pathspec-file-nul"]
    if files:
        git(restore, join_nul(f":(literal){file}" for file in files))


def tree_with(head: str, files: list[str]) -> str:
    """The tree of `head` with these files as they are on disk, made without touching the user's index."""
    env = {**run.env, "GIT_INDEX_FILE": f"{run.state_folder}/index"}
    remove(f"{env['GIT_INDEX_FILE']}.lock")
    git(["read-tree", head or "--empty"], "", env)
    stage(files, env)
    return git(["write-tree"], "", env)


def make_commit(head: str, tree: str, subject: str) -> str:
    """Makes a commit on top of `head`, on no branch. With nothing to commit, gives `head`."""
    if head and tree == git(["rev-parse", f"{head}^{{tree}}"]):
        return head
    return git(["commit-tree", tree, *(["-p", head] if head else [])], f"chore(ralph): {subject}\n")


def commit_tree(head: str, tree: str, subject: str) -> str:
    """Commits a tree to the branch, and gives the new HEAD."""
    commit = make_commit(head, tree, subject)
    if commit != head:
        git(["update-ref", "-m", f"chore(ralph): {subject}", "HEAD", commit, head])
    return commit


def commit_files(head: str, files: list[str], subject: str) -> str:
    """Commits these files alone, whatever else is staged, and gives the new HEAD."""
    stage(files)
    return commit_tree(head, tree_with(head, files), subject) if files else head


def hash_work(tree: Tree) -> str:
    """Tells one state of uncommitted work from another. It is empty for a clean tree."""
    if not tree.work:
        return ""
    changes = git(["diff-tree", "-r", "-z", tree.head or empty_tree(), tree_with(tree.head, tree.work)])
    return git(["hash-object", "--stdin"], changes + join_nul(file for file in tree.work if file.endswith("/")))


def branch_tip() -> str:
    """Where the loop's branch points, whatever HEAD does. Empty if it is gone."""
    return try_git(["rev-parse", "--verify", "--quiet", f"refs/heads/{run.branch}"]).out


def committed_text(commit: str, file: str) -> str:
    """What read_text would give for the file as it is in `commit`."""
    data = try_git(["cat-file", "blob", f"{commit}:{file}"]).out.encode(errors="surrogateescape")
    return as_text(data + b"\n")


def empty_tree() -> str:
    return git(["mktree"])
