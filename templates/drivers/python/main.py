# The command line.
import os
import re
import sys
from typing import NoReturn

from .checks import read_checks
from .ending import refuse
from .files import read_bytes, to_json
from .git import split_nul
from .mark import mark
from .night import as_ending, run_night
from .paths import SELF, STOP, UNDER_UV, UV_CACHE
from .prd import laid_out, load_prd, pick_story, settings_of
from .programs import find_program
from .runner import runner_args
from .state import run
from .terminal import indented, say, warn, well_formed

USAGE = f"""Usage: {SELF} [N] [--model X] [--dry-run]
       {SELF} mark ID STATUS [--note TEXT]

Runs a coding agent on the stories in prd.json, one at a time, and checks its work.

  N           The most iterations to run. The default is loop.maxIterations, or 10.
  --model X   Use this model for every story.
  --dry-run   Show the next story, the agent's command, the checks and the limits.
  mark        Set a story's status: todo, in_progress, passed or blocked.

To stop after the iteration in hand: touch {STOP}
Exit 0: all passed, or stopped on request. 1: an error or a limit. 2: a person is needed.
More is in .ralph/RUNBOOK.md."""


def misuse(cause: str) -> NoReturn:
    refuse(cause, f"See: {SELF} --help")


def parse_arguments(argv: list[str]) -> tuple[list[str], dict[str, str]]:
    words, flags = [], {}
    valued, *switches = ["--note", "--help", "-h"] if argv[:1] == ["mark"] else ["--model", "--help", "-h", "--dry-run"]
    rest = map(well_formed, argv)
    for arg in rest:
        if arg == valued or arg.startswith(f"{valued}="):
            value = next(rest, None) if arg == valued else arg[len(valued) + 1 :]
            if value is None or (valued == "--model" and value[:1] in ("", "-")):
                misuse(f"{valued} needs a value.")
            flags[valued] = value
        elif arg in switches:
            flags["--help" if arg == "-h" else arg] = ""
        elif arg.startswith("-"):
            misuse(f"Unknown argument: {arg}")
        else:
            words.append(arg)
    return words, flags


def dry_run(max_iterations: int | None) -> None:
    prd = load_prd()
    story, settings, runner = pick_story(prd), settings_of(prd), prd["runner"]
    if max_iterations:
        settings["maxIterations"] = max_iterations
    if story and "timeoutSeconds" in story:
        settings["timeoutSeconds"] = story["timeoutSeconds"]
    words = [runner["command"], *(runner_args(prd, story) if story else runner["args"])]
    checks = read_checks() + (story.get("checks", []) if story else [])
    if not find_program(runner["command"], run.env):
        warn(f"The runner {runner['command']} is not on PATH.")
    say(f"Branch: {prd['branchName']}")
    say(f"Next story: {story['id']} {story['title']}" if story else "Next story: none")
    say("Agent: " + " ".join(to_json(word) if re.search(r"""[\s"']""", word) else word for word in words))
    say(f"Checks:\n{indented(checks or ['none'], None)}")
    say(f"Limits:\n{indented([f'{name} {laid_out(value)}' for name, value in settings.items()])}")


def without_uv(env: dict[str, str]) -> dict[str, str]:
    """uv hides the user's environment behind one that is empty, where no check would find the project's packages."""
    env = {name: value for name, value in env.items() if name not in ("UV", "UV_RUN_RECURSION_DEPTH", "VIRTUAL_ENV")}
    folders = env.get("PATH", "").split(os.pathsep)
    while folders and re.search(UV_CACHE, folders[0]):
        del folders[0]
    env["PATH"] = os.pathsep.join(folders)
    # uv has overwritten VIRTUAL_ENV, but an activated environment is still on PATH.
    for parent in map(os.path.dirname, folders):
        if os.path.isabs(parent) and os.path.isfile(f"{parent}/pyvenv.cfg"):
            return {**env, "VIRTUAL_ENV": parent}
    return env


def starting_environment(platform: str = sys.platform) -> dict[str, str]:
    """In the C locale Python sets LC_CTYPE for itself, which would change what the checks do."""
    env = dict(os.environ)
    if platform == "linux" and (original := read_bytes("/proc/self/environ")):
        env = dict(pair.split("=", 1) for pair in split_nul(os.fsdecode(original)) if "=" in pair[1:])
    elif sys.flags.utf8_mode and sys.version_info < (3, 15) and "PYTHONUTF8" not in env and not sys._xoptions:
        # Nothing but the C locale can have turned UTF-8 mode on.
        env.pop("LC_CTYPE", None)
    return without_uv(env) if UNDER_UV else env


def prepare_process() -> None:
    # In a locale that is not UTF-8, Python would garble arguments and file names.
    if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.argv])
    # The next file to be opened would take the number of a closed stdout, and get its output.
    while (fd := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(fd, True)
    os.close(fd)


def main() -> int:
    prepare_process()
    words, flags = parse_arguments(sys.argv[1:])
    if "--help" in flags:
        say(USAGE)
        return 0
    os.chdir(os.path.dirname(os.path.dirname(os.path.abspath(sys.argv[0]))))
    run.env = {**starting_environment(), "PWD": os.getcwd()}
    if words[:1] == ["mark"]:
        if len(words) != 3 or not all(words):
            misuse("mark needs a story's id and a status.")
        mark(words[1], words[2], flags.get("--note", ""))
        return 0
    if len(words) > 1 or (words and not re.fullmatch("[1-9][0-9]{0,8}", words[0])):
        misuse(f"N must be one whole number from 1, not: {' '.join(words)}")
    max_iterations = int(words[0]) if words else None
    run.model = flags.get("--model")
    if "--dry-run" not in flags:
        return run_night(max_iterations)
    dry_run(max_iterations)
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        say(f"Error: {error}", "red", 2)
        say(f"Next: {as_ending(error).next_step}", fd=2)
        sys.exit(as_ending(error).exit_code)
