# The quality checks: reading them from the prompt, and running them.
import re

from .child import Job, run_child
from .context import Context, WorkTree, at
from .files import read_text, write_file
from .git import split_lines
from .output import Tail
from .paths import PROMPT, WINDOWS
from .programs import Launch, through_shell
from .table import TABLE
from .terminal import Terminal
from .text import duration
from .verdict import CheckResult

# How sh says that a command cannot be run or found, and how cmd.exe says the second.
CANNOT_START = [126, 127, 9009]


def parse_checks(prompt: str, terminal: Terminal) -> list[str]:
    """The bullets under "## Quality Requirements" that are one code span. The loop validates prd.json itself."""
    commands = []
    in_section = False
    for line in prompt.split("\n"):
        if line.startswith(("# ", "## ")):
            in_section = line.strip() == "## Quality Requirements"
        bullet = in_section and re.match(r"[-*] +(`+)(.*)", line.rstrip())
        if not bullet:
            continue
        fence, rest = bullet.groups()
        span = rest[: -len(fence)]
        is_one_span = rest.endswith(fence) and not span.endswith("`") and fence not in re.findall("`+", span)
        if is_one_span and span.strip():
            commands.append(span[1:-1] if span[0] == span[-1] == " " else span)
        else:
            terminal.warn(f"This bullet in {PROMPT} is not one code span, so it is not run: {line}")
    return [command for command in commands if command not in TABLE["validityChecks"]]


def read_checks(work_tree: WorkTree, terminal: Terminal) -> list[str]:
    return parse_checks(read_text(at(work_tree, PROMPT)), terminal)


def run_quietly(context: Context, command: str, launch: Launch, timeout_seconds: float, log: str) -> CheckResult:
    """Runs a program whose output goes only to the log. `command` is how the log and the result name it."""
    write_file(at(context, log), f"\n$ {command}\n", append=True)
    tail = Tail()
    ended = run_child(context, Job(launch, timeout_seconds, log, tail.add))
    result: CheckResult = {"command": command, **ended, "tail": tail.lines(40)}
    if ended.get("exitCode") == 0:
        del result["tail"]
    return result


def show_result(terminal: Terminal, result: CheckResult) -> None:
    if result.get("exitCode") == 0:
        terminal.say(f"  check ok: {result['command']} ({duration(result['seconds'])})", "green")
    else:
        how = "timed out" if result.get("timedOut") else f"exit {result['exitCode']}"
        terminal.say(f"  check FAILED: {result['command']} ({how})", "red")
    for line in split_lines(result.get("tail", ""))[-10:]:
        terminal.say(f"    {line}", "dim")


def run_checks(context: Context, commands: list[str], timeout_seconds: float, log: str) -> list[CheckResult]:
    """Runs the checks in order, up to the first that fails. After an interruption the results prove nothing."""
    results = []
    for command in commands:
        if WINDOWS and re.match("[^\"]*'", command):
            warning = f"cmd.exe does not know single quotes, so this check may not do as it says: {command}"
            context.terminal.warn(warning)
        result = run_quietly(context, command, through_shell(command), timeout_seconds, log)
        if context.interruption.aborted:
            break
        show_result(context.terminal, result)
        results.append(result)
        if result.get("exitCode") != 0:
            break
    return results


def failed_check(results: list[CheckResult]) -> CheckResult | None:
    return next((result for result in results if result.get("exitCode") != 0), None)


def cannot_start(check: CheckResult) -> bool:
    is_garbled = re.match("/bin/sh: .*syntax error", check.get("tail", ""), re.IGNORECASE)
    return check.get("exitCode") in CANNOT_START or bool(is_garbled)


def still_cannot_start(before: CheckResult | None, now: CheckResult) -> bool:
    """A check that cannot start gets one attempt, since a new project's first story may be what installs it."""
    return before is not None and now["command"] == before["command"] and cannot_start(before) and cannot_start(now)
