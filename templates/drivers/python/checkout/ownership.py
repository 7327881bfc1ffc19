# Telling a story's commits from those that a person made, or that were merged in.
import re

from ..core.commits import Identity
from ..core.context import WorkTree
from ..core.git import DIFF_TREE, git, split_lines, split_nul


def committer_for(identity: Identity, story_id: str) -> str:
    """The agent commits under this name. The author stays the user."""
    return f"{identity.name} (ralph {story_id})"


def story_commits(repo: WorkTree, identity: Identity, story_id: str, older: str, newer: str) -> list[str]:
    """
    The story's commits in `older..newer`, newest first. A wrapper may drop the committer's name, so a commit also
    counts if it was made on this branch, and its subject starts with the story's id or ends with it in brackets.
    """
    if older == newer:
        return []
    names_story = re.compile(rf"^(\S+: )?\[?{story_id}\b|\({story_id}\)$", re.ASCII)
    made_here = set(split_lines(git(repo, ["rev-list", "--first-parent", f"{older}..{newer}"])))
    form = ["--topo-order", "--no-show-signature", "--format=%H%x00%cn%x00%ae%x00%s"]
    commits = []
    for line in split_lines(git(repo, ["log", *form, f"{older}..{newer}", "--"])):
        commit, committer, author, subject = line.split("\0", 3)
        is_marked = committer == committer_for(identity, story_id) and author == identity.email
        if is_marked or (commit in made_here and names_story.search(subject)):
            commits.append(commit)
    return commits


def files_changed_by(repo: WorkTree, commits: list[str]) -> set[str]:
    """The files that these commits changed. A merge counts for what neither side had."""
    if not commits:
        return set()
    args = [*DIFF_TREE, "--stdin", "--root", "-c", "--name-only", "--no-commit-id"]
    return set(split_nul(git(repo, args, "".join(f"{commit}\n" for commit in commits))))
