// It stands in for a check that fails by chance: it fails once, the first time that it meets split.js.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const marker = join(process.env.DEMO_FOLDER, "has-failed");
if (existsSync("split.js") && !existsSync(marker)) {
  writeFileSync(marker, "");
  console.error("[scripted stand-in] Connection reset.");
  process.exit(1);
}
