// Planning the experiments that try a story's code, tests and check settings apart.

import { splitNul } from "../core/git-output.ts";
import { kindOf, only } from "../core/paths.ts";
import { MEMORY_FILES, nameFiles } from "../core/work.ts";
import type { GitPlace } from "../git/client.ts";
import { git, tryGit } from "../git/client.ts";
import { changesOnlyComments, isDocument, outlined } from "./behaviour.ts";
import type { Change } from "./changes.ts";
import { isManifest, withOldCheckSettings } from "./check-flags.ts";
import { countExits, withNewExitsFailing } from "./exits.ts";
import type { Finding } from "./finding.ts";
import { type CheckedRange, readRanges } from "./flags.ts";
import { INLINE_TEST, INLINE_TEST_FILES, joinInlineTests, mayHoldInlineTests } from "./inline-tests.ts";
import { isDependencyFile } from "./manifests.ts";
import { type Mutations, planMutations } from "./mutations.ts";
import { mentions, type OwnTests, ownTestsOf } from "./own-tests.ts";
import { hasBoundTests, hasNewTests, hasTestLinesOnly, type Parted, part, withoutRenames } from "./parts.ts";
import { type TestCommand, testCommands } from "./test-commands.ts";
import { isCode, isProductCode, type TestPaths } from "./test-paths.ts";
import type { Variant } from "./variant.ts";

export interface Plan extends CheckedRange, Pick<Mutations, "emptied" | "knockouts"> {
  /** What is known with nothing run. */
  findings: Finding[];
  testCommands: TestCommand[];
  ownTests: OwnTests;
  /** The new code under the base's tests and check settings. Left out where those did not change. */
  oldTests?: Variant;
  /** The story's tests over the base's code. Left out where there is nothing to learn from it. */
  oldCode?: Variant;
}

/** What a folder of tests holds before it has any. */
const NO_TEST = /(^|\/)(__init__\.py|conftest\.py|\.[^/]*|README[^/]*)$/;

/** A story's own check is mostly about its new tests, and then fails without them, however honest the story is. */
function isForEarlierTests(command: string, files: Parted[], settings: Set<string>): boolean {
  const named = files.filter(({ path, before, after }) => (before.tests || after.tests) && command.includes(path));
  if (named.some(({ existed }) => !existed)) return false;
  return named.length > 0 || settings.size > 0 || hasTestLinesOnly("before", files);
}

async function hasTests(repo: GitPlace, commit: string, isTest: TestPaths): Promise<boolean> {
  const files = only("work", splitNul(await git(repo, ["ls-tree", "-r", "-z", "--name-only", commit])));
  const search = ["grep", "-qE", INLINE_TEST, commit, "--", ...INLINE_TEST_FILES, ":(exclude).ralph"];
  return (
    files.some((path) => isTest(path) && !NO_TEST.test(path)) ||
    (files.some(mayHoldInlineTests) && (await tryGit(repo, search)).ok)
  );
}

/** The files with exits that the story added. One that only moved is not new. */
function withNewExits(files: Parted[]): Parted[] {
  const gained = ({ before, after }: Parted): number => countExits(after.code) - countExits(before.code);
  const code = files.filter(({ path }) => isCode(path));
  return code.reduce((sum, file) => sum + gained(file), 0) > 0 ? code.filter((file) => gained(file) > 0) : [];
}

/** New test files are taken out too, since most runners let one file patch or end the others. */
function planOldTests(
  files: Parted[],
  settings: Set<string>,
  isTest: TestPaths,
  storyOnlyChecks: string[],
): Variant | undefined {
  const rewritten = new Map<string, string>();
  const exiting = withNewExits(files);
  for (const file of files) {
    const { path, existed, exists, before, after } = file;
    if (isTest(path) || !exists) continue;
    if (settings.has(path)) {
      if (isManifest(path) && existed) rewritten.set(path, withOldCheckSettings(path, before.code, after.code));
    } else if (exiting.includes(file) || (before.tests && before.tests !== after.tests)) {
      const code = exiting.includes(file) ? withNewExitsFailing(before.code, after.code) : after.code;
      rewritten.set(path, joinInlineTests({ code: code.trimEnd(), tests: before.tests }));
    }
  }
  const putBack = files
    .map(({ path }) => path)
    .filter((path) => (isTest(path) || settings.has(path)) && !rewritten.has(path));
  const leftOut = storyOnlyChecks.filter((command) => !isForEarlierTests(command, files, settings));
  return putBack.length || rewritten.size ? { putBack, rewritten, leftOut, failsExits: exiting.length > 0 } : undefined;
}

function planOldCode(code: Parted[]): Variant {
  const inline = code.filter(({ existed, after }) => existed && after.tests);
  const rewritten = new Map(
    inline.map(({ path, before, after }) => [path, joinInlineTests({ code: before.code, tests: after.tests })]),
  );
  return { putBack: code.map(({ path }) => path).filter((path) => !rewritten.has(path)), rewritten };
}

