# Telling a story's commits from those that a person made, or that were merged in.
import re
import time

from ..core.commits import Identity
from ..core.context import WorkTree
from ..core.git import DIFF_TREE, git, split_lines, split_nul

# The time zone of the agent's commit dates, which no place has. A mark in the committer's name would be in sign-offs.
AGENTS_ZONE = "+0001"


def agents_commit_date() -> str:
    """The agent commits with this date. The author's date stays true."""
    return f"@{int(time.time())} {AGENTS_ZONE}"


def names_story(subject: str, story_id: str) -> bool:
    """The subject starts with the story's id, has it as its scope, or ends with it in brackets."""
    pattern = rf"^(\S+: )?\[?{story_id}\b|^\w+\({story_id}\)|[(\[]{story_id}[)\]]\.?$"
    return bool(re.search(pattern, subject, re.ASCII))


def list_commits(repo: WorkTree, fields: list[str], revisions: list[str]) -> list[list[str]]:
    """Each commit as its hash and then these fields of git's, newest first."""
    form = "--format=" + "%x00".join(["%H", *fields])
    log = git(repo, ["log", "--topo-order", "--no-show-signature", form, *revisions, "--"])
    return [line.split("\0", len(fields)) for line in split_lines(log)]


def story_commits(repo: WorkTree, identity: Identity, story_id: str, older: str, newer: str) -> list[str]:
    """
    The story's commits in `older..newer`, newest first. Earlier releases marked them in the committer's name. If none
    has a mark, a wrapper may have dropped it. Then those count that were made on this branch, and whose subject names
    the story.
    """
    if older == newer:
        return []

    def by_user(field: str, *flags: str) -> list[tuple[str, str]]:
        rows = list_commits(repo, ["%ae", field], [*flags, f"{older}..{newer}"])
        return [(commit, value) for commit, author, value in rows if author == identity.email]

    marked = [
        commit
        for commit, committer in by_user("%cn %ci")
        if committer.endswith(AGENTS_ZONE) or f"(ralph {story_id})" in committer
    ]
    return marked or [commit for commit, subject in by_user("%s", "--first-parent") if names_story(subject, story_id)]


def rebased_commits(repo: WorkTree, commits: list[str], older: str, newer: str) -> list[str]:
    """What `commits` have become in `older..newer`. A rebase keeps a commit's author, its time and its subject."""
    if not commits:
        return []
    kept = ["%ae %at %s"]
    known = {key for _, key in list_commits(repo, kept, ["--no-walk", "--ignore-missing", *commits])}
    return [commit for commit, key in list_commits(repo, kept, [f"{older}..{newer}"]) if key in known]


def picked_back_commit(repo: WorkTree, story_id: str) -> str | None:
    """
    The commit by which a person has cherry-picked the story's parked work onto the branch, unless the story has been
    worked on since.
    """
    steps = rf"^chore\(ralph\): (record|(bring back|set aside|note where) the work of) {story_id}( |$)"
    [(commit, subject)] = list_commits(repo, ["%s"], ["-1", "-E", f"--grep={steps}", "HEAD"]) or [["", ""]]
    if subject != f"chore(ralph): bring back the work of {story_id}":
        return None
    was_worked_on = any(
        (date.endswith(AGENTS_ZONE) and names_story(later, story_id)) or committer.endswith(f"(ralph {story_id})")
        for _, date, committer, later in list_commits(repo, ["%ci", "%cn", "%s"], [f"{commit}..HEAD"])
    )
    return None if was_worked_on else commit


def files_changed_by(repo: WorkTree, commits: list[str]) -> set[str]:
    """The files that these commits changed. A merge counts for what neither side had."""
    if not commits:
        return set()
    args = [*DIFF_TREE, "--stdin", "--root", "-c", "--name-only", "--no-commit-id"]
    return set(split_nul(git(repo, args, "".join(f"{commit}\n" for commit in commits))))
