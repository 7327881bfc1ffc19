import { readFileSync } from "node:fs";
import Handlebars from "handlebars";
import { UserError } from "../../core/user-error.ts";
import { normalizeText } from "./text.ts";

export const TEMPLATE_NAMES = [
  "prompt.md.hbs",
  "RUNBOOK.md.hbs",
  "review.md.hbs",
  "plan.md.hbs",
  "accept.md.hbs",
] as const;
export type TemplateName = (typeof TEMPLATE_NAMES)[number];

export const VARIABLES = ["RUN_COMMAND", "MEMORY_FILE", "QUALITY_CHECKS", "TDD", "ROLES"] as const;
export type Values = Record<(typeof VARIABLES)[number], string | boolean>;

/** The builder's prompt under `run` has no override. A prompt.md of the user's own takes its place. */
export function bundledTemplate(name: TemplateName | "build.md.hbs"): string {
  return normalizeText(readFileSync(new URL(`../../../templates/${name}`, import.meta.url), "utf8"));
}

/** Renders a template, and says which variables it uses. Errors name `file` and the line. */
export function fillTemplate(
  source: string,
  file: string,
  values: Record<string, string | boolean>,
): { text: string; used: string[] } {
  const program = parse(source, file);
  const used = variablesIn(program, file, Object.keys(values));
  const text = Handlebars.compile(program, { noEscape: true, strict: true })(values);
  return { text: `${text.trim()}\n`, used };
}

function parse(source: string, file: string): hbs.AST.Program {
  try {
    return Handlebars.parseWithoutProcessing(source);
  } catch (error) {
    const { message, lineNumber } = error as Error & { lineNumber?: number };
    const line = lineNumber ?? /on line (\d+)/.exec(message)?.[1] ?? 1;
    throw new UserError(`${file}:${line}: ${explain(message)}`);
  }
}

function explain(message: string): string {
  const [, opened, closed] = /^(.+) doesn't match (.+) - \d+:\d+$/.exec(message) ?? [];
  if (opened) return `{{#${opened}}} is closed by {{/${closed}}}. Close it with {{/${opened}}}.`;
  if (message.endsWith("got 'EOF'")) return "the file ends inside a block. Add the missing {{/if}} or {{/unless}}.";
  return "a {{tag}} is malformed or out of place. Fix it, or write \\{{ for literal braces.";
}

/** Handlebars lets a misspelt name pass in a condition, or in a branch that is not taken. This walk does not. */
function variablesIn(program: hbs.AST.Program | undefined, file: string, known: string[]): string[] {
  return (program?.body ?? []).flatMap((statement): string[] => {
    if (statement.type === "ContentStatement" || statement.type === "CommentStatement") return [];
    const at = `${file}:${statement.loc.start.line}`;
    const { path, params, program: body, inverse } = statement as hbs.AST.BlockStatement;
    if (statement.type === "MustacheStatement" && params.length === 0) return [variableNamed(path, at, known)];
    const [condition, ...extra] = params;
    const isCondition = statement.type === "BlockStatement" && ["if", "unless"].includes(path.original);
    if (!isCondition || !condition || extra.length > 0) {
      throw new UserError(`${at}: this tag is not supported. Use {{NAME}}, {{#if NAME}} or {{#unless NAME}}.`);
    }
    return [
      variableNamed(condition, at, known),
      ...variablesIn(body, file, known),
      ...variablesIn(inverse, file, known),
    ];
  });
}

function variableNamed(expression: hbs.AST.Expression, at: string, known: string[]): string {
  const { original = "(...)" } = expression as Partial<hbs.AST.PathExpression>;
  if (known.includes(original)) return original;
  const remedy = `Use one of ${known.join(", ")}, or write \\{{ for literal braces.`;
  throw new UserError(`${at}: there is no variable "${original}". ${remedy}`);
}
