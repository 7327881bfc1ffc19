// The tests start the bin some hundreds of times, and as one file it starts much sooner.
import { pathToFileURL } from "node:url";
import { build } from "rolldown";
import { PROJECT_ROOT } from "./tools.ts";

const BUNDLE = `${PROJECT_ROOT}node_modules/.cache/test-bin/plop-ralph.mjs`;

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
    output: { file: BUNDLE, codeSplitting: false },
  });
  process.env.RALPH_TEST_BIN = BUNDLE;
}
