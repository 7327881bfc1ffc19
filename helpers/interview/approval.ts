import type { Interviewer } from "./interviewer.ts";
import { chooseEdit, type Edit } from "./story-editor.ts";

export interface DraftReview<Draft> {
  show(draft: Draft): void;
  edits(draft: Draft): Edit<Draft>[];
  question?(draft: Draft): string;
  /** The draft is only shown. */
  isDryRun?: boolean;
}

/** Shows a draft, and lets the user edit it until they approve. To abort is an error. */
export async function editUntilApproved<Draft>(
  interviewer: Interviewer,
  first: Draft,
  { show, edits, question = () => "Looks good?", isDryRun }: DraftReview<Draft>,
): Promise<Draft> {
  let draft = first;
  for (;;) {
    show(draft);
    if (isDryRun || (await interviewer.approves(question(draft)))) return draft;
    draft = await chooseEdit(interviewer, edits(draft), draft);
  }
}
