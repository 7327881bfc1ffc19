// The calls to the planner, and what the user says between them.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { listenForSignals } from "../../helpers/core/processes.ts";
import { StandardStreams } from "../../helpers/core/terminal.ts";
import { duration, secondsSince } from "../../helpers/core/text.ts";
import { tokensIn } from "../../helpers/history/totals.ts";
import type { Interviewer } from "../../helpers/interview/interviewer.ts";
import type { Plan } from "../../helpers/plan/plan-file.ts";
import { formatPlanFile } from "../../helpers/plan/plan-file.ts";
import type { PlanForm } from "../../helpers/plan/plan-form.ts";
import { asLine } from "../../helpers/plan/plan-form.ts";
import { withCriteria } from "../../helpers/plan/replace-story.ts";
import type { Planning, PlanQuestion } from "../../helpers/run/planner.ts";
import { askPlanner } from "../../helpers/run/planner.ts";
import type { Request } from "./request.ts";

export class Conversation {
  /** The last plan that was paid for is kept here, whatever then happens. */
  savedAt?: string;
  private interviewer: Interviewer;
  private planning: Planning;
  private request: Request;
  private context: string;
  /** What the user has said since the request, and the suggestions that nobody was there to answer. */
  private decisions: string[] = [];
  private assumptions: string[] = [];

  constructor(
    interviewer: Interviewer,
    place: Omit<Planning, "terminal" | "interruption">,
    request: Request,
    context: string,
  ) {
    this.interviewer = interviewer;
    this.planning = { ...place, terminal: new StandardStreams(), interruption: listenForSignals() };
    this.request = request;
    this.context = context;
  }

  /** The plan assumes the suggested answers, so only another answer costs a second call. */
  async start(): Promise<Plan> {
    const form = await this.call();
    if (!this.interviewer.isAttended) return this.save(form);
    const changed: string[] = [];
    for (const { text, suggested } of form.questions) {
      const typed = await this.interviewer.prompterToConfirm("a question").text({ message: text, prefill: suggested });
      const answer = typed || suggested;
      this.decisions.push(`${text} ${answer}`);
      if (answer !== suggested) changed.push(`- ${text} The answer is: ${answer}`);
    }
    const answered = { ...form, questions: [] };
    this.assumptions = [];
    return this.save(changed.length ? await this.call({ form: answered, changes: changed.join("\n") }) : answered);
  }

  /** `plan` may hold edits that the user made by hand. */
  async revise({ title, feature, stories }: Plan, sentence: string): Promise<Plan> {
    const { requirements = [], nonGoals = [], notes = "" } = feature;
    const form = await this.call({
      form: { title, questions: [], requirements, nonGoals, notes, stories },
      changes: sentence,
    });
    this.decisions.push(asLine(sentence));
    return this.save(form);
  }

  private async call(revision?: PlanQuestion["revision"]): Promise<PlanForm> {
    const began = Date.now();
    this.interviewer.print(
      revision ? "\nHaving the agent change the plan." : "\nHaving the agent read the project and write a plan.",
    );
    const question = {
      request: [this.request.text, ...this.decisions].join("\n\n"),
      requirements: this.request.requirements,
      context: this.context,
      revision,
    };
    const { form, agent, usage } = await askPlanner(this.planning, question);
    const [tokens, cost] = [tokensIn(usage), usage?.costUsd];
    const figures = [
      duration(secondsSince(began)),
      tokens !== undefined && `${tokens} tokens`,
      cost !== undefined && `$${cost.toFixed(2)}`,
    ];
    this.interviewer.print(
      `\nPlanned by ${agent}: ${figures.filter(Boolean).join(", ")}.${cost === undefined ? " It reported no cost." : ""}\n`,
    );
    this.save(form);
    return form;
  }

  private save({ title, questions, requirements, nonGoals, notes, stories }: PlanForm): Plan {
    this.assumptions = [
      ...new Set([...this.assumptions, ...questions.map(({ text, suggested }) => `${text} ${suggested}`)]),
    ];
    const feature = {
      request: this.request.text,
      requirements,
      nonGoals,
      decisions: this.decisions,
      assumptions: this.assumptions,
      notes,
    };
    const { areCriteria, requirements: given, finished } = this.request;
    const plan = {
      title,
      feature,
      stories: areCriteria ? withCriteria(stories, given, requirements) : stories,
      finished,
    };
    this.savedAt = join(this.planning.repo.stateFolder, "last-plan.md");
    writeFileSync(this.savedAt, formatPlanFile(plan));
    return plan;
  }
}
