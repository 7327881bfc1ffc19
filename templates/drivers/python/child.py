# Running the agent or a check: in its own process group, with a time limit, and in bounded memory.
import errno
import os
import subprocess
import threading
import time
from collections.abc import Callable
from typing import IO, NamedTuple, NotRequired, TypedDict

from .files import is_number, parse_json
from .lock import write_lock
from .paths import WINDOWS
from .processes import end_group, interruption, start_time_of
from .programs import Launch, command_line
from .state import seconds_since
from .terminal import duration, say, screen, warn, well_formed


class Job(NamedTuple):
    launch: Launch
    env: dict[str, str]
    timeout_seconds: float
    log: str
    on_output: Callable[[bytes, int], None]
    stdin_file: str = os.devnull


class Exit(TypedDict):
    # Left out at a timeout.
    exitCode: NotRequired[int]
    timedOut: NotRequired[bool]
    seconds: float


HEARTBEAT_SETTING = parse_json(os.environ.get("RALPH_HEARTBEAT_SECONDS", ""))
HEARTBEAT_SECONDS = (is_number(HEARTBEAT_SETTING) and HEARTBEAT_SETTING) or 30
DRAIN_SECONDS = 1


def in_background(act: Callable[..., object], *args: object) -> threading.Thread:
    thread = threading.Thread(target=act, args=args, daemon=True)
    thread.start()
    return thread


class Relay:
    """Carries a child's output to its log and its listener. Each pipe has a thread, as Windows cannot select on one."""

    def __init__(self, job: Job, log: IO[bytes]) -> None:
        self.job = job
        self.log = log
        self.turn = threading.Lock()
        self.is_open = True

    def receive(self, chunk: bytes, stream: int) -> None:
        try:
            self.log.write(chunk)
        except OSError as error:
            warn(f"The log is incomplete: {error}")
        self.job.on_output(chunk, stream)

    def pump(self, pipe: IO[bytes], stream: int) -> None:
        with pipe:
            while chunk := pipe.read(1 << 16):
                with self.turn:
                    if not self.is_open:
                        return
                    self.receive(chunk, stream)

    def drain(self, pumps: list[threading.Thread]) -> None:
        # Time spent on a slow terminal is not counted.
        with self.turn:
            deadline = time.monotonic() + DRAIN_SECONDS
        for pump in pumps:
            pump.join(deadline - time.monotonic())
        with self.turn:
            self.is_open = False


def spawn(launch: Launch, env: dict[str, str], stdin: IO[bytes]) -> subprocess.Popen[bytes]:
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(
            command_line(launch), bufsize=0, stdin=stdin, stdout=pipe, stderr=pipe, env=env, start_new_session=True
        )
    except OSError as error:
        if WINDOWS or error.errno != errno.ENOEXEC:
            raise
        # A script with no #! line is the shell's to run.
        return spawn(Launch("/bin/sh", [launch.file, *launch.args]), env, stdin)


def await_exit(child: subprocess.Popen[bytes], timeout_seconds: float, began: float) -> Exit:
    """A server that it left behind may hold the pipes open, so this waits for the exit and not for them."""
    # Popen.wait polls when it is given a timeout. A thread's end is seen at once.
    waiter = in_background(child.wait)
    start = time.monotonic()
    while child.returncode is None and not interruption:
        if time.monotonic() - start >= timeout_seconds:
            return {"timedOut": True, "seconds": seconds_since(began)}
        if time.time() - max(screen.last_write, began) >= HEARTBEAT_SECONDS:
            say(f"  still running, {duration(seconds_since(began))}", "dim")
        waiter.join(0.1)
    code = 1 if child.returncode is None else child.returncode
    return {"exitCode": 128 - code if code < 0 else code, "seconds": seconds_since(began)}


def run_child(job: Job) -> Exit:
    began = time.time()
    with open(job.log, "ab", buffering=0) as log:
        relay = Relay(job, log)
        with open(job.stdin_file, "rb") as stdin:
            try:
                child = spawn(job.launch, job.env, stdin)
            except OSError as error:
                relay.receive(well_formed(f"{error}\n").encode(), 1)
                return {"exitCode": 127, "seconds": seconds_since(began)}
        pumps = [in_background(relay.pump, pipe, stream) for stream, pipe in enumerate([child.stdout, child.stderr])]
        try:
            write_lock(agent={"pid": child.pid, "started": start_time_of(child.pid)})
            return await_exit(child, job.timeout_seconds, began)
        finally:
            # Windows has no groups, so only a child that still runs has a tree to end.
            if not WINDOWS or child.poll() is None:
                end_group(child.pid)
            relay.drain(pumps)
            write_lock(agent=None)
