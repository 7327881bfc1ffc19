# Turns an agent's JSON events into readable lines, usage and an error, by a table of rules.
from collections.abc import Callable, Iterable
from typing import Literal, TypedDict

from .blame import Fault
from .files import is_number, parse_json
from .text import filled_lines, one_line, shorten

# The input counts every token, cached or not, and the output includes reasoning.
Figure = Literal["inputTokens", "cachedTokens", "outputTokens", "costUsd"]
# Unknown figures are left out, never written as zero.
Usage = dict[Figure, float]
# Each path holds exactly this value. A path is keys joined by dots, such as `result.usage.input_tokens`.
Conditions = dict[str, str | bool]


class EventRule(TypedDict, total=False):
    """A rule for one JSON line. Every rule that matches applies, in order. Its strings are paths, but for `fault`."""

    when: Conditions
    unless: Conditions
    # Apply the rest of the rule to each item of this list, or each value of this object, that `where` matches.
    each: str
    where: Conditions
    # What the agent says. This, like a `tool`, shows that it is at work, and clears `error`, `fault` and `final`.
    say: str
    # The text comes in pieces, which are joined until a line or another event ends them.
    delta: bool
    # The first of each that holds text is shown.
    tool: list[str]
    detail: list[str]
    # The agent failed. These values are joined by spaces.
    error: list[str]
    # The event says whose fault it is, so the error's words need not.
    fault: Fault
    # When a limit resets, in Unix seconds. A later `tool` clears it.
    resetsAt: str
    # The agent has ended its turn.
    final: bool
    # The numbers are added to the usage. A path that starts with `-` is subtracted.
    usage: dict[Figure, list[str]]
    # The figures are running totals: if `each` has an item, they replace all that was counted before.
    total: bool
    # The figures are one message's, and count only if no others come. This is its id, since a message can repeat.
    perMessage: str


LINES_A_MESSAGE = 8


def value_at(value: object, keys: str) -> object:
    for key in keys.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def matches(value: object, wanted: Conditions) -> bool:
    for keys, expected in wanted.items():
        found = value_at(value, keys)
        if found != expected or type(found) is not type(expected):
            return False
    return True


def applies(rule: EventRule, event: object) -> bool:
    return matches(event, rule["when"]) and not ("unless" in rule and matches(event, rule["unless"]))


def first_text(value: object, paths: Iterable[str]) -> str:
    return next((text for keys in paths if isinstance(text := value_at(value, keys), str) and text), "")


def sum_at(value: object, paths: list[str]) -> float:
    amounts = [(value_at(value, keys.removeprefix("-")), keys.startswith("-")) for keys in paths]
    return sum(-amount if is_negated else amount for amount, is_negated in amounts if is_number(amount))


def words_at(value: object, paths: list[str]) -> str:
    """The numbers, texts and lists of text at these paths."""
    found = [value_at(value, keys) for keys in paths]
    parts = [part for inner in found for part in (inner if isinstance(inner, list) else [inner])]
    texts = [str(part) if is_number(part) else part for part in parts]
    return " ".join(text for text in texts if isinstance(text, str) and text)


class EventReader:
    def __init__(self, rules: list[EventRule], show: Callable[[str], None]) -> None:
        self.rules = rules
        self.show = show
        self.error = ""
        self.fault: Fault | None = None
        self.resets_at: float | None = None
        self.sent_final_event = False
        self.totals: Usage = {}
        self.message_totals: Usage = {}
        self.last_message = ""
        self.pending = ""

    def read(self, line: str) -> bool:
        """Tells whether the line was an event. Any other line is the caller's to show."""
        event = parse_json(line) if line.startswith("{") else None
        return event is not None and self.take(event)

    def take(self, event: object) -> bool:
        rules = [rule for rule in self.rules if applies(rule, event)]
        if not any(rule.get("delta") for rule in rules):
            self.flush()
        for rule in rules:
            found = value_at(event, rule["each"]) if "each" in rule else [event]
            items = list(found.values()) if isinstance(found, dict) else found if isinstance(found, list) else []
            if rule.get("total") and items:
                self.totals = {}
            for item in items:
                if matches(item, rule.get("where", {})):
                    self.note_activity(rule, item)
                    self.note_end(rule, item)
                    self.note_usage(rule, item)
        return bool(rules) or isinstance(value_at(event, "type"), str)

    def flush(self) -> None:
        """Shows text that came in pieces and has not ended its line yet."""
        self.show_text(self.pending)
        self.pending = ""

    def usage(self) -> Usage:
        usage = self.message_totals | self.totals
        if "costUsd" in usage:
            usage["costUsd"] = round(usage["costUsd"], 8)
        return usage

    def show_text(self, text: str) -> None:
        lines = filled_lines(text)
        for line in lines[:LINES_A_MESSAGE]:
            self.show(shorten(line))
        if len(lines) > LINES_A_MESSAGE:
            self.show("...")

    def note_activity(self, rule: EventRule, item: object) -> None:
        said = first_text(item, [rule["say"]]) if "say" in rule else ""
        if said or "tool" in rule:
            self.error, self.fault, self.sent_final_event = "", None, False
        if said:
            text = self.pending + said
            end = text.rfind("\n") + 1 if rule.get("delta") else len(text)
            self.show_text(text[:end])
            self.pending = shorten(text[end:])
        if "tool" in rule:
            detail = one_line(first_text(item, rule.get("detail", ())))
            self.show(shorten(f"> {first_text(item, rule['tool']) or 'tool'}{detail and f': {detail}'}"))
            self.resets_at = None

    def note_end(self, rule: EventRule, item: object) -> None:
        if rule.get("final"):
            self.sent_final_event = True
        if "fault" in rule:
            self.fault = rule["fault"]
        if "resetsAt" in rule and is_number(resets_at := value_at(item, rule["resetsAt"])):
            self.resets_at = resets_at
        if "error" not in rule:
            return
        error = shorten(one_line(words_at(item, rule["error"])), 2000) or self.error or "unknown error"
        if error != self.error:
            self.show(shorten(f"! {error}"))
        self.error = error

    def note_usage(self, rule: EventRule, item: object) -> None:
        if "perMessage" in rule:
            message = first_text(item, [rule["perMessage"]])
            if message and message == self.last_message:
                return
            self.last_message = message
        totals = self.message_totals if "perMessage" in rule else self.totals
        for figure, paths in rule.get("usage", {}).items():
            # A CLI that does not know a figure tends to report zero.
            if (amount := sum_at(item, paths)) > 0:
                totals[figure] = totals.get(figure, 0) + amount
