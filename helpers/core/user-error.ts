// An error that a person can fix. It is printed with its remedy, and with no stack trace.

export const FIX_AND_RERUN = "Fix that, then run the loop again.";

export class UserError extends Error {
  override name = "UserError";
  /** Empty where the message itself ends with what to do. */
  remedy: string;

  constructor(message: string, remedy = "", options?: ErrorOptions) {
    super(message, options);
    this.remedy = remedy;
  }
}

export function refuse(cause: string, remedy = FIX_AND_RERUN): never {
  throw new UserError(cause, remedy);
}

export function describeError(error: Error): string {
  return error instanceof UserError && error.remedy ? `${error.message}\n${error.remedy}` : error.message;
}
