// The prd.json of one work tree.

import fs from "node:fs";
import path from "node:path";
import { makeRunsFolder, readBytes, readText, replaceFile } from "../../../../helpers/core/files.ts";
import { PRD } from "../../../../helpers/core/paths.ts";
import { findStory, withNote } from "../../../../helpers/core/prd.ts";
import type { Prd, Status, Story } from "../../../../helpers/core/types.ts";
import { refuse } from "../../../../helpers/core/user-error.ts";
import { parsePrd, rewriteStory } from "./prd.ts";

export class Backlog {
  private root: string;
  private file: string;

  constructor(root: string) {
    this.root = root;
    this.file = path.join(root, PRD);
  }

  load(): Prd {
    const bytes = readBytes(this.file) ?? refuse("There is no prd.json.", "Bring it back with git, or run plop-ralph.");
    return parsePrd(bytes.toString());
  }

  /** Writes this story's status and notes, which are all that a driver ever changes. */
  save(story: Story): void {
    const { mode } = fs.statSync(this.file);
    const text = rewriteStory(readText(this.file), story);
    replaceFile(this.file, text, { mode, scratchFolder: makeRunsFolder(this.root) });
  }

  setStatus(id: string, status: Status, note = ""): void {
    const story = findStory(this.load(), id) ?? refuse(`prd.json has no story ${id}.`, "Check the id.");
    const changed = { ...withNote(story, note), status };
    if (changed.status !== story.status || changed.notes !== story.notes) this.save(changed);
  }
}
