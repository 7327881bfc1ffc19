// @module-tag slow
import * as fs from "node:fs";
import { spawn } from "node-pty";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { LogTail } from "../../cli/views/status/log-tail.ts";
import { createSandbox, until } from "../support/sandbox.ts";
import { BIN, createNight, event } from "./support.ts";

const ESCAPE = "\x1b";
const WIDE = "日本語のとても長い題名👩‍👩‍👧".repeat(8);

/** The rows of the last whole frame. Each row is drawn after its line is cleared. */
function lastScreen(output, rows) {
  const frames = output.split(`${ESCAPE}[1H`).map((frame) => frame.split(`${ESCAPE}[2K`).slice(1));
  const frame = frames.findLast((lines) => lines.length === rows && lines.at(-1).includes("q leaves")) ?? [];
  return frame.map((line) => line.replace(new RegExp(`${ESCAPE}\\[\\d+[mH]`, "g"), ""));
}

test("beside a running loop it shows the agent's words, fits the terminal, and q leaves the loop running", async (context) => {
  const said = event(
    { type: "text", text: `Reading ${WIDE}` },
    { type: "tool_use", name: "Bash", input: { command: "ls" } },
  );
  const night = createNight(context, {
    stories: [{ title: WIDE }, ...Array(30).fill({})],
    moves: [`echo '${said}'; printf '\\033]0;title\\007\\033[31mplain words\\n'; hang`],
  });
  const terminal = spawn(process.execPath, [BIN, "status", "--watch"], {
    cols: 80,
    rows: 24,
    cwd: night.root,
    env: night.env,
  });
  context.onTestFinished(() => terminal.kill());
  let output = "";
  terminal.onData((data) => {
    output += data;
  });
  const exited = new Promise((resolve) => terminal.onExit(resolve));
  await until(() => output.includes("Not running"), "the first frame");

  const driver = await night.launchUntilHanging();
  for (const [columns, rows] of [
    [80, 24],
    [41, 30],
  ]) {
    terminal.resize(columns, rows);
    await until(() => lastScreen(output, rows).includes("plain words"), "the agent's output");
    const screen = lastScreen(output, rows);
    expect(Math.max(...screen.map((line) => stringWidth(line)))).toBe(columns);
    expect(screen.join("\n")).toMatch(
      /Running\. US-001, attempt 1.*▸ US-001 in progress.*\nReading 日本語.*…\n> Bash: ls\n/s,
    );
  }
  expect(output).not.toMatch(/"type"|\]0;title/);

  terminal.write("q");
  expect((await exited).exitCode).toBe(0);
  expect(output.endsWith(`${ESCAPE}[?7h${ESCAPE}[?25h${ESCAPE}[?1049l`)).toBe(true);
  expect(driver.child.exitCode).toBeNull();
});

test("into a pipe it prints each change, as text or as a line of JSON, and outlasts a broken prd.json", async (context) => {
  const night = createNight(context, { moves: ["echo 'Hello there'; finish"] });
  const [plain, lines] = [[], ["--json"]].map((flags) => night.start("node", [BIN, "status", "--watch", ...flags]));
  await until(() => plain.seen() && lines.seen(), "the first status");
  const prd = night.read("prd.json");
  night.write("prd.json", "{");
  await until(() => plain.seen().includes("not valid JSON"), "the fault");
  night.write("prd.json", prd);
  await night.drive();
  await until(() => plain.seen().includes("Finished.") && lines.seen().includes('"complete"'), "the last status");
  for (const watcher of [plain, lines]) watcher.child.kill("SIGINT");

  expect(await plain.finished).toMatchObject({ code: 130, stdout: expect.stringContaining("\n  Hello there\n") });
  expect(plain.seen()).not.toContain(ESCAPE);
  const updates = (await lines.finished).stdout.trim().split("\n");
  expect(new Set(updates).size).toBe(updates.length);
  expect([updates[0], updates.at(-1)].map((line) => JSON.parse(line).counts.passed)).toEqual([0, 1]);
});

test("a log is followed from its end, however large it or one of its lines is", (context) => {
  const log = createSandbox(context, { init: false }).path("agent.log");
  const tail = new LogTail(log);
  const append = (text) => {
    fs.appendFileSync(log, text);
    return tail.read();
  };
  expect(tail.read()).toEqual([]);
  // Sparse, and more than one read could hold.
  fs.writeFileSync(log, "first\n");
  fs.truncateSync(log, 2 ** 32);
  expect(append("\nlast\n")).toEqual(["last"]);

  const line = Buffer.from(`${event({ type: "text", text: "日本" })}\n`);
  const cut = line.indexOf("本") + 1;
  expect([append(line.subarray(0, cut)), tail.unfinished]).toEqual([[], ""]);
  expect(append(line.subarray(cut))).toEqual(["日本"]);

  expect(append(`{"type":"user","text":"${"x".repeat(2 ** 21)}`)).toEqual([]);
  expect([append('"}\nafter\n10%\r20%'), tail.unfinished]).toEqual([["after"], "20%"]);
});
