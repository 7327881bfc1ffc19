// @module-tag slow
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { blockWith } from "../prompt/pages.ts";
import { sampled } from "../support/sample.ts";
import { findTool, PROJECT_ROOT } from "../support/tools.ts";
import {
  AMEND_FLAGS,
  copyCheckout,
  createNpmSandbox,
  expectRunToLand,
  SCAFFOLD_FLAGS,
  succeed,
  titlesIn,
} from "./support.ts";

const BOTH_STORIES = ["Add a task", "Remove a task"];
/** Each of these installs all the dependencies. */
const WAYS = sampled("ways in", ["tarball", "copy", "git URL"]);
const HOST_PLOP = join(PROJECT_ROOT, "node_modules", "plop", "bin", "plop.js");

// On Windows npm is a .cmd shim, which the sandbox cannot start, and the README's steps are for a POSIX shell.
describe.skipIf(process.platform === "win32")("the ways in", () => {
  test("npx plop runs in this checkout, with no NODE_OPTIONS", async (context) => {
    const repo = createNpmSandbox(context);
    const plop = (...args) => succeed(repo, "npx", ["plop", ...args, "--dest", repo.root], { cwd: PROJECT_ROOT });
    await plop("ralph", ...SCAFFOLD_FLAGS);
    await plop("ralph-amend", ...AMEND_FLAGS);
    expect(titlesIn(repo)).toEqual(BOTH_STORIES);
  });

  test.runIf(WAYS.includes("tarball"))(
    "plop.load takes the packed tarball, in an ESM and in a CommonJS host",
    async (context) => {
      const host = createNpmSandbox(context);
      const pack = await succeed(host, "npm", ["pack", "--pack-destination", host.top], { cwd: PROJECT_ROOT });
      host.write("package.json", '{ "name": "host", "type": "module" }');
      await succeed(host, "npm", ["install", "--save-dev", "--ignore-scripts", join(host.top, pack.stdout.trim())]);

      for (const [type, opening] of [
        ["module", "export default async"],
        ["commonjs", "module.exports = async"],
      ]) {
        for (const made of ["prd.json", ".ralph"]) rmSync(host.path(made), { recursive: true, force: true });
        host.write("package.json", JSON.stringify({ ...host.readJson("package.json"), type }));
        host.write("plopfile.js", blockWith("docs/install.md", opening));
        await succeed(host, "npx", ["plop", "ralph", ...SCAFFOLD_FLAGS]);
        await succeed(host, "npx", ["plop", "ralph-amend", ...AMEND_FLAGS]);
        expect(titlesIn(host), type).toEqual(BOTH_STORIES);
      }
      await expectRunToLand(host, "npx", ["plop-ralph"]);

      for (const made of ["prd.json", ".ralph"]) rmSync(host.path(made), { recursive: true });
      const program = blockWith("docs/install.md", "nodePlop(");
      host.write("program.mjs", program);
      await succeed(host, "node", ["program.mjs", "--verbose"]);
      expect(titlesIn(host)).toEqual(["Add a task"]);

      const types = 'import type { RalphAnswers } from "plop-pack-ralph";\n';
      host.write("typed.mts", `${types}export const answers: RalphAnswers = { agent: "gemini", runtime: "go" };\n`);
      const tsc = await host.run(findTool("tsc"), ["--noEmit", "--skipLibCheck", "--module", "nodenext", "typed.mts"]);
      expect(tsc.output.trim().split("\n")).toEqual([expect.stringMatching(/^typed\.mts.*"go"/)]);

      await succeed(host, "sh", ["-ec", blockWith("docs/install.md", "node_modules/plop-pack-ralph/skills")]);
      expect(host.read(".claude/skills/ralph/SKILL.md")).toContain("name: ralph");
    },
  );

  test.runIf(WAYS.includes("copy"))(
    "the README's steps copy the generators into a host's own setup",
    async (context) => {
      const host = createNpmSandbox(context);
      const checkout = join(host.top, "plop-pack-ralph");
      copyCheckout(checkout);
      await succeed(host, "sh", ["-ec", blockWith("README.md", "mkdir -p tools/ralph")]);
      rmSync(checkout, { recursive: true });
      host.write("plopfile.mjs", blockWith("README.md", "./tools/ralph/plopfile.mjs"));

      await succeed(host, "node", [HOST_PLOP, "ralph", ...SCAFFOLD_FLAGS]);
      await succeed(host, "node", [HOST_PLOP, "ralph-amend", ...AMEND_FLAGS]);
      expect(titlesIn(host)).toEqual(BOTH_STORIES);
      expect(host.git("status", "--porcelain", "--untracked-files=all")).not.toContain("node_modules");
    },
  );

  test.runIf(WAYS.includes("git URL"))(
    "the bin installs from a git URL, and works in a repo with no package.json",
    async (context) => {
      const repo = createNpmSandbox(context);
      const checkout = join(repo.top, "plop-pack-ralph");
      copyCheckout(checkout);
      for (const args of ["init", "add --all", "commit --message snapshot"])
        repo.git("-C", checkout, ...args.split(" "));
      const install = blockWith("README.md", "git+file:").replace(/file:\S+/, pathToFileURL(checkout).href);
      // The prefix's bin folder is the sandbox's PATH.
      repo.env.npm_config_prefix = repo.top;
      await succeed(repo, "sh", ["-ec", install]);
      rmSync(checkout, { recursive: true });

      await succeed(repo, "plop-ralph", SCAFFOLD_FLAGS);
      await succeed(repo, "plop-ralph", ["amend", ...AMEND_FLAGS]);
      expect(titlesIn(repo)).toEqual(BOTH_STORIES);
      expect(repo.git("status", "--porcelain")).toBe("?? .gitignore\n?? .ralph/\n?? prd.json");
      expect((await succeed(repo, "plop-ralph", ["status"])).stdout).toContain("Add a task");
      await expectRunToLand(repo, "plop-ralph");

      await succeed(repo, "sh", ["-ec", blockWith("docs/install.md", "npm root --global")]);
      expect(readFileSync(join(repo.home, ".claude/skills/ralph/SKILL.md"), "utf8")).toContain("name: ralph");
    },
  );
});
