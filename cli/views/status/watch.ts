import { constants } from "node:os";
import { describeError, UserError } from "../../../helpers/core/user-error.ts";
import type { FlagCache } from "../../../helpers/history/passes.ts";
import { readState } from "../../../helpers/history/summary.ts";
import { json } from "../format.ts";
import { outputFollower } from "./follow.ts";
import { frameOf, type Scene } from "./frame.ts";
import { paint, span } from "./lines.ts";
import { overviewLines, relativeToCwd } from "./view.ts";

const REFRESH_MILLISECONDS = 1000;

/** `fresh` is the output since the last scene. */
type Display = (scene: Scene, fresh: string[]) => void;

/** Shows the status until the user leaves. It outlasts runs, so it can be left open. */
export async function watch(root: string, asJson: boolean): Promise<number> {
  const flagCache: FlagCache = new Map();
  let state = await readState(root, { flagCache });
  let exitCode: number | undefined;
  let wake = (): void => {};
  const leave = (code: number): void => {
    exitCode = code;
    wake();
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const) {
    process.on(signal, () => leave(128 + constants.signals[signal]));
  }
  process.stdout.on("error", () => leave(0)).on("resize", () => wake());

  const onScreen = !asJson && process.stdout.isTTY && process.env.TERM !== "dumb";
  const restoreScreen = onScreen ? enterFullScreen(leave) : undefined;
  const display = onScreen ? draw : printChanges(asJson);
  const follow = outputFollower(root);
  let fault: string | undefined;
  try {
    while (exitCode === undefined) {
      const { outputs, fresh } = follow(state);
      display({ summary: asJson ? state.summary : relativeToCwd(root, state.summary), outputs, fault }, fresh);
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, REFRESH_MILLISECONDS);
        wake = () => resolve(clearTimeout(timer));
      });
      try {
        state = await readState(root, { flagCache });
        fault = undefined;
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        fault = describeError(error);
      }
    }
  } finally {
    restoreScreen?.();
  }
  return exitCode;
}

/** Moves to the alternate screen, with no cursor and no wrapping, and gives the function that undoes it. */
function enterFullScreen(leave: (exitCode: number) => void): () => void {
  const { stdin, stdout } = process;
  stdout.write("\x1b[?1049h\x1b[?25l\x1b[?7l");
  if (stdin.isTTY) {
    stdin.setRawMode(true).on("data", (keys) => {
      if (keys.includes("\x03")) leave(128 + constants.signals.SIGINT);
      else if (/q/i.test(keys.toString())) leave(0);
    });
  }
  return () => {
    if (stdin.isTTY) stdin.setRawMode(false).pause();
    stdout.write("\x1b[?7h\x1b[?25h\x1b[?1049l");
  };
}

function draw(scene: Scene): void {
  const lines = frameOf(scene, process.stdout.columns || 80, process.stdout.rows || 24);
  process.stdout.write(lines.map((line, index) => `\x1b[${index + 1}H\x1b[2K${paint(line)}`).join(""));
}

/** For a pipe or a file: the status whenever it changes and, unless it is JSON, the agent's lines between. */
function printChanges(asJson: boolean): Display {
  let lastStatus = "";
  let lastFault: string | undefined;
  return ({ summary, fault }, fresh) => {
    if (fault && fault !== lastFault) process.stderr.write(`${paint([span(fault)])}\n`);
    const status = json(summary, 0);
    if (status !== lastStatus) {
      process.stdout.write(asJson ? status : `${lastStatus && "\n"}${overviewLines(summary).map(paint).join("\n")}\n`);
    }
    if (!asJson) for (const line of fresh) process.stdout.write(`  ${line}\n`);
    lastStatus = status;
    lastFault = fault;
  };
}
