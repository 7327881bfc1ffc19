// An error that a person can mend: its cause, and the remedy.

export const MEND = "Mend that, then run the loop again.";

export class Refusal extends Error {
  remedy: string;

  constructor(cause: string, remedy: string) {
    super(cause);
    this.remedy = remedy;
  }
}

export function refuse(cause: string, remedy = MEND): never {
  throw new Refusal(cause, remedy);
}
