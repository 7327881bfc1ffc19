import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { refuseUnknownCommand } from "../../cli/unknown-command.ts";
import { createSandbox } from "../support/sandbox.ts";
import { PROJECT_ROOT } from "../support/tools.ts";
import { createNight, withBin } from "./support.ts";

test("--version and --help answer outside a repo", async (context) => {
  const sandbox = withBin(createSandbox(context, { init: false }));
  const { version } = JSON.parse(fs.readFileSync(join(PROJECT_ROOT, "package.json"), "utf8"));
  expect(await sandbox.text("--version")).toBe(`${version}\n`);
  const help = await sandbox.text("--help");
  for (const word of ["plop-ralph amend", "plop-ralph templates", "--story"]) expect(help).toContain(word);
  for (const command of ["status", "report", "stop"]) {
    expect(help).toContain(`plop-ralph ${command}`);
    expect(await sandbox.text(command, "--help")).toMatch(`Usage: plop-ralph ${command}`);
  }
  expect(await sandbox.text("help", "stop")).toContain("--now");
});

test("a mistyped command starts no scaffold", async (context) => {
  const sandbox = withBin(createSandbox(context));
  const { code, stderr } = await sandbox.cli(["stauts", "--yes", "--description", "D", "--story", "S"]);
  expect([code, stderr.split("\n")[0]]).toEqual([1, 'Unknown command "stauts". Did you mean plop-ralph status?']);
  expect(sandbox.exists("prd.json")).toBe(false);
});

test.for([
  [["reprot", "US-001"], "Did you mean plop-ralph report?"],
  [["monitor", "--watch"], "plop-ralph status --watch"],
  [["mark", "US-001", "todo"], "The driver in .ralph/ does that"],
  [["--dest", "app", "status"], "The command goes before its flags: plop-ralph status"],
  [["xyzzy"], "The commands are status, report"],
])("%j is refused with advice", ([argv, advice]) => {
  expect(() => refuseUnknownCommand(argv, ["status", "report"])).toThrow(advice);
});

test.for([
  [[]],
  [["--yes"]],
  [["a notes app"]],
  [["build", "a", "shop"]],
  [["--", "stauts"]],
  [["--", "status"]],
  [["--story", "status"]],
])("%j goes to the scaffold", ([argv]) => expect(() => refuseUnknownCommand(argv, ["status"])).not.toThrow());

test("bad arguments are refused with the usage", async (context) => {
  const sandbox = withBin(createSandbox(context));
  for (const [args, cause] of [
    [["status", "--wacth"], "Unknown flag --wacth."],
    [["stop", "now"], 'Unexpected word "now".'],
    [["stop", "--now=false"], "--now takes no value."],
    [["report", "--html"], "--html needs a value."],
    [["report", "--html", "--json"], "--html needs a value."],
  ]) {
    expect(await sandbox.cli(args)).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining(`${cause}\nUsage: plop-ralph ${args[0]}`),
    });
  }
});

test.for([true, false])("with no scaffold each command says how to make one (in a repo: %s)", async (init, context) => {
  const sandbox = withBin(createSandbox(context, { init }));
  for (const command of ["status", "report", "stop"]) {
    const { code, stderr } = await sandbox.cli([command]);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/scaffold .*with: plop-ralph\n$/i)]);
  }
});

test("under node_modules, status needs only jiti, and once cached not even its code", async (context) => {
  const night = createNight(context);
  const modules = join(night.top, "global", "node_modules");
  const installed = join(modules, "plop-pack-ralph");
  for (const part of ["cli", "helpers", "package.json"]) {
    fs.cpSync(join(PROJECT_ROOT, part), join(installed, part), { recursive: true });
  }
  fs.cpSync(join(PROJECT_ROOT, "node_modules", "jiti"), join(modules, "jiti"), { recursive: true });
  fs.symlinkSync(join(installed, "cli", "plop-ralph.mjs"), join(night.bin, "plop-ralph"));
  const status = async () => (await night.run("plop-ralph", ["status"])).output;
  expect(await status()).toContain("0 of 1 passed");

  const source = join(installed, "cli", "format.ts");
  fs.writeFileSync(source, fs.readFileSync(source, "utf8").replace('"to do"', '"ahead"'));
  expect(await status()).toContain("1 ahead");
  fs.rmSync(join(modules, "jiti", "dist"), { recursive: true });
  expect(await status()).toContain("1 ahead");
});
