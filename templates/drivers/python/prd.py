# Reading, validating and writing prd.json, and picking the next story.
import os
import re
from typing import Any, NotRequired, TypedDict

from .ending import refuse
from .files import DECODER, decode, is_number, make_runs_folder, number_text, read_bytes, replace_file, to_json
from .paths import PRD
from .table import TABLE


class Story(TypedDict):
    id: str
    title: str
    description: str
    acceptanceCriteria: list[str]
    priority: int
    status: str
    notes: NotRequired[str]
    dependsOn: NotRequired[list[str]]
    checks: NotRequired[list[str]]
    model: NotRequired[str]
    timeoutSeconds: NotRequired[float]
    source: NotRequired[str]


class Runner(TypedDict):
    command: str
    args: list[str]
    stdin: NotRequired[bool]


class Prd(TypedDict):
    project: str
    branchName: str
    description: str
    runner: Runner
    loop: NotRequired[dict[str, float]]
    userStories: list[Story]


# A part of the JSON Schema of prd.json. "expected" says it in words, and "least" is a value or a length.
Shape = dict[str, Any]

STATUSES = ["todo", "in_progress", "passed", "blocked"]
DEFAULTS = {
    "maxIterations": 10,
    "timeoutSeconds": 3600,
    "stuckThreshold": 3,
    "retrySeconds": 30,
    "maxWaitSeconds": 21600,
}
EXAMPLE_RUNNER = '"runner": { "command": "claude", "args": ["-p", "{PROMPT}", "--dangerously-skip-permissions"] }'
JSON_TYPES = {"string": "str", "array": "list", "object": "dict", "boolean": "bool"}
DOUBLE_WIDTH = "[\u1100-\u115f\u2e80-\ud7a3\uf900-\ufaff\uff00-\uff60\U00010000-\U0010ffff]"

# The last content that was found valid, so that an iteration need not validate the backlog again.
trusted: tuple[bytes, Prd] | None = None


def trust(data: bytes, prd: Prd) -> Prd:
    global trusted
    trusted = (data, prd)
    return prd


def load_prd() -> Prd:
    data = read_bytes(PRD)
    if data is None:
        refuse("There is no prd.json.", "Bring it back with git, or run plop-ralph.")
    if trusted and trusted[0] == data:
        return trusted[1]
    try:
        prd = DECODER.decode(decode(data).removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        refuse(f"prd.json is not valid JSON: {error}", "Mend it, or see git diff prd.json.")
    if problem := shape_problem(prd, TABLE["schema"], "") or backlog_problem(prd["userStories"]):
        if problem.endswith("'runner'"):
            refuse(f"prd.json: {problem}.", f"Add one, such as {EXAMPLE_RUNNER}")
        refuse(f"prd.json: {problem}.", "Mend it, then run the loop again.")
    return trust(data, prd)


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


def key_rank(key: str) -> int:
    """JavaScript writes the keys that could index a list first, and in order."""
    return min(int(key), 2**32 - 1) if key.isdigit() and re.fullmatch("0|[1-9][0-9]{0,9}", key) else 2**32 - 1


def laid_out(value: object, indent: str = "", label: str = "", comma: str = "") -> str:
    """Short lists stay on one line, as Prettier has them, so that a project's format check stays green."""
    if not value or not isinstance(value, (dict, list)):
        return f"{indent}{label}{number_text(value) if isinstance(value, float) else to_json(value)}{comma}"
    if isinstance(value, dict):
        brackets, entries = "{}", [(f"{to_json(key)}: ", value[key]) for key in sorted(value, key=key_rank)]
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


def save_prd(prd: Prd) -> None:
    data = f"{laid_out(prd)}\n".encode()
    make_runs_folder()
    replace_file(PRD, data, os.stat(PRD).st_mode if os.path.exists(PRD) else 0o666)
    trust(data, prd)


def settings_of(prd: Prd) -> dict[str, float]:
    return {**DEFAULTS, **prd.get("loop", {})}


def find_story(prd: Prd, story_id: str) -> Story | None:
    return next((story for story in prd["userStories"] if story["id"] == story_id), None)


def with_story(prd: Prd, changed: Story) -> Prd:
    return {**prd, "userStories": [changed if story["id"] == changed["id"] else story for story in prd["userStories"]]}


def set_status(story_id: str, status: str, note: str = "") -> None:
    """Sets a story's status. A note is added to the notes that it has."""
    prd = load_prd()
    story = find_story(prd, story_id) or refuse(f"prd.json has no story {story_id}.", "Check the id.")
    changed: Story = {**story, "status": status}
    notes = story.get("notes", "")
    if note and f"\n{note}\n" not in f"\n{notes}\n":
        changed["notes"] = f"{notes}\n{note}" if notes else note
    if changed != story:
        save_prd(with_story(prd, changed))


def pick_story(prd: Prd) -> Story | None:
    passed = {story["id"] for story in prd["userStories"] if story["status"] == "passed"}
    best = None
    for story in prd["userStories"]:
        if story["status"] == "in_progress":
            return story
        is_sooner = story["status"] == "todo" and (best is None or story["priority"] < best["priority"])
        if is_sooner and passed.issuperset(story.get("dependsOn", ())):
            best = story
    return best
