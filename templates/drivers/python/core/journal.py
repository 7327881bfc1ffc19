# .ralph/runs/journal.jsonl: append-only, one JSON object a line.
import os
from collections.abc import Iterable, Mapping

from .context import Context, at
from .files import make_runs_folder, to_json, without_none
from .paths import JOURNAL
from .text import timestamp

MOST_FILES = 200


def record(context: Context, event: str, fields: Mapping[str, object]) -> None:
    """Fields that are None are left out."""
    make_runs_folder(context.root)
    stamp = {"v": 1, "event": event, "time": timestamp(), "run": context.run_id, "branch": context.branch}
    line = to_json(without_none({**stamp, **fields}))
    with open(at(context, JOURNAL), "a+b") as journal:
        # A torn last line must not swallow this one.
        journal.seek(max(journal.seek(0, os.SEEK_END) - 1, 0))
        is_torn = journal.read() not in (b"", b"\n")
        journal.write((f"\n{line}\n" if is_torn else f"{line}\n").encode())


def file_list(files: Iterable[str]) -> list[str]:
    """A list of files as the journal keeps it."""
    return sorted(set(files))[:MOST_FILES]
