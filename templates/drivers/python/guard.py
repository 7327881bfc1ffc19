# The guard on control files: a snapshot before the agent runs, and putting back what it changed.
import io
import json
import os
from typing import NamedTuple

from .events import value_at
from .files import decode, link, make_parent, make_runs_folder, parse_json, read_bytes, remove, replace_file, write_file
from .paths import COMPLETE, JOURNAL, PRD, PROGRESS, PROMPT, kind_of
from .prd import STATUSES, Prd, Story, save_prd, trust, with_story
from .state import run
from .terminal import warn


class Guarded(NamedTuple):
    data: bytes
    mode: int


Snapshot = dict[str, Guarded]

# What the snapshot folder holds, once this run has written it.
saved: Snapshot | None = None


def read_guarded(root: str) -> Snapshot:
    """The control files and progress.txt under `root`."""
    files: Snapshot = {}

    def visit(file: str) -> None:
        if kind_of(file) == "runtime" and file != PROGRESS:
            return
        full = f"{root}/{file}"
        # A link, such as rules.md to AGENTS.md, leads to work. These two are guarded wherever they lead.
        if file not in (PRD, PROMPT) and os.path.islink(full):
            return
        if (data := read_bytes(full)) is not None:
            files[file] = Guarded(data, os.stat(full).st_mode)
        elif os.path.isdir(full):
            for name in sorted(os.listdir(full)):
                visit(f"{file}/{name}")

    visit(".ralph")
    visit(PRD)
    return files


def saved_snapshot() -> Snapshot:
    return read_guarded(f"{run.state_folder}/snapshot") if saved is None else saved


def take_snapshot() -> None:
    global saved
    folder = f"{run.state_folder}/snapshot"
    before, now = saved or {}, read_guarded(".")
    saved = None
    if not before:
        remove(folder)
    for file in before.keys() - now.keys():
        remove(f"{folder}/{file}")
    for file, (data, mode) in now.items():
        if data != content_of(before, file):
            remove(f"{folder}/{file}")
            make_parent(f"{folder}/{file}")
            write_file(f"{folder}/{file}", data, mode)
    saved = now


def content_of(snapshot: Snapshot, file: str) -> bytes | None:
    return snapshot[file].data if file in snapshot else None


def changed_since(snapshot: Snapshot, now: Snapshot) -> list[str]:
    """Control files that were changed, deleted or added since the snapshot."""
    files = sorted({*snapshot, *now} - {PROGRESS})
    return [file for file in files if content_of(snapshot, file) != content_of(now, file)]


def name_beside_log(file: str, log: str) -> str:
    name = f"{log.removesuffix('.log')}.{file.removeprefix('.ralph/').replace('/', '_')}.displaced"
    while os.path.exists(name):
        name += "+"
    return name


def fingerprint(value: object) -> bytes:
    """Several times quicker than writing JSON. Nothing is ever unpickled."""
    import pickle

    pickler = pickle.Pickler(stream := io.BytesIO())
    pickler.fast = True
    pickler.dump(value)
    return stream.getvalue()


def is_same_json(one: object, other: object) -> bool:
    """To Python, True equals 1, so equal values must also be written alike, whatever the order of their keys."""
    if one != other:
        return False
    is_identical = fingerprint(one) == fingerprint(other)
    return is_identical or json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def with_claim(before: Prd, story: Story, written: object) -> Prd:
    """The backlog with the one thing an agent may change: its own story's status and notes."""
    stories = value_at(written, "userStories")
    others = stories if isinstance(stories, list) else []
    claim = next((other for other in others if isinstance(other, dict) and other.get("id") == story["id"]), {})
    claimed = story.copy()
    if claim.get("status") in STATUSES:
        claimed["status"] = claim["status"]
    if isinstance(claim.get("notes"), str):
        claimed["notes"] = claim["notes"]
    return with_story(before, claimed)


def put_back(snapshot: Snapshot, log: str, own: tuple[Prd, Story] | None = None) -> list[str]:
    """Puts back every control file that differs from the snapshot, but for the claim on `own`. Gives their paths."""
    make_runs_folder()
    if not os.path.exists(JOURNAL):
        link(f"{run.state_folder}/journal", JOURNAL)
    if not os.path.exists(log):
        link(f"{run.state_folder}/log", log)
    remove(COMPLETE)

    now = read_guarded(".")
    files = changed_since(snapshot, now)
    claimed = None
    if own and PRD in now and PRD in files:
        written = parse_json(decode(now[PRD].data))
        claimed = with_claim(*own, written)
        if is_same_json(written, claimed):
            trust(now[PRD].data, claimed)
            files.remove(PRD)
    for file in files:
        if file in snapshot:
            replace_file(file, *snapshot[file], name_beside_log(file, log))
        elif os.path.exists(file):
            os.replace(file, name_beside_log(file, log))
    if PROGRESS in snapshot and not content_of(now, PROGRESS):
        replace_file(PROGRESS, snapshot[PROGRESS].data)
    if own and claimed and PRD in files and claimed != own[0]:
        save_prd(claimed)
    if files:
        warn(f"Put back {', '.join(files)}. What was displaced is beside {log}.")
    return files
