# Whether a story's commits hold work, and all of it.
import re

from .context import WorkTree
from .git import GITLINK, Change, split_nul, try_git
from .paths import only
from .prd import Story, story_text

MEMORY_FILES = ["CLAUDE.md", "AGENTS.md", "GEMINI.md"]
MOST_NAMES = 5
# Where agent CLIs and their hooks keep transcripts, logs and permissions. Any other dotfile may be a story's work.
SESSION_FILES = [
    r"\.(history|specstory)/",
    r"\.aider\.(chat|input|llm|tags)\.",
    r"\.claude/settings\.local\.json$",
    r"\.[^/]+/(history|logs|sessions|transcripts)/",
    r"(\.[^/]+/|logs/)?[^/]+\.log$",
]


def is_session_file(file: str) -> bool:
    return any(re.match(pattern, file) for pattern in SESSION_FILES)


def is_real_work(files: list[str], story: Story) -> bool:
    """A note in a memory file is not a story's work, unless the story names that file."""
    names = [file.rpartition("/")[2] for file in only("work", files)]
    return any(name not in MEMORY_FILES or name in story_text(story) for name in names)


def pointers_in(changes: list[Change]) -> list[str]:
    return [change.file for change in changes if change.mode == GITLINK]


def describe_nested_repository(repo: WorkTree, changes: list[Change]) -> str | None:
    """Git commits only a pointer to a repository inside this one. Unless it is a submodule, that loses its files."""
    pointers = pointers_in(changes)
    if not pointers:
        return None
    declared = try_git(repo, ["config", "-z", "--file=.gitmodules", "--get-regexp", r"^submodule\..*\.path$"]).out
    submodules = [entry.partition("\n")[2] for entry in split_nul(declared)]
    nested = next((file for file in pointers if file not in submodules), None)
    return nested and f"{nested} was committed as a repository of its own, so its files are in no commit"


def name_files(files: list[str]) -> str:
    more = f" and {len(files) - MOST_NAMES} more" if len(files) > MOST_NAMES else ""
    return ", ".join(files[:MOST_NAMES]) + more
