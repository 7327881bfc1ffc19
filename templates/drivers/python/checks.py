# The quality checks: reading them from the prompt, and running them.
import re
from typing import NotRequired

from .child import Exit, Job, run_child
from .files import read_text, write_file
from .output import Tail
from .paths import PROMPT
from .processes import interruption
from .programs import through_shell
from .state import run
from .table import TABLE
from .terminal import duration, say, warn


class CheckResult(Exit):
    command: str
    # Only a failed check has one.
    tail: NotRequired[str]


def read_checks() -> list[str]:
    """The bullets under "## Quality Requirements" that are one code span. The driver validates prd.json itself."""
    commands = []
    in_section = False
    for line in read_text(PROMPT).split("\n"):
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
            warn(f"This bullet in {PROMPT} is not one code span, so it is not run: {line}")
    return [command for command in commands if command not in TABLE["validityChecks"]]


def describe_failure(check: CheckResult) -> str:
    how = "timed out" if "timedOut" in check else f"exited {check['exitCode']}"
    return f"the check `{check['command']}` {how}"


def run_checks(commands: list[str], timeout_seconds: float, log: str) -> list[CheckResult]:
    """Runs the checks in order, up to the first that fails."""
    results: list[CheckResult] = []
    for command in commands:
        write_file(log, f"\n$ {command}\n", append=True)
        tail = Tail()
        ended = run_child(Job(through_shell(command), run.env, timeout_seconds, log, tail.add))
        if interruption:
            break
        result: CheckResult = {"command": command, **ended, "tail": tail.lines(40)}
        results.append(result)
        if ended.get("exitCode") == 0:
            say(f"  check ok: {command} ({duration(ended['seconds'])})", "green")
            del result["tail"]
            continue
        how = "timed out" if "timedOut" in ended else f"exit {ended['exitCode']}"
        say(f"  check FAILED: {command} ({how})", "red")
        for line in filter(None, tail.lines(10).split("\n")):
            say(f"    {line}", "dim")
        break
    return results
