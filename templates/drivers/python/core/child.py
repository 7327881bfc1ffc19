# Running the agent or a check: in its own process group, with a time limit, and in bounded memory.
import errno
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple, NotRequired, TypedDict

from .cleanup import TAG_VARIABLE, Family, end_family, list_pids
from .clock import AwakeClock, in_background, seconds_in
from .context import Context, at
from .paths import WINDOWS
from .processes import identify_child
from .programs import Launch, popen_args
from .text import encode


class Job(NamedTuple):
    launch: Launch
    timeout_seconds: float
    log: str
    # Given each chunk, with 0 for stdout and 1 for stderr.
    on_output: Callable[[bytes, int], None]
    # Added to the context's environment.
    env: dict[str, str] | None = None
    stdin_file: str | None = None
    # Only an agent has this. A child that stays quiet while it holds is ended as if it had exited 0.
    has_finished: Callable[[], bool] | None = None


class Exit(TypedDict):
    # Left out at a timeout.
    exitCode: NotRequired[int]
    timedOut: NotRequired[bool]
    seconds: float


TICK_SECONDS = 0.1
DRAIN_SECONDS = 1
GRACE_SECONDS = 60
CREATE_SUSPENDED = 0x4


class Relay:
    """Logs a child's output and hands it on. Each pipe has a thread, as Windows cannot select on one."""

    def __init__(self, context: Context, job: Job, log: IO[bytes]) -> None:
        self.terminal = context.terminal
        self.job = job
        self.log = log
        self.chunks = 0
        self.turn = threading.Lock()
        self.is_open = True

    def receive(self, chunk: bytes, stream: int) -> None:
        self.chunks += 1
        try:
            self.log.write(chunk)
        except OSError as error:
            self.terminal.warn(f"The log is incomplete: {error}")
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


def spawn(launch: Launch, folder: str, env: dict[str, str], stdin: IO[bytes]) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            popen_args(launch),
            bufsize=0,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env=env,
            start_new_session=True,
            creationflags=CREATE_SUSPENDED if WINDOWS else 0,
        )
    except OSError as error:
        if WINDOWS or error.errno != errno.ENOEXEC:
            raise
        # A script with no #! line is the shell's to run.
        return spawn(Launch("/bin/sh", [launch.file, *launch.args]), folder, env, stdin)


@contextmanager
def ending_afterwards(child: subprocess.Popen[bytes], family: Family) -> Iterator[None]:
    if sys.platform == "win32":
        from .cleanup import JobObject, taskkill

        job_object = JobObject(child.pid)
        try:
            yield
        finally:
            # Windows may have refused the job.
            if child.poll() is None:
                taskkill(child.pid)
            job_object.close()
    else:
        try:
            yield
        finally:
            end_family(family)


def await_exit(context: Context, job: Job, child: subprocess.Popen[bytes], relay: Relay) -> Exit:
    """A server that the child left behind may hold the pipes open, so this waits for the exit and not for them."""
    clock = AwakeClock()
    grace = seconds_in("RALPH_GRACE_SECONDS", GRACE_SECONDS, context.env)
    chunks_seen, busy_at = 0, 0.0
    # Popen.wait polls when it is given a timeout. A thread's end is seen at once.
    waiter = in_background(child.wait)
    while True:
        waiter.join(TICK_SECONDS)
        seconds, code = clock.seconds(), child.returncode
        if relay.chunks != chunks_seen or not (job.has_finished and job.has_finished()):
            chunks_seen, busy_at = relay.chunks, seconds
        if code is not None:
            return {"exitCode": 128 - code if code < 0 else code, "seconds": seconds}
        if context.interruption.aborted:
            return {"exitCode": 1, "seconds": seconds}
        if seconds - busy_at >= grace:
            return {"exitCode": 0, "seconds": seconds}
        if seconds >= job.timeout_seconds:
            return {"timedOut": True, "seconds": seconds}
        context.terminal.tick(seconds)


def run_child(context: Context, job: Job) -> Exit:
    tag = f"{context.run_id}.{os.urandom(6).hex()}."
    env = {**context.env, **(job.env or {}), TAG_VARIABLE: tag}
    strangers, spawned_at = list_pids(), time.time()
    stdin_file = at(context, job.stdin_file) if job.stdin_file else os.devnull
    with open(at(context, job.log), "ab", buffering=0) as log, open(stdin_file, "rb", buffering=0) as stdin:
        relay = Relay(context, job, log)
        try:
            child = spawn(job.launch, context.root, env, stdin)
        except OSError as error:
            relay.receive(encode(f"{error}\n"), 1)
            return {"exitCode": 127, "seconds": 0}
        pumps = [in_background(relay.pump, pipe, stream) for stream, pipe in enumerate([child.stdout, child.stderr])]
        try:
            with ending_afterwards(child, Family(child.pid, tag, strangers)):
                context.on_child(identify_child(child.pid, spawned_at))
                return await_exit(context, job, child, relay)
        finally:
            relay.drain(pumps)
            context.on_child(None)
