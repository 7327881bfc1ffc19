import { askWord, askYesNo, editLines } from "../terminal/ask.ts";
import type { Choice, Prompter } from "../terminal/terminal.ts";
import type { Interviewer } from "./interviewer.ts";
import { faultIn, type Question, rowsOf, showValue, type Value } from "./question.ts";
import { numberIn } from "./validators.ts";

/** Asks a table of questions. */
export class Questionnaire<Name extends string, Answers extends Partial<Record<Name, Value>>, Facts> {
  readonly #interviewer: Interviewer;
  readonly #questions: Record<Name, Question<Answers, Facts>>;
  readonly #facts: Facts;
  readonly #about: string;

  /** `subject` is what the questions are about, where an error has to say. */
  constructor(
    interviewer: Interviewer,
    questions: Record<Name, Question<Answers, Facts>>,
    facts: Facts,
    subject?: string,
  ) {
    this.#interviewer = interviewer;
    this.#questions = questions;
    this.#facts = facts;
    this.#about = subject ? ` of "${subject}"` : "";
  }

  /** Takes each of `names` as it is given, or else by its default, or else by asking. */
  async settle(given: Answers, names: readonly Name[]): Promise<Answers> {
    let answers = given;
    for (const name of names) {
      const question = this.#questions[name];
      if (question.when?.(answers) === false) continue;
      if (answers[name] === undefined) {
        const fallback = question.default?.(answers, this.#facts);
        const isSettled = question.optional || (this.#interviewer.takesDefaults && fallback !== undefined);
        const value = isSettled ? fallback : await this.ask(name, answers, fallback);
        if (value !== undefined) answers = { ...answers, [name]: value };
      }
      this.#interviewer.warn(...(question.warnings?.(answers, this.#facts) ?? []));
    }
    return answers;
  }

  /** An entry of an edit menu for each answer. Choosing one asks it again, and gives the new answers. */
  edits(answers: Answers): Choice<() => Promise<Answers>>[] {
    return this.#namesFor(answers).map((name) => ({
      name: `${this.#questions[name].label}: ${showValue(answers[name])}`,
      value: () => this.#edit(answers, name),
    }));
  }

  async #edit(before: Answers, name: Name): Promise<Answers> {
    const answers = { ...before, [name]: await this.ask(name, before, before[name], true) };
    // The new answer may bring a question into play, or take one out.
    const [old, now] = [this.#namesFor(before), this.#namesFor(answers)];
    for (const other of old) if (!now.includes(other)) delete answers[other];
    const fresh = now.filter((other) => !old.includes(other));
    return this.settle(answers, answers[name] === undefined ? fresh : [name, ...fresh]);
  }

  #namesFor(answers: Answers): Name[] {
    return rowsOf(this.#questions).flatMap(([name, { when }]) => (when?.(answers) === false ? [] : name));
  }

  /** With `editing`, the prefill is an earlier answer and not a suggestion. */
  async ask(name: Name, answers: Answers, prefill?: Value, editing = false): Promise<Value | undefined> {
    const question = this.#questions[name];
    const prompter = this.#interviewer.prompterFor({
      topic: `the ${question.label.toLowerCase()}${this.#about}`,
      name: name + this.#about,
      flags: [question.flag.replace(/[<>]/g, ""), question.negation?.flag].filter(Boolean).join(" or "),
      hasDefault: prefill !== undefined,
    });
    const message = typeof question.message === "string" ? question.message : question.message(answers);

    if (question.type === "switch") return askYesNo(prompter, message, prefill === true);
    if (question.type === "list") {
      let items = await this.#askList(prompter, question, message, Array.isArray(prefill) ? prefill : [], editing);
      for (;;) {
        const bad = items.find((item) => faultIn(question, item));
        if (bad === undefined) return items;
        this.#interviewer.warn(`"${bad}" ${faultIn(question, bad)}.`);
        items = await this.#askList(prompter, question, message, items, true);
      }
    }
    if (question.choices) {
      const describe = (choice: string): string => question.describeChoice?.(choice, this.#facts) ?? "";
      const choices = question.choices.map((value) => ({
        name: [value, describe(value)].filter(Boolean).join(": "),
        value,
      }));
      return prompter.select(message, choices, prefill);
    }
    const isLeftOut = (text: string): boolean => text === "" && question.optional === true;
    const validate = (text: string): string | undefined => (isLeftOut(text) ? undefined : faultIn(question, text));
    const typed = await prompter.text({ message, prefill: prefill?.toString(), editing, validate });
    if (isLeftOut(typed)) return undefined;
    return question.type === "number" ? numberIn(typed) : typed;
  }

  async #askList(
    prompter: Prompter,
    { label, item = label, negation, optional }: Question<Answers, Facts>,
    message: string,
    prefill: string[],
    editing: boolean,
  ): Promise<string[]> {
    if (prefill.length > 0 && !editing) {
      this.#interviewer.print([`${label} found:`, ...prefill].join("\n  "));
      const verdict = await askWord(prompter, `Use these ${label.toLowerCase()}?`, ["y", "edit", "none"], "y");
      if (verdict !== "edit") return verdict === "y" ? prefill : [];
    }
    let items =
      prefill.length > 0
        ? await editLines(prompter, item, prefill)
        : await prompter.lines(`${message} One a line, then an empty line.`);
    while (items.length === 0 && !negation && !optional)
      items = await prompter.lines(`Give at least one ${item.toLowerCase()}.`);
    return items;
  }
}
