import { UserError } from "../user-error.ts";

/** The files could be read and hold no stories. A caller with a terminal can go on and ask for some. */
export class NoStoriesError extends UserError {
  override name = "NoStoriesError";
}
