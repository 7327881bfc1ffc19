# Putting times, lists and other people's output into words.
import re
import time

ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")
LINE_WIDTH = 200


def decode(data: bytes) -> str:
    return data.decode(errors="replace")


def well_formed(text: str) -> str:
    """Replaces lone surrogates, which JSON and file names can hold and UTF-8 cannot."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def encode(text: str) -> bytes:
    return well_formed(text).encode()


def plain(text: str) -> str:
    return ESCAPES.sub("", text)


def one_line(text: str) -> str:
    return text.replace("\n", " ")


def filled_lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip()]


def shorten(line: str, width: int = LINE_WIDTH) -> str:
    return f"{line[: width - 3]}..." if len(line) > width else line


def indented(lines: list[str], most: int | None = 20) -> str:
    shown = [*lines[:most], f"and {len(lines) - most} more"] if most and len(lines) > most else lines
    return "\n".join(f"    {line}" for line in shown)


def indented_text(text: str) -> str:
    return indented(text.split("\n"), None)


def duration(seconds: float) -> str:
    whole = int(seconds)
    if whole < 60:
        return f"{whole}s"
    if whole < 3600:
        return f"{whole // 60}m {whole % 60}s"
    return f"{whole // 3600}h {whole % 3600 // 60}m"


def timestamp(seconds: float | None = None) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() if seconds is None else seconds))


def seconds_since(start: float) -> float:
    return round(time.time() - start, 3)
