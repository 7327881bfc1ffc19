import { createHash } from "node:crypto";

/** Where `CI` is set, or with RALPH_ALL=1, the slow tests run too, and the random searches are longer. */
export const IS_FULL_RUN = Boolean(process.env.CI) || process.env.RALPH_ALL === "1";

/**
 * For a test that is repeated over runtimes or the like. With RALPH_ALL=1 it gets every choice.
 * Otherwise it gets one, which its name decides, so that the choices are spread over the tests.
 */
export function sampled(name, choices) {
  return process.env.RALPH_ALL === "1" ? choices : [oneOf(name, choices)];
}

/** For a test that shows that the four drivers agree, which must hold before any change lands. */
export function sampledOutsideCi(name, choices) {
  return IS_FULL_RUN ? choices : [oneOf(name, choices)];
}

export function oneOf(name, choices) {
  return choices[createHash("sha256").update(name).digest()[0] % choices.length];
}
