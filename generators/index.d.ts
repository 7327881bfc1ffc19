// The package's types. A host's compiler reads the files that these come from, so those import nothing but types.
import type { NodePlopAPI } from "node-plop";
import type { PackConfig } from "./answers.ts";

export type { AmendAnswers, PackConfig, RalphAnswers, Settings, StoryAnswer } from "./answers.ts";

/** Registers the generators `ralph` and `ralph-amend`, and their actions. */
export default function register(plop: NodePlopAPI, config?: PackConfig): Promise<void>;
