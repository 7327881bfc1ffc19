import type { Terminal } from "../core/types.ts";

/** Gives the reason why an answer will not do, or nothing. */
export type Validator = (answer: string) => string | undefined;

export interface TextQuestion {
  message: string;
  /** Enter takes it and Tab edits it. With `editing` it is already typed in. */
  prefill?: string;
  editing?: boolean;
  validate?: Validator;
}

export interface Choice<T> {
  name: string;
  value: T;
}

export interface Prompter {
  text(question: TextQuestion): Promise<string>;
  /** Answers, one a line, up to an empty line. */
  lines(message: string): Promise<string[]>;
  select<T>(message: string, choices: Choice<T>[], prefill?: T): Promise<T>;
}

export interface InteractiveTerminal extends Terminal {
  /** Absent when nobody is there to answer. */
  prompter?: Prompter;
  /** What is piped in. */
  standardInput?: AsyncIterable<Uint8Array>;
}

/** The user pressed Ctrl-C, or closed the input, at a question. */
export class Interrupted extends Error {
  override name = "Interrupted";
}
