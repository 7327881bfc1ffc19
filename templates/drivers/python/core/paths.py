# Where things are, relative to the top of a work tree, and what kind of file each path is.
import re
import sys
from collections.abc import Iterable
from typing import Literal

WINDOWS = sys.platform == "win32"

PRD = "prd.json"
PROMPT = ".ralph/prompt.md"
RULES = ".ralph/rules.md"
PROGRESS = ".ralph/progress.txt"
LOCK = ".ralph/.lock"
COMPLETE = ".ralph/.complete"
COMMIT_FAILURE = ".ralph/.commit-failure"
STOP = ".ralph/.stop"
RUNS = ".ralph/runs"
BRIEF = ".ralph/runs/brief.md"
JOURNAL = ".ralph/runs/journal.jsonl"
USAGE_FILE = ".ralph/runs/usage.json"
RUNTIME_FILES = [PROGRESS, LOCK, COMPLETE, COMMIT_FAILURE, STOP]

# A pathspec for everything but the loop's own files.
WORK_PATHS = [".", f":(exclude){PRD}", ":(exclude).ralph"]

LOGS = re.compile(r"\.ralph/(runs(/|\Z)|[^/]*\.log\Z)")
DESKTOP_FILES = re.compile(r"\.ralph/(.*/)?(\.DS_Store|Thumbs\.db|\.[^/]*\.sw[op])\Z")

FileKind = Literal["runtime", "control", "work"]


def kind_of(file: str) -> FileKind:
    """Runtime files are never a change. Control files steer the loop. Everything else is work."""
    if file == PRD:
        return "control"
    if not file.startswith(".ralph/"):
        return "work"
    return "runtime" if file in RUNTIME_FILES or LOGS.match(file) or DESKTOP_FILES.match(file) else "control"


def only(kind: FileKind, files: Iterable[str]) -> list[str]:
    return [file for file in files if kind_of(file) == kind]
