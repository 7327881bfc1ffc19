import { expect, test } from "vitest";
import { slugOf } from "../../helpers/scaffold/naming.ts";
import { readPrompt } from "../../helpers/scaffold/prompt/index.ts";
import { createProject } from "../support/project.ts";

const npm = (scripts, more = {}) => JSON.stringify({ name: "shop", scripts, ...more });
const ALL = { test: "t", lint: "l", typecheck: "c", build: "b" };
const PYTHON = '[project]\nname = "snake"\n[tool.ruff]\n[tool.mypy]\n[tool.pytest.ini_options]\n';

test.for([
  ["npm", { "package.json": `\uFEFF${npm(ALL)}` }, "shop", ["npm run typecheck", "npm run lint", "npm test"]],
  [
    "scripts that rewrite files",
    {
      "package.json": npm({
        lint: "npm run tidy",
        tidy: "eslint --fix .",
        "lint:ci": "eslint --fix-type layout .",
        test: "jest -u",
      }),
    },
    "shop",
    ["npm run lint:ci"],
  ],
  ["a ruff that fixes", { "pyproject.toml": "[tool.ruff]\nfix = true" }, "repo", ["ruff check --no-fix ."]],
  ["npm's placeholder", { "package.json": npm({ test: 'echo "Error: no test specified" && exit 1' }) }, "shop", []],
  ["pnpm", { "package.json": npm({ "type-check": "c" }), "pnpm-lock.yaml": "" }, "shop", ["pnpm run type-check"]],
  ["bun", { "package.json": npm({ test: "t" }), "bun.lock": "" }, "shop", ["bun run test"]],
  ["packageManager", { "package.json": npm({ test: "t" }, { packageManager: "yarn@4" }) }, "shop", ["yarn test"]],
  [
    "devEngines",
    { "package.json": npm({ test: "t" }, { devEngines: { packageManager: { name: "pnpm" } } }) },
    "shop",
    ["pnpm test"],
  ],
  [
    "a pnpm workspace",
    {
      "package.json": npm({ lint: "l" }),
      "pnpm-workspace.yaml": "packages:\n  - apps/*\n  - '!apps/old'\n",
      "apps/a/package.json": npm(ALL),
      "apps/b/package.json": npm({ test: "t" }),
      "apps/old/package.json": npm({ tsc: "c" }),
    },
    "shop",
    ["pnpm -r run typecheck", "pnpm run lint", "pnpm -r run test"],
  ],
  [
    "an npm workspace",
    { "package.json": npm({}, { workspaces: ["a"] }), "a/package.json": npm({ test: "t" }) },
    "shop",
    ["npm run test --workspaces --if-present"],
  ],
  [
    "a yarn workspace",
    { "package.json": npm({}, { workspaces: ["a"] }), "yarn.lock": "", "a/package.json": npm({ test: "t" }) },
    "shop",
    ["(cd a && yarn test)"],
  ],
  ["uv with no lockfile", { "pyproject.toml": "[tool.uv]\n[tool.ruff]" }, "repo", ["uv run ruff check ."]],
  [
    "uv's dependency groups",
    { "pyproject.toml": '[dependency-groups]\ndev = ["pytest>=8", "ruff-lsp"]' },
    "repo",
    ["uv run pytest"],
  ],
  [
    "the tools' own files",
    { "pytest.ini": "", "ruff.toml": "", "setup.cfg": "[mypy]" },
    "repo",
    ["mypy .", "ruff check .", "pytest"],
  ],
  ["odd values", { "package.json": '{ "name": 7, "scripts": null }' }, "repo", []],
  ["pyproject", { "pyproject.toml": PYTHON }, "snake", ["mypy .", "ruff check .", "pytest"]],
  ["uv", { "pyproject.toml": "[tool.ruff]", "uv.lock": "" }, "repo", ["uv run ruff check ."]],
  ["poetry", { "pyproject.toml": '[tool.poetry]\nname = "verse"\n[tool.mypy]' }, "verse", ["poetry run mypy ."]],
  ["cargo", { "Cargo.toml": '[package]\nname = "crab"' }, "crab", ["cargo check", "cargo clippy", "cargo test"]],
  ["go", { "go.mod": "module example.com/me/gopher/v2\r\n" }, "gopher", ["go vet ./...", "go test ./..."]],
  ["maven", { "pom.xml": "<project/>" }, "repo", ["mvn --batch-mode verify"]],
  ["maven's wrapper", { "pom.xml": "<project/>", mvnw: "" }, "repo", ["./mvnw --batch-mode verify"]],
])("%s suggests the project's name and checks", async ([, files, name, checks], context) => {
  const project = createProject(context);
  for (const [file, text] of Object.entries(files)) project.write(file, text);
  await project.scaffold();
  expect(project.prd().project).toBe(name);
  expect(readPrompt(project.read(".ralph/prompt.md")).checks).toEqual(checks);
});

