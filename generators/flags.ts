// Every flag: those of the questions, and those that no question stands for.
import type { Flag } from "../helpers/interview/question.ts";
import { notEmpty } from "../helpers/interview/validators.ts";
import type { RalphAnswers } from "./answers.ts";
import { QUESTIONS } from "./ralph/questions.ts";

const IMPORT_FLAGS = {
  from: {
    flag: "--from <PATH>",
    type: "list",
    validate: notEmpty,
    help: "Import stories from a file, a folder or - for a pipe",
  },
  shape: {
    flag: "--shape <NAME>",
    type: "text",
    validate: notEmpty,
    help: "Read the files as this shape, such as checklist or phases",
  },
  planText: {
    flag: "--plan-text",
    type: "switch",
    help: "Give the agent the text around the imported stories (default)",
    negation: { flag: "--no-plan-text", help: "Leave that text out" },
  },
  adoptCommands: { flag: "--adopt-commands", type: "switch", help: "Run the commands in imported files as checks" },
} satisfies Record<string, Flag>;

const COMMON_FLAGS = {
  dest: { flag: "--dest <FOLDER>", type: "text", validate: notEmpty, help: "Work on the repo that holds this folder" },
  yes: { flag: "-y, --yes", type: "switch", help: "Take every default and approve; never overwrites" },
  dryRun: { flag: "--dry-run", type: "switch", help: "Print the draft and the files; write nothing" },
} satisfies Record<string, Flag>;

const MODE_FLAGS = {
  onConflict: {
    flag: "--on-conflict <ANSWER>",
    type: "text",
    choices: ["amend", "overwrite", "import", "cancel"],
    help: "What to do about an existing scaffold",
  },
  force: { flag: "-f, --force", type: "switch", help: "The same as --on-conflict overwrite" },
  amend: { flag: "--amend", type: "switch", help: "Only add stories to the backlog" },
  rebuildMeta: { flag: "--rebuild-meta", type: "switch", help: "Renew prompt, driver and runbook; keep the stories" },
  next: { flag: "--next", type: "switch", help: "Archive the stories, and start the next feature" },
} satisfies Record<string, Flag>;

export const FLAGS = { ...IMPORT_FLAGS, ...QUESTIONS, ...MODE_FLAGS, ...COMMON_FLAGS };
export const AMEND_FLAGS = { ...IMPORT_FLAGS, ...COMMON_FLAGS };
export const NEXT_FLAGS = {
  ...IMPORT_FLAGS,
  description: QUESTIONS.description,
  audience: QUESTIONS.audience,
  branch: QUESTIONS.branch,
  ...COMMON_FLAGS,
};
export const REBUILD_FLAGS = { ...QUESTIONS, rebuildMeta: MODE_FLAGS.rebuildMeta, ...COMMON_FLAGS };

export type FlagName = keyof typeof FLAGS;
export type FlagTable = Partial<Record<FlagName, Flag>>;

/** The first answer given that is not among `honoured`. */
export function firstOutside(answers: RalphAnswers, honoured: FlagTable): FlagName | undefined {
  const isGiven = (name: FlagName): boolean => {
    const { negation }: Flag = FLAGS[name];
    return answers[name] !== undefined && (answers[name] !== false || negation !== undefined);
  };
  return (Object.keys(FLAGS) as FlagName[]).find((name) => isGiven(name) && !(name in honoured));
}
