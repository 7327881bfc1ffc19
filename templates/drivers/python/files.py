# Reading and writing files, and JSON as the other drivers read and write it.
import json
import os
import sys
from contextlib import suppress
from typing import Any, TypeGuard

from .paths import RUNS
from .terminal import well_formed


def read_bytes(file: str) -> bytes | None:
    if not os.path.isfile(file):
        return None
    with open(file, "rb", buffering=0) as stream:
        return stream.read()


def decode(data: bytes) -> str:
    return data.decode(errors="replace")


def as_text(data: bytes) -> str:
    return decode(data).removeprefix("\ufeff").replace("\r\n", "\n")


def read_text(file: str) -> str:
    """Text with no byte order mark and LF line ends. A missing file is empty."""
    return as_text(read_bytes(file) or b"")


def write_file(file: str, content: str | bytes, mode: int = 0o666, *, append: bool = False) -> None:
    with open(file, "ab" if append else "wb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
        stream.write(well_formed(content).encode() if isinstance(content, str) else content)


def is_number(value: object) -> TypeGuard[float]:
    """To Python, though not to JSON, true, NaN and Infinity are numbers."""
    return (type(value) is int or type(value) is float) and abs(value) <= sys.float_info.max


def read_number(text: str) -> float:
    number = float(text)
    if not is_number(number):
        raise ValueError(f"{text} is not a finite number")
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def number_text(number: float) -> str:
    """As JavaScript writes it."""
    text = repr(number)
    if "e" in text and 1e-6 <= abs(number) < 1e21:
        from decimal import Decimal

        return f"{Decimal(text):f}"
    return text.removesuffix(".0").replace("e-0", "e-")


DECODER = json.JSONDecoder(parse_float=read_number, parse_constant=read_number)
ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def parse_json(text: str) -> Any:
    try:
        return DECODER.decode(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return None


def parse_object(text: str) -> dict[str, Any]:
    """Empty if the text is anything else."""
    value = parse_json(text)
    return value if isinstance(value, dict) else {}


def to_json(value: object) -> str:
    """On one line, with lone surrogates escaped."""
    return ENCODER.encode(value).encode(errors="backslashreplace").decode()


def known(value: object) -> object:
    """Leaves out the fields that are None, at any depth."""
    if not isinstance(value, dict):
        return value
    return {name: known(field) for name, field in value.items() if field is not None}


def remove(file: str) -> None:
    if os.path.isdir(file) and not os.path.islink(file):
        import shutil

        shutil.rmtree(file)
    elif os.path.lexists(file):
        os.unlink(file)


def make_parent(file: str) -> None:
    os.makedirs(os.path.dirname(file) or ".", exist_ok=True)


def replace_file(file: str, content: str | bytes, mode: int = 0o666, keep_as: str = "") -> None:
    """A crash or a full disk leaves the old content or the new, never a mix. `keep_as` is a name for the old."""
    scratch = f"{os.path.dirname(file) if os.path.isabs(file) else RUNS}/{os.getpid()}.tmp"
    try:
        write_file(scratch, content, mode)
        make_parent(file)
        if keep_as and os.path.lexists(file):
            os.replace(file, keep_as)
        os.replace(scratch, file)
    except BaseException:
        remove(scratch)
        raise


def make_runs_folder() -> None:
    if os.path.exists(f"{RUNS}/.gitignore"):
        return
    os.makedirs(RUNS, exist_ok=True)
    # Prettier does not read a nested .gitignore.
    write_file(f"{RUNS}/.prettierrc", '{ "requirePragma": true }\n')
    write_file(f"{RUNS}/.gitignore", "*\n")


def link(file: str, second_name: str) -> None:
    """Gives a file a second name, where the file system allows it."""
    # Only logs are kept this way, so the loop can do without.
    with suppress(OSError):
        remove(second_name)
        os.link(file, second_name)
