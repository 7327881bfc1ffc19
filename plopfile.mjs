import { fileURLToPath } from "node:url";
import { jiti } from "./helpers/jiti.mjs";

export default async function (plop, config) {
  try {
    // Most of the generators' dependencies are CommonJS, which loads faster this way than through `jiti.import`.
    const { default: register } = jiti(fileURLToPath(new URL("plopfile.ts", import.meta.url)));
    register(plop, config);
  } catch (error) {
    // Plop reports a plopfile that fails to load, and then exits 0.
    process.exitCode = 1;
    throw error;
  }
}
