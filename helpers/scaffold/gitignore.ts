import { GITIGNORE_HEADING, RUNTIME_FILES } from "../core/paths.ts";

export function missingIgnoreLines(gitignore: Buffer | undefined): string[] {
  const present = linesOf(gitignore);
  return RUNTIME_FILES.filter((line) => !present.includes(line));
}

/** The same bytes followed by the missing lines, or undefined when none is missing. */
export function withIgnoreLines(gitignore: Buffer = Buffer.alloc(0)): Buffer | undefined {
  const missing = missingIgnoreLines(gitignore);
  if (missing.length === 0) return undefined;
  const present = linesOf(gitignore);
  const lineEnd = gitignore.length > 0 && gitignore.at(-1) !== 0x0a ? "\n" : "";
  const startsBlock = missing.length === RUNTIME_FILES.length && !present.includes(GITIGNORE_HEADING);
  const heading = startsBlock ? [...(gitignore.length > 0 ? [""] : []), GITIGNORE_HEADING] : [];
  return Buffer.concat([gitignore, Buffer.from(`${lineEnd}${[...heading, ...missing].join("\n")}\n`)]);
}

function linesOf(gitignore: Buffer | undefined): string[] {
  const text = gitignore?.toString("utf8").replace(/^\uFEFF/, "") ?? "";
  return text.split("\n").map((line) => line.replace(/ *\r?$/, ""));
}
