// A repo, a disk and a user, in memory. A commit is the set of the pieces of work that it holds, and a backlog.
import assert from "node:assert";
import { findStory, withStory } from "../../../helpers/core/prd.ts";
import { isOver } from "../../../helpers/run/story.ts";
import { story } from "../../support/loop.ts";

/** Mulberry32, so that a seed gives the same night on every machine. */
export function dice(seed) {
  let state = seed;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const upTo = (most) => 1 + Math.floor(next() * most);
  return { upTo, chance: (odds) => next() < odds, oneOf: (items) => items[upTo(items.length) - 1] };
}

export class World {
  commits = new Map();
  /** What a crash leaves: the story files, the parked refs, the journal, and each lane's uncollected work. */
  files = new Map();
  parked = new Map();
  journal = [];
  lanes = new Map();
  requests = [];
  /** What only the simulation knows. */
  pieces = [];
  green = new Set();
  flaked = new Set();
  approved = new Set();
  /** By story: work that is finished, and that nothing has since spoken against. */
  standing = new Map();
  meddledWith = new Set();
  /** The stories that have given a reason to be blocked. */
  atFault = new Set();
  /** Every stage in which a crash or an edit has met a story. */
  seen;
  isCalm = false;
  heldBy;
  /** The story whose file the user has edited. */
  dirtyStory;
  isDown = false;
  isStopRequested = false;

  constructor(seed, clock, seen) {
    this.dice = dice(seed);
    this.clock = clock;
    this.seen = seen;
    const { upTo, chance, oneOf } = this.dice;
    const hasDependencies = chance(0.5);
    const userStories = Array.from({ length: upTo(5) }, (_, index) =>
      story(index + 1, { dependsOn: hasDependencies && index && chance(0.5) ? [story(upTo(index)).id] : [] }),
    );
    const loop = {
      ...{ jobs: upTo(4), review: oneOf(["always", "always", "doubt", "never"]), stuckThreshold: upTo(3) },
      checkJobs: upTo(4),
      ...{ retrySeconds: 0.3, maxWaitSeconds: 3, budgetUsd: chance(0.3) ? upTo(4) : undefined },
      fallbacks: chance(0.3) ? [{ command: "codex", args: [] }] : [],
    };
    this.sharesPort = chance(0.15);
    const runner = { command: "claude", args: [] };
    this.tip = this.commit([], { project: "p", branchName: "ralph/p", runner, loop, userStories });
  }

  commit(pieces, prd, parent) {
    const id = String(this.commits.size).padEnd(7, "x");
    this.commits.set(id, { pieces, prd, parent });
    return id;
  }

  piecesOf(commit) {
    return this.commits.get(commit).pieces;
  }

  get prd() {
    return this.commits.get(this.tip).prd;
  }

  commitBacklog(prd) {
    this.tip = this.commit(this.piecesOf(this.tip), prd, this.tip);
  }

  isOnBranch(commit) {
    for (let at = this.tip; at; at = this.commits.get(at).parent) if (at === commit) return true;
    return false;
  }

  /** Each story's latest piece decides. One can be broken, and one that is "left" breaks one that is "right". */
  isBroken(commit) {
    const pieces = this.piecesOf(commit).toSorted((one, other) => one.split(" ")[2] - other.split(" ")[2]);
    const kinds = [...new Map(pieces.map((piece) => [piece.split(" ")[0], piece.split(" ")[3]])).values()];
    return kinds.includes("broken") || (kinds.includes("left") && kinds.includes("right"));
  }

  isBrokenAlone(id) {
    return this.pieces.findLast((piece) => piece.startsWith(id)).endsWith("broken");
  }

  commitAsUser(kind) {
    this.tip = this.commit([...this.piecesOf(this.tip), `user piece ${this.commits.size} ${kind}`], this.prd, this.tip);
  }

  /** Never, once the world is calm. */
  mishap(odds) {
    return !this.isCalm && this.dice.chance(odds);
  }

  states() {
    return [...this.files.values()].map((text) => JSON.parse(text));
  }

  noteStages(what, id) {
    for (const { story, stage } of this.states()) if (!id || story.id === id) this.seen.add(`${what} ${stage.name}`);
  }

