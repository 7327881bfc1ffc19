import { parsePrd } from "../backlog/read.ts";
import { rewriteLoss } from "../backlog/rewrite-loss.ts";
import type { Prd } from "../backlog/types.ts";
import { parseChecks } from "../core/checks.ts";
import { at, type Context } from "../core/context.ts";
import { readBytes } from "../core/files.ts";
import { PRD, PROMPT, RULES } from "../core/paths.ts";
import { refuse } from "../core/user-error.ts";
import { readBlobs } from "../git/objects.ts";
import { branchElsewhere } from "../history/locate.ts";
import { OVERRIDES_FOLDER } from "../scaffold/prompt/customization.ts";
import { normalizeText } from "../scaffold/prompt/text.ts";

/** The loop's files at one commit. */
export interface Controls {
  prd: Prd;
  prompt: string;
  checks: string[];
  rules: string;
  /** The user's own template for the review's prompt. */
  reviewTemplate?: string;
  acceptTemplate?: string;
  /** prompt.md was made from a template of the user's. */
  hasPromptTemplate?: boolean;
}

const REVIEW_TEMPLATE = `${OVERRIDES_FOLDER}/review.md.hbs`;
const ACCEPT_TEMPLATE = `${OVERRIDES_FOLDER}/accept.md.hbs`;
const PROMPT_TEMPLATE = `${OVERRIDES_FOLDER}/prompt.md.hbs`;

type Reader = Pick<Context, "root" | "terminal">;

function readControls({ terminal }: Reader, bytesOf: (file: string) => Buffer | undefined): Controls {
  const textOf = (file: string): string => normalizeText(String(bytesOf(file) ?? ""));
  const bytes = bytesOf(PRD) ?? refuse("There is no prd.json.", "Bring it back with git, or run plop-ralph.");
  const prd = parsePrd(bytes);
  // Each story that lands writes the file again.
  const loss = rewriteLoss(bytes, prd);
  if (loss) refuse(loss, "Then run this again.");
  const prompt =
    textOf(PROMPT) || refuse(`There is no ${PROMPT}.`, "Bring it back with git, or run plop-ralph --rebuild-meta.");
  const checks = parseChecks(prompt, terminal);
  const templates = {
    reviewTemplate: textOf(REVIEW_TEMPLATE) || undefined,
    acceptTemplate: textOf(ACCEPT_TEMPLATE) || undefined,
    hasPromptTemplate: textOf(PROMPT_TEMPLATE) !== "",
  };
  return { prd, prompt, checks, rules: textOf(RULES), ...templates };
}

export function controlsOnDisk(reader: Reader): Controls {
  return readControls(reader, (file) => readBytes(at(reader, file)));
}

export async function controlsAt(reader: Reader, commit: string): Promise<Controls> {
  const blobs = await readBlobs(
    reader,
    [PRD, PROMPT, RULES, REVIEW_TEMPLATE, ACCEPT_TEMPLATE, PROMPT_TEMPLATE].map((file) => `${commit}:${file}`),
  );
  return readControls(reader, (file) => blobs.get(`${commit}:${file}`));
}

/** The loop's files as a command finds them: in the checkout, or on the loop's branch if the user has left that. */
export async function findControls(reader: Reader): Promise<Controls> {
  const branch = await branchElsewhere(reader.root);
  return branch ? controlsAt(reader, `refs/heads/${branch}`) : controlsOnDisk(reader);
}
