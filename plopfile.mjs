import { jiti } from "./helpers/jiti.mjs";

export default async function (plop, config) {
  try {
    const { default: register } = await jiti.import(new URL("plopfile.ts", import.meta.url).href);
    register(plop, config);
  } catch (error) {
    // Plop reports a plopfile that fails to load, and then exits 0.
    process.exitCode = 1;
    throw error;
  }
}
