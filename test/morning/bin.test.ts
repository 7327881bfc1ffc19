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
  expect(await sandbox.text("-v")).toBe(`${version}\n`);
  expect(await sandbox.text("help", "amend")).toContain("--criterion");
  expect(await sandbox.text("help", "stop")).toContain("--now");
});

test("a mistyped command starts no scaffold", async (context) => {
  const sandbox = withBin(createSandbox(context));
  const { code, stderr } = await sandbox.cli(["stauts", "--yes", "--description", "D", "--story", "S"], {});
  expect([code, stderr.split("\n")[0]]).toEqual([1, 'Unknown command "stauts". Did you mean plop-ralph status?']);
  expect(sandbox.exists("prd.json")).toBe(false);
});

test.for([
  [["reprot", "US-001"], "Did you mean plop-ralph report?"],
  [["monitor", "--watch"], "plop-ralph status --watch"],
  [["mark", "US-001", "todo"], "The driver in .ralph/ does that"],
  [["--dest", "app", "status"], "The command goes before its flags: plop-ralph status"],
  [["xyzzy"], "The commands are status, report"],
  [["step"], "plop-ralph --help lists the commands"],
])("%j is refused with advice", ([argv, advice]) => {
  expect(() => refuseUnknownCommand(argv, ["status", "report", "stop"])).toThrow(advice);
});

test.for([
  [[]],
  [["--yes"]],
  [["a notes app"]],
  [["build", "a", "shop"]],
  [["gemini", "py"]],
  [["--", "stauts"]],
  [["--", "status"]],
  [["--story", "status"]],
])("%j goes to the scaffold", ([argv]) => expect(() => refuseUnknownCommand(argv, ["status"])).not.toThrow());

test("bad arguments are refused with the usage", async (context) => {
  const sandbox = withBin(createSandbox(context));
  for (const [args, cause] of [
    [["status", "--wacth"], /unknown option '--wacth'.*Did you mean --watch.*Usage: plop-ralph status/s],
    [["stop", "now"], /too many arguments.*Usage: plop-ralph stop/s],
    [["stop", "--now=false"], /unknown option '--now=false'.*Usage: plop-ralph stop/s],
    [["report", "--html"], /--html needs a value: --html FILE/],
    [["report", "--html", "--json"], /--html needs a value: --html FILE/],
  ]) {
    expect(await sandbox.cli(args)).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringMatching(cause),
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

test.skipIf(process.platform === "win32")(
  "compiled code is never cached where other users can write",
  async (context) => {
    const night = createNight(context);
    expect((await night.cli(["status"], {})).stdout).toContain("0 of 1 passed");
    expect(fs.readdirSync(night.env.TMPDIR)).toEqual([]);
  },
);

test("meta-ralph's driver has no mark, so a retry is not offered through it", async (context) => {
  const night = createNight(context);
  night.editPrd((prd) => Object.assign(prd.userStories[0], { status: "blocked" }));
  const retryCommand = async () => (await night.json("status")).stories[0].blocked.retry;
  expect(await retryCommand()).toContain("mark US-001 todo");
  night.write(".ralph/ralph.js", "// Another tool's driver\n");
  expect(await retryCommand()).toBeNull();
  expect(await night.text("status")).toMatch(/The driver is meta-ralph's.*Retry: plop-ralph retry US-001/s);
  await night.text("retry", "US-001");
  expect(night.prd().userStories[0].status).toBe("todo");
});
