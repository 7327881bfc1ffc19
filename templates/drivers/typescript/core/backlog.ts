// The prd.json of one work tree.

import fs from "node:fs";
import path from "node:path";
import { makeRunsFolder, readBytes, replaceFile } from "../../../../helpers/core/files.ts";
import { PRD } from "../../../../helpers/core/paths.ts";
import { findStory, formatPrd, withNote, withStory } from "../../../../helpers/core/prd.ts";
import type { Prd, Status } from "../../../../helpers/core/types.ts";
import { refuse } from "../../../../helpers/core/user-error.ts";
import { parsePrd } from "./prd.ts";

export class Backlog {
  private root: string;
  private file: string;
  /** The last content that was found valid, so that an iteration need not validate the backlog again. */
  private known?: { bytes: Buffer; prd: Prd };

  constructor(root: string) {
    this.root = root;
    this.file = path.join(root, PRD);
  }

  load(): Prd {
    const bytes = readBytes(this.file) ?? refuse("There is no prd.json.", "Bring it back with git, or run plop-ralph.");
    if (!this.known?.bytes.equals(bytes)) this.known = { bytes, prd: parsePrd(bytes.toString()) };
    return this.known.prd;
  }

  /** Takes the caller's word that these bytes hold this valid backlog. */
  trust(bytes: Buffer, prd: Prd): void {
    this.known = { bytes, prd };
  }

  save(prd: Prd): void {
    const bytes = Buffer.from(formatPrd(prd));
    const mode = fs.statSync(this.file, { throwIfNoEntry: false })?.mode;
    replaceFile(this.file, bytes, { mode, scratchFolder: makeRunsFolder(this.root) });
    this.trust(bytes, prd);
  }

  setStatus(id: string, status: Status, note = ""): void {
    const prd = this.load();
    const story = findStory(prd, id) ?? refuse(`prd.json has no story ${id}.`, "Check the id.");
    const changed = { ...withNote(story, note), status };
    if (changed.status !== story.status || changed.notes !== story.notes) this.save(withStory(prd, changed));
  }
}
