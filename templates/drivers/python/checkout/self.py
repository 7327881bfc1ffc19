# How a person starts this driver.
import os
import re
import shutil
import sys

from ..core.ending import Commands

RUNTIME = "py"
# `uv run` makes an environment for this script alone, in its cache.
UV_CACHE = r"[\\/](environments|builds|archive)-v\d+[\\/]"
UNDER_UV = bool(re.search(UV_CACHE, sys.prefix))


def own_interpreter() -> str:
    """What started this driver is known to be new enough, so it is named if PATH has it."""
    if UNDER_UV:
        return "uv run" if shutil.which("uv") else "python3"
    name = os.path.basename(sys.orig_argv[0]).removesuffix(".exe")
    return name if re.fullmatch("python[0-9.]*", name) and shutil.which(name) else "python3"


SELF = f"{own_interpreter()} .ralph/ralph.py"
COMMANDS = Commands(run=SELF, retry=lambda story_id: f"{SELF} mark {story_id} todo")
