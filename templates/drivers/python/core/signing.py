# Finding out, before an agent starts, whether it will be able to commit.
from .checks import run_quietly
from .context import Context
from .git import empty_tree, try_git
from .programs import Launch
from .refusal import refuse
from .text import indented_text

SIGNING_TIMEOUT_SECONDS = 20


def signs_commits(context: Context) -> bool:
    return try_git(context, ["config", "--type=bool", "commit.gpgSign"]).out == "true"


def refuse_if_signing_fails(context: Context, log: str) -> None:
    """Signs a commit that is on no branch. Like the agent, it has no terminal on which to ask for a passphrase."""
    launch = Launch("git", ["commit-tree", "-S", "-m", "A test of signing", empty_tree(context)])
    result = run_quietly(context, "git commit-tree -S", launch, SIGNING_TIMEOUT_SECONDS, log)
    if result.get("exitCode") == 0 or context.interruption.aborted:
        return
    output = indented_text(result["tail"] or "It timed out.")
    refuse(
        f"Commits here must be signed, and git cannot sign one without a person:\n{output}",
        "Unlock the key for the whole run, or turn signing off here: git config commit.gpgSign false",
    )
