# One run, from taking the lock to the summary.
from collections.abc import Iterator
from contextlib import contextmanager

from .ending import Ending
from .files import link, number_text, remove
from .git import locate_state
from .iteration import in_hand
from .journal import record, totals
from .lock import release_lock, take_lock
from .loop import run_loop
from .paths import COMPLETE, JOURNAL, RUNTIME, STOP
from .prd import load_prd, settings_of
from .processes import listen_for_signals
from .recovery import abandon_iteration
from .start import ensure_identity, settle_in
from .state import load_state, run, seconds_since
from .terminal import duration, say, warn


def as_ending(error: Exception) -> Ending:
    return error if isinstance(error, Ending) else Ending("error", str(error), "Mend that, then run the loop again.")


@contextmanager
def try_to(what: str) -> Iterator[None]:
    """For what must not hide the reason that the run is ending."""
    try:
        yield
    except Exception as error:
        warn(f"Could not {what}: {error}")


def summarize(ending: Ending) -> None:
    colour, fd = ("red", 2) if ending.exit_code else ("green", 1)
    say(f"\n{ending}", colour, fd)
    with try_to("count the stories"):
        statuses = [story["status"] for story in load_prd()["userStories"]]
        passed, blocked = statuses.count("passed"), statuses.count("blocked")
        say(f"  Stories: {passed} passed, {blocked} blocked, {len(statuses) - passed - blocked} left")
    iterations = f"{totals.iterations} iteration{'' if totals.iterations == 1 else 's'}"
    tokens = f"{number_text(totals.tokens)} tokens" if totals.tokens else "tokens unknown"
    cost = f"${totals.cost_usd:.{4 if totals.cost_usd < 0.01 else 2}f}" if totals.cost_usd else "cost unknown"
    say(f"  This run: {iterations}, {duration(seconds_since(run.began))}, {tokens}, {cost}")
    say(f"Next: {ending.next_step}", fd=fd)


def finish(ending: Ending) -> int:
    with try_to("close the iteration, so the next run will"):
        abandon_iteration("ending", seconds=seconds_since(in_hand.began), usage=in_hand.usage)
    with try_to("write the journal"):
        fields = {"reason": ending.reason, "exitCode": ending.exit_code, "seconds": seconds_since(run.began)}
        record("run-end", {**fields, "message": str(ending)})
    summarize(ending)
    return ending.exit_code


def run_night(max_iterations: int | None) -> int:
    locate_state()
    listen_for_signals()
    took_over = take_lock()
    try:
        load_state()
        for sentinel in (STOP, COMPLETE):
            remove(sentinel)
        ensure_identity()
        abandon_iteration("crashed" if took_over else "lock-removed")
        tree = settle_in()
        limit = max_iterations or int(settings_of(load_prd())["maxIterations"])
        record("run-start", {"runtime": RUNTIME, "maxIterations": limit})
        link(JOURNAL, f"{run.state_folder}/journal")
        try:
            run_loop(tree, limit)
        except Exception as error:
            return finish(as_ending(error))
    finally:
        # A lock left behind makes the next run close the iteration that this one could not.
        if not (opened := run.state.get("open")) or not (took_over or opened["run"] == run.id):
            release_lock()