/** The files whose change can alter what the project does. */
async function changedCode(files: Parted[], settings: Set<string>, isTest: TestPaths): Promise<Parted[]> {
  const code: Parted[] = [];
  for (const file of files) {
    const { path } = file;
    if (isTest(path) || settings.has(path) || isDependencyFile(path) || isDocument(path)) continue;
    if (!(await changesOnlyComments(file))) code.push(file);
  }
  return code;
}

/** The experiments that take the story's code away from its new tests. */
async function planOwnTests(
  files: Parted[],
  code: Parted[],
): Promise<Pick<Plan, "ownTests" | "oldCode" | "emptied" | "knockouts">> {
  const outlines = await Promise.all(code.filter(({ path }) => isProductCode(path)).map(outlined));
  const { names, emptied, knockouts } = planMutations(outlines.filter((outline) => outline !== undefined));
  // Over the base's code, a test that names a new function could only miss that name.
  const namesNewFunction = files.some(({ before, after }) =>
    names.some((name) => mentions(after.tests, name) && !mentions(before.tests, name)),
  );
  const oldCode = namesNewFunction || files.some(hasBoundTests) ? undefined : planOldCode(code);
  return { ownTests: ownTestsOf(files, names), oldCode, emptied, knockouts };
}

function settingsIn(flags: Finding[]): Set<string> {
  const changed = flags.filter(({ kind }) => kind === "changed-checks" || kind === "weakened-checks");
  return new Set(changed.map(({ file }) => file));
}

/** Without what is no finding in a story, though it may be one in a diff. */
function findingsAmong(flags: Finding[], isTest: TestPaths, baseHasTests: boolean): Finding[] {
  // A project's first tests need their settings made.
  const isFirstSetting = ({ detail }: Finding): boolean =>
    !baseHasTests && /^(was added|gained the|now excludes)/.test(detail);
  return flags.filter((flag) => {
    if (flag.kind === "weakened-checks") return !isFirstSetting(flag);
    // A test that a check runs by name is judged as a test.
    return flag.kind !== "changed-checks" || !(isTest(flag.file) || isFirstSetting(flag));
  });
}

/** `storyOnlyChecks` are those of the range's commands that only this story has. */
export async function planProof(
  repo: GitPlace,
  range: CheckedRange,
  isTest: TestPaths,
  storyOnlyChecks: string[] = [],
): Promise<Plan> {
  const reading = (await readRanges(repo, [range], isTest)).get(range);
  if (!reading) throw new Error(`git cannot compare ${range.base} with ${range.commit}.`);
  const isWork = ({ path }: Change): boolean => kindOf(path) === "work" && !MEMORY_FILES.includes(path);
  const files = withoutRenames(reading.changes)
    .filter(isWork)
    .map((change) => part(change, reading, isTest));
  const baseHasTests = await hasTests(repo, range.base, isTest);
  const findings = findingsAmong(reading.flags, isTest, baseHasTests);
  const code = await changedCode(files, settingsIn(reading.flags), isTest);
  // No test is expected of a dotfile, such as a workflow, or of the code of the docs, examples and benchmarks.
  const toBeTested = code
    .map(({ path }) => path)
    .filter((path) => (isCode(path) ? isProductCode(path) : !path.startsWith(".")));
  const hasOwnTests = hasNewTests(files) || files.some(hasBoundTests);
  const commands = testCommands(range.commands, reading.packageJson);

  if (toBeTested.length && !hasOwnTests && baseHasTests)
    findings.push({ kind: "untested", file: "", detail: `it changed ${nameFiles(toBeTested)}, and added no test` });
  if (toBeTested.length && hasOwnTests && range.commands.length && !commands.length)
    findings.push({ kind: "vacuous-tests", file: "", detail: "no check runs its tests" });

  const plan: Plan = { ...range, findings, testCommands: commands, ownTests: ownTestsOf([], []), knockouts: [] };
  if (!commands.length) return plan;
  if (baseHasTests || settingsIn(findings).size)
    plan.oldTests = planOldTests(files, settingsIn(findings), isTest, storyOnlyChecks);
  return toBeTested.length && hasOwnTests ? { ...plan, ...(await planOwnTests(files, code)) } : plan;
}

/** Whether an experiment could show the story red before green. */
export function mayShowRed({ oldCode, emptied, knockouts }: Plan): boolean {
  return Boolean(oldCode || emptied || knockouts.length);
}

/** For work that adds no behaviour, and whose base may not even compile, such as resolving a conflict. */
export function withoutExperiments(plan: Plan): Plan {
  const findings = plan.findings.filter(({ kind }) => kind !== "untested" && kind !== "vacuous-tests");
  return { ...plan, findings, oldTests: undefined, oldCode: undefined, emptied: undefined, knockouts: [] };
}
