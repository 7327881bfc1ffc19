import type { NodePlopAPI } from "node-plop";
import { registerActions } from "./generators/actions/index.ts";
import { ralph } from "./generators/ralph/index.ts";
import { ralphAmend } from "./generators/ralph-amend/index.ts";
import { asPlopGenerator } from "./generators/shared/generator.ts";

export default function register(plop: NodePlopAPI): void {
  registerActions(plop);
  plop.setGenerator("ralph", asPlopGenerator(ralph));
  plop.setGenerator("ralph-amend", asPlopGenerator(ralphAmend));
}
