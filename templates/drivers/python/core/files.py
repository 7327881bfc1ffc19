# Reading and writing files, and JSON as the other drivers read and write it.
import json
import os
import shutil
import sys
import time
from contextlib import suppress
from typing import Any, TypeGuard

from .paths import RUNS, WINDOWS
from .refusal import refuse
from .text import decode, encode


def read_bytes(file: str) -> bytes | None:
    if not os.path.isfile(file):
        return None
    with open(file, "rb", buffering=0) as stream:
        return stream.read()


def read_text(file: str) -> str:
    """Text with no byte order mark and LF line ends. A missing file is empty."""
    return decode(read_bytes(file) or b"").removeprefix("\ufeff").replace("\r\n", "\n")


def write_file(file: str, content: str | bytes, mode: int = 0o666, *, append: bool = False) -> None:
    with open(file, "ab" if append else "wb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
        stream.write(encode(content) if isinstance(content, str) else content)


def is_number(value: object) -> TypeGuard[float]:
    """To Python, though not to JSON, true, NaN and Infinity are numbers."""
    return (type(value) is int or type(value) is float) and abs(value) <= sys.float_info.max


def read_number(text: str) -> float:
    number = float(text)
    if not is_number(number):
        raise ValueError(f"{text} is not a finite number")
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


DECODER = json.JSONDecoder(parse_float=read_number, parse_constant=read_number)
ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def parse_json(text: str) -> Any:
    try:
        return DECODER.decode(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return None


def parse_object(text: str) -> Any:
    """An empty object if the text is anything else."""
    value = parse_json(text)
    return value if isinstance(value, dict) else {}


def to_json(value: object) -> str:
    """On one line, with lone surrogates escaped."""
    return ENCODER.encode(value).encode(errors="backslashreplace").decode()


def without_none(value: object) -> object:
    """Leaves out the fields that are None, at any depth."""
    if not isinstance(value, dict):
        return value
    return {name: without_none(inner) for name, inner in value.items() if inner is not None}


def modified_at(file: str) -> float:
    """When a file was last written, in Unix seconds. Zero if it is not there."""
    try:
        return os.stat(file).st_mtime
    except OSError:
        return 0


def remove(file: str) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        if os.path.isdir(file) and not os.path.islink(file):
            shutil.rmtree(file)
        else:
            os.unlink(file)


def make_folder(folder: str) -> None:
    if not os.path.isdir(folder):
        os.makedirs(folder, exist_ok=True)


def rename(old: str, new: str, windows: bool = WINDOWS) -> None:
    """Windows refuses a rename for as long as another program, such as a virus scanner, has the file open."""
    for _ in range(50 if windows else 0):
        try:
            return os.replace(old, new)
        except PermissionError:
            time.sleep(0.1)
    return os.replace(old, new)


def replace_file(
    file: str, content: str | bytes, *, scratch_folder: str = "", mode: int = 0o666, keep_as: str = ""
) -> None:
    """
    A crash or a full disk leaves the old content or the new, never a mix. The new is first written in
    `scratch_folder`, which must be on the same disk. `keep_as` is a name under which to keep the old.
    """
    scratch = os.path.join(scratch_folder or os.path.dirname(file), f"{os.getpid()}.tmp")
    try:
        write_file(scratch, content, mode)
        make_folder(os.path.dirname(file))
        if keep_as and os.path.lexists(file):
            rename(file, keep_as)
        rename(scratch, file)
    except BaseException:
        remove(scratch)
        raise


def make_runs_folder(root: str) -> str:
    """Makes the folder for logs, which keeps itself out of git, and gives its path."""
    folder = os.path.join(root, RUNS)
    if os.path.exists(f"{folder}/.gitignore"):
        return folder
    if not os.path.exists(root):
        refuse(f"{root} is gone.")
    make_folder(folder)
    # Prettier does not read a nested .gitignore.
    write_file(f"{folder}/.prettierrc", '{ "requirePragma": true }\n')
    write_file(f"{folder}/.gitignore", "*\n")
    return folder


def link(file: str, second_name: str) -> None:
    """Gives a file a second name, where the file system allows it."""
    # Only logs are kept this way, so the loop can do without.
    with suppress(OSError):
        remove(second_name)
        os.link(file, second_name)
