// The tests start the bin some hundreds of times, and as a bundle it starts much sooner.
import { pathToFileURL } from "node:url";
import { build } from "rolldown";
import { PROJECT_ROOT } from "./tools.ts";

const FOLDER = `${PROJECT_ROOT}node_modules/.cache/test-bin`;

/** Each module finds the templates from where its source is. */
const keepLocations = {
  name: "keep-locations",
  transform: (code, id) => code.replaceAll("import.meta.url", JSON.stringify(pathToFileURL(id).href)),
};

export default async function () {
  await build({
    input: `${PROJECT_ROOT}test/support/bundled-main.ts`,
    platform: "node",
    // Their CommonJS builds load files in ways that a bundler cannot follow.
    external: ["node-plop", "inquirer", "jsonc-parser", "jschardet"],
    plugins: [keepLocations],
    // What the bin imports only when it is needed goes into chunks of its own, and so stays unloaded.
    output: { dir: FOLDER, entryFileNames: "plop-ralph.mjs", chunkFileNames: "[name].mjs" },
  });
  process.env.RALPH_TEST_BIN = `${FOLDER}/plop-ralph.mjs`;
}
