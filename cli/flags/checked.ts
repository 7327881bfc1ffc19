// Checking the values of flags, by the same rules as the interview's.
import { InvalidArgumentError } from "commander";
import type { Validator } from "../../helpers/terminal/terminal.ts";

export function checked(validate: Validator): (text: string) => string {
  return (text) => {
    const fault = validate(text.trim());
    if (fault) throw new InvalidArgumentError(`It ${fault}.`);
    return text.trim();
  };
}

/** For a flag that repeats. */
export function collected(validate: Validator): (text: string, earlier: unknown) => string[] {
  return (text, earlier) => [...(Array.isArray(earlier) ? earlier : []), checked(validate)(text)];
}
