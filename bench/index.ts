// `npm run bench [PATTERN]`: every figure whose name matches, each beside its baseline.
import { cpus, totalmem } from "node:os";
import { compare } from "./comparison.ts";
import { DRIVER_COMPARISONS } from "./drivers.ts";
import { PACKAGE_COMPARISONS } from "./package.ts";
import { QUEUE_COMPARISONS } from "./queue.ts";
import { RUN_COMPARISONS } from "./run.ts";

const wanted = new RegExp(process.argv[2] ?? "");
const memory = Math.round(totalmem() / 2 ** 30);

console.log(`${cpus().length} cores of ${cpus()[0]?.model}, ${memory} GiB, Node ${process.versions.node}\n`);
console.log("| What | Median | Baseline | Ratio |\n|---|---|---|---|");
for (const comparison of [...QUEUE_COMPARISONS, ...RUN_COMPARISONS, ...DRIVER_COMPARISONS, ...PACKAGE_COMPARISONS]) {
  if (wanted.test(comparison.what)) console.log(compare(comparison));
}
