# What this run knows, and the part of it that the next run needs.
import os
import time
from typing import NotRequired, TypedDict

from .files import known, parse_json, read_text, replace_file, to_json


class ProcessId(TypedDict):
    pid: int
    started: str


class Effort(TypedDict):
    """The story in hand."""

    id: str
    title: str
    attempts: int
    # Work is measured from here.
    base: str
    # Parking returns to here. It is the base, unless a crash left commits that may be the user's.
    floor: str
    feedback: NotRequired[str | None]


class Opened(TypedDict):
    head: str
    run: str
    log: str
    attempt: NotRequired[int | None]


class Left(TypedDict):
    head: str
    work: str


class Unproven(TypedDict):
    """An iteration that could not be withdrawn at the time: where it began, and where it left the branch."""

    start: str
    tip: str


class State(TypedDict, total=False):
    branch: str
    story: Effort | None
    # Set while an agent or a check may be changing the control files. The snapshot then holds the true ones.
    open: Opened | None
    unproven: Unproven | None
    # How the loop left the repo.
    left: Left


class Run:
    def __init__(self) -> None:
        self.id = f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{os.getpid()}"
        self.began = time.time()
        self.branch = ""
        # Under the git folder, out of reach of an agent's clean-up.
        self.state_folder = ""
        self.state: State = {}
        # The environment of the agent, the checks and git.
        self.env: dict[str, str] = {}
        self.model: str | None = None
        self.checks_were_failing = False


run = Run()


def timestamp() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def seconds_since(start: float) -> float:
    return round(time.time() - start, 3)


def load_state() -> None:
    run.state = parse_json(read_text(f"{run.state_folder}/state.json")) or State()


def use_state_of(branch: str) -> None:
    """Each branch has its own state. Those of the other branches wait on a shelf."""

    def shelf(name: str) -> str:
        return f"{run.state_folder}/shelf-{name.replace('/', '%')}.json"

    file = f"{run.state_folder}/state.json"
    run.branch = branch
    if run.state.get("branch") == branch:
        return
    if run.state.get("branch"):
        os.replace(file, shelf(run.state["branch"]))
    if os.path.exists(shelf(branch)):
        os.replace(shelf(branch), file)
    load_state()


def save_state(changes: State) -> None:
    state: State = {**run.state, **changes, "branch": run.branch}
    replace_file(f"{run.state_folder}/state.json", f"{to_json(known(state))}\n")
    run.state = state
