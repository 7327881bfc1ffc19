// The stories' stages on disk: one file each in the git folder, and a ref for every commit that a stage names.

import { existsSync, readdirSync, renameSync } from "node:fs";
import { basename, join } from "node:path";
import fs from "fs-extra";
import type { Story } from "../backlog/types.ts";
import type { Context, Repo } from "../core/context.ts";
import { parseJson, readBytes } from "../core/files.ts";
import { record } from "../core/journal.ts";
import { describeError, refuse } from "../core/user-error.ts";
import { tryGit } from "../git/client.ts";
import { existingCommits } from "../git/objects.ts";
import { isAncestor, mergeBase, resolveCommit, updateRefs } from "../git/refs.ts";
import { readJournal } from "../history/journal.ts";
import { migrateStoryFile } from "../migrations/story-file.ts";
import type { Storage } from "./ports.ts";
import { isStoryState } from "./state-schema.ts";
import type { StoryState } from "./story.ts";
import { isOver, newState } from "./story.ts";
import { branchKey, committedRef, KEEP_REFS, provenRef, workRef } from "./work.ts";
import { workBetween } from "./work-commits.ts";

const VERSION = 2;

/** The commit that holds all of its work, and the others that its stage names. */
function commitsOf({ stage, past }: StoryState): { whole?: string; others: string[] } {
  const whole = stage.work && (stage.work.draft ?? stage.work.commit);
  const trial = stage.name === "queued" ? stage.trial : undefined;
  const others = [
    stage.work?.commit,
    past.rejection?.commit,
    ...(stage.name === "building" ? [stage.tip, stage.head] : []),
    "candidate" in stage && stage.candidate?.commit,
    trial && "commit" in trial && trial.commit,
    trial?.result === "green" && trial.candidate.commit,
  ];
  return {
    whole,
    others: [...new Set(others)].filter((commit): commit is string => Boolean(commit) && commit !== whole),
  };
}

function commitUnderProvenRef(state: StoryState | undefined): string | undefined {
  return state && "isLeftUnderRef" in state.stage ? state.stage.candidate?.commit : undefined;
}

export class StoryStore {
  readonly branch: string;
  private repo: Repo;
  private folder: string;

  constructor(repo: Repo, branch: string) {
    this.repo = repo;
    this.branch = branch;
    this.folder = join(repo.stateFolder, "stories", branchKey(branch));
  }

  /** One for each branch that this work tree has any state of. */
  static allOf(repo: Repo): StoryStore[] {
    const parent = join(repo.stateFolder, "stories");
    const keys = existsSync(parent) ? readdirSync(parent) : [];
    return keys.map((key) => new StoryStore(repo, key.replaceAll("%", "/")));
  }

  ids(): string[] {
    const names = existsSync(this.folder) ? readdirSync(this.folder) : [];
    return names.filter((name) => name.endsWith(".json")).map((name) => basename(name, ".json"));
  }

  /** Changes nothing, so it is safe beside a run. It refuses a damaged file. */
  async read(id: string): Promise<StoryState | undefined> {
    const bytes = readBytes(this.fileOf(id));
    if (!bytes) return undefined;
    const { version, ...stored } = parseJson<{ version?: number }>(bytes.toString()) ?? {};
    if (Number(version) > VERSION)
      refuse(`${this.fileOf(id)} was written by a later release.`, "Upgrade plop-pack-ralph, then run this again.");
    const state: unknown = version === undefined ? await migrateStoryFile(this.repo, stored) : stored;
    if (!isStoryState(state) || state.story.id !== id) this.refuseDamaged(id, "is damaged");

    const { whole, others } = commitsOf(state);
    const named = whole ? [whole, ...others] : others;
    const present = await existingCommits(this.repo, named);
    if (named.some((commit) => !present.has(commit))) this.refuseDamaged(id, "names a commit that git no longer has");
    return state;
  }

  /** For the holder of the lock. It writes each state again, in today's format and with all of its refs. */
  async load(ids = this.ids()): Promise<StoryState[]> {
    const states: StoryState[] = [];
    for (const id of ids) states.push((await this.read(id)) as StoryState);
    for (const state of states) await this.save(undefined, state);
    return states;
  }

