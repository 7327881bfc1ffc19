# prd.json: its shape, what makes it valid, and how it is written.
import json
import re
from typing import Any, Literal, NotRequired, TypedDict, TypeGuard, get_args

from .files import DECODER, is_number, to_json
from .refusal import refuse
from .table import TABLE

Status = Literal["todo", "in_progress", "passed", "blocked"]
STATUSES = get_args(Status)


class Story(TypedDict):
    id: str
    title: str
    description: str
    acceptanceCriteria: list[str]
    priority: int
    status: Status
    notes: NotRequired[str]
    dependsOn: NotRequired[list[str]]
    checks: NotRequired[list[str]]
    model: NotRequired[str]
    timeoutSeconds: NotRequired[float]
    milestone: NotRequired[str]
    # Where an imported story came from: `<file>` or `<file>#<old id>`.
    source: NotRequired[str]


class Runner(TypedDict):
    command: str
    args: list[str]
    stdin: NotRequired[bool]


class Settings(TypedDict):
    maxIterations: int
    timeoutSeconds: float
    stuckThreshold: int
    retrySeconds: float
    maxWaitSeconds: float
    budgetUsd: NotRequired[float]
    budgetTokens: NotRequired[int]


class Prd(TypedDict):
    project: str
    branchName: str
    description: str
    runner: Runner
    # Any of its fields may be missing, so it is read through `settings_of`.
    loop: NotRequired[Settings]
    userStories: list[Story]


# A part of the JSON Schema of prd.json. "expected" says it in words, and "least" is a value or a length.
Shape = dict[str, Any]

DEFAULTS: Settings = {
    "maxIterations": 10,
    "timeoutSeconds": 3600,
    "stuckThreshold": 3,
    "retrySeconds": 30,
    "maxWaitSeconds": 21600,
}
EXAMPLE_RUNNER = '"runner": { "command": "claude", "args": ["-p", "{PROMPT}", "--dangerously-skip-permissions"] }'
JSON_TYPES = {"string": "str", "array": "list", "object": "dict", "boolean": "bool"}
DOUBLE_WIDTH = "[\u1100-\u115f\u2e80-\ud7a3\uf900-\ufaff\uff00-\uff60\U00010000-\U0010ffff]"


def fits(value: Any, shape: Shape) -> bool:
    if "enum" in shape:
        return value in shape["enum"]
    if shape["type"] in JSON_TYPES:
        if type(value).__name__ != JSON_TYPES[shape["type"]]:
            return False
        if "pattern" in shape:
            # Python's $ would also match before a final line break.
            return bool(re.search(shape["pattern"].replace("$", r"\Z"), value))
        return "least" not in shape or len(value) >= shape["least"]
    if not is_number(value) or (shape["type"] == "integer" and value % 1):
        return False
    return bool(value >= shape.get("least", 0) and value > shape.get("above", -1))


def shape_problem(value: Any, shape: Shape, where: str) -> str | None:
    if not fits(value, shape):
        return f"{where or 'the document'} must be {shape['expected']}"
    for name in shape.get("required", ()):
        if name not in value:
            return f"{where or 'the document'} is missing required '{name}'"
    for name, inner in shape["properties"].items() if "properties" in shape else ():
        if name in value and (problem := shape_problem(value[name], inner, f"{where}.{name}" if where else name)):
            return problem
    for index, item in enumerate(value) if "items" in shape else ():
        is_named = isinstance(item, dict) and isinstance(item.get("id"), str)
        if problem := shape_problem(item, shape["items"], item["id"] if is_named else f"{where}[{index}]"):
            return problem
    return None


def backlog_problem(stories: list[Story]) -> str | None:
    unordered: dict[str, list[str]] = {}
    for story in stories:
        if story["id"] in unordered:
            return f"two stories have the id {story['id']}"
        unordered[story["id"]] = story.get("dependsOn", [])
    in_progress = [story["id"] for story in stories if story["status"] == "in_progress"]
    if len(in_progress) > 1:
        return f"only one story may be in_progress, and these are: {', '.join(in_progress)}"
    for story_id, needs in unordered.items():
        for other in needs:
            if other not in unordered:
                return f"{story_id} depends on {other}, which does not exist"
    before = -1
    while before != len(unordered):
        before = len(unordered)
        for story_id, needs in list(unordered.items()):
            if unordered.keys().isdisjoint(needs):
                del unordered[story_id]
    return f"a dependency cycle holds up {', '.join(unordered)}" if unordered else None


def is_status(value: object) -> TypeGuard[Status]:
    return value in STATUSES


def parse_prd(text: str) -> Prd:
    try:
        prd: Prd = DECODER.decode(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        refuse(f"prd.json is not valid JSON: {error}", "Fix it, or see git diff prd.json.")
    problem = shape_problem(prd, TABLE["schema"], "") or backlog_problem(prd["userStories"])
    if problem and problem.endswith("'runner'"):
        refuse(f"prd.json: {problem}.", f"Add one, such as {EXAMPLE_RUNNER}")
    if problem:
        refuse(f"prd.json: {problem}.", "Fix it, then run the loop again.")
    return prd


class NumberText(str):
    """A number as it was written, since a float would round some."""


def laid_out(value: object, indent: str = "", label: str = "", comma: str = "") -> str:
    """Short lists stay on one line, as Prettier has them, so that a project's format check stays green."""
    if not value or not isinstance(value, (dict, list)):
        return f"{indent}{label}{value if isinstance(value, NumberText) else to_json(value)}{comma}"
    if isinstance(value, dict):
        brackets, entries = "{}", [(f"{to_json(key)}: ", item) for key, item in value.items()]
    else:
        brackets, entries = "[]", [("", item) for item in value]
        if not any(isinstance(item, (dict, list)) for item in value):
            line = f"{indent}{label}[{', '.join(map(laid_out, value))}]{comma}"
            if len(line if line.isascii() else re.sub(DOUBLE_WIDTH, "..", line)) <= 80:
                return line
    rows = [
        laid_out(item, f"{indent}  ", key, "," if number < len(entries) else "")
        for number, (key, item) in enumerate(entries, 1)
    ]
    return "\n".join([indent + label + brackets[0], *rows, indent + brackets[1] + comma])


def rewrite_story(text: str, changed: Story) -> str:
    """A valid prd.json with a story's new status and notes."""
    prd = json.loads(text, parse_int=NumberText, parse_float=NumberText)
    story = next(story for story in prd["userStories"] if story["id"] == changed["id"])
    story.update({name: value for name, value in changed.items() if name in ("status", "notes")})
    return f"{laid_out(prd)}\n"


def settings_of(prd: Prd) -> Settings:
    return {**DEFAULTS, **prd.get("loop", DEFAULTS)}


def find_story(prd: Prd, story_id: str) -> Story | None:
    return next((story for story in prd["userStories"] if story["id"] == story_id), None)


def with_story(prd: Prd, changed: Story) -> Prd:
    return {**prd, "userStories": [changed if story["id"] == changed["id"] else story for story in prd["userStories"]]}


def with_note(story: Story, note: str) -> Story:
    """Adds a note to those that the story has, unless it is among them."""
    notes = story.get("notes", "")
    if not note or f"\n{note}\n" in f"\n{notes}\n":
        return story
    return {**story, "notes": f"{notes}\n{note}" if notes else note}


def story_text(story: Story) -> str:
    return "\n".join([story["title"], story["description"], *story["acceptanceCriteria"]])
