# What must hold of the loop's own files before any agent starts, and which changes belong to them.
import os
import re

from ..core.brief import PATTERNS_HEADING
from ..core.context import Context, WorkTree, at
from ..core.files import read_text, write_file
from ..core.git import Tree, try_git
from ..core.paths import PRD, PROGRESS, RUNTIME_FILES
from ..core.prd import Prd
from ..core.refusal import refuse
from ..core.runner import find_runner, read_prompt, runner_args
from .branch import validate_branch_name

GITIGNORE_LINES = ["", "# ralph runtime files", *RUNTIME_FILES]


def refuse_unless_runnable(context: Context, prd: Prd, model: str | None) -> None:
    """Finds out now what would otherwise fail in the middle of the night."""
    validate_branch_name(context, prd["branchName"])
    find_runner(context, prd["runner"])
    read_prompt(context)
    for story in prd["userStories"]:
        if story["status"] != "passed":
            runner_args(context.terminal, prd["runner"], model or story.get("model"))
    if try_git(context, ["check-ignore", "--quiet", PRD]).ok:
        refuse("git ignores prd.json, and the loop needs it tracked.", "Run: git add --force prd.json")


def with_scaffold_gitignore(repo: WorkTree, tree: Tree) -> Tree:
    """A .gitignore that only gained the ralph lines is part of the scaffold, and no one's work."""
    if ".gitignore" not in tree.work or not os.path.exists(at(repo, ".gitignore")):
        return tree

    def other_lines(text: str) -> list[str]:
        return [line for line in re.split(r"\r?\n", text.removeprefix("\ufeff")) if line not in GITIGNORE_LINES]

    committed = try_git(repo, ["cat-file", "blob", "HEAD:.gitignore"]).out
    if other_lines(read_text(at(repo, ".gitignore"))) != other_lines(committed):
        return tree
    work = [file for file in tree.work if file != ".gitignore"]
    return tree._replace(control=[*tree.control, ".gitignore"], work=work)


def ensure_progress_file(repo: WorkTree) -> None:
    """Git ignores progress.txt, so a fresh clone lacks it."""
    if not os.path.exists(at(repo, PROGRESS)):
        write_file(at(repo, PROGRESS), f"{PATTERNS_HEADING}\n")
