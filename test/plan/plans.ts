export function planned(number, fields = {}) {
  const text = {
    title: `Part ${number}`,
    description: `Build part ${number}.`,
    acceptanceCriteria: [`Part ${number} gives ${number}`],
  };
  return { ...text, dependsOn: [], covers: [number], touches: [`part ${number}.js`], ...fields };
}

export const PLAN = {
  title: "Due dates",
  questions: [],
  requirements: ["A task can have a due date", "Late tasks are listed"],
  nonGoals: ["Reminders"],
  notes: "The field is named due.",
  stories: [planned(1), planned(2, { dependsOn: [1] })],
};

/** A move in which the agent writes this form. */
export function fill(changes = {}) {
  return `cat >"$RALPH_VERDICT" <<'FORM'\n${JSON.stringify({ ...PLAN, ...changes })}\nFORM`;
}
