// The guard on control files: a snapshot before the agent runs, and putting back what it changed.
import fs from "node:fs";
import path from "node:path";
import util from "node:util";
import { link, makeFolder, makeRunsFolder, parseJson, remove, replaceFile } from "./files.ts";
import { COMPLETE, JOURNAL, kindOf, PRD, PROGRESS, PROMPT } from "./paths.ts";
import { findStory, type Prd, STATUSES, type Story, savePrd, trust, withStory } from "./prd.ts";
import { run } from "./state.ts";
import { warn } from "./terminal.ts";

export type Snapshot = Map<string, { bytes: Buffer; mode: number }>;

/** What the snapshot folder holds, once this run has written it. */
let saved: Snapshot | undefined;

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

export function savedSnapshot(): Snapshot {
  return saved ?? readGuarded(`${run.stateFolder}/snapshot`);
}

export function takeSnapshot(): void {
  const folder = `${run.stateFolder}/snapshot`;
  const [before, now] = [saved, readGuarded(".")];
  saved = undefined;
  if (!before) remove(folder);
  for (const file of before?.keys() ?? []) if (!now.has(file)) remove(`${folder}/${file}`);
  for (const [file, { bytes, mode }] of now) {
    if (before?.get(file)?.bytes.equals(bytes)) continue;
    remove(`${folder}/${file}`);
    makeFolder(path.dirname(`${folder}/${file}`));
    fs.writeFileSync(`${folder}/${file}`, bytes, { mode });
  }
  saved = now;
}

/** Control files that were changed, deleted or added since the snapshot. */
function changedSince(snapshot: Snapshot, now: Snapshot): string[] {
  const files = [...new Set([...snapshot.keys(), ...now.keys()])].filter((file) => file !== PROGRESS).sort();
  return files.filter((file) => {
    const [before, after] = [snapshot.get(file), now.get(file)];
    return !before || !after || !before.bytes.equals(after.bytes);
  });
}

function nameBesideLog(file: string, log: string): string {
  let name = `${log.replace(/\.log$/, "")}.${file.replace(/^\.ralph\//, "").replaceAll("/", "_")}.displaced`;
  while (fs.existsSync(name)) name += "+";
  return name;
}

/** The backlog with the one thing an agent may change: its own story's status and notes. */
function withClaim(before: Prd, story: Story, written: Prd | undefined): Prd {
  const stories = Array.isArray(written?.userStories) ? written.userStories : [];
  const claim = stories.find((other) => other?.id === story.id);
  const status = claim && STATUSES.includes(claim.status) ? claim.status : story.status;
  return withStory(before, { ...story, status, ...(typeof claim?.notes === "string" && { notes: claim.notes }) });
}

/** Puts back every control file that differs from the snapshot, but for the claim on `own.id`. Gives their paths. */
export function putBack(snapshot: Snapshot, log: string, own?: { prd: Prd; id: string }): string[] {
  makeRunsFolder();
  if (!fs.existsSync(JOURNAL)) link(`${run.stateFolder}/journal`, JOURNAL);
  if (!fs.existsSync(log)) link(`${run.stateFolder}/log`, log);
  remove(COMPLETE);

  const now = readGuarded(".");
  let files = changedSince(snapshot, now);
  let claimed: Prd | undefined;
  const bytes = now.get(PRD)?.bytes;
  if (own && bytes && files.includes(PRD)) {
    const written = parseJson<Prd>(bytes.toString());
    claimed = withClaim(own.prd, findStory(own.prd, own.id) as Story, written);
    if (util.isDeepStrictEqual(written, claimed)) {
      trust(bytes, claimed);
      files = files.filter((file) => file !== PRD);
    }
  }
  for (const file of files) {
    const original = snapshot.get(file);
    if (original) replaceFile(file, original.bytes, original.mode, nameBesideLog(file, log));
    else if (fs.existsSync(file)) fs.renameSync(file, nameBesideLog(file, log));
  }
  const progress = snapshot.get(PROGRESS);
  if (progress && !now.get(PROGRESS)?.bytes.length) replaceFile(PROGRESS, progress.bytes);
  if (claimed && files.includes(PRD) && !util.isDeepStrictEqual(claimed, own?.prd)) savePrd(claimed);
  if (files.length) warn(`Put back ${files.join(", ")}. What was displaced is beside ${log}.`);
  return files;
}
