// A comment at the end of the prompt records how it was made. Its digest tells an edited prompt from one that any
// release wrote, with no need for that release's template.
import { createHash } from "node:crypto";
import { METHODS, type WayOfWorking } from "./settings.ts";

const STAMP = /^<!-- (ralph: ([a-z ]+)), ([0-9a-f]{8}) -->$/m;

export function addStamp(body: string, { method, roles }: WayOfWorking): string {
  const label = `ralph: ${method}${roles ? " roles" : ""}`;
  return `${body}\n<!-- ${label}, ${digest(label, body)} -->\n`;
}

/** A prompt with no stamp is somebody else's work, so it counts as edited. */
export function readStamp(prompt: string): WayOfWorking & { edited: boolean } {
  const [, label = "", choices = "", recorded] = STAMP.exec(prompt) ?? [];
  const words = choices.split(" ");
  return {
    method: METHODS.find((method) => words.includes(method)) ?? "plain",
    roles: words.includes("roles"),
    edited: recorded !== digest(label, withoutStamp(prompt)),
  };
}

export function withoutStamp(prompt: string): string {
  return prompt.replace(STAMP, "");
}

function digest(label: string, body: string): string {
  return createHash("sha256").update(`${label}\n${body.trimEnd()}`).digest("hex").slice(0, 8);
}
