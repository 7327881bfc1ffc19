# Asking git.
import os
import re
import subprocess
from collections.abc import Iterable
from typing import NamedTuple

from .context import Repo, WorkTree, at
from .files import make_folder
from .paths import only
from .refusal import refuse
from .text import decode


class Tree(NamedTuple):
    """What `git status` says."""

    # Empty when there is no commit yet.
    head: str
    branch: str
    # Uncommitted changes. A repository inside this one is listed as its folder, with a slash at the end.
    control: list[str]
    work: list[str]
    # The part of `work` that git does not track.
    untracked: list[str]
    # Ignored files, and ignored folders with a slash at the end.
    ignored: list[str]
    # Submodules whose only change is untracked files.
    untidy_submodules: list[str]


class Change(NamedTuple):
    """A path that differs between two trees, as it is in the newer one."""

    mode: str
    hash: str
    # A for added, D for deleted, and another letter for changed.
    letter: str
    file: str


class Answer(NamedTuple):
    ok: bool
    # It lacks its last line break.
    out: str
    error: str


# The mode of a pointer to another repository.
GITLINK = "160000"
DIFF_TREE = ["diff-tree", "-r", "-z", "--ignore-submodules=none"]
GIT_SETTINGS = ["-c", "core.hooksPath=/dev/null", "-c", "submodule.recurse=false"]
# An entry of `git status` for a file that has nothing staged, and the same mode.
EDITED_ON_DISK = re.compile(r"1 \.M N\.\.\. \d+ (100\d+) \1 \w+ (\w+) (.+)", re.DOTALL)


def try_git(repo: WorkTree, args: list[str], stdin: str = "") -> Answer:
    """Runs no hook, so nothing can hold it up."""
    try:
        result = subprocess.run(
            ["git", *GIT_SETTINGS, *args],
            # With surrogateescape, a file name that is not UTF-8 goes back to git as it came.
            input=stdin.encode(errors="surrogateescape") or None,
            stdin=None if stdin else subprocess.DEVNULL,
            capture_output=True,
            cwd=repo.root,
            env=repo.env,
            # In its own process group, Ctrl-C cannot stop git halfway.
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        return Answer(False, "", str(error))
    out = result.stdout.decode(errors="surrogateescape").removesuffix("\n")
    return Answer(result.returncode == 0, out, decode(result.stderr).strip())


def git(repo: WorkTree, args: list[str], stdin: str = "") -> str:
    ok, out, error = try_git(repo, args, stdin)
    return out if ok else refuse(f"git {next(arg for arg in args if not arg.startswith('-'))} failed: {error}")


def split_nul(text: str) -> list[str]:
    return [part for part in text.split("\0") if part]


def join_nul(files: Iterable[str]) -> str:
    return "".join(f"{file}\0" for file in files)


def split_lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if line]


def open_repo(work_tree: WorkTree) -> Repo:
    ok, out, error = try_git(work_tree, ["rev-parse", "--show-prefix", "--git-path", "ralph"])
    prefix, _, folder = out.partition("\n")
    if "safe.directory" in error:
        trust = f'git config --global --add safe.directory "{work_tree.root}"'
        cause = "git will not use this repository, since another user owns it."
        refuse(cause, f"Run the loop as that user, or: {trust}")
    if not ok:
        refuse(f"This is not a git repository that git can use: {error}", "Install git, or run git init.")
    if prefix:
        refuse(f".ralph/ is in {prefix}, not at the top of the repository.", "Move it and prd.json there.")
    state_folder = at(work_tree, folder)
    make_folder(state_folder)
    return Repo(work_tree.root, work_tree.env, state_folder)


def in_git_folder(repo: Repo, name: str) -> str:
    """The path of something in this work tree's own git folder, such as `index`."""
    return os.path.normpath(os.path.join(repo.state_folder, "..", name))


def hash_files(repo: WorkTree, files: Iterable[str], *flags: str) -> list[str]:
    """The hashes of files as they are on disk. The list ends at the first that cannot be read."""
    quoted = "".join('"' + re.sub(r'["\\]', r"\\\g<0>", file).replace("\n", "\\n") + '"\n' for file in files)
    return split_lines(try_git(repo, ["hash-object", *flags, "--stdin-paths"], quoted).out) if quoted else []


def without_unchanged(repo: WorkTree, entries: list[str]) -> list[str]:
    """A file with just the bytes that git holds is no change. Git calls it one if its attributes would convert them."""
    edits = [found for found in map(EDITED_ON_DISK.fullmatch, entries) if found]
    hashes = hash_files(repo, [edit[3] for edit in edits], "--no-filters")
    unchanged = {edit[0] for edit, on_disk in zip(edits, hashes, strict=False) if edit[2] == on_disk}
    return [entry for entry in entries if entry not in unchanged]


def read_tree(repo: WorkTree) -> Tree:
    form = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"]
    scope = ["-uall", "--ignored=matching", "--ignore-submodules=none"]
    entries = without_unchanged(repo, split_nul(git(repo, ["--no-optional-locks", "status", *form, *scope])))

    def after(start: str) -> list[str]:
        return [found.string[found.end() :] for found in map(re.compile(start).match, entries) if found]

    untracked = after(r"\? ")
    changed = dict.fromkeys(after(r"(1(?! \.M S\.\.U)( \S+){7}|u( \S+){9}) ") + untracked)
    return Tree(
        head="".join(after(r"# branch\.oid (?!\(initial\))")),
        branch="".join(after(r"# branch\.head ")),
        control=only("control", changed),
        work=only("work", changed),
        untracked=only("work", untracked),
        ignored=only("work", after("! ")),
        untidy_submodules=after(r"1 \.M S\.\.U( \S+){5} "),
    )


def parse_changes(raw: str) -> list[Change]:
    return [Change(*fields) for fields in re.findall(r":\d+ (\d+) \w+ (\w+) (\w)\0([^\0]+)\0", raw)]


def changes_between(repo: WorkTree, older: str, newer: str) -> list[Change]:
    return [] if older == newer else parse_changes(git(repo, [*DIFF_TREE, older, newer]))


def files_of(changes: list[Change]) -> list[str]:
    return [change.file for change in changes]


def changed_between(repo: WorkTree, older: str, newer: str) -> list[str]:
    return files_of(changes_between(repo, older, newer))


def is_ancestor(repo: WorkTree, older: str, newer: str) -> bool:
    return older == newer or try_git(repo, ["merge-base", "--is-ancestor", older, newer]).ok


def resolve_commit(repo: WorkTree, name: str) -> str:
    """The commit that a name stands for. Empty if there is none."""
    return try_git(repo, ["rev-parse", "--verify", "--quiet", f"{name}^{{commit}}"]).out


def empty_tree(repo: WorkTree) -> str:
    return git(repo, ["mktree"])
