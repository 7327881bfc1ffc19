/** A fault the user can mend. Its message gives the cause and the remedy, and is printed with no stack trace. */
export class UserError extends Error {
  override name = "UserError";
}
