import { expect, test } from "vitest";
import { readPrompt } from "../../helpers/scaffold/prompt/index.ts";
import { Interrupted } from "../../helpers/terminal/terminal.ts";
import { BIN, createProject } from "../support/project.ts";
import { ENTER } from "../support/scripted-prompter.ts";
import { requireTools } from "../support/tools.ts";

const ALL_ANSWERED = [
  ..."--agent claude --runtime js --description Shop --audience Cooks --check lint --check unit".split(" "),
  ..."--branch b --project p --method plain --story One --story Two --criterion c --story Three".split(" "),
];
const APPROVE = [/Looks good/, "y"];
const edit = (entry, ...answers) => [[/Looks good/, "edit"], [/What should change\?/, entry], ...answers];

test("the questions come one at a time, with prefills, and a bad answer is asked again", async (context) => {
  const project = createProject(context);
  project.write("package.json", '{ "name": "shop", "scripts": { "test": "t" } }');
  project.write("README.md", "A tea shop.");
  const { stdout } = await project.ralph(
    [],
    [
      [/Which coding agent/, "gemini"],
      [/Which runtime/, ENTER],
      [/to import/, ENTER],
      [/What are you building/, ENTER],
      [/Who is the user/, "For tea drinkers."],
      [/Minimum success criteria/, []],
      [/at least one story/, ["Browse", "Pay"]],
      [/Criteria for "Browse"/, ["Teas are listed", "With prices"]],
      [/Criteria for "Pay"/, []],
      [/Use these checks/, ENTER],
      [/Branch name/, "no spaces"],
      [/Branch name/, ENTER],
      [/Project name/, ENTER],
      [/How should the agent work/, "tdd"],
      [/Looks good/, ENTER],
      [/Looks good/, "YES"],
    ],
  );
  expect(stdout).toContain("> is not a branch name that git accepts");
  expect(project.prd()).toMatchObject({
    project: "shop",
    branchName: "ralph/a-tea-shop",
    description: "A tea shop. For tea drinkers.",
    runner: { command: "gemini" },
    userStories: [{ acceptanceCriteria: ["Teas are listed", "With prices"] }, { acceptanceCriteria: ["Pay"] }],
  });
  expect(readPrompt(project.read(".ralph/prompt.md"))).toMatchObject({ checks: ["npm test"], method: "tdd" });
});

test("every answer can be changed from the draft", async (context) => {
  const project = createProject(context);
  const { stderr } = await project.ralph(ALL_ANSWERED, [
    ...edit("Agent", [/Which coding/, "custom"], [/Its command/, "bot 'open"], [/Its command/, "bot -p {PROMPT}"]),
    ...edit("Runtime", [/Which runtime/, "ts"]),
    ...edit("Description", [/building/, "Tea shop!"]),
    ...edit("Audience", [/Who is/, ""]),
    ...edit("Checks", [/Check 1/, ""], [/Check 2/, ENTER], [/Any more/, ["e2e"]]),
    ...edit("Branch", [/Branch/, "tea"]),
    ...edit("Project", [/Project/, "Tea"]),
    ...edit("Method", [/work/, "tdd"]),
    ...edit("Roles", [/points of view/, "y"]),
    ...edit("Iterations", [/Iterations/, "30"]),
    ...edit("Cost budget", [/dollars/, "lots"], [/dollars/, "2.5"]),
    ...edit("Token budget", [/tokens/, "9"]),
    ...edit("Token budget: 9", [/tokens/, ""]),
    ...edit("Nothing"),
    APPROVE,
  ]);
  const { userStories: _, ...settings } = project.prd();
  expect(settings).toEqual({
    project: "Tea",
    branchName: "tea",
    description: "Tea shop!",
    runner: { command: "bot", args: ["-p", "{PROMPT}"] },
    loop: { maxIterations: 30, budgetUsd: 2.5 },
  });
  expect(readPrompt(project.read(".ralph/prompt.md"))).toMatchObject({
    checks: ["unit", "e2e"],
    method: "tdd",
    roles: true,
  });
  expect(project.exists(".ralph/ralph.ts")).toBe(true);
  expect(stderr).toMatch(/bot is not on PATH.*bun is not on PATH/s);
});

