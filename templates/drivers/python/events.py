# Turns an agent's JSON events into readable lines, usage and an error, by a table of rules.
from collections.abc import Callable, Iterable
from typing import TypedDict

from .files import is_number, number_text, parse_json

# Any of inputTokens, cachedTokens, outputTokens and costUsd.
Usage = dict[str, float]


class Rule(TypedDict, total=False):
    """Every string but those that `when` and `where` compare with is a path: keys joined by dots."""

    when: dict[str, str | bool]
    each: str
    where: dict[str, str | bool]
    say: str
    delta: bool
    tool: list[str]
    detail: list[str]
    error: list[str]
    # Its usage replaces the totals so far.
    total: bool
    usage: dict[str, list[str]]


LINE_WIDTH = 200
LINES_A_MESSAGE = 8


def value_at(value: object, keys: str) -> object:
    for key in keys.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def matches(value: object, wanted: dict[str, str | bool]) -> bool:
    for keys, expected in wanted.items():
        found = value_at(value, keys)
        if found != expected or type(found) is not type(expected):
            return False
    return True


def first_text(value: object, paths: Iterable[str]) -> str:
    return next((text for keys in paths if isinstance(text := value_at(value, keys), str) and text), "")


def sum_at(value: object, paths: list[str]) -> float:
    """A path that starts with a minus sign is subtracted."""
    amounts = [(value_at(value, keys.removeprefix("-")), keys.startswith("-")) for keys in paths]
    return sum(-amount if is_negated else amount for amount, is_negated in amounts if is_number(amount))


def shorten(line: str, width: int = LINE_WIDTH) -> str:
    return f"{line[: width - 3]}..." if len(line) > width else line


class EventReader:
    def __init__(self, rules: list[Rule], show: Callable[[str], None]) -> None:
        self.usage: Usage = {}
        self.error = ""
        self.pending = ""
        self.rules = rules
        self.show = show

    def read(self, line: str) -> bool:
        """Tells whether the line was an event. Any other line is the caller's to show."""
        event = parse_json(line) if line.startswith("{") else None
        return event is not None and self.take(event)

    def take(self, event: object) -> bool:
        rules = [rule for rule in self.rules if matches(event, rule["when"])]
        if not any(rule.get("delta") for rule in rules):
            self.flush()
        for rule in rules:
            found = value_at(event, rule["each"]) if "each" in rule else [event]
            items = list(found.values()) if isinstance(found, dict) else found if isinstance(found, list) else []
            if rule.get("total") and items:
                self.usage = {}
            for item in items:
                if matches(item, rule.get("where", {})):
                    self.apply(rule, item)
        return bool(rules) or isinstance(value_at(event, "type"), str)

    def flush(self) -> None:
        """Shows text that came in pieces and has not ended its line yet."""
        self.show_text(self.pending)
        self.pending = ""

    def show_text(self, text: str) -> None:
        lines = [line for line in text.split("\n") if line.strip()]
        for line in lines[:LINES_A_MESSAGE]:
            self.show(shorten(line))
        if len(lines) > LINES_A_MESSAGE:
            self.show("...")

    def apply(self, rule: Rule, item: object) -> None:
        said = first_text(item, [rule["say"]]) if "say" in rule else ""
        if said or "tool" in rule:
            self.error = ""
        if said:
            text = self.pending + said
            end = text.rfind("\n") + 1 if rule.get("delta") else len(text)
            self.show_text(text[:end])
            self.pending = shorten(text[end:])
        if "tool" in rule:
            detail = first_text(item, rule.get("detail", ())).replace("\n", " ")
            self.show(shorten(f"> {first_text(item, rule['tool']) or 'tool'}{detail and f': {detail}'}"))
        if "error" in rule:
            values = [value_at(item, keys) for keys in rule["error"]]
            parts = [number_text(value) if is_number(value) else value for value in values]
            words = " ".join(part for part in parts if isinstance(part, str) and part)
            error = shorten(words.replace("\n", " ") or "unknown error", 2000)
            if error != self.error:
                self.show(shorten(f"! {error}"))
            self.error = error
        for figure, paths in rule.get("usage", {}).items():
            # A CLI that does not know a figure tends to report zero.
            if (amount := sum_at(item, paths)) > 0:
                self.usage[figure] = self.usage.get(figure, 0) + amount
