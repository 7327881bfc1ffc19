import type { RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { UserError } from "../user-error.ts";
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
  const roles = parseDirectives(source).reduce(applyDirective, BUILT_IN_ROLES);
  if (roles.length === 0) throw new UserError(`${ROLES_FILE} disables every role. Keep one, or pass --no-roles.`);
  return roles;
}

function parseDirectives(source: string): Directive[] {
  const textOf = (nodes: RootContent[]): string =>
    nodes.map(({ position }) => source.slice(position?.start.offset, position?.end.offset)).join("");
  const blocksOf = (node: RootContent): string[] => {
    if (node.type === "list" || node.type === "listItem") return node.children.flatMap(blocksOf);
    if (node.type === "html" && node.value.startsWith("<!--")) return [];
    return [textOf(node.type === "heading" ? node.children : [node])];
  };

  const directives: Directive[] = [];
  for (const node of fromMarkdown(source).children) {
    const text = blocksOf(node).join(" ").replace(/\s+/g, " ");
    const at = `${ROLES_FILE}:${node.position?.start.line}`;
    const [, verb, name] = (node.type === "heading" && DIRECTIVE.exec(text)) || [];
    const current = directives.at(-1);
    if (verb && name) directives.push({ verb: verb.toLowerCase(), name, concern: "", at });
    else if (node.type === "heading" && node.depth === 2) {
      throw new UserError(`${at}: write this heading as "## Add: Name", "## Override: Name" or "## Disable: Name".`);
    } else if (current) current.concern = `${current.concern} ${text}`.trim();
  }
  if (directives.length === 0 && source.trim()) {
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
