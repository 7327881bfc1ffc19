import { loadTypeScript } from "./helpers/load-typescript.mjs";

/** @param {import("node-plop").NodePlopAPI} plop */
export default async function (plop) {
  try {
    const { default: register } = await loadTypeScript(new URL("plopfile.ts", import.meta.url));
    register(plop);
  } catch (error) {
    // Plop reports a plopfile that fails to load, and then exits 0.
    process.exitCode = 1;
    throw error;
  }
}
