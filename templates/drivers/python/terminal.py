# What a person sees.
import os
import re
import sys
import time

from .paths import WINDOWS

COLOURS = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33}
ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")
warned: set[str] = set()


class Screen:
    last_write = 0.0


screen = Screen()


def write(fd: int, data: bytes) -> None:
    """Writes with no buffer, so a slow reader slows the agent and fills no memory. A closed terminal is no error."""
    screen.last_write = time.time()
    while data:
        try:
            # Only Python's own streams turn UTF-8 into what a Windows console expects.
            if WINDOWS and os.isatty(fd):
                console = (sys.stdout if fd == 1 else sys.stderr).buffer
                console.write(data)
                console.flush()
                return
            data = data[os.write(fd, data) :]
        except BlockingIOError:
            time.sleep(0.002)
        except OSError:
            return


def well_formed(text: str) -> str:
    """Replaces lone surrogates, which JSON and file names can hold and UTF-8 cannot."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace") if not text.isascii() else text


def plain(text: str) -> str:
    return ESCAPES.sub("", text)


def say(text: str, colour: str = "", fd: int = 1) -> None:
    # The old Windows console would show the codes themselves.
    is_able = "WT_SESSION" in os.environ if WINDOWS else os.environ.get("TERM") != "dumb"
    painted = colour and is_able and os.isatty(fd) and not os.environ.get("NO_COLOR")
    write(fd, well_formed(f"\x1b[{COLOURS[colour]}m{plain(text)}\x1b[0m\n" if painted else f"{plain(text)}\n").encode())


def warn(text: str) -> None:
    """Each warning is given once a run."""
    if text not in warned:
        say(f"Warning: {text}", "yellow", 2)
    warned.add(text)


def duration(seconds: float) -> str:
    whole = int(seconds)
    if whole < 60:
        return f"{whole}s"
    if whole < 3600:
        return f"{whole // 60}m {whole % 60}s"
    return f"{whole // 3600}h {whole % 3600 // 60}m"


def indented(lines: list[str], most: int | None = 20) -> str:
    shown = [*lines[:most], f"and {len(lines) - most} more"] if most and len(lines) > most else lines
    return "\n".join(f"    {line}" for line in shown)
