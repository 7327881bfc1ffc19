// Runs every test in one process, which starts sooner than `node --test` does.
import { readdirSync } from "node:fs";

for (const file of readdirSync("test")) await import(`./test/${file}`);
