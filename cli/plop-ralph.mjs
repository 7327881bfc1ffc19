#!/usr/bin/env node
import { loadTypeScript } from "../helpers/load-typescript.mjs";

// A reader such as `head` may close the pipe early. That is no fault, and the work in hand still finishes.
process.stdout.on("error", (error) => {
  if (error.code !== "EPIPE") throw error;
});

const { main } = await loadTypeScript(new URL("main.ts", import.meta.url));
process.exitCode = await main(process.argv.slice(2));
