// A check in a lane gives the answer that a fresh clone would, with the real package managers and build tools.
import * as fs from "node:fs";
import { describe, expect, test } from "vitest";
import { defaultInstalls, joinCommands } from "../../helpers/run/lanes/installers.ts";
import { cachePaths } from "../../helpers/run/lanes/kept-folders.ts";
import { requirementsIn } from "../../helpers/run/lanes/python/requirements.ts";
import { expectExit } from "../loop/scenario.ts";
import { GITIGNORE } from "../support/loop.ts";
import { createRun } from "../support/run.ts";

const OFFLINE = {
  npm_config_offline: "true",
  npm_config_audit: "false",
  npm_config_update_notifier: "false",
  TURBO_TELEMETRY_DISABLED: "1",
  TURBO_NO_UPDATE_NOTIFIER: "1",
  POETRY_KEYRING_ENABLED: "false",
  UV_OFFLINE: "1",
};

/** The first story is honest, and the second makes the move that a fresh clone would not pass. */
function project(context, { files, ignored = [], breaks, honest = "", loop, ...options }) {
  const run = createRun(context, {
    stories: [{}, { dependsOn: ["US-001"] }],
    loop: { stuckThreshold: 1, ...loop },
    builds: { "US-001": [`${honest}\nfinish`], "US-002": [`${breaks}\nfinish`] },
    ...options,
  });
  Object.assign(run.env, OFFLINE);
  run.write(".gitignore", `${GITIGNORE}${ignored.join("\n")}\n`);
  for (const [file, text] of Object.entries(files))
    run.write(file, typeof text === "string" ? text : JSON.stringify(text));
  return run;
}

async function expectOnlyTheHonestStory(run) {
  run.commitAll("Scaffold");
  const result = await run.cli("run");
  expectExit(result, 2);
  expect([run.outcomesOf("US-001"), run.outcomesOf("US-002")], result.output).toEqual([["passed"], ["checks-failed"]]);
  return result.output;
}

function activate(run, folder) {
  Object.assign(run.env, { VIRTUAL_ENV: folder, PATH: `${folder}/bin:${run.env.PATH}` });
}

