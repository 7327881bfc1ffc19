export interface Role {
  name: string;
  concern: string;
  /** The job title that @smplcty/ralph gives this role, so that its roles.md works unchanged. */
  title?: string;
}

export const ROLES_HEADING = "## Points of View";

export const BUILT_IN_ROLES: readonly Role[] = [
  { name: "Product", title: "Product Manager", concern: "Is every criterion met, with nothing extra?" },
  { name: "Architecture", title: "System Architect", concern: "Does it fit the modules and boundaries already here?" },
  { name: "Security", title: "Security Engineer", concern: "Is input validated, access checked, no secret exposed?" },
  { name: "UX", title: "UX/UI Designer", concern: "Is it clear and accessible, also when empty or failing?" },
  {
    name: "Engineering",
    title: "Frontend & Backend Engineers",
    concern: "Is it the simplest code that handles the edge cases?",
  },
  { name: "Operations", title: "DevOps/SRE", concern: "Can it be configured, deployed and diagnosed?" },
  { name: "Test", title: "SDET", concern: "Would a test fail if a criterion broke?" },
  { name: "Technical Lead", concern: "Would you approve this diff, and maintain it?" },
  { name: "Data", title: "DBA/Data Engineer", concern: "Are schemas, migrations and queries safe for existing data?" },
];

/** The whole section, heading included, so that it can be told from the template's own wording later. */
export function formatRoles(roles: readonly Role[]): string {
  return [
    ROLES_HEADING,
    "Before you code, review your plan from each of these. Before you commit, review your diff. Give each one line, skip any that do not apply, and fix what you find.",
    roles.map(({ name, concern }) => `- ${name}: ${concern}`).join("\n"),
  ].join("\n\n");
}
