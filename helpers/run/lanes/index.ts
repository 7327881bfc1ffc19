// A lane is a git worktree, kept and reused so that its dependencies stay warm.

import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, isAbsolute, join, relative } from "node:path";
import pLimit from "p-limit";
import { clearGitLocks } from "../../core/clutter.ts";
import type { Context, ProcessId, Repo } from "../../core/context.ts";
import { at } from "../../core/context.ts";
import { makeFolder, makeRunsFolder } from "../../core/files.ts";
import { RUNS } from "../../core/paths.ts";
import { isInside } from "../../files/is-inside.ts";
import type { RunSettings } from "../settings.ts";
import { useExcludes } from "./excludes.ts";
import { lanesFolder, makeLanesFolder, refuseFullDisk } from "./folder.ts";
import { openWorktree, removeWorktree } from "./worktree.ts";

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

export interface Lane extends Context, LaneUser {
  kind: LaneKind;
  /** The user's checkout. */
  home: Repo;
  settings: RunSettings;
}

export interface LanesHost {
  home: Repo & Pick<Context, "runId" | "branch">;
  settings(): RunSettings;
  onChild?(lane: string, child?: ProcessId): void;
  /** The words that confine a command to this lane. */
  confine?(lane: Repo): string[];
  /** For a command that may run beside a loop. Its lanes have their own names, and are removed at the end. */
  guest?: string;
}

/** A tool of the project's that is on PATH, as under `npx` or an active virtual environment, is looked for in the lane first. */
function pathFor(folder: string, { root, env }: Repo): string {
  const entries = (env.PATH ?? "").split(delimiter);
  const mirrored = entries.filter((entry) => isAbsolute(entry) && isInside(root, entry));
  return [...mirrored.map((entry) => join(folder, relative(root, entry))), ...entries].join(delimiter);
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
  private oneAtATime = pLimit(1);
  private busy = new Set<string>();
  private toRemove = new Set<string>();
  /** Not under `folder`, whose path is too long for the sockets that tools open in TMPDIR. */
  private temporary?: string;

  constructor(host: LanesHost) {
    this.host = host;
    this.folder = lanesFolder(host.home);
  }

  /** Holds a lane for as long as `act` takes: the one with this number, or else the first that is free. */
  async use<Value>(
    kind: LaneKind,
    user: LaneUser,
    act: (lane: Lane) => Promise<Value>,
    wanted?: number,
  ): Promise<Value> {
    const nameOf = (number: number): string => [this.host.guest, kind, number].filter(Boolean).join("-");
    let number = wanted ?? 1;
    while (!wanted && this.busy.has(nameOf(number))) number++;
    const name = nameOf(number);
    this.busy.add(name);
    try {
      const lane = await this.open(kind, name, NUMBER_OFFSETS[kind] + number, user);
      await clearGitLocks(lane);
      return await act(lane);
    } finally {
      this.busy.delete(name);
    }
  }

  async close(): Promise<void> {
    for (const folder of this.toRemove) await removeWorktree(this.host.home, folder);
    if (this.temporary) await rm(this.temporary, { recursive: true, force: true });
  }

  private async open(
    kind: LaneKind,
    name: string,
    number: number,
    { terminal, interruption, log, mayWait }: LaneUser,
  ): Promise<Lane> {
    const { home, guest, confine, onChild } = this.host;
    const folder = join(this.folder, name);
    makeLanesFolder(this.folder);
    // The logs are there, and the user's `git clean` may have removed it.
    makeRunsFolder(home.root);
    for (const place of [this.folder, home.stateFolder]) refuseFullDisk(place);
    this.temporary ??= mkdtempSync(join(tmpdir(), "ralph-"));
    const temporary = join(this.temporary, String(number));
    makeFolder(temporary);
    if (guest || kind === "review") this.toRemove.add(folder);

    const own = { PWD: folder, PATH: pathFor(folder, home), RALPH_LANE: String(number) };
    const worktree = await this.oneAtATime(() =>
      openWorktree(home, folder, { ...home.env, ...own, TMPDIR: temporary, TMP: temporary, TEMP: temporary }),
    );
    useExcludes(worktree);
    const settings = this.host.settings();
    return {
      ...worktree,
      runId: home.runId,
      branch: home.branch,
      terminal,
      interruption,
      onChild: (child) => onChild?.(name, child),
      wrapper: [...(confine?.(worktree) ?? []), ...settings.wrapper],
      log,
      mayWait,
      kind,
      home,
      settings,
    };
  }
}
