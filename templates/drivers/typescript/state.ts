// What this run knows, and the part of it that the next run needs.
import fs from "node:fs";
import { parseJson, readText, replaceFile } from "./files.ts";

export interface ProcessId {
  pid: number;
  started: string;
}

/** The story in hand. */
export interface Effort {
  id: string;
  title: string;
  attempts: number;
  /** Work is measured from here. */
  base: string;
  /** Parking returns to here. It is the base, unless a crash left commits that may be the user's. */
  floor: string;
  feedback?: string;
}

/** An iteration that could not be withdrawn at the time: where it began, and where it left the branch. */
export interface Unproven {
  start: string;
  tip: string;
}

export interface State {
  branch?: string;
  story?: Effort;
  /** Set while an agent or a check may be changing the control files. The snapshot then holds the true ones. */
  open?: { head: string; run: string; log: string; attempt?: number };
  unproven?: Unproven;
  /** How the loop left the repo. */
  left?: { head: string; work: string };
}

export const run = {
  id: `${timestamp().replace(/[-:Z]/g, "").replace("T", "-")}-${process.pid}`,
  began: Date.now(),
  branch: "",
  /** Under the git folder, out of reach of an agent's clean-up. */
  stateFolder: "",
  state: {} as State,
  /** The environment of the agent, the checks and git. */
  env: {} as NodeJS.ProcessEnv,
  model: undefined as string | undefined,
  checksWereFailing: false,
};

export function timestamp(): string {
  return `${new Date().toISOString().slice(0, 19)}Z`;
}

export function secondsSince(start: number): number {
  return (Date.now() - start) / 1000;
}

export function loadState(): void {
  run.state = parseJson<State>(readText(`${run.stateFolder}/state.json`)) ?? {};
}

/** Each branch has its own state. Those of the other branches wait on a shelf. */
export function useStateOf(branch: string): void {
  const file = `${run.stateFolder}/state.json`;
  const shelf = (name: string): string => `${run.stateFolder}/shelf-${name.replaceAll("/", "%")}.json`;
  run.branch = branch;
  if (run.state.branch === branch) return;
  if (run.state.branch) fs.renameSync(file, shelf(run.state.branch));
  if (fs.existsSync(shelf(branch))) fs.renameSync(shelf(branch), file);
  loadState();
}

export function saveState(changes: State): void {
  const state = { ...run.state, ...changes, branch: run.branch };
  replaceFile(`${run.stateFolder}/state.json`, `${JSON.stringify(state)}\n`);
  run.state = state;
}
