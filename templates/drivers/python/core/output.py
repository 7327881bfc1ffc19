# Shows the agent's output as it arrives, and keeps the end of it.
from .events import EventReader
from .table import TABLE
from .terminal import Terminal
from .text import decode, encode, filled_lines, plain, shorten

LONGEST_EVENT = 1 << 20
TAIL_BYTES = 4000


class Tail:
    """The last few thousand bytes of a stream."""

    data = b""

    def add(self, chunk: bytes, _stream: int = 0) -> None:
        self.data = (self.data + chunk[-TAIL_BYTES:])[-TAIL_BYTES:]

    def lines(self, count: int) -> str:
        return "\n".join(shorten(line) for line in filled_lines(plain(decode(self.data)))[-count:])


class AgentOutput:
    def __init__(self, terminal: Terminal) -> None:
        self.terminal = terminal
        # All that was shown, and the part of it that was not an event.
        self.shown = Tail()
        self.passed_through = Tail()
        self.events = EventReader(TABLE["events"], self.show)
        # For stdout and stderr: the start of a line that may be an event, and whether a line is under way.
        self.held = [bytearray(), bytearray()]
        self.mid_line = [False, False]
        self.ends_mid_line = False
        self.is_silent = True

    def show(self, line: str) -> None:
        self.shown.add(encode(f"{line}\n"))
        self.terminal.say(f"  {line}", "dim" if line.startswith("> ") else None)

    def add(self, chunk: bytes, stream: int) -> None:
        self.is_silent = False
        held, start = self.held[stream], 0
        while start < len(chunk):
            is_event = held or (not self.mid_line[stream] and chunk.startswith(b"{", start))
            end = chunk.find(b"\n" if is_event else b"\n{", start) + 1 or len(chunk)
            piece, start = chunk[start:end], end
            self.mid_line[stream] = not piece.endswith(b"\n")
            if not is_event:
                self.pass_on(piece)
                continue
            if len(held) <= LONGEST_EVENT:
                held += piece
            if not self.mid_line[stream]:
                self.release(held)

    def finish(self) -> None:
        for held in self.held:
            self.release(held)
        self.events.flush()
        if self.ends_mid_line:
            self.pass_on(b"\n")

    def release(self, held: bytearray) -> None:
        """A line too long to hold is most likely a tool's result. It is in the log alone."""
        line = bytes(held) if len(held) <= LONGEST_EVENT else b""
        held.clear()
        if line and not self.events.read(decode(line)):
            self.pass_on(line)

    def pass_on(self, data: bytes) -> None:
        self.shown.add(data)
        self.passed_through.add(data)
        self.ends_mid_line = not data.endswith(b"\n")
        self.terminal.pass_on(data)
