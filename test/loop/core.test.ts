import * as fs from "node:fs";
import conventional from "@commitlint/config-conventional";
import lint from "@commitlint/lint";
import { describe, expect, test } from "vitest";
import { blame } from "../../helpers/core/blame.ts";
import { runChecks } from "../../helpers/core/checks.ts";
import { pauseThread } from "../../helpers/core/clock.ts";
import { countIteration, decide, decideRetry } from "../../helpers/core/decide.ts";
import { modifiedAt } from "../../helpers/core/files.ts";
import { Lock } from "../../helpers/core/lock.ts";
import { secondsUntilReset } from "../../helpers/core/reset.ts";
import { verdict } from "../../helpers/core/verdict.ts";
import { isSessionFile, namesStory } from "../../helpers/core/work.ts";
import { shapeOf } from "../../templates/drivers/shape.ts";
import { openRepo } from "../../templates/drivers/typescript/core/git.ts";
import { createSandbox, until } from "../support/sandbox.ts";
import { CORE_CASES } from "./core-cases.ts";

const FUNCTIONS = { decide, countIteration, decideRetry, verdict, blame, secondsUntilReset, namesStory, isSessionFile };

describe.for(Object.keys(CORE_CASES))("%s in TypeScript", (name) => {
  test.for(CORE_CASES[name])("%s", ([, args, result]) => {
    const withoutNulls = JSON.parse(JSON.stringify(args), (_, value) => value ?? undefined);
    expect(FUNCTIONS[name](...withoutNulls) ?? null).toEqual(result);
  });
});

test("two contexts live in one process, and interrupting one leaves the other alone", async (context) => {
  const [first, second] = ["first", "second"].map((name) => {
    const sandbox = createSandbox(context);
    const [controller, lines] = [new AbortController(), []];
    const terminal = { print: (line) => lines.push(line), tick() {} };
    const repo = openRepo({ root: sandbox.root, env: { ...sandbox.env, NAME: name } });
    const own = { ...repo, runId: "one-run", terminal, interruption: controller.signal, onChild() {} };
    const check = "echo $NAME >name; until [ -e go ]; do sleep 0.05; done";
    return { sandbox, controller, lines, results: runChecks(own, [check], 600, "log") };
  });
  await until(() => first.sandbox.exists("name") && second.sandbox.exists("name"), "both checks");
  first.controller.abort();
  expect(await first.results).toEqual([]);
  second.sandbox.write("go", "");
  expect(await second.results).toMatchObject([{ exitCode: 0 }]);
  expect([first, second].map(({ sandbox, lines }) => [sandbox.read("name"), lines.length])).toEqual([
    ["first\n", 0],
    ["second\n", 1],
  ]);
});

test("the lock's heartbeat goes on while the loop's thread is held up", async (context) => {
  const sandbox = createSandbox(context);
  sandbox.write(".ralph/prompt.md", "");
  const lock = new Lock(openRepo(sandbox), "one-run", { heartbeatSeconds: 0.05 });
  await lock.take({});
  context.onTestFinished(() => lock.release());
  const file = sandbox.path(".ralph/.lock");
  fs.utimesSync(file, 0, 0);
  for (let naps = 0; naps < 1000 && !modifiedAt(file); naps++) pauseThread(20);
  expect(modifiedAt(file)).toBeGreaterThan(0);
});

test.for([
  [{ type: "object", properties: { a: { type: "string", maxLength: 3 } } }, "maxLength at #/a"],
  [{ type: "object", additionalProperties: false }, "additionalProperties"],
  [{ type: "array", items: { type: "string", pattern: "a", minLength: 2 } }, "minLength at #/items"],
  [{ type: ["string", "null"] }, "type"],
  [{ $ref: "#/definitions/a", minimum: 1, definitions: { a: { type: "number" } } }, "minimum"],
  [{ $ref: "#/definitions/b" }, "does not define"],
])("the schema reducer refuses %j", ([schema, words]) => {
  expect(() => shapeOf(schema)).toThrow(words);
});

test("the prompt's default subject and every commit that the drivers made in a scenario pass stock commitlint", async () => {
  const read = (path) => fs.readFileSync(new URL(path, import.meta.url), "utf8");
  const records = fs.readdirSync(new URL("expected", import.meta.url)).map((name) => read(`expected/${name}`));
  const subjects = new Set(records.join("").match(/chore\(ralph\): [^(]*(?= \()/g));
  expect(subjects.size).toBeGreaterThan(10);
  subjects.add(/The default is `(.*?)`/.exec(read("../../templates/prompt.md.hbs"))[1].replace("<id>", "US-001"));
  for (const subject of subjects) expect((await lint(subject, conventional.rules)).errors, subject).toEqual([]);
  expect((await lint("feat: US-001 - Add it", conventional.rules)).valid).toBe(false);
});
