// Scripts that stand in for a coding agent, so that the demo needs no account. No model is involved.
// As with a real agent, one command plays every role.
const SCRIPTS = { plan: "./planner.mjs", review: "./reviewer.mjs", accept: "./acceptor.mjs" };

await import(SCRIPTS[process.env.RALPH_ROLE] ?? "./builder.mjs");
