# Knowing a process by its start time, ending its group, and the driver's own signals.
import os
import re
import signal
import subprocess
import sys
import time

from .ending import Ending
from .files import decode, read_bytes
from .paths import SELF, WINDOWS
from .state import ProcessId

GRACE_SECONDS = 5
SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK"]
# The signals that have come, in order.
interruption: list[signal.Signals] = []


def listen_for_signals() -> None:
    """A signal only sets a flag, so the loop stops where it is safe to."""
    for number in signal.Signals:
        is_under_nohup = number.name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN
        if number.name in SIGNALS and not is_under_nohup:
            signal.signal(number, lambda received, _: interruption.append(signal.Signals(received)))


def stop_if_signalled() -> None:
    if interruption:
        next_step = f"Nothing was lost. Carry on with: {SELF}"
        raise Ending("signal", f"Stopped by {interruption[0].name}.", next_step, 128 + interruption[0])


def ask(*command: str) -> str:
    env = {**os.environ, "LC_ALL": "C", "TZ": "UTC"}
    try:
        return decode(subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=env).stdout).strip()
    except OSError:
        return ""


def start_time_of(pid: int, platform: str = sys.platform) -> str:
    """A pid can be reused, but not with the same start time. Empty if the process has ended."""
    if platform == "win32":
        query = f"(Get-Process -Id {pid} -EA Stop).StartTime.ToFileTimeUtc()"
        return ask("powershell", "-NoProfile", "-Command", query)
    if platform != "linux":
        row = re.match(r"[^Z]\S*\s+(.*)", ask("ps", "-o", "state=", "-o", "lstart=", "-p", str(pid)))
        return row[1] if row else ""
    try:
        fields = decode(read_bytes(f"/proc/{pid}/stat") or b"").rpartition(")")[2].split()
    except OSError:
        return ""
    return fields[19] if fields and fields[0] != "Z" else ""


def is_alive(process: ProcessId) -> bool:
    pid, started = process.get("pid"), process.get("started")
    return type(pid) is int and pid > 0 and started != "" and start_time_of(pid) == started


def signal_group(leader: int, number: int) -> bool:
    """Never on Windows, where even signal 0 is not a question."""
    try:
        os.kill(-leader, number)
    except OSError:
        return False
    return True


def end_group(leader: int, windows: bool = WINDOWS) -> None:
    if windows:
        ask("taskkill", "/T", "/F", "/PID", str(leader))
    elif signal_group(leader, signal.SIGTERM):
        deadline = time.monotonic() + GRACE_SECONDS
        while signal_group(leader, 0) and time.monotonic() < deadline:
            time.sleep(0.02)
        if signal_group(leader, signal.Signals["SIGKILL"]):
            time.sleep(0.1)
