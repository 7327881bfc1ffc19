# .ralph/runs/brief.md: all that the agent needs of the backlog, at a size that does not grow with it.
from .files import read_text, write_file
from .paths import BRIEF, RULES
from .prd import Prd, Story, settings_of
from .state import Effort, run
from .terminal import indented


def write_brief(prd: Prd, story: Story, effort: Effort, uncommitted: list[str]) -> None:
    rules = read_text(RULES).strip()
    checks, notes, source = story.get("checks"), story.get("notes"), story.get("source")
    feedback, were_failing = effort.get("feedback"), run.checks_were_failing
    sections = [
        f"# {prd['project']}",
        prd["description"],
        f"## {story['id']}: {story['title']}",
        story["description"] != story["title"] and story["description"],
        "\n- ".join(["Acceptance criteria:", *story["acceptanceCriteria"]]),
        checks and f"These commands must also pass:\n{indented(checks, None)}",
        notes and f"Notes: {notes}",
        source and f"This story comes from {source}. Read that document for constraints and non-goals.",
        f"## Attempt {effort['attempts'] + 1} of {settings_of(prd)['stuckThreshold']}",
        feedback and f"The last attempt failed: {feedback}",
        uncommitted and f"Work on this story is uncommitted. Finish and commit it:\n{indented(uncommitted)}",
        were_failing and "The checks were already failing when this run began. They must pass for this story to.",
        rules and f"## Project rules\n\n{rules}",
    ]
    write_file(BRIEF, "\n\n".join(str(section) for section in sections if section) + "\n")
