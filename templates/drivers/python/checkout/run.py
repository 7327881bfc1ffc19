# One run of the driver, from taking the lock to the summary.
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ..core.backlog import Backlog
from ..core.clutter import clear_git_locks, exclude_runtime_files
from ..core.commits import ensure_identity
from ..core.context import WorkTree, at, new_run_id
from ..core.decide import Tally
from ..core.ending import Ending, error_ending
from ..core.files import link, remove
from ..core.git import open_repo, read_tree
from ..core.journal import record
from ..core.lock import Lock
from ..core.paths import COMPLETE, JOURNAL, STOP
from ..core.prd import Story, settings_of
from ..core.processes import listen_for_signals
from ..core.spending import summarize
from ..core.terminal import Terminal
from ..core.text import seconds_since
from .checkout import Checkout
from .guard import SnapshotFolder
from .loop import run_loop
from .recovery import abandon_iteration, upgrade_state
from .self import RUNTIME
from .start import exclude_own_log, opening_line, prepare
from .state import StateFile


class RunOptions(NamedTuple):
    max_iterations: int | None
    model: str | None


def open_checkout(work_tree: WorkTree, terminal: Terminal, model: str | None) -> Checkout:
    repo = open_repo(work_tree)
    run_id = new_run_id()
    lock = Lock(repo, run_id)
    terminal.say(opening_line(run_id), "dim")
    return Checkout(
        root=repo.root,
        env=repo.env,
        state_folder=repo.state_folder,
        run_id=run_id,
        branch="",
        terminal=terminal,
        interruption=listen_for_signals(),
        on_child=lambda agent: lock.update({"agent": agent}),
        lock=lock,
        backlog=Backlog(repo.root),
        state=StateFile(repo.state_folder),
        snapshot=SnapshotFolder(repo.state_folder),
        identity=ensure_identity(repo, terminal),
        model=model,
        began=time.time(),
        tally=Tally(),
        tree=read_tree(repo),
    )


@contextmanager
def try_to(terminal: Terminal, what: str) -> Iterator[None]:
    """For what must not hide the reason that the run is ending."""
    try:
        yield
    except Exception as error:
        terminal.warn(f"Could not {what}: {error}")


def finish(checkout: Checkout, ending: Ending) -> int:
    terminal = checkout.terminal
    clear_git_locks(checkout)
    if checkout.lock.is_held():
        with try_to(terminal, "close the iteration, so the next run will"):
            abandon_iteration(checkout, "ending")
    seconds = seconds_since(checkout.began)
    with try_to(terminal, "write the journal"):
        fields = {"reason": ending.reason, "exitCode": ending.exit_code, "seconds": seconds, "message": ending.message}
        record(checkout, "run-end", fields)
    stories: list[Story] = []
    with try_to(terminal, "count the stories"):
        stories = checkout.backlog.load()["userStories"]
    summarize(terminal, ending, stories, checkout.tally, seconds)
    return ending.exit_code


def run_driver(work_tree: WorkTree, terminal: Terminal, options: RunOptions) -> int:
    """Gives the exit code. What is refused before the run has begun is raised, and leaves no line in the journal."""
    checkout = open_checkout(work_tree, terminal, options.model)
    dead_owner = checkout.lock.take(checkout)
    try:
        checkout.branch = checkout.state.load().get("branch", "")
        for sentinel in (STOP, COMPLETE):
            remove(at(checkout, sentinel))
        exclude_runtime_files(checkout)
        clear_git_locks(checkout)
        exclude_own_log(checkout)
        upgrade_state(checkout)
        abandon_iteration(checkout, "crashed" if dead_owner else "lock-removed")
        prepare(checkout)

        limit = options.max_iterations or settings_of(checkout.backlog.load())["maxIterations"]
        record(checkout, "run-start", {"runtime": RUNTIME, "maxIterations": limit})
        link(at(checkout, JOURNAL), f"{checkout.state_folder}/journal")
        try:
            ending = run_loop(checkout, limit)
        except Exception as error:
            ending = error_ending(error)
        return finish(checkout, ending)
    finally:
        # A lock left behind makes the next run close the iteration that this one could not.
        opened = checkout.state.current.get("open")
        if not opened or not (dead_owner or opened["run"] == checkout.run_id):
            checkout.lock.release()
