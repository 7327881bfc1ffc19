import { renderDocuments } from "../../helpers/scaffold/prompt/index.ts";

export const SETTINGS = {
  runCommand: "node .ralph/ralph.js",
  validityCheck: "jq empty prd.json",
  checks: ["npm test"],
  memoryFile: "CLAUDE.md",
  method: "plain",
  roles: false,
};

export function render(settings = {}, customization = {}) {
  return renderDocuments({ ...SETTINGS, ...settings }, { overrides: {}, strays: [], ...customization });
}
