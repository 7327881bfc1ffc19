# Waiting, and counting only the time that the machine was awake.
import os
import threading
import time
from collections.abc import Callable, Mapping

# A longer gap between two looks at the clock means that the machine slept, or that this process was stopped.
LONGEST_GAP_SECONDS = 1


def seconds_in(variable: str, default: float, env: Mapping[str, str] = os.environ) -> float:
    try:
        return float(env.get(variable, "")) or default
    except ValueError:
        return default


def in_background(act: Callable[..., object], *args: object) -> threading.Thread:
    thread = threading.Thread(target=act, args=args, daemon=True)
    thread.start()
    return thread


def wait_until(seconds: float, is_over: Callable[[], bool]) -> bool:
    """Waits by the wall clock, so time asleep counts. Tells whether `is_over` came true first."""
    deadline = time.time() + seconds
    while not is_over():
        remaining = deadline - time.time()
        if remaining <= 0:
            return False
        time.sleep(min(0.05, remaining))
    return True


class AwakeClock:
    """It has to be read several times a second."""

    def __init__(self) -> None:
        self.last_read = time.monotonic()
        self.total = 0.0

    def seconds(self) -> float:
        now = time.monotonic()
        self.total += min(now - self.last_read, LONGEST_GAP_SECONDS)
        self.last_read = now
        return round(self.total, 3)
