# Gathering the facts about an attempt from the repository. The agent's words prove nothing.
from typing import NamedTuple

from ..core.agent import AgentResult
from ..core.blame import Fault, blame
from ..core.checks import failed_check
from ..core.commits import hash_work
from ..core.context import at
from ..core.ending import Ending
from ..core.files import modified_at
from ..core.git import Change, Tree, changes_between, files_of, in_git_folder
from ..core.journal import file_list
from ..core.paths import BRIEF, only
from ..core.prd import Prd, Story, find_story
from ..core.verdict import CheckResult, Facts, Outcome, is_ready_for_checks, verdict
from ..core.work import describe_nested_repository, is_real_work, is_session_file, name_files
from .checkout import Checkout
from .guard import Claimant, put_back
from .ownership import files_changed_by
from .proof import committed_since, prove, set_aside_leftovers
from .state import StoryState
from .unseen import name_hidden, newly_ignored, note_agents_hidden_changes, warn_of_unpushed_submodules


class Attempt(NamedTuple):
    """How things stood before the agent ran."""

    prd: Prd
    story: Story
    progress: StoryState
    log: str
    commands: list[str]
    timeout_seconds: float
    before: Tree
    work_hash: str


class Judgement(NamedTuple):
    outcome: Outcome
    reason: str
    fault: Fault | None
    # This attempt changed the story's work.
    advanced: bool
    # The story's notes, as the agent left them.
    notes: str | None
    commit: str
    # The story's work, committed or not.
    files: list[str]
    ignored: list[str]
    # Runtime files that the agent forced into git.
    to_untrack: list[str]
    checks: list[CheckResult]
    restored: list[str]
    leftovers: str | None


def story_changes(checkout: Checkout, attempt: Attempt, just_committed: list[Change]) -> list[Change]:
    """What the story has changed since its base, without what others have."""
    base = attempt.progress["base"]
    if base == attempt.before.head:
        return just_committed
    own = {*files_of(just_committed), *files_changed_by(checkout, attempt.progress.get("commits", []))}
    return [change for change in changes_between(checkout, base, checkout.tree.head) if change.file in own]


def holds_only_session_files(checkout: Checkout) -> bool:
    """A CLI may write these as it exits, when the model has no chance left to commit them."""
    work = checkout.tree.work
    last_commit = modified_at(in_git_folder(checkout, "COMMIT_EDITMSG"))
    return bool(work) and all(is_session_file(file) and modified_at(at(checkout, file)) >= last_commit for file in work)


def has_advanced(checkout: Checkout, just_committed: list[Change], changed_drafts: bool) -> bool:
    """A CLI may write its transcript even when it cannot reach its model, so that shows no progress."""
    began = modified_at(at(checkout, BRIEF))
    written = [file for file in checkout.tree.work if changed_drafts and modified_at(at(checkout, file)) >= began]
    return not all(map(is_session_file, only("work", files_of(just_committed)) + written))


def describe_uncommitted(checkout: Checkout, changes: list[Change], hidden: list[str]) -> str | None:
    if checkout.tree.work:
        return f"work was left uncommitted: {name_files(checkout.tree.work)}"
    nested = describe_nested_repository(checkout, changes)
    if nested or not hidden:
        return nested
    why = "assume-unchanged, skip-worktree or in a submodule"
    return f"git overlooks changes to {name_hidden(hidden)} ({why}), so they are in no commit"


def judge(checkout: Checkout, attempt: Attempt, agent: AgentResult) -> Judgement | Ending:
    story, log, before = attempt.story, attempt.log, attempt.before
    restored = put_back(checkout, checkout.snapshot.read(), log, Claimant(checkout.backlog, attempt.prd, story))
    just_committed = committed_since(checkout, before.head)
    if isinstance(just_committed, Ending):
        return just_committed
    claim = find_story(checkout.backlog.load(), story["id"]) or story
    changes = story_changes(checkout, attempt, just_committed)
    committed = only("work", files_of(changes))
    has_work = is_real_work(committed, story) or attempt.progress.get("reopened", False)

    claimed = claim["status"] in ("passed", "blocked")
    changed_drafts = hash_work(checkout, checkout.tree) != attempt.work_hash
    acted = claimed or checkout.tree.head != before.head or bool(restored) or changed_drafts
    advanced = has_advanced(checkout, just_committed, changed_drafts)
    fault = blame(agent.symptoms._replace(acted=acted, claimed=claimed))

    claims_pass = claim["status"] == "passed" and has_work
    session_files = None
    if claims_pass and just_committed and holds_only_session_files(checkout):
        session_files = set_aside_leftovers(checkout, story["id"], "after the agent's last commit")
    hidden = note_agents_hidden_changes(checkout)
    uncommitted = describe_uncommitted(checkout, changes, hidden if claims_pass else [])
    facts = Facts(claim["status"], agent.timed_out, has_work, fault, uncommitted)
    judged = checkout.tree
    ignored = newly_ignored(checkout, before, judged)

    commands = attempt.commands if is_ready_for_checks(facts) else []
    proof = prove(checkout, commands, story["id"], attempt.timeout_seconds, log)
    if isinstance(proof, Ending):
        return proof
    outcome, reason = verdict(
        facts._replace(uncommitted=uncommitted or proof.repair, failed_check=failed_check(proof.checks))
    )
    if outcome == "passed":
        warn_of_unpushed_submodules(checkout, changes)
    return Judgement(
        outcome=outcome,
        reason=reason,
        fault=fault,
        advanced=advanced,
        notes=claim.get("notes"),
        commit=judged.head,
        files=file_list(committed + judged.work),
        ignored=file_list(ignored),
        to_untrack=only("runtime", files_of(just_committed)),
        checks=proof.checks,
        restored=list(dict.fromkeys(restored + proof.restored)),
        leftovers=proof.leftovers or session_files,
    )
