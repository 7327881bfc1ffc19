# What a person sees.
import os
import sys
import time
from typing import Literal, Protocol

from .clock import seconds_in
from .paths import WINDOWS
from .text import duration, encode, plain

Colour = Literal["bold", "dim", "red", "green", "yellow"]
COLOURS: dict[Colour, int] = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33}


class Terminal(Protocol):
    def say(self, text: str, colour: Colour | None = None) -> None: ...

    def complain(self, text: str, colour: Colour | None = None) -> None:
        """Like `say`, on stderr."""

    def warn(self, text: str) -> None:
        """Each warning is given once."""

    def pass_on(self, data: bytes) -> None:
        """The agent's own output, as it came."""

    def tick(self, seconds: float) -> None:
        """Called often while an agent or a check runs, with the time that it has taken."""


class StandardStreams:
    """This process's stdout and stderr."""

    def __init__(self) -> None:
        self.warned: set[str] = set()
        self.last_write = 0.0
        self.heartbeat_seconds = seconds_in("RALPH_HEARTBEAT_SECONDS", 30)

    def say(self, text: str, colour: Colour | None = None) -> None:
        self.write_line(1, text, colour)

    def complain(self, text: str, colour: Colour | None = None) -> None:
        self.write_line(2, text, colour)

    def warn(self, text: str) -> None:
        if text not in self.warned:
            self.complain(f"Warning: {text}", "yellow")
        self.warned.add(text)

    def pass_on(self, data: bytes) -> None:
        self.write(1, data)

    def tick(self, seconds: float) -> None:
        is_quiet = time.time() - self.last_write >= self.heartbeat_seconds
        if is_quiet and seconds >= 1:
            self.say(f"  still running, {duration(seconds)}", "dim")

    def write_line(self, fd: int, text: str, colour: Colour | None) -> None:
        # The old Windows console would show the codes themselves.
        is_able = "WT_SESSION" in os.environ if WINDOWS else os.environ.get("TERM") != "dumb"
        if colour and is_able and os.isatty(fd) and not os.environ.get("NO_COLOR"):
            self.write(fd, encode(f"\x1b[{COLOURS[colour]}m{plain(text)}\x1b[0m\n"))
        else:
            self.write(fd, encode(f"{plain(text)}\n"))

    def write(self, fd: int, data: bytes) -> None:
        """Has no buffer, so a slow reader slows the agent and fills no memory. A closed terminal is no error."""
        self.last_write = time.time()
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
