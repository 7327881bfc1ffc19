# The user's checkout, in which a driver works, and what one run knows of it.
import os
from dataclasses import dataclass

from ..core.backlog import Backlog
from ..core.clutter import exclude
from ..core.commits import Identity
from ..core.context import Context, at
from ..core.decide import Tally
from ..core.events import Usage
from ..core.git import Tree, read_tree
from ..core.lock import Lock
from ..core.verdict import CheckResult
from .guard import SnapshotFolder
from .state import StateFile


@dataclass
class Checkout(Context):
    lock: Lock
    backlog: Backlog
    state: StateFile
    snapshot: SnapshotFolder
    identity: Identity
    # From the command line. It overrides each story's.
    model: str | None
    began: float
    tally: Tally
    # As of the last look.
    tree: Tree
    # How many times this run has started the agent.
    agent_runs: int = 0
    # A check of the project's that failed before the current story could have broken it.
    red_check: CheckResult | None = None
    # These two are for the journal, which also gets an iteration that ends unjudged.
    iteration_began: float | None = None
    iteration_usage: Usage | None = None


def is_worktree(checkout: Checkout, folder: str) -> bool:
    return folder.endswith("/") and os.path.isfile(at(checkout, f"{folder}.git"))


def look_at_tree(checkout: Checkout) -> Tree:
    """Reads the tree afresh. A worktree that an agent made inside it is no work."""
    tree = read_tree(checkout)
    worktrees = [file for file in tree.untracked if is_worktree(checkout, file)]
    exclude(checkout, worktrees, "another worktree")
    checkout.tree = read_tree(checkout) if worktrees else tree
    return checkout.tree
