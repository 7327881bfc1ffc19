// Reading the loop's files: the backlog, the prompt with its checks, the rules and the review's template.
import { parseChecks } from "#core/checks.ts";
import { at, type Context } from "#core/context.ts";
import { readText } from "#core/files.ts";
import { PRD, PROMPT, RULES } from "#core/paths.ts";
import { parsePrd } from "#core/prd.ts";
import { refuse } from "#core/refusal.ts";
import type { Prd } from "../../helpers/prd/types.ts";
import { OVERRIDES_FOLDER } from "../../helpers/prompt/customization.ts";
import { normalizeText } from "../../helpers/prompt/text.ts";
import { readBlobs } from "../../helpers/proof/changes.ts";
import { branchElsewhere } from "../state/scaffold.ts";

/** The loop's files at one commit. */
export interface Controls {
  prd: Prd;
  prompt: string;
  checks: string[];
  rules: string;
  /** The user's own template for the review's prompt. */
  reviewTemplate?: string;
}

const REVIEW_TEMPLATE = `${OVERRIDES_FOLDER}/review.md.hbs`;

function readControls(context: Pick<Context, "terminal">, textOf: (file: string) => string | undefined): Controls {
  const prd = parsePrd(textOf(PRD) || refuse("There is no prd.json.", "Bring it back with git, or run plop-ralph."));
  const prompt =
    textOf(PROMPT) || refuse(`There is no ${PROMPT}.`, "Bring it back with git, or run plop-ralph --rebuild-meta.");
  const checks = parseChecks(prompt, context.terminal);
  return { prd, prompt, checks, rules: textOf(RULES) ?? "", reviewTemplate: textOf(REVIEW_TEMPLATE) || undefined };
}

export function controlsOnDisk(context: Pick<Context, "root" | "terminal">): Controls {
  return readControls(context, (file) => readText(at(context, file)));
}

export function controlsAt(context: Pick<Context, "root" | "terminal">, commit: string): Controls {
  const texts = readBlobs(
    context.root,
    [PRD, PROMPT, RULES, REVIEW_TEMPLATE].map((file) => `${commit}:${file}`),
  );
  return readControls(context, (file) => normalizeText(texts.get(`${commit}:${file}`) ?? ""));
}

/** The loop's files as a command finds them: in the checkout, or on the loop's branch if the user has left that. */
export function findControls(context: Pick<Context, "root" | "terminal">): Controls {
  const branch = branchElsewhere(context.root);
  return branch ? controlsAt(context, `refs/heads/${branch}`) : controlsOnDisk(context);
}
