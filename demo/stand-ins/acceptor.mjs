// It runs the finished command once for each of the plan's requirements, and fills in the real form.
import { readForm, say, tryPeople, tryThousands, tryTip, writeForm } from "./shared.mjs";

const form = readForm();
for (const [index, trial] of [tryTip, tryPeople, tryThousands].entries())
  Object.assign(form.requirements[index], trial());
const gap = form.requirements.find(({ met }) => !met);
await say(gap ? gap.evidence : "I used the command, and it does all that was asked.");
writeForm(form);
