# What the core works with. It keeps nothing of its own, so one process can hold a context for each work tree.
import os
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypedDict

from .terminal import Terminal


class ProcessId(TypedDict):
    """A pid alone can be reused, so a process is named by pid and start time."""

    pid: int
    # Linux: field 22 of /proc/PID/stat. Windows: the start as a UTC file time.
    # Elsewhere: `ps -o lstart=` under LC_ALL=C and TZ=UTC, trimmed. Empty if it is unknown.
    started: str


class Interruption:
    """Once it is aborted, the running agent or check is ended."""

    reason: signal.Signals | None = None

    @property
    def aborted(self) -> bool:
        return self.reason is not None

    def abort(self, reason: signal.Signals) -> None:
        self.reason = self.reason or reason


@dataclass
class WorkTree:
    root: str
    # The environment of the agent, the checks and git.
    env: dict[str, str]


@dataclass
class Repo(WorkTree):
    # `ralph` in this work tree's git folder, out of reach of an agent's clean-up.
    state_folder: str


@dataclass
class Context(Repo):
    run_id: str
    # The branch that holds the results.
    branch: str
    terminal: Terminal
    interruption: Interruption
    # Told of each agent or check as it starts, and of None once it has ended.
    on_child: Callable[[ProcessId | None], None]


def new_run_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime(time.time()))}-{os.getpid()}"


def at(work_tree: WorkTree, file: str) -> str:
    """The whole path of a file in the work tree."""
    return os.path.normpath(os.path.join(work_tree.root, file))
