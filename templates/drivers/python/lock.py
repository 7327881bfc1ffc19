# .ralph/.lock: one loop to a work tree.
import os
import sys
from typing import Any

from .ending import refuse
from .files import known, parse_object, read_text, remove, to_json
from .paths import LOCK, STOP
from .processes import end_group, is_alive, start_time_of
from .state import run
from .terminal import warn


def host_name() -> str:
    if sys.platform == "win32":
        import socket

        return socket.gethostname()
    return os.uname().nodename


# It also names the agent and the iteration, while there is one.
lock: dict[str, Any] = {"host": host_name(), "pid": os.getpid(), "started": "", "run": run.id}


def overwrite(file: str, flags: int = 0) -> None:
    """Overwrites in place, at a fixed length: one write, which needs no new space on a full disk."""
    fd = os.open(file, os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0) | flags, 0o666)
    try:
        with open(fd, "wb") as stream:
            stream.write(f"{to_json(known(lock)):511}\n".encode())
    except OSError:
        if flags:
            remove(file)
        raise


def write_lock(**changes: object) -> None:
    """The lock has a copy with the state, since an agent's clean-up can delete .ralph/.lock."""
    lock.update(changes)
    os.makedirs(".ralph", exist_ok=True)
    for file in (f"{run.state_folder}/lock", LOCK):
        overwrite(file)


def dismiss(owner: Any) -> None:
    """Refuses if the owner lives. If not, ends the agent that it left."""
    remedy = f"Let it finish, or ask it to stop with: touch {STOP}"
    if is_alive(owner):
        refuse(f"A loop is already running here (pid {owner['pid']}).", remedy)
    if isinstance(owner.get("agent"), dict) and is_alive(owner["agent"]):
        end_group(owner["agent"]["pid"])


def take_lock() -> bool:
    """Takes the lock, and tells whether it was a dead owner's."""
    copy = parse_object(read_text(f"{run.state_folder}/lock"))
    if copy.get("host") == lock["host"] and not os.path.exists(LOCK):
        dismiss(copy)
    lock["started"] = start_time_of(os.getpid())
    try:
        overwrite(LOCK, os.O_EXCL)
        write_lock()
        return False
    except FileExistsError:
        text = read_text(LOCK)
    old = parse_object(text)
    by_hand = f"If no loop is running, remove it: rm {LOCK}"
    if [type(old.get(name)) for name in ("host", "pid", "started")] != [str, int, str]:
        refuse(f"{LOCK} cannot be read, so its owner is unknown.", by_hand)
    if old["host"] != lock["host"]:
        refuse(f"{LOCK} belongs to another host, {old['host']}.", by_hand)
    dismiss(old)

    # Two drivers may have found the same dead owner. Only one can make this folder.
    turn = f"{run.state_folder}/takeover"
    try:
        os.mkdir(turn)
    except FileExistsError:
        refuse("Another loop is taking over the lock.", f"If not, remove {turn}")
    try:
        if read_text(LOCK) != text:
            refuse("Another loop has just taken over the lock.", "Let it finish.")
        write_lock()
    finally:
        remove(turn)
    warn(f"The last run (pid {old['pid']}) died. Taking over from it.")
    return True


def release_lock() -> None:
    for file in (LOCK, f"{run.state_folder}/lock"):
        if parse_object(read_text(file)).get("run") == run.id:
            remove(file)
