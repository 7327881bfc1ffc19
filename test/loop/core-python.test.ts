import { expect, test } from "vitest";
import { CORE_CASES } from "./core-cases.ts";
import { withDriver } from "./python.ts";

// Where the driver asks for a named tuple, its fields are in snake_case. What is read from JSON keeps its keys.
const PLAY = `from typing import get_type_hints

def snake_case(name):
    return re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name)

def camel_case(name):
    return re.sub("_(.)", lambda letter: letter[1].upper(), name)

def to_python(value, kind):
    if not hasattr(kind, "_fields"):
        return value
    kinds = get_type_hints(kind, globals())
    return kind(**{snake_case(name): to_python(inner, kinds[snake_case(name)]) for name, inner in value.items()})

def play(function, args):
    value = function(*map(to_python, args, get_type_hints(function, globals()).values()))
    return {camel_case(name): inner for name, inner in value._asdict().items()} if isinstance(value, tuple) else value

result = {
    name: [[row, play(globals()[snake_case(name)], args)] for row, args, _ in rows] for name, rows in given.items()
}`;

test("every row of the table holds in Python", async (context) => {
  const played = await withDriver(context).execute(PLAY, CORE_CASES);
  for (const [name, rows] of Object.entries(CORE_CASES)) {
    expect.soft(played[name], name).toEqual(rows.map(([row, , result]) => [row, result]));
  }
});

test("two contexts live in one process, and interrupting one leaves the other alone", async (context) => {
  const { execute, read } = withDriver(context);
  const exitCodes = await execute(`from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

def start(name):
    os.mkdir(name)
    env = {**os.environ, "NAME": name}
    context = Context(os.path.abspath(name), env, "", "one-run", "", Mock(), Interruption(), Mock())
    check = "echo $NAME >name; until [ -e go ]; do sleep 0.05; done"
    return context, pool.submit(run_checks, context, [check], 600, "log")

with ThreadPoolExecutor() as pool:
    (first, interrupted), (_, spared) = start("first"), start("second")
    assert wait_until(120, lambda: bool(read_text("first/name") and read_text("second/name")))
    first.interruption.abort(signal.SIGINT)
    interrupted.result()
    write_file("second/go", "")
    result = [[check["exitCode"] for check in checks.result()] for checks in (interrupted, spared)]`);
  expect(exitCodes).toEqual([[], [0]]);
  expect([read("first/name"), read("second/name")]).toEqual(["first\n", "second\n"]);
});
