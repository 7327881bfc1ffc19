import { UserError } from "../../core/user-error.ts";
import { parseMarkdown } from "../../text/markdown.ts";
import { ROLES_FILE } from "./customization.ts";
import { BUILT_IN_ROLES, type Role } from "./roles.ts";

const DIRECTIVE = /^(add|override|disable)\s*:\s*(\S.*)$/is;

/** A `## Verb: Name` heading, with the text below it on one line. */
interface Directive {
  verb: string;
  name: string;
  concern: string;
  at: string;
}

/** The built-in roles, as the text of .ralph/roles.md changes them. */
export function resolveRoles(source = ""): readonly Role[] {
  if (!source.trim()) return BUILT_IN_ROLES;
  const roles = parseDirectives(source).reduce(applyDirective, BUILT_IN_ROLES);
  if (roles.length === 0) throw new UserError(`${ROLES_FILE} disables every role. Keep one, or pass --no-roles.`);
  return roles;
}

function parseDirectives(source: string): Directive[] {
  const tokens = parseMarkdown(source);
  const directives: Directive[] = [];
  for (const [index, { content, map }] of tokens.entries()) {
    const text = content.replace(/<!--.*?-->/gs, "").replace(/\s+/g, " ");
    const heading = tokens[index - 1]?.type === "heading_open" ? tokens[index - 1]?.tag : undefined;
    const at = `${ROLES_FILE}:${(map?.[0] ?? 0) + 1}`;
    const [, verb, name] = (heading && DIRECTIVE.exec(text.trim())) || [];
    const current = directives.at(-1);
    if (verb && name) directives.push({ verb: verb.toLowerCase(), name, concern: "", at });
    else if (heading === "h2") {
      throw new UserError(`${at}: write this heading as "## Add: Name", "## Override: Name" or "## Disable: Name".`);
    } else if (current) current.concern = `${current.concern} ${text}`.trim();
  }
  if (directives.length === 0) {
    throw new UserError(`${ROLES_FILE}:1: it changes no role. Start each change with a heading, as in "## Add: Name".`);
  }
  return directives;
}

function applyDirective(roles: readonly Role[], { verb, name, concern, at }: Directive): readonly Role[] {
  const target = roles.find((role) => [role.name, role.title].some((own) => own?.toLowerCase() === name.toLowerCase()));
  if (verb === "add" && target) {
    throw new UserError(`${at}: there is already a role "${target.name}". Use "## Override: ${target.name}".`);
  }
  if (verb !== "add" && !target) {
    throw new UserError(`${at}: there is no role "${name}". The roles are ${roles.map((r) => r.name).join(", ")}.`);
  }
  if (verb === "disable") return roles.filter((role) => role !== target);
  if (!concern) throw new UserError(`${at}: "${name}" has no text. Say below the heading what this role looks for.`);
  return target ? roles.with(roles.indexOf(target), { ...target, concern }) : [...roles, { name, concern }];
}
