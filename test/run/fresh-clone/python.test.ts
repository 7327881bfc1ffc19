// @module-tag slow
import * as fs from "node:fs";
import { describe, test } from "vitest";
import { expectExit } from "../../loop/scenario.ts";
import { expectOnlyTheHonestStory, project } from "./support.ts";

function activate(run, folder) {
  Object.assign(run.env, { VIRTUAL_ENV: folder, PATH: `${folder}/bin:${run.env.PATH}` });
}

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

  test("pip installs what a story adds to the requirements, in the lane alone", async (context) => {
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
