import { countOf } from "../../helpers/text/wording.ts";
import { repeatNote } from "../interview/draft.ts";
import { changesOf } from "./plan.ts";
import { step } from "./work.ts";

/** Ends the transaction, keeping the changes, and says what to do next. */
export const finish = step(({ files, terminal, plan, approval, drifted }) => {
  const warning = files.commit();
  if (warning) terminal.printError(`Warning: ${warning}`);
  terminal.print(`\n${plan.closingMessage(drifted)}${repeatNote(approval)}`);
  return `${countOf(changesOf(plan).length, "file")} changed`;
});