  /** What is wrong with each file that cannot be read. */
  async problems(): Promise<string[]> {
    const problemOf = (id: string): Promise<string[]> =>
      this.read(id).then(
        () => [],
        (error) => [describeError(error)],
      );
    return (await Promise.all(this.ids().map(problemOf))).flat();
  }

  /** Sets a damaged file aside. The story goes on from what a lane holds of it, or else from the work under its ref. */
  async repair(story: Story, stateInLanes: (id: string) => StoryState | undefined): Promise<void> {
    if (await this.isReadable(story.id)) return;
    const commit = await resolveCommit(this.repo, workRef(this.branch, story.id));
    const isWork = commit && !(await isAncestor(this.repo, commit, `refs/heads/${this.branch}`));
    const base = isWork && (await mergeBase(this.repo, commit, `refs/heads/${this.branch}`));
    renameSync(this.fileOf(story.id), `${this.fileOf(story.id)}.damaged`);
    const work = isWork ? await workBetween(this.repo, base || `${commit}^`, commit) : undefined;
    const state = stateInLanes(story.id) ?? (work && { ...newState(story), stage: { name: "ready", work } });
    if (state) await this.save(undefined, state);
  }

  isReadable(id: string): Promise<boolean> {
    return this.read(id).then(
      () => true,
      () => false,
    );
  }

  /** The refs that a run needs in order to go on with this story. */
  refsOf(state: StoryState | undefined): Map<string, string> {
    if (!state) return new Map();
    const { id } = state.story;
    const { whole, others } = commitsOf(state);
    const refs = new Map(others.map((commit) => [`${KEEP_REFS}/${branchKey(this.branch)}/${id}-${commit}`, commit]));
    return whole ? refs.set(workRef(this.branch, id), whole) : refs;
  }

  /** New refs come first and old ones go last, so that the file never names a commit which is under none. */
  async save(before: StoryState | undefined, after: StoryState): Promise<void> {
    const { id } = after.story;
    const [old, wanted] = [this.refsOf(before), this.refsOf(after)];
    const [wasKept, kept] = [commitUnderProvenRef(before), commitUnderProvenRef(after)];
    const added = [...wanted].filter(([ref, commit]) => old.get(ref) !== commit);
    await updateRefs(this.repo, kept && kept !== wasKept ? [...added, [provenRef(id), kept]] : added);

    const file = this.fileOf(id);
    if (isOver(after)) await fs.remove(file);
    else {
      await fs.outputJson(`${file}.new`, { version: VERSION, ...after });
      await fs.rename(`${file}.new`, file);
    }

    await updateRefs(
      this.repo,
      [...old.keys()].filter((ref) => !wanted.has(ref)).map((ref) => [ref]),
    );
    // Another loop may have put a story of its own under that name since.
    if (wasKept && !kept) await tryGit(this.repo, ["update-ref", "-d", provenRef(id), wasKept]);
  }

  private fileOf(id: string): string {
    return join(this.folder, `${id}.json`);
  }

  private refuseDamaged(id: string, how: string): never {
    refuse(
      `The state of ${id}, in ${this.fileOf(id)}, ${how}.`,
      `To go on from the work that is saved of it, run: plop-ralph retry ${id}\nIf the story is no longer in the backlog, delete that file.`,
    );
  }
}

export function storageOf(context: Repo & Pick<Context, "runId">, store: StoryStore): Storage {
  return {
    save: (before, after) => store.save(before, after),
    park: (ref, commit, committed) =>
      updateRefs(context, [
        [ref, commit],
        [committedRef(ref), committed],
      ]),
    record(event, fields) {
      // A run that died may have written an iteration's line, and not yet the stage that follows it.
      const isClosedLate = "log" in fields && "run" in fields && fields.run !== context.runId;
      if (isClosedLate && readJournal(context.root).includes(`"log":${JSON.stringify(fields.log)}`)) return;
      record({ ...context, branch: store.branch }, event, fields);
    },
  };
}