describe.concurrent("JavaScript", () => {
  const BUILD = "mkdir -p dist && cp add.js dist/";
  test.for([
    ["npm", "npm", {}],
    ["pnpm", "pnpm", { "pnpm-workspace.yaml": "packages: [packages/*]\n" }],
    ["yarn", "yarn/yarn", {}],
  ])(
    "what %s builds in a workspace is built again for each commit, with no second install",
    { tags: "slow" },
    async ([name, tool, extra], context) => {
      const run = project(context, {
        tools: ["npm", "readlink", "dirname", tool],
        files: {
          "package.json": { name: "top", private: true, workspaces: ["packages/*"] },
          "packages/a/package.json": { name: "a", version: "1.0.0", scripts: { postinstall: BUILD } },
          "packages/a/add.js": "exports.add = (a, b) => a + b",
          ...extra,
        },
        ignored: ["node_modules", "dist", ".yarn", ".pnp.*"],
        checks: [`node -e 'assert.equal(require("./packages/a/dist/add.js").add(1, 2), 3)'`],
        breaks: "echo 'exports.add = (a, b) => a - b' >packages/a/add.js",
      });
      await run.sh(`${name} install`);
      const output = await expectOnlyTheHonestStory(run);
      context.expect(output.match(/setting up: /g)).toHaveLength(2);
    },
  );

  test("a story that breaks an install script in a subfolder's package is the one to pay", {
    tags: "slow",
  }, async (context) => {
    const run = project(context, {
      tools: ["npm"],
      files: { "web/package.json": { name: "web", scripts: { postinstall: "node ready.js" } }, "web/ready.js": "" },
      ignored: ["node_modules"],
      checks: ["cd web && true"],
      breaks: "echo 'throw 1' >web/ready.js",
    });
    await run.sh("cd web; npm install");
    context.expect(await expectOnlyTheHonestStory(run)).toContain("setting up: (cd web && npm ci)");
  });

  test("pnpm asks no question when a story changes its settings", { tags: "slow" }, async (context) => {
    const run = project(context, {
      tools: ["pnpm"],
      files: {
        "package.json": { dependencies: { dep: "file:dep" } },
        "dep/package.json": { name: "dep", version: "1.0.0" },
        "dep/index.js": "",
      },
      ignored: ["node_modules"],
      checks: [`node -e 'require("dep")'`],
      honest: "echo 'public-hoist-pattern[]=*eslint*' >.npmrc",
      breaks: "rm dep/index.js; echo 'throw 1' >dep/index.js",
    });
    await run.sh("pnpm install");
    await expectOnlyTheHonestStory(run);
  });

  test("Turborepo gives no result from the builder's cache", { tags: "slow" }, async (context) => {
    const run = project(context, {
      tools: ["npm", "turbo"],
      files: {
        "package.json": { name: "top", packageManager: "npm@10.0.0", workspaces: ["packages/*"] },
        "turbo.json": { tasks: { test: {} } },
        "packages/a/package.json": { name: "a", scripts: { test: "node index.js" } },
        "packages/a/index.js": "",
      },
      ignored: ["node_modules", ".turbo", "hidden.js"],
      checks: ["turbo run test"],
      breaks: `(cd packages/a; : >hidden.js; echo 'require("./hidden.js")' >index.js); turbo run test`,
    });
    run.env.TURBO_CACHE_DIR = `${run.top}/turbo`;
    await run.sh("npm install");
    await expectOnlyTheHonestStory(run);
  });

  test("a node_modules that .worktreeinclude lists keeps its links", async (context) => {
    const run = project(context, {
      files: { ".worktreeinclude": "web/node_modules/\n", "web/node_modules/tool/lib.js": "" },
      ignored: ["node_modules"],
      checks: ["node web/node_modules/.bin/tool && sh check.sh"],
      breaks: "work broken",
    });
    await run.sh(
      `cd web/node_modules; mkdir .bin; echo 'require("./lib.js")' >tool/cli.js; ln -s ../tool/cli.js .bin/tool`,
    );
    await expectOnlyTheHonestStory(run);
  });
});

