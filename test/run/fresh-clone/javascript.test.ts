// @module-tag slow
import { describe, test } from "vitest";
import { expectOnlyTheHonestStory, project } from "./support.ts";

describe.concurrent("JavaScript", () => {
  const BUILD = "mkdir -p dist && cp add.js dist/";
  test.for([
    ["npm", "npm", {}],
    ["pnpm", "pnpm", { "pnpm-workspace.yaml": "packages: [packages/*]\n" }],
    ["yarn", "yarn/yarn", {}],
  ])(
    "what %s builds in a workspace is built again for each commit, with no second install",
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

  test("what a dependency generates from the project is made for each commit, and no other script is repeated", async (context) => {
    const scripted = (name, postinstall) => ({ name, version: "1.0.0", scripts: { postinstall } });
    const run = project(context, {
      tools: ["npm", "tar", "gzip"],
      files: {
        "../client/package.json": scripted("client", "sh generate.sh"),
        "../client/generate.sh": 'cp "$INIT_CWD/schema" generated',
        "../binary/package.json": scripted("binary", 'echo >>"$STAGE/installs"'),
        "package.json": { dependencies: { client: "file:client.tgz", binary: "file:binary.tgz" } },
        schema: "User",
      },
      ignored: ["node_modules"],
      checks: ["grep -q User node_modules/client/generated"],
      breaks: "echo Account >schema",
    });
    await run.sh("for name in client binary; do tar -czf $name.tgz -C .. $name; done");
    const output = await expectOnlyTheHonestStory(run);
    context.expect([output.match(/setting up: /g).length, run.staged("installs")]).toEqual([2, "\n\n"]);
  });

  test("a story that breaks an install script in a subfolder's package is the one to pay", async (context) => {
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

  test("pnpm asks no question when a story changes its settings", async (context) => {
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

  test("Turborepo gives no result from the builder's cache", async (context) => {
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
