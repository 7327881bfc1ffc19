# The agent's command line, from a runner in prd.json.
import os
import re
from typing import TypedDict

from .context import Context, WorkTree, at
from .files import read_bytes, to_json
from .paths import PROMPT, WINDOWS
from .prd import Runner
from .programs import Launch, directly, find_program, is_shim
from .refusal import refuse
from .table import TABLE
from .terminal import Terminal
from .text import decode, well_formed


class Preset(TypedDict, total=False):
    install: str
    login: str
    # The flags that name a model, where they are not the usual two.
    modelFlags: list[str]
    # Each has a "when" and a "warning".
    traps: list[dict[str, str]]


SENTINELS = ["{PROMPT}", "{PROMPT_FILE}"]
MODEL_FLAGS = ["--model", "-m"]


def preset_of(runner: Runner) -> Preset:
    """Empty for an agent that has none."""
    presets: dict[str, Preset] = TABLE["presets"]
    return presets.get(re.sub(r"(?i)\.(cmd|bat|exe)\Z", "", os.path.basename(runner["command"])), {})


def find_runner(work_tree: WorkTree, runner: Runner) -> str:
    command, install = runner["command"], preset_of(runner).get("install")
    remedy = f"Install it: {install}" if install else "Install it, or change runner.command in prd.json."
    return find_program(work_tree, command) or refuse(f"The runner {command} is not on PATH.", remedy)


def read_prompt(work_tree: WorkTree, file: str = PROMPT) -> bytes:
    prompt = read_bytes(at(work_tree, file))
    if prompt is None:
        refuse(f"There is no {file}.", "Bring it back with git, or run plop-ralph --rebuild-meta.")
    return prompt


def without_model(runner: Runner) -> list[str]:
    args, flags = runner["args"], preset_of(runner).get("modelFlags", MODEL_FLAGS)
    kept = []
    for before, arg, value in zip(["", *args], args, [*args[1:], "-"], strict=False):
        if arg in flags and (value.startswith("-") or value in SENTINELS):
            refuse(f"runner.args has a dangling {arg} with no value.", "Give it a value in prd.json, or remove it.")
        if arg.partition("=")[0] not in flags and before not in flags:
            kept.append(arg)
    return kept


def runner_args(terminal: Terminal, runner: Runner, model: str | None) -> list[str]:
    """The arguments for this model, with the sentinels still in place."""
    args = without_model(runner) if model else [*runner["args"]]
    if not runner.get("stdin") and not any(arg in SENTINELS for arg in args):
        terminal.warn("runner.args has no {PROMPT} sentinel, so the prompt is appended.")
        args.append("{PROMPT}")
    holds = {
        "root": hasattr(os, "getuid") and os.getuid() == 0,
        "model": model,
        "model-without-provider": model and "/" not in model,
    }
    for trap in preset_of(runner).get("traps", ()):
        if holds.get(trap["when"]):
            terminal.warn(trap["warning"])
    return [*args, "--model", model] if model else args


def command_line(words: list[str]) -> str:
    """For showing only."""
    return " ".join(to_json(word) if re.search(r"""[\s"']""", word) else word for word in words)


def prompt_argument(prompt: bytes, prompt_file: str, program: str, windows: bool = WINDOWS) -> str:
    """The prompt, byte for byte, if it can travel as an argument of `program`. If not, a pointer to it."""
    text = decode(prompt)
    is_faithful = text.encode() == prompt and "\0" not in text
    is_short = len(prompt) <= (24_000 if windows else 120_000) and not is_shim(program, windows)
    return text if is_faithful and is_short and not text.startswith("-") else f"Read {prompt_file} and do what it says."


def agent_launch(context: Context, runner: Runner, model: str | None, prompt_file: str) -> Launch:
    program = find_runner(context, runner)
    values = {
        "{PROMPT}": prompt_argument(read_prompt(context, prompt_file), prompt_file, program),
        "{PROMPT_FILE}": at(context, prompt_file),
    }
    args = [values.get(arg, well_formed(arg)) for arg in runner_args(context.terminal, runner, model)]
    return directly(program, args)
