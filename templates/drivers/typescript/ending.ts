// Every way out of the loop is an Ending: why, in a word and in a sentence, and what to do next.

export class Ending extends Error {
  reason: string;
  next: string;
  exitCode: number;

  constructor(reason: string, message: string, next: string, exitCode = 1) {
    super(message);
    this.reason = reason;
    this.next = next;
    this.exitCode = exitCode;
  }
}

export function refuse(cause: string, remedy: string): never {
  throw new Ending("error", cause, remedy);
}