test("a preset chosen in the edit menu replaces a custom command", async (context) => {
  const project = createProject(context);
  const flags = ["--agent-command", "bot -p", ...ALL_ANSWERED.slice(2)];
  const { stdout } = await project.ralph(flags, [...edit("Agent", [/Which coding/, "codex"]), APPROVE]);
  expect(project.prd().runner.command).toBe("codex");
  expect(stdout).toContain("plop-ralph --agent codex --runtime js");
});

test("a story can be reworded, moved, removed and added", async (context) => {
  const project = createProject(context);
  await project.ralph(ALL_ANSWERED, [
    ...edit("US-001", [/change in US-001/, "Title"], [/Title/, "First"]),
    ...edit("US-002", [/change in/, "Criteria"], [/Criterion 1/, "d"], [/Any more/, ["e"]]),
    ...edit("US-002", [/change in/, "Description"], [/Description/, "Second"]),
    ...edit("US-002", [/change in/, "Move"], [/position/, "1"]),
    ...edit("US-003", [/change in/, "Remove"]),
    ...edit("Add a story", [/Title/, "Four"], [/Description/, ENTER], [/criteria/, ["f"]]),
    APPROVE,
  ]);
  expect(project.prd().userStories.map((story) => Object.values(story))).toEqual([
    ["US-001", "Two", "Second", ["d", "e"], 1, "todo"],
    ["US-002", "First", "First", ["First"], 2, "todo"],
    ["US-003", "Four", "Four", ["f"], 3, "todo"],
  ]);
});

test("abort exits 1 and Ctrl-C exits 130, with nothing written", async (context) => {
  const project = createProject(context);
  await project.refuses(() => project.ralph(ALL_ANSWERED, [[/Looks good/, "n"]]), "Cancelled. Nothing was written.");
  const interrupted = await project.ralph(ALL_ANSWERED, [[/Looks good/, () => Promise.reject(new Interrupted())]]);
  expect(interrupted.code).toBe(130);
  expect(project.tree()).toEqual({});
});

test("--yes in a terminal asks only what has no default", async (context) => {
  const project = createProject(context);
  await project.ralph(
    ["--yes"],
    [
      [/building/, "Shop"],
      [/success criteria/, ["Sell"]],
      [/Criteria/, []],
    ],
  );
  expect(project.prd().userStories[0].title).toBe("Sell");
});

test("the command printed after an interview gives the same bytes in a real shell", async (context) => {
  requireTools(context, "bash");
  const project = createProject(context, { tools: ["node", "bash"] });
  project.addProgram("plop-ralph", `exec node "${BIN}" "$@"`);
  const text = `-a && b 'c' "d" \`e\` $& $HOME \\ ! {x,y} 🎉`;
  const flags = ["--agent-command", "bot 'a b' {PROMPT}", "--roles", "--budget-usd", "0.5", "--check", text, "--yes"];
  const { stdout } = await project.ralph(flags, [
    [/building/, `${text} \x1b[31m \u202e`],
    [/success criteria/, [text]],
    [/Criteria/, ["--yes", "tab\there"]],
  ]);
  const first = project.tree();
  for (const path of ["prd.json", ".ralph", ".gitignore"]) project.remove(path);
  const command = stdout.split("The same with no questions:\n")[1];
  expect(command).not.toContain("\x1b");
  const again = await project.run("bash", ["-c", command]);
  expect(project.tree(), again.output).toEqual(first);
  expect(again.output).not.toContain("\x1b");
  expect(again.output).not.toContain("The same with no questions");
});

test("a scaffold that appears during the interview is not overwritten, and the answers are kept", async (context) => {
  const project = createProject(context);
  const approve = () => {
    project.write("prd.json", "theirs");
    return "y";
  };
  const { code, stderr } = await project.ralph(ALL_ANSWERED, [[/Looks good/, approve]]);
  expect(code).toBe(1);
  expect(stderr).toMatch(/prd.json changed after this run read it.*--story Two --criterion c/s);
  expect(Object.keys(project.tree())).toEqual(["prd.json"]);
  expect(project.read("prd.json")).toBe("theirs");
});