  /** `effect` is awaited around every write, and is where a crash can strike. */
  storage(effect) {
    return {
      save: async (_, after) => {
        await effect();
        if (isOver(after)) this.files.delete(after.story.id);
        else this.files.set(after.story.id, JSON.stringify(after));
        await effect();
      },
      park: async (ref, commit) => {
        await effect();
        this.parked.set(ref, commit);
      },
      record: (event, fields) => {
        if (event === "iteration" && !this.journal.some(({ log }) => log === fields.log)) this.journal.push(fields);
      },
    };
  }

  branch(effect, onLanding) {
    const world = this;
    const look = () => ({ tip: world.tip, controls: { prd: world.prd, checks: ["check"] }, isTipInvalid: false });
    const move = async (from, act) => {
      await effect();
      if (world.tip !== from) return { kind: "stale" };
      if (world.heldBy) return { kind: "held", by: world.heldBy };
      act();
      branch.snapshot = look();
      await effect();
      return { kind: "moved" };
    };
    const branch = {
      snapshot: look(),
      async follow() {
        const before = branch.snapshot.tip;
        if (before !== world.tip) branch.snapshot = look();
        return { outsideCommit: world.piecesOf(before) === world.piecesOf(world.tip) ? undefined : world.tip };
      },
      async land({ parent, commit }) {
        const { story } = world.commits.get(commit);
        const obstacle = { hasChanged: async () => world.dirtyStory !== story };
        if (story && world.dirtyStory === story) return { kind: "held", by: "your file", obstacle };
        return move(parent, () => {
          assert.equal(world.commits.get(commit).parent, world.tip);
          onLanding(commit);
          world.tip = commit;
        });
      },
      commitBacklog: (_, prd) => move(branch.snapshot.tip, () => world.commitBacklog(prd)),
      async publish() {},
    };
    return branch;
  }

  /** One thing that a user does while the run goes on. */
  meddle() {
    const { oneOf, upTo } = this.dice;
    const target = oneOf(this.prd.userStories);
    const { id } = target;
    const edit = (changes) => this.commitBacklog(withStory(this.prd, { ...target, ...changes }));
    const kind = oneOf([
      "skip",
      "remove",
      "retry",
      "change",
      "block",
      "commit",
      "hold",
      "hold",
      "dirty",
      "dirty",
      "down",
      "stop",
      "sync",
    ]);
    if (kind === "commit") this.commitAsUser(oneOf(["fine", "fine", "broken"]));
    else if (kind === "sync") this.requests.push({ kind: "change", change: { merges: `m${upTo(1e9)}`, name: "main" } });
    else if (kind === "hold") this.heldBy = this.heldBy ? undefined : "your edit";
    else if (kind === "dirty") this.dirtyStory = this.dirtyStory ? undefined : id;
    else if (kind === "down") {
      this.isDown = true;
      setTimeout(() => Object.assign(this, { isDown: false }), 1500 + upTo(3000));
    } else if (kind === "stop") this.isStopRequested = true;
    else if (target.status !== "passed") {
      this.noteStages("edit", id);
      this.standing.delete(id);
      this.meddledWith.add(id);
      if (kind === "skip" || kind === "block") this.atFault.add(id);
      if (kind === "change") edit({ description: `Version ${upTo(1e9)}` });
      else if (kind === "block") edit({ status: "blocked" });
      else this.requests.push({ kind, id, fresh: kind === "retry" && this.dice.chance(0.5) });
    }
  }

  mailbox() {
    return {
      isStopRequested: () => this.isStopRequested,
      answerEach: async (serve) => {
        for (const request of [...this.requests]) {
          this.standing.delete(request.id);
          this.meddledWith.add(request.id);
          if (await serve(request)) this.requests.splice(this.requests.indexOf(request), 1);
        }
      },
    };
  }

  /** What the story asks for, with the pieces that answer it. */
  keyOf(id, pieces, prd = this.prd) {
    return JSON.stringify([findStory(prd, id)?.description, pieces.filter((piece) => piece.startsWith(id))]);
  }
}
