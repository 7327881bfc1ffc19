# The command line.
import os
import re
import sys
from typing import NoReturn

from .checkout.mark import mark
from .checkout.run import RunOptions, run_driver
from .checkout.self import SELF, UNDER_UV, UV_CACHE
from .core.backlog import Backlog
from .core.checks import read_checks
from .core.context import WorkTree
from .core.decide import ready_stories
from .core.ending import error_ending
from .core.files import read_bytes
from .core.git import split_nul
from .core.paths import STOP
from .core.prd import settings_of
from .core.programs import find_program
from .core.refusal import refuse
from .core.runner import command_line, runner_args
from .core.terminal import StandardStreams, Terminal
from .core.text import indented, well_formed

USAGE = f"""Usage: {SELF} [N] [--model X] [--dry-run]
       {SELF} mark ID STATUS [--note TEXT]

Runs a coding agent on the stories in prd.json, one at a time, and checks its work.

  N           The most iterations to run. The default is loop.maxIterations, or 10.
  --model X   Use this model for every story.
  --dry-run   Show the next story, the agent's command, the checks and the limits.
  mark        Set a story's status: todo, in_progress, passed or blocked.

To stop after the current iteration, create the file {STOP}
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


def dry_run(work_tree: WorkTree, terminal: Terminal, options: RunOptions) -> None:
    prd = Backlog(work_tree.root).load()
    story = next(iter(ready_stories(prd["userStories"])), None)
    settings, runner = settings_of(prd), prd["runner"]
    limits = {
        "maxIterations": options.max_iterations or settings["maxIterations"],
        "timeoutSeconds": (story and story.get("timeoutSeconds")) or settings["timeoutSeconds"],
        "stuckThreshold": settings["stuckThreshold"],
        "retrySeconds": settings["retrySeconds"],
        "maxWaitSeconds": settings["maxWaitSeconds"],
        "budgetUsd": settings.get("budgetUsd"),
        "budgetTokens": settings.get("budgetTokens"),
    }
    args = runner_args(terminal, runner, options.model or story.get("model")) if story else runner["args"]
    checks = read_checks(work_tree, terminal) + (story.get("checks", []) if story else [])
    if not find_program(work_tree, runner["command"]):
        terminal.warn(f"The runner {runner['command']} is not on PATH.")
    terminal.say(f"Branch: {prd['branchName']}")
    terminal.say(f"Next story: {story['id']} {story['title']}" if story else "Next story: none")
    terminal.say(f"Agent: {command_line([runner['command'], *args])}")
    terminal.say(f"Checks:\n{indented(checks or ['none'], None)}")
    lines = [f"{name} {value}" for name, value in limits.items() if value is not None]
    terminal.say(f"Limits:\n{indented(lines)}")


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


def dispatch(terminal: Terminal) -> int:
    words, flags = parse_arguments(sys.argv[1:])
    if "--help" in flags:
        terminal.say(USAGE)
        return 0
    root = os.path.realpath(os.path.dirname(os.path.dirname(os.path.abspath(sys.argv[0]))))
    work_tree = WorkTree(root, {**starting_environment(), "PWD": root})
    if words[:1] == ["mark"]:
        if len(words) != 3 or not all(words):
            misuse("mark needs a story's id and a status.")
        mark(work_tree, terminal, words[1], words[2], flags.get("--note", ""))
        return 0
    if len(words) > 1 or (words and not re.fullmatch("[1-9][0-9]{0,8}", words[0])):
        misuse(f"N must be one whole number from 1, not: {' '.join(words)}")
    options = RunOptions(max_iterations=int(words[0]) if words else None, model=flags.get("--model"))
    if "--dry-run" not in flags:
        return run_driver(work_tree, terminal, options)
    dry_run(work_tree, terminal, options)
    return 0


def main() -> int:
    prepare_process()
    terminal = StandardStreams()
    try:
        return dispatch(terminal)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        ending = error_ending(error)
        terminal.complain(f"Error: {ending.message}", "red")
        terminal.complain(f"Next: {ending.next}")
        return ending.exit_code


if __name__ == "__main__":
    sys.exit(main())
