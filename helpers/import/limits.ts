import { UserError } from "../user-error.ts";

export const MAX_BYTES = 10 * 1024 * 1024;
export const MAX_STORIES = 10_000;
export const MAX_DEPTH = 64;

export function tooDeep(): UserError {
  return new UserError(`it is nested more than ${MAX_DEPTH} levels deep. Flatten it and import it again.`);
}

export function tooManyStories(): UserError {
  return new UserError("there are more than 10,000 stories. Split the backlog and import one part.");
}
