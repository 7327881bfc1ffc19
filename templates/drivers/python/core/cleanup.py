# Ending a child with all that it started, also what has left its process group.
import os
import re
import signal
import sys
import time
from collections.abc import Collection
from typing import NamedTuple

from .context import ProcessId
from .git import split_lines
from .processes import FILE_TIME_LEEWAY, LINUX, ask_power_shell, output_of, read_proc_file, read_proc_stat, send_signal

# Every child gets this variable, and hands it down. Its value starts with the run's id and a dot.
TAG_VARIABLE = "RALPH_PROCESS_TAG"
TERM_GRACE_SECONDS = 5


class ProcessRow(NamedTuple):
    pid: int
    parent: int
    is_member: bool


class Family(NamedTuple):
    # The child, which leads a process group.
    leader: int | None
    # A tag, or the start of one.
    tag: str
    # Processes that were there before the child, and need not be looked at.
    strangers: Collection[int] = ()


def list_pids() -> set[int]:
    return {int(name) for name in os.listdir("/proc") if name.isdigit()} if LINUX else set()


def list_processes(family: Family, linux: bool = LINUX) -> list[ProcessRow]:
    """Live processes. A member is in the leader's group, or has the tag."""
    variable = f"{TAG_VARIABLE}={family.tag}"
    rows = []
    if linux:
        for pid in list_pids().difference(family.strangers):
            if fields := read_proc_stat(pid):
                is_member = int(fields[2]) == family.leader or variable in read_proc_file(pid, "environ")
                rows.append(ProcessRow(pid, int(fields[1]), is_member))
        return rows
    columns = ["-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "state=", "-o", "command="]
    for line in split_lines(output_of("ps", "-axww", "-E", *columns)):
        if row := re.match(r"\s*(\d+)\s+(\d+)\s+(\d+)\s+[^Z\s]", line):
            rows.append(ProcessRow(int(row[1]), int(row[2]), int(row[3]) == family.leader or variable in line))
    return rows


def living_members(family: Family, known: Collection[int] = ()) -> set[int]:
    """The members, and their descendants. Those that are `known` stay members after their parent has died."""
    rows = list_processes(family)
    found = {row.pid for row in rows if row.is_member or row.pid in known}
    while children := {row.pid for row in rows if row.parent in found} - found:
        found |= children
    return found - {os.getpid()}


def end_family(family: Family) -> None:
    """TERM, and KILL for what is still there five seconds later."""

    def signal_all(name: str) -> None:
        for pid in [-family.leader, *alive] if family.leader else alive:
            send_signal(pid, signal.Signals[name])

    alive = living_members(family)
    signal_all("SIGTERM")
    deadline = time.monotonic() + TERM_GRACE_SECONDS
    while alive and time.monotonic() < deadline:
        time.sleep(0.02)
        alive = living_members(family, alive)
    if alive:
        signal_all("SIGKILL")
        time.sleep(0.1)


def taskkill(pid: int) -> None:
    output_of("taskkill", "/T", "/F", "/PID", str(pid))


def end_windows_family(process: ProcessId) -> None:
    """For what another driver left. A process keeps its parent's pid after that parent has gone."""
    pid, started = process.get("pid"), process.get("started")
    if type(pid) is not int or not re.fullmatch("[0-9]+", str(started)):
        return
    earliest, latest = int(process["started"]) - FILE_TIME_LEEWAY, int(process["started"]) + FILE_TIME_LEEWAY
    query = f"Get-CimInstance Win32_Process -Filter 'ProcessId={pid} or ParentProcessId={pid}'"
    answer = ask_power_shell(query + " | % { '{0} {1}' -f $_.ProcessId, $_.CreationDate.ToFileTimeUtc() }")
    births = {int(other): int(born) for other, born in re.findall(r"(\d+) (\d+)", answer)}
    is_reused = births.get(pid, 0) > latest
    for other, born in births.items():
        if born >= earliest and not (is_reused and born >= births[pid]):
            taskkill(other)


if sys.platform == "win32":
    import ctypes

    from .processes import KERNEL32

    class JobLimits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are used."""

        _fields_ = (
            ("time_limits", ctypes.c_int64 * 2),
            ("flags", ctypes.c_uint32),
            ("working_set_limits", ctypes.c_size_t * 2),
            ("process_limit", ctypes.c_uint32),
            ("affinity", ctypes.c_size_t),
            ("priorities", ctypes.c_uint32 * 2),
            ("io_counters", ctypes.c_uint64 * 6),
            ("memory_limits", ctypes.c_size_t * 4),
        )

    class JobObject:
        """Holds a child and all that it starts. Windows ends them once it is closed, even by the driver's death."""

        EXTENDED_LIMITS = 9
        KILL_ON_CLOSE = 0x2000
        # The rights to set a quota, to terminate, and to resume.
        ACCESS = 0x0100 | 0x0001 | 0x0800

        def __init__(self, suspended_pid: int) -> None:
            """The child runs only once it is in the job, so nothing that it starts is outside."""
            self.handle = KERNEL32.CreateJobObjectW(None, None)
            limits = JobLimits(flags=self.KILL_ON_CLOSE)
            size = ctypes.sizeof(limits)
            KERNEL32.SetInformationJobObject(self.handle, self.EXTENDED_LIMITS, ctypes.byref(limits), size)
            process = KERNEL32.OpenProcess(self.ACCESS, False, suspended_pid)
            KERNEL32.AssignProcessToJobObject(self.handle, process)
            ctypes.WinDLL("ntdll").NtResumeProcess(process)
            KERNEL32.CloseHandle(process)

        def close(self) -> None:
            KERNEL32.CloseHandle(self.handle)
