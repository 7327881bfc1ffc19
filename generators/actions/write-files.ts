import { countOf } from "../../helpers/text/wording.ts";
import { step } from "./work.ts";

export const writeFiles = step(({ files, plan }) => {
  for (const write of plan.writes) files.write(write);
  return `${countOf(plan.writes.length, "file")} written`;
});
