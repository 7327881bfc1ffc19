// Taking a story's new behaviour away while every name stays, so that only a test which looks at results can notice.

import { shorten } from "../core/text.ts";
import { listOf } from "../text/wording.ts";
import type { Finding } from "./finding.ts";
import type { Replacement } from "./syntax/language.ts";
import type { Outline, OutlinedBranch, OutlinedFunction } from "./syntax/outline.ts";

/** A changed source file. One that was added or deleted has an empty outline on one side. */
export interface Outlined {
  path: string;
  text: string;
  before: Outline;
  after: Outline;
}

export interface Mutation {
  rewritten: Map<string, string>;
  /** Reads on from "fails". */
  condition: string;
  /** What is found if the tests still pass. */
  ifUnnoticed: Finding[];
}

export interface Mutations {
  /** The names of the functions that `emptied` empties. */
  names: string[];
  emptied?: Mutation;
  knockouts: Mutation[];
}

const MOST_KNOCKOUTS = 2;
const REFUSES = /\b(throw|raise|panic!?|bail!|Err\(|errors\.New|Errorf|reject\()/;

function replaced(text: string, replacements: Replacement[]): string {
  let result = text;
  for (const { start, end, text } of replacements.toSorted((one, other) => other.start - one.start))
    result = result.slice(0, start) + text + result.slice(end);
  return result;
}

/** One that was only moved or renamed is not new. One inside a new function goes with that. */
function newFunctionsIn({ before, after }: Outlined, files: Outlined[]): OutlinedFunction[] {
  const gone = files.flatMap((file) =>
    file.before.functions.filter(({ fullName }) => !file.after.functions.some((one) => one.fullName === fullName)),
  );
  const added = after.functions.filter(
    ({ fullName, body, emptied }) =>
      emptied &&
      !before.functions.some((old) => old.fullName === fullName) &&
      !gone.some((old) => old.fullName === fullName || old.body === body),
  );
  return added.filter(({ fullName }) => !added.some((outer) => fullName.startsWith(`${outer.fullName}.`)));
}

function planEmptying(files: Outlined[]): Pick<Mutations, "names" | "emptied"> {
  const added = files
    .map((file) => ({ ...file, functions: newFunctionsIn(file, files) }))
    .filter(({ functions }) => functions.length);
  const names = added.flatMap(({ functions }) => functions.map(({ name }) => name));
  if (!names.length) return { names };

  const rewritten = new Map<string, string>();
  const ifUnnoticed: Finding[] = [];
  for (const { path, text, functions } of added) {
    const replacements = functions.flatMap(({ emptied }) => emptied ?? []);
    rewritten.set(path, replaced(text, replacements));
    const places = functions.map(({ name, line }) => `${name} at line ${line}`);
    const bodies = places.length > 1 ? "their bodies" : "its body";
    const detail = `adds ${listOf(places, "and", 4)}, and the tests still pass with ${bodies} emptied`;
    ifUnnoticed.push({ kind: "weak-tests", file: path, detail });
  }
  return { names, emptied: { rewritten, ifUnnoticed, condition: `with ${listOf(names, "and", 3)} emptied` } };
}

/** Each earlier branch accounts for one that has its condition, and first for one that also does the same. */
function newBranches(files: Outlined[]): (OutlinedBranch & { file: Outlined })[] {
  const earlier = files.flatMap(({ before }) => before.branches);
  let branches = files.flatMap((file) => file.after.branches.map((branch) => ({ ...branch, file })));
  for (const parts of [["condition", "consequence"], ["condition"]] as const) {
    const keyOf = (branch: OutlinedBranch): string => parts.map((part) => branch[part].replace(/\s/g, "")).join(" ");
    const keys = earlier.map(keyOf);
    branches = branches.filter((branch) => {
      const index = keys.indexOf(keyOf(branch));
      if (index >= 0) for (const list of [keys, earlier]) list.splice(index, 1);
      return index < 0;
    });
  }
  return branches;
}

function planKnockouts(files: Outlined[]): Mutation[] {
  // A branch that refuses its input always changes the result. Another may be a shortcut, which no test can notice.
  const rank = ({ consequence }: OutlinedBranch): number => (REFUSES.test(consequence) ? 0 : 1);
  const chosen = newBranches(files)
    .sort((one, other) => rank(one) - rank(other))
    .slice(0, MOST_KNOCKOUTS);
  return chosen.map(({ file: { path, text }, line, condition, knockedOut }) => {
    const shown = shorten(condition.replace(/\s+/g, " ").replace(/^\(([^()]*)\)$/, "$1"), 60);
    const detail = `adds a branch at line ${line}, on \`${shown}\`, and the tests still pass if it is never taken`;
    return {
      rewritten: new Map([[path, replaced(text, [knockedOut])]]),
      condition: `without the branch at ${path}:${line}`,
      ifUnnoticed: [{ kind: "weak-tests", file: path, detail }],
    };
  });
}

export function planMutations(files: Outlined[]): Mutations {
  return { ...planEmptying(files), knockouts: planKnockouts(files) };
}
