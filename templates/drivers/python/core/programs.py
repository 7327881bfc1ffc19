# Finding a program and building its command line, on POSIX and on Windows.
import os
import re
from typing import NamedTuple

from .context import WorkTree, at
from .paths import WINDOWS
from .refusal import refuse
from .text import well_formed


class Launch(NamedTuple):
    file: str
    args: list[str]
    # The arguments are already quoted for cmd.exe.
    verbatim: bool = False


def find_program(work_tree: WorkTree, command: str, windows: bool = WINDOWS) -> str | None:
    env = work_tree.env
    usual = [ending for ending in env.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";") if ending]
    # On Windows, npm puts a file with no extension beside each shim, and only a POSIX shell can run that one.
    extensions = usual if windows and os.path.splitext(command)[1].lower() not in usual else [""]
    has_folder = "/" in command or (windows and "\\" in command)
    folders = ["."] if has_folder else env.get("PATH", "").split(";" if windows else ":")
    for file in (at(work_tree, os.path.join(folder, command + ending)) for folder in folders for ending in extensions):
        if os.path.isfile(file) and (windows or os.stat(file).st_mode & 0o111):
            return file
    return None


def is_shim(file: str, windows: bool = WINDOWS) -> bool:
    return windows and file.lower().endswith((".cmd", ".bat"))


def through_shell(command: str, windows: bool = WINDOWS) -> Launch:
    if not windows:
        return Launch("/bin/sh", ["-c", well_formed(command)])
    args = ["/d", "/e:on", "/v:off", "/s", "/c", f'"{command}"']
    return Launch(os.environ.get("COMSPEC", "cmd.exe"), args, verbatim=True)


def directly(file: str, args: list[str], windows: bool = WINDOWS) -> Launch:
    """Only cmd.exe can start a .cmd shim, so there each argument is quoted to stay text."""
    if not is_shim(file, windows):
        return Launch(file, args)
    if any("\r" in arg or "\n" in arg for arg in args):
        refuse(f"{file} cannot take a line break.", "Remove it from runner.args.")
    # Quotes do not stop %NAME% from expanding. An empty substring of %cd% after each percent sign does.
    quoted = [re.sub(r'(\\*)("|\Z)', r"\1\1\2\2", arg).replace("%", "%%cd:~,%") for arg in [file, *args]]
    return through_shell(" ".join(f'"{arg}"' for arg in quoted), windows)


def popen_args(launch: Launch) -> str | list[str]:
    """Python would quote a list in its own way, and passes a string to Windows as it is."""
    return " ".join([f'"{launch.file}"', *launch.args]) if launch.verbatim else [launch.file, *launch.args]