test("from inside a package, its own checks are offered, and they run from the root", async (context) => {
  const project = createProject(context);
  project.write("package.json", npm(ALL));
  project.write("pnpm-lock.yaml", "");
  project.write("my apps/$api/package.json", npm({ test: "t" }, { name: "api" }));
  project.write("my apps/$api/src/main.js", "");
  project.addProgram("pnpm", 'echo "$* in $PWD"');
  process.chdir(project.path("my apps/$api/src"));
  await project.scaffold();
  const { checks } = readPrompt(project.read(".ralph/prompt.md"));
  expect([project.prd().project, checks.length]).toEqual(["shop", 1]);
  expect((await project.run("sh", ["-c", checks[0]])).output).toBe(`test in ${project.path("my apps/$api")}\n`);

  process.chdir(project.path("my apps"));
  await project.scaffold("--force");
  expect(readPrompt(project.read(".ralph/prompt.md")).checks).toEqual([
    "pnpm run typecheck",
    "pnpm run lint",
    "pnpm test",
  ]);
});

test("an imported plan's title gives the description and the branch, before the README does", async (context) => {
  const project = createProject(context);
  project.write("README.md", "A tea shop.");
  project.write("plan.md", "# Gift cards\n\n- [ ] Sell a card\n- [ ] Redeem a card\n");
  await project.ralph(["--yes", "--from", "plan.md"]);
  expect(project.prd()).toMatchObject({ description: "Gift cards", branchName: "ralph/gift-cards" });
});

test("--check and --no-checks replace what was detected", async (context) => {
  const project = createProject(context);
  project.write("package.json", npm(ALL));
  await project.scaffold("--check", "make");
  expect(readPrompt(project.read(".ralph/prompt.md")).checks).toEqual(["make"]);
  expect((await project.scaffold("--no-checks", "--force")).stderr).toContain("There are no checks");
  expect(readPrompt(project.read(".ralph/prompt.md")).checks).toEqual([]);
});

test("a manifest that cannot be parsed costs its prefill and a warning", async (context) => {
  const project = createProject(context);
  project.write("package.json", "{ nope");
  project.write("pyproject.toml", "[project");
  project.write("go.mod", "module gopher");
  const { stderr } = await project.scaffold();
  expect(stderr.match(/\S+(?= could not be read)/g)).toEqual(["package.json", "pyproject.toml"]);
  expect(project.prd().project).toBe("gopher");
});

test.for([
  ["# Shop\n\n[![ci](a.svg)](b) ![x](y)\n\nA **tiny** [shop](u) for\n`tea`. It is fast.\n", "A tiny shop for tea."],
  ['---\ntitle: x\n---\n<p align="center">Logo</p>\n\n> Sells tea, e.g. green\n', "Sells tea, e.g. green"],
  ["Shop\r\n====\r\n\r\n[Docs](a) | [Chat](b)\r\n\r\n> [!NOTE]\r\n> Beta\r\n\r\n卖茶。很快。", "卖茶。"],
  ["# Shop\n\n- Contents\n\n## Install\n\nRun make.\n", "From the manifest"],
])("the README %j suggests the description %j", async ([readme, description], context) => {
  const project = createProject(context);
  project.write("README.md", readme);
  project.write("package.json", '{ "description": "From the manifest" }');
  await project.ralph(["--yes", "--story", "Sell"]);
  expect(project.prd().description).toBe(description);
});

test("stray words suggest the description, or are reported when it was given", async (context) => {
  const project = createProject(context);
  await project.ralph(["a", "tea", "shop", "--yes", "--story", "Sell"]);
  expect(project.prd().description).toBe("a tea shop");
  expect((await project.scaffold("--force", "--story", "Buy", "more")).stderr).toContain('"more" belongs to no flag');
});

test.for([
  ["Crème brûlée, Straße & Łódź", "creme-brulee-strasse-lodz"],
  ["cafe\u0301 for Tom's node.js CLI/TUI", "cafe-for-toms-node-js-cli-tui"],
  ["Список дел", "spisok-del"],
  ["word ".repeat(30), Array(9).fill("word").join("-")],
  ["x".repeat(300), "x".repeat(48)],
  ["待办事项 🎉", ""],
])("the slug of %j is %j", ([text, slug]) => {
  expect(slugOf(text)).toBe(slug);
});

test("with no Latin letter anywhere the branch still has a name", async (context) => {
  const project = createProject(context, { folder: "项目" });
  await project.scaffold("--description", "待办事项");
  expect(project.prd().branchName).toBe("ralph/backlog");
});

test("a branch named ralph changes the default, and a clash that was asked for gets a warning", async (context) => {
  const project = createProject(context);
  project.commitAll("Start");
  project.git("branch", "ralph");
  await project.scaffold();
  expect(project.prd().branchName).toBe("ralph-a-todo-list");
  expect((await project.scaffold("--force", "--branch", "ralph/x")).stderr).toContain("while ralph exists");
});
