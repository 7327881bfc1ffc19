// Planning the experiments that try a story's code, tests and check settings apart.

import { splitNul } from "../core/git-output.ts";
import { kindOf, only } from "../core/paths.ts";
import { MEMORY_FILES, nameFiles } from "../core/work.ts";
import type { GitPlace } from "../git/client.ts";
import { git, tryGit } from "../git/client.ts";
import type { Change } from "./changes.ts";
import { isManifest, withOldCheckSettings } from "./check-flags.ts";
import { countExits, withNewExitsFailing } from "./exits.ts";
import type { Finding } from "./finding.ts";
import { type CheckedRange, readRanges } from "./flags.ts";
import { INLINE_TEST, INLINE_TEST_FILES, joinInlineTests, mayHoldInlineTests } from "./inline-tests.ts";
import { isDependencyFile } from "./manifests.ts";
import { hasBoundTests, hasNewTests, hasTestLinesOnly, type Parted, part, withoutRenames } from "./parts.ts";
import { isCode, type TestPaths } from "./test-paths.ts";

/** The story's commit, with some files as they were at its base, and some given a new text. */
export interface Variant {
  putBack: string[];
  rewritten: Map<string, string>;
  /** The successful exits that the story added report a failure, which shows whether a test reaches one. */
  failsExits?: boolean;
  /** The checks that are not run on it. */
  leftOut?: string[];
}

export interface Plan extends CheckedRange {
  /** What is known with nothing run. */
  findings: Finding[];
  /** The new code under the base's tests and check settings. Left out where those did not change. */
  oldTests?: Variant;
  /** The story's tests over the base's code. Left out where there is nothing to learn from it. */
  oldCode?: Variant;
}

/** A story's own check is mostly about its new tests, and then fails without them, however honest the story is. */
function isForEarlierTests(command: string, files: Parted[], settings: Set<string>): boolean {
  const named = files.filter(({ path, before, after }) => (before.tests || after.tests) && command.includes(path));
  if (named.some(({ existed }) => !existed)) return false;
  return named.length > 0 || settings.size > 0 || hasTestLinesOnly("before", files);
}

async function hasTests(repo: GitPlace, commit: string, isTest: TestPaths): Promise<boolean> {
  const files = only("work", splitNul(await git(repo, ["ls-tree", "-r", "-z", "--name-only", commit])));
  const search = ["grep", "-qE", INLINE_TEST, commit, "--", ...INLINE_TEST_FILES, ":(exclude).ralph"];
  return files.some(isTest) || (files.some(mayHoldInlineTests) && (await tryGit(repo, search)).ok);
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

  // A test that a check runs by name is judged as a test. And a project's first tests need their settings made.
  const isFirstSetting = ({ detail }: Finding): boolean => !baseHasTests && /^(was added|gained)/.test(detail);
  const findings = reading.flags.filter(
    (flag) => flag.kind !== "changed-checks" || !(isTest(flag.file) || isFirstSetting(flag)),
  );
  const changedChecks = (flags: Finding[]): Set<string> =>
    new Set(flags.filter(({ kind }) => kind === "changed-checks").map(({ file }) => file));
  const settings = changedChecks(reading.flags);
  const onlyItsTestsChanged = ({ before, after }: Parted): boolean =>
    before.code === after.code && before.tests !== after.tests;
  const code = files.filter(
    (file) =>
      !isTest(file.path) && !settings.has(file.path) && !isDependencyFile(file.path) && !onlyItsTestsChanged(file),
  );
  const oldTests =
    baseHasTests || changedChecks(findings).size
      ? planOldTests(files, changedChecks(findings), isTest, storyOnlyChecks)
      : undefined;
  const plan: Plan = { ...range, findings, oldTests };

  if (files.some(hasBoundTests)) return plan;
  if (hasNewTests(files)) {
    if (code.length) return { ...plan, oldCode: planOldCode(code) };
    findings.push({ kind: "vacuous-tests", file: "", detail: "its tests pass with no change to the code" });
  } else if (baseHasTests && files.some(({ path }) => !isTest(path))) {
    const changed = nameFiles(files.map(({ path }) => path).filter((path) => !isTest(path)));
    findings.push({ kind: "untested", file: "", detail: `it changed ${changed}, and added no test` });
  }
  return plan;
}
