import { UserError } from "../core/user-error.ts";

export const MAX_BYTES = 10 * 1024 * 1024;
export const MAX_STORIES = 10_000;
export const MAX_DEPTH = 64;
/** Room for twenty criteria a story, each on a row of its own. */
export const MAX_ROWS = MAX_STORIES * 20;
/** As many as a spreadsheet can have. */
export const MAX_COLUMNS = 16_384;

/** Lines, values or blocks: a hundred for each story. Ten megabytes can hold enough more to exhaust memory. */
export const MAX_PIECES = MAX_STORIES * 100;

export function tooManyPieces(what: string): UserError {
  return new UserError(`it has more ${what} than 10,000 stories need. Import a part of it.`);
}

export function tooDeep(): UserError {
  return new UserError(`it is nested more than ${MAX_DEPTH} levels deep. Flatten it and import it again.`);
}

export function tooManyStories(): UserError {
  return new UserError("there are more than 10,000 stories. Split the backlog and import one part.");
}
