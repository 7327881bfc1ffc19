// What one run leaves for the next, in the git folder.
import fs from "node:fs";
import { parseJson, readText, rename, replaceFile } from "./files.ts";

/** The story that has been begun, and has neither passed nor been blocked. */
export interface DriversStory {
  id: string;
  title: string;
  attempts: number;
  /** The commit before its first. Its work is measured from here. */
  base: string;
  /** Its own commits, newest first. Others may lie between them. */
  commits?: string[];
  /** Only in state from before there were `commits`: every commit after this one was the story's. */
  floor?: string;
  feedback?: string;
  /** It had passed, so it has work from before the base. */
  reopened?: true;
}

/** An iteration that could not be withdrawn at the time: where it began, and where it left the branch. */
export interface Unproven {
  start: string;
  tip: string;
}

/** The changes that git overlooks, by who made them. See `hiddenChanges`. */
export interface Hidden {
  users: string[];
  agents: string[];
}

export interface State {
  branch?: string;
  story?: DriversStory;
  /** Set while an agent or a check may be changing the control files. The snapshot then holds the true ones. */
  open?: { head: string; run: string; log: string; attempt?: number };
  unproven?: Unproven;
  /** How the loop left the repo: its commit, and the hash of its uncommitted work. */
  left?: { head: string; work: string };
  hidden?: Hidden;
}

export class StateFile {
  current: State = {};
  private folder: string;
  private file: string;

  constructor(folder: string) {
    this.folder = folder;
    this.file = `${folder}/state.json`;
  }

  load(): State {
    this.current = parseJson<State>(readText(this.file)) ?? {};
    return this.current;
  }

  /** Each branch has its own state. Those of the other branches wait on a shelf. */
  useBranch(branch: string): void {
    const shelf = (name: string): string => `${this.folder}/shelf-${name.replaceAll("/", "%")}.json`;
    if (this.current.branch === branch) return;
    if (this.current.branch && fs.existsSync(this.file)) rename(this.file, shelf(this.current.branch));
    if (fs.existsSync(shelf(branch))) rename(shelf(branch), this.file);
    this.load().branch = branch;
  }

  save(changes: State): void {
    const state = { ...this.current, ...changes };
    replaceFile(this.file, `${JSON.stringify(state)}\n`);
    this.current = state;
  }
}
