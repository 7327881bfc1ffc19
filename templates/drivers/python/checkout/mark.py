# `mark`: the one way that an agent, or a person, need change a story's status.
import os

from ..core.backlog import Backlog
from ..core.context import WorkTree, at
from ..core.files import read_text
from ..core.git import open_repo
from ..core.lock import liveness_of_owner, parse_lock
from ..core.paths import LOCK
from ..core.prd import STATUSES, is_status
from ..core.refusal import refuse
from ..core.terminal import Terminal
from .self import SELF
from .state import StateFile


def story_in_hand(work_tree: WorkTree) -> str | None:
    """The story of the running iteration. A wrapper may keep the variable from the agent, so the state is asked too."""
    if work_tree.env.get("RALPH_STORY_ID"):
        return work_tree.env["RALPH_STORY_ID"]
    state_folder = open_repo(work_tree).state_folder
    is_locked = os.path.exists(at(work_tree, LOCK))
    lock_file = at(work_tree, LOCK) if is_locked else f"{state_folder}/lock"
    owner = parse_lock(read_text(lock_file))
    state = StateFile(state_folder).load()
    opened, story = state.get("open"), state.get("story")
    is_in_attempt = owner and opened and opened.get("attempt") and opened["run"] == owner.get("run")
    if owner and is_in_attempt and liveness_of_owner(lock_file, owner) != "dead":
        return story["id"] if story else None
    if is_locked:
        refuse("A loop is running here, or one has crashed.", f"Stop it first. After a crash, run it again: {SELF}")
    return None


def grant_fresh_attempts(work_tree: WorkTree, branch: str, story_id: str) -> None:
    state = StateFile(open_repo(work_tree).state_folder)
    if not state.load().get("open"):
        state.use_branch(branch)
    story = state.current.get("story")
    if story and story["id"] == story_id:
        state.save({"story": {**story, "attempts": 0, "feedback": None}})


def mark(work_tree: WorkTree, terminal: Terminal, story_id: str, status: str, note: str) -> None:
    if not is_status(status):
        refuse(f'"{status}" is not a status.', f"Use one of: {', '.join(STATUSES)}")
    own = story_in_hand(work_tree)
    if own and own != story_id:
        refuse(f"A loop is running on {own}, so {story_id} cannot be marked.", f"Mark only {own}.")
    backlog = Backlog(work_tree.root)
    prd = backlog.load()
    busy = next((story["id"] for story in prd["userStories"] if story["status"] == "in_progress"), None)
    if busy and busy != story_id and status == "in_progress":
        refuse(f"{busy} is already in progress.", f"Mark {busy} todo first.")
    backlog.set_status(story_id, status, note)
    if not own and status == "todo":
        grant_fresh_attempts(work_tree, prd["branchName"], story_id)
    if own and status == "passed":
        terminal.say(f"{story_id} is handed in. The loop checks it once you exit.")
    else:
        terminal.say(f"{story_id} is now {status}.")
    if not own and status == "blocked" and busy == story_id:
        terminal.say("The next run takes its work off the branch, and parks it.")
