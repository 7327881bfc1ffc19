// The quality checks: reading them from the prompt, and running them.
import fs from "node:fs";
import type { ChildJob } from "./child.ts";
import { runChild } from "./child.ts";
import { at, type Context } from "./context.ts";
import { readText } from "./files.ts";
import { Tail } from "./output.ts";
import { PROMPT, WINDOWS } from "./paths.ts";
import { type Launch, throughShell } from "./programs.ts";
import { TABLE } from "./table.ts";
import type { ProgressTerminal } from "./terminal.ts";
import { duration } from "./text.ts";
import type { CheckResult } from "./verdict.ts";

/** How sh says that a command cannot be run or found, and how cmd.exe says the second. */
const CANNOT_START = [126, 127, 9009];

/** The bullets under "## Quality Requirements" that are one code span. The loop validates prd.json itself. */
export function parseChecks(prompt: string, terminal: Pick<ProgressTerminal, "warn">): string[] {
  const commands: string[] = [];
  let inSection = false;
  for (const line of prompt.split("\n")) {
    if (/^##? /.test(line)) inSection = line.trim() === "## Quality Requirements";
    const [, fence, rest = ""] = (inSection && /^[-*] +(`+)(.*)$/s.exec(line.trimEnd())) || [];
    if (!fence) continue;
    const span = rest.slice(0, -fence.length);
    const isOneSpan = rest.endsWith(fence) && !span.endsWith("`") && !span.match(/`+/g)?.includes(fence);
    if (isOneSpan && span.trim()) commands.push(span.replace(/^ (.*) $/s, "$1"));
    else terminal.warn(`This bullet in ${PROMPT} is not one code span, so it is not run: ${line}`);
  }
  return commands.filter((command) => !TABLE.validityChecks.includes(command));
}

export function readChecks(context: Pick<Context, "root" | "terminal">): string[] {
  return parseChecks(readText(at(context, PROMPT)), context.terminal);
}

/** Runs a program whose output goes only to the log. `command` is how the log and the result name it. */
export async function runQuietly(
  context: Context,
  command: string,
  launch: Launch & Pick<ChildJob, "env">,
  timeoutSeconds: number,
  log: string,
): Promise<CheckResult> {
  fs.appendFileSync(at(context, log), `\n$ ${command}\n`);
  const tail = new Tail();
  const exit = await runChild(context, { ...launch, timeoutSeconds, log, onOutput: (chunk) => tail.add(chunk) });
  return exit.exitCode === 0 ? { command, ...exit } : { command, ...exit, tail: tail.lines(40) };
}

function showResult(
  terminal: ProgressTerminal,
  { command, exitCode, timedOut, seconds, tail = "" }: CheckResult,
): void {
  if (exitCode === 0) terminal.print(`  check ok: ${command} (${duration(seconds)})`, "green");
  else terminal.print(`  check FAILED: ${command} (${timedOut ? "timed out" : `exit ${exitCode}`})`, "red");
  for (const line of tail.split("\n").filter(Boolean).slice(-10)) terminal.print(`    ${line}`, "dim");
}

/** Runs the checks in order, up to the first that fails. After an interruption the results prove nothing. */
export async function runChecks(
  context: Context,
  commands: string[],
  timeoutSeconds: number,
  log: string,
): Promise<CheckResult[]> {
  const results: CheckResult[] = [];
  for (const command of commands) {
    if (WINDOWS && /^[^"]*'/.test(command)) {
      context.terminal.warn(`cmd.exe does not know single quotes, so this check may not do as it says: ${command}`);
    }
    const result = await runQuietly(context, command, throughShell(command), timeoutSeconds, log);
    if (context.interruption.aborted) break;
    showResult(context.terminal, result);
    results.push(result);
    if (result.exitCode !== 0) break;
  }
  return results;
}

export function failedCheck(results: CheckResult[]): CheckResult | undefined {
  return results.find((result) => result.exitCode !== 0);
}

function cannotStart({ exitCode = 0, tail = "" }: CheckResult): boolean {
  return CANNOT_START.includes(exitCode) || /^\/bin\/sh: .*syntax error/i.test(tail);
}

/** A check that cannot start gets one attempt, since a new project's first story may be what installs it. */
export function stillCannotStart(before: CheckResult | undefined, now: CheckResult): boolean {
  return now.command === before?.command && cannotStart(before) && cannotStart(now);
}
