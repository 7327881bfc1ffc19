// The demo's runner. As with a real agent, one command both builds and reviews.
await import(process.env.RALPH_ROLE === "review" ? "./reviewer.mjs" : "./builder.mjs");
