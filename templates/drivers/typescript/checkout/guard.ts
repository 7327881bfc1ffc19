// The guard on control files: a snapshot before the agent runs, and putting back what it changed.
import fs from "node:fs";
import path from "node:path";
import util from "node:util";
import { at, type Context } from "../../../../helpers/core/context.ts";
import {
  link,
  makeFolder,
  makeRunsFolder,
  parseJson,
  remove,
  rename,
  replaceFile,
} from "../../../../helpers/core/files.ts";
import { COMPLETE, JOURNAL, kindOf, PRD, PROGRESS, PROMPT } from "../../../../helpers/core/paths.ts";
import { isStatus, withStory } from "../../../../helpers/core/prd.ts";
import type { Prd, Story } from "../../../../helpers/core/types.ts";
import type { Backlog } from "../core/backlog.ts";
import { keepsLongNumbers } from "../core/prd.ts";

export type Snapshot = Map<string, { bytes: Buffer; mode: number }>;

/** The backlog as it was before the agent ran, and the story on which it may make a claim. */
export interface Claimant {
  backlog: Backlog;
  prd: Prd;
  story: Story;
}

/** The control files and progress.txt under `root`. */
export function readGuarded(root: string): Snapshot {
  const files: Snapshot = new Map();
  const visit = (file: string): void => {
    if (kindOf(file) === "runtime" && file !== PROGRESS) return;
    const full = `${root}/${file}`;
    if (!fs.existsSync(full)) return;
    // A link, such as rules.md to AGENTS.md, leads to work. These two are guarded wherever they lead.
    const stats = file === PRD || file === PROMPT ? fs.statSync(full) : fs.lstatSync(full);
    if (stats.isFile()) files.set(file, { bytes: fs.readFileSync(full), mode: stats.mode });
    else if (stats.isDirectory()) for (const name of fs.readdirSync(full).sort()) visit(`${file}/${name}`);
  };
  visit(".ralph");
  visit(PRD);
  return files;
}

/** The snapshot on disk, which outlasts a crash. */
export class SnapshotFolder {
  private folder: string;
  /** What the folder holds, once this run has written it. */
  private saved?: Snapshot;

  constructor(stateFolder: string) {
    this.folder = `${stateFolder}/snapshot`;
  }

  read(): Snapshot {
    return this.saved ?? readGuarded(this.folder);
  }

  write(now: Snapshot): void {
    this.saved = undefined;
    remove(this.folder);
    for (const [file, { bytes, mode }] of now) {
      makeFolder(path.dirname(`${this.folder}/${file}`));
      fs.writeFileSync(`${this.folder}/${file}`, bytes, { mode });
    }
    this.saved = now;
  }
}

/** Git may check a file out again with other line ends. */
function isSameText(one: Buffer, other: Buffer): boolean {
  const withoutCr = (bytes: Buffer): string => bytes.toString("latin1").replaceAll("\r\n", "\n");
  return one.equals(other) || withoutCr(one) === withoutCr(other);
}

/** Control files that were changed, deleted or added since the snapshot. */
export function changedSince(snapshot: Snapshot, now: Snapshot): string[] {
  const files = [...new Set([...snapshot.keys(), ...now.keys()])].filter((file) => file !== PROGRESS).sort();
  return files.filter((file) => {
    const [before, after] = [snapshot.get(file), now.get(file)];
    return !before || !after || !isSameText(before.bytes, after.bytes);
  });
}

function nameBesideLog(file: string, log: string): string {
  let name = `${log.replace(/\.log$/, "")}.${file.replace(/^\.ralph\//, "").replaceAll("/", "_")}.displaced`;
  while (fs.existsSync(name)) name += "+";
  return name;
}

/** The story with the one thing an agent may change: its status and notes. */
function withClaim(story: Story, written: Prd | undefined): Story {
  const stories = Array.isArray(written?.userStories) ? written.userStories : [];
  const claim = stories.find((other) => other?.id === story.id);
  const status = isStatus(claim?.status) ? claim.status : story.status;
  return { ...story, status, ...(typeof claim?.notes === "string" && { notes: claim.notes }) };
}

/** Git ignores progress.txt, so what it loses is gone. If half of it went, it was wiped, and not just tidied. */
function keepProgress(context: Context, before: string, after: string, log: string): void {
  if (after.startsWith(before)) return;
  const linesOf = (text: string): string[] => text.split("\n").filter((line) => line.trim());
  const [oldLines, newLines] = [new Set(linesOf(before)), new Set(linesOf(after))];
  const lost = [...oldLines].filter((line) => !newLines.has(line));
  if (!lost.length) return;
  if (lost.length * 2 < oldLines.size) {
    fs.writeFileSync(nameBesideLog(PROGRESS, at(context, log)), before);
    return;
  }
  const added = [...newLines].filter((line) => !oldLines.has(line));
  const merged = [before.replace(/\n$/, ""), ...added, ""].join("\n");
  replaceFile(at(context, PROGRESS), merged, { scratchFolder: makeRunsFolder(context.root) });
}

/** Puts back every control file that differs from the snapshot, but for the claim. Gives their paths. */
export function putBack(context: Context, snapshot: Snapshot, log: string, claimant?: Claimant): string[] {
  const scratchFolder = makeRunsFolder(context.root);
  if (!fs.existsSync(at(context, JOURNAL))) link(`${context.stateFolder}/journal`, at(context, JOURNAL));
  if (!fs.existsSync(at(context, log))) link(`${context.stateFolder}/log`, at(context, log));
  remove(at(context, COMPLETE));

  const now = readGuarded(context.root);
  let files = changedSince(snapshot, now);
  let claimed: Story | undefined;
  if (claimant && now.has(PRD) && files.includes(PRD)) {
    const [oldText = "", newText = ""] = [snapshot, now].map((guarded) => guarded.get(PRD)?.bytes.toString());
    const written = parseJson<Prd>(newText);
    claimed = withClaim(claimant.story, written);
    if (util.isDeepStrictEqual(written, withStory(claimant.prd, claimed)) && keepsLongNumbers(oldText, newText))
      files = files.filter((file) => file !== PRD);
  }
  for (const file of files) {
    const [original, keepAs] = [snapshot.get(file), nameBesideLog(file, at(context, log))];
    if (original) replaceFile(at(context, file), original.bytes, { mode: original.mode, keepAs, scratchFolder });
    else if (fs.existsSync(at(context, file))) rename(at(context, file), keepAs);
  }
  if (claimed && files.includes(PRD) && !util.isDeepStrictEqual(claimed, claimant?.story))
    claimant?.backlog.save(claimed);
  const [before = "", after = ""] = [snapshot, now].map((guarded) => guarded.get(PROGRESS)?.bytes.toString());
  keepProgress(context, before, after, log);
  if (files.length) context.terminal.warn(`Put back ${files.join(", ")}. What was displaced is beside ${log}.`);
  return files;
}