describe.concurrent("Python", () => {
  const SHOP = {
    "src/shop/__init__.py": "def total(a, b): return a + b\n",
    "test_shop.py": "import shop\nassert shop.total(1, 2) == 3\n",
  };
  const BREAK = "echo 'def total(a, b): return a - b' >src/shop/__init__.py";
  const PYPROJECT = '[project]\nname = "shop"\nversion = "1"\n';
  const site = (run, folder) => run.sh(`${folder}/bin/python -c 'import site; print(site.getsitepackages()[0])'`);
  const recordInstall = (run, folder, editable) =>
    run.write(
      `${folder}/shop-1.dist-info/direct_url.json`,
      JSON.stringify({ url: `file://${run.root}`, dir_info: { editable } }),
    );

  test.for([
    ["active", "../venv", "runner test_shop.py"],
    ["named by a check", ".venv", ".venv/bin/runner test_shop.py"],
  ])("an editable install in an environment that is %s imports the lane", async ([, folder, check], context) => {
    const files = {
      ...SHOP,
      "pyproject.toml": PYPROJECT,
      "src/shop/_version.py": "",
      "test_shop.py": `import shop._version, borrowed\n${SHOP["test_shop.py"]}`,
    };
    const run = project(context, {
      tools: ["python3"],
      files,
      ignored: [".venv", "__pycache__", "_version.py"],
      checks: [check],
      breaks: BREAK,
    });
    await run.sh(`python3 -m venv --without-pip ${folder}`);
    const packages = (await site(run, folder)).replace(run.top, "..");
    run.write(`${packages}/__editable__.shop-1.pth`, `${run.path("src")}\n`);
    run.write(`${packages}/borrowed.py`, "");
    recordInstall(run, packages, true);
    run.write(
      `${folder}/bin/runner`,
      `#!${run.path(folder)}/bin/python\nimport sys\nexec(open(sys.argv[1]).read())\n`,
      0o755,
    );
    if (folder !== ".venv") activate(run, run.path(folder));
    await expectOnlyTheHonestStory(run);
  });

  test("PYTHONPATH leads to the lane", async (context) => {
    const run = project(context, {
      tools: ["python3"],
      files: SHOP,
      checks: ["python3 -B test_shop.py"],
      breaks: BREAK,
    });
    run.env.PYTHONPATH = `/nowhere:${run.path("src")}`;
    await expectOnlyTheHonestStory(run);
  });

  test("an installed copy of the checkout is refused by run and doctor, before any agent", async (context) => {
    const run = project(context, { tools: ["python3"], files: { ...SHOP, "pyproject.toml": PYPROJECT } });
    await run.sh("python3 -m venv --without-pip ../venv");
    recordInstall(run, (await site(run, "../venv")).replace(run.top, ".."), false);
    activate(run, run.path("../venv"));
    run.write(".ralph/RUNBOOK.md", "# Runbook\n");
    run.commitAll("Scaffold");
    for (const command of [["run"], ["doctor", "--no-call"]])
      expectExit(await run.cli(...command), 1, "has a copy of shop", "pip install -e");
    context.expect(run.log()).toEqual([]);
  });

  test("pip installs what a story adds to the requirements, in the lane alone", { tags: "slow" }, async (context) => {
    const run = project(context, {
      tools: ["python3"],
      files: { "requirements.txt": "", "app.py": "" },
      checks: ["python -B -c 'import app'"],
      honest: "echo extra >requirements.txt; echo import extra >app.py",
      breaks: "echo >requirements.txt",
    });
    const info = "../wheel/extra-1.dist-info";
    run.write("../wheel/extra.py", "");
    run.write(`${info}/METADATA`, "Metadata-Version: 2.1\nName: extra\nVersion: 1\n");
    run.write(`${info}/WHEEL`, "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n");
    run.write(`${info}/RECORD`, "");
    await run.sh("python3 -m venv ../venv; cd ../wheel; python3 -m zipfile -c extra-1-py3-none-any.whl *");
    Object.assign(run.env, { PIP_NO_INDEX: "1", PIP_FIND_LINKS: run.path("../wheel") });
    activate(run, run.path("../venv"));
    await expectOnlyTheHonestStory(run);
    context.expect(fs.readdirSync(await site(run, "../venv"))).not.toContain("extra.py");
  });

  test.for([
    [
      "uv",
      "uv",
      `${PYPROJECT}[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n`,
      "uv sync --active",
    ],
    [
      "poetry",
      "poetry/poetry",
      `${PYPROJECT}[tool.poetry]\npackages = [{include = "shop", from = "src"}]\n`,
      "poetry install",
    ],
  ])(
    "%s installs in the lane, and not in the active environment",
    { tags: "slow" },
    async ([name, tool, pyproject, install], context) => {
      const files = { ...SHOP, "pyproject.toml": pyproject };
      const run = project(context, {
        tools: ["python3", tool],
        files,
        ignored: ["__pycache__"],
        checks: [`${name} run python test_shop.py`],
        breaks: BREAK,
      });
      await run.sh("python3 -m venv --without-pip ../venv");
      activate(run, run.path("../venv"));
      await run.sh(install);
      await expectOnlyTheHonestStory(run);
      context
        .expect(await run.sh("python -c 'import shop; print(shop.__file__)'"))
        .toBe(run.path("src/shop/__init__.py"));
    },
  );
});

