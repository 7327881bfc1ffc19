// Which of the loop's files the user has edited in their checkout, and not committed.

import { lstatSync, readdirSync } from "node:fs";
import type { Repo } from "../../core/context.ts";
import { at } from "../../core/context.ts";
import { splitNul } from "../../core/git-output.ts";
import { kindOf, only, PRD } from "../../core/paths.ts";
import { git } from "../../git/client.ts";

const EDITORS_FILE = /~$|\/\.?#|\.tmp$|\/4913$/;
const STATUS = ["--no-optional-locks", "status", "--porcelain", "-z", "-uall", "--no-renames", "--", PRD, ".ralph"];
/** Some file systems keep times to the second, so git is asked this often even if nothing seems to have changed. */
const LONGEST_TRUST_MS = 2000;

function stampsOf(checkout: Repo, path: string): string[] {
  const stats = lstatSync(at(checkout, path), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return [`${path} ${stats?.size} ${stats?.ctimeMs}`];
  const paths = readdirSync(at(checkout, path)).map((name) => `${path}/${name}`);
  return paths.filter((inner) => kindOf(inner) === "control").flatMap((inner) => stampsOf(checkout, inner));
}

/** A run asks all the time, and starting git is most of what that would cost. */
export class EditsOnDisk {
  private clean = { stamps: "", at: 0 };

  async find(checkout: Repo, tip: string): Promise<string[]> {
    const stamps = [checkout.root, tip, ...stampsOf(checkout, PRD), ...stampsOf(checkout, ".ralph")].join("\n");
    if (stamps === this.clean.stamps && Date.now() - this.clean.at < LONGEST_TRUST_MS) return [];
    const files = splitNul(await git(checkout, STATUS)).map((entry) => entry.slice(3));
    const edited = only("control", files).filter((file) => !EDITORS_FILE.test(file));
    if (!edited.length) this.clean = { stamps, at: Date.now() };
    return edited;
  }
}
