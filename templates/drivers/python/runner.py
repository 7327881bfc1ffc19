# The agent's command line, from prd.json's runner.
import os
import re
from typing import TypedDict

from .ending import refuse
from .files import decode, read_bytes
from .paths import PROMPT, WINDOWS
from .prd import Prd, Story
from .programs import Launch, directly, find_program, is_shim
from .state import run
from .table import TABLE
from .terminal import warn, well_formed


class Preset(TypedDict, total=False):
    install: str
    login: str
    # Each has a "when" and a "warning".
    traps: list[dict[str, str]]


SENTINELS = ["{PROMPT}", "{PROMPT_FILE}"]
MODEL_FLAGS = ["--model", "-m"]
POINTER = "Read .ralph/prompt.md and do what it says."


def preset_of(prd: Prd) -> Preset:
    """Empty for an agent that has none."""
    presets: dict[str, Preset] = TABLE["presets"]
    return presets.get(re.sub(r"(?i)\.(cmd|bat|exe)\Z", "", os.path.basename(prd["runner"]["command"])), {})


def find_runner(prd: Prd) -> str:
    command, install = prd["runner"]["command"], preset_of(prd).get("install")
    remedy = f"Install it: {install}" if install else "Install it, or change runner.command in prd.json."
    return find_program(command, run.env) or refuse(f"The runner {command} is not on PATH.", remedy)


def read_prompt() -> bytes:
    prompt = read_bytes(PROMPT)
    if prompt is None:
        refuse(f"There is no {PROMPT}.", "Bring it back with git, or run plop-ralph --rebuild-meta.")
    return prompt


def without_model(args: list[str]) -> list[str]:
    kept = []
    for before, arg, value in zip(["", *args], args, [*args[1:], "-"], strict=False):
        if arg in MODEL_FLAGS and (value.startswith("-") or value in SENTINELS):
            refuse(f"runner.args has a dangling {arg} with no value.", "Give it a value in prd.json, or remove it.")
        if arg.partition("=")[0] not in MODEL_FLAGS and before not in MODEL_FLAGS:
            kept.append(arg)
    return kept


def runner_args(prd: Prd, story: Story) -> list[str]:
    """The arguments for this story, with the sentinels still in place."""
    model = run.model or story.get("model")
    args = without_model(prd["runner"]["args"]) if model else [*prd["runner"]["args"]]
    if not prd["runner"].get("stdin") and not any(arg in SENTINELS for arg in args):
        warn("runner.args has no {PROMPT} sentinel, so the prompt is appended.")
        args.append("{PROMPT}")
    holds = {
        "root": hasattr(os, "getuid") and os.getuid() == 0,
        "model": model,
        "model-without-provider": model and "/" not in model,
    }
    for trap in preset_of(prd).get("traps", ()):
        if holds.get(trap["when"]):
            warn(trap["warning"])
    return [*args, "--model", model] if model else args


def prompt_argument(prompt: bytes, file: str, windows: bool = WINDOWS) -> str:
    """The prompt, byte for byte, if it can travel as an argument."""
    text = decode(prompt)
    is_faithful = text.encode() == prompt and "\0" not in text
    is_short = len(prompt) <= (24_000 if windows else 120_000) and not is_shim(file, windows)
    return text if is_faithful and is_short and not text.startswith("-") else POINTER


def agent_launch(prd: Prd, story: Story) -> Launch:
    file = find_runner(prd)
    values = {"{PROMPT}": prompt_argument(read_prompt(), file), "{PROMPT_FILE}": os.path.abspath(PROMPT)}
    return directly(file, [values.get(arg, well_formed(arg)) for arg in runner_args(prd, story)])
