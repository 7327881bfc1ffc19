# .ralph/runs/journal.jsonl: append-only, one JSON object a line.
import os

from .events import Usage
from .files import known, make_runs_folder, to_json
from .paths import JOURNAL
from .state import run, timestamp


class Totals:
    iterations = 0
    tokens: float = 0
    cost_usd: float = 0


totals = Totals()


def add_usage(usage: Usage) -> None:
    totals.tokens += usage.get("inputTokens", 0) + usage.get("outputTokens", 0)
    totals.cost_usd += usage.get("costUsd", 0)


def record(event: str, fields: dict[str, object]) -> None:
    """Fields that are None are left out."""
    make_runs_folder()
    line = to_json(known({"v": 1, "event": event, "time": timestamp(), "run": run.id, "branch": run.branch, **fields}))
    with open(JOURNAL, "a+b") as journal:
        # A torn last line must not swallow this one.
        journal.seek(max(journal.seek(0, os.SEEK_END) - 1, 0))
        is_torn = journal.read() not in (b"", b"\n")
        journal.write((f"\n{line}\n" if is_torn else f"{line}\n").encode())
