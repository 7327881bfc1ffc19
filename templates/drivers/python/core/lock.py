# .ralph/.lock: one loop to a work tree.
import math
import os
import socket
import threading
import time
from contextlib import suppress
from typing import NotRequired, TypedDict

from .cleanup import Family, end_family, end_windows_family
from .clock import in_background, wait_until
from .context import Context, ProcessId, Repo, at
from .files import make_folder, modified_at, parse_object, read_text, remove, to_json, without_none
from .paths import LOCK, STOP, WINDOWS
from .processes import LINUX, Liveness, liveness_of, start_time_of
from .refusal import refuse


class LockedIteration(TypedDict):
    story: str
    attempt: int
    log: str
    since: str


class Activity(TypedDict, total=False):
    # The agent or check that is running, which leads its own process group.
    agent: ProcessId | None
    # The current iteration. Left out before the first, and during a wait.
    iteration: LockedIteration | None


class LockRecord(ProcessId, Activity):
    """One line of JSON."""

    host: str
    # On Linux, the namespace in which the pids hold. Containers can share a host name.
    pidNamespace: NotRequired[str | None]
    run: str
    # The owner touches the file this often, for those who cannot see its process.
    heartbeatSeconds: NotRequired[float]


HEARTBEAT_SECONDS = 5
MISSED_BEATS = 6
BY_HAND = f"If no loop is running, delete {LOCK}."


def own_pid_namespace() -> str | None:
    return os.readlink("/proc/self/ns/pid") if LINUX and os.path.exists("/proc/self/ns/pid") else None


def parse_lock(text: str) -> LockRecord | None:
    owner: LockRecord = parse_object(text)
    is_readable = [type(owner.get(name)) for name in ("host", "pid", "started")] == [str, int, str]
    return owner if is_readable else None


def is_local(owner: LockRecord) -> bool:
    """Its pids mean here what they mean to it."""
    namespace = owner.get("pidNamespace")
    return owner["host"] == socket.gethostname() and (not namespace or namespace == own_pid_namespace())


def seconds_until_stale(file: str, owner: LockRecord) -> float:
    """How much longer the lock in `file` may go untouched before its owner counts as dead."""
    if not owner.get("heartbeatSeconds"):
        return math.inf
    return owner["heartbeatSeconds"] * MISSED_BEATS - max(time.time() - modified_at(file), 0)


def liveness_of_owner(file: str, owner: LockRecord) -> Liveness:
    """An owner whose process cannot be seen is "unknown" for as long as its lock is fresh."""
    liveness = liveness_of(owner) if is_local(owner) else "unknown"
    return "dead" if liveness == "unknown" and seconds_until_stale(file, owner) <= 0 else liveness


def refuse_live_owner(file: str, owner: LockRecord, taker: Context) -> None:
    """Refuses unless the owner is known to be dead."""
    liveness = liveness_of_owner(file, owner)
    if liveness == "unknown" and owner.get("heartbeatSeconds"):
        taker.terminal.say(f"A loop on {owner['host']} holds the lock. Watching whether it still runs.")
        touched = modified_at(file)

        def is_over() -> bool:
            return modified_at(file) != touched or taker.interruption.aborted

        liveness = "alive" if wait_until(seconds_until_stale(file, owner), is_over) else "dead"
    if liveness == "alive":
        remedy = f"Let it finish. To stop it, create the file {STOP}"
        refuse(f"A loop is already running here (pid {owner['pid']}).", remedy)
    if liveness == "dead":
        return
    if not is_local(owner):
        refuse(f"{LOCK} belongs to another host, {owner['host']}.", BY_HAND)
    refuse(f"{LOCK} belongs to pid {owner['pid']}, which may still be running.", BY_HAND)


def end_orphans(owner: LockRecord) -> None:
    """Ends the agents and checks that a dead owner left."""
    agent = owner.get("agent") if is_local(owner) and isinstance(owner.get("agent"), dict) else None
    if not WINDOWS:
        leader = agent["pid"] if agent and liveness_of(agent) == "alive" else None
        end_family(Family(leader, f"{owner.get('run')}."))
    elif agent:
        end_windows_family(agent)


class Lock:
    def __init__(self, repo: Repo, run: str) -> None:
        self.repo = repo
        self.owner: LockRecord = {
            "host": socket.gethostname(),
            "pid": os.getpid(),
            "started": start_time_of(os.getpid()),
            "run": run,
            "pidNamespace": own_pid_namespace(),
            "heartbeatSeconds": HEARTBEAT_SECONDS,
        }
        self.file = at(repo, LOCK)
        # An agent's clean-up can delete .ralph/.lock, so it has a copy in the git folder.
        self.copy = f"{repo.state_folder}/lock"
        self.released = threading.Event()

    def take(self, taker: Context) -> LockRecord | None:
        """Takes the lock. Gives its dead owner, if it had one."""
        owner_of_copy = None if os.path.exists(self.file) else parse_lock(read_text(self.copy))
        if owner_of_copy and (is_local(owner_of_copy) or owner_of_copy.get("heartbeatSeconds")):
            refuse_live_owner(self.copy, owner_of_copy, taker)
            end_orphans(owner_of_copy)
        dead_owner = None if self.create() else self.take_over(taker)
        self.write()
        in_background(self.keep_fresh)
        return dead_owner

    def is_held(self) -> bool:
        """False once another loop has taken this one for dead, as it can while a container is paused."""
        return (parse_lock(read_text(self.copy)) or self.owner).get("run") == self.owner["run"]

    def update(self, changes: Activity) -> None:
        if not self.is_held():
            refuse("Another loop took over while this one stood still.", "Let that one finish.")
        self.owner = {**self.owner, **changes}
        self.write()

    def release(self) -> None:
        self.released.set()
        for file in (self.file, self.copy):
            if parse_object(read_text(file)).get("run") == self.owner["run"]:
                remove(file)

    def create(self) -> bool:
        try:
            self.overwrite(self.file, os.O_EXCL)
        except FileExistsError:
            return False
        return True

    def take_over(self, taker: Context) -> LockRecord:
        text = read_text(self.file)
        owner = parse_lock(text) or refuse(f"{LOCK} cannot be read, so its owner is unknown.", BY_HAND)
        refuse_live_owner(self.file, owner, taker)
        end_orphans(owner)

        # Two loops may have found the same dead owner. Only one can make this folder.
        turn = f"{self.repo.state_folder}/takeover"
        try:
            os.mkdir(turn)
        except FileExistsError:
            refuse("Another loop is taking over the lock.", f"If not, delete {turn}")
        try:
            if read_text(self.file) != text:
                refuse("Another loop has just taken over the lock.", "Let it finish.")
            self.write()
        finally:
            remove(turn)
        taker.terminal.warn(f"The last run (pid {owner['pid']}) died. Taking over from it.")
        return owner

    def write(self) -> None:
        self.overwrite(self.copy)
        make_folder(os.path.dirname(self.file))
        self.overwrite(self.file)

    def overwrite(self, file: str, flags: int = 0) -> None:
        """Overwrites in place, and never shortens: one write, which needs no new space on a full disk."""
        fd = os.open(file, os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0) | flags, 0o666)
        try:
            with open(fd, "wb", buffering=0) as stream:
                line = to_json(without_none(self.owner)).encode()
                stream.write(line.ljust(max(511, os.fstat(fd).st_size - 1)) + b"\n")
        except OSError:
            if flags:
                remove(file)
            raise

    def keep_fresh(self) -> None:
        while not self.released.wait(HEARTBEAT_SECONDS):
            for file in (self.file, self.copy):
                with suppress(OSError):
                    os.utime(file)
