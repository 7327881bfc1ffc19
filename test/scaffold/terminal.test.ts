// @module-tag slow
import { stripVTControlCharacters } from "node:util";
import { spawn } from "node-pty";
import { describe, expect, test } from "vitest";
import { AMEND, BIN, PLOP, SCAFFOLD, treeOf } from "../support/project.ts";
import { createSandbox, until } from "../support/sandbox.ts";
import { PROJECT_ROOT } from "../support/tools.ts";

const [ENTER, DOWN, CTRL_C, CTRL_D, CLEAR_LINE] = ["\r", "\x1b[B", "\x03", "\x04", "\x15"];

/** Starts a program in a real pseudo-terminal. `on` waits for text that is new since the last keys, then types. */
function openTerminal(context, sandbox, args, cwd = sandbox.root, program = process.execPath) {
  const child = spawn(program, args, { cwd, cols: 200, rows: 50, env: sandbox.env });
  let screen = "";
  let seen = 0;
  let exit: { exitCode: number } | undefined;
  child.onData((data) => {
    screen += data;
  });
  child.onExit((event) => {
    exit = event;
  });
  context.onTestFinished(() => void (exit ?? child.kill()));
  return {
    screen: () => stripVTControlCharacters(screen),
    async on(text, keys) {
      const isShown = () => stripVTControlCharacters(screen.slice(seen)).includes(text);
      await until(() => isShown() || exit, text);
      expect(isShown(), `"${text}" in:\n${screen}`).toBe(true);
      seen = screen.length;
      child.write(keys);
    },
    async exitCode() {
      await until(() => exit, "the generator to exit");
      return exit.exitCode;
    },
  };
}

describe.concurrent("in a real terminal", () => {
  test("a backlog is piped in, and the questions are still asked", async (context) => {
    const sandbox = createSandbox(context);
    const flags = "--agent claude --runtime js --description d --audience a --branch b --project p --method plain";
    const pipe = `echo "- [ ] Walk" | node "$0" --from - --no-checks ${flags}`;
    const terminal = openTerminal(context, sandbox, ["-c", pipe, BIN], sandbox.root, "/bin/sh");
    await terminal.on("Looks good?", `y${ENTER}`);
    expect(await terminal.exitCode(), terminal.screen()).toBe(0);
    expect(sandbox.readJson("prd.json").userStories).toMatchObject([{ title: "Walk", source: "standard input" }]);
  });

  test("plop ralph interviews, takes a pasted list, edits the draft and scaffolds", async (context) => {
    const sandbox = createSandbox(context);
    const terminal = openTerminal(context, sandbox, [PLOP, "ralph", "--dest", sandbox.root], PROJECT_ROOT);
    await terminal.on("Which coding agent?", DOWN);
    await terminal.on("❯ copilot", ENTER);
    await terminal.on("Which runtime", ENTER);
    await terminal.on("to import?", ENTER);
    await terminal.on("What are you building?", ENTER);
    await terminal.on("must not be empty", `A café${ENTER}`);
    await terminal.on("Who is the user?", ENTER);
    await terminal.on("  > ", "Order\r\rPay\r\r");
    await terminal.on('Criteria for "Order"', "A ticket prints\r\r");
    await terminal.on('Criteria for "Pay"', ENTER);
    await terminal.on("Quality check commands", `make test${ENTER}${CTRL_D}`);
    await terminal.on("(ralph/a-cafe)", ENTER);
    await terminal.on("Project name?", ENTER);
    await terminal.on("How should the agent work?", ENTER);
    await terminal.on("Looks good?", `edit${ENTER}`);
    await terminal.on("What should change?", "Pro");
    await terminal.on("❯ Project", ENTER);
    await terminal.on("Project name? repo", `${CLEAR_LINE}Bistro${ENTER}`);
    await terminal.on('"project": "Bistro"', "");
    await until(() => terminal.screen().split('"project": "Bistro"')[1].includes("Looks good?"), "the second draft");
    await terminal.on("", `y${ENTER}`);

    expect(await terminal.exitCode(), terminal.screen()).toBe(0);
    expect(sandbox.readJson("prd.json")).toMatchObject({
      project: "Bistro",
      description: "A café",
      runner: { command: "copilot" },
      userStories: [{ title: "Order", acceptanceCriteria: ["A ticket prints"] }, { title: "Pay" }],
    });
    expect(sandbox.read(".ralph/prompt.md")).toContain("- `make test`");
    expect(terminal.screen()).toContain("npx plop ralph --agent copilot --runtime js --description 'A café'");
  });

  test.for([
    [
      "Ctrl-C at a list, under Plop",
      [PLOP, "--plopfile", `${PROJECT_ROOT}plopfile.mjs`, "ralph"],
      "Which coding",
      CTRL_C,
    ],
    ["Ctrl-C among the stories", [BIN, "--yes", "--description", "d"], "  > ", `One${ENTER}${CTRL_C}`],
    ["Ctrl-D at a question", [BIN, "--yes"], "What are you building?", CTRL_D],
  ])("%s exits 130 and writes nothing", async ([, args, question, keys], context) => {
    const sandbox = createSandbox(context);
    const terminal = openTerminal(context, sandbox, args);
    await terminal.on(question, keys);
    expect(await terminal.exitCode()).toBe(130);
    expect(terminal.screen()).toContain("Interrupted. Nothing was written.");
    expect(treeOf(sandbox.root)).toEqual({});
  });

  test("the conflict question leads to an amend", async (context) => {
    const sandbox = createSandbox(context);
    await sandbox.run("node", [BIN, ...SCAFFOLD]);
    const terminal = openTerminal(context, sandbox, [BIN]);
    await terminal.on("(amend / overwrite / cancel)", `a${ENTER}`);
    await terminal.on("Continue?", `y${ENTER}`);
    await terminal.on("How many", ENTER);
    await terminal.on("Title:", `Undo${ENTER}`);
    await terminal.on("Description:", ENTER);
    await terminal.on("  > ", "It comes back\r\r");
    await terminal.on("Append this story?", `y${ENTER}`);
    expect(await terminal.exitCode()).toBe(0);
    expect(sandbox.readJson("prd.json").userStories[1]).toMatchObject({ id: "US-002", description: "Undo" });
  });
});

test("under Plop with no terminal, both generators work and a failure is reported once", async (context) => {
  const sandbox = createSandbox(context);
  const plop = (...args) => sandbox.run("node", [PLOP, ...args, "--dest", sandbox.root], { cwd: PROJECT_ROOT });
  const unanswered = await plop("ralph");
  expect(unanswered).toMatchObject({ code: 1, stdout: "" });
  expect(unanswered.stderr).toMatch(/^\[ERROR\] There is no terminal[^\n]*\n$/);

  sandbox.write(".ralph/templates/prompt.md.hbs", "Read {{MEMORY_FILE}}.\n");
  const failed = await plop("ralph", ...SCAFFOLD);
  expect(failed.code).toBe(1);
  expect(failed.stderr.match(/Verification failed|Aborted|\n\s+at /g)).toEqual(["Verification failed"]);

  sandbox.write(
    ".ralph/templates/prompt.md.hbs",
    "Read {{MEMORY_FILE}}.\n\n## Quality Requirements\n\n{{QUALITY_CHECKS}}\n",
  );
  expect((await plop("ralph", "--", ...SCAFFOLD)).code).toBe(0);
  expect((await plop("ralph-amend", ...AMEND)).stdout).toContain("Appended 1 story to prd.json (US-002)");
});
