# Knowing a process by its start time, and this process's own signals.
import os
import re
import signal
import subprocess
import sys
from typing import Literal

from .context import Interruption, ProcessId
from .paths import WINDOWS
from .text import decode

if sys.platform == "win32":
    import ctypes

    KERNEL32 = ctypes.WinDLL("kernel32", use_last_error=True)

Liveness = Literal["alive", "dead", "unknown"]

LINUX = sys.platform == "linux"
SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK"]
# Windows counts tenths of a microsecond from the year 1601.
FILE_TIME_AT_1970 = 116444736000000000
FILE_TIME_PER_SECOND = 10_000_000
# A child's start on Windows is read from the clock, since asking takes a start of PowerShell.
FILE_TIME_LEEWAY = 5 * FILE_TIME_PER_SECOND


def listen_for_signals() -> Interruption:
    """A signal only aborts what this gives, so the loop stops where it is safe to."""
    interruption = Interruption()
    for number in signal.Signals:
        is_under_nohup = number.name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN
        if number.name in SIGNALS and not is_under_nohup:
            signal.signal(number, lambda received, _: interruption.abort(signal.Signals(received)))
    return interruption


def output_of(*command: str) -> str:
    env = {**os.environ, "LC_ALL": "C", "TZ": "UTC"}
    try:
        return decode(subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=env).stdout).strip()
    except OSError:
        return ""


def ask_power_shell(command: str) -> str:
    return output_of("powershell", "-NoProfile", "-Command", command)


def read_proc_file(pid: int, name: str) -> str:
    """Empty once the process has gone, or if it is another user's."""
    try:
        with open(f"/proc/{pid}/{name}", "rb", buffering=0) as stream:
            return stream.read().decode("latin1")
    except OSError:
        return ""


def read_proc_stat(pid: int) -> list[str]:
    """The fields of /proc/PID/stat from the state on. None if the process has ended, even if nobody has reaped it."""
    fields = read_proc_file(pid, "stat").rpartition(")")[2].split()
    return fields if fields and fields[0] != "Z" else []


def start_time_of(pid: int, platform: str = sys.platform) -> str:
    """Empty if the process has ended, or if the system does not answer."""
    if platform == "linux":
        fields = read_proc_stat(pid)
        return fields[19] if fields else ""
    if platform == "win32":
        return ask_power_shell(f"(Get-Process -Id {pid} -EA Stop).StartTime.ToFileTimeUtc()")
    row = re.match(r"[^Z]\S*\s+(.*)", output_of("ps", "-o", "state=", "-o", "lstart=", "-p", str(pid)))
    return row[1] if row else ""


def identify_child(pid: int, spawned_at: float) -> ProcessId:
    started = str(FILE_TIME_AT_1970 + int(spawned_at * FILE_TIME_PER_SECOND)) if WINDOWS else start_time_of(pid)
    return {"pid": pid, "started": started}


def send_signal(pid: int, number: int) -> bool:
    """Tells whether there was such a process. A negative pid is a process group. Not for Windows."""
    try:
        os.kill(pid, number)
    except (OSError, OverflowError) as error:
        return isinstance(error, PermissionError)
    return True


def process_exists(pid: int) -> bool:
    # On Windows even signal 0 is not a question.
    if sys.platform == "win32":
        synchronize, access_denied, has_ended = 0x100000, 5, 0
        handle = KERNEL32.OpenProcess(synchronize, False, pid)
        if not handle:
            return ctypes.get_last_error() == access_denied
        state: int = KERNEL32.WaitForSingleObject(handle, 0)
        KERNEL32.CloseHandle(handle)
        return state != has_ended
    return send_signal(pid, 0)


def liveness_of(process: ProcessId) -> Liveness:
    pid, started = process.get("pid"), process.get("started")
    if type(pid) is not int or pid <= 0 or not process_exists(pid):
        return "dead"
    actual = start_time_of(pid)
    if LINUX and not actual and read_proc_file(pid, "stat"):
        return "dead"
    if not actual or not started:
        return "unknown"
    return "alive" if actual == started else "dead"
