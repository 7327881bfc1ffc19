import type { NodePlopAPI } from "node-plop";
import { ACTIONS } from "./generators/actions/index.ts";
import type { PackConfig } from "./generators/answers.ts";
import { type Host, plopHost } from "./generators/host.ts";
import { ralph } from "./generators/ralph/index.ts";
import { ralphAmend } from "./generators/ralph-amend/index.ts";

export type { AmendAnswers, PackConfig, RalphAnswers, Settings, StoryAnswer } from "./generators/answers.ts";

export default function register(plop: NodePlopAPI, config?: PackConfig): void {
  registerFor(plopHost(plop, config), plop);
}

export function registerFor(host: Host, plop: NodePlopAPI): void {
  for (const [type, action] of Object.entries(ACTIONS)) plop.setActionType(type, action);
  plop.setGenerator("ralph", ralph(host));
  plop.setGenerator("ralph-amend", ralphAmend(host));
  plop.setDefaultInclude({ generators: true, actionTypes: true });
}
