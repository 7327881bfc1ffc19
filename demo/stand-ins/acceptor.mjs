// It runs the finished command once for each of the plan's requirements, and fills in the real form.
import { readForm, say, tryPeople, tryThousands, tryTip, writeForm } from "./shared.mjs";

await say("Using the command as its user would.");
const form = readForm();
for (const [index, trial] of [tryTip, tryPeople, tryThousands].entries())
  Object.assign(form.requirements[index], trial());
writeForm(form);
