// What is known of each story that has been begun. It is on disk after every change, so a crash loses none of it.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Repo } from "#core/context.ts";
import type { Usage } from "#core/events.ts";
import { makeFolder, parseJson, readText, remove, replaceFile } from "#core/files.ts";
import { git } from "#core/git.ts";
import type { CheckResult } from "#core/verdict.ts";
import type { Review } from "../../helpers/journal/types.ts";
import type { Story } from "../../helpers/prd/types.ts";
import type { Finding, Proof } from "../../helpers/proof/finding.ts";
import { squashed, type Work } from "./work.ts";

/** A story's commit, ready to land, on which the checks have passed. */
export interface Candidate {
  commit: string;
  tip: string;
  message: string;
  checks: CheckResult[];
}

/** What was found of the work, and what the reviewer made of it. */
export interface Assessment {
  findings: Finding[];
  flags: Finding[];
  proof: Proof[];
  review?: Review;
}

/** An iteration that has begun, and has no line in the journal yet. */
export interface OpenIteration {
  run: string;
  lane: number;
  attempt: number;
  log: string;
  agent?: string;
  usage?: Usage;
  reviewUsage?: Usage;
  /** Set while the lane may hold work that is under no ref: the tip on which the agent started. */
  building?: string;
}

export interface StoryState {
  /** The story as it was when this was last written. */
  story: Story;
  attempts: number;
  feedback?: string;
  work?: Work;
  /** What the agent added to the story's notes, which reach prd.json when it passes or is blocked. */
  notes?: string;
  /** The agent gave a note when it last marked the story passed. */
  explained?: boolean;
  /** Files that were given to the agent with conflict markers in them. */
  conflicted?: string[];
  /** How often it has clashed with other work. */
  conflicts?: number;
  /** Earlier stories that must end before its next attempt. Set once, with its free attempt. */
  after?: string[];
  /** It had passed, so it has work from before. */
  reopened?: true;
  /** `retry` wrote this for the next attempt, so it is kept even if a run still sees the story as blocked. */
  retried?: true;
  open?: OpenIteration;
  /** The steps of the attempt in hand that need not be paid for again. */
  claimed?: true;
  assessment?: Assessment;
  candidate?: Candidate;
}

/** What an attempt that has failed leaves to be done afresh. */
export const UNPROVEN = { claimed: undefined, assessment: undefined, candidate: undefined };

function proofOf({ work, claimed, assessment, candidate }: StoryState): string {
  return JSON.stringify([work, claimed, assessment, candidate]);
}

export class StoryStore {
  private repo: Repo;
  private branch: string;
  private folder: string;
  /** What this process last knew of each story's proof, once it takes nobody else's word for that. */
  private knownProofs?: Map<string, string>;

  constructor(repo: Repo, branch: string) {
    this.repo = repo;
    this.branch = branch.replaceAll("/", "%");
    this.folder = join(repo.stateFolder, "stories", this.branch);
  }

  /** The branches that have any state. */
  static branchesOf({ stateFolder }: Repo): string[] {
    const parent = join(stateFolder, "stories");
    return existsSync(parent) ? readdirSync(parent).map((name) => name.replaceAll("%", "/")) : [];
  }

  all(): StoryState[] {
    const names = existsSync(this.folder) ? readdirSync(this.folder).filter((name) => name.endsWith(".json")) : [];
    return names.flatMap((name) => parseJson<StoryState>(readText(join(this.folder, name))) ?? []);
  }

  get(story: Story): StoryState {
    const state = parseJson<StoryState>(readText(this.fileOf(story.id))) ?? { story, attempts: 0 };
    const isTrusted = !this.knownProofs || this.knownProofs.get(story.id) === proofOf(state);
    return isTrusted ? state : { ...state, ...UNPROVEN };
  }

  /** An agent can reach these files. From now on, a claim or a proof counts only if this process wrote it. */
  distrustOthers(): void {
    this.knownProofs = new Map(this.all().map((state) => [state.story.id, proofOf(state)]));
  }

  update(story: Story, changes: Partial<StoryState>): StoryState {
    const state = { ...this.get(story), ...changes };
    // The reflog keeps what an agent threw away of an earlier attempt.
    const { work } = changes;
    if (work) git(this.repo, ["update-ref", "--create-reflog", this.workRef(story.id), work.draft ?? work.commit]);
    makeFolder(this.folder);
    replaceFile(this.fileOf(story.id), JSON.stringify(state));
    this.knownProofs?.set(story.id, proofOf(state));
    return state;
  }

  /** Keeps the story's work under a ref of its own, and gives that. Nothing if it has no work. */
  park(story: Story): string | undefined {
    const { work } = this.get(story);
    const commit = work && squashed(this.repo, work, story.id);
    if (!commit || commit === work.base) return undefined;
    const ref = `refs/ralph/parked/${story.id}-${commit.slice(0, 7)}`;
    git(this.repo, ["update-ref", ref, commit]);
    return ref;
  }

  /** Only for work that has landed or is parked. */
  forget({ id }: Story): void {
    remove(this.fileOf(id));
    git(this.repo, ["update-ref", "--stdin"], `delete ${this.workRef(id)}\ndelete ${provenRef(id)}\n`);
  }

  workRef(id: string): string {
    return `refs/ralph/work/${this.branch}/${id}`;
  }

  private fileOf(id: string): string {
    return join(this.folder, `${id}.json`);
  }
}

/** Where `--no-land` leaves a story's commit. */
export function provenRef(id: string): string {
  return `refs/ralph/proven/${id}`;
}

/** What a story asks for. Work that was proven against one version of this is not proven against another. */
export function asksTheSame(one: Story, other: Story): boolean {
  const demands = ({ title, description, acceptanceCriteria, checks = [], dependsOn = [] }: Story): string =>
    JSON.stringify([title, description, acceptanceCriteria, checks, dependsOn]);
  return demands(one) === demands(other);
}
