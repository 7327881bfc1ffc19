import { createHash } from "node:crypto";

/**
 * For a test that is repeated over runtimes or the like. With RALPH_ALL=1 it gets every choice.
 * Otherwise it gets one, which its name decides, so that the choices are spread over the tests.
 */
export function sampled(name, choices) {
  return process.env.RALPH_ALL === "1" ? choices : [oneOf(name, choices)];
}

/** For a test that shows that the four drivers agree, which must hold before any change lands. */
export function sampledOutsideCi(name, choices) {
  return process.env.CI ? choices : sampled(name, choices);
}

export function oneOf(name, choices) {
  return choices[createHash("sha256").update(name).digest()[0] % choices.length];
}
