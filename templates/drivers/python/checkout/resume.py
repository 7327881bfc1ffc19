# Picking up the story that an earlier run left, after whatever a person has done since.
from ..core.decide import ready_stories
from ..core.git import git, is_ancestor, try_git
from ..core.prd import Prd, Story, find_story
from .checkout import Checkout, look_at_tree
from .ownership import picked_back_commit, rebased_commits
from .parking import describe_parking, set_aside
from .recovery import close_iteration, commit_control_files
from .state import StoryState


def fresh_story_state(story: Story | StoryState, head: str) -> StoryState:
    return {"id": story["id"], "title": story["title"], "attempts": 0, "base": head, "commits": []}


def follow_history(checkout: Checkout, story: StoryState) -> StoryState:
    """After a rebase the story's commits have new names. After a reset or on a new branch they are gone."""
    head, left = checkout.tree.head, checkout.state.current.get("left")
    if is_ancestor(checkout, left["head"] if left else story["base"], head):
        return story if story.get("commits") else {**story, "base": head}
    base_exists = try_git(checkout, ["cat-file", "-e", story["base"]]).ok
    commits = rebased_commits(checkout, story.get("commits", []), story["base"], head) if base_exists else []
    if not commits:
        return fresh_story_state(story, head)
    return {**story, "commits": commits, "base": git(checkout, ["rev-parse", f"{commits[-1]}^"])}


def is_still_next(prd: Prd, story: StoryState) -> bool:
    """A new title on a story in progress is an edit. On any other it is a new backlog that uses the id again."""
    first = next(iter(ready_stories(prd["userStories"])), None)
    if not first or first["id"] != story["id"]:
        return False
    return first["title"] == story["title"] or first["status"] == "in_progress"


def park_left_story(checkout: Checkout, left: StoryState) -> None:
    """The story was blocked, removed or overtaken by hand. Its unproven work must not break the next one."""
    story_id, commits = left["id"], left.get("commits", [])
    if not commits and not checkout.tree.work:
        return
    parked = set_aside(checkout, "parked", story_id, left["base"], commits)
    for line in describe_parking(story_id, parked):
        checkout.terminal.say(line, "yellow")
    story = find_story(checkout.backlog.load(), story_id)
    if not parked.ref or not story or story["title"] != left["title"]:
        return
    checkout.backlog.set_status(story_id, story["status"], f"Its work is parked at {parked.ref}")
    look_at_tree(checkout)
    commit_control_files(checkout, f"note where the work of {story_id} is")


def resume_story(checkout: Checkout, prd: Prd) -> None:
    saved = checkout.state.current.get("story")
    if not saved:
        return
    story = follow_history(checkout, saved)
    now = find_story(prd, story["id"])
    if now and is_still_next(prd, story):
        retitled: StoryState = {**story, "title": now["title"], "attempts": 0, "feedback": None}
        close_iteration(checkout, {"story": story if now["title"] == story["title"] else retitled})
        return
    # A person who marks a story passed vouches for its work.
    if not now or now["status"] != "passed":
        park_left_story(checkout, story)
    close_iteration(checkout, {"story": None})


def adopt_picked_back_work(checkout: Checkout, story: Story) -> None:
    """Parked work that is back on the branch is the story's again: it counts for a pass, and is parked on a block."""
    was_parked = f"refs/ralph/parked/{story['id']}-" in story.get("notes", "")
    commit = picked_back_commit(checkout, story["id"]) if was_parked else None
    begun = checkout.state.current.get("story") or fresh_story_state(story, checkout.tree.head)
    commits = begun.get("commits", [])
    if not commit or commit in commits:
        return
    base = begun["base"] if commits else git(checkout, ["rev-parse", f"{commit}^"])
    checkout.state.save({"story": {**begun, "base": base, "commits": [commit, *commits]}})
