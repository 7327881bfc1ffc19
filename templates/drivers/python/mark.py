# `mark`: the one way that an agent, or a person, need change a story's status.
import os

from .ending import refuse
from .git import locate_state
from .paths import LOCK, SELF
from .prd import STATUSES, load_prd, set_status
from .state import load_state, run, save_state, use_state_of
from .terminal import say


def mark(story_id: str, status: str, note: str) -> None:
    own = os.environ.get("RALPH_STORY_ID")
    if status not in STATUSES:
        refuse(f'"{status}" is not a status.', f"Use one of: {', '.join(STATUSES)}")
    if own and own != story_id:
        refuse(f"This iteration is for {own}, so {story_id} cannot be marked.", f"Mark only {own}.")
    if not own and os.path.exists(LOCK):
        refuse("A loop is running here, or one has crashed.", f"Stop it first. After a crash, run it again: {SELF}")
    for other in load_prd()["userStories"]:
        if other["status"] == status == "in_progress" and other["id"] != story_id:
            refuse(f"{other['id']} is already in progress.", f"Mark {other['id']} todo first.")
    set_status(story_id, status, note)
    if not own and status == "todo":
        locate_state()
        load_state()
        if not run.state.get("open"):
            use_state_of(load_prd()["branchName"])
        if (story := run.state.get("story")) and story["id"] == story_id and run.branch:
            save_state({"story": {**story, "attempts": 0, "feedback": None}})
    say(f"{story_id} is now {status}.")
