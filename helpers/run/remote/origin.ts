// The remote, for --push. It needs no local branch yet, so it can fetch before the run switches to one.

import pLimit from "p-limit";
import type { Context } from "../../core/context.ts";
import { refuse } from "../../core/user-error.ts";
import { pushRemoteOf } from "../../git/base-branch.ts";
import { git, tryGit } from "../../git/client.ts";
import { isAncestor, listRefs, resolveCommit, updateRefs } from "../../git/refs.ts";
import type { PushTarget } from "../lanes/hooks.ts";
import { backupPrefix } from "../work.ts";
import type { Patience, Reply } from "./connection.ts";
import { Connection, tokenSetting } from "./connection.ts";

const PUSH = ["push", "--quiet", "--recurse-submodules=no", "--no-follow-tags"];
const FETCH = ["fetch", "--quiet", "--no-tags", "--recurse-submodules=no", "--no-prune"];

/** `moved` means that the remote's tip is no longer the one that was last seen. */
export type Pushed = "taken" | "moved" | Reply;

export class Origin {
  readonly name: string;
  readonly connection: Connection;
  readonly trackingRef: string;
  /** The remote's tip when it was last seen. Empty if it lacks the branch. */
  tip = "";
  /** The backups of this branch's stories, and the parked work, that the remote was last seen to have. */
  backups: string[] = [];
  parked: string[] = [];
  private context: Context;
  private url: string;
  private defaultBranch?: string;
  /** A backup is sent while the branch may be, and both look at the tip. */
  private oneAtATime = pLimit(1);

  private constructor(context: Context, connection: Connection, url: string) {
    this.name = connection.name;
    this.connection = connection;
    this.context = context;
    this.url = url;
    this.trackingRef = `refs/remotes/${this.name}/${context.branch}`;
  }

  static async connect(context: Context, token: string | undefined, patience: Patience): Promise<Origin> {
    const { branch } = context;
    const name =
      (await pushRemoteOf(context, branch)) ??
      refuse(
        "The branch cannot be pushed, since this repo has no remote named origin.",
        "Add one: git remote add origin URL",
      );
    const url = await git(context, ["remote", "get-url", "--push", name]);
    const origin = new Origin(context, new Connection(context, name, patience, token && tokenSetting(url, token)), url);
    await origin.fetch();
    if (origin.defaultBranch ? origin.defaultBranch === branch : ["main", "master"].includes(branch))
      refuse(
        `${branch} is the default branch of ${name}, and the loop never pushes that.`,
        "Name another as branchName in prd.json.",
      );
    return origin;
  }

  /** For the pre-push hook, which must not see a password either. */
  target(ref = `refs/heads/${this.context.branch}`): PushTarget {
    return { remote: this.name, url: this.url.replace(/(?<=^https?:\/\/)[^/]*@/, ""), ref, old: this.tip };
  }

  /** It moves the remote's branch forward, and only from `expected`, so history that was just dropped there stays dropped. */
  push(commit: string, expected: string): Promise<Pushed> {
    return this.oneAtATime(async () => {
      if (this.tip !== expected || (expected && !(await isAncestor(this.context, expected, commit)))) return "moved";
      const ref = `refs/heads/${this.context.branch}`;
      const args = [...PUSH, `--force-with-lease=${ref}:${expected}`, this.name, `${commit}:${ref}`];
      const reply = (await this.uploadLfs(commit)) ?? (await this.connection.patiently(args));
      if (reply.ok) {
        this.tip = commit;
        await updateRefs(this.context, [[this.trackingRef, commit]]);
        return "taken";
      }
      await this.fetch();
      if (this.tip === expected) return reply;
      // The answer to a push that got through can be lost on its way back.
      return (await isAncestor(this.context, commit, this.tip)) ? "taken" : "moved";
    });
  }

  /** `isSafe` is asked once the remote's tip has been looked at afresh. */
  pushRef(commit: string, ref: string, isSafe: () => Promise<boolean>): Promise<Reply | undefined> {
    return this.oneAtATime(async () => {
      await this.fetch();
      if (!(await isSafe())) return undefined;
      return (await this.uploadLfs(commit)) ?? this.connection.patiently([...PUSH, this.name, `${commit}:${ref}`]);
    });
  }

  deleteRefs(refs: string[]): Promise<Reply> {
    return this.connection.once([...PUSH, this.name, ...refs.map((ref) => `:${ref}`)]);
  }

  async fetchRefs(refs: string[]): Promise<void> {
    if (refs.length) await this.connection.mustSucceed([...FETCH, this.name, ...refs.map((ref) => `+${ref}:${ref}`)]);
  }

  /** LFS does that from the pre-push hook, which never gets the token. Gives the reply if it failed. */
  private async uploadLfs(commit: string): Promise<Reply | undefined> {
    const usesLfs = await tryGit(this.context, ["grep", "-q", "filter=lfs", commit, "--", ":(glob)**/.gitattributes"]);
    const reply = usesLfs.ok ? await this.connection.patiently(["lfs", "push", this.name, commit]) : undefined;
    return reply?.ok ? undefined : reply;
  }

  private async fetch(): Promise<void> {
    const { context, name, trackingRef } = this;
    const branch = `refs/heads/${context.branch}`;
    const patterns = ["HEAD", branch, "refs/ralph/parked/*", `${backupPrefix(context.branch)}*`];
    const listing = await this.connection.mustSucceed(["ls-remote", "--symref", name, ...patterns]);
    const refs = new Map([...listing.matchAll(/^(\w+)\t(\S+)$/gm)].map(([, commit = "", ref = ""]) => [ref, commit]));
    this.defaultBranch = /^ref: refs\/heads\/(\S+)\tHEAD/m.exec(listing)?.[1];
    this.backups = [...refs.keys()].filter((ref) => ref.startsWith(backupPrefix(context.branch)));
    if (this.tip && !refs.has(branch))
      refuse(`${context.branch} was deleted from ${name} during the run.`, "To push it again, run this again.");

    // A parked ref here may hold more than the remote's, which has only what was committed.
    const own = await listRefs(context, "refs/ralph/parked");
    this.parked = [...refs.keys()].filter((ref) => ref.startsWith("refs/ralph/parked/"));
    await this.fetchRefs(this.parked.filter((ref) => !own.includes(ref)));
    if (!refs.has(branch)) return updateRefs(context, [[trackingRef]]);
    const known = await resolveCommit(context, trackingRef);
    if (known !== refs.get(branch)) await this.connection.mustSucceed([...FETCH, name, `+${branch}:${trackingRef}`]);
    this.tip = await resolveCommit(context, trackingRef);
  }
}
