import { UserError } from "../core/user-error.ts";
import { askWord } from "../terminal/ask.ts";
import type { InteractiveTerminal, Prompter } from "../terminal/terminal.ts";
import { type Flag, longFlag } from "./question.ts";

/** What this user types to start each generator, and a run. */
export interface Commands {
  ralph: string;
  amend: string;
  next: string;
  /** Left out where the generators were loaded into Plop, and the bin is not installed. */
  run?: string;
}

/** Where the answers given in advance came from, and so what an error calls them. */
export type Source = "flags" | "program";

/** Something that has to be asked, described for the error when there is nobody to ask. */
interface OpenQuestion {
  topic: string;
  /** The answer that would settle it, and the flags that would. */
  name: string;
  flags: string;
  hasDefault?: boolean;
}

/** Talks to the person at the terminal, if there is one. */
export class Interviewer {
  readonly #terminal: InteractiveTerminal;
  readonly #source: Source;
  readonly commands: Commands;
  /** A question that has a default is not asked. */
  readonly takesDefaults: boolean;
  readonly standardInput: InteractiveTerminal["standardInput"];
  hasAsked = false;

  constructor(
    { terminal, commands }: { terminal: InteractiveTerminal; commands: Commands },
    source: Source,
    takesDefaults: boolean,
  ) {
    this.#terminal = terminal;
    this.#source = source;
    this.commands = commands;
    this.takesDefaults = takesDefaults;
    this.standardInput = terminal.standardInput && replayable(terminal.standardInput);
  }

  /** The same conversation, for questions that are not worth asking. */
  withDefaults(): Interviewer {
    return new Interviewer({ terminal: this.#terminal, commands: this.commands }, this.#source, true);
  }

  /** Somebody is there, and wants to be asked. */
  get isAttended(): boolean {
    return this.#terminal.prompter !== undefined && !this.takesDefaults;
  }

  prompterFor({ topic, name, flags, hasDefault }: OpenQuestion): Prompter {
    if (this.#source === "program") throw new UserError(`The answer ${name} is missing, and has no default here.`);
    if (!this.#terminal.prompter) {
      const orDefault = hasDefault ? ", or --yes to take the defaults" : "";
      throw new UserError(`There is no terminal to ask for ${topic}. Pass ${flags}${orDefault}.`);
    }
    this.hasAsked = true;
    return this.#terminal.prompter;
  }

  /** For a question that --yes answers. */
  prompterToConfirm(topic: string): Prompter {
    return this.prompterFor({ topic, name: "yes", flags: "--yes" });
  }

  /** False asks for an edit. To abort is an error. */
  async approves(message: string): Promise<boolean> {
    if (this.takesDefaults) return true;
    const verdict = await askWord(this.prompterToConfirm("approval of the draft"), message, ["y", "edit", "abort"]);
    if (verdict === "abort") throw cancelled();
    return verdict === "y";
  }

  /** An answer's name as this user knows it: `--on-conflict` or `onConflict`. */
  nameOf(name: string, flag: Flag): string {
    return this.#source === "flags" ? longFlag(flag) : name;
  }

  print(text: string): void {
    this.#terminal.print(text);
  }

  warn(...warnings: string[]): void {
    for (const warning of warnings) this.#terminal.printError(`Warning: ${warning}`);
  }

  /** Stray words are most often the rest of a value that was not quoted. */
  ignoreHint(hint: string): void {
    if (hint) this.warn(`"${hint}" belongs to no flag and is not used. Quote a value of several words.`);
  }
}

export function cancelled(): UserError {
  return new UserError("Cancelled. Nothing was written.");
}

/** A pipe gives its bytes once, and they are read more than once. */
function replayable(stream: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  const chunks: Uint8Array[] = [];
  return {
    async *[Symbol.asyncIterator]() {
      if (chunks.length > 0) return yield* chunks;
      for await (const chunk of stream) {
        chunks.push(chunk);
        yield chunk;
      }
    },
  };
}
