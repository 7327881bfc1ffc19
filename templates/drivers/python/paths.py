# Where things are, relative to the repo root, and what kind of file each path is.
import os
import re
import sys
from collections.abc import Iterable
from typing import Literal

WINDOWS = sys.platform == "win32"
RUNTIME = "py"
# `uv run` makes an environment for this script alone, in its cache.
UV_CACHE = r"[\\/](environments|builds|archive)-v\d+[\\/]"
UNDER_UV = bool(re.search(UV_CACHE, sys.prefix))
PYTHON = "python" if os.path.basename(sys.orig_argv[0]).lower() in ("python", "python.exe") else "python3"
SELF = f"{'uv run' if UNDER_UV else PYTHON} .ralph/ralph.py"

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

Kind = Literal["runtime", "control", "work"]


def kind_of(file: str) -> Kind:
    """Runtime files are never a change. Control files steer the loop. Everything else is work."""
    if file in RUNTIME_FILES or re.match(r"\.ralph/(runs(/|\Z)|[^/]*\.log\Z)", file):
        return "runtime"
    return "control" if file == PRD or file.startswith(".ralph/") else "work"


def only(kind: Kind, files: Iterable[str]) -> list[str]:
    return [file for file in files if kind_of(file) == kind]
