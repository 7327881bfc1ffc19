#!/usr/bin/env node
import { jiti } from "../helpers/jiti.mjs";

// A reader such as `head` may close the pipe early. That is no fault, and the current work still finishes.
process.stdout.on("error", (error) => {
  if (error.code !== "EPIPE") throw error;
});

const { main } = await jiti.import(new URL("main.ts", import.meta.url).href);
await main(process.argv.slice(2));
