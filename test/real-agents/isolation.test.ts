import { expect, test } from "vitest";
import { assertIsolated } from "./isolation.ts";

const HEADING = "Inter-|   Receive  |  Transmit\n face |bytes packets|bytes packets\n";
const LOOPBACK = `${HEADING}    lo: 0 0 0 0\n`;

test("no CLI starts as root", () => {
  expect(() => assertIsolated(0, LOOPBACK)).toThrow("Refusing to start a real agent CLI as root");
});

test("no CLI starts beside a network device", () => {
  expect(() => assertIsolated(1000, `${LOOPBACK}  eth0: 1 2 3 4\n`)).toThrow("with eth0 in reach");
  expect(() => assertIsolated(1000, `${LOOPBACK} tunl0: 0 0 0 0\n`)).not.toThrow();
});
