# Counting what the agent reports against the budgets, and the summary at the end of a run.
from .decide import Tally
from .ending import Ending
from .events import Usage
from .prd import Settings, Story
from .terminal import Terminal
from .text import duration


def tokens_in(usage: Usage) -> float:
    return usage.get("inputTokens", 0) + usage.get("outputTokens", 0)


def count_usage(tally: Tally, usage: Usage) -> Tally:
    return tally._replace(tokens=tally.tokens + tokens_in(usage), cost_usd=tally.cost_usd + usage.get("costUsd", 0))


def warn_of_blind_budget(terminal: Terminal, settings: Settings, usage: Usage) -> None:
    if "budgetUsd" in settings and not usage.get("costUsd"):
        terminal.warn("The agent reported no cost, so loop.budgetUsd cannot stop this run.")
    if "budgetTokens" in settings and not tokens_in(usage):
        terminal.warn("The agent reported no tokens, so loop.budgetTokens cannot stop this run.")


def summarize(terminal: Terminal, ending: Ending, stories: list[Story], tally: Tally, seconds: float) -> None:
    """`stories` is empty if the backlog can no longer be read."""
    tell = terminal.complain if ending.exit_code else terminal.say
    statuses = [story["status"] for story in stories]
    passed, blocked = statuses.count("passed"), statuses.count("blocked")
    iterations = f"{tally.iterations} iteration{'' if tally.iterations == 1 else 's'}"
    tokens = f"{tally.tokens:.0f} tokens" if tally.tokens else "tokens unknown"
    cost = f"${tally.cost_usd:.{4 if tally.cost_usd < 0.01 else 2}f}" if tally.cost_usd else "cost unknown"

    tell(f"\n{ending.message}", "red" if ending.exit_code else "green")
    if stories:
        terminal.say(f"  Stories: {passed} passed, {blocked} blocked, {len(stories) - passed - blocked} left")
    terminal.say(f"  This run: {iterations}, {duration(seconds)}, {tokens}, {cost}")
    tell(f"Next: {ending.next}")
