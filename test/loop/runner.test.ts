// @module-tag slow
import { expect } from "vitest";
import { promptWith } from "../support/loop.ts";
import { expectExit, scenario } from "./scenario.ts";

const runner = (args, fields) => ({ prd: { runner: { command: "agent", args, ...fields } } });
const PROMPT = `\ufeffSay "hi" $HOME \`x\` $& \\ é\r\n{PROMPT}\n${promptWith([])}\n\n`;

scenario(
  "sentinels become the prompt, byte for byte, and its path",
  { ...runner(["{PROMPT}", "x{PROMPT}", "a b\nc", "*", "{PROMPT_FILE}"]), prompt: PROMPT, otherHost: true },
  async (night) => {
    expectExit(await night.drive(), 0);
    expect(night.argsOf(1)).toEqual([PROMPT, "x{PROMPT}", "a b\nc", "*", night.path(".ralph/prompt.md")]);
  },
);

scenario("with no sentinel the prompt is appended, with a warning", runner(["run"]), async (night) => {
  expect((await night.drive()).stderr).toContain("no {PROMPT} sentinel");
  expect(night.argsOf(1)).toEqual(["run", night.read(".ralph/prompt.md")]);
});

scenario(
  "runner.stdin sends the prompt on stdin",
  { ...runner(["run"], { stdin: true }), prompt: PROMPT, moves: ['cat >"$STAGE/stdin"; finish'] },
  async (night) => {
    expectExit(await night.drive(), 0);
    expect([night.argsOf(1), night.staged("stdin")]).toEqual([["run"], PROMPT]);
  },
);

scenario(
  "a 200 KB prompt, or one that looks like a flag, becomes a pointer",
  { stories: 2, prompt: `${"word ".repeat(40_000)}\n${promptWith(["true"])}` },
  async (night) => {
    expectExit(await night.drive("1"), 1, "check ok: true");
    night.write(".ralph/prompt.md", "- a list first\n");
    expectExit(await night.drive(), 0);
    for (const call of [1, 2]) expect(night.argsOf(call)).toEqual(["-p", "Read .ralph/prompt.md and do what it says."]);
  },
);

const WITH_MODELS = ["--model", "a", "-m", "b", "--model=c", "-m=d", "--keep", "{PROMPT_FILE}"];

scenario(
  "--model, else the story's model, strips and appends",
  { ...runner(WITH_MODELS), stories: [{}, { model: "own" }, { model: "own" }, {}] },
  async (night) => {
    const file = night.path(".ralph/prompt.md");
    await night.drive("2");
    await night.drive("--model", "x y", "1");
    await night.drive("1", "--model=z");
    expect(night.argsOf(1)).toEqual([...WITH_MODELS.slice(0, -1), file]);
    expect([2, 3, 4].map(night.argsOf)).toEqual(["own", "x y", "z"].map((model) => ["--keep", file, "--model", model]));
  },
);

scenario(
  "amp keeps its -m, which names no model",
  runner(["-m", "high", "{PROMPT_FILE}"], { command: "amp" }),
  async (night) => {
    night.addProgram("amp", 'exec agent "$@"');
    expectExit(await night.drive("--model", "a:b"), 0);
    expect(night.argsOf(1)).toEqual(["-m", "high", night.path(".ralph/prompt.md"), "--model", "a:b"]);
  },
);

scenario(
  "a dangling --model is an error before any start",
  { ...runner(["{PROMPT}", "-m"]), stories: 2 },
  async (night) => {
    expectExit(await night.drive("--model", "x"), 1, "dangling -m");
    night.editPrd((prd) => Object.assign(prd.userStories[1], { model: "own" }));
    expectExit(await night.drive(), 1, "dangling -m");
    expect([night.calls(), night.git("branch", "--show-current")]).toEqual([0, "main"]);
  },
);

scenario(
  "a runner that is not installed stops the run, with its install hint",
  runner(["{PROMPT}"], { command: "codex" }),
  async (night) => {
    expectExit(await night.drive(), 1, "codex is not on PATH", "npm install -g @openai/codex");
    expect(night.git("branch", "--show-current")).toBe("main");
  },
);

scenario(
  "a preset's trap is told when it applies",
  { ...runner(["{PROMPT}"], { command: "cn" }), stories: 2 },
  async (night) => {
    night.addProgram("cn", 'exec agent "$@"');
    expect((await night.drive("1")).stderr).not.toContain("ignores --model");
    expect((await night.drive("--model", "x")).stderr).toContain("ignores --model");
  },
);

scenario(
  "the agent and the checks get the user's environment, from any folder",
  {
    otherHost: true,
    checks: ['env >"$STAGE/check-env"'],
    moves: ['env >"$STAGE/env"; pwd >"$STAGE/cwd"; finish'],
  },
  async (night) => {
    night.write(".env", "SECRET_KEY=from-the-project\n");
    night.write("sub/file", "");
    night.commitAll("Add a folder");
    night.write("sub/.env", "SECRET_KEY=from-the-folder\nEXPORTED=too\n");
    night.env.EXPORTED = "too";
    night.commitAll("Add its settings");
    const args = [...night.command.slice(1, -1), `../${night.command.at(-1)}`];
    expectExit(await night.run(night.command[0], args, { cwd: night.path("sub") }), 0);
    expect(night.staged("cwd")).toBe(`${night.root}\n`);
    const own = ["RALPH_STORY_ID=US-001", `RALPH_BRIEF=${night.path(".ralph/runs/brief.md")}`];
    expect(night.staged("env").split("\n")).toEqual(expect.arrayContaining(own));
    for (const env of [night.staged("env"), night.staged("check-env")]) {
      expect(env.split("\n")).toEqual(expect.arrayContaining([`PATH=${night.bin}`, "LANG=C.UTF-8", "EXPORTED=too"]));
      expect(env).not.toMatch(/SECRET_KEY|VIRTUAL_ENV|LC_ALL|GIT_INDEX_FILE/);
    }
  },
);
