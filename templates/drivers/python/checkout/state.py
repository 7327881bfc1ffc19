# What one run leaves for the next, in the git folder.
import os
from typing import NotRequired, TypedDict

from ..core.files import parse_object, read_text, rename, replace_file, to_json, without_none


class StoryState(TypedDict):
    """The story that has been begun, and has neither passed nor been blocked."""

    id: str
    title: str
    attempts: int
    # The commit before its first. Its work is measured from here.
    base: str
    # Its own commits, newest first. Others may lie between them.
    commits: NotRequired[list[str]]
    # Only in state from before there were `commits`: every commit after this one was the story's.
    floor: NotRequired[str | None]
    feedback: NotRequired[str | None]
    # It had passed, so it has work from before the base.
    reopened: NotRequired[bool]


class Opened(TypedDict):
    head: str
    run: str
    log: str
    attempt: NotRequired[int | None]


class Unproven(TypedDict):
    """An iteration that could not be withdrawn at the time: where it began, and where it left the branch."""

    start: str
    tip: str


class Left(TypedDict):
    """How the loop left the repo: its commit, and the hash of its uncommitted work."""

    head: str
    work: str


class Hidden(TypedDict):
    """The changes that git overlooks, by who made them. See `hidden_changes`."""

    users: list[str]
    agents: list[str]


class State(TypedDict, total=False):
    branch: str
    story: StoryState | None
    # Set while an agent or a check may be changing the control files. The snapshot then holds the true ones.
    open: Opened | None
    unproven: Unproven | None
    left: Left
    hidden: Hidden


class StateFile:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.file = f"{folder}/state.json"
        self.current: State = {}

    def load(self) -> State:
        self.current = parse_object(read_text(self.file))
        return self.current

    def shelf(self, branch: str) -> str:
        return f"{self.folder}/shelf-{branch.replace('/', '%')}.json"

    def use_branch(self, branch: str) -> None:
        """Each branch has its own state. Those of the other branches wait on a shelf."""
        if self.current.get("branch") == branch:
            return
        if self.current.get("branch") and os.path.exists(self.file):
            rename(self.file, self.shelf(self.current["branch"]))
        if os.path.exists(self.shelf(branch)):
            rename(self.shelf(branch), self.file)
        self.load()["branch"] = branch

    def save(self, changes: State) -> None:
        """A field that is None is dropped."""
        state: State = {**self.current, **changes}
        replace_file(self.file, f"{to_json(without_none(state))}\n")
        self.current = state
