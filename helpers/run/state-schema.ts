// What a story's file must hold before a run will act on it.

import { Ajv, type ValidateFunction } from "ajv";
import type { Stage, StoryState } from "./story.ts";

const TEXT = { type: "string" };
const NUMBER = { type: "number" };
const LIST = { type: "array" };
const OBJECT = { type: "object" };

function object(required: Record<string, object>, optional: Record<string, object> = {}): object {
  return { type: "object", required: Object.keys(required), properties: { ...required, ...optional } };
}

const work = object({ base: TEXT, commit: TEXT }, { draft: TEXT, conflicted: LIST });
const evidence = object({ findings: LIST });
const candidate = object({ parent: TEXT, commit: TEXT, checks: LIST, stamp: object({ proof: LIST, flags: LIST }) });
const trial = object({ parent: TEXT, result: TEXT }, { candidate });
const rejection = object({ base: TEXT, commit: TEXT, answers: object({ criteria: LIST, findings: LIST }) });

function stage(names: Stage["name"][], required: Record<string, object> = {}): object {
  return object({ name: { enum: names }, ...required }, { work, candidate, trial, review: OBJECT });
}

const STAGES = [
  stage(["ready", "preparing", "reopening"]),
  stage(["building"], { tip: TEXT }),
  stage(["built", "proving"], { work }),
  stage(["proven", "reviewing", "queued"], { work, evidence }),
  stage(["blocking"], { note: TEXT }),
];

const STATE = object(
  {
    story: object({ id: TEXT, title: TEXT, acceptanceCriteria: LIST }),
    stage: { anyOf: STAGES },
    past: object({ attempts: NUMBER }, { feedback: TEXT, notes: TEXT, conflicts: NUMBER, after: LIST, rejection }),
  },
  { iteration: object({ run: TEXT, lane: NUMBER, attempt: NUMBER, log: TEXT, facts: OBJECT }) },
);

let validate: ValidateFunction | undefined;

export function isStoryState(value: unknown): value is StoryState {
  validate ??= new Ajv({ meta: false, validateSchema: false }).compile(STATE);
  return validate(value);
}
