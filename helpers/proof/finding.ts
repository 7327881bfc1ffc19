/** A story's green checks prove less when it has one of these, since it changed what does the proving. */
const WEAKENINGS = ["deleted-tests", "skipped-tests", "changed-checks", "weakened-checks", "broke-tests"] as const;
export const FINDING_KINDS = [
  ...WEAKENINGS,
  ...(["vacuous-tests", "weak-tests", "untested", "flaky-tests", "suppression", "stub", "test-switch"] as const),
] as const;

/** Evidence about a story's tests, and no verdict. `detail` reads on from `file`, which is empty for the whole story. */
export interface Finding {
  kind: (typeof FINDING_KINDS)[number];
  file: string;
  detail: string;
}

/** What was shown of a story. `red-before-green` is that one of its own tests was seen to fail without its code. */
export const PROOFS = ["checks", "red-before-green", "reviewed"] as const;
export type Proof = (typeof PROOFS)[number];

export function isWeakening({ kind }: Finding): boolean {
  return WEAKENINGS.some((weakening) => weakening === kind);
}

export function describeFinding({ file, detail }: Finding): string {
  return file ? `${file} ${detail}` : detail;
}
