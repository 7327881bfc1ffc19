# What gathers in a repo without being anyone's work: logs, other worktrees, and locks that a killed git left.
import os
import re
import time
from contextlib import suppress

from .cleanup import list_pids
from .clock import wait_until
from .context import Context, WorkTree, at
from .files import make_folder, modified_at, read_text, remove, write_file
from .git import git, in_git_folder
from .paths import RUNTIME_FILES, WINDOWS
from .processes import LINUX, read_proc_file

ALWAYS_EXCLUDED = [
    *(f"/{name}" for name in [*RUNTIME_FILES, ".ralph/*.log", "nohup.out", ".claude/worktrees/"]),
    ".DS_Store",
    "Thumbs.db",
    "/.ralph/**/.*.sw[op]",
    # A POSIX shell makes a file of this name that Windows, and so git, cannot read.
    *(["nul"] if WINDOWS else []),
]
# Only Linux can tell whether git still runs. Elsewhere a lock has to be old.
STALE_LOCK_SECONDS = 2 if LINUX else 60
LONGEST_LOCK_WAIT_SECONDS = 300


def add_excludes(repo: WorkTree, patterns: list[str]) -> None:
    file = at(repo, git(repo, ["rev-parse", "--git-path", "info/exclude"]))
    lines = set(read_text(file).split("\n"))
    make_folder(os.path.dirname(file))
    if missing := [pattern for pattern in patterns if pattern not in lines]:
        write_file(file, "\n".join(["", *missing, ""]).encode(errors="surrogateescape"), append=True)


def exclude_runtime_files(repo: WorkTree) -> None:
    """Keeps `git add -A` off the runtime files, even with no .gitignore."""
    add_excludes(repo, ALWAYS_EXCLUDED)


def exclude(context: Context, files: list[str], what: str) -> None:
    """Has git overlook untracked files, which stay where they are. `what` says what they are."""
    if not files:
        return
    add_excludes(context, ["/" + re.sub(r"[\\*?[ ]", r"\\\g<0>", file).replace("\n", "?") for file in files])
    context.terminal.say(f"Keeping {what} out of git, through .git/info/exclude: {', '.join(files)}", "dim")


def is_git_running_in(root: str) -> bool:
    """An editor's helpers run for hours, and take no lock."""
    for pid in list_pids():
        if read_proc_file(pid, "comm") != "git\n" or re.search("cat-file|daemon", read_proc_file(pid, "cmdline")):
            continue
        with suppress(OSError):
            if f"{os.readlink(f'/proc/{pid}/cwd')}/".startswith(f"{os.path.realpath(root)}/"):
                return True
    return False


def clear_git_lock(context: Context, file: str) -> None:
    def is_stale() -> bool:
        return time.time() - modified_at(file) >= STALE_LOCK_SECONDS and not is_git_running_in(context.root)

    def is_over() -> bool:
        return not os.path.exists(file) or context.interruption.aborted or is_stale()

    wait_until(LONGEST_LOCK_WAIT_SECONDS, is_over)
    if os.path.exists(file) and is_stale():
        remove(file)
        context.terminal.warn(f"Removed git's {os.path.basename(file)}, which a command that was killed had left.")


def clear_git_locks(context: Context) -> None:
    """Waits for git's locks to go, and removes those that no git holds."""
    shared = read_text(in_git_folder(context, "commondir")).strip() or "."
    for name in ("index.lock", "HEAD.lock", f"{shared}/refs/heads/{context.branch}.lock"):
        clear_git_lock(context, in_git_folder(context, name))
