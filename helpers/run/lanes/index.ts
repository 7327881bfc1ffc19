// A lane is a private repository, with an environment of its own. It is kept and reused, so its dependencies stay warm.

import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { AgentChoice } from "../../agents/chosen.ts";
import { clearGitLocks } from "../../core/clutter.ts";
import type { Context, ProcessId, Repo } from "../../core/context.ts";
import { at } from "../../core/context.ts";
import { makeFolder, makeRunsFolder } from "../../core/files.ts";
import { RUNS } from "../../core/paths.ts";
import { isInside } from "../../files/is-inside.ts";
import { removeTree } from "../../files/remove-tree.ts";
import { Secrets } from "../secrets/index.ts";
import type { LaneSettings } from "../settings.ts";
import { laneEnvironment } from "./environment.ts";
import { lanesFolder, makeLanesFolder, refuseFullDisk } from "./folder.ts";
import type { UsersPython } from "./python/interpreters.ts";
import { findUsersPythons } from "./python/interpreters.ts";
import type { PrivateRepo } from "./repository.ts";
import { privateRepo, restoreRepository } from "./repository.ts";
import type { Sandbox } from "./sandbox/index.ts";
import type { Source } from "./source.ts";
import { readSource } from "./source.ts";

/** No agent is ever started in a lane for checks, and nothing but git in one for merges. */
export type LaneKind = "build" | "check" | "review" | "merge";
/** What is added to a lane's number in RALPH_LANE, so that no two lanes share one. */
const NUMBER_OFFSETS: Record<LaneKind, number> = { build: 0, check: 100, review: 200, merge: 300 };

/** Whoever works in a lane: where the output goes, and what interrupts it. */
export interface LaneUser extends Pick<Context, "terminal" | "interruption"> {
  /** A whole path. */
  log: string;
  /** Whether a failed download may be waited out. */
  mayWait?(): boolean;
}

export interface Lane extends Context, PrivateRepo, LaneUser {
  kind: LaneKind;
  /** The user's checkout. */
  home: Repo;
  settings: LaneSettings;
  secrets: Secrets;
  /** The variables for the files that the lane now has, before any Python is made active. */
  freshEnvironment(): NodeJS.ProcessEnv;
  usersPythons(manifests: string[]): Promise<UsersPython[]>;
  wrapperFor(agent: AgentChoice): string[];
}

export interface LanesHost {
  home: Repo & Pick<Context, "runId" | "branch">;
  settings(): LaneSettings;
  onChild?(lane: string, child?: ProcessId): void;
  sandbox?: Sandbox;
  /** For a command that may run beside a loop. Its lanes have their own names, and are removed at the end. */
  guest?: string;
}

export interface LaneChoice {
  /** The default is the first that is free. */
  number?: number;
  /** Nothing has ever run in it, and it is removed afterwards. */
  isNew?: boolean;
}

/** For what a command does in a lane outside any attempt. */
export function logContext(
  context: Pick<Context, "terminal" | "interruption" | "root" | "runId">,
  name: string,
): LaneUser {
  const { terminal, interruption, runId } = context;
  return { terminal, interruption, log: at(context, `${RUNS}/${runId}-${name}.log`) };
}

export class Lanes {
  readonly folder: string;
  readonly host: LanesHost;
  readonly secrets: Secrets;
  private busy = new Set<number>();
  private toRemove = new Set<string>();
  private source?: Promise<Source>;
  private pythons = new Map<string, Promise<UsersPython[]>>();
  /** Not under `folder`, whose path is too long for the sockets that tools open in TMPDIR. */
  private temporary?: string;

  constructor(host: LanesHost) {
    this.host = host;
    this.folder = lanesFolder(host.home);
    this.secrets = new Secrets(host.home);
  }

  /** Holds a lane for as long as `act` takes. */
  async use<Value>(
    kind: LaneKind,
    user: LaneUser,
    act: (lane: Lane) => Promise<Value>,
    choice: LaneChoice = {},
  ): Promise<Value> {
    const { guest } = this.host;
    let number = choice.number ?? 1;
    while (!choice.number && this.busy.has(NUMBER_OFFSETS[kind] + number)) number++;
    const root = join(this.folder, [guest, choice.isNew && "new", kind, number].filter(Boolean).join("-"));
    this.busy.add(NUMBER_OFFSETS[kind] + number);
    try {
      if (choice.isNew) await removeTree(root);
      if (guest || choice.isNew) this.toRemove.add(root);
      const lane = await this.laneAt(root, kind, number, user);
      restoreRepository(lane);
      await clearGitLocks(lane);
      return await act(lane);
    } finally {
      this.busy.delete(NUMBER_OFFSETS[kind] + number);
    }
  }

  async close(): Promise<void> {
    for (const folder of [...this.toRemove, ...(this.temporary ? [this.temporary] : [])]) await removeTree(folder);
  }

  /** It changes nothing there, so it also serves for a lane that a run which died left elsewhere. */
  async laneAt(root: string, kind: LaneKind, number: number, user: LaneUser): Promise<Lane> {
    const { home, sandbox, onChild } = this.host;
    makeLanesFolder(home, this.folder);
    for (const place of [this.folder, home.stateFolder]) refuseFullDisk(place);
    // The user's `git clean` may have removed it.
    if (isInside(at(home, RUNS), user.log)) makeRunsFolder(home.root);
    this.source ??= readSource(home);
    const [source] = await Promise.all([this.source, kind === "build" ? this.secrets.update() : this.secrets.load()]);

    const RALPH_LANE = String(NUMBER_OFFSETS[kind] + number);
    this.temporary ??= mkdtempSync(join(tmpdir(), "ralph-"));
    const temporary = join(this.temporary, RALPH_LANE);
    // What one commit's checks leave there must not help the next one's.
    await removeTree(temporary);
    makeFolder(temporary);
    const freshEnvironment = (): NodeJS.ProcessEnv =>
      laneEnvironment(home, root, { RALPH_LANE, TMPDIR: temporary, TMP: temporary, TEMP: temporary });
    const repo = privateRepo(source, root, freshEnvironment());
    const settings = this.host.settings();
    const wrapperFor = (agent?: AgentChoice): string[] => [
      ...(sandbox?.inLane(repo, agent) ?? []),
      ...settings.wrapper,
    ];
    const { terminal, interruption, log, mayWait } = user;
    return {
      ...repo,
      ...{ runId: home.runId, branch: home.branch, terminal, interruption, log, mayWait },
      ...{ kind, home, settings, freshEnvironment, wrapperFor },
      secrets: this.secrets,
      newMask: () => this.secrets.newMask(),
      onChild: (child) => onChild?.(basename(root), child),
      usersPythons: (manifests) => this.usersPythons(manifests),
      // The sandbox mounts only what exists, and the lane may not yet.
      get wrapper() {
        return wrapperFor();
      },
    };
  }

  private usersPythons(manifests: string[]): Promise<UsersPython[]> {
    const found = this.pythons.get(manifests.join()) ?? findUsersPythons(this.host.home, manifests);
    this.pythons.set(manifests.join(), found);
    return found;
  }
}
