# The guard on control files: a snapshot before the agent runs, and putting back what it changed.
import json
import os
import stat
from typing import NamedTuple

from ..core.backlog import Backlog
from ..core.context import Context, at
from ..core.events import value_at
from ..core.files import link, make_folder, make_runs_folder, parse_json, remove, rename, replace_file, write_file
from ..core.paths import COMPLETE, JOURNAL, PRD, PROGRESS, PROMPT, kind_of
from ..core.prd import Prd, Story, is_status, with_story
from ..core.text import decode, filled_lines


class Guarded(NamedTuple):
    data: bytes
    mode: int


Snapshot = dict[str, Guarded]


class Claimant(NamedTuple):
    """The backlog as it was before the agent ran, and the story on which it may make a claim."""

    backlog: Backlog
    prd: Prd
    story: Story


def read_guarded(root: str) -> Snapshot:
    """The control files and progress.txt under `root`."""
    files: Snapshot = {}

    def visit(file: str) -> None:
        full = f"{root}/{file}"
        if (kind_of(file) == "runtime" and file != PROGRESS) or not os.path.exists(full):
            return
        # A link, such as rules.md to AGENTS.md, leads to work. These two are guarded wherever they lead.
        mode = os.stat(full, follow_symlinks=file in (PRD, PROMPT)).st_mode
        if stat.S_ISREG(mode):
            with open(full, "rb", buffering=0) as stream:
                files[file] = Guarded(stream.read(), mode)
        elif stat.S_ISDIR(mode):
            for name in sorted(os.listdir(full)):
                visit(f"{file}/{name}")

    visit(".ralph")
    visit(PRD)
    return files


class SnapshotFolder:
    """The snapshot on disk, which outlasts a crash."""

    def __init__(self, state_folder: str) -> None:
        self.folder = f"{state_folder}/snapshot"
        # What the folder holds, once this run has written it.
        self.saved: Snapshot | None = None

    def read(self) -> Snapshot:
        return read_guarded(self.folder) if self.saved is None else self.saved

    def write(self, now: Snapshot) -> None:
        self.saved = None
        remove(self.folder)
        for file, (data, mode) in now.items():
            make_folder(os.path.dirname(f"{self.folder}/{file}"))
            write_file(f"{self.folder}/{file}", data, mode)
        self.saved = now


def is_same_text(one: bytes, other: bytes) -> bool:
    """Git may check a file out again with other line ends."""
    return one == other or one.replace(b"\r\n", b"\n") == other.replace(b"\r\n", b"\n")


def changed_since(snapshot: Snapshot, now: Snapshot) -> list[str]:
    """Control files that were changed, deleted or added since the snapshot."""
    same = {file for file in snapshot.keys() & now.keys() if is_same_text(snapshot[file].data, now[file].data)}
    return sorted({*snapshot, *now} - same - {PROGRESS})


def name_beside_log(file: str, log: str) -> str:
    name = f"{log.removesuffix('.log')}.{file.removeprefix('.ralph/').replace('/', '_')}.displaced"
    while os.path.exists(name):
        name += "+"
    return name


def is_same_json(one: object, other: object) -> bool:
    """To Python, True equals 1, so the values are compared as they are written."""
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def with_claim(claimant: Claimant, written: object) -> Story:
    """The story with the one thing an agent may change: its status and notes."""
    stories, story = value_at(written, "userStories"), claimant.story.copy()
    others = stories if isinstance(stories, list) else []
    claim = next((other for other in others if isinstance(other, dict) and other.get("id") == story["id"]), {})
    if is_status(claim.get("status")):
        story["status"] = claim["status"]
    if isinstance(claim.get("notes"), str):
        story["notes"] = claim["notes"]
    return story


def keep_progress(context: Context, before: str, after: str, log: str) -> None:
    """Git ignores progress.txt, so what it loses is gone. If half of it went, it was wiped, and not just tidied."""
    if after.startswith(before):
        return
    old_lines, new_lines = set(filled_lines(before)), dict.fromkeys(filled_lines(after))
    lost = old_lines.difference(new_lines)
    if not lost:
        return
    if len(lost) * 2 < len(old_lines):
        write_file(name_beside_log(PROGRESS, at(context, log)), before)
        return
    added = [line for line in new_lines if line not in old_lines]
    merged = "\n".join([before.removesuffix("\n"), *added, ""])
    replace_file(at(context, PROGRESS), merged, scratch_folder=make_runs_folder(context.root))


def put_back(context: Context, snapshot: Snapshot, log: str, claimant: Claimant | None = None) -> list[str]:
    """Puts back every control file that differs from the snapshot, but for the claim. Gives their paths."""
    scratch_folder = make_runs_folder(context.root)
    for kept, file in (("journal", JOURNAL), ("log", log)):
        if not os.path.exists(at(context, file)):
            link(f"{context.state_folder}/{kept}", at(context, file))
    remove(at(context, COMPLETE))

    now = read_guarded(context.root)
    files = changed_since(snapshot, now)
    claimed = None
    if claimant and PRD in now and PRD in files:
        written = parse_json(decode(now[PRD].data))
        claimed = with_claim(claimant, written)
        if is_same_json(written, with_story(claimant.prd, claimed)):
            files.remove(PRD)
    for file in files:
        keep_as = name_beside_log(file, at(context, log))
        if file in snapshot:
            data, mode = snapshot[file]
            replace_file(at(context, file), data, mode=mode, keep_as=keep_as, scratch_folder=scratch_folder)
        elif os.path.exists(at(context, file)):
            rename(at(context, file), keep_as)
    if claimant and claimed and PRD in files and claimed != claimant.story:
        claimant.backlog.save(claimed)
    before, after = (decode(guarded[PROGRESS].data) if PROGRESS in guarded else "" for guarded in (snapshot, now))
    keep_progress(context, before, after, log)
    if files:
        context.terminal.warn(f"Put back {', '.join(files)}. What was displaced is beside {log}.")
    return files