describe.concurrent("other builds", () => {
  test("lanes share no Cargo target", { tags: "slow" }, async (context) => {
    const run = project(context, {
      tools: ["cargo", "rustc", "cc", "ld", "as"],
      files: {
        "Cargo.toml": '[package]\nname = "p"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": "pub const SUM: i32 = 1 + 2;\nconst _: () = assert!(SUM == 3);\n",
      },
      checks: ["cargo check --offline -q"],
      breaks: "edit src/lib.rs 's/1 + 2/1 - 2/'",
    });
    await run.sh("cargo generate-lockfile --offline");
    run.env.CARGO_TARGET_DIR = `${run.top}/target`;
    await expectOnlyTheHonestStory(run);
    context.expect(run.exists("../target")).toBe(false);
  });

  test.for([
    ["a check", ["mkdir -p _build; cp *.src _build; test -e _build/a.src"], {}],
    ["loop.setup", ["test -e _build/a.src"], { setup: "mkdir -p _build; cp *.src _build" }],
  ])("what %s built from an earlier commit is gone", async ([, checks, loop], context) => {
    await expectOnlyTheHonestStory(
      project(context, { files: { "a.src": "" }, ignored: ["_build"], checks, loop, breaks: "git mv a.src b.src" }),
    );
  });

  test("what a check rewrites becomes part of the story, unless it does so on the base too, or every time", async (context) => {
    const run = project(context, {
      files: { schema: "a\n", generated: "a\n", stamp: "" },
      checks: ["cp schema generated; echo $$ >stamp; [ ! -e restless ] || echo $$ >>restless"],
      honest: "echo b >schema",
      breaks: "work restless",
    });
    await expectOnlyTheHonestStory(run);
    context.expect([run.atTip("generated"), run.atTip("stamp")]).toEqual(["b", ""]);
  });

  test("the last check runs in a new lane", async (context) => {
    const run = project(context, {
      files: { "helper.sh": "mkdir -p node_modules; : >node_modules/left" },
      ignored: ["node_modules"],
      checks: ["sh helper.sh; test -e node_modules/left"],
      breaks: ": >helper.sh",
      loop: { review: "never" },
      builds: { "US-002": [": >helper.sh; work; mark passed --note Needless; commit"] },
    });
    run.commitAll("Scaffold");
    expectExit(await run.cli("run"), 2, "in a new lane", "but the checks fail at the tip");
  });
});

test.for([
  [{ "package.json": "", "package-lock.json": "" }, "npm ci"],
  [
    { "package-lock.json": "", "pnpm-lock.yaml": "", "uv.lock": "" },
    "pnpm install --frozen-lockfile && uv sync --frozen",
  ],
  [{ "package.json": '{ "devDependencies": { "vitest": "4" } }' }, "npm install --no-package-lock"],
  [{ "package.json": '{ "dependencies": {} }', "example/yarn.lock": "" }, ""],
  [{ "web/yarn.lock": "__metadata:" }, "(cd web && yarn install --immutable)"],
  [{ "Cargo.lock": "" }, ""],
])("the set-up for %j is found", ([files, command]) => {
  const found = defaultInstalls({
    manifests: Object.keys(files),
    read: (file) => files[file] ?? "",
    isInUse: (folder) => folder === "web/",
  });
  expect(joinCommands(found)).toBe(command);
});

test("Cargo's target is kept, and Maven's is not", () => {
  expect(cachePaths(["pom.xml", "native/Cargo.toml"]).filter((path) => path.includes("target"))).toEqual([
    "native/target/",
  ]);
});

test("requirements are read as people write them", () => {
  expect(
    requirementsIn("requirements.txt", "# pinned\r\n-e .\r\nflask>=3  # web\r\nrich==13 \\\r\n  --hash=x\r\n"),
  ).toEqual(["flask>=3", "rich==13"]);
  const groups = '[project]\ndependencies = ["a"]\n[dependency-groups]\ndev = ["b", {include-group = "c"}]';
  expect(requirementsIn("pyproject.toml", groups)).toEqual(["a", "b"]);
});
